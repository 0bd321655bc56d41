use agent::channels::Recipient;
use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use kit::{Kind, Result};

use command::{Command, Context, Done, Effect};

/// Post a text in a chat, as the assistant
#[derive(Args)]
pub(super) struct Post {
    /// A channel's id, such as C012AB3CD, or a member's
    #[arg(value_parser = |text: &str| text.parse::<Recipient>().map_err(|error| error.message))]
    channel: Recipient,
    /// The text
    #[arg(required = true)]
    text: Vec<String>,
}

impl Post {
    fn text(&self) -> Result<String> {
        let text = self.text.join(" ");
        if text.trim().is_empty() {
            return Err(Kind::Usage.error("the text is empty"));
        }
        Ok(text)
    }
}

impl Command for Post {
    const NAME: &str = "post";
    const EFFECT: Effect = Effect::Writes;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        super::checks::outside_a_turn(context)?;
        let text = self.text()?;
        let Recipient { address, messenger } = self.channel;
        messenger.post(context.settings()?, &address, &text)?;
        Ok(Done::new(format!("Posted to {address}")))
    }

    fn validate_job(self, _: DateTime<Tz>, context: &mut Context) -> Result<()> {
        self.text()?;
        self.channel.messenger.check_settings(context.settings()?)
    }
}

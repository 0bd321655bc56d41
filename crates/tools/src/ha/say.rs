use clap::Args;
use hass::speech::{self, Speech};
use kit::Result;

use command::view::Results;
use command::{Command, Context, Effect};

/// Speak a text aloud
#[derive(Args)]
pub(super) struct Say {
    /// What to say
    #[arg(required = true)]
    text: Vec<String>,
    /// Speak on this player, or in this area, instead of by the configured route
    #[arg(long)]
    player: Option<String>,
}

impl Command for Say {
    const NAME: &str = "say";
    const EFFECT: Effect = Effect::Acts;
    const PERFORMS: &[&str] = &["tts.speak"];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        context.say(&self.text.join(" "), self.player.as_deref()).map(Results)
    }
}

/// Send a notification
#[derive(Args)]
pub(super) struct Notify {
    /// The message
    #[arg(required = true)]
    text: Vec<String>,
    /// Its title
    #[arg(long)]
    title: Option<String>,
    /// A notify service or entity, or a phone's name, instead of the configured route
    #[arg(long)]
    to: Option<String>,
}

impl Command for Notify {
    const NAME: &str = "notify";
    const EFFECT: Effect = Effect::Acts;
    const PERFORMS: &[&str] = &["notify.*"];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let (text, speech) = (self.text.join(" "), Speech::load(context.settings()?)?);
        speech::check(&text)?;
        context.act(|facts| speech.notify(facts, &text, self.title.as_deref(), self.to.as_deref())).map(Results)
    }
}

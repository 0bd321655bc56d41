use std::time::Duration;

use clap::Args;
use kit::Result;
use output::{Report, View};
use serde::Serialize;
use services::vtube::VtubeClient;

use command::{Command, Context, Effect};

/// Request access to VTube Studio and store the token. You have to click Allow there
#[derive(Args)]
pub(super) struct Auth {
    /// How long to wait for the click
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = kit::text::parse_duration)]
    timeout: Duration,
}

#[derive(Serialize)]
pub(super) struct Authorised {
    authenticated: bool,
    new_token: bool,
}

impl Command for Auth {
    const NAME: &str = "auth";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Authorised;

    fn run(self, context: &mut Context) -> Result<Authorised> {
        let access = VtubeClient::new(context.settings()?)?;
        let new_token = access.authorise(self.timeout, || context.console.say("click Allow in VTube Studio"))?;
        Ok(Authorised { authenticated: true, new_token })
    }
}

impl Report for Authorised {
    fn view(&self) -> View {
        View::Text(if self.new_token { "Access granted; the token is stored" } else { "The stored token works" }.into())
    }
}

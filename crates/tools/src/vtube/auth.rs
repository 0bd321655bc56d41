use std::time::Duration;

use clap::Args;
use kit::Result;
use output::{Report, View};
use serde::Serialize;
use services::vtube::Access;

use command::{Command, Context, Effect};

/// Ask VTube Studio for access, which takes a click there, and keep the token
#[derive(Args)]
pub(super) struct Auth {
    /// How long to wait for the click
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = kit::text::parse_duration)]
    timeout: Duration,
}

#[derive(Serialize)]
pub(super) struct Admitted {
    authenticated: bool,
    new_token: bool,
}

impl Command for Auth {
    const NAME: &str = "auth";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Admitted;

    fn run(self, context: &mut Context) -> Result<Admitted> {
        let access = Access::new(context.settings()?)?;
        let new_token = access.authorise(self.timeout, || context.console.say("click Allow in VTube Studio"))?;
        Ok(Admitted { authenticated: true, new_token })
    }
}

impl Report for Admitted {
    fn view(&self) -> View {
        View::Text(if self.new_token { "Access granted; the token is stored" } else { "The stored token works" }.into())
    }
}

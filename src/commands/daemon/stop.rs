use clap::Args;
use command::{Command, Context, Done, Effect};
use kit::Result;
use server::daemon::DaemonFiles;

/// Stop the running daemon. An installed service starts it again
#[derive(Args)]
pub struct Stop {}

impl Command for Stop {
    const NAME: &str = "daemon stop";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        Ok(Done::new(if DaemonFiles::of(&context.env).stop()? {
            "Stopped the daemon"
        } else {
            "No daemon was running"
        }))
    }
}

use clap::Args;
use command::{Command, Context, Done, Effect};
use kit::Result;
use server::daemon::{self, DaemonFiles};
use server::listener::Program;

use crate::programs::Programs;

/// Deliver reminders and run jobs, in the foreground
#[derive(Args)]
pub struct Daemon {
    /// Set by a command that starts the daemon: survive a closed terminal, and do not recreate a deleted data folder
    #[arg(long, hide = true)]
    autostarted: bool,
}

impl Command for Daemon {
    const NAME: &str = "daemon";
    const EFFECT: Effect = Effect::Serves;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        let stop = daemon::stop_on_signals(self.autostarted)?;
        if !self.autostarted || DaemonFiles::of(&context.env).exists() {
            let program =
                Program { tools: tools::TOOLS, homeai: Programs::of(context)?.homeai, mcp: crate::mcp::answer };
            daemon::serve(&context.env, program, &stop, |line| context.console.say(line))?;
        }
        Ok(Done::new("The daemon has stopped"))
    }
}

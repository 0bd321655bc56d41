use clap::Args;
use command::{Command, Context, Done, Effect};
use kit::Result;
use server::daemon::{DaemonFiles, Service};

/// Stop the daemon and remove its system service. Reminders and jobs are kept
#[derive(Args)]
pub struct Uninstall {}

impl Command for Uninstall {
    const NAME: &str = "daemon uninstall";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        let service = Service::of(&context.env);
        let message = if service.uninstall()? {
            format!("Removed {}", service.file().display())
        } else {
            "No service was installed".into()
        };
        DaemonFiles::of(&context.env).stop()?;
        Ok(Done::new(message))
    }
}

use clap::Args;
use command::{Command, Context, Done, Effect};
use kit::{Kind, Result};
use server::daemon::{self, DaemonFiles, Service};

/// Install the daemon as a system service. The environment variables that it needs are saved to the settings file
#[derive(Args)]
pub struct Install {}

impl Command for Install {
    const NAME: &str = "daemon install";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        if context.env.var(crate::setup::demo::VARIABLE).is_some() {
            return Err(Kind::Usage
                .error("the demo installs nothing")
                .hint("its daemon starts by itself, and ends with it"));
        }
        let (file, saved) = daemon::save_variables(context.settings()?)?;
        if !saved.is_empty() {
            context.note(format!(
                "saved {} to {}, because a service does not get your shell's variables",
                saved.join(", "),
                file.display()
            ));
        }
        let service = Service::of(&context.env);
        let started_by_hand = DaemonFiles::of(&context.env).running().filter(|_| !service.is_installed());
        service.install(&crate::programs::binary()?)?;
        // The service takes over as soon as that one has gone.
        if started_by_hand.is_some() {
            DaemonFiles::of(&context.env).stop()?;
        }
        if cfg!(target_os = "linux") {
            context.note("to keep it running while you are logged out, run `loginctl enable-linger`");
        }
        Ok(Done::new(format!("Installed and started {}", service.file().display())))
    }
}

use clap::Args;
use command::{Command, Context, Effect};
use kit::{Error, Kind, Result};
use output::{Report, View};
use serde::Serialize;
use services::health::{self, Health, HealthStatus};

use super::shared::{service_list, table};

/// Check one service
#[derive(Args)]
#[command(after_help = "Examples:\n  monitor-ctl check ollama\n  monitor-ctl check \"Home Assistant\"")]
pub(super) struct Check {
    /// The service, as `status` lists it or as people call it
    #[arg(required = true)]
    name: Vec<String>,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct One(Health);

impl Command for Check {
    const NAME: &str = "check";
    const EFFECT: Effect = Effect::Reads;
    type Output = One;

    fn run(self, context: &mut Context) -> Result<One> {
        let service_list = service_list(context)?;
        Ok(One(service_list.find(&self.name.join(" "))?.check(service_list.timeout)))
    }
}

impl Report for One {
    fn view(&self) -> View {
        table(std::slice::from_ref(&self.0))
    }

    /// A service that was not checked is an error, so that a script does not mistake it for one that is up.
    fn failure(&self) -> Option<Error> {
        let Health { name, status, detail, .. } = &self.0;
        match status {
            HealthStatus::NotSetUp => Some(Kind::Usage.error(format!("{name} is not set up")).hint(detail)),
            HealthStatus::Off => Some(Kind::Usage.error(format!("{name} is switched off under [monitor.services]"))),
            _ => health::failure(std::slice::from_ref(&self.0)),
        }
    }
}

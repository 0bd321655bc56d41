use clap::Args;
use hass::config::Server;
use kit::{Error, Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use services::health::{self, Health, Roster, Status};

use command::{Command, Context, Effect};
use output::word;

/// Check every service at once. Exits 6 if one is down, 1 if one is degraded
#[derive(Args)]
pub(super) struct All {}

/// Check one service
#[derive(Args)]
#[command(after_help = "Examples:\n  monitor-ctl check ollama\n  monitor-ctl check \"Home Assistant\"")]
pub(super) struct Check {
    /// The service, as `status` lists it or as people call it
    #[arg(required = true)]
    name: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Services(Vec<Health>);

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct One(Health);

/// The services that the settings name or imply.
pub fn roster(context: &mut Context) -> Result<Roster> {
    let settings = context.settings()?;
    Roster::load(settings, Server::load(settings)?.endpoint)
}

impl Command for All {
    const NAME: &str = "status";
    const EFFECT: Effect = Effect::Reads;
    type Output = Services;

    fn run(self, context: &mut Context) -> Result<Services> {
        Ok(Services(roster(context)?.check(|_| true)))
    }
}

impl Command for Check {
    const NAME: &str = "check";
    const EFFECT: Effect = Effect::Reads;
    type Output = One;

    fn run(self, context: &mut Context) -> Result<One> {
        let roster = roster(context)?;
        Ok(One(roster.find(&self.name.join(" "))?.check(roster.patience)))
    }
}

impl Report for Services {
    fn view(&self) -> View {
        table(&self.0)
    }

    fn spoken(&self) -> Option<Vec<String>> {
        let up = self.0.iter().filter(|health| health.status == Status::Up).count();
        Some(vec![format!("{} up", kit::text::count(up, "service"))])
    }

    fn failure(&self) -> Option<Error> {
        health::failure(&self.0)
    }
}

impl Report for One {
    fn view(&self) -> View {
        table(std::slice::from_ref(&self.0))
    }

    /// A script that asks about one service must not take "not checked" for "up".
    fn failure(&self) -> Option<Error> {
        let Health { name, status, detail, .. } = &self.0;
        match status {
            Status::NotSetUp => Some(Kind::Usage.error(format!("{name} is not set up")).hint(detail)),
            Status::Off => Some(Kind::Usage.error(format!("{name} is switched off under [monitor.services]"))),
            _ => health::failure(std::slice::from_ref(&self.0)),
        }
    }
}

fn table(checked: &[Health]) -> View {
    let rows = checked.iter().map(|health| {
        let tone = match health.status {
            Status::Up => Tone::Good,
            Status::Degraded => Tone::Warning,
            Status::Down => Tone::Bad,
            Status::NotSetUp | Status::Off => Tone::Quiet,
        };
        let status = word(health.status);
        [
            Cell::from(&health.name),
            Cell::from(&status).for_people(status.replace('_', " ")).tone(tone),
            health.latency_ms.map(|ms| Cell::from(ms.to_string()).for_people(format!("{ms} ms"))).unwrap_or_default(),
            health.version.as_deref().unwrap_or_default().into(),
            Cell::from(health.address.as_deref().unwrap_or_default()).tone(Tone::Quiet),
            Cell::from(&health.detail).tone(if tone == Tone::Quiet { tone } else { Tone::Plain }),
        ]
    });
    Table::new(["Service", "Status", "Latency", "Version", "Address", "Detail"], rows).into()
}

//! What `status` and `check` share.

use command::Context;
use hass::config::Server;
use kit::Result;
use output::{Cell, Table, Tone, View, word};
use services::health::{Health, HealthStatus, ServiceList};

/// The services that the settings name or imply.
pub fn service_list(context: &mut Context) -> Result<ServiceList> {
    let settings = context.settings()?;
    ServiceList::load(settings, Server::load(settings)?.endpoint)
}

pub(super) fn table(checked: &[Health]) -> View {
    let rows = checked.iter().map(|health| {
        let tone = match health.status {
            HealthStatus::Up => Tone::Good,
            HealthStatus::Degraded => Tone::Warning,
            HealthStatus::Down => Tone::Bad,
            HealthStatus::NotSetUp | HealthStatus::Off => Tone::Quiet,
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

use clap::Args;
use command::{Command, Context, Effect};
use kit::{Error, Result};
use output::{Report, View};
use serde::Serialize;
use services::health::{self, Health, HealthStatus};

use super::shared::{service_list, table};

/// Check every service at once. Exits 6 if one is down, 1 if one is degraded
#[derive(Args)]
pub(super) struct All {}

#[derive(Serialize)]
pub(super) struct Services(Vec<Health>);

impl Command for All {
    const NAME: &str = "status";
    const EFFECT: Effect = Effect::Reads;
    type Output = Services;

    fn run(self, context: &mut Context) -> Result<Services> {
        Ok(Services(service_list(context)?.check(|_| true)))
    }
}

impl Report for Services {
    fn view(&self) -> View {
        table(&self.0)
    }

    fn spoken(&self) -> Option<Vec<String>> {
        let up = self.0.iter().filter(|health| health.status == HealthStatus::Up).count();
        Some(vec![format!("{} up", kit::text::count(up, "service"))])
    }

    fn failure(&self) -> Option<Error> {
        health::failure(&self.0)
    }
}

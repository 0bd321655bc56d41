use clap::Args;
use kit::Result;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use services::docker::{self, Container};

use command::{Command, Context, Effect};

/// List Docker's containers, stopped and unhealthy ones too
#[derive(Args)]
pub(super) struct Docker {}

#[derive(Serialize)]
pub(super) struct Containers(Vec<Container>);

impl Command for Docker {
    const NAME: &str = "docker";
    const EFFECT: Effect = Effect::Reads;
    type Output = Containers;

    fn run(self, context: &mut Context) -> Result<Containers> {
        docker::containers(context.settings()?).map(Containers)
    }
}

impl Report for Containers {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|container| {
            let state = Cell::from(&container.state).tone(match &*container.state {
                "running" => Tone::Good,
                "unhealthy" | "restarting" | "dead" => Tone::Bad,
                _ => Tone::Quiet,
            });
            [(&container.name).into(), state, (&container.status).into(), (&container.image).into()]
        });
        Table::new(["Container", "State", "Status", "Image"], rows).listing().or_say("there are no containers").into()
    }
}

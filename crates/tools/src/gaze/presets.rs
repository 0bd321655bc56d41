use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use services::gaze::Preset;

use super::shared::{ServerOption, usual_preset};

/// List the presets, and mark the active character's
#[derive(Args)]
pub(super) struct Presets {
    #[command(flatten)]
    route: ServerOption,
}

#[derive(Serialize)]
pub(super) struct Listed(Vec<Row>);

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    preset: Preset,
    default: bool,
}

impl Command for Presets {
    const NAME: &str = "presets";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listed;

    fn run(self, context: &mut Context) -> Result<Listed> {
        let presets = self.route.generator(context, None)?.presets()?;
        let usual = usual_preset(context, None).unwrap_or_else(|error| {
            context.note(error.message);
            None
        });
        let row = |preset: Preset| Row { default: usual.as_ref() == Some(&preset.slug), preset };
        Ok(Listed(presets.into_iter().map(row).collect()))
    }
}

impl Report for Listed {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|Row { preset, default }| {
            let mark = Cell::from(if *default { "default" } else { "" }).tone(Tone::Good);
            [Cell::from(&preset.slug), preset.name.as_deref().unwrap_or_default().into(), mark]
        });
        Table::new(["Preset", "Name", "Status"], rows).listing().or_say("there are no presets; make one in GAZE").into()
    }
}

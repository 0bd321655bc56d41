use std::path::PathBuf;

use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;
use skills::{ExtensionSource, ExtensionStatus};

use super::shared::catalogue;

/// Show a skill's instructions, scripts and missing requirements
#[derive(Args)]
pub(super) struct Describe {
    /// The skill
    name: String,
}

#[derive(Serialize)]
pub(super) struct Described {
    #[serde(flatten)]
    standing: ExtensionStatus,
    version: Option<String>,
    path: Option<PathBuf>,
    scripts: Vec<String>,
    instructions: String,
}

impl Command for Describe {
    const NAME: &str = "describe";
    const EFFECT: Effect = Effect::Reads;
    type Output = Described;

    fn run(self, context: &mut Context) -> Result<Described> {
        let catalogue = catalogue(context, None)?;
        let item = catalogue.find(&self.name)?;
        let (manifest, path) = (item.manifest.clone()?, item.folder.clone());
        let instructions = manifest.body.replace("{baseDir}", &path.clone().unwrap_or_default().to_string_lossy());
        let (standing, scripts) = (catalogue.standing(item), catalogue.programs(item)?);
        context.note_all(standing.problem.clone());
        Ok(Described { standing, version: manifest.version, path, scripts, instructions })
    }
}

impl Report for Described {
    fn view(&self) -> View {
        let texts = [
            ("name", self.standing.name.clone()),
            ("about", self.standing.description.clone()),
            ("version", self.version.clone().unwrap_or_default()),
            ("source", self.standing.source.map_or("", ExtensionSource::word).into()),
            ("path", self.path.clone().unwrap_or_default().display().to_string()),
            ("scripts", self.scripts.join(", ")),
        ];
        let fields = texts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(name, it)| (name, Cell::from(it)));
        let fields = Table::fields(fields.chain([("state", super::state_cell(&self.standing))]));
        View::Stack(vec![fields.into(), View::Text(format!("\n{}", self.instructions))])
    }
}

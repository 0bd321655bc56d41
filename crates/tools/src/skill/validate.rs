use std::path::PathBuf;

use clap::Args;
use command::{Command, Context, Effect};
use kit::text::count;
use kit::{Error, Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;
use skills::{Severity, SkillProblem};

use super::shared::{catalogue, locate};

/// Check that skills load, and that they follow the public Agent Skills format
#[derive(Args)]
pub(super) struct Validate {
    /// A skill's name or folder [default: every skill]
    skill: Option<PathBuf>,
    /// Also fail if a skill loads here but breaks the public format
    #[arg(long)]
    strict: bool,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Findings {
    rows: Vec<Row>,
    #[serde(skip)]
    is_strict: bool,
}

#[derive(Serialize)]
struct Row {
    skill: String,
    #[serde(flatten)]
    finding: SkillProblem,
}

impl Command for Validate {
    const NAME: &str = "validate";
    const EFFECT: Effect = Effect::Reads;
    type Output = Findings;

    fn run(self, context: &mut Context) -> Result<Findings> {
        let catalogue = catalogue(context, None)?;
        let folders: Vec<_> = match self.skill.as_ref().map(|skill| (skill, catalogue.find(&skill.to_string_lossy()))) {
            Some((_, Ok(item))) => Vec::from_iter(item.folder.clone()),
            Some((skill, Err(_))) => vec![locate(skill, context)?],
            None => catalogue.items().iter().filter_map(|item| item.folder.clone()).collect(),
        };
        let rows = folders.iter().flat_map(|folder| {
            let skill = folder.file_name().unwrap_or_default().display().to_string();
            skills::validate(folder).into_iter().map(move |finding| Row { skill: skill.clone(), finding })
        });
        Ok(Findings { rows: rows.collect(), is_strict: self.strict })
    }
}

impl Report for Findings {
    fn view(&self) -> View {
        let cells = |Row { skill, finding }: &Row| {
            let severity = match finding.severity {
                Severity::Error => Cell::from("error").tone(Tone::Bad),
                Severity::Warning => Cell::from("warning").tone(Tone::Warning),
            };
            [skill.into(), severity, (&finding.message).into()]
        };
        Table::new(["Skill", "Severity", "Finding"], self.rows.iter().map(cells)).or_say("nothing is wrong").into()
    }

    fn failure(&self) -> Option<Error> {
        let faults = self.rows.iter().filter(|row| self.is_strict || row.finding.severity == Severity::Error).count();
        (faults > 0).then(|| Kind::Failed.error(format!("found {}", count(faults, "fault"))))
    }
}

use std::time::Duration;

use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use command::{Command, Context, Effect};
use kit::text::parse_duration;
use kit::{Error, Result};
use output::{Report, View};
use serde::Serialize;
use serde_json::Value;

use super::shared::catalogue;

/// Run a skill's script, tool or action
#[derive(Args)]
#[command(after_help = "Examples:
  skill-ctl run weather Oslo
  skill-ctl run weather -- forecast.py --days 3
  skill-ctl run todo todo_add task='Buy milk' priority=high")]
pub(super) struct Run {
    /// The skill
    name: String,
    /// For a script, its arguments, with its name first if the skill has several. For a tool or action, its name, then name=value pairs or JSON
    words: Vec<String>,
    /// How long it may take
    #[arg(long, value_name = "TIME", default_value = "8s", value_parser = parse_duration)]
    timeout: Duration,
}

#[derive(Serialize)]
pub(super) struct SkillOutput {
    /// What a script printed, or what a function returned.
    output: Value,
    #[serde(skip)]
    failure: Option<Error>,
}

impl Command for Run {
    const NAME: &str = "run";
    const EFFECT: Effect = Effect::Writes;
    const TRAITS: &[command::Trait] = &[command::Trait::RunsProgram];
    type Output = SkillOutput;

    fn run(self, context: &mut Context) -> Result<SkillOutput> {
        let catalogue = catalogue(context, None)?;
        let item = catalogue.find(&self.name)?;
        context.record_skill(&item.name);
        let output = catalogue.run(item, &self.words, self.timeout)?;
        context.note_all(Some(output.remarks.trim().to_owned()).filter(|remarks| !remarks.is_empty()));
        Ok(SkillOutput { output: output.value, failure: output.failure.map(|error| error.about(&item.name)) })
    }

    fn validate_job(self, _: DateTime<Tz>, context: &mut Context) -> Result<()> {
        catalogue(context, None)?.find(&self.name).map(drop)
    }
}

impl Report for SkillOutput {
    fn view(&self) -> View {
        match &self.output {
            Value::Null => View::Text(String::new()),
            Value::String(text) => View::Text(text.clone()),
            value => View::Text(value.to_string()),
        }
    }

    fn failure(&self) -> Option<Error> {
        self.failure.clone()
    }
}

use std::time::Duration;

use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use kit::text::parse_duration;
use kit::{Error, Result};
use output::{Report, View};
use serde::Serialize;
use serde_json::Value;

use command::{Command, Context, Effect};

/// Run a skill's script, tool or action
#[derive(Args)]
#[command(after_help = "Examples:
  skill-ctl run weather Oslo
  skill-ctl run weather -- forecast.py --days 3
  skill-ctl run todo todo_add task='Buy milk' priority=high")]
pub(super) struct Run {
    /// The skill
    name: String,
    /// A script's arguments, after its name if there are several; or a tool or action, then name=value or JSON
    words: Vec<String>,
    /// How long it may take
    #[arg(long, value_name = "TIME", default_value = "8s", value_parser = parse_duration)]
    timeout: Duration,
}

#[derive(Serialize)]
pub(super) struct Ran {
    /// What a script printed, or what a function returned.
    output: Value,
    #[serde(skip)]
    failure: Option<Error>,
}

impl Command for Run {
    const NAME: &str = "run";
    const EFFECT: Effect = Effect::Writes;
    type Output = Ran;

    fn run(self, context: &mut Context) -> Result<Ran> {
        let catalogue = super::catalogue(context, None)?;
        let item = catalogue.find(&self.name)?;
        context.record_skill(&item.name);
        let output = catalogue.run(item, &self.words, self.timeout)?;
        context.note_all(Some(output.remarks.trim().to_owned()).filter(|remarks| !remarks.is_empty()));
        Ok(Ran { output: output.value, failure: output.failure.map(|error| error.about(&item.name)) })
    }

    fn validate_job(self, _: DateTime<Tz>, context: &mut Context) -> Result<()> {
        super::catalogue(context, None)?.find(&self.name).map(drop)
    }
}

impl Report for Ran {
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

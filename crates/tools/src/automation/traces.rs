use clap::Args;
use command::time::Timestamp;
use command::view::cut;
use command::{Command, Context, Effect, Trait, ZoneOption};
use editing::runner::Runner;
use editing::trace::{self, Cause, Step};
use kit::{Kind, Result};
use output::{Report, View, word};
use serde::Serialize;

/// Show the latest runs of an automation or script, step by step, newest first
#[derive(Args)]
pub(super) struct Traces {
    /// Its entity id, id or name
    #[arg(required = true)]
    name: Vec<String>,
    /// Only the latest N
    #[arg(long, value_name = "N", default_value_t = 5)]
    limit: usize,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Runs(Vec<Run>);

#[derive(Serialize)]
struct Run {
    run_id: String,
    at: Timestamp,
    cause: Cause,
    detail: String,
    steps: Vec<Step>,
}

impl Command for Traces {
    const NAME: &str = "traces";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse, Trait::NeedsAllow];
    type Output = Runs;

    fn run(self, context: &mut Context) -> Result<Runs> {
        let zone = self.zone.resolve(context)?;
        let (entity, runs) = context.with_facts(|facts| {
            let runner = Runner::find(facts, &self.name.join(" "), false)?;
            let (entity, runs) = (runner.state.entity_id.clone(), trace::runs(facts, &runner)?);
            if runner.item.is_none() {
                let error = Kind::Failed.error(format!("{entity} has no id, so Home Assistant keeps no traces of it"));
                return Err(error.hint(format!("`automation-ctl why-not {entity}` goes by the history")));
            }
            Ok((entity, runs))
        })?;
        if runs.is_empty() {
            context.note(format!("there is no trace; `automation-ctl why-not {entity}` says why"));
        }
        let shown = |trace::Run { run_id, at, cause, detail, steps, .. }| Run {
            run_id,
            at: Timestamp::new(at, zone),
            cause,
            detail,
            steps,
        };
        let mut runs: Vec<_> = runs.into_iter().rev().map(shown).collect();
        cut(&mut runs, Some(self.limit), context);
        Ok(Runs(runs))
    }
}

impl Report for Runs {
    fn view(&self) -> View {
        let mut lines = Vec::new();
        for run in &self.0 {
            lines.push(format!("{}  {}: {}", run.at.spelt_out(), word(run.cause), run.detail));
            let width = run.steps.iter().map(|step| step.path.len()).max().unwrap_or_default();
            for Step { path, text, result, error, .. } in &run.steps {
                let result =
                    result.filter(|result| !text.ends_with(&result.to_string())).map(|result| format!(": {result}"));
                let error = error.as_ref().map(|error| format!(" (error: {error})"));
                lines.push(format!(
                    "  {path:width$}  {text}{}{}",
                    result.unwrap_or_default(),
                    error.unwrap_or_default()
                ));
            }
        }
        View::Text(lines.join("\n"))
    }
}

use clap::Args;
use command::time::{self, Timestamp};
use command::{Command, Context, Effect, Trait, ZoneOption};
use editing::runner::Runner;
use editing::trace::Cause;
use editing::why_not::{Question, why_not};
use kit::{Kind, Result};
use output::{Report, View, word};
use serde::Serialize;

/// Say why an automation did or did not run, with the entity and the value that decided it
#[derive(Args)]
pub(super) struct WhyNot {
    /// Its entity id, id or name
    #[arg(required = true)]
    name: Vec<String>,
    /// When it should have run, such as "yesterday 7am" [default: its latest chance]
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Explanation {
    cause: Cause,
    detail: String,
    entity_id: String,
    at: Option<Timestamp>,
    source: &'static str,
}

impl Command for WhyNot {
    const NAME: &str = "why-not";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse, Trait::NeedsAllow];
    type Output = Explanation;

    fn run(self, context: &mut Context) -> Result<Explanation> {
        let zone = self.zone.resolve(context)?;
        let now = context.now_in(zone);
        let at = self.at.as_ref().map(|text| time::past(text, now).map_err(|error| error.about("--at"))).transpose()?;
        if at.is_some_and(|at| at > now) {
            return Err(Kind::Usage
                .error("--at is in the future")
                .hint("`automation-ctl backtest` shows when it runs"));
        }
        let has_seconds = |text: &String| text.split([' ', '+']).any(|word| word.matches(':').count() > 1);
        let is_exact = self.at.as_ref().is_some_and(has_seconds);
        let question = Question { at: at.map(|at| at.to_utc()), is_exact, now: now.to_utc(), zone };
        context.with_facts(|facts| {
            let runner = Runner::find(facts, &self.name.join(" "), false)?;
            let answer = why_not(facts, &runner, question)?;
            let (entity_id, at) = (runner.state.entity_id.clone(), answer.at.map(|at| Timestamp::new(at, zone)));
            Ok(Explanation { cause: answer.cause, detail: answer.detail, entity_id, at, source: answer.source })
        })
    }
}

impl Report for Explanation {
    fn view(&self) -> View {
        View::Text(format!("{}: {}", word(self.cause), self.detail))
    }
}

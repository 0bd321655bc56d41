use std::time::Duration;

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use chrono_tz::Tz;
use clap::{ArgGroup, Args};
use command::time::{self, Timestamp};
use command::{Command, Context, Effect, InputFile, Trait, ZoneOption};
use editing::backtest::{self, Outcome, Period, Replay};
use editing::draft::Draft;
use kit::text::{count, some_of};
use kit::{Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

const LONGEST: TimeDelta = TimeDelta::days(366);
/// The recorder writes every 5 s by default, and sends no event when it has.
const RECORDER_LAG: TimeDelta = TimeDelta::seconds(6);
const RETRY: Duration = Duration::from_millis(250);
/// A history with more states than this is not fetched again for the sake of its last seconds.
const SMALL_HISTORY: usize = 2000;

/// Say when an automation would have run, by the recorded history. It need not be saved
#[derive(Args)]
#[command(group = ArgGroup::new("automation").required(true), after_help = "Examples:
  automation-ctl backtest porch.yaml --since 7d
  automation-ctl backtest \"porch light\" --since yesterday")]
pub(super) struct Backtest {
    /// A saved automation's name; or a file, such as porch.yaml or - for the standard input
    #[arg(group = "automation", value_name = "FILE|NAME")]
    name: Option<String>,
    /// A file, whatever its name looks like
    #[arg(long, group = "automation")]
    file: Option<InputFile>,
    /// The YAML or JSON of an automation that is not saved
    #[arg(long, group = "automation", value_name = "TEXT", allow_hyphen_values = true)]
    yaml: Option<String>,
    /// From when, such as 2h, yesterday or "monday 9am"
    #[arg(long, default_value = "7d", value_name = "WHEN")]
    since: String,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Verdicts {
    runs: Vec<Run>,
    unknown: Vec<Unknown>,
}

/// A time to the millisecond, as runs may follow each other within a second.
#[derive(Clone, Copy, Serialize)]
struct Instant(#[serde(serialize_with = "kit::text::rfc3339")] DateTime<Tz>);

#[derive(Serialize)]
struct Run {
    at: Instant,
    trigger: String,
}

#[derive(Serialize)]
struct Unknown {
    /// The time of a run that may or may not have happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Instant>,
    reason: String,
}

impl Command for Backtest {
    const NAME: &str = "backtest";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = Verdicts;

    /// A word that looks like a path becomes `--file`, so that the file travels to the daemon.
    fn respell(arguments: &mut Vec<String>) {
        let mut is_value = false;
        for word in arguments.iter_mut().take_while(|word| *word != "--") {
            let is_option = word.starts_with("--");
            let takes_value = ["--file", "--yaml", "--since", "--tz"].contains(&word.as_str());
            let has_ending = word.rsplit_once('.').is_some_and(|(stem, ending)| {
                !["automation", "script"].contains(&stem)
                    && !ending.is_empty()
                    && ending.chars().all(char::is_alphabetic)
            });
            let is_path = word == "-" || word.contains('/') || has_ending || word.ends_with(".yaml");
            if !std::mem::replace(&mut is_value, takes_value) && !is_option && is_path {
                *word = format!("--file={word}");
            }
        }
    }

    fn run(self, context: &mut Context) -> Result<Verdicts> {
        let text = self.file.as_ref().map(|file| context.read_file(file)).transpose()?.or(self.yaml);
        let draft = text.map(|text| Draft::parse(&text)).transpose()?;
        let zone = self.zone.resolve(context)?;
        let (start, began) = (time::since(&self.since, context.now_in(zone))?, context.env.now());
        if began - start > LONGEST || start > began {
            return Err(Kind::Usage.error("--since must be within the last year"));
        }
        let _spinner = crate::edits::spinner(context, "reading the history");
        loop {
            let period = Period { start, end: context.env.now() };
            let replay = context.with_facts(|facts| match &draft {
                Some(draft) => backtest::replay(facts, &*backtest::config_of_draft(facts, draft)?, period),
                None => backtest::replay(
                    facts,
                    backtest::config_of(facts, self.name.as_deref().unwrap_or_default())?,
                    period,
                ),
            })?;
            if !replay.is_behind || replay.states > SMALL_HISTORY || period.end - began > RECORDER_LAG {
                if draft.is_some() && !replay.feeds_back.is_empty() {
                    let entities = some_of(&replay.feeds_back, 4);
                    context.note(format!(
                        "it acts on {entities}, which it also reads; the history does not show its own effects"
                    ));
                }
                return Ok(verdicts(replay, zone, context));
            }
            context.env.interrupt().sleep(RETRY);
            context.env.interrupt().check()?;
        }
    }
}

fn verdicts(replay: Replay, zone: Tz, context: &mut Context) -> Verdicts {
    let shown = |time: DateTime<Utc>| Timestamp::new(time, zone);
    let mut verdicts = Verdicts { runs: Vec::new(), unknown: Vec::new() };
    for backtest::Unknown { reason, until } in replay.unknown {
        let until = until.map(|until| format!(" before {}", shown(until).spelt_out())).unwrap_or_default();
        verdicts.unknown.push(Unknown { at: None, reason: reason + &until });
    }
    for (entity, created) in replay.new_entities {
        context.note(format!("{entity} has existed only since {}", shown(created).spelt_out()));
    }
    let (mut stopped, mut latest) = (0, String::new());
    for event in replay.events {
        let at = Instant(shown(event.at.trunc_subsecs(3)).0);
        let why = match event.outcome {
            Outcome::Ran => {
                verdicts.runs.push(Run { at, trigger: event.trigger });
                continue;
            }
            Outcome::Unknown(reason) => {
                let reason = format!("it was triggered ({}), but {reason}", event.trigger);
                verdicts.unknown.push(Unknown { at: Some(at), reason });
                continue;
            }
            Outcome::Condition(reason) => reason,
            Outcome::AlreadyRunning => "it was still running".to_owned(),
        };
        (stopped, latest) = (stopped + 1, format!("{}, {why}", shown(event.at).spelt_out()));
    }
    if stopped > 0 {
        context
            .note(format!("a condition or its mode stopped it {}; the last time, on {latest}", count(stopped, "time")));
    }
    verdicts
}

impl Report for Verdicts {
    fn view(&self) -> View {
        let run =
            |run: &Run| [Cell::from("run").tone(Tone::Good), Timestamp(run.at.0).cell(), Cell::from(&run.trigger)];
        let unknown = |unknown: &Unknown| {
            let at = unknown.at.map(|at| Timestamp(at.0).cell()).unwrap_or_default();
            [Cell::from("unknown").tone(Tone::Warning), at, Cell::from(&unknown.reason)]
        };
        // What cannot be judged at all comes first, so that a long list that is cut still shows it.
        let (general, timed): (Vec<_>, Vec<_>) = self.unknown.iter().partition(|unknown| unknown.at.is_none());
        let mut rows: Vec<_> = self.runs.iter().map(|it| (Some(it.at.0), run(it))).collect();
        rows.extend(timed.into_iter().map(|it| (it.at.map(|at| at.0), unknown(it))));
        rows.sort_by_key(|(at, _)| *at);
        let rows = general.into_iter().map(unknown).chain(rows.into_iter().map(|(_, cells)| cells));
        Table::new(["Verdict", "Time", "Why"], rows).listing().or_say("it would not have run").into()
    }
}

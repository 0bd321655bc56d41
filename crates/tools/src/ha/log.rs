use chrono::TimeDelta;
use chrono_tz::Tz;
use clap::Args;
use hass::log::{Event, Line};
use kit::text::some_of;
use kit::{Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

use command::time::{self, Timestamp};
use command::{Command, Context, Effect, ZoneOption};
use output::word;

/// How many lines are shown at most, with each entity's result counted as one more. It bounds the memory in use.
const MOST_SHOWN: usize = 10_000;

/// Show the latest writes and refusals from the action log
#[derive(Args)]
pub(super) struct Log {
    /// From when, such as 2h or yesterday
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Only what is older than this
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// Only the latest N [default: 20, or several thousand with --since]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Lines {
    lines: Vec<Line>,
    #[serde(skip)]
    zone: Tz,
}

impl Command for Log {
    const NAME: &str = "log";
    const EFFECT: Effect = Effect::Reads;
    type Output = Lines;

    fn run(self, context: &mut Context) -> Result<Lines> {
        let log = hass::log::Log::load(context.settings()?)?;
        let needs_zone = self.since.iter().chain(&self.until).any(|text| language::times::needs_zone(text));
        let zone = if needs_zone { self.zone.resolve_afresh(context)? } else { self.zone.for_showing(context) };
        let since = self.since.map(|text| time::since(&text, context.now_in(zone))).transpose()?;
        let until =
            self.until.map(|text| time::past(&text, context.now_in(zone)).map_err(|error| error.about("--until")));
        let until = until.transpose()?;
        if since.zip(until).is_some_and(|(since, until)| until <= since) {
            return Err(Kind::Usage.error("--until must be later than --since"));
        }
        let limit = self.limit.unwrap_or(if since.is_some() { usize::MAX } else { 20 });
        let wanted = log.newest_first()?.take_while(|line| since.is_none_or(|since| line.time >= since));
        let wanted = wanted.filter(is_shown_to(context)?);
        let (mut lines, mut size) = (Vec::new(), 0);
        for mut line in wanted.filter(|line| until.is_none_or(|until| line.time < until)) {
            line.time = line.time.with_timezone(&zone).fixed_offset();
            if lines.len() == limit {
                context.note(format!("these are the latest {limit}; --limit or --since shows earlier ones"));
                break;
            }
            if size >= MOST_SHOWN {
                // The next second, so that no line is lost between two pages.
                let end = Timestamp::new(line.time + TimeDelta::seconds(1), zone).exact();
                context.note(format!("these are the latest {}; `--until {end}` shows earlier ones", lines.len()));
                break;
            }
            size += 1 + line.results.len();
            line.changes.clear();
            lines.push(line);
        }
        context.label_private_store();
        let blanked = lines.iter().filter(|line| line.has_blanks()).count();
        if blanked > 0 && context.caller().is_outsider() {
            context.note(format!("the text of {} is withheld from this caller", kit::text::count(blanked, "line")));
        }
        lines.reverse();
        Ok(Lines { lines, zone })
    }
}

/// Which lines the caller may see. One that has only a part of the house sees only its own.
pub(super) fn is_shown_to(context: &mut Context) -> Result<impl Fn(&Line) -> bool + use<>> {
    let (is_scoped, own) = (context.is_scoped()?, context.caller().agent().map(str::to_owned));
    Ok(move |line: &Line| {
        !is_scoped || own.is_some() && line.caller.as_ref().and_then(|it| it.agent()) == own.as_deref()
    })
}

impl Report for Lines {
    fn view(&self) -> View {
        let cells = |line: &Line| {
            let outcomes =
                some_of(line.results.iter().map(|row| format!("{} {}", row.subject(), word(row.outcome))), 3);
            let (result, tone) = match (&line.error, line.event) {
                (Some(error), Event::Refused) => (error.message.clone(), Tone::Warning),
                (Some(_), _) => (outcomes, Tone::Bad),
                (None, _) => (outcomes, Tone::Plain),
            };
            let asker = line.caller.as_ref().map(ToString::to_string).unwrap_or_default();
            let approver = line.approved_by.as_ref().map(|name| format!(", approved by {name}")).unwrap_or_default();
            [
                Timestamp::new(line.time, self.zone).cell(),
                word(line.event).into(),
                Cell::from(&line.command),
                Cell::from(result).tone(tone),
                (asker + &approver).into(),
            ]
        };
        Table::new(["Time", "Event", "Command", "Result", "Asked by"], self.lines.iter().map(cells))
            .listing()
            .or_say("the log is empty")
            .into()
    }
}

//! Why an automation did or did not run.
//!
//! A trace is the best witness, but the server keeps only a few, and none of a trigger that did not fire. The logbook
//! then shows the runs, and playing the automation against the history shows the rest.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use hass::Facts;
use hass::edit::Read;
use hass::guard::outline::triggers;
use kit::Result;
use kit::text::some_of;
use serde_json::{Value, json};

use crate::backtest::timeline::{self, Detail, Timelines, instant, seconds};
use crate::backtest::{Event, Outcome, Period, replay};
use crate::runner::Runner;
use crate::trace::{self, Cause, plain};
use crate::{audit, named};

/// How far back it looks without a time.
const RECENT: TimeDelta = TimeDelta::hours(24);
/// How far from the given time an event may be.
const NEAR: TimeDelta = TimeDelta::minutes(10);
/// Two witnesses this close tell of the same event. A clock trigger is up to half a second late.
const SAME_EVENT: TimeDelta = TimeDelta::milliseconds(600);
/// Our time of a sunrise may differ from the server's.
const SAME_SUN_EVENT: TimeDelta = TimeDelta::seconds(90);

/// What is asked about.
#[derive(Debug, Clone, Copy)]
pub struct Question {
    /// The time in question; `None` for the latest chance that it had.
    pub at: Option<DateTime<Utc>>,
    /// Whether that time was given to the second.
    pub is_exact: bool,
    /// The present time.
    pub now: DateTime<Utc>,
    /// The zone to give times in.
    pub zone: Tz,
}

/// What happened.
#[derive(Debug, Clone)]
pub struct Answer {
    /// The cause.
    pub cause: Cause,
    /// What decided it, with the entity and its value.
    pub detail: String,
    /// When that was, if it was one event.
    pub at: Option<DateTime<Utc>>,
    /// `trace`, `logbook`, `history` or `state`.
    pub source: &'static str,
    /// Entities whose values at that time are still to be added to the detail.
    unexplained: Vec<String>,
}

impl Answer {
    fn new(cause: Cause, detail: String, at: Option<DateTime<Utc>>, source: &'static str) -> Self {
        Self { cause, detail, at, source, unexplained: Vec::new() }
    }
}

/// Answers for an automation or a script.
pub fn why_not(facts: &Facts, runner: &Runner<'_>, question: Question) -> Result<Answer> {
    let state = runner.state;
    let is_automation = state.domain() == "automation";
    let since = |time| question.time(time);
    if question.at.is_none_or(|at| at >= state.last_changed) {
        if is_automation && state.state == "off" {
            let detail = format!("{} has been off since {}", state.entity_id, since(state.last_changed));
            return Ok(Answer::new(Cause::Disabled, detail, None, "state"));
        }
        if !state.is_available() {
            let why = audit::why_unavailable(facts, runner)?;
            return Ok(Answer::new(
                Cause::Unavailable,
                format!("{} is unavailable: {why}", state.entity_id),
                None,
                "state",
            ));
        }
    }
    let config = runner.loaded(facts, "explaining an automation")?;
    let period = match question.at {
        Some(at) => Period { start: at - RECENT, end: (at + NEAR).min(question.now) },
        None => Period { start: question.now - RECENT, end: question.now },
    };
    let watched: Vec<_> = triggers(config).iter().flat_map(|(_, trigger)| named::entities(trigger)).collect();
    let wanted = watched.iter().chain([&state.entity_id]).map(|entity| (entity.clone(), Detail::Changes)).collect();
    let (runs, timelines) = (trace::runs(facts, runner), timeline::fetch(facts, &wanted, period.start, period.end));
    // A house that keeps no history still has traces.
    let case = Case { facts, runner, config, question, timelines: timelines.unwrap_or_default(), watched };

    let mut events = Vec::new();
    for run in runs?.into_iter().filter(|run| question.at.is_some() || !run.is_of_old_version) {
        events
            .push(Answer { unexplained: run.unexplained, ..Answer::new(run.cause, run.detail, Some(run.at), "trace") });
    }
    if is_automation {
        case.add_untraced(&mut events, period)?;
    }
    let answer = match case.choose(events) {
        Some(event) => case.with_values(event)?,
        None => case.not_triggered()?,
    };
    Ok(match answer.at {
        Some(at) => Answer { detail: format!("at {}, {}", question.time(at), answer.detail), ..answer },
        None => answer,
    })
}

impl Question {
    fn time(&self, time: DateTime<Utc>) -> String {
        let (time, today) = (time.with_timezone(&self.zone), self.now.with_timezone(&self.zone).date_naive());
        time.format(if time.date_naive() == today { "%H:%M:%S" } else { "%H:%M:%S on %-d %B" }).to_string()
    }
}

struct Case<'a> {
    facts: &'a Facts,
    runner: &'a Runner<'a>,
    config: &'a Value,
    question: Question,
    /// The history of the automation itself, and of what its triggers name.
    timelines: Timelines<'a>,
    watched: Vec<String>,
}

impl Case<'_> {
    /// The automation's own state at a time; `None` if it did not exist.
    fn own_state(&self, time: DateTime<Utc>) -> Option<&str> {
        self.timelines.get(&self.runner.state.entity_id)?.at(seconds(time))?.state()
    }

    /// Adds the events of which there is no trace.
    fn add_untraced(&self, events: &mut Vec<Answer>, period: Period) -> Result<()> {
        let (entity, loaded) = (&self.runner.state.entity_id, self.runner.state.last_changed);
        let fields = json!({"start_time": period.start, "end_time": period.end, "entity_ids": [entity]});
        let logbook = self.facts.query::<Vec<Value>>(Read::Logbook, fields)?;
        // A trigger that fires every second is too much to replay, and has traces in any case.
        let replayed = replay(self.facts, self.config, period).map(|replay| replay.events).unwrap_or_default();
        self.facts.complete()?;

        let has_sun = triggers(self.config).iter().any(|(_, it)| it["trigger"] == "sun" || it["platform"] == "sun");
        let margin = if has_sun { SAME_SUN_EVENT } else { SAME_EVENT };
        let mut known: Vec<_> = events.iter().filter_map(|event| event.at).collect();
        let is_known = |known: &[DateTime<Utc>], at: DateTime<Utc>, margin| {
            known.get(known.partition_point(|time| *time < at - margin)).is_some_and(|time| *time <= at + margin)
        };
        for row in logbook.into_iter().flatten().filter(|row| row.get("state").is_none()) {
            let Some(at) = row["when"].as_f64().map(instant) else { continue };
            // Without a time, the question is about the present version.
            if !is_known(&known, at, TimeDelta::milliseconds(20)) && (self.question.at.is_some() || at >= loaded) {
                let trigger = replayed.iter().find(|event| (event.at - at).abs() <= margin);
                let detail =
                    trigger.map_or_else(|| "it ran".to_owned(), |event| format!("{}, and it ran", event.trigger));
                events.push(Answer::new(Cause::Ran, detail, Some(at), "logbook"));
            }
        }
        known = events.iter().filter_map(|event| event.at).collect();
        known.sort_unstable();
        let untraced = replayed.into_iter().filter(|event| !is_known(&known, event.at, margin));
        events.extend(untraced.filter_map(|event| self.judge_untraced(event)));
        Ok(())
    }

    /// What kept a trigger from becoming a run; `None` if the automation, as it is now, was not there to notice it.
    fn judge_untraced(&self, Event { at, trigger, outcome }: Event) -> Option<Answer> {
        let entity = &self.runner.state.entity_id;
        let (cause, but) = match (self.own_state(at)?, outcome) {
            ("off", _) => (Cause::Disabled, format!("{entity} was off")),
            ("on", _) if self.question.at.is_none() && at < self.runner.state.last_changed => return None,
            ("on", Outcome::Condition(reason)) => (Cause::Condition, format!("a condition was false: {reason}")),
            ("on", Outcome::AlreadyRunning) => (Cause::AlreadyRunning, "it was still running".to_owned()),
            ("on", Outcome::Unknown(reason))
                if self.question.at.is_some() && self.config.get("conditions").is_some() =>
            {
                (Cause::Condition, format!("the logbook has no run. No trace is left, and {reason}"))
            }
            ("on", _) => return None,
            _ => (Cause::Unavailable, format!("{entity} was unavailable")),
        };
        Some(Answer::new(cause, format!("{trigger}, but {but}"), Some(at), "history"))
    }

    /// The event that the question is about.
    fn choose(&self, events: Vec<Answer>) -> Option<Answer> {
        let Some(at) = self.question.at else { return events.into_iter().max_by_key(|event| event.at) };
        // A time to the second stands for that whole second.
        let middle = if self.question.is_exact { at + TimeDelta::milliseconds(500) } else { at };
        let distance = |time: DateTime<Utc>| (time - middle).abs();
        let nearest = events.into_iter().min_by_key(|event| event.at.map(distance))?;
        let gap = distance(nearest.at?);
        let changes = self.watched.iter().filter_map(|entity| self.timelines.get(entity)).flat_map(|it| it.from(1));
        let is_about_another_change = self.question.is_exact
            && changes
                .map(|row| instant(row.time))
                .any(|time| distance(time) + SAME_EVENT < gap && Some(time) > nearest.at);
        let was_off = self.own_state(at) == Some("off") && self.runner.state.domain() == "automation";
        (gap <= NEAR && !is_about_another_change && (!was_off || nearest.cause == Cause::Disabled)).then_some(nearest)
    }

    /// Adds the values that a template or the like has read.
    fn with_values(&self, mut answer: Answer) -> Result<Answer> {
        let Some(at) = answer.at.filter(|_| !answer.unexplained.is_empty()) else { return Ok(answer) };
        let wanted: BTreeMap<_, _> =
            answer.unexplained.iter().take(8).map(|it| (it.clone(), Detail::Changes)).collect();
        let timelines = timeline::fetch(self.facts, &wanted, at - TimeDelta::seconds(1), at + TimeDelta::seconds(1));
        let timelines = timelines.unwrap_or_default();
        answer.detail +=
            &format!(" ({})", some_of(wanted.keys().map(|entity| self.value_at(&timelines, entity, at)), 8));
        Ok(answer)
    }

    fn value_at(&self, timelines: &Timelines<'_>, entity: &str, at: DateTime<Utc>) -> String {
        let timeline = timelines.get(entity);
        let value =
            timeline.and_then(|timeline| Some(timeline.shown(None, &timeline.at(seconds(at))?.state()?.into())));
        match value {
            Some(value) => format!("{entity} {} {value}", if at == self.question.now { "is" } else { "was" }),
            None if self.facts.state(entity).is_none() => format!("{entity} does not exist"),
            None => format!("no state of {entity} is recorded for that time"),
        }
    }

    /// The answer when nothing happened.
    fn not_triggered(&self) -> Result<Answer> {
        let Question { at, now, is_exact, .. } = self.question;
        let state = self.runner.state;
        let moment = at.map_or(now, |at| if is_exact { (at + TimeDelta::seconds(1)).min(now) } else { at });
        if state.domain() == "script" {
            let detail = format!("the server has no trace of a start of {}", state.entity_id);
            return Ok(Answer::new(Cause::NotTriggered, detail, None, "trace"));
        }
        match self.own_state(at.unwrap_or(now)) {
            Some("off") => {
                return Ok(Answer::new(Cause::Disabled, format!("{} was off", state.entity_id), at, "history"));
            }
            Some("unavailable") => {
                return Ok(Answer::new(
                    Cause::Unavailable,
                    format!("{} was unavailable", state.entity_id),
                    at,
                    "history",
                ));
            }
            _ => {}
        }
        if let Some(error) = audit::attach_error(self.facts, self.runner)? {
            return Ok(Answer::new(Cause::Error, format!("a trigger can never fire: {error}"), None, "state"));
        }
        let is_open = self.runner.is_free_of_secrets(self.facts);
        let describe = |(_, trigger): (String, &Value)| {
            let values: Vec<_> =
                named::entities(trigger).iter().map(|it| self.value_at(&self.timelines, it, moment)).collect();
            let hides_values = !is_open
                || named::entities(trigger).iter().any(|it| self.facts.state(it).is_some_and(|it| it.holds_password()));
            let waits = awaited(trigger, hides_values);
            if values.is_empty() { waits } else { format!("{}, and {waits}", some_of(values, 4)) }
        };
        let all: Vec<_> = triggers(self.config).into_iter().map(describe).collect();
        let when = match at {
            Some(at) if self.own_state(at).is_none() => {
                "the automation has no recorded state, so it may not have existed yet".into()
            }
            Some(_) => "no trigger fired".to_owned(),
            None => format!("no trigger has fired since {}", self.question.time(state.last_changed.max(now - RECENT))),
        };
        Ok(Answer::new(Cause::NotTriggered, format!("{when}: {}", all.join("; ")), at, "history"))
    }
}

/// What a trigger waits for, in words.
fn awaited(trigger: &Value, hides_values: bool) -> String {
    let kind = plain(trigger.get("trigger").unwrap_or(&trigger["platform"]));
    let keys =
        ["attribute", "from", "not_from", "to", "not_to", "above", "below", "at", "event", "event_type", "weekday"];
    let fields =
        keys.into_iter().chain(["offset", "hours", "minutes", "seconds"]).filter(|key| !trigger[key].is_null());
    let in_words = |key: &str| match key {
        "at" | "event" => plain(&trigger[key]),
        _ => format!("{} {}", key.replace('_', " "), plain(&trigger[key])),
    };
    let mut parts: Vec<_> = fields.map(in_words).collect();
    let hold =
        crate::durations::seconds(&trigger["for"]).and_then(|it| std::time::Duration::try_from_secs_f64(it).ok());
    parts.extend(hold.map(|hold| format!("for {}", kit::text::roughly(hold))));
    match kind.as_str() {
        _ if hides_values || parts.is_empty() => format!("its {kind} trigger did not fire"),
        "state" => format!("the trigger waits for a change {}", parts.join(" ")),
        "numeric_state" => format!("the trigger waits for it to cross to {}", parts.join(" ")),
        _ => format!("its {kind} trigger is set to {}", parts.join(" ")),
    }
}

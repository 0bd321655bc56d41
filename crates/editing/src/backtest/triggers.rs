//! When one trigger would have fired. The rules are those of Home Assistant.

use std::collections::BTreeMap;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use hass::guard::outline::each;
use language::times::at_wall_time;
use serde_json::Value;

use super::conditions::{Moment, Verdict, entities, entity_in, field, is_equal, is_on_weekday, need};
use super::sun::{Location, SUN_ERROR};
use super::timeline::{self, Detail, Row, Timeline, Timelines};
use crate::durations::{number, seconds, time_of_day};

/// How late the server may act on the end of a `for`, in seconds.
const TIMER_LAG: f64 = 0.03;
/// The server spreads what is due at a full second over the half second after it.
const CLOCK_LAG: f64 = 0.55;
/// A trigger that fires more often than this is not followed further.
pub(super) const MOST_FIRINGS: usize = 100_000;

/// One time at which a trigger fires.
pub(super) struct Firing {
    pub time: f64,
    /// The earliest and the latest time at which the server would have looked at the conditions.
    pub checked: (f64, f64),
    /// What set it off, in words.
    pub cause: String,
    /// Why it may not have fired after all.
    pub doubt: Option<&'static str>,
}

pub(super) fn kind(trigger: &Value) -> &str {
    trigger.get("trigger").or(trigger.get("platform")).and_then(Value::as_str).unwrap_or_default()
}

fn fires_at_any_update(trigger: &Value) -> bool {
    ["from", "to", "not_from", "not_to"].iter().all(|key| trigger.get(key).is_none())
}

fn times_of(trigger: &Value) -> &[Value] {
    each(trigger.get("options").unwrap_or(trigger), &["at"])
}

/// Adds the entities that a trigger reads.
pub(super) fn add_needs(trigger: &Value, wanted: &mut BTreeMap<String, Detail>) {
    let limits: Vec<_> = ["above", "below"].iter().filter_map(|key| entity_in(trigger.get(key)?)).collect();
    let detail = match kind(trigger) {
        "state" | "numeric_state" if trigger.get("attribute").is_some() => Detail::Attributes,
        "state" if fires_at_any_update(trigger) => Detail::Updates,
        // A limit that has moved is noticed at the next update of any kind.
        "numeric_state" if !limits.is_empty() => Detail::Updates,
        "state" | "numeric_state" | "time" => Detail::Changes,
        _ => return,
    };
    entities(trigger).into_iter().flatten().for_each(|entity| need(wanted, entity, detail));
    let others = limits.into_iter().chain(times_of(trigger).iter().filter_map(entity_in));
    others.for_each(|entity| need(wanted, entity, Detail::Changes));
}

/// The history in which triggers are looked for.
pub(super) struct Search<'a> {
    pub timelines: &'a Timelines<'a>,
    pub location: &'a Location,
    pub start: f64,
    pub end: f64,
}

impl Search<'_> {
    /// The firings of a trigger, or why history cannot tell them.
    pub fn firings(&self, trigger: &Value) -> Result<Vec<Firing>, String> {
        let kind = kind(trigger);
        if trigger.get("enabled").is_some_and(|enabled| enabled != true) {
            return Err("a template decides whether it is enabled".into());
        }
        let firings = match kind {
            "state" | "numeric_state" => return self.of_entities(trigger),
            "time" => self.at_times(trigger),
            "time_pattern" => self.by_pattern(trigger),
            "sun" => self.by_sun(trigger),
            _ => return Err(format!("history does not show when a {kind} trigger fires")),
        };
        firings.ok_or_else(|| "a template decides its time".into())
    }

    fn of_entities(&self, trigger: &Value) -> Result<Vec<Firing>, String> {
        let hold = trigger.get("for").map_or(Some(0.0), seconds).ok_or("a template decides its `for`")?;
        let mut firings = Vec::new();
        for entity in entities(trigger).ok_or("it names an entity by the registry's own id")? {
            let Some(timeline) = self.timelines.get(&entity) else { continue };
            if let Some(attribute) = trigger["attribute"].as_str().filter(|attribute| !timeline.records(attribute)) {
                return Err(format!("the attribute {attribute} of {entity} is not recorded"));
            }
            let watch = Watch { search: self, trigger, entity: &entity, timeline, hold };
            firings.extend(if kind(trigger) == "state" { watch.by_state() } else { watch.by_number()? });
        }
        Ok(firings)
    }

    fn at_times(&self, trigger: &Value) -> Option<Vec<Firing>> {
        let mut times = Vec::new();
        for at in times_of(trigger) {
            let Some(entity) = entity_in(at) else {
                times.extend(self.daily(time_of_day(at.as_str()?)?, self.start, self.end));
                continue;
            };
            let (offset, timeline) = (at.get("offset").map_or(Some(0.0), seconds)?, self.timelines.get(&entity)?);
            for (index, row) in timeline.from(0).enumerate() {
                let (from, to) = (row.time.max(self.start), timeline.get(index + 1).map_or(self.end, |next| next.time));
                let state = row.state().unwrap_or_default();
                if let Some(time) = time_of_day(state) {
                    times.extend(self.daily(time + chrono::TimeDelta::seconds(offset as i64), from, to));
                } else {
                    times.extend(
                        self.moment_in(state).map(|time| time + offset).filter(|time| from < *time && *time <= to),
                    );
                }
            }
        }
        times.retain(|time| is_on_weekday(trigger, self.location.local(*time).weekday()));
        Some(times.into_iter().map(|time| by_clock(time, "the time")).collect())
    }

    /// The moment that the state of a timestamp sensor or of a date helper means.
    fn moment_in(&self, state: &str) -> Option<f64> {
        if let Ok(stamp) = DateTime::parse_from_rfc3339(state) {
            return Some(timeline::seconds(stamp.to_utc()));
        }
        let day = state.parse::<NaiveDate>().map(|day| day.and_time(NaiveTime::MIN));
        let wall = day.or_else(|_| NaiveDateTime::parse_from_str(state, "%Y-%m-%d %H:%M:%S")).ok()?;
        Some(timeline::seconds(at_wall_time(self.location.zone, wall).to_utc()))
    }

    fn daily(&self, time: NaiveTime, from: f64, to: f64) -> Vec<f64> {
        self.clock_times(&[vec![time.hour()], vec![time.minute()], vec![time.second()]], from, to)
    }

    /// The times at which the clock shows one of these hours, minutes and seconds. An hour that repeats counts twice.
    fn clock_times(&self, [hours, minutes, seconds]: &[Vec<u32>; 3], from: f64, to: f64) -> Vec<f64> {
        let mut times = Vec::new();
        for minute in (from / 60.0) as i64..=(to / 60.0) as i64 {
            let start = minute as f64 * 60.0;
            let local = self.location.local(start);
            if hours.contains(&local.hour()) && minutes.contains(&local.minute()) && times.len() <= MOST_FIRINGS {
                let all = seconds.iter().map(|second| start + f64::from(*second));
                times.extend(all.filter(|time| from < *time && *time <= to));
            }
        }
        times
    }

    fn by_pattern(&self, trigger: &Value) -> Option<Vec<Firing>> {
        let [hours, minutes, seconds] = ["hours", "minutes", "seconds"].map(|key| field(trigger, key));
        // A smaller unit that is left out is zero, and a larger one is any.
        let zero = Value::from(0);
        let minutes = minutes.or(hours.and(Some(&zero)));
        let seconds = seconds.or(minutes.and(Some(&zero)));
        let pattern = [matching(hours, 24)?, matching(minutes, 60)?, matching(seconds, 60)?];
        let times = self.clock_times(&pattern, self.start, self.end);
        Some(times.into_iter().map(|time| by_clock(time, "the time pattern")).collect())
    }

    fn by_sun(&self, trigger: &Value) -> Option<Vec<Firing>> {
        let event = field(trigger, "event")?.as_str().filter(|event| ["sunrise", "sunset"].contains(event))?;
        let offset = field(trigger, "offset").map_or(Some(0.0), seconds)?;
        let (mut firings, mut after) = (Vec::new(), self.start - offset);
        while let Some(sun) = self.location.next_sun(event, after).filter(|sun| sun + offset <= self.end) {
            let time = sun + offset;
            firings.push(Firing {
                time,
                checked: (time - SUN_ERROR, time + SUN_ERROR),
                cause: event.into(),
                doubt: None,
            });
            after = sun + 1.0;
        }
        Some(firings)
    }
}

fn by_clock(time: f64, cause: &str) -> Firing {
    Firing { time, checked: (time, time + CLOCK_LAG), cause: cause.to_owned(), doubt: None }
}

/// The numbers below `count` that a part of a time pattern stands for.
fn matching(part: Option<&Value>, count: u32) -> Option<Vec<u32>> {
    let Some(part) = part.filter(|part| *part != "*") else { return Some((0..count).collect()) };
    match part.as_str().and_then(|text| text.strip_prefix('/')) {
        Some(step) => Some((0..count).step_by(step.parse().ok().filter(|step| *step > 0)?).collect()),
        None => Some(vec![number(part)? as u32]),
    }
}

/// A trigger on one of its entities.
struct Watch<'a> {
    search: &'a Search<'a>,
    trigger: &'a Value,
    entity: &'a str,
    timeline: &'a Timeline<'a>,
    /// Its `for`, in seconds.
    hold: f64,
}

impl Watch<'_> {
    fn by_state(&self) -> Vec<Firing> {
        let (trigger, attribute) = (self.trigger, self.trigger["attribute"].as_str());
        let only_leaves = trigger.get("from").is_some() && trigger.get("to").is_none();
        let first = self.timeline.count_until(self.search.start);
        let mut old = first.checked_sub(1).and_then(|index| self.timeline.get(index)).map(|row| row.value(attribute));
        let mut firings = Vec::new();
        for (index, row) in (first..).zip(self.timeline.from(first)) {
            let new = row.value(attribute);
            let is_first = old.is_none();
            let old = old.replace(new.clone()).unwrap_or_default();
            let counts = !is_equal(&old, &new) || attribute.is_none() && fires_at_any_update(trigger);
            if !counts || !accepts(trigger, "from", &old) || !accepts(trigger, "to", &new) {
                continue;
            }
            let stays = |later: &Row| {
                let value = later.value(attribute);
                later.state().is_some() && if only_leaves { !is_equal(&value, &old) } else { is_equal(&value, &new) }
            };
            let doubt = is_first.then_some("it is the entity's first recorded state");
            firings.extend(self.held(index, stays).map(|firing| Firing { doubt: doubt.or(firing.doubt), ..firing }));
        }
        firings
    }

    fn by_number(&self) -> Result<Vec<Firing>, String> {
        let Search { timelines, location, start, .. } = *self.search;
        if self.trigger.get("value_template").is_some() {
            return Err("history cannot decide a value_template".into());
        }
        let judge = |time: f64| {
            let moment = Moment { timelines, location, time, trigger_id: "", own_targets: (&[], time) };
            moment.numeric(self.trigger, self.entity).unwrap_or_else(|verdict| verdict)
        };
        // It fires on entering the range, so it is armed by being outside. An unknown past is reported elsewhere.
        let mut is_armed = matches!(judge(start), Verdict::False(_));
        let (first, mut firings) = (self.timeline.count_until(start), Vec::new());
        for (index, row) in (first..).zip(self.timeline.from(first)) {
            match judge(row.time) {
                Verdict::True(_) if std::mem::take(&mut is_armed) => {
                    firings.extend(self.held(index, |later| matches!(judge(later.time), Verdict::True(_))));
                }
                Verdict::False(_) => is_armed = true,
                Verdict::Unknown(_) => is_armed = false,
                _ => {}
            }
        }
        Ok(firings)
    }

    /// The firing that the row at `index` leads to, if every later row within the `for` passes `stays`.
    fn held(&self, index: usize, stays: impl Fn(&Row) -> bool) -> Option<Firing> {
        let row = self.timeline.get(index)?;
        let attribute = self.trigger["attribute"].as_str();
        let value = self.timeline.shown(attribute, &row.value(attribute));
        let subject = attribute.map_or_else(|| self.entity.to_owned(), |name| format!("the {name} of {}", self.entity));
        if self.hold <= 0.0 {
            let (time, cause) = (row.time, format!("{subject} became {value}"));
            return Some(Firing { time, checked: (time, time), cause, doubt: None });
        }
        let time = row.time + self.hold;
        let mut within = self.timeline.from(index + 1).take_while(|later| later.time <= time + TIMER_LAG);
        let ended = within.find(|later| !stays(later)).map(|later| later.time);
        if time > self.search.end || ended.is_some_and(|ended| ended < time) {
            return None;
        }
        let doubt = ended.map(|_| "the state ended just as the trigger's `for` did");
        Some(Firing {
            time,
            checked: (time, time + TIMER_LAG),
            cause: format!("{subject} became {value} and stayed"),
            doubt,
        })
    }
}

/// Whether a value passes a trigger's `from` and `not_from`, or its `to` and `not_to`.
fn accepts(trigger: &Value, key: &str, value: &Value) -> bool {
    let is_among = |key: &str| each(trigger, &[key]).iter().any(|one| is_equal(one, value));
    if !trigger[key].is_null() {
        return trigger[key] == "*" || is_among(key);
    }
    !is_among(if key == "to" { "not_to" } else { "not_from" })
}

//! Whether an automation's conditions held at a past moment. The rules are those of Home Assistant.

use std::collections::BTreeMap;

use chrono::{DateTime, Datelike, NaiveTime};
use hass::guard::outline::{each, is_template};
use hass::id;
use serde_json::Value;

use super::sun::{Location, SUN_ERROR};
use super::timeline::{Detail, Row, Timelines};
use crate::durations::{number, seconds, time_of_day};

/// What a condition came to. Each reason names the entity and its value, and nothing of the configuration.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Verdict {
    True(String),
    False(String),
    /// The server would have raised an error. That counts as false, but `not` does not turn it round.
    Error(String),
    Unknown(String),
}

/// A moment at which conditions are judged.
pub(super) struct Moment<'a> {
    pub timelines: &'a Timelines<'a>,
    pub location: &'a Location,
    pub time: f64,
    pub trigger_id: &'a str,
    /// The entities that the automation itself acts on, and the time at which they are read.
    pub own_targets: (&'a [String], f64),
}

/// A field of a trigger or condition. Newer releases put some under `options`.
pub(super) fn field<'v>(config: &'v Value, key: &str) -> Option<&'v Value> {
    config.get(key).or_else(|| config.get("options")?.get(key))
}

/// The entities under `entity_id`; `None` if one is given by the registry's own id.
pub(super) fn entities(config: &Value) -> Option<Vec<String>> {
    let written = each(config, &["entity_id"]).iter().flat_map(|item| item.as_str().unwrap_or_default().split(','));
    written.map(id::normalise).collect()
}

/// The entity that a threshold or a time stands for, if it is one.
pub(super) fn entity_in(value: &Value) -> Option<String> {
    id::normalise(value.get("entity_id").unwrap_or(value).as_str()?)
}

/// Whether two values are equal to Python, for which 1 is 1.0.
pub(super) fn is_equal(a: &Value, b: &Value) -> bool {
    a == b || a.as_f64().is_some_and(|a| Some(a) == b.as_f64())
}

pub(super) fn need(wanted: &mut BTreeMap<String, Detail>, entity: String, detail: Detail) {
    let known = wanted.entry(entity).or_insert(detail);
    *known = detail.max(*known);
}

fn kind_and_parts(condition: &Value) -> (&str, &[Value]) {
    match ["and", "or", "not"].into_iter().find(|key| condition.get(key).is_some()) {
        Some(shorthand) => (shorthand, each(condition, &[shorthand])),
        None if condition["condition"].is_array() => ("and", each(condition, &["condition"])),
        None => {
            let kind = condition["condition"].as_str().filter(|kind| !is_template(kind)).unwrap_or("template");
            (kind, each(condition, &["conditions"]))
        }
    }
}

/// Adds the entities that some conditions read, and returns the longest time that one of them looks back.
pub(super) fn add_needs(conditions: &[Value], wanted: &mut BTreeMap<String, Detail>) -> f64 {
    let mut longest = 0.0_f64;
    for condition in conditions {
        let (kind, parts) = kind_and_parts(condition);
        longest = longest.max(add_needs(parts, wanted)).max(seconds(&condition["for"]).unwrap_or_default());
        if matches!(kind, "state" | "numeric_state" | "time") {
            let detail = if condition.get("attribute").is_some() { Detail::Attributes } else { Detail::Changes };
            entities(condition).into_iter().flatten().for_each(|entity| need(wanted, entity, detail));
            let others =
                ["above", "below", "after", "before"].into_iter().filter_map(|key| entity_in(field(condition, key)?));
            let helpers = each(condition, &["state"]).iter().filter_map(helper_in);
            others.chain(helpers).for_each(|entity| need(wanted, entity, Detail::Changes));
        }
    }
    longest
}

/// A state condition may name a helper in place of a state.
fn helper_in(state: &Value) -> Option<String> {
    entity_in(state).filter(|entity| entity.starts_with("input_"))
}

impl Moment<'_> {
    /// Whether all of some conditions hold.
    pub fn all(&self, conditions: &[Value]) -> Verdict {
        all(self.verdicts(conditions))
    }

    fn verdicts(&self, conditions: &[Value]) -> Vec<Verdict> {
        conditions.iter().filter(|condition| condition["enabled"] != false).map(|it| self.judge(it)).collect()
    }

    fn judge(&self, condition: &Value) -> Verdict {
        let (kind, parts) = kind_and_parts(condition);
        let unknown = || Verdict::Unknown(format!("history cannot decide a {kind} condition"));
        if condition.get("enabled").is_some_and(|enabled| enabled != true) {
            return Verdict::Unknown("a template decides whether a condition is enabled".into());
        }
        let for_each_entity = |judge: &dyn Fn(&str) -> Verdict| {
            let Some(entities) = entities(condition) else { return unknown() };
            let verdicts = entities.iter().map(|entity| judge(entity)).collect();
            if condition["match"] == "any" { any(verdicts) } else { all(verdicts) }
        };
        match kind {
            "and" => self.all(parts),
            "or" => any(self.verdicts(parts)),
            "not" => match any(self.verdicts(parts)) {
                Verdict::True(reason) => Verdict::False(reason),
                Verdict::False(reason) => Verdict::True(reason),
                other => other,
            },
            "state" => for_each_entity(&|entity| self.state(condition, entity).unwrap_or_else(|verdict| verdict)),
            "numeric_state" => {
                for_each_entity(&|entity| self.numeric(condition, entity).unwrap_or_else(|verdict| verdict))
            }
            "time" => self.time_of_day(condition).unwrap_or_else(|verdict| verdict),
            "sun" => self
                .sun(condition)
                .unwrap_or_else(|| Verdict::Unknown("it is too close to sunrise or sunset to tell".into())),
            "trigger" => {
                let is_it = |id: &Value| id.as_str().map_or_else(|| id.to_string(), str::to_owned) == self.trigger_id;
                verdict(each(condition, &["id"]).iter().any(is_it), "a condition asks for another trigger".into())
            }
            _ => unknown(),
        }
    }

    fn time_for(&self, entity: &str) -> f64 {
        let (targets, time) = self.own_targets;
        if targets.iter().any(|target| target == entity) { time } else { self.time }
    }

    /// An entity's row. Without one, the error is the condition's verdict.
    fn row(&self, entity: &str) -> Result<&Row, Verdict> {
        let row = self.timelines.get(entity).and_then(|timeline| timeline.at(self.time_for(entity)));
        let row = row.ok_or_else(|| Verdict::Unknown(format!("no state of {entity} is recorded for that time")))?;
        row.state().map(|_| row).ok_or_else(|| Verdict::Error(format!("{entity} did not exist")))
    }

    /// The state or attribute that a condition is about, and that in words.
    fn value(&self, condition: &Value, entity: &str) -> Result<(Value, String), Verdict> {
        let attribute = condition["attribute"].as_str();
        let (value, timeline) = (self.row(entity)?.value(attribute), &self.timelines[entity]);
        let shown = timeline.shown(attribute, &value);
        match attribute {
            Some(name) if value.is_null() && !timeline.records(name) => {
                Err(Verdict::Unknown(format!("the attribute {name} of {entity} is not recorded")))
            }
            Some(name) => Ok((value, format!("the {name} of {entity} was {shown}"))),
            None => Ok((value, format!("{entity} was {shown}"))),
        }
    }

    fn state(&self, condition: &Value, entity: &str) -> Result<Verdict, Verdict> {
        let (value, said) = self.value(condition, entity)?;
        let mut is_it = false;
        for wanted in each(condition, &["state"]) {
            is_it |= match helper_in(wanted) {
                Some(helper) => self.row(&helper)?.value(None) == value,
                None => is_equal(wanted, &value),
            };
        }
        let Some(length) = condition.get("for").filter(|_| is_it) else { return Ok(verdict(is_it, said)) };
        let length =
            seconds(length).ok_or_else(|| Verdict::Unknown("a template decides a condition's `for`".into()))?;
        let (timeline, now) = (&self.timelines[entity], self.row(entity)?.state());
        let (earlier, until) = (timeline.count_until(self.time - length), timeline.count_until(self.time_for(entity)));
        if timeline
            .from(earlier.saturating_sub(1))
            .take((until + 1).saturating_sub(earlier.max(1)))
            .any(|row| row.state() != now)
        {
            return Ok(Verdict::False(format!("{said}, but not for long enough")));
        }
        if earlier == 0 {
            return Err(Verdict::Unknown(format!("the history of {entity} does not go back far enough")));
        }
        Ok(Verdict::True(said))
    }

    /// The verdict of a `numeric_state` trigger or condition on one entity.
    pub fn numeric(&self, config: &Value, entity: &str) -> Result<Verdict, Verdict> {
        if config.get("value_template").is_some() {
            return Err(Verdict::Unknown("history cannot decide a value_template".into()));
        }
        let as_number = |value: &Value, said: &str| match value {
            _ if value.is_null() || value == "unavailable" || value == "unknown" => {
                Err(Verdict::False(said.to_owned()))
            }
            Value::Bool(flag) => Ok(f64::from(u8::from(*flag))),
            _ => number(value).ok_or_else(|| Verdict::Error(format!("{said}, which is no number"))),
        };
        let (value, said) = self.value(config, entity)?;
        let value = as_number(&value, &said)?;
        for key in ["below", "above"] {
            let Some(written) = config.get(key) else { continue };
            let limit = match entity_in(written) {
                Some(other) => self.value(&Value::Null, &other).and_then(|(limit, said)| as_number(&limit, &said))?,
                None => number(written).ok_or_else(|| Verdict::Unknown("a limit is not a number".into()))?,
            };
            if if key == "below" { value >= limit } else { value <= limit } {
                return Ok(Verdict::False(said));
            }
        }
        Ok(Verdict::True(said))
    }

    fn time_of_day(&self, condition: &Value) -> Result<Verdict, Verdict> {
        let now = self.location.local(self.time);
        let limit = |key: &str| -> Result<Option<NaiveTime>, Verdict> {
            let Some(written) = field(condition, key) else { return Ok(None) };
            let text = match entity_in(written) {
                Some(entity) => self.row(&entity)?.state(),
                None => written.as_str(),
            };
            let text = text.unwrap_or_default();
            let stamp = DateTime::parse_from_rfc3339(text).map(|stamp| stamp.with_timezone(&now.timezone()).time());
            let time = stamp.ok().or_else(|| time_of_day(text.rsplit(' ').next()?));
            time.map(Some).ok_or_else(|| Verdict::Unknown(format!("the `{key}` of a time condition is not a time")))
        };
        let (after, before, time) = (limit("after")?.unwrap_or(NaiveTime::MIN), limit("before")?, now.time());
        let is_in_range = match before {
            None => after <= time,
            Some(before) if after < before => after <= time && time < before,
            Some(before) => !(before <= time && time < after),
        };
        Ok(verdict(
            is_in_range && is_on_weekday(condition, now.weekday()),
            format!("it was {}", now.format("%A %H:%M:%S")),
        ))
    }

    /// `None` if it is too close to tell.
    fn sun(&self, condition: &Value) -> Option<Verdict> {
        let is_past = |key: &str| -> Option<Option<bool>> {
            let Some(event) = field(condition, key) else { return Some(None) };
            let offset = field(condition, &format!("{key}_offset")).map_or(Some(0.0), seconds)?;
            let ahead = self.time - self.location.sun_of_day(event.as_str()?, self.time)? - offset;
            (ahead.abs() > SUN_ERROR).then_some(Some(ahead > 0.0))
        };
        let (is_after, is_before) = (is_past("after")?.unwrap_or(true), !is_past("before")?.unwrap_or(false));
        let is = |key: &str, event: &str| field(condition, key).is_some_and(|own| own == event);
        let spans_night = is("after", "sunset") && is("before", "sunrise");
        let holds = if spans_night { is_after || is_before } else { is_after && is_before };
        let time = self.location.local(self.time).format("%H:%M");
        Some(verdict(holds, format!("the sun condition went by the time, {time}")))
    }
}

pub(super) fn is_on_weekday(config: &Value, day: chrono::Weekday) -> bool {
    let name = day.to_string().to_lowercase();
    field(config, "weekday")
        .is_none_or(|days| *days == name || days.as_array().is_some_and(|days| days.contains(&name.into())))
}

fn verdict(holds: bool, reason: String) -> Verdict {
    if holds { Verdict::True(reason) } else { Verdict::False(reason) }
}

fn all(verdicts: Vec<Verdict>) -> Verdict {
    let rank = |verdict: &Verdict| match verdict {
        Verdict::False(_) => 0,
        Verdict::Unknown(_) => 1,
        Verdict::Error(_) => 2,
        Verdict::True(_) => 3,
    };
    verdicts.into_iter().min_by_key(rank).unwrap_or(Verdict::True(String::new()))
}

fn any(verdicts: Vec<Verdict>) -> Verdict {
    let mut reasons = Vec::new();
    let mut undecided = None;
    for verdict in verdicts {
        match verdict {
            Verdict::True(_) => return verdict,
            Verdict::False(reason) => reasons.push(reason),
            Verdict::Unknown(_) => undecided = Some(verdict),
            Verdict::Error(_) => undecided = undecided.or(Some(verdict)),
        }
    }
    undecided.unwrap_or(Verdict::False(reasons.join(", and ")))
}

//! The recorded states of some entities. Times are seconds since 1970, as the recorder gives them.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Utc};
use hass::edit::Read;
use hass::{Facts, State};
use kit::secret::REDACTED;
use kit::{Kind, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// Two times this close are the same, rounded differently.
const ROUNDING: f64 = 1e-5;

/// How much of an entity's history is needed, from the cheapest to the dearest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// Each change of its state.
    Changes,
    /// Also the times at which only its attributes changed.
    Updates,
    /// Also those attributes.
    Attributes,
}

/// One recorded state.
#[derive(Deserialize)]
pub(crate) struct Row {
    /// Empty once the entity has been removed.
    #[serde(rename = "s", default)]
    state: Option<Box<str>>,
    #[serde(rename = "lu")]
    pub time: f64,
    #[serde(rename = "a")]
    attributes: Option<Box<RawValue>>,
}

impl Row {
    /// Its state; `None` if the entity did not exist.
    pub fn state(&self) -> Option<&str> {
        self.state.as_deref().filter(|state| !state.is_empty())
    }

    /// Its state, or one of its attributes. Null if it has none.
    pub fn value(&self, attribute: Option<&str>) -> Value {
        let Some(attribute) = attribute else { return self.state().into() };
        let all =
            self.attributes.as_ref().and_then(|raw| serde_json::from_str::<HashMap<String, &RawValue>>(raw.get()).ok());
        all.and_then(|all| serde_json::from_str(all.get(attribute)?.get()).ok()).unwrap_or_default()
    }
}

/// One entity's states, oldest first.
#[derive(Default)]
pub(crate) struct Timeline<'a> {
    recorded: &'a [Row],
    /// The present state, if the recorder does not have it.
    live: Option<Row>,
    now: Option<&'a State>,
}

impl<'a> Timeline<'a> {
    #[cfg(test)]
    pub fn of(recorded: &'a [Row]) -> Self {
        Self { recorded, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.recorded.len() + usize::from(self.live.is_some())
    }

    pub fn get(&self, index: usize) -> Option<&Row> {
        self.recorded.get(index).or(self.live.as_ref().filter(|_| index == self.recorded.len()))
    }

    /// The rows from the one at `index` on.
    pub fn from(&self, index: usize) -> impl Iterator<Item = &Row> {
        (index..).map_while(|index| self.get(index))
    }

    /// How many rows have begun by `time`.
    pub fn count_until(&self, time: f64) -> usize {
        let has_begun = |row: &Row| row.time <= time + ROUNDING;
        self.recorded.partition_point(has_begun) + usize::from(self.live.as_ref().is_some_and(has_begun))
    }

    /// The row in force at `time`; `None` before the first.
    pub fn at(&self, time: f64) -> Option<&Row> {
        self.get(self.count_until(time).checked_sub(1)?)
    }

    /// Whether the entity has changed since the recorder last wrote, so that other changes may be missing too.
    pub fn is_behind(&self) -> bool {
        self.live.is_some() && !self.recorded.is_empty()
    }

    /// Whether the recorder keeps this attribute. Many integrations tell it not to.
    pub fn records(&self, attribute: &str) -> bool {
        self.recorded.iter().any(|row| !row.value(Some(attribute)).is_null())
    }

    /// A value of this entity as it may be shown.
    pub fn shown(&self, attribute: Option<&str>, value: &Value) -> String {
        let is_secret = self.now.is_some_and(State::holds_password) || attribute.is_some_and(hass::secrets::is_secret);
        match value {
            _ if is_secret => REDACTED.to_owned(),
            Value::String(text) => text.clone(),
            Value::Null => "missing".to_owned(),
            other => other.to_string(),
        }
    }
}

/// The timelines by entity.
pub(crate) type Timelines<'a> = BTreeMap<String, Timeline<'a>>;

pub(crate) fn seconds(time: DateTime<Utc>) -> f64 {
    time.timestamp_micros() as f64 / 1e6
}

pub(crate) fn instant(seconds: f64) -> DateTime<Utc> {
    DateTime::from_timestamp_micros((seconds * 1e6).round() as i64).unwrap_or_default()
}

/// The timelines of some entities. One that has a state at `start` begins with it.
pub(crate) fn fetch<'a>(
    facts: &'a Facts,
    wanted: &BTreeMap<String, Detail>,
    start: DateTime<Utc>,
    end: DateTime<Utc>,
) -> Result<Timelines<'a>> {
    let mut timelines = Timelines::new();
    for detail in [Detail::Changes, Detail::Updates, Detail::Attributes] {
        let entities: Vec<_> = wanted.iter().filter(|(_, own)| **own == detail).map(|(entity, _)| entity).collect();
        if entities.is_empty() {
            continue;
        }
        let fields = json!({
            "start_time": start, "end_time": end, "entity_ids": entities, "no_attributes": detail != Detail::Attributes,
            "minimal_response": detail == Detail::Changes, "significant_changes_only": detail == Detail::Changes,
        });
        let answer = facts.query::<HashMap<String, Vec<Row>>>(Read::History, fields)?;
        if answer.is_none() && facts.complete().is_ok() {
            return Err(Kind::Failed
                .error("the house keeps no history")
                .hint("add `history:` to its configuration.yaml"));
        }
        for entity in entities {
            let recorded = answer.and_then(|all| all.get(entity)).map_or(&[][..], Vec::as_slice);
            let now = facts.state(entity);
            let live = now.and_then(|now| unrecorded(now, recorded, detail, end));
            timelines.insert(entity.clone(), Timeline { recorded, live, now });
        }
    }
    facts.complete()?;
    Ok(timelines)
}

/// The present state as a row, if it is newer than the recorded ones.
fn unrecorded(now: &State, recorded: &[Row], detail: Detail, end: DateTime<Utc>) -> Option<Row> {
    let time = if detail == Detail::Changes { now.last_changed } else { now.last_updated };
    let is_new = recorded.last().is_none_or(|last| seconds(time) > last.time + ROUNDING);
    // A password's present state is hidden from us.
    (is_new && time <= end && !now.holds_password()).then(|| Row {
        state: Some(now.state.as_str().into()),
        time: seconds(time),
        attributes: serde_json::value::to_raw_value(&now.attributes).ok(),
    })
}

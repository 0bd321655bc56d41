//! History and the logbook, from the changes that the home remembers.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use crate::error::{ApiError, Result};
use crate::json::Fields;
use crate::model::{HomeState, State, ids, parse_time, rfc3339, timestamp};

/// Domains in which a change of attributes alone is significant.
const ATTRIBUTES_MATTER: [&str; 4] = ["climate", "device_tracker", "humidifier", "water_heater"];

pub struct TimeRange {
    pub start: DateTime<Utc>,
    pub end: DateTime<Utc>,
    pub entity_ids: Vec<String>,
    pub minimal: bool,
    pub no_attributes: bool,
    pub significant_only: bool,
}

impl TimeRange {
    pub fn of_command(request: &Value) -> Result<Self> {
        let time = |key, code| {
            let parse = |text| parse_time(text).ok_or(ApiError::Other(code, format!("Invalid {key}")));
            request.text(key).map(parse).transpose().map(|time| time.map(|time| time.to_utc()))
        };
        Ok(Self {
            start: time("start_time", "invalid_start_time")?.ok_or(ApiError::missing("start_time"))?,
            end: time("end_time", "invalid_end_time")?.unwrap_or(DateTime::<Utc>::MAX_UTC),
            entity_ids: request.texts("entity_ids").into_iter().map(str::to_owned).collect(),
            minimal: request.flag("minimal_response") == Some(true),
            no_attributes: request.flag("no_attributes") == Some(true),
            significant_only: request.flag("significant_changes_only") != Some(false),
        })
    }

    fn covers(&self, state: &State) -> bool {
        state.last_updated < self.end && (self.entity_ids.is_empty() || self.entity_ids.contains(&state.entity_id))
    }

    /// Each entity's state at the start, then its changes.
    fn series<'a>(&self, home: &'a HomeState) -> BTreeMap<&'a str, Vec<&'a State>> {
        let mut series: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let states = home.history.iter().filter_map(|change| change.new.as_deref());
        for state in states.filter(|state| self.covers(state)) {
            let rows = series.entry(state.entity_id.as_str()).or_default();
            if state.last_updated <= self.start {
                *rows = vec![state];
            } else if state.is_new_state() || attributes_matter(state) || !self.significant_only {
                rows.push(state);
            }
        }
        series
    }

    fn is_minimal(&self, index: usize, state: &State) -> bool {
        self.minimal && index > 0 && !attributes_matter(state)
    }
}

fn attributes_matter(state: &State) -> bool {
    ATTRIBUTES_MATTER.contains(&ids::domain(&state.entity_id))
}

/// The WebSocket form: short rows by entity id.
pub fn compressed(home: &HomeState, period: &TimeRange) -> Value {
    let row = |(index, state): (usize, &State)| {
        let mut row = json!({"s": state.state, "lu": timestamp(state.last_updated.max(period.start))});
        if !period.no_attributes && !period.is_minimal(index, state) {
            row["a"] = json!(state.attributes);
        }
        row
    };
    let series = period.series(home).into_iter();
    series.map(|(id, states)| (id, states.into_iter().enumerate().map(row).collect::<Value>())).collect()
}

/// The REST form: one array for each entity.
pub fn full(home: &HomeState, period: &TimeRange) -> Value {
    let row = |(index, state): (usize, &State)| {
        let time = |time: DateTime<Utc>| rfc3339(time.max(period.start));
        let mut row = json!({"state": state.state, "last_changed": time(state.last_changed)});
        if !period.is_minimal(index, state) {
            row["entity_id"] = json!(state.entity_id);
            row["attributes"] = if period.no_attributes { json!({}) } else { json!(state.attributes) };
            row["last_updated"] = json!(time(state.last_updated));
        }
        row
    };
    let series = period.series(home).into_values();
    series.map(|states| states.into_iter().enumerate().map(row).collect::<Value>()).collect()
}

/// Changes of state with their causes. First states and measurements are left out.
pub fn logbook(home: &HomeState, period: &TimeRange, for_rest: bool) -> Value {
    let changes = home.history.iter().filter(|change| change.old.is_some());
    let states = changes.filter_map(|change| change.new.as_deref()).filter(|state| {
        let is_measurement = matches!(ids::domain(&state.entity_id), "counter" | "sensor");
        period.covers(state) && state.last_updated > period.start && state.is_new_state() && !is_measurement
    });
    let row = |state: &State| {
        let mut row = json!(state.context.cause);
        row["state"] = json!(state.state);
        row["entity_id"] = json!(state.entity_id);
        row["when"] = json!(timestamp(state.last_updated));
        if for_rest {
            row["when"] = json!(rfc3339(state.last_updated));
            row["name"] = json!(state.attributes.field("friendly_name"));
        }
        row
    };
    states.map(row).collect()
}

//! What the recorder knows: an entity's earlier states, and who caused the latest.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use kit::secret::REDACTED;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::client::Read;
use crate::model::state::from_seconds;
use crate::registry::User;
use crate::{Facts, State};

/// The longest time for which statistics are read hour by hour.
const LONGEST_BY_HOUR: TimeDelta = TimeDelta::days(92);

/// A state, and when it began.
#[derive(Debug, Clone, PartialEq)]
pub struct Point {
    /// When it began, or the start of the period if it began earlier.
    pub time: DateTime<Utc>,
    /// The state.
    pub state: String,
}

#[derive(Deserialize)]
struct Recorded {
    s: String,
    lu: f64,
}

#[derive(Deserialize)]
struct Statistic {
    /// In milliseconds.
    start: f64,
    mean: Option<f64>,
    /// A meter has no mean, but its last reading in the period.
    state: Option<f64>,
}

impl Statistic {
    fn point(&self) -> Option<Point> {
        let value = (self.mean.or(self.state)? * 1e3).round() / 1e3;
        Some(Point { time: from_seconds(self.start / 1e3), state: value.to_string() })
    }
}

/// Who or what changed an entity. All parts are empty if the device changed by itself or by hand.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ChangeCause {
    /// The person whose request it goes back to.
    pub person: Option<String>,
    /// The id of the automation, script or other entity that did it.
    pub by: Option<String>,
    /// That one's name.
    pub by_name: Option<String>,
    /// What set the automation off.
    pub trigger: Option<String>,
    /// The service that was called.
    pub service: Option<String>,
}

#[derive(Deserialize)]
struct LogbookRow {
    when: f64,
    state: Option<String>,
    context_user_id: Option<String>,
    context_entity_id: Option<String>,
    context_name: Option<String>,
    context_source: Option<String>,
    context_domain: Option<String>,
    context_service: Option<String>,
}

impl Facts {
    /// An entity's states from `since` until now, oldest first.
    pub fn history(&self, entity: &str, since: DateTime<Utc>) -> Vec<Point> {
        let fields =
            json!({"start_time": since, "entity_ids": [entity], "minimal_response": true, "no_attributes": true});
        let recorded =
            self.ask::<HashMap<String, Vec<Recorded>>>(Read::History.with(fields)).and_then(|all| all.get(entity));
        let now = self.state(entity);
        let is_secret = now.is_some_and(State::holds_password);
        let point = |row: &Recorded| Point {
            time: from_seconds(row.lu),
            state: if is_secret { REDACTED.into() } else { row.s.clone() },
        };
        let mut points: Vec<_> = recorded.into_iter().flatten().map(point).collect();
        // The recorder writes every few seconds, so it may lack the latest.
        points.extend(now.map(|now| Point { time: now.last_changed.max(since), state: now.state.clone() }));
        points.dedup_by(|later, earlier| later.state == earlier.state);
        points
    }

    /// A sensor's long-term statistics for the periods that start from `since` and before `until`, oldest first. They
    /// outlast the recorded states. There is one for each hour, or for each day if the time is long.
    pub fn statistics(&self, entity: &str, since: DateTime<Utc>, until: DateTime<Utc>) -> Vec<Point> {
        let period = if until - since > LONGEST_BY_HOUR { "day" } else { "hour" };
        let fields = json!({
            "start_time": since, "end_time": until, "statistic_ids": [entity], "period": period, "types": ["mean", "state"],
        });
        let answer = self.ask::<HashMap<String, Vec<Statistic>>>(Read::Statistics.with(fields));
        let rows = answer.and_then(|all| all.get(entity)).into_iter().flatten();
        rows.filter_map(Statistic::point).filter(|point| point.time < until).collect()
    }

    /// The cause of a state's last change; `None` if the logbook has no row for it, or none yet.
    pub fn cause(&self, state: &State) -> Option<ChangeCause> {
        let (at, margin) = (state.last_changed, TimeDelta::milliseconds(5));
        let fields = json!({"start_time": at - margin, "end_time": at + margin, "entity_ids": [state.entity_id]});
        let people = self.states(&["person"]);
        let rows = self.ask::<Vec<LogbookRow>>(Read::Logbook.with(fields))?.iter().filter(|row| row.state.is_some());
        let row = rows.min_by_key(|row| (from_seconds(row.when) - at).abs())?;

        let service = row.context_domain.as_ref().zip(row.context_service.as_ref());
        let service = service.map(|(domain, name)| crate::Service::new(domain, name));
        let script = service.as_ref().filter(|service| service.is_script()).and_then(|service| self.script_of(service));
        let by = row
            .context_entity_id
            .as_deref()
            .or(script)
            .map(str::to_owned)
            .or_else(|| self.ran_with(state, service.as_ref()?));
        let by = by.filter(|by| *by != state.entity_id);
        if by.as_ref().is_some_and(|by| !self.is_visible(by)) {
            return Some(ChangeCause { service: Some("an automation or a script".into()), ..ChangeCause::default() });
        }
        Some(ChangeCause {
            person: row.context_user_id.as_ref().map(|user| self.name_of_user(user, &people)),
            by_name: by
                .as_ref()
                .and_then(|by| self.state(by))
                .map(|by| by.name().to_owned())
                .or_else(|| row.context_name.clone()),
            by,
            // It names the entity that changed.
            trigger: row.context_source.clone().filter(|_| !self.is_scoped()),
            service: service.map(|service| service.to_string()),
        })
    }

    /// The logbook says only `script.turn_on` or `scene.turn_on`. The one that was used shows it by its times.
    fn ran_with(&self, state: &State, service: &crate::Service) -> Option<String> {
        let (domain @ ("scene" | "script"), "turn_on" | "toggle") = service.parts() else { return None };
        let used_at =
            |other: &State| other.text("last_triggered").unwrap_or(&other.state).parse::<DateTime<Utc>>().ok();
        let could_have = |other: &&State| match domain {
            "scene" => other.list("entity_id").any(|member| self.leaves(member).contains(&state.entity_id.as_str())),
            _ => other.state == "on" || other.last_changed >= state.last_changed,
        };
        let earlier =
            self.states(&[domain]).into_iter().filter(could_have).filter_map(|other| Some((used_at(other)?, other)));
        let recent = |(time, _): &(DateTime<Utc>, _)| {
            *time <= state.last_changed && (domain == "script" || state.last_changed - *time < TimeDelta::seconds(10))
        };
        match earlier.filter(recent).collect::<Vec<_>>()[..] {
            [(_, only)] => Some(only.entity_id.clone()),
            _ => None,
        }
    }

    fn name_of_user(&self, id: &str, people: &[&State]) -> String {
        let person =
            people.iter().find(|person| person.text("user_id") == Some(id)).map(|person| person.name().to_owned());
        let account = || {
            let own = self.user().filter(|user| user.id == id);
            own.or_else(|| {
                self.is_admin().then(|| self.ask::<Vec<User>>(Read::Users))??.iter().find(|user| user.id == id)
            })?
            .name
            .clone()
        };
        person.or_else(account).unwrap_or_else(|| "a user whose name only an admin can read".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics_are_means_or_meter_readings_from_before_the_recorded_states() {
        let (mut facts, hour) = (Facts::default(), |n: i64| DateTime::UNIX_EPOCH + TimeDelta::hours(n));
        facts.statistics("sensor.cellar", hour(0), hour(3));
        let query = facts.missed.take().queries.pop_first().unwrap();
        assert!(query.to_string().contains(r#""period":"hour""#), "{query}");
        let rows = json!({"sensor.cellar": [
            {"start": 0, "mean": 11.333333}, {"start": 3_600_000, "mean": null, "state": 40.0},
            {"start": 7_200_000}, {"start": 10_800_000, "mean": 12.0},
        ]});
        facts.snapshot_mut().add_answer(
            query,
            crate::facts::snapshot::Answer::new(Ok(serde_json::value::to_raw_value(&rows).unwrap())).into(),
        );
        let expected = [(0, "11.333"), (1, "40")].map(|(n, state)| Point { time: hour(n), state: state.into() });
        assert_eq!(facts.statistics("sensor.cellar", hour(0), hour(3)), expected);
    }
}

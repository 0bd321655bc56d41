//! Putting back what the last write or routine changed.

use std::collections::{BTreeMap, HashSet};

use chrono::TimeDelta;
use kit::text::some_of;
use kit::{Kind, Result};
use serde_json::{Map, Value};

use crate::log::{Event, Line};
use crate::model::scene_state::{self, Change, SceneState};
use crate::write::{Outcome, Row};
use crate::{Call, Facts, House, Intent, Origin, Service, State, Target};

/// The writes of one run, oldest first.
pub struct LastRun(Vec<Line>);

impl House {
    /// The latest run that wrote to this house and has not been undone. So undoing again goes further back.
    /// Only the runs that `requester` may undo count.
    pub fn last_run(&self, requester: &access::Requester) -> Result<LastRun> {
        if !self.log.is_complete() {
            return Err(Kind::Failed
                .error("undo needs every write in the action log")
                .hint("look at [logging] in the settings"));
        }
        let house = self.endpoint().url.to_string();
        let (mut undone, mut lines) = (HashSet::new(), Vec::<Line>::new());
        let is_ours = |line: &Line| line.event == Event::Write && line.house == house && !line.run.is_empty();
        for line in self.log.newest_first()?.filter(is_ours) {
            match (&line.undoes, lines.first()) {
                (Some(run), _) => undone.extend(line.error.is_none().then(|| run.clone())),
                (None, _) if !requester.may_undo(line.caller.as_ref()) => {}
                (None, Some(latest)) if latest.run != line.run => {}
                (None, _) if undone.contains(&line.run) => {}
                (None, _) => lines.push(line),
            }
            if lines.last().is_some_and(|earliest| !earliest.continues) {
                break;
            }
        }
        if lines.is_empty() {
            let whose = if requester.may_undo(None) { "" } else { "; an agent or a job undoes only its own writes" };
            return Err(Kind::NotFound.error(format!("there is nothing to undo{whose}")).hint("ha-ctl log"));
        }
        lines.reverse();
        Ok(LastRun(lines))
    }

    /// Marks a run of which nothing can be put back as dealt with, so that the next `undo` reaches the one before.
    pub fn mark_as_undone(&self, run: &str, command: String) -> Result<()> {
        let (house, undoes, calls) = (self.endpoint().url.to_string(), Some(run.to_owned()), Value::Array(Vec::new()));
        self.log.open()?.append(Line { run: format!("past {run}"), house, command, calls, undoes, ..Line::default() })
    }
}

/// What a run did to one entity, over all its writes.
struct Effect<'a> {
    change: Change,
    last: &'a Line,
    outcome: Outcome,
}

impl LastRun {
    /// The run's name in the log.
    pub fn name(&self) -> &str {
        self.0.first().map_or("", |line| &line.run)
    }

    /// Takes out its edits, and returns the ids of their records, newest first. `None` is left if it made only edits.
    pub fn without_edits(self) -> (Vec<String>, Option<Self>) {
        let (edits, others): (Vec<_>, Vec<_>) = self.0.into_iter().partition(|line| line.edit.is_some());
        let records = edits.into_iter().rev().filter_map(|line| line.edit).collect();
        (records, (!others.is_empty()).then_some(Self(others)))
    }

    /// The request that restores it. It is a `scene.apply`, so the guard sees every entity.
    pub fn undo(&self, facts: &Facts) -> Result<Intent> {
        let mut intent = Intent { undoes: self.0.first().map(|line| line.run.clone()), ..Intent::default() };
        let (effects, lasting) = self.effects();
        let mut entities = Map::new();
        for (entity, effect) in effects {
            let Some(now) = facts.state(entity) else { continue };
            match scene_state::of(now) {
                Some(current) if current == effect.change.before => {}
                Some(current) if !effect.is_still_so(now, &current) => {
                    intent.settled.push(Row::unmoved(now, Outcome::Skipped, "it has been changed since"));
                }
                Some(current) => drop(entities.insert(entity.to_owned(), difference(&effect.change.before, &current))),
                None => intent.settled.push(Row::unmoved(now, Outcome::Skipped, format!("it is {}", now.state))),
            }
        }
        let commands = some_of(self.0.iter().map(|line| format!("`{}`", line.command)), 3);
        let lasting = (!lasting.is_empty()).then(|| format!("{} cannot be reversed", some_of(lasting, 6)));
        if entities.is_empty() {
            let left = intent.settled.iter().map(|row| format!("{}: {}", row.subject(), row.detail));
            let reasons: Vec<_> = left.chain(lasting).collect();
            let why = if reasons.is_empty() { "all is as it was before".to_owned() } else { some_of(reasons, 6) };
            return Err(Kind::Failed.error(format!("nothing of {commands} was undone: {why}")).hint("ha-ctl log"));
        }
        intent.notes.extend([format!("undoing {commands}")].into_iter().chain(lasting));
        let set_points: Vec<_> =
            entities.iter_mut().filter_map(|(entity, wanted)| take_set_point(facts.state(entity)?, wanted)).collect();
        intent
            .add(Call::new(Service::new("scene", "apply"), Map::from_iter([("entities".to_owned(), entities.into())])));
        intent.calls.extend(set_points);
        Ok(intent)
    }

    /// The entities that can be put back, and the things that cannot.
    fn effects(&self) -> (BTreeMap<&str, Effect<'_>>, Vec<&str>) {
        let (mut effects, mut lasting) = (BTreeMap::<&str, Effect<'_>>::new(), Vec::new());
        for (line, row) in self.0.iter().flat_map(|line| line.results.iter().map(move |row| (line, row))) {
            let is_untouched = matches!(row.outcome, Outcome::Unchanged | Outcome::Skipped | Outcome::Failed);
            // A player that skipped a track has changed, and looks the same.
            let change = line
                .changes
                .get(row.subject())
                .filter(|change| row.outcome != Outcome::Changed || change.before != change.after);
            match change {
                _ if is_untouched => {}
                Some(change) => {
                    let before =
                        effects.get(row.subject()).map_or(&change.before, |earlier| &earlier.change.before).clone();
                    let change = Change { before, after: change.after.clone() };
                    effects.insert(row.subject(), Effect { change, last: line, outcome: row.outcome });
                }
                // A scene is its members.
                None if row.subject().starts_with("scene.") && line.results.len() > 1 => {}
                None => lasting.push(row.subject()),
            }
        }
        (effects, lasting)
    }
}

impl Effect<'_> {
    /// Whether the entity is as the run left it. One that was still on its way gets time to arrive.
    fn is_still_so(&self, now: &State, current: &SceneState) -> bool {
        let Change { before, after } = &self.change;
        let grace = match self.outcome {
            Outcome::Moving => TimeDelta::minutes(2),
            Outcome::Unconfirmed | Outcome::Sent if before == after => TimeDelta::seconds(10),
            _ => return scene_state::resemble(after, current),
        };
        now.last_updated <= self.last.time + grace
    }
}

/// Moves a thermostat's set point out of `wanted` into a call of its own, if its mode changes too. A scene sends both
/// at once, and a thermostat that shows its mode late would take the set point for the old mode.
fn take_set_point(thermostat: &State, wanted: &mut Value) -> Option<Call> {
    let wanted = wanted.as_object_mut().filter(|_| thermostat.domain() == "climate")?;
    // A preset has to come last, as a set point may end it.
    if *wanted.get("state")? == thermostat.state || wanted.contains_key("preset_mode") {
        return None;
    }
    let fields = ["temperature", "target_temp_low", "target_temp_high"];
    let data: Map<_, _> = fields.into_iter().filter_map(|field| wanted.remove_entry(field)).collect();
    if data.is_empty() {
        return None;
    }
    let target = Target::new(&thermostat.entity_id, Origin::Included);
    Some(Call::new(Service::new("climate", "set_temperature"), data).at(&target))
}

/// `wanted` without what is so already: setting a thermostat's preset again would change its temperature.
fn difference(wanted: &SceneState, current: &SceneState) -> Value {
    let goes_together = |name: &str| name == "state" || name.contains("color") || name.starts_with("target_temp");
    let needed = wanted.iter().filter(|(name, value)| goes_together(name) || current.get(*name) != Some(*value));
    needed.map(|(name, value)| (name.clone(), value.clone())).collect::<Map<_, _>>().into()
}

//! Putting triggers, conditions and the mode together.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use hass::guard::outline::{each, service_steps, triggers};
use hass::{Facts, id};
use kit::{Kind, Result};
use serde_json::Value;

use super::conditions::{self, Moment, Verdict};
use super::overlap::{Length, Runs};
use super::sun::Location;
use super::timeline::{self, Timelines, instant, seconds};
use super::triggers::{Firing, MOST_FIRINGS, Search, add_needs, kind};

/// An entity that was created this shortly before its first recorded state has no earlier ones, in seconds.
const CREATION_LAG: f64 = 60.0;
/// The longest `for` of a condition that history is fetched for, in seconds.
const LONGEST_LOOK_BACK: f64 = 366.0 * 86_400.0;

/// The time to look at.
#[derive(Debug, Clone, Copy)]
pub struct Period {
    /// Its start.
    pub start: DateTime<Utc>,
    /// Its end.
    pub end: DateTime<Utc>,
}

/// A time at which a trigger fired.
#[derive(Debug, Clone)]
pub struct Event {
    /// When.
    pub at: DateTime<Utc>,
    /// What set it off, in words.
    pub trigger: String,
    /// What came of it.
    pub outcome: Outcome,
}

/// What came of a trigger.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// The automation ran.
    Ran,
    /// A condition was false, for this reason.
    Condition(String),
    /// Its mode allowed no further run.
    AlreadyRunning,
    /// History cannot tell, for this reason.
    Unknown(String),
}

/// Something that keeps runs from being found at all.
#[derive(Debug, Clone)]
pub struct Unknown {
    /// The reason, in words.
    pub reason: String,
    /// When it ends, if it holds only for the start of the period.
    pub until: Option<DateTime<Utc>>,
}

/// What an automation would have done.
#[derive(Debug, Default)]
pub struct Replay {
    /// Each time that a trigger fired, oldest first.
    pub events: Vec<Event>,
    /// The triggers and times that could not be judged.
    pub unknown: Vec<Unknown>,
    /// The entities that it both reads and acts on. Had it run, their history might have been another.
    pub feeds_back: Vec<String>,
    /// The entities that were created during the period, each with the time.
    pub new_entities: Vec<(String, DateTime<Utc>)>,
    /// Whether the recorder is about to write changes that matter.
    pub is_behind: bool,
    /// How many states were read.
    pub states: usize,
}

/// Plays an automation's configuration against the house's history.
pub fn replay(facts: &Facts, config: &Value, period: Period) -> Result<Replay> {
    let mut wanted = BTreeMap::new();
    let look_back = conditions::add_needs(each(config, &["conditions", "condition"]), &mut wanted);
    triggers(config).iter().for_each(|(_, trigger)| add_needs(trigger, &mut wanted));
    let (about, length) = (facts.about(), Length::of(facts, each(config, &["actions", "action"]), 0));
    let created: BTreeMap<_, _> =
        wanted.keys().filter_map(|entity| Some((entity, facts.entry(entity)?.created_at?))).collect();
    let earliest = period.start - TimeDelta::milliseconds((look_back.clamp(0.0, LONGEST_LOOK_BACK) * 1e3) as i64);
    let timelines = timeline::fetch(facts, &wanted, earliest, period.end)?;

    let location = about.map(Location::new).unwrap_or_default();
    let mut replay = play(config, &timelines, &location, period, length)?;
    for (entity, timeline) in &timelines {
        let first = timeline.get(0).map(|row| row.time);
        let is_new =
            first.zip(created.get(entity)).is_some_and(|(first, created)| (first - created).abs() < CREATION_LAG);
        if timeline.at(seconds(period.start)).is_none() {
            match first.map(instant) {
                Some(first) if is_new => replay.new_entities.push((entity.clone(), first)),
                until => replay.unknown.push(Unknown { reason: format!("no state of {entity} is recorded"), until }),
            }
        }
        if timeline.is_behind() {
            replay.is_behind = true;
            let reason = format!("the recorder has not yet written the latest changes of {entity}");
            replay.unknown.push(Unknown { reason, until: None });
        }
        replay.states += timeline.len();
    }
    Ok(replay)
}

pub(super) fn play(
    config: &Value,
    timelines: &Timelines<'_>,
    location: &Location,
    period: Period,
    length: Length,
) -> Result<Replay> {
    let search = Search { timelines, location, start: seconds(period.start), end: seconds(period.end) };
    let (mut replay, mut firings) = (Replay::default(), Vec::new());
    let triggers = triggers(config);
    for (number, (id, trigger)) in (1..).zip(&triggers) {
        match search.firings(trigger) {
            Ok(found) => firings.extend(found.into_iter().map(|firing| (id, firing))),
            Err(why) => {
                replay
                    .unknown
                    .push(Unknown { reason: format!("trigger {number} ({}): {why}", kind(trigger)), until: None });
            }
        }
    }
    if firings.len() > MOST_FIRINGS {
        let error = Kind::Usage.error(format!("its triggers fire more than {MOST_FIRINGS} times in that period"));
        return Err(error.hint("give a shorter one with --since"));
    }
    firings.sort_by(|(_, a), (_, b)| a.time.total_cmp(&b.time));

    let steps = service_steps(config);
    let own_targets: Vec<_> = steps.iter().flat_map(|step| &step.entities).filter_map(|it| id::normalise(it)).collect();
    replay.feeds_back = timelines.keys().filter(|entity| own_targets.contains(entity)).cloned().collect();
    // A trigger that cannot be followed may have started a run at any time.
    let may_be_busy = !replay.unknown.is_empty() && length != Length::default() && config["mode"] != "restart";
    let mut runs = Runs::new(config, length);
    for (trigger_id, firing) in firings {
        let early = firing.checked.0;
        let moment = |time| Moment { timelines, location, time, trigger_id, own_targets: (&own_targets, early) };
        let outcome = match (judge(config, &firing, timelines, moment), runs.has_room(firing.checked), firing.doubt) {
            (Verdict::False(reason) | Verdict::Error(reason), ..) => Outcome::Condition(reason),
            (_, Some(false), _) => Outcome::AlreadyRunning,
            (.., Some(doubt)) => Outcome::Unknown(doubt.into()),
            (Verdict::Unknown(reason), ..) => Outcome::Unknown(reason),
            (_, Some(true), _) if !may_be_busy => Outcome::Ran,
            _ => Outcome::Unknown("an earlier run may still have been going".into()),
        };
        if matches!(outcome, Outcome::Ran | Outcome::Unknown(_)) {
            runs.add(firing.checked, outcome == Outcome::Ran);
        }
        replay.events.push(Event { at: instant(firing.time), trigger: firing.cause, outcome });
    }
    Ok(replay)
}

/// The verdict on the conditions, if it is the same whenever the server may have looked at them.
fn judge<'a>(
    config: &Value,
    firing: &Firing,
    timelines: &Timelines<'_>,
    moment: impl Fn(f64) -> Moment<'a>,
) -> Verdict {
    let (conditions, (early, late)) = (each(config, &["conditions", "condition"]), firing.checked);
    let verdict = moment(firing.time.min(late).max(early)).all(conditions);
    let changes = timelines.values().flat_map(|timeline| {
        timeline.from(timeline.count_until(early)).map(|row| row.time).take_while(|time| *time < late)
    });
    let differs = |time| std::mem::discriminant(&moment(time).all(conditions)) != std::mem::discriminant(&verdict);
    if late > early && changes.chain([early, late]).any(differs) {
        return Verdict::Unknown("a condition changed just as the trigger fired".into());
    }
    verdict
}

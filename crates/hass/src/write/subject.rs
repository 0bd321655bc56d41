//! One watched entity, and the outcome that its states add up to.

use std::time::Duration;

use kit::Error;
use kit::text::roughly;

use super::goal::{Goal, Progress};
use super::{Outcome, Row, announcement};
use crate::integrations::{self, Behaviour};
use crate::model::scene_state;
use crate::{Change, Facts, Service, State};

pub(super) const BUSY: &str = "it is running already, and was not started again";
pub(super) const NO_COMMAND_SENT: &str = "nothing was sent, as one button may both open and close it";

/// Domains with services such as `increment` and `select_next`, whose result is whatever the state becomes.
const STEPPED: [&str; 6] = ["counter", "input_number", "select", "input_select", "input_datetime", "timer"];

/// An entity that calls are meant to move, or a call that has none.
pub(super) struct Subject {
    /// The calls that concern it, by their place in the permit.
    pub calls: Vec<usize>,
    name: String,
    before: Option<State>,
    /// `None` for the member of a scene whose target state is not known.
    goals: Option<Vec<Goal>>,
    pub behaviours: Vec<Behaviour>,
    /// The length of a light's transition, if it outlasts the watch.
    pub long_fade: Option<Duration>,
    /// The players that its call speaks on, as they were before.
    pub speakers: Vec<State>,
}

/// How far the calls on a subject have come.
pub(super) enum Delivery<'a> {
    /// It is an entrance that needs no command.
    Withheld,
    NotSent,
    Underway,
    /// The server is known to have them, and has not answered yet.
    Received,
    /// The server has them, and we were told not to wait.
    HandedOver,
    Answered,
    Refused(&'a Error),
    /// A call that serves several entities was refused. The others obey even if one raises an error.
    PartlyRefused(&'a Error),
}

/// Whether more may be seen of a subject.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Watching,
    /// The watch has ended, and the connection has held.
    Ended,
    /// The connection broke before this subject had its outcome.
    Lost,
}

impl Subject {
    pub fn of_entity(facts: &Facts, state: &State) -> Self {
        let behaviours = integrations::of(facts, &state.entity_id);
        Self { before: Some(state.clone()), behaviours, ..Self::named(state.name().to_owned()) }
    }

    pub fn of_service(service: &Service, call: usize) -> Self {
        Self { calls: vec![call], goals: Some(Vec::new()), ..Self::named(service.to_string()) }
    }

    fn named(name: String) -> Self {
        let (calls, behaviours, speakers) = Default::default();
        Self { calls, name, before: None, goals: None, behaviours, long_fade: None, speakers }
    }

    pub fn entity(&self) -> Option<&str> {
        self.before.as_ref().map(|before| before.entity_id.as_str())
    }

    /// Adds a call, with its goals if they are known.
    pub fn expect(&mut self, call: usize, goals: Option<Vec<Goal>>) {
        self.calls.push(call);
        if let Some(goals) = goals {
            self.learn(goals);
        }
    }

    pub fn learn(&mut self, new: Vec<Goal>) {
        let goals = self.goals.get_or_insert_default();
        for goal in new.into_iter().filter(|goal| self.before.as_ref().is_some_and(|before| goal.is_observable(before)))
        {
            goals.retain(|earlier| !goal.replaces(earlier));
            goals.push(goal);
        }
    }

    /// Whether this is a scene's member that shows no change, so that only the scene can tell if that is right.
    pub fn needs_scene(&self, facts: &Facts) -> bool {
        self.goals.is_none() && self.states(facts).is_some_and(|(before, now)| before == now && !now.is_assumed())
    }

    fn states<'a>(&'a self, facts: &'a Facts) -> Option<(&'a State, &'a State)> {
        let before = self.before.as_ref()?;
        Some((before, facts.snapshot.states.get(&before.entity_id).unwrap_or(before)))
    }

    /// Whether this is a thermostat that does not show its new mode yet. It would take a set point for the old one.
    pub fn awaits_mode(&self, facts: &Facts) -> bool {
        let Some((before, now)) = self.states(facts).filter(|(before, _)| before.domain() == "climate") else {
            return false;
        };
        let mut modes = self.goals.iter().flatten().filter(|goal| goal.is_about_state());
        !self.is_assumed(now) && modes.any(|goal| goal.progress(before, now) != Progress::Reached)
    }

    /// The state that it was asked for and is not in.
    pub fn awaited(&self, facts: &Facts) -> Option<&'static str> {
        let (_, now) = self.states(facts)?;
        self.goals.iter().flatten().find_map(|goal| goal.awaited(now))
    }

    fn is_assumed(&self, now: &State) -> bool {
        now.is_assumed() || self.behaviours.contains(&Behaviour::AssumesResult)
    }

    /// The least progress towards any of its goals; `None` if it has none.
    fn progress(&self, before: &State, now: &State) -> Option<Progress> {
        self.goals.iter().flatten().map(|goal| goal.progress(before, now)).min()
    }

    fn has_moved(&self, before: &State, now: &State) -> bool {
        before.state != now.state || self.goals.iter().flatten().any(|goal| goal.has_moved(before, now))
    }

    /// The outcome; `None` while it is worth waiting, or if the watch is over and has shown nothing certain.
    pub fn outcome(&self, facts: &Facts, delivery: &Delivery<'_>, phase: Phase) -> Option<Outcome> {
        let states = self.states(facts);
        let has_ended = phase == Phase::Ended;
        match (delivery, states) {
            (Delivery::NotSent, _) => (phase != Phase::Watching).then_some(Outcome::Failed),
            (Delivery::PartlyRefused(_), Some((before, now))) if self.has_obeyed(before, now) => Some(Outcome::Changed),
            (Delivery::Refused(_) | Delivery::PartlyRefused(_), _) => Some(Outcome::Failed),
            _ if phase == Phase::Lost => None,
            (Delivery::HandedOver, _) | (Delivery::Answered, None) => Some(Outcome::Sent),
            (Delivery::Answered, Some((before, now))) => self.outcome_once_answered(before, now, has_ended),
            (Delivery::Withheld, _) => states.and_then(|(before, now)| self.outcome_without_command(before, now)),
            // Many integrations show a state before they ask the device, so a state counts only after the answer.
            // A script and an announcement are the exceptions, as their answer comes when they have ended.
            (Delivery::Underway | Delivery::Received, _) => {
                let is_speaking = matches!(delivery, Delivery::Received) && self.is_speaking(facts);
                (has_ended && (is_speaking || self.before_its_run(facts).is_some())).then_some(Outcome::Sent)
            }
        }
    }

    fn has_obeyed(&self, before: &State, now: &State) -> bool {
        let is_reached = self.progress(before, now) == Some(Progress::Reached);
        is_reached && self.has_moved(before, now) && !self.starts() && !self.is_assumed(now)
    }

    fn is_speaking(&self, facts: &Facts) -> bool {
        self.speakers.iter().any(|speaker| announcement::is_speaking(facts, speaker))
    }

    fn outcome_without_command(&self, before: &State, now: &State) -> Option<Outcome> {
        if !is_on_its_way(before) {
            return Some(Outcome::Unchanged);
        }
        match self.progress(before, now)? {
            Progress::Reached => Some(Outcome::Changed),
            _ if is_on_its_way(now) && before.state == now.state => {
                // A motion that is only assumed may be left over from a command that failed.
                (!self.behaviours.contains(&Behaviour::AssumesMotion)).then_some(Outcome::Moving)
            }
            _ => None,
        }
    }

    fn outcome_once_answered(&self, before: &State, now: &State, has_ended: bool) -> Option<Outcome> {
        let progress = self.progress(before, now);
        let has_moved = self.has_moved(before, now);
        // A lock may yet jam, and some show `locking` although they never got the command.
        let may_be_moving = now.domain() != "lock" && now.state != "disarming";
        let is_scene_member = self.goals.is_none();
        Some(match progress {
            Some(Progress::Reached) if !now.is_available() && has_moved => Outcome::Changed,
            // A button that restarts its device has done its job.
            None if !now.is_available() && !is_scene_member => Outcome::Sent,
            _ if !now.is_available() => Outcome::Failed,
            _ if now.state == "jammed" && (before != now || has_ended) => Outcome::Failed,
            Some(Progress::Waiting) if self.starts() && is_busy(before) => Outcome::Failed,
            _ if self.starts() || self.is_assumed(now) => Outcome::Sent,
            Some(Progress::Reached) if has_moved => Outcome::Changed,
            Some(Progress::Reached) => Outcome::Unchanged,
            Some(Progress::Moving) => return may_be_moving.then_some(Outcome::Moving),
            Some(Progress::Waiting) if self.long_fade.is_none() => return None,
            Some(Progress::Waiting) => {
                let has_begun = has_moved || before.number("brightness") != now.number("brightness");
                if has_begun || self.behaviours.contains(&Behaviour::ReportsAfterFade) {
                    return Some(Outcome::Moving);
                }
                return has_ended.then_some(Outcome::Sent);
            }
            None if is_scene_member && is_on_its_way(now) => return may_be_moving.then_some(Outcome::Moving),
            None if is_scene_member && before != now => Outcome::Changed,
            None if has_moved && STEPPED.contains(&now.domain()) => Outcome::Changed,
            None => Outcome::Sent,
        })
    }

    /// The entity before and after, if a scene could put it back.
    pub fn change(&self, facts: &Facts) -> Option<(String, Change)> {
        let (before, now) = self.states(facts).filter(|_| !self.calls.is_empty())?;
        Some((before.entity_id.clone(), Change { before: scene_state::of(before)?, after: scene_state::of(now)? }))
    }

    /// If this is a script or automation that was seen to start a run, its state before that.
    pub fn before_its_run<'a>(&'a self, facts: &'a Facts) -> Option<&'a State> {
        let (before, now) = self.states(facts)?;
        (self.starts() && Goal::Starts.progress(before, now) == Progress::Reached).then_some(before)
    }

    fn starts(&self) -> bool {
        self.goals.iter().flatten().any(|goal| matches!(goal, Goal::Starts))
    }

    /// The row that stands until there is a final one.
    pub fn pending_row(&self) -> Row {
        Row {
            entity_id: self.before.as_ref().map(|before| before.entity_id.clone()),
            name: self.name.clone(),
            before: self.before.as_ref().map(|before| before.state.clone()),
            after: None,
            outcome: Outcome::Unconfirmed,
            detail: "it may have been sent, and its outcome is not on record".into(),
        }
    }

    /// The final row. `why_not` says why watching ended, given whether the entity has changed at all.
    pub fn row(&self, facts: &Facts, delivery: &Delivery<'_>, phase: Phase, why_not: impl Fn(bool) -> String) -> Row {
        let outcome = self.outcome(facts, delivery, phase).unwrap_or(Outcome::Unconfirmed);
        let (before, now) = self.states(facts).unzip();
        let why_not = why_not(
            before
                .zip(now)
                .is_some_and(|(before, now)| before.state != now.state || before.attributes != now.attributes),
        );
        let shown =
            |goal: &Goal| goal.progress_text(now?).filter(|_| outcome == Outcome::Moving).or_else(|| goal.shown(now?));
        let values: Vec<_> = self.goals.iter().flatten().filter_map(shown).collect();
        let state = now.map_or("", |now| now.state.as_str());
        let is_running = now.and_then(|now| now.number("current")).is_some_and(|runs| runs > 0.0);
        let detail = match (outcome, delivery) {
            (Outcome::Unconfirmed, Delivery::Withheld) => {
                format!("it was under way, so nothing was sent, but {why_not}")
            }
            (_, Delivery::Withheld) if now.is_some_and(State::is_assumed) => {
                format!("its state is assumed; {NO_COMMAND_SENT}")
            }
            (_, Delivery::Withheld) => NO_COMMAND_SENT.into(),
            (Outcome::Failed, Delivery::Refused(refusal) | Delivery::PartlyRefused(refusal)) => refusal.message.clone(),
            (Outcome::Failed, Delivery::NotSent) => format!("not sent: {why_not}"),
            (Outcome::Failed, _) if before.is_some_and(is_busy) => BUSY.into(),
            (Outcome::Failed, _) => format!("it is {state}"),
            (Outcome::Unconfirmed, Delivery::Underway | Delivery::Received) if phase == Phase::Ended => {
                "sent, but the server did not answer in time".into()
            }
            (Outcome::Unconfirmed, _) => [vec![format!("sent, but {why_not}")], values].concat().join("; it shows "),
            (Outcome::Sent, Delivery::HandedOver) => String::new(),
            (Outcome::Sent, _) if self.starts() && is_running => "started".into(),
            (Outcome::Sent, _) if self.before_its_run(facts).is_some() => "ended".into(),
            (Outcome::Sent, _) if self.starts() => String::new(),
            (Outcome::Sent, Delivery::Received) => "still speaking".into(),
            (Outcome::Sent, _) if now.is_some_and(|now| self.is_assumed(now)) => "its state is assumed".into(),
            (Outcome::Changed, _) if state == "unavailable" => "it has left the network".into(),
            (Outcome::Moving, _) if self.behaviours.contains(&Behaviour::AssumesMotion) => {
                "its motion is assumed".into()
            }
            (Outcome::Moving | Outcome::Sent, _) if self.long_fade.is_some() => {
                format!("fading for {}", roughly(self.long_fade.unwrap_or_default()))
            }
            _ => values.join(", "),
        };
        Row {
            entity_id: before.map(|before| before.entity_id.clone()),
            name: self.name.clone(),
            before: before.map(|before| before.state.clone()),
            after: now.map(|now| now.state.clone()),
            outcome,
            detail,
        }
    }
}

fn is_on_its_way(state: &State) -> bool {
    matches!(state.state.as_str(), "opening" | "closing" | "locking" | "unlocking" | "arming")
}

/// Whether a script or automation has as many runs going as it allows, so that the server drops another in silence.
pub(super) fn is_busy(state: &State) -> bool {
    let most = if state.text("mode") == Some("single") { Some(1.0) } else { state.number("max") };
    most.zip(state.number("current")).is_some_and(|(most, runs)| runs >= most)
}

//! Sending permitted calls, once, and watching their entities until each has an outcome.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use kit::text::roughly;
use kit::{Error, Kind, Result};
use net::Method;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::goal::Goal;
use super::subject::{BUSY, Delivery, Phase, Subject, is_busy};
use super::{Outcome, Row, WriteReport, announcement, expect, trace};
use crate::client::{Read, Rejection};
use crate::facts::link::Incoming;
use crate::facts::session::Session;
use crate::guard::{Permit, Permitted};
use crate::model::call::Transport;
use crate::{Call, Facts, House, Origin, State, secrets};

/// How long the traces of scripts are waited for, once the watch is over.
const TRACE_WAIT: Duration = Duration::from_millis(800);
/// How long a set point waits for a thermostat to show its new mode. One that is only polled gets it after that.
const MODE_WAIT: Duration = Duration::from_secs(3);
/// How long after the end of a transition a light may report it.
const REPORT_LAG: Duration = Duration::from_secs(1);
/// The feature bit of a light that can fade.
const TRANSITION: u64 = 32;

/// Asks for the facts that watching `calls` will need.
pub(super) fn prepare(facts: &Facts, calls: &[Call]) {
    for call in calls {
        for speaker in announcement::speakers(facts, call) {
            facts.entry(&speaker.entity_id);
        }
        for addressed in addressed(facts, call) {
            for leaf in facts.leaves(&addressed.entity_id) {
                facts.entry(leaf);
            }
            if addressed.domain() == "scene" {
                facts.user();
            }
        }
    }
}

/// All that is known of a write if nobody sees its end. That is enough to undo it.
pub(super) fn pending_report(facts: &Facts, permit: &Permit) -> WriteReport {
    let subjects = Watch::new(facts, permit.calls().collect(), Vec::new(), None, &mut Vec::new()).subjects;
    WriteReport {
        results: subjects.iter().map(Subject::pending_row).collect(),
        changes: subjects.iter().filter_map(|subject| subject.change(facts)).collect(),
        ..WriteReport::default()
    }
}

/// Sends the calls and fills in `report`. Returns whether the connection is still good.
/// `withheld` are entrances that get no call. With `to_the_end`, what is on its way is watched until it is there.
pub(super) fn send(
    house: &House,
    session: &mut Session,
    mut permit: Permit,
    withheld: Vec<Subject>,
    wait: Option<Duration>,
    to_the_end: bool,
    report: &mut WriteReport,
) -> bool {
    // The server would say nothing of an entity that cannot obey.
    let mut absent = Vec::new();
    permit.drop_targets(|call, target| {
        let outcome = if target.origin == Origin::Named { Outcome::Failed } else { Outcome::Skipped };
        let row = session.facts.state(&target.id).and_then(|state| match call.parts() {
            _ if !state.is_available() => Some(unavailable(&session.facts, state, outcome)),
            ("script", "turn_on") | ("automation", "trigger") if is_busy(state) => {
                Some(Row::unmoved(state, outcome, BUSY))
            }
            _ => None,
        });
        row.map(|row| absent.push(row)).is_some()
    });
    let mut watch = Watch::new(&session.facts, permit.calls().collect(), withheld, wait, &mut absent);
    let ending = watch.run(house, session, to_the_end);
    let why = |has_changed| match (&ending, wait) {
        (Err(error), _) => format!("the connection was lost ({})", error.message),
        (Ok(()), Some(time)) if has_changed => format!("it changed, and was not as asked within {}", roughly(time)),
        (Ok(()), Some(time)) => format!("no change was seen within {}", roughly(time)),
        (Ok(()), None) => "the server did not answer".to_owned(),
    };
    for subject in &watch.subjects {
        let is_cut_short = ending.is_err() && !watch.is_settled(subject, &session.facts, to_the_end);
        let phase = if is_cut_short { Phase::Lost } else { Phase::Ended };
        let row = subject.row(&session.facts, &watch.delivery(subject), phase, why);
        if let Some(state) = subject.awaited(&session.facts).filter(|_| row.outcome == Outcome::Unconfirmed) {
            report.awaited.insert(row.subject().to_owned(), state);
        }
        report.results.push(row);
    }
    let is_connected =
        ending.is_ok() && (wait.is_none() || watch.fail_crashed_runs(session, &mut report.results).is_ok());
    let mut seen: HashSet<_> = report.results.iter().map(|row| row.entity_id.clone()).collect();
    report.results.extend(absent.into_iter().filter(|row| seen.insert(row.entity_id.clone())));
    report.refusal = watch.sent.iter().find_map(|sent| sent.answer.clone()?.err());
    report.changes = watch.subjects.iter().filter_map(|subject| subject.change(&session.facts)).collect();
    report.response = watch.response;
    is_connected
}

/// The entities whose states show what a call does, before groups and scenes are opened.
fn addressed<'a>(facts: &'a Facts, call: &Call) -> Vec<&'a State> {
    match call.service.parts() {
        _ if call.service.is_script() => {
            facts.script_of(&call.service).and_then(|script| facts.state(script)).into_iter().collect()
        }
        _ => call.entities().filter_map(|entity| facts.state(entity)).collect(),
    }
}

/// A row for each target of `calls` that is unavailable, so that nothing would be sent to it.
pub(super) fn absent(facts: &Facts, calls: &[Call]) -> Vec<Row> {
    let mut seen = HashSet::new();
    let leaves = calls.iter().flat_map(Call::entities).flat_map(|entity| facts.leaves(entity));
    let states = leaves.filter(|leaf| seen.insert(*leaf)).filter_map(|leaf| facts.state(leaf));
    states.filter(|state| !state.is_available()).map(|state| unavailable(facts, state, Outcome::Skipped)).collect()
}

/// The length of the transition that `call` asks for, if its end cannot be seen within `wait`.
fn long_fade(call: &Call, wait: Option<Duration>) -> Option<Duration> {
    let fade = Duration::try_from_secs_f64(call.data.get("transition")?.as_f64()?).ok()?;
    (!fade.is_zero() && fade >= wait?.saturating_sub(REPORT_LAG)).then_some(fade)
}

fn unavailable(facts: &Facts, state: &State, outcome: Outcome) -> Row {
    let ago = roughly((facts.clock.now() - state.last_changed).to_std().unwrap_or_default());
    Row::unmoved(state, outcome, format!("unavailable for {ago}"))
}

struct Watch<'a> {
    calls: Vec<Permitted<'a>>,
    /// The calls that have left, which are the first of `calls`.
    sent: Vec<Sent>,
    subjects: Vec<Subject>,
    by_entity: HashMap<String, usize>,
    /// The configuration ids of scenes whose target states have not been looked up.
    scenes: Vec<String>,
    /// How long the result is watched for; `None` under `--no-wait`.
    wait: Option<Duration>,
    /// Whether the server has been seen to have the calls.
    is_received: bool,
    response: Option<Value>,
}

struct Sent {
    id: u64,
    answer: Option<Result<(), Error>>,
}

impl<'a> Watch<'a> {
    fn new(
        facts: &Facts,
        calls: Vec<Permitted<'a>>,
        withheld: Vec<Subject>,
        wait: Option<Duration>,
        absent: &mut Vec<Row>,
    ) -> Self {
        let by_entity = withheld.iter().enumerate().filter_map(|(n, subject)| Some((subject.entity()?.to_owned(), n)));
        let mut watch = Self {
            is_received: calls.is_empty(),
            calls,
            sent: Vec::new(),
            by_entity: by_entity.collect(),
            subjects: withheld,
            scenes: Vec::new(),
            wait,
            response: None,
        };
        for (n, call) in watch.calls.clone().into_iter().map(Permitted::call).enumerate() {
            let speakers: Vec<State> = announcement::speakers(facts, call).into_iter().cloned().collect();
            let long_fade = long_fade(call, wait);
            let mut look_for = |watch: &mut Self, entity: &str, goals: &dyn Fn(&State) -> Option<Vec<Goal>>| {
                for leaf in facts.leaves(entity).into_iter().filter_map(|leaf| facts.state(leaf)) {
                    if !leaf.is_available() {
                        absent.push(unavailable(facts, leaf, Outcome::Skipped));
                        continue;
                    }
                    let subject = watch.subject(facts, leaf);
                    let fit = |goal| expect::fit(goal, &call.service, leaf, &subject.behaviours);
                    let goals = goals(leaf).map(|goals| goals.into_iter().filter_map(fit).collect());
                    subject.expect(n, goals);
                    subject.speakers.extend_from_slice(&speakers);
                    if leaf.domain() == "light" && leaf.supports(TRANSITION) {
                        subject.long_fade = long_fade;
                    }
                }
            };
            let addressed = addressed(facts, call);
            let applied = call
                .data
                .get("entities")
                .and_then(Value::as_object)
                .filter(|_| call.service.parts() == ("scene", "apply"));
            if addressed.is_empty() && applied.is_none_or(|members| members.is_empty()) {
                watch.subjects.push(Subject::of_service(&call.service, n));
            }
            for state in addressed {
                look_for(&mut watch, &state.entity_id, &|_| Some(expect::of_call(&call.service, &call.data, state)));
                if call.service.parts() == ("scene", "turn_on") {
                    state.list("entity_id").for_each(|member| look_for(&mut watch, member, &|_| None));
                    watch.scenes.extend(state.text("id").filter(|_| facts.is_admin()).map(str::to_owned));
                }
            }
            for (member, wanted) in applied.into_iter().flatten() {
                look_for(&mut watch, &member.trim().to_lowercase(), &|leaf| {
                    Some(expect::of_scene(leaf.domain(), wanted))
                });
            }
        }
        watch
    }

    fn subject(&mut self, facts: &Facts, state: &State) -> &mut Subject {
        let n = *self.by_entity.entry(state.entity_id.clone()).or_insert_with(|| {
            self.subjects.push(Subject::of_entity(facts, state));
            self.subjects.len() - 1
        });
        &mut self.subjects[n]
    }

    fn run(&mut self, house: &House, session: &mut Session, to_the_end: bool) -> Result<()> {
        let began = Instant::now();
        let deadline = self.wait.map_or_else(|| house.endpoint().deadline(), |time| began + time);
        let mode_deadline = began + MODE_WAIT.min(deadline.saturating_duration_since(began) / 2);
        let needs_receipt = self.wait.is_none() || self.subjects.iter().any(|subject| !subject.speakers.is_empty());
        let mut ping = None;
        // The mirror may lack a change that is on its way. All that comes before this pong happened before the calls.
        let mut last_before_calls = session.facts.may_lag.then(|| session.link.ask(&Read::Ping.into())).transpose()?;
        let mut changed_before = Vec::new();
        // Subjects before this one have their outcome for good.
        let mut settled = 0;
        loop {
            let waits_for_modes = Instant::now() < mode_deadline;
            if self.sent.len() < self.calls.len() {
                session.link.set_deadline(house.endpoint().deadline());
                self.send_what_may_go(house, session, waits_for_modes)?;
                // The server works through a connection in order, so its pong shows that it has the calls.
                if needs_receipt && self.sent.len() == self.calls.len() {
                    ping = Some(session.link.ask(&Read::Ping.into())?);
                }
                session.link.flush()?;
            }
            let is_holding_back = waits_for_modes && self.sent.len() < self.calls.len();
            session.link.set_deadline(if is_holding_back { mode_deadline } else { deadline });
            let is_answered = self.sent.iter().filter(|sent| sent.answer.is_some()).count() == self.calls.len();
            if is_answered && self.subjects.iter().any(|subject| subject.needs_scene(&session.facts)) {
                self.learn_scenes(house, &session.facts);
            }
            let is_settled = |subject: &&Subject| self.is_settled(subject, &session.facts, to_the_end);
            settled += self.subjects[settled..].iter().take_while(is_settled).count();
            let awaits_response = !is_answered && self.calls.iter().any(|call| call.call().wants_response);
            if self.is_handed_over() || settled == self.subjects.len() && !awaits_response {
                return Ok(());
            }
            match session.listen()? {
                Incoming::Timeout if is_holding_back => {}
                Incoming::Timeout => return Ok(()),
                Incoming::States(entities) if last_before_calls.is_some() => changed_before.extend(entities),
                Incoming::States(_) => {}
                Incoming::Answer(id, _) if Some(id) == last_before_calls => {
                    last_before_calls = None;
                    self.start_anew(&changed_before, &session.facts);
                }
                Incoming::Answer(id, _) if Some(id) == ping => self.is_received = true,
                Incoming::Answer(id, answer) => self.take_answer(id, answer),
            }
        }
    }

    /// Takes the present states of some entities as those that the calls found.
    fn start_anew(&mut self, entities: &[String], facts: &Facts) {
        if !entities.iter().any(|entity| self.by_entity.contains_key(entity)) {
            return;
        }
        for subject in Self::new(facts, self.calls.clone(), Vec::new(), self.wait, &mut Vec::new()).subjects {
            if let Some(at) = subject.entity().and_then(|entity| self.by_entity.get(entity)) {
                self.subjects[*at] = subject;
            }
        }
    }

    fn is_handed_over(&self) -> bool {
        self.is_received && self.wait.is_none()
    }

    /// Whether there is no need to watch a subject any longer.
    fn is_settled(&self, subject: &Subject, facts: &Facts, to_the_end: bool) -> bool {
        let outcome = subject.outcome(facts, &self.delivery(subject), Phase::Watching);
        outcome.is_some_and(|outcome| !to_the_end || outcome != Outcome::Moving)
    }

    /// Fails the rows of scripts and automations that have crashed, which the server answers with success.
    fn fail_crashed_runs(&self, session: &mut Session, rows: &mut [Row]) -> Result<()> {
        let crashes = |facts: &Facts| {
            let crash = |before: &State| Some((before.entity_id.clone(), trace::crash(facts, before)?));
            Ok(self.subjects.iter().filter_map(|subject| crash(subject.before_its_run(facts)?)).collect())
        };
        let crashes: HashMap<_, _> = session.with_facts(crashes, Instant::now() + TRACE_WAIT)?.unwrap_or_default();
        for row in rows.iter_mut().filter(|row| row.outcome == Outcome::Sent) {
            if let Some(error) = crashes.get(row.subject()) {
                let taken: Vec<_> = self.calls.iter().flat_map(|call| call.call().redacted().1).collect();
                (row.outcome, row.detail) = (Outcome::Failed, secrets::without(error, &taken));
            }
        }
        Ok(())
    }

    /// Sends calls in order, up to one that has to wait for the answer to an earlier one on the same entity.
    /// With `waits_for_modes`, a set point also waits until its thermostat shows the mode that was set before it.
    fn send_what_may_go(&mut self, house: &House, session: &mut Session, waits_for_modes: bool) -> Result<()> {
        while let Some(next) = self.calls.get(self.sent.len()).copied() {
            let n = self.sent.len();
            let sharing = self.subjects.iter().filter(|subject| subject.calls.contains(&n));
            let earlier: Vec<_> =
                sharing.clone().flat_map(|subject| &subject.calls).filter_map(|call| self.sent.get(*call)).collect();
            if earlier.iter().any(|sent| sent.answer.is_none()) {
                break;
            }
            let refusal = earlier.iter().find_map(|sent| sent.answer.clone()?.err());
            let is_set_point = next.call().service.parts() == ("climate", "set_temperature");
            let mut with_earlier_calls = sharing.filter(|subject| subject.calls.first() != Some(&n));
            let is_too_early = is_set_point && with_earlier_calls.any(|subject| subject.awaits_mode(&session.facts));
            if waits_for_modes && is_too_early && refusal.is_none() {
                break;
            }
            let by_rest = |method, scene: &str| Sent {
                id: 0,
                answer: Some(house.rest().and_then(|rest| rest.send(next, method, scene))),
            };
            let sent = match (refusal, &next.call().transport) {
                (Some(refusal), _) => Sent { id: 0, answer: Some(Err(refusal)) },
                (None, Transport::SaveScene(scene)) => by_rest(Method::POST, scene),
                (None, Transport::DeleteScene(scene)) => by_rest(Method::DELETE, scene),
                (None, Transport::Service | Transport::Command(_) | Transport::Edit(_)) => {
                    Sent { id: session.link.send(next)?, answer: None }
                }
            };
            self.sent.push(sent);
        }
        Ok(())
    }

    fn take_answer(&mut self, id: u64, answer: Result<Box<RawValue>, Rejection>) {
        #[derive(Deserialize)]
        struct Answer {
            response: Option<serde_json::Map<String, Value>>,
        }
        let Some(n) = self.sent.iter().position(|sent| sent.id == id) else { return };
        let response = answer.as_ref().ok().and_then(|raw| serde_json::from_str::<Answer>(raw.get()).ok()?.response);
        if let Some(mut response) = response.filter(|response| !response.is_empty()) {
            secrets::redact(&mut response, &mut Vec::new());
            if let Value::Object(all) = self.response.get_or_insert_with(|| serde_json::Map::new().into()) {
                all.extend(response);
            }
        }
        self.sent[n].answer = Some(answer.map(drop).map_err(|rejection| {
            let (mut error, call) = (rejection.error(), self.calls[n].call());
            if error.kind == Kind::Usage && call.transport == Transport::Service && !call.service.is_script() {
                error = error.hint(format!("ha-ctl services {}", call.service));
            }
            // Whatever the server's reason, the row says `failed`, and the exit code has to agree.
            Error { kind: Kind::Failed, message: secrets::without(&error.message, &call.redacted().1), ..error }
        }));
    }

    /// Looks up what the scenes ask of their members. Only REST tells, and only an admin, so it is
    /// left until some member has not been seen to change. If it fails, such members count as `sent`.
    fn learn_scenes(&mut self, house: &House, facts: &Facts) {
        for id in std::mem::take(&mut self.scenes) {
            let config = house.rest().and_then(|rest| rest.scene(&id)).ok().flatten().unwrap_or_default();
            for (member, wanted) in config["entities"].as_object().into_iter().flatten() {
                for n in facts.leaves(member).into_iter().filter_map(|leaf| self.by_entity.get(leaf)) {
                    self.subjects[*n].learn(expect::of_scene(crate::id::domain(member), wanted));
                }
            }
        }
    }

    fn delivery(&self, subject: &Subject) -> Delivery<'_> {
        let answers = || subject.calls.iter().map(|call| self.sent.get(*call).and_then(|sent| sent.answer.as_ref()));
        let is_shared = || {
            let shares_a_call = |other: &&Subject| other.calls.iter().any(|call| subject.calls.contains(call));
            self.subjects.iter().filter(shares_a_call).nth(1).is_some()
        };
        match answers().find_map(|answer| answer?.as_ref().err()) {
            Some(refusal) if is_shared() => Delivery::PartlyRefused(refusal),
            Some(refusal) => Delivery::Refused(refusal),
            None if subject.calls.is_empty() => Delivery::Withheld,
            None if subject.calls.iter().all(|call| *call >= self.sent.len()) => Delivery::NotSent,
            None if self.is_handed_over() => Delivery::HandedOver,
            None if answers().all(|answer| answer.is_some()) => Delivery::Answered,
            None if self.is_received => Delivery::Received,
            None => Delivery::Underway,
        }
    }
}

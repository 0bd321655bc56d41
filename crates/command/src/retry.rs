//! What makes it safe to try a scheduled run again: knowing what it has sent, and what has been asked for since.

use std::collections::BTreeMap;
use std::fs::File;
use std::time::Duration;

use chrono::{DateTime, Utc};
use hass::guard::Plan;
use hass::log::{Event, Line, Log};
use hass::write::Mode;
use hass::{Facts, Intent};
use kit::text::some_of;
use kit::{Kind, Result, store};
use schedule::engine::JobAttempt;
use schedule::job::Checkpoint;

use crate::context::{Context, ScheduledRun};

/// Jobs hold a shared lock on this file while they write, and a retry holds it alone. So a retry and a later job's
/// write never cross on their way to the house.
const ORDER_LOCK: &str = ".retry.lock";
const LOCK_TIMEOUT: Duration = Duration::from_secs(15);
/// The start of a retry's run in the action log. The time that it was first meant for follows, in microseconds.
const RETRY_PREFIX: &str = "retry-";
/// A write to these adds a message or an item, so a later one does not replace an earlier one.
const CUMULATIVE_DOMAINS: [&str; 4] = ["notify", "tts", "todo", "calendar"];

impl ScheduledRun {
    /// Where another try may go on after a failure of this kind, if nothing has been sent from there.
    pub fn retry_from(&self, kind: Kind, context: &mut Context) -> Option<Checkpoint> {
        let may_pass = match self.step_failure.unwrap_or(kind) {
            Kind::Unreachable => !context.house().is_ok_and(|house| house.is_token_refused()),
            // A house that is starting answers before it has all its entities.
            Kind::NotFound => self.is_retry || context.with_facts(|facts| Ok(is_restarting(facts))) == Ok(true),
            _ => false,
        };
        (may_pass && context.metadata.writes == self.writes).then(|| self.checkpoint.clone())
    }
}

impl Context {
    /// Marks what follows as an attempt at a job.
    pub fn begin_attempt(&mut self, job: &str, attempt: &JobAttempt) {
        let is_retry = attempt.resume.is_some();
        let checkpoint = attempt.resume.clone().unwrap_or(Checkpoint { time: attempt.due, steps_done: Vec::new() });
        if is_retry {
            self.options.run = format!("{RETRY_PREFIX}{}-{job}", checkpoint.time.timestamp_micros());
        }
        self.scheduled = Some(ScheduledRun { checkpoint, is_retry, writes: self.metadata.writes, step_failure: None });
    }

    /// The scheduled run, if the running command is the job's own.
    fn own_run(&mut self) -> Option<&mut ScheduledRun> {
        self.scheduled.as_mut().filter(|_| self.depth == 1)
    }

    /// The steps of the running routine that an earlier attempt has done.
    pub fn steps_done(&mut self) -> Vec<String> {
        self.own_run().map(|run| run.checkpoint.steps_done.clone()).unwrap_or_default()
    }

    /// Moves the checkpoint past a step of the running routine, which has waited for `delay`.
    pub fn pass_step(&mut self, step: &str, delay: Duration) {
        let (writes, now) = (self.metadata.writes, self.env.now());
        let Some(run) = self.own_run() else { return };
        run.checkpoint.steps_done.push(step.to_owned());
        run.checkpoint.time = if run.is_retry { run.checkpoint.time + delay } else { now };
        run.writes = writes;
    }

    /// Notes how a step of the running routine failed.
    pub fn fail_step(&mut self, kind: Kind) {
        if let Some(run) = self.own_run() {
            run.step_failure = Some(kind);
        }
    }

    /// Keeps the write that follows in order with those of other jobs, until the result is dropped.
    pub(crate) fn keep_order(&mut self) -> Result<WriteOrder> {
        let Some(run) = self.scheduled.as_ref().filter(|_| self.options.mode == Mode::Send) else {
            return Ok(WriteOrder::default());
        };
        let (is_retry, meant_for) = (run.is_retry, run.checkpoint.time);
        let lock = store::open_append(&self.env.data_dir().join(ORDER_LOCK));
        if !is_retry {
            // A job that is on time goes ahead even without the lock.
            let lock = lock.ok().filter(|file| store::lock_within(LOCK_TIMEOUT, || file.try_lock_shared()));
            return Ok(WriteOrder { _lock: lock, is_scheduled: true, set_since: None });
        }
        // A house that is still down is waited for without holding up other jobs.
        self.with_facts(|facts| Ok(facts.about().is_some()))?;
        let lock = lock?;
        if !store::lock_within(LOCK_TIMEOUT, || lock.try_lock()) {
            return Err(Kind::Unreachable.error("other jobs kept the house busy"));
        }
        let set_since = Some(set_since(self.house()?.log(), meant_for)?);
        Ok(WriteOrder { _lock: Some(lock), is_scheduled: true, set_since })
    }
}

/// The right of a job to write now, and what a retry has to leave alone.
#[derive(Default)]
pub(crate) struct WriteOrder {
    _lock: Option<File>,
    is_scheduled: bool,
    /// For a retry, the entities that were asked for after it was due, each with the command.
    set_since: Option<BTreeMap<String, String>>,
}

impl WriteOrder {
    /// Puts a job off while all its devices are unavailable because of a restart.
    pub fn check_devices(&self, intent: Intent, facts: &Facts) -> Result<Intent> {
        if !self.is_scheduled {
            return Ok(intent);
        }
        let called = intent.calls.iter().flat_map(|call| call.entities());
        let entities: Vec<_> = called.chain(intent.settled.iter().filter_map(|row| row.entity_id.as_deref())).collect();
        let is_unavailable = |id: &&&str| facts.state(id).is_some_and(|state| state.state == "unavailable");
        let are_all_unavailable =
            !entities.is_empty() && entities.iter().filter(is_unavailable).count() == entities.len();
        if are_all_unavailable && (self.set_since.is_some() || is_restarting(facts)) {
            return Err(Kind::Unreachable.error(format!("still unavailable: {}", some_of(entities, 4))));
        }
        Ok(intent)
    }

    /// Refuses a retry that would overrule something that was asked for later.
    pub fn check_plan(&self, plan: &Plan) -> Result<()> {
        let Some(set_since) = &self.set_since else { return Ok(()) };
        let called = plan.calls().iter().flat_map(|call| call.entities());
        for entity in called.chain(plan.reach().iter().map(|finding| finding.subject())) {
            if let Some(command) = set_since.get(entity) {
                let message = format!("it could not be sent in time, and `{command}` has set {entity} since");
                return Err(Kind::Failed.error(message));
            }
        }
        Ok(())
    }
}

fn is_restarting(facts: &Facts) -> bool {
    facts.about().is_some_and(|about| about.is_restarting())
}

fn set_since(log: &Log, time: DateTime<Utc>) -> Result<BTreeMap<String, String>> {
    if !log.is_complete() {
        let message = "it could not be sent in time, and trying again needs every write in the action log";
        return Err(Kind::Failed.error(message));
    }
    let mut entities = BTreeMap::new();
    let recent = log.newest_first()?.take_while(|line| line.time > time);
    for line in recent.filter(|line| line.event == Event::Write && meant_for(line) > time.timestamp_micros()) {
        for entity in line.results.into_iter().filter_map(|row| row.entity_id) {
            if !CUMULATIVE_DOMAINS.contains(&hass::id::domain(&entity)) {
                entities.entry(entity).or_insert_with(|| line.command.clone());
            }
        }
    }
    Ok(entities)
}

/// When a write was meant to happen, in microseconds. For a retry that is earlier than when it did.
fn meant_for(line: &Line) -> i64 {
    let of_retry = line.run.strip_prefix(RETRY_PREFIX).and_then(|rest| rest.split('-').next()?.parse().ok());
    of_retry.unwrap_or(line.time.timestamp_micros())
}

//! The one path of every write: plan, permit, send, watch, log.

mod announcement;
mod edits;
mod entrances;
mod expect;
mod goal;
pub(crate) mod intent;
mod results;
mod subject;
mod trace;
pub(crate) mod undo;
mod watch;

use std::sync::Arc;
use std::time::{Duration, Instant};

use access::{Approved, Consent, Requester, Sensitivity};
use kit::{Kind, Result};
pub use results::WriteReport;

pub use crate::model::outcome::{Outcome, Row};

use self::entrances::Entrances;
use crate::guard::{self, Forbidden, Plan, Status};
use crate::log::{Event, Line};
use crate::{Facts, House, Intent, secrets};

/// How long a write is watched by default.
const WAIT: Duration = Duration::from_secs(6);
/// How long after its start a request ends by default: agent runtimes stop waiting at 10 s.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(9);

/// How a write is to be made.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// What a person has agreed to.
    pub consent: Consent,
    /// Whether the consent is not enough to open something.
    pub needs_owner: bool,
    /// What the owner has approved.
    pub approved: Option<Approved>,
    /// Who asks, for the log.
    pub requester: Requester,
    /// What the policy forbids them.
    pub forbidden: Vec<Forbidden>,
    /// Whether to send, or only to plan.
    pub mode: Mode,
    /// How long to watch for the result.
    pub wait: Wait,
    /// The command line behind the request, for hints and the log.
    pub command: Vec<String>,
    /// The label of the text in the command line. It is private when a job announces what it read from memory.
    pub sensitivity: Sensitivity,
    /// Names the run that the write belongs to, such as one routine's, in the log.
    pub run: String,
}

/// Whether a request is sent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    /// It is, if the guard permits it.
    #[default]
    Send,
    /// It is only planned, and leaves no trace.
    DryRun,
    /// It is only planned, as part of something that is meant to run: a refusal is logged.
    Check,
}

/// How long to watch for the result of a write.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Wait {
    /// As long as an agent's runtime waits for a command.
    #[default]
    Usual,
    /// This long after sending, or until what is on its way is there.
    For(Duration),
    /// Only until the server has the call.
    No,
}

impl House {
    /// Carries out what `request` makes of the live facts, if the guard permits it, and reports what was seen.
    /// An error means that nothing was sent; what fails after that is in the result.
    /// `veto` has the last word on a write that the guard permits: it gets the plan, and the command without secrets.
    pub fn act(
        &mut self,
        options: &Options,
        request: impl Fn(&Facts) -> Result<Intent>,
        veto: impl FnOnce(&Plan, &[String]) -> Result<()>,
    ) -> Result<WriteReport> {
        let began = Instant::now();
        let (key, scope) = (options.requester.key(), self.scope.clone());
        let rules = if key.is_some() { self.rules.for_key() } else { self.rules.clone() };
        let (intent, plan) = self.with_all_facts(|facts| {
            facts.check_areas(&scope)?;
            let mut intent = facts.within(&scope, || request(facts))?;
            key.map_or(Ok(()), |key| guard::sign_notifications(&mut intent.calls, key))?;
            let entrances = Entrances { facts, rules: &rules };
            entrances.separate_calls(&mut intent);
            let plan = Plan::of(&mut intent, facts, &rules, &scope);
            if !plan.moves_only_named_devices() {
                facts.require_current();
            }
            watch::prepare(facts, plan.calls());
            if options.mode == Mode::DryRun {
                intent.settled.extend(watch::absent(facts, plan.calls()));
                let already_in_position = plan.calls().iter().flat_map(|call| entrances.already_in_position(call));
                intent.settled.extend(
                    already_in_position.map(|cover| Row::unmoved(cover, Outcome::Unchanged, subject::NO_COMMAND_SENT)),
                );
                intent.settled.retain(|row| !facts.names_hidden_entity(&scope, row.subject()));
            }
            Ok((intent, plan))
        })?;

        let secret_values: Vec<String> = plan.calls().iter().flat_map(|call| call.redacted().1).collect();
        let command: Vec<_> = secrets::redact_words(&options.command)
            .iter()
            .map(|word| secrets::without_value(word, &secret_values))
            .collect();
        let mut line = Line {
            run: options.run.clone(),
            caller: Some(options.requester.clone()),
            approved_by: options.approved.as_ref().map(|approved| approved.by.clone()),
            continues: self.last_run == options.run,
            house: self.endpoint().url.to_string(),
            command: kit::text::command_line(&command),
            calls: serde_json::json!(plan.calls()),
            undoes: intent.undoes,
            is_private: !options.sensitivity.may_be_logged(),
            ..Line::default()
        };
        let mut acted = WriteReport { notes: intent.notes, via: intent.via, ..WriteReport::default() };
        let only_reads = plan.calls().iter().all(|call| guard::only_reads(&call.service));
        let allowed = options.forbidden.iter().try_for_each(|forbidden| forbidden.check(&plan));
        let mut permit = allowed.and_then(|()| plan.permit(&options.consent, self.clock.now(), &command));
        if options.mode == Mode::Send && options.needs_owner {
            let approval = plan.require_approval(options.approved.as_ref(), self.clock.now());
            permit = permit.and_then(|permit| approval.map(|()| permit));
        }
        if options.mode == Mode::Send && !only_reads {
            permit = permit.and_then(|permit| veto(&plan, &command).map(|()| permit));
        }
        let mut permit = match (permit, options.mode) {
            (Ok(permit), Mode::Send) => permit,
            (Err(refusal), Mode::Send | Mode::Check) => {
                let line = Line { event: Event::Refused, error: Some(refusal.clone()), ..line };
                // The refusal matters more than the log.
                let _ = self.log.open().and_then(|mut log| log.append(line));
                return Err(refusal);
            }
            (permit, _) => {
                return Ok(WriteReport { results: intent.settled, refusal: permit.err(), plan: Some(plan), ..acted });
            }
        };

        // Nothing is sent that is not on record, should we be killed or the disk fill up.
        let mut log = if only_reads { self.log.discarding() } else { self.log.open()? };
        if plan.to_confirm().next().is_some() {
            log.append(Line { event: Event::Confirmed, ..line.clone() })?;
        }
        if let Some((edit, changes)) = permit.calls().find_map(|edit| Some((edit, edit.call().changes()?))) {
            return self.send_edit(edit, changes, line, log, acted);
        }
        let wait = match options.wait {
            Wait::Usual => Some(REQUEST_TIMEOUT.saturating_sub(began.elapsed()).clamp(Duration::from_secs(1), WAIT)),
            Wait::For(time) => Some(time),
            Wait::No => None,
        };
        let mut session = self.session.take().ok_or_else(|| Kind::Failed.error("the connection is gone"))?;
        session.begin_watch()?;
        let withheld = Entrances { facts: &session.facts, rules: &rules }.withhold(&mut permit);
        if !withheld.is_empty() {
            line.calls = serde_json::json!(permit.calls().map(|permitted| permitted.call()).collect::<Vec<_>>());
        }
        log.record_pending(|| watch::pending_report(&session.facts, &permit).logged_as(line.clone()))?;
        let to_the_end = matches!(options.wait, Wait::For(_));
        let is_connected = watch::send(self, &mut session, permit, withheld, wait, to_the_end, &mut acted);
        if is_connected && session.owns_connection {
            // What the calls may have changed behind our back is asked again.
            Arc::make_mut(&mut session.facts.snapshot_mut().answers).retain(|query, _| !query.is_response());
            let is_predictable =
                plan.reach().iter().all(|finding| matches!(finding.status, Status::Free | Status::Critical));
            self.session = (is_predictable && wait.is_some() || session.forget().is_ok()).then_some(session);
        }
        acted.results.extend(intent.settled);
        acted.fail_if_all_skipped();
        let line = acted.logged_as(line);
        acted.notes.extend(log.append(line).err().map(|error| error.message));
        // An announcement belongs to no run, and does not end the one that it interrupts.
        if !only_reads && !options.run.is_empty() {
            self.last_run.clone_from(&options.run);
        }
        Ok(acted)
    }
}

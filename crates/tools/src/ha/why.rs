use std::time::Duration;

use chrono::TimeDelta;
use clap::Args;
use hass::history::ChangeCause;
use hass::log::Event;
use hass::write::Outcome;
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;

use command::time::Timestamp;
use command::view::state_cell;
use command::{Command, Context, Effect, ZoneOption};

/// The recorder writes every 5 s by default, and sends no event when it has.
const RECORDER_LAG: TimeDelta = TimeDelta::seconds(6);
const RETRY: Duration = Duration::from_millis(100);

/// Show which person, automation or script last changed something
#[derive(Args)]
pub(super) struct Why {
    /// Entity ids or a name
    #[arg(required = true)]
    target: Vec<String>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Reasons(Vec<Reason>);

#[derive(Serialize)]
struct Reason {
    entity_id: String,
    state: String,
    since: Timestamp,
    #[serde(flatten)]
    cause: Option<ChangeCause>,
    /// Our own command that did it.
    command: Option<String>,
    /// When only its attributes changed after that, such as a light's brightness. The logbook has no row for it.
    adjusted: Option<Timestamp>,
    /// Our own command that did that.
    adjusted_with: Option<String>,
}

impl Command for Why {
    const NAME: &str = "why";
    const EFFECT: Effect = Effect::Reads;
    type Output = Reasons;

    fn run(self, context: &mut Context) -> Result<Reasons> {
        let zone = self.zone.resolve(context)?;
        let deadline = context.env.now() + RECORDER_LAG;
        let mut reasons = loop {
            let reasons: Vec<_> = context.with_facts(|facts| {
                let targets = facts.find_all(&self.target, &[])?;
                let reason = |state: &hass::State| Reason {
                    entity_id: state.entity_id.clone(),
                    state: state.state.clone(),
                    since: Timestamp::new(state.last_changed, zone),
                    cause: facts.cause(state),
                    command: None,
                    adjusted: (state.last_updated > state.last_changed)
                        .then(|| Timestamp::new(state.last_updated, zone)),
                    adjusted_with: None,
                };
                Ok(targets.iter().filter_map(|target| facts.state(&target.id)).map(reason).collect())
            })?;
            // The logbook never has the readings of sensors.
            let is_due = |reason: &Reason| {
                reason.cause.is_none()
                    && !reason.entity_id.starts_with("sensor.")
                    && context.env.now() < deadline.min(reason.since.0.to_utc() + RECORDER_LAG)
            };
            if !reasons.iter().any(is_due) {
                break reasons;
            }
            std::thread::sleep(RETRY);
        };
        let earliest = reasons.iter().map(|reason| reason.since.0.to_utc() - RECORDER_LAG).min();
        let lines =
            context.house()?.log().newest_first()?.take_while(|line| Some(line.time.to_utc()) > earliest).take(500);
        for line in lines.filter(super::log::is_shown_to(context)?).filter(|line| line.event == Event::Write) {
            let is_it = |reason: &&mut Reason| {
                let did_it = |row: &hass::write::Row| {
                    row.subject() == reason.entity_id
                        && row.outcome == Outcome::Changed
                        && row.after.as_ref() == Some(&reason.state)
                        && row.before != row.after
                };
                let by_a_person = reason.cause.as_ref().is_some_and(|cause| cause.person.is_some());
                by_a_person
                    && (TimeDelta::zero()..RECORDER_LAG).contains(&(line.time.to_utc() - reason.since.0.to_utc()))
                    && line.results.iter().any(did_it)
            };
            reasons.iter_mut().filter(is_it).for_each(|reason| reason.command = Some(line.command.clone()));
            for reason in &mut reasons {
                let is_then =
                    |at: Timestamp| (TimeDelta::zero()..RECORDER_LAG).contains(&(line.time.to_utc() - at.0.to_utc()));
                let mut rows = line.results.iter().filter(|row| row.subject() == reason.entity_id);
                if reason.adjusted.is_some_and(is_then) && rows.any(|row| row.outcome == Outcome::Changed) {
                    reason.adjusted_with = Some(line.command.clone());
                }
            }
        }
        Ok(Reasons(reasons))
    }
}

impl Reason {
    fn in_words(&self) -> String {
        let Some(at) = self.adjusted else { return self.cause_in_words() };
        let how = match &self.adjusted_with {
            Some(command) => format!("with `{command}`"),
            None => "by something that the logbook does not record".into(),
        };
        format!("became {}: {}; adjusted since, {}, {how}", self.state, self.cause_in_words(), at.spelt_out())
    }

    fn cause_in_words(&self) -> String {
        let Some(cause) = &self.cause else {
            return "not in the logbook, which leaves out sensor readings and drops old entries".into();
        };
        let doer = cause
            .by
            .as_ref()
            .map(|id| format!("the {} {}", hass::id::domain(id), cause.by_name.as_ref().unwrap_or(id)));
        let how = self.command.as_ref().map(|command| format!("with `{command}`"));
        let parts = match (doer, &cause.person) {
            (Some(doer), person) => {
                let trigger = cause.trigger.as_ref().map(|trigger| format!("set off by {trigger}"));
                [Some(doer), trigger, person.as_ref().map(|person| format!("started by {person}")), how]
            }
            (None, person) => {
                [person.clone(), how.or(cause.service.as_ref().map(|service| format!("through {service}"))), None, None]
            }
        };
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        if parts.is_empty() { "the device itself, its own switch, or a restart".into() } else { parts.join(", ") }
    }
}

impl Report for Reasons {
    fn view(&self) -> View {
        let cells = |reason: &Reason| {
            [Cell::from(&reason.entity_id), state_cell(&reason.state), reason.since.cell(), reason.in_words().into()]
        };
        Table::new(["Entity", "State", "Since", "By"], self.0.iter().map(cells)).listing().into()
    }
}

//! A job as the commands show it.

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use command::Context;
use command::time::Timestamp;
use output::{Cell, Report, Table, Tone, View, word};
use schedule::entries::InvalidEntry;
use schedule::history::RunStatus;
use schedule::job::{Announce, Job};
use serde::Serialize;

use super::history::status_cell;
use super::jobs::shown_to;

#[derive(Serialize)]
pub(super) struct Details {
    pub id: String,
    pub name: Option<String>,
    pub state: State,
    pub when: String,
    tz: Tz,
    pub command: String,
    /// The next runs, after any pause.
    pub next: Vec<Timestamp>,
    pub last: Option<RunStatus>,
    paused_until: Option<Timestamp>,
    announce: Option<Announce>,
    confirmed: Vec<String>,
    /// Why it is invalid.
    problem: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Active,
    Paused,
    Disabled,
    /// It has no run left.
    Finished,
    /// Its entry or its command does not parse, its routine cannot run, or its time never comes.
    Invalid,
    /// Its last run sent nothing, and is being tried again.
    Retrying,
    /// It has only been checked, and is not stored.
    DryRun,
}

impl Details {
    pub fn of(job: &Job, pause: Option<DateTime<Utc>>, context: &Context) -> Self {
        Self::with_runs(job, pause, context, 3)
    }

    /// The same for a job that has not been stored.
    pub fn of_dry_run(self) -> Self {
        Self { state: State::DryRun, ..self }
    }

    /// As much as can be told of an entry that cannot be read.
    pub fn of_invalid(entry: &InvalidEntry, context: &Context) -> Self {
        let text = |key: &str| entry.fields[key].as_str().map(str::to_owned);
        let command: Vec<String> = serde_json::from_value(entry.fields["command"].clone()).unwrap_or_default();
        Self {
            id: text("id").unwrap_or_default(),
            name: text("name"),
            state: State::Invalid,
            when: String::new(),
            tz: text("tz").and_then(|name| name.parse().ok()).unwrap_or(Tz::UTC),
            command: shown_to(context, &command),
            next: Vec::new(),
            last: None,
            paused_until: None,
            announce: None,
            confirmed: Vec::new(),
            problem: Some(entry.error.message.clone()),
        }
    }

    pub fn remark(&self) -> Option<String> {
        Some(format!("job {} is invalid: {}", self.id, self.problem.as_ref()?))
    }

    pub fn with_runs(job: &Job, pause: Option<DateTime<Utc>>, context: &Context, runs: usize) -> Self {
        let now = context.env.now();
        let pause = pause.filter(|until| *until > now);
        let from = pause.map_or(now, |until| until - chrono::TimeDelta::nanoseconds(1));
        let next = |after: &DateTime<Utc>| {
            job.when.next_after(*after, job.tz).filter(|run| job.fade.as_ref().is_none_or(|fade| *run <= fade.end))
        };
        let command = job
            .fade
            .is_none()
            .then(|| {
                context.tools.parse_nested(&job.command).and_then(|it| it.validate(&context.env, context.tools)).err()
            })
            .flatten();
        let next_run = job.next(now);
        let problem = command.or_else(|| next_run.is_none().then(|| job.when.check().err()).flatten());
        let state = match next_run {
            _ if job.disabled => State::Disabled,
            _ if problem.is_some() => State::Invalid,
            _ if job.retry.is_some() => State::Retrying,
            None => State::Finished,
            Some(_) if pause.is_some() => State::Paused,
            Some(_) => State::Active,
        };
        let runs = std::iter::successors(next(&from), next).take(if job.disabled { 0 } else { runs });
        Self {
            id: job.id.clone(),
            name: job.name.clone(),
            state,
            when: job.fade.as_ref().map_or_else(
                || job.when.to_string(),
                |fade| format!("until {}", Timestamp::new(fade.end, job.tz).spelt_out()),
            ),
            tz: job.tz,
            // An outsider had nothing private to put into its job.
            command: if job.caller.is_outsider() {
                command::nested::shown(&job.command)
            } else {
                shown_to(context, &job.command)
            },
            next: runs.map(|run| Timestamp::new(run, job.tz)).collect(),
            last: job.last,
            paused_until: pause.map(|until| Timestamp::new(until, job.tz)),
            announce: job.announce.clone(),
            confirmed: job.confirmed.shown(),
            problem: problem.map(|error| error.message),
        }
    }
}

impl Report for Details {
    fn view(&self) -> View {
        let mut fields = vec![("id", Cell::from(&self.id))];
        fields.extend(self.name.iter().map(|name| ("name", Cell::from(name))));
        fields.extend(
            [
                ("state", word(self.state)),
                ("command", self.command.clone()),
                ("when", format!("{} ({})", self.when, self.tz)),
            ]
            .map(|(name, text)| (name, text.into())),
        );
        fields.extend(self.problem.iter().map(|problem| ("problem", Cell::from(problem).tone(Tone::Bad))));
        fields.extend(self.paused_until.map(|until| ("paused until", until.cell())));
        fields.extend(self.next.iter().map(|run| ("next", run.cell())));
        fields.extend(self.last.map(|status| ("last", status_cell(status))));
        fields.extend(self.announce.iter().map(|route| {
            let route = match route {
                Announce::To(service) => service.clone(),
                Announce::Channel(to) => format!("{} {}", to.channel, to.address),
                _ => word(route),
            };
            ("announce", route.into())
        }));
        fields.extend((!self.confirmed.is_empty()).then(|| ("confirmed", self.confirmed.join(", ").into())));
        Table::fields(fields).into()
    }
}

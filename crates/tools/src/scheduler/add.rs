use access::{Consent, Grant};
use agent::channels::{self, Recipient};
use agent::{Id, ModelChoice};
use chrono::DateTime;
use chrono_tz::Tz;
use clap::{ArgGroup, Args};
use command::{Command, Context, Effect, Invocation, Trait, ZoneOption, timing};
use hass::guard::confirmation_hint;
use hass::write::Mode;
use kit::{Kind, Result};
use language::names::fold;
use language::times;
use schedule::job::{Announce, ChannelAddress, Job};
use schedule::recurrence::Recurrence;
use server::daemon::announcement;

use super::details::Details;
use super::jobs::file;

/// This is fewer than the daemon runs at once, so one key's jobs cannot hold up the owner's.
const MOST_JOBS_OF_KEY: usize = 32;

/// Add a job, and show its next three runs. A job with a critical action needs --force
#[derive(Args)]
#[command(group = ArgGroup::new("when").required(true), group = ArgGroup::new("what").required(true))]
#[command(after_help = "Examples:
  schedule-ctl add --at \"tomorrow 7am\" -- ha-ctl open \"bedroom blinds\"
  schedule-ctl add --every \"weekday at 7:30am\" --announce -- calendar-ctl today
  schedule-ctl add --cron \"0 23 * * *\" --routine bedtime
  schedule-ctl add --sunset=-30m --name porch -- ha-ctl on porch
  schedule-ctl add --cron \"0 7 * * *\" --message \"Sum up my day\" --announce=slack --to U012AB3CD")]
pub(super) struct Add {
    /// The command: a tool and its arguments after --, or all of it in quotes
    #[arg(group = "what", value_name = "COMMAND")]
    words: Vec<String>,
    /// The command, in quotes
    #[arg(long, group = "what", value_name = "LINE")]
    command: Option<String>,
    /// A routine to run instead
    #[arg(long, group = "what", value_name = "NAME")]
    routine: Option<String>,
    /// Something to say to the assistant instead
    #[arg(long, group = "what", value_name = "TEXT")]
    message: Option<String>,
    /// The conversation for the message: main, or isolated to give the job its own [default: isolated]
    #[arg(long, requires = "message", conflicts_with_all = ["words", "command", "routine"], value_name = "NAME", alias = "session")]
    conversation: Option<Id>,
    /// The message's model, as for `agent-ctl ask`
    #[arg(long, requires = "message", conflicts_with_all = ["words", "command", "routine"])]
    model: Option<ModelChoice>,
    /// A time such as "in 2 hours" or "friday 6pm", or "sunset", or a repeat in words
    #[arg(long, group = "when", value_name = "WHEN")]
    at: Option<String>,
    /// An interval such as 30m, or a repeat such as "weekday at 7:30am"
    #[arg(long, group = "when", value_name = "REPEAT")]
    every: Option<String>,
    /// A cron expression of five fields
    #[arg(long, group = "when", value_name = "EXPRESSION")]
    cron: Option<String>,
    /// At every sunrise, with an optional offset, as in --sunrise=-30m
    #[arg(long, group = "when", value_name = "OFFSET", num_args = 0..=1, default_missing_value = "", require_equals = true)]
    sunrise: Option<String>,
    /// At every sunset, with an optional offset
    #[arg(long, group = "when", value_name = "OFFSET", num_args = 0..=1, default_missing_value = "", require_equals = true)]
    sunset: Option<String>,
    /// What to call it
    #[arg(long)]
    name: Option<String>,
    /// Speak its output, or send it with --announce=notify or the name of a chat app
    #[arg(long, value_name = "HOW", num_args = 0..=1, default_missing_value = "speech", require_equals = true, value_parser = routes())]
    announce: Option<String>,
    /// Send its output to this notify service or entity, or to this address in the chat app
    #[arg(long, value_name = "WHERE")]
    to: Option<String>,
    /// Remove the job after its first successful run
    #[arg(long)]
    delete_after_run: bool,
    #[command(flatten)]
    zone: ZoneOption,
}

/// The values of `--announce`.
fn routes() -> Vec<&'static str> {
    ["speech", "notify"].into_iter().chain(channels::messengers().map(|(name, _)| name)).collect()
}

impl Command for Add {
    const NAME: &str = "add";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::TakesCommands, Trait::StoresJob];
    type Output = Details;

    fn run(self, context: &mut Context) -> Result<Details> {
        // A command that does not parse is refused before the house is asked anything.
        context.tools.parse_nested(&self.command_line("job")?)?;
        let zone = self.zone.resolve_afresh(context)?;
        let now = context.now_in(zone);
        let mut job = Job::new(self.when(now, context)?, Vec::new(), now);
        let command = context.tools.parse_nested(&self.command_line(&format!("job-{}", job.id))?)?;
        job.command.clone_from(&command.options.command);
        job.announce = self.announce()?;
        if let Some(Announce::Channel(to)) = &job.announce {
            Recipient::new(&to.channel, &to.address)?.messenger.check_settings(context.settings()?)?;
        }
        self.message.iter().try_for_each(|message| refuse_critical(message, context))?;
        command.validate_job(timing::first_run(&job.when, now)?, context)?;
        job.name = self.name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
        job.delete_after_run = self.delete_after_run;
        let announcement =
            job.announce.as_ref().map(|route| announcement(route, "its output", context.tools)).transpose()?;
        let (confirmed, draft) = context.draft(|context| confirm([&command].into_iter().chain(&announcement), context));
        job.confirmed = confirmed?;
        if draft.refusal.is_some() {
            context.note("it opens something, so the owner is asked at each run");
        }
        save(job, context)
    }

    /// `--sunset -30m` and `--announce notify` are how people type them.
    fn respell(arguments: &mut Vec<String>) {
        let own = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        for n in (1..own).rev() {
            let is_offset = arguments[n].trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit());
            let is_route = routes().contains(&arguments[n].as_str());
            if is_offset && ["--sunrise", "--sunset"].contains(&arguments[n - 1].as_str())
                || is_route && arguments[n - 1] == "--announce"
            {
                let value = arguments.remove(n);
                arguments[n - 1] += &format!("={value}");
            }
        }
    }
}

impl Add {
    /// `own` is the name of the job's own conversation.
    fn command_line(&self, own: &str) -> Result<Vec<String>> {
        if let Some(message) = &self.message {
            if message.trim().is_empty() {
                return Err(Kind::Usage.error("the message is empty"));
            }
            let named = self.conversation.as_ref().map(Id::to_string).filter(|name| name != "isolated");
            let head =
                ["agent-ctl".into(), "ask".into(), format!("--conversation={}", named.as_deref().unwrap_or(own))];
            let model = self.model.iter().map(|model| format!("--model={model}"));
            return Ok(head.into_iter().chain(model).chain(["--".into(), message.clone()]).collect());
        }
        match (&self.routine, &self.command, &self.words[..]) {
            (Some(name), ..) => Ok(["routine-ctl", "run", name].map(String::from).into()),
            (_, Some(line), _) | (_, _, [line]) => kit::text::split_words(line),
            (_, _, words) => Ok(words.to_vec()),
        }
    }

    fn announce(&self) -> Result<Option<Announce>> {
        Ok(match (self.announce.as_deref(), &self.to) {
            (None | Some("speech" | "notify"), Some(to)) => Some(Announce::To(to.clone())),
            (Some("speech"), None) => Some(Announce::Speech),
            (Some("notify"), None) => Some(Announce::Notify),
            (Some(channel), None) => {
                return Err(Kind::Usage.error(format!("--announce={channel} needs --to and an id")));
            }
            (Some(channel), Some(to)) => {
                let address = Recipient::new(channel, to).map_err(|error| error.about("--to"))?.address;
                Some(Announce::Channel(ChannelAddress { channel: channel.into(), address }))
            }
            (None, None) => None,
        })
    }

    fn when(&self, now: DateTime<Tz>, context: &mut Context) -> Result<Recurrence> {
        let sun = |event: &str, offset: &String| {
            format!(
                "every day at {event}{}{offset}",
                if offset.starts_with(|c: char| c.is_ascii_digit()) { "+" } else { "" }
            )
        };
        let sun = self
            .sunrise
            .as_ref()
            .map(|offset| sun("sunrise", offset))
            .or(self.sunset.as_ref().map(|offset| sun("sunset", offset)));
        match (&self.cron, &self.every, self.at.as_ref().or(sun.as_ref())) {
            (Some(expression), ..) => Recurrence::cron(expression),
            (_, Some(text), _) => match times::duration(text) {
                Ok(interval) => Recurrence::every(interval, now),
                Err(_) => timing::spoken(&format!("every {}", text.trim().trim_start_matches("every ")), now, context),
            },
            (_, _, text) => timing::spoken(text.map_or("", String::as_str), now, context),
        }
    }
}

/// Nobody is there to confirm a scheduled turn, and a yes given now would cover whatever a model came to make of it.
fn refuse_critical(message: &str, context: &mut Context) -> Result<()> {
    let command = context.tools.parse_nested(&["ha-ctl", "do", "--", message].map(String::from)).ok();
    let critical = command.filter(|it| it.check(&Consent::Force, context).is_ok_and(|terms| !terms.is_empty()));
    if critical.is_none() && context.options.consent != Consent::Force {
        return Ok(());
    }
    let example = critical.map_or("ha-ctl lock 'front door'".into(), |command| command.shown());
    Err(Kind::Usage
        .error("a scheduled message can do nothing critical, with or without --force")
        .hint(format!("schedule the command itself, in place of --message: -- {example}")))
}

/// Puts a job's commands before the guard. Returns what a person has agreed to, which covers its scheduled runs.
pub(super) fn confirm<'a>(commands: impl IntoIterator<Item = &'a Invocation>, context: &mut Context) -> Result<Grant> {
    let (consent, mut agreed) = (context.options.consent.clone(), Grant::default());
    for command in commands {
        let needed = command.check(&consent, context).map_err(|error| match error.kind {
            Kind::NeedsConfirmation => error.hint(confirmation_hint(&context.options.command)),
            _ => error,
        })?;
        agreed.extend(needed.approvals().cloned());
    }
    context.need(&agreed);
    Ok(agreed)
}

/// Stores a job that the guard has seen, unless this is a dry run, and sees to it that a daemon will run it.
pub(super) fn save(mut job: Job, context: &mut Context) -> Result<Details> {
    job.caller = context.caller().as_author();
    if context.options.mode == Mode::Send {
        let tools: Vec<_> = context.metadata().checked_tools.iter().copied().collect();
        server::daemon::check_environment(context, &tools)?;
        file(context).update(|entries| {
            let is_of_same_key = |other: &Job| other.caller.key() == job.caller.key();
            if job.caller.key().is_some() && entries.search("", is_of_same_key).len() >= MOST_JOBS_OF_KEY {
                let error = Kind::Blocked.error(format!("blocked: a key has at most {MOST_JOBS_OF_KEY} jobs"));
                return Err(error.hint("remove one; see `schedule-ctl list`"));
            }
            let name = job.name.as_deref().map(fold);
            match name
                .as_ref()
                .and_then(|_| entries.search("name", |other| other.name.as_deref().map(fold) == name).pop())
            {
                Some((_, other)) => Err(Kind::Usage
                    .error(format!("job {} has that name", other.id))
                    .hint(format!("choose another, or run `schedule-ctl remove {}`", other.id))),
                None => entries.push(&job),
            }
        })?;
        context.count_write();
        server::daemon::ensure_running(context);
    }
    let details = Details::of(&job, job.pause(&file(context).read()?), context);
    if context.options.mode == Mode::DryRun {
        context.note("this is a dry run: no job was added");
        return Ok(details.of_dry_run());
    }
    Ok(details)
}

//! Slack, over Socket Mode: no port is opened, and only listed users are served.

mod api;
mod event;
mod markup;
mod queue;
mod settings;
mod socket;

use std::fs::{File, TryLockError};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use api::Api;
use kit::env::Env;
use kit::settings::Settings;
use kit::{Error, Kind, Result, store};
use queue::EventQueue;
use settings::SlackSettings;

use super::Messenger;
use crate::{Assistant, Channel, Log};

/// The Slack app of the settings.
pub(super) struct Slack {
    table: SlackSettings,
    app: Api,
    bot: Api,
}

/// Posts to Slack's channels and members.
pub(super) struct SlackMessenger;

impl Messenger for SlackMessenger {
    /// OpenClaw puts `channel:` or `user:` before an id, so those are accepted too.
    fn parse_address(&self, text: &str) -> Result<String, &'static str> {
        let id = text.trim().trim_start_matches("channel:").trim_start_matches("user:");
        let expected = "expected the id of a channel or a member, such as C012AB3CD; Slack shows it under its details";
        is_id(id, &['C', 'G', 'D', 'U', 'W']).then(|| id.into()).ok_or(expected)
    }

    fn is_group(&self, address: &str) -> bool {
        !is_id(address, &['U', 'W', 'D'])
    }

    fn is_listed(&self, settings: &Settings, address: &str) -> Result<bool> {
        Ok(settings.get::<SlackSettings>()?.users.iter().any(|user| user.trim() == address))
    }

    fn check_settings(&self, settings: &Settings) -> Result<()> {
        Api::of_bot(settings).map(drop)
    }

    fn post(&self, settings: &Settings, address: &str, text: &str) -> Result<()> {
        Api::of_bot(settings)?.post_in(address, None, text, None)
    }

    fn diagnose(&self, settings: &Settings) -> Result<Option<String>> {
        if !settings.is_in_file("slack", "users") {
            return Ok(None);
        }
        Ok(Some(format!("the bot's token works; it is {}", Slack::new(settings)?.bot.identity()?)))
    }
}

fn is_id(text: &str, kinds: &[char]) -> bool {
    text.starts_with(kinds) && text.len() > 1 && text.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
}

impl Slack {
    /// Checks the settings. Nothing is connected to yet.
    pub fn new(settings: &Settings) -> Result<Self> {
        let (app, bot, mut table) = (Api::of_app(settings)?, Api::of_bot(settings)?, settings.get::<SlackSettings>()?);
        table.users.iter_mut().chain(&mut table.confirmers).for_each(|user| *user = user.trim().to_owned());
        let fault = match (table.users.iter().find(|user| !is_id(user, &['U', 'W'])), &table.users[..]) {
            (_, []) => Some("nobody is listed in `users`".into()),
            (Some(name), _) => Some(format!("{name:?} is no member id")),
            _ => {
                let stranger = table.confirmers.iter().find(|user| !table.users.contains(user));
                stranger.map(|user| format!("{user:?} is in `confirmers`, but not in `users`"))
            }
        };
        if let Some(fault) = fault {
            let hint = "write users = [\"U012AB3CD\"]; in Slack, open a profile and choose Copy member ID";
            return Err(Kind::Usage.error(format!("[slack]: {fault}")).hint(hint));
        }
        Ok(Self { table, app, bot })
    }
}

/// Slack gives each event to one socket only, so a second process would take some away.
fn lock_out_other_processes(env: &Env) -> Result<File> {
    let path = env.data_dir().join(".slack.lock");
    let file = store::open_append(&path)?;
    file.try_lock().map(|()| file).map_err(|error| match error {
        TryLockError::WouldBlock => Kind::Failed.error("another process is serving Slack already"),
        TryLockError::Error(error) => Error::file("lock", &path, error),
    })
}

impl Channel for Slack {
    fn serve(self: Box<Self>, assistant: Arc<Assistant>, stop: &AtomicBool, log: Log) -> Result<()> {
        let (Self { table, app, bot }, _lock) = (*self, lock_out_other_processes(&assistant.env)?);
        let Some(me) = socket::retry(stop, &log, || bot.identity())? else { return Ok(()) };
        let queue = Arc::new(EventQueue::new(assistant, bot, table, log.clone()));
        let served = socket::listen(&app, stop, &log, |payload| {
            if let Some(event) = event::read(payload, &me) {
                queue.clone().push(event);
            }
        });
        queue.finish();
        served
    }
}

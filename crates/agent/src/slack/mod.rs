//! Slack, over Socket Mode: no port is opened, and only listed users are served.

mod api;
mod desk;
mod event;
mod markup;
mod socket;

use std::fs::{File, TryLockError};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use api::Api;
use desk::Desk;
use kit::env::Env;
use kit::secret::Secret;
use kit::settings::Settings;
use kit::{Error, Kind, Result, store};

use crate::{Assistant, Channel, Log};

kit::settings_table! {
    /// The Slack app. See [Slack](../guide/slack.md#setting-up).
    struct SlackSettings in "slack" {
        /// The app-level token, which starts with `xapp-`.
        #[variables("SLACK_APP_TOKEN")]
        app_token: Option<Secret>,
        /// The bot's token, which starts with `xoxb-`.
        #[variables("SLACK_BOT_TOKEN")]
        #[read_by("agent-ctl")]
        bot_token: Option<Secret>,
        /// The ids of the members whom the assistant answers. Everyone else is ignored.
        users: Vec<String>,
        /// Those of `users` who may confirm a critical action.
        confirmers: Vec<String>,
        /// The agent whose policy applies.
        agent: Option<String>,
        /// The address of Slack's API. The default is `https://slack.com`.
        #[variables("SLACK_API_URL")]
        #[read_by("agent-ctl")]
        url: Option<String>,
        /// A private CA, or the server's self-signed certificate.
        ca_file: Option<String>,
    }
}

/// The Slack app of the settings.
pub struct Slack {
    table: SlackSettings,
    app: Api,
    bot: Api,
}

/// A channel's or a member's id, with or without the `channel:` or `user:` that OpenClaw puts first.
pub fn channel(text: &str) -> Result<String, &'static str> {
    let id = text.trim().trim_start_matches("channel:").trim_start_matches("user:");
    let expected = "expected the id of a channel or a member, such as C012AB3CD; Slack shows it under its details";
    is_id(id, &['C', 'G', 'D', 'U', 'W']).then(|| id.into()).ok_or(expected)
}

/// Whether what is posted to `channel` is read by one person only.
pub fn is_direct(channel: &str) -> bool {
    is_id(channel, &['U', 'W', 'D'])
}

/// Whether `member` is one of those whom the assistant serves.
pub fn is_listed(settings: &Settings, member: &str) -> Result<bool> {
    Ok(settings.get::<SlackSettings>()?.users.iter().any(|user| user.trim() == member))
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
fn be_alone(env: &Env) -> Result<File> {
    let path = env.data_dir().join(".slack.lock");
    let file = store::open_append(&path)?;
    file.try_lock().map(|()| file).map_err(|error| match error {
        TryLockError::WouldBlock => Kind::Failed.error("another process is serving Slack already"),
        TryLockError::Error(error) => Error::file("lock", &path, error),
    })
}

impl Channel for Slack {
    fn serve(self: Box<Self>, assistant: Arc<Assistant>, stop: &AtomicBool, log: Log) -> Result<()> {
        let (Self { table, app, bot }, _lock) = (*self, be_alone(&assistant.env)?);
        let Some(me) = socket::persist(stop, &log, || bot.identity())? else { return Ok(()) };
        let desk = Arc::new(Desk::new(assistant, bot, table, log.clone()));
        let served = socket::listen(&app, stop, &log, |payload| {
            if let Some(event) = event::read(payload, &me) {
                desk.clone().take(event);
            }
        });
        desk.finish();
        served
    }
}

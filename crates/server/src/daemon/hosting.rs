//! Running channels, for `agent-ctl` and the daemon alike.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};

use agent::bridge::{Bridge, Options};
use agent::slack::Slack;
use agent::{Assistant, Channel, Log};
use kit::env::Env;
use kit::settings::{SettingValue, Settings};
use kit::{Error, Kind, Result};
use serde::Deserialize;

use command::Tools;

use crate::model_commands::ModelCommands;

kit::settings_table! {
    /// The daemon. See [The bridge](../guide/bridge.md#settings).
    struct DaemonSettings in "daemon" {
        /// The channels that the daemon serves: `"bridge"`, `"slack"` or both. Restart the daemon after you change
        /// this.
        host: Vec<Hosted>,
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Hosted {
    Bridge,
    Slack,
}

impl SettingValue for Hosted {
    fn type_name() -> String {
        "text".into()
    }
}

/// A channel with its name.
pub type Named = (&'static str, Box<dyn Channel>);

/// Channels at work, each on a thread.
pub struct ChannelHost {
    /// What their owner may want to know.
    pub lines: Receiver<String>,
    stop: Arc<AtomicBool>,
    threads: Vec<JoinHandle<Result<()>>>,
}

impl ChannelHost {
    /// Starts those that the settings give to the daemon. One that cannot start is only told of, as reminders must go on.
    pub fn for_daemon(env: &Env, tools: Tools, mut tell: impl FnMut(&str)) -> Self {
        let wanted = Settings::load(env.clone()).and_then(|settings| Ok((settings.get::<DaemonSettings>()?, settings)));
        let mut channels = Vec::new();
        if let Ok((DaemonSettings { host }, settings)) = wanted.inspect_err(|error| tell(&error.message)) {
            for hosted in [Hosted::Bridge, Hosted::Slack].into_iter().filter(|hosted| host.contains(hosted)) {
                let opened = match hosted {
                    Hosted::Bridge => bridge(&settings, &Options::default()),
                    Hosted::Slack => slack(&settings),
                };
                channels.extend(opened.inspect_err(|error| tell(&error.message)));
            }
        }
        Self::start(env, tools, channels)
    }

    /// Starts each channel on a thread.
    pub fn start(env: &Env, tools: Tools, channels: Vec<Named>) -> Self {
        let (sender, lines) = mpsc::channel();
        let log: Log = Arc::new(move |line| drop(sender.send(line.to_owned())));
        let (assistant, stop) =
            (Arc::new(Assistant::new(env.clone(), ModelCommands(tools))), Arc::new(AtomicBool::new(false)));
        let names: Vec<_> = channels.iter().map(|(name, _)| *name).collect();
        if !names.is_empty() {
            let (assistant, log) = (assistant.clone(), log.clone());
            thread::spawn(move || assistant.start(&names).iter().for_each(|note| log(note)));
        }
        let serve = |(_, channel): Named| {
            let (assistant, stop, log) = (assistant.clone(), stop.clone(), log.clone());
            thread::spawn(move || channel.serve(assistant, &stop, log))
        };
        Self { threads: channels.into_iter().map(serve).collect(), lines, stop }
    }

    /// Why a channel has ended by itself, if one has.
    pub fn failure(&mut self) -> Option<Error> {
        let ended = self.threads.swap_remove(self.threads.iter().position(JoinHandle::is_finished)?);
        ended.join().unwrap_or_else(|_| Err(Kind::Failed.error("a channel has crashed"))).err()
    }
}

/// Turns that are under way get a moment to finish.
impl Drop for ChannelHost {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

/// The bridge, ready to be started.
pub fn bridge(settings: &Settings, options: &Options) -> Result<Named> {
    Ok(("bridge", Box::new(Bridge::open(settings, options)?)))
}

/// The Slack channel, ready to be started.
pub fn slack(settings: &Settings) -> Result<Named> {
    Ok(("slack", Box::new(Slack::new(settings)?)))
}

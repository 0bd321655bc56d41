//! Running channels, for `agent-ctl` and the daemon alike.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};

use agent::channels::CHANNELS;
use agent::{Assistant, Channel, Log};
use kit::env::Env;
use kit::settings::Settings;
use kit::{Error, Kind, Result};

use command::Tools;

use super::settings::DaemonSettings;
use crate::model_commands::ModelCommands;

/// A channel with its name.
pub type NamedChannel = (&'static str, Box<dyn Channel>);

/// The running channels, each on a thread of its own.
pub struct ChannelHost {
    /// What their owner may want to know.
    pub lines: Receiver<String>,
    stop: Arc<AtomicBool>,
    threads: Vec<JoinHandle<Result<()>>>,
}

impl ChannelHost {
    /// Starts the channels in the daemon's settings. One that cannot start is only reported, as reminders must go on.
    pub fn for_daemon(env: &Env, tools: Tools, mut tell: impl FnMut(&str)) -> Self {
        let wanted = Settings::load(env.clone()).and_then(|settings| Ok((settings.get::<DaemonSettings>()?, settings)));
        let mut channels = Vec::new();
        if let Ok((DaemonSettings { host, .. }, settings)) = wanted.inspect_err(|error| tell(&error.message)) {
            for channel in CHANNELS.iter().filter(|channel| host.iter().any(|hosted| hosted.0.name == channel.name)) {
                match (channel.open)(&settings) {
                    Ok(opened) => channels.push((channel.name, opened)),
                    Err(error) => tell(&error.message),
                }
            }
        }
        Self::start(env, tools, channels)
    }

    /// Starts each channel on a thread.
    pub fn start(env: &Env, tools: Tools, channels: Vec<NamedChannel>) -> Self {
        let (sender, lines) = mpsc::channel();
        let log: Log = Arc::new(move |line| drop(sender.send(line.to_owned())));
        let (assistant, stop) =
            (Arc::new(Assistant::new(env.clone(), ModelCommands(tools))), Arc::new(AtomicBool::new(false)));
        let names: Vec<_> = channels.iter().map(|(name, _)| *name).collect();
        if !names.is_empty() {
            let (assistant, log) = (assistant.clone(), log.clone());
            thread::spawn(move || assistant.start(&names).iter().for_each(|note| log(note)));
        }
        let serve = |(_, channel): NamedChannel| {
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

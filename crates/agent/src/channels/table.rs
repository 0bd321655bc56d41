//! The table of channels. No other code outside a channel's folder has to know its name.

use std::str::FromStr;

use kit::settings::Settings;
use kit::{Error, Kind, Result};

use super::bridge::{Bridge, Options};
use super::interface::{Channel, Messenger};
use super::slack::{Slack, SlackMessenger};

/// A row of [`CHANNELS`].
pub struct ChannelType {
    /// Its name in the settings and on the command line.
    pub name: &'static str,
    /// Checks its settings and makes it ready to serve.
    pub open: fn(&Settings) -> Result<Box<dyn Channel>>,
    /// How it sends messages unasked, if it can.
    pub messenger: Option<&'static dyn Messenger>,
}

/// Every channel that the daemon can serve.
pub static CHANNELS: &[ChannelType] = &[
    ChannelType {
        name: Bridge::NAME,
        open: |settings| Ok(Box::new(Bridge::open(settings, &Options::default())?)),
        messenger: None,
    },
    ChannelType {
        name: "slack",
        open: |settings| Ok(Box::new(Slack::new(settings)?)),
        messenger: Some(&SlackMessenger),
    },
];

/// The channel with this name.
pub fn find(name: &str) -> Result<&'static ChannelType> {
    CHANNELS.iter().find(|channel| channel.name == name).ok_or_else(|| {
        let names: Vec<_> = CHANNELS.iter().map(|channel| channel.name).collect();
        Kind::Usage.error(format!("there is no channel {name:?}; the channels are {}", names.join(", ")))
    })
}

/// The channels that can send messages unasked, each with its name.
pub fn messengers() -> impl Iterator<Item = (&'static str, &'static dyn Messenger)> {
    CHANNELS.iter().filter_map(|channel| Some((channel.name, channel.messenger?)))
}

/// An address in one of the channels.
#[derive(Clone)]
pub struct Recipient {
    /// The address, in its usual form.
    pub address: String,
    /// What sends to it.
    pub messenger: &'static dyn Messenger,
}

impl Recipient {
    /// An address in the channel with this name.
    pub fn new(channel: &str, address: &str) -> Result<Self> {
        let cannot_send = || Kind::Usage.error(format!("the channel {channel} cannot send messages"));
        let messenger = find(channel)?.messenger.ok_or_else(cannot_send)?;
        let address = messenger.parse_address(address).map_err(|why| Kind::Usage.error(why))?;
        Ok(Self { address, messenger })
    }
}

/// Reads `CHANNEL:ADDRESS`, or a bare address of the first channel whose form it has.
impl FromStr for Recipient {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Some((channel, address)) = text.split_once(':').filter(|(channel, _)| find(channel).is_ok()) {
            return Self::new(channel, address);
        }
        let mut expected = Vec::new();
        for (_, messenger) in messengers() {
            match messenger.parse_address(text) {
                Ok(address) => return Ok(Self { address, messenger }),
                Err(form) => expected.push(form),
            }
        }
        Err(Kind::Usage.error(expected.join("; or ")))
    }
}

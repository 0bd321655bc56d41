//! The ways to reach the assistant. To add one, give it a folder here and a row in [`CHANNELS`].

pub mod bridge;
mod interface;
mod slack;
mod table;

pub use interface::{Channel, Log, Messenger};
pub use table::{CHANNELS, ChannelType, Recipient, find, messengers};

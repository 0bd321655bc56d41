//! What a channel has to implement.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use kit::Result;
use kit::settings::Settings;

use crate::Assistant;

/// Takes a line for each thing that a server's owner may want to know. It is never given what people said.
pub type Log = Arc<dyn Fn(&str) + Send + Sync>;

/// A way to reach the assistant. It passes each message to [`Assistant::hear`], shows the answer, and passes a
/// person's reply to a question on to [`Assistant::decide`].
pub trait Channel: Send {
    /// Serves until `stop` is set.
    fn serve(self: Box<Self>, assistant: Arc<Assistant>, stop: &AtomicBool, log: Log) -> Result<()>;
}

/// The part of a channel that sends messages unasked, such as a job's output.
pub trait Messenger: Sync {
    /// The address that a person has typed, in its usual form. The error says what an address looks like.
    fn parse_address(&self, text: &str) -> Result<String, &'static str>;

    /// Whether a group reads what is sent to `address`.
    fn is_group(&self, address: &str) -> bool;

    /// Whether `address` is that of a person whom the settings list.
    fn is_listed(&self, settings: &Settings, address: &str) -> Result<bool>;

    /// Fails if the settings lack something that sending needs. It connects to nothing.
    fn check_settings(&self, settings: &Settings) -> Result<()>;

    /// Sends `text` as plain text.
    fn post(&self, settings: &Settings, address: &str, text: &str) -> Result<()>;

    /// Tries the connection for `homeai doctor`, and says what works. It is `None` if the channel is not set up.
    fn diagnose(&self, settings: &Settings) -> Result<Option<String>>;
}

//! What hooks can listen to.

use kit::{Kind, Result};
use serde_json::{Value, json};

/// Something that happens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// A write is about to be made. Only this one can be vetoed.
    BeforeWrite,
    /// A write has been made, or tried.
    AfterWrite,
    /// A scheduled job has run.
    JobRun,
    /// The privacy mode, an override or the provider has changed.
    ModeChange,
    /// Another character has become the default.
    CharacterChange,
    /// The daemon has started.
    DaemonStart,
}

impl Event {
    const ALL: [Self; 6] =
        [Self::BeforeWrite, Self::AfterWrite, Self::JobRun, Self::ModeChange, Self::CharacterChange, Self::DaemonStart];

    /// Its name, as `type:action`.
    pub fn name(self) -> &'static str {
        match self {
            Self::BeforeWrite => "write:before",
            Self::AfterWrite => "write:after",
            Self::JobRun => "job:run",
            Self::ModeChange => "mode:change",
            Self::CharacterChange => "character:change",
            Self::DaemonStart => "daemon:start",
        }
    }

    /// The events of these names. An unknown one is an error: a misspelt veto must not pass unnoticed.
    pub(super) fn named(names: &[String]) -> Result<Vec<Self>> {
        let unknown = |what: String| {
            Kind::Failed.error(format!("{what}; the events are {}", Self::ALL.map(Self::name).join(", ")))
        };
        if names.is_empty() {
            return Err(unknown("its HOOK.md lists no `events`".into()));
        }
        let find = |name: &String| Self::ALL.into_iter().find(|event| event.name() == name);
        names.iter().map(|name| find(name).ok_or_else(|| unknown(format!("there is no event {name:?}")))).collect()
    }

    /// What a hook is given: the name, the time, and the fields of `details`.
    pub(super) fn with(self, details: Value) -> Value {
        let (kind, action) = self.name().split_once(':').unwrap_or_default();
        let timestamp = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Millis, false);
        let mut event = json!({"event": self.name(), "type": kind, "action": action, "timestamp": timestamp});
        if let (Value::Object(event), Value::Object(details)) = (&mut event, details) {
            event.extend(details);
        }
        event
    }
}

//! What hooks can listen to.

use kit::env::Env;
use kit::{Kind, Result};
use serde_json::{Value, json};

/// Something that happens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookEvent {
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
    /// The assistant has started to serve.
    Startup,
    /// A conversation with the assistant has begun.
    Bootstrap,
    /// Someone has said `/new`.
    New,
    /// Someone has said `/reset`, or a voice conversation has lapsed.
    Reset,
    /// Someone has stopped a turn.
    Stop,
    /// A result is about to go to the assistant's model. Only this one can be rewritten.
    ToolResult,
}

impl HookEvent {
    const NAMES: [(Self, &str); 12] = [
        (Self::BeforeWrite, "write:before"),
        (Self::AfterWrite, "write:after"),
        (Self::JobRun, "job:run"),
        (Self::ModeChange, "mode:change"),
        (Self::CharacterChange, "character:change"),
        (Self::DaemonStart, "daemon:start"),
        (Self::Startup, "gateway:startup"),
        (Self::Bootstrap, "agent:bootstrap"),
        (Self::New, "command:new"),
        (Self::Reset, "command:reset"),
        (Self::Stop, "command:stop"),
        (Self::ToolResult, "tool:result"),
    ];

    /// Its name, as `type:action`.
    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(event, _)| *event == self).map_or("", |(_, name)| name)
    }

    /// The events of these names. An unknown one is an error: a misspelt veto must not pass unnoticed.
    pub(super) fn named(names: &[String]) -> Result<Vec<Self>> {
        let unknown = |what: String| {
            Kind::Failed.error(format!("{what}; the events are {}", Self::NAMES.map(|(_, name)| name).join(", ")))
        };
        if names.is_empty() {
            return Err(unknown("its HOOK.md lists no `events`".into()));
        }
        let find = |name: &String| Self::NAMES.into_iter().find(|(_, own)| own == name).map(|(event, _)| event);
        names.iter().map(|name| find(name).ok_or_else(|| unknown(format!("there is no event {name:?}")))).collect()
    }

    /// What a hook is given: the name, the time, the caller in `env`, and the fields of `details`.
    pub(super) fn with(self, env: &Env, details: Value) -> Value {
        let (kind, action) = self.name().split_once(':').unwrap_or_default();
        let timestamp = env.now().to_rfc3339_opts(chrono::SecondsFormat::Millis, false);
        let (agent, model) = (env.caller().agent(), env.caller().model());
        let mut event = json!({
            "event": self.name(), "type": kind, "action": action, "timestamp": timestamp, "agent": agent, "model": model,
        });
        if let (Value::Object(event), Value::Object(details)) = (&mut event, details) {
            event.extend(details);
        }
        event
    }
}

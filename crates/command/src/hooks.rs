//! Where commands meet hooks: which events there are, and what goes into them.

use access::Sensitivity;
use hass::guard::Plan;
use hass::secrets;
use hass::write::{Mode, WriteReport};
use kit::env::Env;
use kit::secret::REDACTED;
use kit::{Error, Result};
use output::AnyReport;
use serde_json::{Value, json};
use skills::hooks::{HookEvent, Hooks};

use crate::context::{Context, Tools};
use crate::invocation::Invocation;
use crate::table::{Effect, Trait};

/// The enabled hooks, and on whose behalf they run.
pub(crate) struct Listeners(Option<(Hooks, Env)>, Tools);

/// A write that the hooks have let through, as they were told of it; `None` if nobody listens.
type Write = Option<Value>;

impl Listeners {
    /// Asks whether a write may be made.
    pub fn before(&self, write: impl FnOnce() -> Value) -> Result<Write> {
        let Some((hooks, env)) = &self.0 else { return Ok(None) };
        let write = write();
        hooks.ask(env, write.clone()).map(|()| Some(write))
    }

    /// Asks whether a write to the house may be made. `label` is that of the text in its arguments.
    pub fn before_acting(&self, plan: &Plan, command: &[String], label: Sensitivity) -> Result<Write> {
        self.before(|| {
            let mut write = describe_write(command, label, self.1);
            write["calls"] = json!(plan.calls());
            if !label.may_be_logged() {
                hass::log::blank_free_text(&mut write["calls"]);
            }
            for call in write["calls"].as_array_mut().into_iter().flatten() {
                call["data"] = scrubbed(call["data"].take());
            }
            write["entities"] = plan.subjects().map(|finding| finding.subject()).collect();
            write
        })
    }

    pub fn after_acting(&self, write: Write, acted: &WriteReport) -> Vec<String> {
        self.after(write, acted.failure(), || json!({"results": acted.results}))
    }

    fn after(&self, write: Write, failure: Option<Error>, result: impl FnOnce() -> Value) -> Vec<String> {
        let (Some((hooks, env)), Some(mut write)) = (&self.0, write) else { return Vec::new() };
        write["exit_code"] = exit_code(failure.as_ref()).into();
        write["result"] = result();
        hooks.tell(env, HookEvent::AfterWrite, write)
    }
}

impl Context {
    pub(crate) fn listeners(&mut self) -> Result<Listeners> {
        let hooks = Hooks::enabled(self.settings()?)?;
        Ok(Listeners((!hooks.is_empty()).then(|| (hooks, self.env.clone())), self.tools))
    }

    /// Tells the hooks of something that has happened. It stays done whatever becomes of them.
    pub fn tell_hooks(&mut self, event: HookEvent, details: Value) {
        match self.listeners() {
            Ok(Listeners(Some((hooks, env)), _)) => self.note_all(hooks.tell(&env, event, details)),
            Ok(Listeners(None, _)) => {}
            Err(error) => self.note(format!("no hook was told: {error}")),
        }
    }
}

impl Invocation {
    /// Runs the command, with the write events around it if it writes elsewhere than to the house.
    pub(crate) fn between_hooks(
        &self,
        context: &mut Context,
        run: impl FnOnce(&mut Context) -> Result<Box<dyn AnyReport>>,
    ) -> Result<Box<dyn AnyReport>> {
        let stores_a_job = self.has(Trait::StoresJob) && context.options.mode == Mode::Send;
        if self.entry.effect != Effect::Writes && !stores_a_job {
            return run(context);
        }
        let (words, tools) = (&self.options.command, context.tools);
        let label = context.options.sensitivity;
        let write = || describe_write(if self.has(Trait::TakesCommands) { &words[..2] } else { words }, label, tools);
        let (listeners, write) = if self.has(Trait::OnlyTightens) {
            let listeners = context.listeners().unwrap_or(Listeners(None, tools));
            (listeners, Some(write()))
        } else {
            let listeners = context.listeners()?;
            let write = listeners.before(write)?;
            (listeners, write)
        };
        let report = run(context);
        let may_show_result = context.metadata.sensitivity.may_be_logged() && !self.has(Trait::PrintsUnknownText);
        let result = || {
            let text = report.as_ref().ok().filter(|_| may_show_result).and_then(|report| report.json(false).ok());
            scrubbed(text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
        };
        let failure = report.as_ref().map_or_else(|error| Some(error.clone()), |report| report.failure());
        context.note_all(listeners.after(write, failure, result));
        report
    }
}

/// The status that a command with this failure ends with.
pub fn exit_code(failure: Option<&Error>) -> u8 {
    failure.map_or(0, |error| error.kind.exit_code())
}

/// A write's command under its usual name, and its arguments without secrets. Arguments whose `label` is private are
/// left out.
pub(crate) fn describe_write(words: &[String], label: Sensitivity, tools: Tools) -> Value {
    let tool = words.first().and_then(|name| tools.find(name));
    let called = tool.iter().flat_map(|tool| tool.commands).map(|entry| entry.name.split(' ').collect::<Vec<_>>());
    let length = called.filter(|name| words.iter().skip(1).take(name.len()).eq(name)).map(|name| name.len()).max();
    let (name, arguments) = words.split_at(words.len().min(1 + length.unwrap_or(0)));
    let mut name: Vec<_> = name.iter().map(String::as_str).collect();
    if let Some(tool) = tool {
        name[0] = tool.name;
    }
    let arguments = if label.may_be_logged() { arguments } else { &[] };
    json!({"command": name.join(" "), "arguments": scrubbed(secrets::redact_words(arguments).into())})
}

/// Blanks secret fields, and any text that speaks of a secret: `the door code is 4711`.
fn scrubbed(value: Value) -> Value {
    let names_one = |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(secrets::is_secret);
    match value {
        Value::String(text) if names_one(&text) => REDACTED.into(),
        Value::Array(items) => items.into_iter().map(scrubbed).collect(),
        Value::Object(mut fields) => {
            secrets::redact(&mut fields, &mut Vec::new());
            fields.into_iter().map(|(name, value)| (name, scrubbed(value))).collect()
        }
        other => other,
    }
}

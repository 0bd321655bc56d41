//! The models' providers. Each puts a [`Request`] into its own form, and makes a [`Reply`] of its own events.

mod anthropic;
mod exchange;
mod ollama;
mod openai;
mod reasoning;
mod responses;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use exchange::Watch;
use kit::secret::Secret;
use kit::settings::{Setting, Settings};
use kit::{Error, Kind, Result};
use net::{Client, Endpoint, Url};
pub(crate) use openai::Gateway;
use serde_json::Value;

use crate::config::Config;
use crate::conversation::{Call, Message};
use crate::toolbox::Tool;

/// The most tokens of one answer, thinking included.
const LONGEST_ANSWER: u32 = 8192;

/// A model that is asked for by name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ModelChoice {
    /// The local model of the settings.
    Local,
    /// `PROVIDER/NAME`.
    Named(String),
}

impl FromStr for ModelChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().split_once('/') {
            Some(("ollama" | "anthropic" | "openai", name)) if !name.is_empty() => Ok(Self::Named(text.trim().into())),
            None if text.trim() == "local" => Ok(Self::Local),
            _ => Err("expected local, ollama/NAME, anthropic/NAME or openai/NAME"),
        }
    }
}

impl fmt::Display for ModelChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Named(model) = self { model } else { "local" })
    }
}

/// Whether a model, as `PROVIDER/NAME`, is Ollama's. Whether that runs it in the home is checked on connecting.
pub(crate) fn is_local(model: &str) -> bool {
    model.starts_with("ollama/")
}

/// What a model is sent.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [Tool],
}

/// What a model has answered, so far.
#[derive(Debug, Default)]
pub(crate) struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    /// The provider's own form, where that has to be sent back.
    pub native: Option<Value>,
    /// `None` until the provider has said that the answer is whole.
    pub ending: Option<Ending>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Whole,
    /// It ran out of room, so its last call may be cut short.
    TooLong,
    Refused,
}

/// One provider's way to talk.
trait Dialect {
    fn path(&self) -> &'static str;

    fn body(&self, request: Request) -> Value;

    /// Adds one event of the stream to `reply`. A whole answer counts as one event.
    fn absorb(&self, event: Value, reply: &mut Reply);
}

/// A model that is ready to be asked.
pub(crate) struct Model {
    client: Arc<Client>,
    dialect: Box<dyn Dialect>,
    /// What no error may repeat.
    key: Option<Secret>,
    /// What to tell a user whose key is refused.
    key_hint: String,
    /// Whether asking has no effect but the answer, so that it can be tried again.
    is_repeatable: bool,
}

impl Model {
    /// The model of this name, as `PROVIDER/NAME`.
    pub fn connect(settings: &Settings, config: &Config, model: &str) -> Result<Self> {
        match model.split_once('/').unwrap_or_default() {
            ("anthropic", name) => anthropic::connect(settings, config, name),
            ("openai", name) => openai::connect(settings, config, name),
            (_, name) => ollama::connect(settings, config, name),
        }
    }

    fn new(client: Client, dialect: impl Dialect + 'static) -> Self {
        let (client, dialect) = (Arc::new(client), Box::new(dialect));
        Self { client, dialect, key: None, key_hint: "a proxy may want a login".into(), is_repeatable: true }
    }
}

/// A cloud provider, and where its settings are.
struct Cloud {
    name: &'static str,
    key_setting: &'static Setting,
    usual_url: &'static str,
    account: fn(&Settings) -> Result<Account>,
}

/// What the settings say about a cloud provider.
struct Account {
    url: Option<String>,
    api_key: Option<Secret>,
    ca_file: Option<String>,
}

impl Cloud {
    /// `sign` gives a client the headers that carry the key.
    fn connect(
        &self,
        settings: &Settings,
        patience: Duration,
        sign: impl FnOnce(Client, &str) -> Result<Client>,
        dialect: impl Dialect + 'static,
    ) -> Result<Model> {
        let account = (self.account)(settings)?;
        let key_hint = self.key_setting.hint();
        let key = account.api_key.ok_or_else(|| {
            let hint = format!("{key_hint}; or run `mode-ctl private`");
            Kind::Usage.error(format!("the mode sends this to {}, and there is no key for it", self.name)).hint(hint)
        })?;
        let url = address(settings, self.name, account.url, self.usual_url)?;
        let ca_file = account.ca_file.map(|path| settings.env().expand(&path));
        let endpoint = Endpoint { ca_file, patience, ..Endpoint::new(self.name, url.without("/v1")) };
        Ok(Model {
            key_hint,
            key: Some(key.clone()),
            ..Model::new(sign(Client::new(endpoint), key.expose())?, dialect)
        })
    }
}

/// The address that is set, else the usual one, where usual ones may be used.
pub(crate) fn address(settings: &Settings, name: &str, set: Option<String>, usual: &str) -> Result<Url> {
    let usual = services::address::has_defaults(settings.env()).then(|| usual.to_owned());
    let text = set.or(usual).ok_or_else(|| Kind::Usage.error(format!("the address of {name} is not set")))?;
    Url::parse(&text).map_err(|error: Error| error.about(format_args!("{name}'s url")))
}

/// The arguments of a call as providers take them back: a malformed one would be refused.
fn sound_arguments(call: &Call) -> Value {
    if call.arguments.is_object() { call.arguments.clone() } else { Value::Object(Default::default()) }
}

/// Adds `piece` to a text that arrives in pieces.
fn append(text: &mut Value, piece: &Value) {
    match (text, piece.as_str()) {
        (Value::String(text), Some(piece)) => text.push_str(piece),
        (text, Some(piece)) => *text = piece.into(),
        (_, None) => {}
    }
}

/// Arguments that have arrived as JSON text. What does not parse stays text, for the model to be told.
fn parsed(arguments: Value) -> Value {
    arguments.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(arguments)
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

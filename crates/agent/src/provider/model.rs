//! What all providers share: requests, replies, and the connection to a model.

use std::sync::Arc;
use std::time::Duration;

use kit::secret::Secret;
use kit::settings::{Setting, Settings};
use kit::{Error, Kind, Result};
use net::{Client, Endpoint, Url};
use serde_json::Value;

use crate::conversation::{Call, Message};
use crate::toolbox::Tool;

/// The most tokens of one answer, thinking included.
pub(super) const LONGEST_ANSWER: u32 = 8192;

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

/// One provider's wire format.
pub(super) trait WireFormat {
    fn path(&self) -> &'static str;

    fn body(&self, request: Request) -> Value;

    /// Adds one event of the stream to `reply`. A whole answer counts as one event.
    fn absorb(&self, event: Value, reply: &mut Reply);
}

/// A model that is ready to be asked.
pub(crate) struct Model {
    pub(super) client: Arc<Client>,
    pub(super) format: Box<dyn WireFormat>,
    /// What no error may repeat.
    pub(super) key: Option<Secret>,
    /// What to tell a user whose key is refused.
    pub(super) key_hint: String,
    /// Whether asking has no effect but the answer, so that it can be tried again.
    pub(super) is_repeatable: bool,
}

impl Model {
    pub(super) fn new(client: Client, format: impl WireFormat + 'static) -> Self {
        let (client, format) = (Arc::new(client), Box::new(format));
        Self { client, format, key: None, key_hint: "a proxy may want a login".into(), is_repeatable: true }
    }
}

/// A cloud provider, and where its settings are.
pub(super) struct Cloud {
    pub(super) name: &'static str,
    pub(super) key_setting: &'static Setting,
    pub(super) usual_url: &'static str,
    pub(super) account: fn(&Settings) -> Result<Account>,
}

/// What the settings say about a cloud provider.
pub(super) struct Account {
    pub(super) url: Option<String>,
    pub(super) api_key: Option<Secret>,
    pub(super) ca_file: Option<String>,
}

impl Cloud {
    /// `sign` gives a client the headers that carry the key.
    pub(super) fn connect(
        &self,
        settings: &Settings,
        timeout: Duration,
        sign: impl FnOnce(Client, &str) -> Result<Client>,
        format: impl WireFormat + 'static,
    ) -> Result<Model> {
        let account = (self.account)(settings)?;
        let key_hint = self.key_setting.hint();
        let key = account.api_key.ok_or_else(|| {
            let hint = format!("{key_hint}; or run `mode-ctl private`");
            Kind::Usage.error(format!("the mode sends this to {}, and there is no key for it", self.name)).hint(hint)
        })?;
        let url = address(settings, self.name, account.url, self.usual_url)?;
        let ca_file = account.ca_file.map(|path| settings.env().expand(&path));
        let endpoint = Endpoint { ca_file, timeout, ..Endpoint::new(self.name, url.without("/v1")) };
        Ok(Model { key_hint, key: Some(key.clone()), ..Model::new(sign(Client::new(endpoint), key.expose())?, format) })
    }
}

/// The address that is set, else the usual one, where usual ones may be used.
pub(crate) fn address(settings: &Settings, name: &str, set: Option<String>, usual: &str) -> Result<Url> {
    let usual = services::address::has_defaults(settings.env()).then(|| usual.to_owned());
    let text = set.or(usual).ok_or_else(|| Kind::Usage.error(format!("the address of {name} is not set")))?;
    Url::parse(&text).map_err(|error: Error| error.about(format_args!("{name}'s url")))
}

/// The arguments of a call as providers take them back: a malformed one would be refused.
pub(super) fn valid_arguments(call: &Call) -> Value {
    if call.arguments.is_object() { call.arguments.clone() } else { Value::Object(Default::default()) }
}

/// Adds `piece` to a text that arrives in pieces.
pub(super) fn append(text: &mut Value, piece: &Value) {
    match (text, piece.as_str()) {
        (Value::String(text), Some(piece)) => text.push_str(piece),
        (text, Some(piece)) => *text = piece.into(),
        (_, None) => {}
    }
}

/// Arguments that have arrived as JSON text. What does not parse stays text, for the model to be told.
pub(super) fn parsed(arguments: Value) -> Value {
    arguments.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(arguments)
}

pub(super) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

//! `homeai connect RUNTIME --key`: the address and the key that a runtime gets in place of the token.

use command::Context;
use kit::keys::{KeyStore, parse_name};
use kit::secret::Secret;
use kit::settings::{self, OWN_FILE};
use kit::{Kind, Result, store};
use serde_json::Value;
use server::listener::client::{KEY, KeyedClient, URL};
use server::listener::{self, ListenAddress};

use super::document::Setting;
use super::wanted::Wanted;
use crate::commands::key::require_owner;

const DEFAULT_ADDRESS: &str = "127.0.0.1:8090";
const CAN_READ: [&str; 2] = [
    "What its key allows. By default that is the house, routines, jobs, the calendar and the memories that may be shared.",
    "Whatever files its shell can open. The key's limits bind it only if it runs as another user than the daemon, or in \
     a container.",
];

/// How a runtime reaches the daemon.
pub struct Access {
    url: String,
    key: Secret,
}

impl Access {
    /// The key that this process was given, as in an agent's container. Otherwise it is the runtime's `current` key if
    /// that still works, or a new one called `agent`. A dry run changes nothing, and has no real key.
    pub fn obtain(agent: &str, current: Option<&str>, is_dry: bool, context: &mut Context) -> Result<Self> {
        if let Some(client) = KeyedClient::of(&context.env)? {
            return Ok(Self { url: client.url().to_string(), key: client.key().clone() });
        }
        require_owner(context, "make a key")?;
        let url = match ListenAddress::load(context.settings()?)? {
            Some(address) => address.url(),
            None if is_dry => format!("http://{DEFAULT_ADDRESS}"),
            None => start_listening(context)?,
        };
        let name = parse_name(agent).map_err(|problem| Kind::Usage.error(format!("the agent {agent:?}: {problem}")))?;
        let key = match current.map(Secret::new) {
            Some(key) if KeyStore::of(&context.env).name_of(&key)?.is_some() => key,
            _ if is_dry => Secret::new("new"),
            _ => {
                let key = listener::new_key(context.settings()?, &name)?;
                context.note(format!("made the key {name}; its limits go under [policy.agents.{name}]"));
                key
            }
        };
        if !is_dry {
            server::daemon::ensure_running(context);
        }
        Ok(Self { url, key })
    }

    /// Adds the variables. `table` is where the runtime's settings, which hold `now`, keep them.
    pub fn add_to(&self, wanted: &mut Wanted, table: &[&str], now: &Value) {
        let place = |name| [table, &[name]].concat();
        wanted.settings.push(Setting::value(&place(URL), self.url.as_str()));
        wanted.settings.push(Setting::secret(&place(KEY), self.key.expose()));
        let variables = table.iter().fold(now, |value, key| &value[key]);
        let tokens =
            hass::config::Server::variables().filter(|name| name.ends_with("TOKEN") && variables[name].is_string());
        wanted.settings.extend(tokens.map(|name| Setting::secret(&place(name), "")));
        wanted.can_read = CAN_READ.into();
        wanted.notes.push("start the runtime without HA_TOKEN; `homeai doctor` says whether its key binds it".into());
    }
}

/// Gives the daemon a listener on loopback, and returns its address.
fn start_listening(context: &mut Context) -> Result<String> {
    let own_file = context.env.home().join(OWN_FILE);
    let path = context.settings()?.files().first().map_or(own_file, |file| file.path().to_owned());
    let _lock = store::lock(&path)?;
    let mut document = settings::document(&path)?;
    document.entry("daemon").or_insert_with(toml_edit::table)["listen"] = toml_edit::value(DEFAULT_ADDRESS);
    store::replace(&path, document.to_string().as_bytes())?;
    context.reload();
    context.note(format!("set `listen = {DEFAULT_ADDRESS:?}` under [daemon] in {}", path.display()));
    Ok(format!("http://{DEFAULT_ADDRESS}"))
}

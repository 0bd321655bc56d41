//! Where a service is: at the address that the user set, else at its usual port on this machine.

use kit::env::Env;
use kit::settings::{Setting, Settings};
use kit::{Error, Kind, Result};
use net::{Client, Endpoint, Response, Url};

/// Set to `0`, it leaves only the addresses that the user has set. The demo and the tests rely on that.
pub const DEFAULTS_VARIABLE: &str = "HOMEAI_DEFAULT_ADDRESSES";

/// Whether a service without an address may be looked for in its usual place.
pub fn has_defaults(env: &Env) -> bool {
    env.var(DEFAULTS_VARIABLE) != Some("0")
}

/// Where the address of a service comes from.
pub(crate) struct ServiceAddress {
    /// What errors call the service.
    pub name: &'static str,
    /// The setting that holds the address.
    pub setting: &'static Setting,
    pub usual_port: Option<u16>,
    pub parse: fn(&str) -> Result<Url>,
}

/// A service's address, if it has one.
pub(crate) struct ResolvedAddress {
    pub endpoint: Option<Endpoint>,
    /// Whether the user set it.
    pub is_set: bool,
}

impl ServiceAddress {
    /// `set` and `ca_file` are the values from the service's table.
    pub fn locate(&self, settings: &Settings, set: Option<String>, ca_file: Option<String>) -> Result<ResolvedAddress> {
        let url = match &set {
            Some(text) => Some((self.parse)(text).map_err(|error| self.misspelt(settings, error))?),
            None => usual(settings.env(), self.usual_port),
        };
        let ca_file = ca_file.map(|path| settings.env().expand(&path));
        let endpoint = url.map(|url| Endpoint { ca_file, ..Endpoint::new(self.name, url) });
        Ok(ResolvedAddress { endpoint, is_set: set.is_some() })
    }

    /// How to give the service an address.
    pub fn hint(&self) -> String {
        self.setting.hint()
    }

    /// Adds to a connection error a hint that says where the address is set.
    pub fn advise(&self, error: Error) -> Error {
        let advice = format!("see that {} runs; if it is at another address, {}", self.name, self.hint());
        if error.is(kit::Cause::NoAnswer) { error.hint(advice) } else { error }
    }

    /// Reads `path`, with [that advice](Self::advise).
    pub fn get(&self, client: &Client, path: &str) -> Result<Response> {
        client.get(path).map_err(|error| self.advise(error))
    }

    fn misspelt(&self, settings: &Settings, error: Error) -> Error {
        let place = match settings.variable(self.setting) {
            Some((name, _)) => name.to_owned(),
            None => format!("[{}] {}", self.setting.table, self.setting.key),
        };
        let port = self.usual_port.map_or("PORT".into(), |port| port.to_string());
        error.about(place).hint(format!("{}'s address looks like http://HOST:{port}", self.name))
    }

    /// The endpoint, or an error that says how to set it.
    pub fn require(&self, located: ResolvedAddress) -> Result<Endpoint> {
        let unset = || Kind::Usage.error(format!("the address of {} is not set", self.name)).hint(self.hint());
        located.endpoint.ok_or_else(unset)
    }
}

/// A usual port on this machine, unless defaults are switched off.
pub(crate) fn usual(env: &Env, port: Option<u16>) -> Option<Url> {
    Url::parse(&format!("localhost:{}", port.filter(|_| has_defaults(env))?)).ok()
}

/// Reads an address that may begin with `tcp://`, as those of Wyoming and Docker do.
pub(crate) fn parse_tcp(text: &str) -> Result<Url> {
    Url::parse(text.trim().trim_start_matches("tcp://"))
}

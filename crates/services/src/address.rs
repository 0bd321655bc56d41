//! Where a service is: at the address that the user set, else at its usual port on this machine.

use kit::Result;
use kit::env::Env;
use kit::net::{Endpoint, Url};
use kit::settings::Settings;

/// Set to `0`, it leaves only the addresses that the user has set. The demo and the tests rely on that.
pub const DEFAULTS_VARIABLE: &str = "HOMEAI_DEFAULT_ADDRESSES";

/// Whether a service without an address may be looked for in its usual place.
pub fn has_defaults(env: &Env) -> bool {
    env.var(DEFAULTS_VARIABLE) != Some("0")
}

/// Where the address of a service comes from.
pub(crate) struct Source {
    /// What errors call the service.
    pub name: &'static str,
    pub variable: &'static str,
    pub table: &'static str,
    pub usual_port: Option<u16>,
    pub parse: fn(&str) -> Result<Url>,
}

/// A service's address, if it has one.
pub(crate) struct Located {
    pub endpoint: Option<Endpoint>,
    /// Whether the user set it.
    pub is_set: bool,
}

impl Source {
    /// `url` and `ca_file` are the keys of the service's table.
    pub fn locate(&self, settings: &Settings, url: Option<String>, ca_file: Option<String>) -> Result<Located> {
        let set = settings.text(&[self.variable], url);
        let url = match &set {
            Some(text) => Some((self.parse)(text).map_err(|error| error.about(format_args!("{}'s url", self.name)))?),
            None => usual(settings.env(), self.usual_port),
        };
        let ca_file = ca_file.map(|path| settings.env().expand(&path));
        let endpoint = url.map(|url| Endpoint { ca_file, ..Endpoint::new(self.name, url) });
        Ok(Located { endpoint, is_set: set.is_some() })
    }

    /// How to give the service an address.
    pub fn hint(&self) -> String {
        format!("set {}, or `url` under [{}] in the settings file", self.variable, self.table)
    }

    /// The endpoint, or an error that says how to set it.
    pub fn require(&self, located: Located) -> Result<Endpoint> {
        let unset = || kit::Kind::Usage.error(format!("the address of {} is not set", self.name)).hint(self.hint());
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

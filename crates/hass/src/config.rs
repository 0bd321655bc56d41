//! The `[server]` table: where the house is, and the token for it.

use std::time::Duration;

use kit::secret::Secret;
use kit::settings::{Settings, SettingsTable};
use kit::{Kind, Result, store};
use net::{DEFAULT_TIMEOUT, Endpoint, Url};

/// The last place that is looked at for the token, under the home folder.
pub const TOKEN_FILE: &str = ".homeai/hass_token";

/// Where a token comes from.
pub const TOKEN_HINT: &str = "make one in Home Assistant under Profile > Security > Long-lived access tokens, \
                              then set HA_TOKEN or run `ha-ctl config init --force`";

kit::settings_table! {
    /// Where Home Assistant is. See [Reaching the server](#reaching-the-server).
    struct ServerSettings in "server" {
        /// The address of Home Assistant, such as `"http://192.168.1.10:8123"`.
        #[variables("HA_URL")]
        #[read_by("ha-ctl", "routine-ctl", "automation-ctl", "music-ctl", "calendar-ctl", "schedule-ctl", "monitor-ctl", "agent-ctl")]
        url: Option<String>,
        /// A long-lived access token. If none is set, homeai reads the file `~/.homeai/hass_token`.
        #[variables("HA_TOKEN", "HASS_TOKEN")]
        #[read_by("ha-ctl", "routine-ctl", "automation-ctl", "music-ctl", "calendar-ctl", "schedule-ctl", "monitor-ctl", "agent-ctl")]
        token: Option<Secret>,
        /// A private CA, or the server's self-signed certificate.
        ca_file: Option<String>,
        /// How long the server has to answer, up to an hour.
        #[serde(deserialize_with = "kit::text::duration")]
        timeout: Duration = DEFAULT_TIMEOUT,
    }
}

/// The server settings in force, from the environment and the file.
#[derive(Debug, Clone)]
pub struct Server {
    /// The house; `None` if no address is set.
    pub endpoint: Option<Endpoint>,
    /// The token; `None` if there is none.
    pub token: Option<Secret>,
}

impl Server {
    /// Reads and checks the settings.
    pub fn load(settings: &Settings) -> Result<Self> {
        let table: ServerSettings = settings.get()?;
        let timeout = table.timeout;
        if timeout.is_zero() || timeout.as_secs() > 3600 {
            return Err(Kind::Usage.error("[server] timeout must be between 0 and 3600 seconds"));
        }
        let url = table.url.as_deref().map(parse_url).transpose()?;
        let ca_file = table.ca_file.map(|path| settings.env().expand(&path));
        let token = match table.token {
            Some(token) => Some(token),
            None => store::read_text(&settings.env().home().join(TOKEN_FILE), 1 << 20)?.as_deref().map(Secret::new),
        };
        Ok(Self {
            endpoint: url.map(|url| Endpoint { name: "Home Assistant", url, ca_file, timeout, pin: None }),
            token: token.map(|token| parse_token(token.expose())).filter(|token| !token.expose().is_empty()),
        })
    }

    /// The variables that override the settings.
    pub fn variables() -> impl Iterator<Item = &'static str> {
        ServerSettings::SCHEMA.settings.iter().flat_map(|setting| setting.variables).copied()
    }

    /// Checks the keys of the table, whatever their values.
    pub fn check(settings: &Settings) -> Result<()> {
        settings.get::<ServerSettings>().map(drop)
    }

    /// The address and the token, or an error that says how to set the missing one.
    pub fn complete(self) -> Result<(Endpoint, Secret)> {
        let endpoint = self.endpoint.ok_or_else(|| {
            Kind::Usage
                .error("the address of Home Assistant is not set")
                .hint("run `ha-ctl config init` (with --force if there is a settings file), or set HA_URL")
        })?;
        let token =
            self.token.ok_or_else(|| Kind::Usage.error("no token for Home Assistant is set").hint(TOKEN_HINT))?;
        Ok((endpoint, token))
    }
}

/// The address of a Home Assistant as a user types it.
pub fn parse_url(text: &str) -> Result<Url> {
    Url::parse(text).map(|url| url.without("/api")).map_err(|error| error.about("Home Assistant's url"))
}

/// A token as a user pastes it, perhaps with the rest of its header's value.
pub fn parse_token(text: &str) -> Secret {
    let text = text.trim();
    Secret::new(
        text.split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map_or(text, |(_, token)| token),
    )
}

/// What to tell a user whose address has a path, as one copied from a browser has. Home Assistant cannot
/// be served under one, except to add-ons, by the Supervisor.
pub fn path_hint(url: &Url) -> Option<String> {
    let whole = url.to_string();
    let (at, _) = whole.match_indices('/').nth(2)?;
    (&whole[at..] != "/core").then(|| format!("drop the path: the address is {}", &whole[..at]))
}

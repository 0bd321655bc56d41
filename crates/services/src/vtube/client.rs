//! Connecting to VTube Studio, and getting and keeping its token.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use kit::secret::Secret;
use kit::settings::Settings;
use kit::text::roughly;
use kit::{Error, Kind, Result, store};
use net::{Endpoint, Url};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::VtubeSession;
use super::settings::{ADDRESS, VtubeSettings};
use super::socket::{AUTH_HINT, SWITCH_ON, VtubeSocket};
use crate::address::ResolvedAddress;
use crate::wait;

/// Under the home folder. Not in the data folder, which other programs read.
const TOKEN_FILE: &str = ".config/homeai/vtube-tokens.json";

/// A token for each address, so that none is sent to another.
type Tokens = BTreeMap<String, String>;

/// The VTube Studio of the settings.
pub struct VtubeClient {
    endpoint: Endpoint,
    token_file: PathBuf,
}

/// How VTube Studio stands.
#[derive(Debug, Serialize)]
pub struct VtubeStatus {
    /// Its address.
    pub url: Url,
    /// Its version.
    pub version: String,
    /// Whether it takes our token.
    pub authenticated: bool,
    /// The model that is loaded. VTube Studio tells this only to a client that is logged in.
    pub model: Option<String>,
    /// Why it does not let us in.
    #[serde(skip)]
    pub refusal: Option<Error>,
}

#[derive(Deserialize)]
struct ApiState {
    active: bool,
    #[serde(rename = "vTubeStudioVersion")]
    version: String,
}

#[derive(Deserialize)]
struct Verdict {
    authenticated: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Granted {
    authentication_token: Secret,
}

impl VtubeClient {
    /// It has not connected yet.
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { endpoint: ADDRESS.require(locate(settings)?)?, token_file: settings.env().home().join(TOKEN_FILE) })
    }

    /// Like [`new`](Self::new), but only if the user has set an address or has a token for the usual one.
    pub fn if_set_up(settings: &Settings) -> Result<Option<Self>> {
        let located = locate(settings)?;
        if located.endpoint.is_none() {
            return Ok(None);
        }
        let access = Self::new(settings)?;
        Ok((located.is_set || access.token()?.is_some()).then_some(access))
    }

    /// Connects and logs in.
    pub fn enter(&self) -> Result<VtubeSession> {
        let mut socket = VtubeSocket::open(self.endpoint.clone())?;
        log_in(&mut socket, self.token()?)?.map_or(Ok(VtubeSession(socket)), Err)
    }

    /// Asks how it stands, which needs no token.
    pub fn status(&self) -> Result<VtubeStatus> {
        let mut socket = VtubeSocket::open(self.endpoint.clone())?;
        let state: ApiState = socket.ask("APIState", json!({}))?;
        if !state.active {
            return Err(self.endpoint.unreachable("its API is switched off").hint(SWITCH_ON));
        }
        let refusal = log_in(&mut socket, self.token()?)?;
        let model = if refusal.is_none() { VtubeSession(socket).model()? } else { None };
        Ok(VtubeStatus {
            url: self.endpoint.url.clone(),
            version: state.version,
            authenticated: refusal.is_none(),
            model,
            refusal,
        })
    }

    /// Gets and stores a token, unless the stored one works; returns whether it did.
    /// That takes a click in the program, within `timeout`. `on_asking` is called first.
    pub fn authorise(&self, timeout: Duration, on_asking: impl FnOnce()) -> Result<bool> {
        let hurried = self.endpoint.timeout.min(timeout.max(wait::MIN_ANSWER_TIME));
        let mut socket = VtubeSocket::open(Endpoint { timeout: hurried, ..self.endpoint.clone() })?;
        if log_in(&mut socket, self.token()?)?.is_none() {
            return Ok(false);
        }
        on_asking();
        let deadline = Instant::now() + timeout;
        let granted: Granted = socket.ask_until("AuthenticationToken", plugin(), deadline).map_err(|error| {
            let late = format!("nobody clicked Allow in VTube Studio within {}", roughly(timeout));
            if Instant::now() < deadline { error } else { Kind::Failed.error(late).hint(AUTH_HINT) }
        })?;
        let token = granted.authentication_token;
        store::update(&self.token_file, |tokens: &mut Tokens| {
            tokens.insert(self.endpoint.url.to_string(), token.expose().to_owned());
            Ok(())
        })?;
        log_in(&mut socket, Some(token))?.map_or(Ok(true), Err)
    }

    fn token(&self) -> Result<Option<Secret>> {
        // The parser's own words could quote a token.
        let tokens: Option<Tokens> = store::read(&self.token_file).map_err(|_| {
            Error::file("read", &self.token_file, "it is damaged, or not yours").hint(format!("delete it, {AUTH_HINT}"))
        })?;
        Ok(tokens.unwrap_or_default().get(&self.endpoint.url.to_string()).map(|token| Secret::new(token)))
    }
}

fn locate(settings: &Settings) -> Result<ResolvedAddress> {
    let table: VtubeSettings = settings.get()?;
    ADDRESS.locate(settings, table.url, table.ca_file)
}

/// A token only works with the names that it was granted to.
fn plugin() -> Value {
    json!({"pluginName": "homeai vtube-ctl", "pluginDeveloper": "homeai"})
}

/// Logs in, and returns the reason if that is refused. VTube Studio does not report a revoked token as an error.
fn log_in(socket: &mut VtubeSocket, token: Option<Secret>) -> Result<Option<Error>> {
    let refusal = |why: String| Some(Kind::Unreachable.error(why).hint(AUTH_HINT));
    let Some(token) = token else {
        return Ok(refusal(format!("there is no token for VTube Studio at {}", socket.endpoint.url)));
    };
    let mut request = plugin();
    request["authenticationToken"] = token.expose().into();
    socket.token = Some(token);
    let verdict: Verdict = socket.ask("Authentication", request)?;
    Ok(if verdict.authenticated { None } else { refusal("VTube Studio has revoked the token".into()) })
}

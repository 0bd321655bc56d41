//! How each kind of service shows that it is itself, and well. No probe sends a token.

use kit::text::{count, some_of};
use kit::{Error, Result};
use net::{Client, ClientOptions, Endpoint, Response, UpgradeError, Url, WebSocket};
use serde::Deserialize;
use serde_json::Value;

use crate::reply::{refusal, wrong_service};
use crate::wyoming;

const REPLY_LIMIT: usize = 4 << 20;

/// The protocol with which a service is checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Protocol {
    /// Any page that answers with a success or a redirect.
    Http,
    /// Any port that takes a connection.
    Tcp,
    Ollama,
    Bridge,
    Openclaw,
    WyomingStt,
    WyomingTts,
    Dashboard,
    N8n,
    UptimeKuma,
    HomeAssistant,
    Gitea,
}

/// What a probe learned from a service that answered correctly.
pub(super) struct ProbeReply {
    pub is_well: bool,
    pub version: Option<String>,
    pub detail: String,
}

impl ProbeReply {
    fn well(detail: impl Into<String>) -> Self {
        Self { is_well: true, version: None, detail: detail.into() }
    }

    fn unwell(detail: impl Into<String>) -> Self {
        Self { is_well: false, ..Self::well(detail) }
    }

    fn version(self, version: &Value) -> Self {
        Self { version: version.as_str().map(str::to_owned), ..self }
    }
}

impl Protocol {
    pub fn title(self) -> &'static str {
        match self {
            Self::Http | Self::Tcp => "the service",
            Self::Ollama => "Ollama",
            Self::Bridge => "the bridge",
            Self::Openclaw => "OpenClaw",
            Self::WyomingStt | Self::WyomingTts => "Wyoming",
            Self::Dashboard => "the dashboard",
            Self::N8n => "n8n",
            Self::UptimeKuma => "Uptime Kuma",
            Self::HomeAssistant => "Home Assistant",
            Self::Gitea => "Gitea",
        }
    }

    /// An address as the users of this protocol write it.
    pub fn address(self, url: &Url) -> String {
        match self {
            Self::Tcp | Self::WyomingStt | Self::WyomingTts => url.to_string().replacen("http", "tcp", 1),
            _ => url.to_string(),
        }
    }

    /// Asks the service. The endpoint's timeout is for all the requests together.
    pub fn probe(self, endpoint: &Endpoint, page: &str, contains: Option<&str>) -> Result<ProbeReply> {
        let terms = ClientOptions { deadline: Some(endpoint.deadline()), reply_limit: Some(REPLY_LIMIT), socket: None };
        let web = || HttpProbe(Client::with_options(endpoint.clone(), terms));
        match self {
            Self::Http => web().page(page, contains),
            Self::Tcp => endpoint.connect(endpoint.deadline()).map(|_| ProbeReply::well("")),
            Self::Ollama => web().ollama(),
            Self::Bridge => web().bridge(),
            Self::Openclaw => web().openclaw(),
            Self::WyomingStt => voice(endpoint, "asr", "speech to text"),
            Self::WyomingTts => voice(endpoint, "tts", "text to speech"),
            Self::Dashboard => web().expect("/api/mode", |body| body["mode"].is_string()).map(|_| ProbeReply::well("")),
            Self::N8n => web().n8n(),
            Self::UptimeKuma => web().uptime_kuma(),
            Self::HomeAssistant => home_assistant(endpoint),
            Self::Gitea => web().gitea(),
        }
    }
}

fn voice(endpoint: &Endpoint, kind: &str, service: &str) -> Result<ProbeReply> {
    let program =
        wyoming::programs(endpoint, kind, endpoint.deadline())?.into_iter().find(|it| it.installed != Some(false));
    let program = program.ok_or_else(|| endpoint.unreachable(format_args!("it offers no {service}")))?;
    Ok(ProbeReply { version: program.version, ..ProbeReply::well(program.name) })
}

/// Its WebSocket greets with the version before any login. A check from cron with a stale token would get us banned.
fn home_assistant(endpoint: &Endpoint) -> Result<ProbeReply> {
    let mut socket = WebSocket::open(endpoint, "/api/websocket", endpoint.deadline()).map_err(|why| match why {
        UpgradeError::Status(status, _) => wrong_service(endpoint, format_args!("HTTP {status}")),
        UpgradeError::OldHttp(error) | UpgradeError::Error(error) => error,
    })?;
    let greeting = socket.receive().map_err(|error| endpoint.lost(&error))?;
    let greeting: Value = serde_json::from_str(&greeting).unwrap_or_default();
    if greeting["type"] != "auth_required" {
        return Err(wrong_service(endpoint, "its greeting is another"));
    }
    Ok(ProbeReply::well("").version(&greeting["ha_version"]))
}

struct HttpProbe(Client);

impl HttpProbe {
    /// The JSON at `path` whatever the status, as health routes explain themselves with an error's.
    fn ask(&self, path: &str) -> Result<(Response, Value)> {
        let reply = self.0.get(path)?;
        let body = reply.json().unwrap_or_default();
        Ok((reply, body))
    }

    /// The JSON at `path`, which has to bear the service's own mark.
    fn expect(&self, path: &str, is_its_own: impl Fn(&Value) -> bool) -> Result<Value> {
        let (reply, body) = self.ask(path)?;
        if is_its_own(&body) { Ok(body) } else { Err(self.other(&reply)) }
    }

    fn other(&self, reply: &Response) -> Error {
        match reply.status {
            300..400 | 502..=504 => refusal(self.0.endpoint(), reply),
            status => wrong_service(self.0.endpoint(), format_args!("HTTP {status} with another reply")),
        }
    }

    /// The JSON at a route that the service may keep to itself, or lack.
    fn extra(&self, path: &str) -> Value {
        self.ask(path).map(|(_, body)| body).unwrap_or_default()
    }

    fn page(&self, page: &str, contains: Option<&str>) -> Result<ProbeReply> {
        let reply = self.0.get(page)?;
        let (status, endpoint) = (format!("HTTP {}", reply.status), self.0.endpoint());
        match contains {
            _ if reply.status >= 400 => Err(endpoint.unreachable(status)),
            Some(text) if !String::from_utf8_lossy(&reply.body).contains(text) => {
                Err(endpoint.unreachable(format_args!("{status} without {text:?}")))
            }
            _ => Ok(ProbeReply::well(status)),
        }
    }

    /// Open WebUI has the same version route, so the list of models is asked for too.
    fn ollama(&self) -> Result<ProbeReply> {
        let about = self.expect("/api/version", |body| body["version"].is_string())?;
        let loaded = self.expect("/api/ps", |body| body["models"].is_array())?;
        let loaded = count(loaded["models"].as_array().map_or(0, Vec::len), "model");
        Ok(ProbeReply::well(format!("{loaded} loaded")).version(&about["version"]))
    }

    /// People write their own bridges, so a bridge may have either of these routes.
    fn bridge(&self) -> Result<ProbeReply> {
        let says_so = |body: &Value| body["ok"] == true || body["status"] == "ok" || body["status"] == "healthy";
        let (reply, mut body) = self.ask("/health")?;
        if reply.status != 200 || !says_so(&body) {
            body = self.expect("/status", says_so)?;
        }
        Ok(ProbeReply::well("").version(&body["version"]))
    }

    fn openclaw(&self) -> Result<ProbeReply> {
        self.expect("/healthz", |body| body["ok"] == true && body["status"] == "live")?;
        // The first gateways with this route answer it like the other.
        let is_ready = |body: &Value| body["ready"] == true || body["status"] == "ready";
        let readiness = self.expect("/readyz", |body| body["ready"] == false || is_ready(body))?;
        let failing = some_of(readiness["failing"].as_array().into_iter().flatten().filter_map(Value::as_str), 5);
        let sign = match is_ready(&readiness) {
            true => ProbeReply::well(""),
            false if failing.is_empty() => ProbeReply::unwell("not ready"),
            false => ProbeReply::unwell(format!("failing: {failing}")),
        };
        Ok(sign.version(&self.extra("/startupz")["version"]))
    }

    /// `/healthz` is 200 long before n8n can work, and any program may say `{"status":"ok"}`.
    fn n8n(&self) -> Result<ProbeReply> {
        let (reply, readiness) = self.ask("/healthz/readiness")?;
        match (reply.status, readiness["status"].as_str()) {
            (200, Some("ok")) => {
                // The editor and the public API can each be switched off.
                let editor = self.extra("/rest/settings");
                if !editor["data"]["userManagement"].is_object() {
                    let asks_for_key = |text: &str| text == "Unauthorized" || text.contains("X-N8N-API-KEY");
                    self.expect("/api/v1/workflows", |body| body["message"].as_str().is_some_and(asks_for_key))?;
                }
                Ok(ProbeReply::well("").version(&editor["data"]["versionCli"]))
            }
            (503, Some("error")) => Ok(ProbeReply::unwell("not ready: starting, or without its database")),
            _ => Err(self.other(&reply)),
        }
    }

    /// It has no health route, and answers any unknown path with its front page.
    fn uptime_kuma(&self) -> Result<ProbeReply> {
        let (reply, entry) = self.ask("/api/entry-page")?;
        match entry["type"].as_str() {
            Some("entryPage" | "statusPageMatchedDomain") => Ok(ProbeReply::well("")),
            Some("setup-database") => Ok(ProbeReply::unwell("its database is not set up yet")),
            _ => Err(self.other(&reply)),
        }
    }

    fn gitea(&self) -> Result<ProbeReply> {
        let health = self.expect("/api/healthz", |body| body["status"].is_string() && body["checks"].is_object())?;
        let checks = health["checks"].as_object().into_iter().flatten();
        let failing = checks.filter(|(_, results)| results[0]["status"] != "pass").map(|(name, _)| name);
        let sign = match health["status"] == "pass" {
            true => ProbeReply::well(""),
            false => ProbeReply::unwell(format!("failing: {}", some_of(failing, 5))),
        };
        Ok(sign.version(&self.extra("/api/v1/version")["version"]))
    }
}

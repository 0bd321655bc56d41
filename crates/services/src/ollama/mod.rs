//! Ollama: which models it has and has loaded, keeping some loaded for good, and embeddings.

mod embed;
mod settings;
mod warm;

use chrono::Datelike;
pub use embed::OllamaEmbedder;
use kit::Result;
use kit::settings::{Settings, SettingsTable};
use net::{Client, Endpoint, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use settings::OllamaSettings;
pub use settings::WarmModel;
pub use warm::{WarmOutcome, WarmResult, failure, keep_warm};

use crate::address::{ResolvedAddress, ServiceAddress};
use crate::{Time, list_or_null, reply};

const PORT: u16 = 11434;

pub(crate) const ADDRESS: ServiceAddress = ServiceAddress {
    name: "Ollama",
    setting: OllamaSettings::SCHEMA.setting("url"),
    usual_port: Some(PORT),
    parse: parse_host,
};

/// The Ollama of the settings.
pub struct Ollama(Client);

/// A model on Ollama's disk.
#[derive(Debug, Deserialize)]
pub struct InstalledModel {
    /// Its name, with the tag spelt out.
    pub name: String,
    /// Its size on disk, in bytes.
    #[serde(default)]
    pub size: u64,
    /// Identifies its contents.
    #[serde(default)]
    pub digest: String,
    /// Where Ollama forwards its requests, if it only stands for a model elsewhere.
    pub remote_host: Option<String>,
}

/// A model in memory.
#[derive(Debug, Deserialize)]
pub struct LoadedModel {
    /// Its name, with the tag spelt out.
    pub name: String,
    /// The memory that it takes, in bytes.
    pub size: u64,
    /// How much of that is on the GPU.
    #[serde(default)]
    pub size_vram: u64,
    /// Its context, in tokens.
    pub context_length: Option<u32>,
    /// When it will be unloaded, unless it is used.
    pub expires_at: Time,
}

#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
struct Models<T> {
    #[serde(deserialize_with = "list_or_null")]
    models: Vec<T>,
}

impl LoadedModel {
    /// Whether it stays for good, which Ollama writes as a time some 290 years on.
    pub fn is_pinned(&self) -> bool {
        self.expires_at.year() > 2200
    }
}

impl Ollama {
    /// A client that has not connected yet.
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self(Client::new(ADDRESS.require(locate(settings)?)?)))
    }

    /// Where it is.
    pub fn endpoint(&self) -> &Endpoint {
        self.0.endpoint()
    }

    /// The models on its disk.
    pub fn installed(&self) -> Result<Vec<InstalledModel>> {
        self.models("/api/tags")
    }

    /// The model of this name on its disk; without a tag, `latest`.
    pub fn find(&self, model: &str) -> Result<Option<InstalledModel>> {
        Ok(self.installed()?.into_iter().find(|installed| is_same_model(&installed.name, model)))
    }

    /// Like [`find`](Self::find), but a model that would not run in the home is an error. Ollama can give a model on
    /// its own servers any name, and forwards one with a cloud tag that it does not even list.
    pub fn find_local(&self, model: &str) -> Result<Option<InstalledModel>> {
        let (host, name) = (self.endpoint().url.host().trim_end_matches('.'), model.trim().to_lowercase());
        let is_cloud = ["ollama.com", "ollama.ai"].iter().any(|own| format!(".{host}").ends_with(&format!(".{own}")))
            || name.ends_with(":cloud")
            || name.ends_with("-cloud");
        let installed = if is_cloud { None } else { self.find(model)? };
        let remote = installed.as_ref().and_then(|known| known.remote_host.as_deref()).filter(|host| !host.is_empty());
        match remote.or(is_cloud.then_some("its cloud")) {
            Some(host) => Err(kit::Kind::Blocked
                .error(format!("Ollama forwards {model} to {host}, so it is not local"))
                .hint("set `local` under [models] to a model that runs in the home")),
            None => Ok(installed),
        }
    }

    /// The models in memory.
    pub fn loaded(&self) -> Result<Vec<LoadedModel>> {
        self.models("/api/ps")
    }

    fn models<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        reply::decode(self.endpoint(), &ADDRESS.get(&self.0, path)?).map(|Models { models }| models)
    }
}

fn is_same_model(one: &str, other: &str) -> bool {
    let bare = |name: &str| name.trim().to_lowercase().trim_end_matches(":latest").to_owned();
    bare(one) == bare(other)
}

pub(crate) fn locate(settings: &Settings) -> Result<ResolvedAddress> {
    let table: OllamaSettings = settings.get()?;
    ADDRESS.locate(settings, table.url, table.ca_file)
}

/// Reads `OLLAMA_HOST` as Ollama does. The same variable tells its server where to listen, so it may say "everywhere".
fn parse_host(text: &str) -> Result<Url> {
    let text = text.trim().trim_matches(['"', '\'']);
    let (scheme, rest) = text.split_once("://").map_or((None, text), |(scheme, rest)| (Some(scheme), rest));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match authority.rsplit_once(':') {
        _ if authority.parse::<std::net::Ipv6Addr>().is_ok() => (&*format!("[{authority}]"), None),
        Some((host, port)) if !port.ends_with(']') => (host, Some(port.to_owned())),
        _ => (authority, None),
    };
    let host = if ["", "0.0.0.0", "[::]"].contains(&host) { "localhost" } else { host };
    let port = port.or(scheme.is_none().then(|| PORT.to_string())).map(|port| format!(":{port}")).unwrap_or_default();
    Url::parse(&format!("{}://{host}{port}{path}", scheme.unwrap_or("http")))
        .map(|url| url.without("/v1").without("/api"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn hosts_as_ollama_reads_them() {
        for (set, meant) in [
            ("0.0.0.0", "http://localhost:11434"),
            (":9000", "http://localhost:9000"),
            ("[::]:9000", "http://localhost:9000"),
            ("::1", "http://[::1]:11434"),
            ("\"studio.lan\"", "http://studio.lan:11434"),
            ("https://studio.lan/llm/v1", "https://studio.lan/llm"),
            ("http://0.0.0.0:9000/", "http://localhost:9000"),
        ] {
            assert_eq!(super::parse_host(set).unwrap().to_string(), meant);
        }
    }
}

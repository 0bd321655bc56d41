//! n8n: its workflows and their runs. Its public API only reads them; a webhook or its MCP endpoint starts one.

mod executions;
mod mcp;
mod run;
mod trigger;
mod watch;
mod webhook;
mod workflows;

use std::collections::BTreeMap;
use std::time::Instant;

pub use executions::{Execution, ExecutionFailure, STATUSES};
use kit::secret::Secret;
use kit::settings::{SettingValue, Settings, SettingsTable};
use kit::{Kind, Result};
use net::{Client, ClientOptions, Endpoint, Response, Url, escape};
pub use run::{TriggerMethod, TriggerRequest, WorkflowRun};
use serde::Deserialize;
use serde::de::DeserializeOwned;
pub use workflows::{Workflow, find};

use crate::address::{ResolvedAddress, ServiceAddress};
use crate::{MOST_ROWS, PartialList, reply, wait};

pub(crate) const ADDRESS: ServiceAddress = ServiceAddress {
    name: "n8n",
    setting: N8nSettings::SCHEMA.setting("url"),
    usual_port: Some(5678),
    parse: |text| Url::parse(text).map(|url| url.without("/api/v1")),
};

const KEY_HEADER: &str = "x-n8n-api-key";
const KEY_HINT: &str =
    "make one in n8n under Settings > n8n API > Create an API key, then set N8N_API_KEY, or `api_key` under [n8n]";

/// n8n allows 250, but a workflow comes with all its nodes, twice.
const PAGE_SIZE: usize = 100;

/// Header names with their secret values.
type Headers = BTreeMap<String, Secret>;

kit::settings_table! {
    /// n8n. See [Workflows](../guide/workflows.md#setting-up).
    struct N8nSettings in "n8n" {
        /// n8n's address. The default is `localhost:5678`.
        #[variables("N8N_URL")]
        #[read_by("workflow-ctl", "monitor-ctl")]
        url: Option<String>,
        /// The API key.
        #[variables("N8N_API_KEY")]
        #[read_by("workflow-ctl")]
        api_key: Option<Secret>,
        /// The token of n8n's instance-level MCP server.
        #[variables("N8N_MCP_TOKEN")]
        #[read_by("workflow-ctl")]
        mcp_token: Option<Secret>,
        /// A private CA, or the server's self-signed certificate.
        ca_file: Option<String>,
        /// Headers for webhooks that need authentication, by the workflow's name or id.
        webhook_headers: WebhookHeaders,
    }
}

/// The headers for each workflow, by its name or id.
#[derive(Default)]
struct WebhookHeaders(BTreeMap<String, Headers>);

impl<'de> Deserialize<'de> for WebhookHeaders {
    fn deserialize<D: serde::Deserializer<'de>>(tables: D) -> Result<Self, D::Error> {
        // Serde's own message would quote a secret that stands where a table should.
        let expected = "expected \"WORKFLOW\" = { HEADER = \"VALUE\" }";
        Deserialize::deserialize(tables).map(Self).map_err(|_| serde::de::Error::custom(expected))
    }
}

impl SettingValue for WebhookHeaders {
    const IS_SECRET: bool = true;

    fn type_name() -> String {
        "table of secrets".into()
    }
}

/// The n8n of the settings.
pub struct N8n {
    api: Client,
    terms: ClientOptions,
    key: Secret,
    mcp_token: Option<Secret>,
    webhook_headers: BTreeMap<String, Headers>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    data: Vec<T>,
    next_cursor: Option<String>,
}

pub(crate) fn locate(settings: &Settings) -> Result<ResolvedAddress> {
    let table: N8nSettings = settings.get()?;
    ADDRESS.locate(settings, table.url, table.ca_file)
}

fn key(settings: &Settings) -> Result<Option<Secret>> {
    Ok(settings.get::<N8nSettings>()?.api_key)
}

impl N8n {
    /// Whether the user has given a key, and so means to use n8n.
    pub fn has_key(settings: &Settings) -> Result<bool> {
        Ok(key(settings)?.is_some())
    }

    /// A client that has not connected yet.
    pub fn new(settings: &Settings) -> Result<Self> {
        let key = key(settings)?.ok_or_else(|| Kind::Usage.error("no API key for n8n is set").hint(KEY_HINT))?;
        let api = Client::new(ADDRESS.require(locate(settings)?)?).with_header(KEY_HEADER, key.expose())?;
        let N8nSettings { mcp_token, webhook_headers: WebhookHeaders(webhook_headers), .. } = settings.get()?;
        Ok(Self { api, terms: ClientOptions::default(), key, mcp_token, webhook_headers })
    }

    /// A client for a wait that is to be over at `end`, even if n8n hangs.
    pub fn until(&self, end: Instant) -> Result<Self> {
        let terms = ClientOptions { deadline: Some(wait::cutoff(end)), ..ClientOptions::default() };
        let api =
            Client::with_options(self.endpoint().clone(), terms.clone()).with_header(KEY_HEADER, self.key.expose())?;
        let (key, mcp_token, webhook_headers) =
            (self.key.clone(), self.mcp_token.clone(), self.webhook_headers.clone());
        Ok(Self { api, terms, key, mcp_token, webhook_headers })
    }

    fn endpoint(&self) -> &Endpoint {
        self.api.endpoint()
    }

    /// Reads the public API; `None` if n8n itself says that there is no such thing. It does not name the
    /// scope that a key lacks, so the caller does.
    fn get(&self, path: &str, scope: &str) -> Result<Option<Response>> {
        let reply = ADDRESS.get(&self.api, &format!("/api/v1{path}"))?;
        let is_its_own = || reply::message(&reply).is_some();
        match reply.status {
            401 => Err(self.endpoint().unreachable("it refused the API key").hint(KEY_HINT)),
            403 if is_its_own() => Err(Kind::Unreachable
                .error(format!("the n8n API key lacks the scope {scope}"))
                .hint(format!("give the key {scope}, in n8n under Settings > n8n API"))),
            404 if is_its_own() => Ok(None),
            404 => Err(reply::wrong_service(self.endpoint(), "HTTP 404")
                .hint("n8n may be starting or have its public API switched off; else check the address")),
            _ => Ok(Some(reply)),
        }
    }

    fn decode<T: DeserializeOwned>(&self, reply: &Response) -> Result<T> {
        reply::decode(self.endpoint(), reply).map_err(|error| reply::without(&self.key, error))
    }

    /// The first `limit` rows at `path`, which ends in `?` or `&`.
    fn pages<T: DeserializeOwned>(&self, path: &str, scope: &str, limit: usize) -> Result<PartialList<T>> {
        let (limit, mut rows, mut cursor) = (limit.clamp(1, MOST_ROWS), Vec::new(), String::new());
        loop {
            let reply = self.get(&format!("{path}limit={}{cursor}", limit.min(PAGE_SIZE)), scope)?;
            let page: Page<T> =
                self.decode(&reply.ok_or_else(|| reply::wrong_service(self.endpoint(), "HTTP 404"))?)?;
            let next = page.next_cursor.filter(|_| !page.data.is_empty());
            rows.extend(page.data);
            match next {
                Some(next) if rows.len() < limit => cursor = format!("&cursor={}", escape(&next)),
                _ => return Ok(PartialList::first(rows, limit, next.is_some())),
            }
        }
    }

    /// A workflow's own words, without any secret of ours that it has repeated.
    fn without_secrets(&self, text: &str) -> String {
        let headers = self.webhook_headers.values().flat_map(Headers::values);
        reply::without_secrets(text, headers.chain([&self.key]).chain(&self.mcp_token))
    }
}

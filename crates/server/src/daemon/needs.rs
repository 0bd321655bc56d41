//! The settings that a shell has in its environment, and a daemon may not.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hass::config::Server;
use kit::env::Env;
use kit::secret::REDACTED;
use kit::settings::{self, OWN_FILE, Settings};
use kit::{Kind, Result, store};
use serde_json::Value;

/// A variable that overrides a key of the settings file.
struct Variable {
    name: &'static str,
    table: &'static str,
    key: &'static str,
    /// The tools whose jobs read it.
    tools: &'static [&'static str],
}

const OF_THE_HOUSE: &[&str] =
    &["ha-ctl", "routine-ctl", "music-ctl", "calendar-ctl", "schedule-ctl", "monitor-ctl", "agent-ctl"];
const ASSISTANT: &[&str] = &["agent-ctl"];

/// Of two for one key, the later comes first.
#[rustfmt::skip]
const VARIABLES: &[Variable] = &[
    Variable { name: "HA_URL", table: "server", key: "url", tools: OF_THE_HOUSE },
    Variable { name: "HASS_TOKEN", table: "server", key: "token", tools: OF_THE_HOUSE },
    Variable { name: "HA_TOKEN", table: "server", key: "token", tools: OF_THE_HOUSE },
    Variable { name: "N8N_URL", table: "n8n", key: "url", tools: &["workflow-ctl", "monitor-ctl"] },
    Variable { name: "N8N_API_KEY", table: "n8n", key: "api_key", tools: &["workflow-ctl"] },
    Variable { name: "N8N_MCP_TOKEN", table: "n8n", key: "mcp_token", tools: &["workflow-ctl"] },
    Variable { name: "GITEA_URL", table: "gitea", key: "url", tools: &["gitea-ctl", "monitor-ctl"] },
    Variable { name: "GITEA_TOKEN", table: "gitea", key: "token", tools: &["gitea-ctl"] },
    Variable { name: "GAZE_URL", table: "gaze", key: "url", tools: &["gaze-ctl"] },
    Variable { name: "GAZE_API_KEY", table: "gaze", key: "api_key", tools: &["gaze-ctl"] },
    Variable { name: "HOMEAI_COMFYUI_URL", table: "gaze", key: "comfyui_url", tools: &["gaze-ctl"] },
    Variable { name: "HOMEAI_VTUBE_URL", table: "vtube", key: "url", tools: &["vtube-ctl"] },
    Variable { name: "OLLAMA_HOST", table: "ollama", key: "url", tools: &["monitor-ctl", "memory-ctl", "agent-ctl"] },
    Variable { name: "ANTHROPIC_BASE_URL", table: "anthropic", key: "url", tools: ASSISTANT },
    Variable { name: "ANTHROPIC_API_KEY", table: "anthropic", key: "api_key", tools: ASSISTANT },
    Variable { name: "OPENAI_BASE_URL", table: "openai", key: "url", tools: ASSISTANT },
    Variable { name: "OPENAI_API_KEY", table: "openai", key: "api_key", tools: ASSISTANT },
    Variable { name: "SLACK_API_URL", table: "slack", key: "url", tools: ASSISTANT },
    Variable { name: "SLACK_BOT_TOKEN", table: "slack", key: "bot_token", tools: ASSISTANT },
    Variable { name: "SLACK_APP_TOKEN", table: "slack", key: "app_token", tools: &[] },
    Variable { name: "HOMEAI_BRIDGE_TOKEN", table: "bridge", key: "token", tools: &[] },
    Variable { name: "OPENCLAW_GATEWAY_TOKEN", table: "bridge", key: "openclaw_token", tools: &[] },
];

/// Variables that name files and folders. A service is given these as they are.
pub(super) const PATHS: [&str; 4] = ["HA_CTL_CONFIG", "HOMEAI_DATA_DIR", "HOMEAI_MODEL_DIR", "SSL_CERT_FILE"];

impl Variable {
    fn is_secret(&self) -> bool {
        !self.key.ends_with("url")
    }

    /// The value of its key that is in force, from any variable or the file.
    fn in_force(&self, settings: &Settings) -> Result<Option<String>> {
        if self.table == "server" {
            let server = Server::load(settings)?;
            let url = server.endpoint.map(|endpoint| endpoint.url.to_string());
            return Ok(if self.is_secret() { server.token.map(|_| REDACTED.into()) } else { url });
        }
        let in_file = settings.get::<Value>(self.table)?[self.key].as_str().map(str::to_owned);
        Ok(settings.text(&[self.name], in_file).map(|value| if self.is_secret() { REDACTED.into() } else { value }))
    }
}

/// What a daemon may tell of its environment.
pub(super) fn outline(env: &Env) -> BTreeMap<String, String> {
    let settings = VARIABLES.iter().filter_map(|variable| {
        Some((
            variable.name,
            if variable.is_secret() { env.var(variable.name).and(Some(REDACTED))? } else { env.var(variable.name)? }
                .to_owned(),
        ))
    });
    settings.chain(paths(env)).map(|(name, value)| (name.to_owned(), value)).collect()
}

/// Those of [`PATHS`] that are set, made absolute.
pub(super) fn paths(env: &Env) -> impl Iterator<Item = (&'static str, String)> {
    PATHS
        .into_iter()
        .filter_map(|name| Some((name, std::path::absolute(env.expand(env.var(name)?)).ok()?.display().to_string())))
}

/// Fails unless a daemon in `env` would find, for `tools`, the settings that are ours.
pub(super) fn compare(ours: &Settings, env: Env, tools: &[&str]) -> Result<()> {
    let refusal = |problem: String| {
        let remedy = "run `homeai daemon install`, which saves these to the settings file, or `homeai daemon stop` and add it again";
        Err(Kind::Usage.error(format!("the daemon that would run this {problem}. Nothing was added")).hint(remedy))
    };
    let theirs = Settings::load(env)?;
    let file = |settings: &Settings| settings.files().first().and_then(|file| file.path().canonicalize().ok());
    if file(ours) != file(&theirs) {
        return refusal("reads another settings file".into());
    }
    for variable in VARIABLES.iter().rev().filter(|variable| variable.tools.iter().any(|tool| tools.contains(tool))) {
        match (variable.in_force(ours)?, variable.in_force(&theirs)?) {
            (Some(_), None) => return refusal(format!("lacks {}", variable.name)),
            (Some(ours), Some(theirs)) if ours != theirs => return refusal(format!("has another {}", variable.name)),
            _ => {}
        }
    }
    Ok(())
}

/// Writes the variables that are set into the settings file in force. Returns the file and the names that were new to it.
pub fn save_variables(settings: &Settings) -> Result<(PathBuf, Vec<&'static str>)> {
    let env = settings.env();
    let path = settings.files().first().map_or_else(|| env.home().join(OWN_FILE), |file| file.path().to_owned());
    let _lock = store::lock(&path)?;
    let (mut document, mut saved) = (settings::document(&path)?, Vec::new());
    for Variable { name, table, key, .. } in VARIABLES {
        let written = document.get(table).and_then(|table| table.get(key)?.as_str());
        if let Some(value) = env.var(name).filter(|value| Some(*value) != written) {
            document.entry(table).or_insert_with(toml_edit::table)[key] = toml_edit::value(value);
            saved.push(*name);
        }
    }
    if !saved.is_empty() {
        store::replace(&path, document.to_string().as_bytes())?;
    }
    Ok((path, saved))
}

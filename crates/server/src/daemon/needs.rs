//! The settings that a shell has in its environment, and a daemon may not.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hass::config::Server;
use kit::env::Env;
use kit::secret::REDACTED;
use kit::settings::{self, OWN_FILE, Setting, Settings};
use kit::{Kind, Result, store};

/// Variables that name files and folders. A service is given these as they are.
pub(super) const PATHS: [&str; 4] = ["HA_CTL_CONFIG", "HOMEAI_DATA_DIR", "HOMEAI_MODEL_DIR", "SSL_CERT_FILE"];

/// The value of a setting that is in force, with a placeholder for a secret.
fn in_force(setting: &Setting, settings: &Settings) -> Result<Option<String>> {
    // The house's token may also come from a file of its own, and its address has several spellings.
    if setting.table == "server" {
        let server = Server::load(settings)?;
        let url = server.endpoint.map(|endpoint| endpoint.url.to_string());
        return Ok(if setting.is_secret { server.token.map(|_| REDACTED.into()) } else { url });
    }
    Ok(settings.text(setting).map(|value| redacted(setting, value)))
}

fn redacted(setting: &Setting, value: &str) -> String {
    if setting.is_secret { REDACTED.into() } else { value.into() }
}

/// What a daemon may tell of its environment.
pub(super) fn outline(env: &Env) -> BTreeMap<String, String> {
    let mut variables: BTreeMap<_, _> = paths(env).map(|(name, path)| (name.to_owned(), path)).collect();
    for setting in settings::all() {
        for &name in setting.variables {
            variables.extend(env.var(name).map(|value| (name.to_owned(), redacted(setting, value))));
        }
    }
    variables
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
    for setting in settings::all().rev().filter(|setting| setting.read_by.iter().any(|tool| tools.contains(tool))) {
        let Some(variable) = setting.variables.first() else { continue };
        match (in_force(setting, ours)?, in_force(setting, &theirs)?) {
            (Some(_), None) => return refusal(format!("lacks {variable}")),
            (Some(ours), Some(theirs)) if ours != theirs => return refusal(format!("has another {variable}")),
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
    for setting @ Setting { table, key, .. } in settings::all() {
        let written = document.get(table).and_then(|table| table.get(key)?.as_str());
        if let Some((name, value)) = settings.variable(setting).filter(|(_, value)| Some(*value) != written) {
            document.entry(table).or_insert_with(toml_edit::table)[key] = toml_edit::value(value);
            saved.push(name);
        }
    }
    if !saved.is_empty() {
        store::replace(&path, document.to_string().as_bytes())?;
    }
    Ok((path, saved))
}

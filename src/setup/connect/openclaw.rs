//! The plugin, and the settings without which OpenClaw would send text out behind its back.

use std::path::Path;

use command::Context;
use kit::{Kind, Result};
use modes::ModelIds;
use serde_json::{Value, json};

use super::document::Setting;
use super::wanted::{THE_HOUSE, Wanted};

const ID: &str = "homeai";
const PLUGIN: [(&str, &str); 3] = [
    ("index.js", include_str!("../../../plugins/openclaw/index.js")),
    ("openclaw.plugin.json", include_str!("../../../plugins/openclaw/openclaw.plugin.json")),
    ("package.json", include_str!("../../../plugins/openclaw/package.json")),
];
const CAN_READ: [&str; 3] = [
    THE_HOUSE,
    "The local model: all memories and notes. In private mode, no other model gets a turn.",
    "A cloud model, if mode-ctl allows one: its own conversation, the character, and general memories that are not \
     sensitive. The rest is withheld, but a shell that is set on it can open the files.",
];

/// Where an agent may name a model besides its own: for titles and recaps, timed turns, summaries and subagents.
const SIDE_MODELS: [&[&str]; 5] = [
    &["utilityModel"],
    &["heartbeat", "model"],
    &["compaction", "model"],
    &["compaction", "memoryFlush", "model"],
    &["subagents", "model"],
];

pub fn wanted(folder: &Path, now: &Value, context: &mut Context) -> Result<Wanted> {
    check_compatible(now)?;
    let local = ModelIds::load(context.settings()?)?.local().to_owned();
    let entry = |keys: &[&str], value: Value| Setting::value(&[&["plugins", "entries", ID], keys].concat(), value);
    let mut settings = vec![
        Setting::member(&["plugins", "load", "paths"], folder.to_string_lossy()),
        entry(&["enabled"], true.into()),
        // Without this the plugin shows as loaded, and its routing and its gate are dropped.
        entry(&["hooks", "allowConversationAccess"], true.into()),
        entry(&["config", "program"], crate::programs::binary()?.to_string_lossy().into()),
    ];
    if now["plugins"]["allow"].as_array().is_some_and(|allowed| !allowed.is_empty()) {
        settings.push(Setting::member(&["plugins", "allow"], ID));
    }
    settings.extend(staying_local(now, &local));
    let mut notes = vec!["restart OpenClaw's gateway, so that it loads the plugin".to_owned()];
    if now["models"]["providers"]["ollama"].is_null() {
        notes.push(format!("turns fail until OpenClaw knows {local}; add Ollama with `openclaw onboard`"));
    }
    if now.to_string().contains("\"$include\"") {
        notes.push(
            "files named by $include were not read; see that they name no cloud fallback or utility model".into(),
        );
    }
    let others = other_models(now, &[], &settings, &local);
    if !others.is_empty() {
        notes.push(format!("these stay as they are, and may be called even in private mode: {}", others.join(", ")));
    }
    let files = PLUGIN.map(|(name, text)| (folder.join(name), text));
    Ok(Wanted { files: files.into(), settings, can_read: CAN_READ.into(), notes })
}

/// For an OpenClaw that has a key, and none of the daemon's files.
pub fn without_plugin() -> Wanted {
    let notes = [
        "restart OpenClaw's gateway, so that its commands get the key",
        "without homeai's plugin, OpenClaw chooses its own model, whatever mode-ctl says",
    ];
    Wanted { notes: notes.map(String::from).into(), ..Wanted::default() }
}

/// Refuses settings under which the promise of private mode could not be kept.
fn check_compatible(now: &Value) -> Result<()> {
    let is_denied = now["plugins"]["deny"].as_array().is_some_and(|denied| denied.contains(&ID.into()));
    let fault = if now["plugins"]["enabled"] == false || is_denied {
        "plugins.enabled or plugins.deny keeps OpenClaw from loading the plugin"
    } else if now["models"]["providers"]["ollama"]["baseUrl"].as_str().is_some_and(|url| url.contains("ollama.com")) {
        "OpenClaw's provider `ollama` leads to ollama.com, so the local model would not be local"
    } else {
        return Ok(());
    };
    Err(Kind::Failed.error(fault).hint("change that in openclaw.json, then run this again"))
}

/// What OpenClaw does without asking a plugin, or when none loads, must stay in the home as well.
fn staying_local(now: &Value, local: &str) -> Vec<Setting> {
    let agents = now["agents"]["entries"].as_object().into_iter().flatten();
    let agents = agents.map(|(id, agent)| (vec!["agents", "entries", id.as_str()], agent));
    // The older form, which OpenClaw still reads.
    let listed = now["agents"]["list"].as_array().into_iter().flatten();
    let listed = listed.filter_map(|agent| Some((vec!["agents", "list", agent["id"].as_str()?], agent)));
    let mut settings = Vec::new();
    for (place, agent) in
        [(vec!["agents", "defaults"], &now["agents"]["defaults"])].into_iter().chain(agents).chain(listed)
    {
        for keys in [&["model"][..]].into_iter().chain(SIDE_MODELS) {
            let model = keys.iter().fold(agent, |value, key| &value[key]);
            let is_main = place[1] == "defaults" && keys == ["model"];
            let mut set = |last: &[&str], value| settings.push(Setting::value(&[&place, keys, last].concat(), value));
            match model {
                // It is inherited, or switched off.
                _ if !is_main && (model.is_null() || model == "") => {}
                Value::String(_) => set(&[], json!(local)),
                _ => set(&["primary"], json!(local)),
            }
            if model["fallbacks"].is_array() {
                set(&["fallbacks"], json!([]));
            }
        }
    }
    // OpenClaw has OpenAI embed its own memory files by default.
    if !matches!(now["memory"]["search"]["provider"].as_str(), Some("local" | "ollama")) {
        settings.push(Setting::value(&["memory", "search", "provider"], "none"));
    }
    // By default a message joins the running turn, on whatever model that has.
    if !matches!(now["messages"]["queue"]["mode"].as_str(), Some("collect" | "interrupt")) {
        settings.push(Setting::value(&["messages", "queue", "mode"], "followup"));
    }
    settings
}

/// Each setting under `place` that names a model other than the local one, and that `settings` leave alone.
fn other_models(value: &Value, place: &[String], settings: &[Setting], local: &str) -> Vec<String> {
    let below = |key: String, value| other_models(value, &[place, &[key]].concat(), settings, local);
    let is_choice = |key: &&String| !matches!(key.as_str(), "primary" | "fallbacks") && key.parse::<usize>().is_err();
    let names_model = place.iter().rfind(is_choice).is_some_and(|key| key == "model" || key.ends_with("Model"));
    match value {
        _ if settings.iter().any(|setting| setting.keys == place) => Vec::new(),
        Value::Object(fields) => fields.iter().flat_map(|(key, value)| below(key.clone(), value)).collect(),
        Value::Array(members) => {
            let key = |index: usize| members[index]["id"].as_str().map_or_else(|| index.to_string(), str::to_owned);
            members.iter().enumerate().flat_map(|(index, member)| below(key(index), member)).collect()
        }
        Value::String(model) if names_model && model != local && !model.is_empty() => {
            vec![format!("{} ({model})", place.join("."))]
        }
        _ => Vec::new(),
    }
}

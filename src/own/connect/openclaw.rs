//! The plugin, and the settings without which OpenClaw would send text out behind its back.

use kit::{Kind, Result};
use modes::ModelIds;
use serde_json::{Value, json};
use tools::Context;

use super::document::{Document, Setting};
use super::runtime::{Runtime, THE_HOUSE, Wanted};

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

pub fn wanted(runtime: &Runtime, context: &mut Context) -> Result<Wanted> {
    let now = runtime.settings.as_deref().map(Document::read).transpose()?.map(|file| file.value()).unwrap_or_default();
    require_fit(&now)?;
    let local = ModelIds::load(context.settings()?)?.local().to_owned();
    let folder = runtime.plugin();
    let entry = |keys: &[&str], value: Value| Setting::value(&[&["plugins", "entries", ID], keys].concat(), value);
    let mut settings = vec![
        Setting::member(&["plugins", "load", "paths"], folder.to_string_lossy()),
        entry(&["enabled"], true.into()),
        // Without this the plugin shows as loaded, and its routing and its gate are dropped.
        entry(&["hooks", "allowConversationAccess"], true.into()),
        entry(&["config", "program"], crate::own::binary()?.to_string_lossy().into()),
    ];
    if now["plugins"]["allow"].as_array().is_some_and(|allowed| !allowed.is_empty()) {
        settings.push(Setting::member(&["plugins", "allow"], ID));
    }
    settings.extend(staying_local(&now, &local));
    let mut notes = vec!["restart OpenClaw's gateway, so that it loads the plugin".to_owned()];
    if now["models"]["providers"]["ollama"].is_null() {
        notes.push(format!("turns fail until OpenClaw knows {local}; add Ollama with `openclaw onboard`"));
    }
    if now.to_string().contains("\"$include\"") {
        notes.push(
            "files named by $include were not read; see that they name no cloud fallback or utility model".into(),
        );
    }
    let files = PLUGIN.map(|(name, text)| (folder.join(name), text));
    Ok(Wanted { files: files.into(), settings, can_read: CAN_READ.into(), notes })
}

/// Refuses settings under which the promise of private mode could not be kept.
fn require_fit(now: &Value) -> Result<()> {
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
    let is_local = |model: &Value| model.as_str().is_some_and(|model| model == local || model.is_empty());
    let mut settings = Vec::new();
    for (place, agent) in [(vec!["agents", "defaults"], &now["agents"]["defaults"])].into_iter().chain(agents) {
        let mut set = |keys: &[&str], value| settings.push(Setting::value(&[&place, keys].concat(), value));
        match &agent["model"] {
            Value::Null if place[1] == "entries" => {}
            Value::String(_) => set(&["model"], json!(local)),
            _ => set(&["model", "primary"], json!(local)),
        }
        if agent["model"]["fallbacks"].is_array() {
            set(&["model", "fallbacks"], json!([]));
        }
        // Titles and recaps.
        let utility = &agent["utilityModel"];
        if utility.is_string() {
            set(&["utilityModel"], if is_local(utility) { utility.clone() } else { json!(local) });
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

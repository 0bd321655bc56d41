//! `homeai connect home-assistant`: the bridge as a conversation agent, and a voice pipeline that uses it.
//!
//! Home Assistant's llama.cpp integration talks to any OpenAI-style server, sends a key, and can ask a follow-up question.
//! These are changes to the server's set-up that move no device, and only its owner can make them.

use std::net::{SocketAddr, UdpSocket};

use agent::channels::bridge::{self, ASSIST_PROMPT, MODEL};
use command::Context;
use hass::config::Server;
use kit::{Error, Kind, Result};
use net::{Client, Endpoint, Method, Url, WebSocket};
use serde_json::{Value, json};

use super::plan::Change;

/// What `connect` and `disconnect` call it.
pub(super) const NAME: &str = "home-assistant";

const INTEGRATION: &str = "llama_cpp";
const ENTRIES: &str = "/api/config/config_entries";
/// What a new pipeline takes over from the preferred one, so that it hears and speaks the same way.
const VOICE_FIELDS: [&str; 8] = [
    "language",
    "stt_engine",
    "stt_language",
    "tts_engine",
    "tts_language",
    "tts_voice",
    "wake_word_entity",
    "wake_word_id",
];

/// Sets up the agent and its pipeline. `url` is where Home Assistant reaches the bridge.
pub(super) fn connect(url: Option<&str>, is_dry_run: bool, context: &mut Context) -> Result<Vec<Change>> {
    let (address, token) = bridge::address_and_token(context.settings()?)?;
    let mut admin = Admin::log_in(context)?;
    let url = match url {
        Some(url) => Url::parse(url)?.without("/v1"),
        None => bridge_url(address, admin.rest.endpoint())?,
    };
    let base_url = format!("{}/v1", url.to_string().trim_end_matches('/'));
    let (mut changes, pipelines) = (Vec::new(), admin.ask(json!({"type": "assist_pipeline/pipeline/list"}))?);

    let known = admin.our_agent()?;
    let is_current = known.as_ref().is_some_and(|agent| agent.title == base_url && agent.is_loaded);
    let mut entity = String::new();
    if is_dry_run {
        changes.extend((!is_current).then(|| change("add", "conversation agent", &base_url)));
        entity = known.map(|agent| admin.entity_of(&agent)).transpose()?.unwrap_or_default();
    } else {
        // An agent that cannot be configured has an old token, and is replaced like one with an old address.
        if let Some(agent) = known.as_ref().filter(|agent| is_current && admin.configure(agent).is_ok()) {
            entity = admin.entity_of(agent)?;
        }
        if entity.is_empty() {
            if let Some(agent) = known.as_ref().filter(|agent| agent.title == base_url) {
                admin.remove(agent)?;
            }
            let agent = admin.add_agent(&base_url, token.as_ref().map(|token| token.expose()))?;
            known.filter(|old| old.title != base_url).map(|old| admin.remove(&old)).transpose()?;
            entity = admin.entity_of(&agent)?;
            changes.push(change("add", "conversation agent", &format!("{entity}, at {base_url}")));
        }
    }

    let ours = our_pipeline(&pipelines);
    let is_ready = ours.is_some_and(|it| it["conversation_engine"] == entity && it["prefer_local_intents"] != true);
    if !is_ready {
        let preferred = listed(&pipelines["pipelines"]).find(|it| it["id"] == pipelines["preferred_pipeline"]);
        let mut command = json!({
            "type": "assist_pipeline/pipeline/create", "name": MODEL, "conversation_engine": entity,
            "conversation_language": "*", "prefer_local_intents": false,
        });
        for field in VOICE_FIELDS {
            command[field] = ours.or(preferred).map_or(Value::Null, |pipeline| pipeline[field].clone());
        }
        if let Some(pipeline) = ours {
            (command["type"], command["pipeline_id"]) =
                ("assist_pipeline/pipeline/update".into(), pipeline["id"].clone());
        }
        if !is_dry_run {
            admin.ask(command)?;
        }
        changes.push(change(if ours.is_some() { "update" } else { "add" }, "voice pipeline", MODEL));
    }
    if ours.is_none_or(|pipeline| pipeline["id"] != pipelines["preferred_pipeline"]) {
        context.note("to use it, pick the assistant homeai for a satellite, or make it the preferred one under Settings > Voice assistants");
    }
    Ok(changes)
}

/// Removes what [`connect`] has set up.
pub(super) fn disconnect(is_dry_run: bool, context: &mut Context) -> Result<Vec<Change>> {
    let mut admin = Admin::log_in(context)?;
    let (mut changes, pipelines) = (Vec::new(), admin.ask(json!({"type": "assist_pipeline/pipeline/list"}))?);
    if let Some(pipeline) = our_pipeline(&pipelines) {
        if pipeline["id"] == pipelines["preferred_pipeline"] {
            return Err(Kind::Usage
                .error("the assistant homeai is the preferred one, which Home Assistant does not let go")
                .hint("prefer another under Settings > Voice assistants, and run this again"));
        }
        if !is_dry_run {
            admin.ask(json!({"type": "assist_pipeline/pipeline/delete", "pipeline_id": pipeline["id"]}))?;
        }
        changes.push(change("remove", "voice pipeline", MODEL));
    }
    if let Some(agent) = admin.our_agent()? {
        if !is_dry_run {
            admin.remove(&agent)?;
        }
        changes.push(change("remove", "conversation agent", &agent.title));
    }
    Ok(changes)
}

fn change(action: &'static str, what: &str, detail: &str) -> Change {
    Change { action, file: "Home Assistant".into(), detail: format!("{what}: {detail}") }
}

fn listed(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn our_pipeline(pipelines: &Value) -> Option<&Value> {
    listed(&pipelines["pipelines"]).find(|pipeline| pipeline["name"] == MODEL)
}

/// The address at which the house reaches a bridge that listens on `address`.
fn bridge_url(mut address: SocketAddr, house: &Endpoint) -> Result<Url> {
    if address.ip().is_loopback() && !house.url.is_loopback() {
        return Err(Kind::Usage
            .error("the bridge listens only on loopback, where a Home Assistant on another machine cannot reach it")
            .hint("set `host = \"0.0.0.0\"` and a `token` under [bridge], and restart it; or give --url"));
    }
    if address.ip().is_unspecified() {
        // Connecting a UDP socket sends nothing, and shows which of our addresses leads to the house.
        let route = UdpSocket::bind((address.ip(), 0)).and_then(|socket| {
            socket.connect((house.url.host(), house.url.port()))?;
            socket.local_addr()
        });
        let unknown =
            |error| Kind::Failed.error(format!("this machine's address is not known: {error}")).hint("give --url");
        address.set_ip(route.map_err(unknown)?.ip());
    }
    Url::parse(&format!("http://{address}"))
}

/// Our conversation agent: a config entry, which is titled by its address, and its one subentry.
struct Agent {
    entry: String,
    subentry: String,
    title: String,
    is_loaded: bool,
}

/// Home Assistant's APIs for its own set-up.
struct Admin {
    rest: Client,
    socket: WebSocket,
    last_id: u64,
}

impl Admin {
    fn log_in(context: &mut Context) -> Result<Self> {
        if !context.with_facts(|facts| Ok(facts.is_admin()))? {
            return Err(Kind::Blocked.error("only an administrator's token can set up a conversation agent"));
        }
        let (endpoint, token) = Server::load(context.settings()?)?.complete()?;
        let socket = WebSocket::open(&endpoint, "/api/websocket", endpoint.deadline());
        let mut socket = socket.map_err(|_| endpoint.unreachable("it did not open a WebSocket"))?;
        let login = json!({"type": "auth", "access_token": token.expose()});
        socket.queue(login.to_string()).map_err(|error| endpoint.lost(&error))?;
        let rest = Client::new(endpoint).with_header("authorization", &format!("Bearer {}", token.expose()))?;
        Ok(Self { rest, socket, last_id: 0 })
    }

    /// Sends a WebSocket command, and returns its result.
    fn ask(&mut self, mut command: Value) -> Result<Value> {
        let endpoint = self.rest.endpoint();
        self.last_id += 1;
        command["id"] = self.last_id.into();
        self.socket.set_deadline(endpoint.deadline());
        self.socket.queue(command.to_string()).map_err(|error| endpoint.lost(&error))?;
        loop {
            let text = self.socket.receive().map_err(|error| endpoint.lost(&error))?;
            let mut reply: Value = serde_json::from_str(&text).unwrap_or_default();
            match (reply["id"] == self.last_id, reply["success"] == true) {
                (false, _) => {}
                (true, true) => return Ok(reply["result"].take()),
                (true, false) if reply["error"]["code"] == "unknown_command" => {
                    let error = Kind::Failed.error("Home Assistant has no voice pipelines");
                    return Err(error.hint("add `assist_pipeline:` or `default_config:` to its configuration.yaml"));
                }
                (true, false) => return Err(refused(&reply["error"]["message"])),
            }
        }
    }

    fn our_agent(&mut self) -> Result<Option<Agent>> {
        let entries = self.ask(json!({"type": "config_entries/get", "domain": INTEGRATION}))?;
        for entry in listed(&entries) {
            if let Some(agent) = self.agent_of(entry)? {
                return Ok(Some(agent));
            }
        }
        Ok(None)
    }

    /// The agent of a config entry, if it uses our model.
    fn agent_of(&mut self, entry: &Value) -> Result<Option<Agent>> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let subentries = self.ask(json!({"type": "config_entries/subentries/list", "entry_id": entry["entry_id"]}))?;
        let ours = listed(&subentries).find(|subentry| text(&subentry["title"]).eq_ignore_ascii_case(MODEL));
        Ok(ours.map(|subentry| Agent {
            entry: text(&entry["entry_id"]),
            subentry: text(&subentry["subentry_id"]),
            title: text(&entry["title"]),
            is_loaded: entry["state"] == "loaded",
        }))
    }

    fn entity_of(&mut self, agent: &Agent) -> Result<String> {
        let entries = self.ask(json!({"type": "config/entity_registry/list"}))?;
        let entry = listed(&entries).find(|entry| entry["config_subentry_id"] == agent.subentry);
        let entity = entry.and_then(|entry| entry["entity_id"].as_str()).map(str::to_owned);
        entity.ok_or_else(|| Kind::Failed.error("Home Assistant has made no entity for the agent").hint("see its log"))
    }

    fn add_agent(&mut self, base_url: &str, token: Option<&str>) -> Result<Agent> {
        let mut server = json!({"base_url": base_url});
        if let Some(token) = token {
            server["api_key"] = token.into();
        }
        let forms = [server, json!({"chat_model": MODEL})];
        let created =
            self.fill_in("flow", json!({"handler": INTEGRATION}), &forms).map_err(|error| error.about(base_url))?;
        let agent = self.agent_of(&created["result"])?.ok_or_else(|| refused(&created["reason"]))?;
        self.configure(&agent)?;
        Ok(agent)
    }

    /// Gives the agent our prompt, and takes Assist's own tools away.
    fn configure(&self, agent: &Agent) -> Result<()> {
        let start = json!({"handler": [agent.entry, "conversation"], "subentry_id": agent.subentry});
        let options = json!({"prompt": ASSIST_PROMPT, "llm_hass_api": [], "chat_model": MODEL, "recommended": true});
        self.fill_in("subentries/flow", start, &[options]).map(drop)
    }

    fn remove(&self, agent: &Agent) -> Result<()> {
        let reply = self.rest.send_bare(Method::DELETE, &format!("{ENTRIES}/entry/{}", agent.entry))?;
        if reply.status == 200 { Ok(()) } else { Err(refused(&reply.status.into())) }
    }

    /// Starts a flow, submits its forms in order, and returns how it ended.
    fn fill_in(&self, flows: &str, start: Value, forms: &[Value]) -> Result<Value> {
        let post = |path: &str, body: &Value| -> Result<Value> {
            let reply = self.rest.send(Method::POST, path, body)?;
            match reply.status {
                200 => Ok(reply.json().unwrap_or_default()),
                404 => Err(Kind::Failed
                    .error("this Home Assistant cannot load the llama.cpp integration, through which it reaches the bridge")
                    .hint("update Home Assistant; 2026.11 has it")),
                _ => Err(refused(&reply.json::<Value>().unwrap_or_default()["message"])),
            }
        };
        let mut step = post(&format!("{ENTRIES}/{flows}"), &start)?;
        let path = format!("{ENTRIES}/{flows}/{}", step["flow_id"].as_str().unwrap_or_default());
        for form in forms {
            if step["type"] != "form" {
                return Err(refused(&step["reason"]));
            }
            step = post(&path, form)?;
            if let Some(problem) = step["errors"]["base"].as_str() {
                self.rest.send_bare(Method::DELETE, &path)?;
                return Err(Kind::Unreachable
                    .error(format!("Home Assistant cannot use the bridge ({})", problem.replace('_', " ")))
                    .hint("start it with `agent-ctl serve`, or with the daemon; if Home Assistant reaches it at another address, give --url"));
            }
        }
        Ok(step)
    }
}

fn refused(reason: &Value) -> Error {
    Kind::Failed.error(format!("Home Assistant refused: {reason}"))
}

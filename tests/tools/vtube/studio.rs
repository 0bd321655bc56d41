//! A stand-in for VTube Studio, written from its published API.

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use tungstenite::Message;

use crate::support::serve;

/// Name, type, file and id.
const HOTKEYS: &[[&str; 4]] = &[
    ["Smile", "ToggleExpression", "smile.exp3.json", "id-smile"],
    ["Wave", "TriggerAnimation", "wave.motion3.json", "id-wave"],
    ["Spin", "TriggerAnimation", "left.motion3.json", "id-left"],
    ["Spin", "TriggerAnimation", "right.motion3.json", "id-right"],
    ["Props\u{1b}[2J", "ToggleItemScene", "props", "id-props"],
];
const EXPRESSIONS: &[&str] = &["smile", "tears", "hat"];
pub const TOKEN: &str = "granted-s3cret";

/// How it answers one kind of request, instead of properly.
#[derive(Clone)]
pub enum Quirk {
    Error(u32),
    HangUp,
    Silence,
    /// Says yes and does nothing.
    Ignore,
    Text(&'static str),
    Data(Value),
}

#[derive(Default)]
pub struct World {
    /// The token that works.
    pub token: Option<&'static str>,
    pub has_no_model: bool,
    /// The files of the expressions that are on.
    pub active: Vec<String>,
    pub quirk: Option<(&'static str, Quirk)>,
    requests: Vec<Value>,
}

pub struct Studio {
    pub url: String,
    world: Arc<Mutex<World>>,
}

impl Studio {
    pub fn start() -> Self {
        let world = Arc::<Mutex<World>>::default();
        let shared = world.clone();
        let port = serve(move |stream| {
            stream.set_nodelay(true).unwrap();
            let (mut socket, mut is_in) = (tungstenite::accept(stream).unwrap(), false);
            while let Ok(Message::Text(text)) = socket.read() {
                let Some(replies) = shared.lock().unwrap().hear(serde_json::from_str(&text).unwrap(), &mut is_in)
                else {
                    return;
                };
                replies.into_iter().for_each(|reply| drop(socket.send(Message::text(reply))));
            }
        });
        Self { url: format!("ws://127.0.0.1:{port}"), world }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    /// The data of each `{name}Request` so far.
    pub fn heard(&self, name: &str) -> Vec<Value> {
        let of_kind = |request: &&Value| request["messageType"] == format!("{name}Request");
        self.world().requests.iter().filter(of_kind).map(|request| request["data"].clone()).collect()
    }
}

impl World {
    /// The messages to send; `None` to hang up.
    fn hear(&mut self, request: Value, is_in: &mut bool) -> Option<Vec<String>> {
        assert_eq!((&request["apiName"], &request["apiVersion"]), (&json!("VTubeStudioPublicAPI"), &json!("1.0")));
        self.requests.push(request.clone());
        let name = request["messageType"].as_str().unwrap().strip_suffix("Request").unwrap();
        let outcome = match self.quirk.clone().filter(|(kind, _)| *kind == name).map(|(_, quirk)| quirk) {
            None => self.answer(name, &request["data"], is_in),
            Some(Quirk::Error(id)) => Err(id),
            Some(Quirk::HangUp) => return None,
            Some(Quirk::Silence) => return Some(Vec::new()),
            Some(Quirk::Ignore) => Ok(json!({})),
            Some(Quirk::Text(text)) => return Some(vec![text.into()]),
            Some(Quirk::Data(data)) => Ok(data),
        };
        let (kind, data) = match outcome {
            Ok(data) => (format!("{name}Response"), data),
            Err(id) => ("APIError".into(), json!({"errorID": id, "message": format!("cannot do {}", request["data"])})),
        };
        let event = json!({"requestID": "another", "messageType": "ModelMovedEvent", "data": {}});
        let reply = json!({"requestID": request["requestID"], "messageType": kind, "data": data});
        Some(vec![event.to_string(), reply.to_string()])
    }

    fn answer(&mut self, name: &str, data: &Value, is_in: &mut bool) -> Result<Value, u32> {
        let is_named = ["pluginName", "pluginDeveloper"].map(|key| data[key].as_str().unwrap_or_default().len());
        let is_named = is_named.iter().all(|length| (3..=32).contains(length));
        let loaded = !self.has_no_model;
        Ok(match name {
            "APIState" => json!({"active": true, "vTubeStudioVersion": "1.32.0", "currentSessionAuthenticated": is_in}),
            "AuthenticationToken" | "Authentication" if !is_named => return Err(52),
            "AuthenticationToken" => json!({"authenticationToken": self.token.insert(TOKEN)}),
            "Authentication" => {
                *is_in = self.token.is_some_and(|token| data["authenticationToken"] == token);
                json!({"authenticated": is_in, "reason": ""})
            }
            _ if !*is_in => return Err(8),
            "CurrentModel" => json!({"modelLoaded": loaded, "modelName": if loaded { "Akari" } else { "" }}),
            "HotkeysInCurrentModel" => {
                let hotkey = |[name, kind, file, id]: &[&str; 4]| json!({"name": name, "type": kind, "file": file, "hotkeyID": id});
                json!({"modelLoaded": loaded, "availableHotkeys": Value::from_iter(HOTKEYS.iter().filter(|_| loaded).map(hotkey))})
            }
            "ExpressionState" => {
                let all = EXPRESSIONS.iter().filter(|_| loaded).map(|name| {
                    let file = format!("{name}.exp3.json");
                    json!({"name": name, "active": self.active.contains(&file), "file": file})
                });
                json!({"modelLoaded": loaded, "expressions": Value::from_iter(all)})
            }
            "HotkeyTrigger" => {
                let asked = data["hotkeyID"].as_str().unwrap();
                let fits = |[name, .., id]: &&[&str; 4]| *id == asked || name.eq_ignore_ascii_case(asked);
                let [_, kind, file, id] = HOTKEYS.iter().find(fits).ok_or(202_u32)?;
                if *kind == "ToggleExpression" {
                    self.switch(file, !self.active.iter().any(|on| on == file));
                }
                json!({"hotkeyID": id})
            }
            "ExpressionActivation" => {
                let file = data["expressionFile"].as_str().unwrap();
                let name = file.strip_suffix(".exp3.json").ok_or(650_u32)?;
                EXPRESSIONS.iter().find(|known| **known == name).ok_or(651_u32)?;
                self.switch(file, data["active"].as_bool().unwrap());
                json!({})
            }
            "InputParameterList" => json!({
                "defaultParameters": [
                    {"name": "MouthOpen", "value": 0, "min": 0, "max": 1},
                    {"name": "FaceAngleX", "value": 4.5, "min": -30, "max": 30},
                ],
                "customParameters": [{"name": "Blush", "value": 0, "min": 0, "max": 1}],
            }),
            "InjectParameterData" => json!({}),
            _ => return Err(7),
        })
    }

    fn switch(&mut self, file: &str, on: bool) {
        self.active.retain(|active| active != file);
        self.active.extend(on.then(|| file.to_owned()));
    }
}

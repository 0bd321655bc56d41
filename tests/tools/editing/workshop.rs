//! The real Home Assistant, with a WebSocket of the test's own. Whatever is named `et_...` is removed afterwards.

use std::cell::RefCell;
use std::net::TcpStream;
use std::path::PathBuf;

use net::Method;
use serde_json::{Value, json};
use tungstenite::WebSocket;

use crate::support::{Finished, Home, eventually};

pub struct Workshop {
    pub home: Home,
    socket: RefCell<(WebSocket<TcpStream>, u64)>,
    /// The server's files that the test has changed, with their old contents.
    files: RefCell<Vec<(PathBuf, String)>>,
}

impl std::ops::Deref for Workshop {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Workshop {
    pub fn new() -> Self {
        let home = Home::new();
        home.ok("automation-ctl allow-edits");
        let address = std::env::var("HOMEAI_LIVE_URL").unwrap().replace("http://", "");
        let stream = TcpStream::connect(&address).unwrap();
        let (mut socket, _) = tungstenite::client(format!("ws://{address}/api/websocket"), stream).unwrap();
        socket.read().unwrap();
        socket.send(json!({"type": "auth", "access_token": home.admin_token}).to_string().into()).unwrap();
        socket.read().unwrap();
        Self { home, socket: RefCell::new((socket, 0)), files: RefCell::default() }
    }

    /// A WebSocket command behind the tools' back. A refusal gives null.
    pub fn ask(&self, kind: &str, mut fields: Value) -> Value {
        let (socket, id) = &mut *self.socket.borrow_mut();
        *id += 1;
        (fields["type"], fields["id"]) = (kind.into(), (*id).into());
        socket.send(fields.to_string().into()).unwrap();
        loop {
            if let Ok(mut answer) = serde_json::from_slice::<Value>(&socket.read().unwrap().into_data()) {
                return answer["result"].take();
            }
        }
    }

    pub fn list(&self, kind: &str) -> Vec<Value> {
        self.ask(kind, json!({})).as_array().cloned().unwrap_or_default()
    }

    /// Saves an automation, script or scene behind the tools' back, and waits until it is loaded.
    pub fn store(&self, domain: &str, id: &str, config: Value) {
        let answer = self.send(Method::POST, &format!("/api/config/{domain}/config/{id}"), &config);
        assert_eq!(answer["result"], "ok", "{answer}");
        self.call(&format!("{domain}.reload"), json!({}));
    }

    pub fn stored(&self, domain: &str, id: &str) -> Value {
        self.get(&format!("/api/config/{domain}/config/{id}"))
    }

    pub fn set_state(&self, entity: &str, state: &str, attributes: Value) {
        self.send(Method::POST, &format!("/api/states/{entity}"), &json!({"state": state, "attributes": attributes}));
    }

    pub fn add_boolean(&self, name: &str) -> String {
        self.ask("input_boolean/create", json!({"name": name}));
        // The server gives it the entity id that a deleted namesake had last.
        let entry = self.list("config/entity_registry/list").into_iter().find(|entry| entry["unique_id"] == name);
        let entity = format!("input_boolean.{name}");
        let fields = json!({"entity_id": entry.unwrap()["entity_id"], "new_entity_id": entity});
        self.ask("config/entity_registry/update", fields);
        eventually("the helper exists", || !self.state(&entity).is_null());
        entity
    }

    /// Makes a helper that is a config entry, and waits for its entity.
    pub fn add_helper(&self, integration: &str, answers: &[Value], entity: &str) {
        self.add_entry(integration, answers);
        eventually("the helper exists", || !self.state(entity).is_null());
    }

    /// Makes a config entry as the app does, by answering each form of its config flow.
    pub fn add_entry(&self, integration: &str, answers: &[Value]) {
        let mut step = self.send(Method::POST, "/api/config/config_entries/flow", &json!({"handler": integration}));
        for answer in answers {
            let flow = step["flow_id"].as_str().unwrap_or_else(|| panic!("{step}"));
            step = self.send(Method::POST, &format!("/api/config/config_entries/flow/{flow}"), answer);
        }
        assert_eq!(step["type"], "create_entry", "{step}");
    }

    pub fn path_of(&self, file: &str) -> PathBuf {
        PathBuf::from(self.get("/api/config")["config_dir"].as_str().unwrap()).join(file)
    }

    /// Changes one of the server's files for the length of the test, and reloads the automations.
    pub fn edit_file(&self, file: &str, change: impl FnOnce(&str) -> String) {
        let path = self.path_of(file);
        let old = std::fs::read_to_string(&path).unwrap_or_default();
        std::fs::write(&path, change(&old)).unwrap();
        self.files.borrow_mut().push((path, old));
        self.ask("call_service", json!({"domain": "automation", "service": "reload"}));
    }

    /// Runs `automation-ctl save` on a text.
    pub fn save(&self, text: &str, options: &str) -> Finished {
        self.run(&self.save_line(text, options))
    }

    pub fn save_line(&self, text: &str, options: &str) -> String {
        self.write("draft.yaml", text);
        format!("automation-ctl save {} {options}", self.path("draft.yaml").display())
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        let files = self.files.take();
        files.iter().rev().for_each(|(path, old)| std::fs::write(path, old).unwrap());
        if !files.is_empty() {
            self.ask("call_service", json!({"domain": "automation", "service": "reload"}));
        }
        let is_ours =
            |value: &Value| value.as_str().is_some_and(|name| name.starts_with("et_") || name.starts_with("et-"));
        let delete = |path: String| drop(self.send(Method::DELETE, &path, &json!({})));
        for entry in self.list("config_entries/get").iter().filter(|entry| is_ours(&entry["title"])) {
            delete(format!("/api/config/config_entries/entry/{}", entry["entry_id"].as_str().unwrap()));
        }
        for entry in self.list("config/entity_registry/list").iter().filter(|entry| is_ours(&entry["unique_id"])) {
            let (domain, id) =
                (hass::id::domain(entry["entity_id"].as_str().unwrap()), entry["unique_id"].as_str().unwrap());
            if ["automation", "script", "scene"].contains(&domain) {
                delete(format!("/api/config/{domain}/config/{id}"));
            } else {
                self.ask(&format!("{domain}/delete"), json!({format!("{domain}_id"): id}));
            }
            self.ask("config/entity_registry/remove", json!({"entity_id": entry["entity_id"]}));
        }
        for place in ["area", "floor", "label"] {
            let key = format!("{place}_id");
            for entry in
                self.list(&format!("config/{place}_registry/list")).iter().filter(|entry| is_ours(&entry[&key]))
            {
                self.ask(&format!("config/{place}_registry/delete"), json!({&key: entry[&key]}));
            }
        }
        for dashboard in
            self.list("lovelace/dashboards/list").iter().filter(|dashboard| is_ours(&dashboard["url_path"]))
        {
            self.ask("lovelace/dashboards/delete", json!({"dashboard_id": dashboard["id"]}));
        }
        for state in self.list("get_states") {
            let entity = state["entity_id"].as_str().unwrap();
            if entity.contains(".et_") {
                delete(format!("/api/states/{entity}"));
            }
        }
    }
}

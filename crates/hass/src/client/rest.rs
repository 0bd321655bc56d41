//! The REST API, for what costs fewer round trips there or is to be had nowhere else.

use kit::secret::Secret;
use kit::{Kind, Result};
use net::{Client, Endpoint, Method, Response, escape};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::guard::Permitted;

const OPTION_FLOWS: &str = "/api/config/config_entries/options/flow";

/// A REST client. A 401 counts as a failed login even with a good token, so ask an admin's paths only as one.
pub(crate) struct Rest(Client);

/// A definition that only the REST API shows.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Definition {
    /// The options of the helper with this config entry.
    HelperOptions(String),
    /// The saved scene with this id.
    Scene(String),
    /// The entry with this id in a domain's YAML file. It is null if the file has none.
    Stored(&'static str, String),
}

impl Rest {
    pub fn new(endpoint: &Endpoint, token: &Secret) -> Result<Self> {
        Client::new(endpoint.clone()).with_header("authorization", &format!("Bearer {}", token.expose())).map(Self)
    }

    /// The JSON at `path`; `None` if Home Assistant itself says that there is none.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        let Some(reply) = self.accept(self.0.get(path)?)? else { return Ok(None) };
        reply
            .json()
            .map(Some)
            .map_err(|_| super::not_home_assistant(self.0.endpoint(), "its reply is not the JSON expected"))
    }

    /// The image at `path`, with its media type.
    pub fn picture(&self, path: &str) -> Result<(Vec<u8>, String)> {
        let reply = self.0.get(path)?;
        match (reply.status, reply.header("content-type").unwrap_or_default().to_owned()) {
            (200, kind) if kind.starts_with("image/") => Ok((reply.body, kind)),
            (status @ (200 | 404 | 500 | 503), _) => {
                Err(Kind::Failed.error(format!("the camera gave no picture (HTTP {status})")))
            }
            (status, _) => Err(super::bad_status(self.0.endpoint(), status, reply.header("location"))),
        }
    }

    /// Saves or deletes a scene's configuration, as the guard has permitted.
    pub fn send(&self, call: Permitted<'_>, method: Method, scene: &str) -> Result<()> {
        let reply = self.0.send(method, &stored_path("scene", scene), &call.call().data)?;
        match reply.json::<Value>().unwrap_or_default()["message"].as_str() {
            Some(message) if reply.status >= 400 => {
                Err(Kind::Failed.error(format!("Home Assistant refused: {message}")))
            }
            _ => self.accept(reply).map(drop),
        }
    }

    /// The configuration of a saved scene.
    pub fn scene(&self, id: &str) -> Result<Option<Value>> {
        self.get(&stored_path("scene", id))
    }

    /// `None` if the server does not show it.
    pub fn definition(&self, wanted: &Definition) -> Result<Option<Value>> {
        match wanted {
            Definition::HelperOptions(config_entry) => self.helper_options(config_entry),
            // A house that is configured only in YAML has no such path.
            Definition::Scene(id) => Ok(self.scene(id).unwrap_or_default()),
            Definition::Stored(domain, id) => {
                let reply = self.0.get(&stored_path(domain, id))?;
                match reply.status {
                    // The server fails on a file that has a secret, and has no such path without its editor.
                    500 => Ok(None),
                    404 if reply.json::<Value>().is_err() => Ok(None),
                    _ => Ok(Some(self.accept(reply)?.and_then(|reply| reply.json().ok()).unwrap_or_default())),
                }
            }
        }
    }

    /// Saves an entry of a domain's YAML file, or deletes it, as part of a permitted edit.
    pub fn store(&self, _edit: Permitted<'_>, domain: &str, id: &str, entry: Option<&Value>) -> Result<()> {
        let reply = match entry {
            Some(entry) => self.0.send(Method::POST, &stored_path(domain, id), entry)?,
            None => self.0.send_bare(Method::DELETE, &stored_path(domain, id))?,
        };
        match (reply.status, reply.json::<Value>().unwrap_or_default()["message"].as_str()) {
            (400, Some(message)) => Err(Kind::Usage.error(format!("Home Assistant refused: {message}"))),
            (500, _) => Err(Kind::Failed.error(format!("Home Assistant could not write {domain}s.yaml"))),
            _ => self.accept(reply).map(drop),
        }
    }

    /// Submits the form of a helper's options, as part of a permitted edit.
    pub fn set_helper_options(&self, _edit: Permitted<'_>, config_entry: &str, options: &Value) -> Result<()> {
        let form: Value =
            self.0.send(Method::POST, OPTION_FLOWS, &json!({"handler": config_entry}))?.json().unwrap_or_default();
        let path = format!("{OPTION_FLOWS}/{}", escape(form["flow_id"].as_str().unwrap_or_default()));
        let answer: Value =
            self.0.send(Method::POST, &path, &filled_in(&form["data_schema"], options))?.json().unwrap_or_default();
        if answer["type"] == "create_entry" {
            return Ok(());
        }
        self.0.send_bare(Method::DELETE, &path)?;
        Err(Kind::Failed.error(format!("Home Assistant refused its new options: {}", answer["errors"])))
    }

    /// The options of a helper. No API reads them, but the form for changing them is filled in with them.
    /// The form is closed again without being submitted.
    fn helper_options(&self, config_entry: &str) -> Result<Option<Value>> {
        let form: Value =
            self.0.send(Method::POST, OPTION_FLOWS, &json!({"handler": config_entry}))?.json().unwrap_or_default();
        if let Some(flow) = form["flow_id"].as_str() {
            self.0.send_bare(Method::DELETE, &format!("{OPTION_FLOWS}/{}", escape(flow)))?;
        }
        let Some(fields) = form["data_schema"].as_array().filter(|_| form["type"] == "form") else { return Ok(None) };
        let (mut options, mut open) = (Map::new(), fields.iter().collect::<Vec<_>>());
        while let Some(field) = open.pop() {
            open.extend(field["schema"].as_array().into_iter().flatten());
            if let (Some(name), Some(value)) = (field["name"].as_str(), field["description"].get("suggested_value")) {
                options.insert(name.to_owned(), value.clone());
            }
        }
        Ok(Some(options.into()))
    }

    fn accept(&self, reply: Response) -> Result<Option<Response>> {
        let is_its_own = || reply.json::<Value>().is_ok_and(|body| body["message"].is_string());
        match reply.status {
            200..300 => Ok(Some(reply)),
            404 if is_its_own() => Ok(None),
            status => Err(super::bad_status(self.0.endpoint(), status, reply.header("location"))),
        }
    }
}

fn stored_path(domain: &str, id: &str) -> String {
    format!("/api/config/{domain}/config/{}", escape(id))
}

/// The answer to a form, whose fields may stand in sections.
fn filled_in(fields: &Value, options: &Value) -> Value {
    let answer = |field: &Value| {
        let name = field["name"].as_str()?;
        let value = field.get("schema").map(|section| filled_in(section, options)).or(options.get(name).cloned());
        Some((name.to_owned(), value.filter(|value| !value.is_null())?))
    };
    fields.as_array().into_iter().flatten().filter_map(answer).collect()
}

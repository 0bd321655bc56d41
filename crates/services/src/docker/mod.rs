//! Docker's containers, from the Engine API.

mod locate;

use kit::settings::Settings;
use kit::{Kind, Result};
use locate::EngineAddress;
use net::{Client, ClientOptions, Endpoint, Url};
use serde::{Deserialize, Serialize};

use crate::{list_or_null, reply};

/// A container, running or not.
#[derive(Debug, Serialize)]
pub struct Container {
    /// Its name.
    pub name: String,
    /// Docker's own state, such as `running` or `exited`; or `unhealthy`, which Docker counts as running.
    pub state: String,
    /// Docker's summary, such as `Up 3 hours`.
    pub status: String,
    /// The image that it was made from.
    pub image: String,
    /// Its published ports, as `8080:80/tcp`.
    pub ports: Vec<String>,
    /// Its short id.
    pub id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listed {
    id: String,
    #[serde(default, deserialize_with = "list_or_null")]
    names: Vec<String>,
    image: String,
    state: String,
    status: String,
    #[serde(default, deserialize_with = "list_or_null")]
    ports: Vec<Port>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Port {
    private_port: u16,
    public_port: Option<u16>,
    r#type: String,
}

/// Every container, by name, of the first engine that answers.
pub fn containers(settings: &Settings) -> Result<Vec<Container>> {
    let mut first_error = None;
    // A socket file remains after its engine has stopped, so each one is tried. They share one deadline.
    let deadline = std::time::Instant::now() + net::DEFAULT_TIMEOUT;
    for place in locate::places(settings)? {
        match list_at(place, ClientOptions { deadline: Some(deadline), ..ClientOptions::default() }) {
            Ok(containers) => return Ok(containers),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| Kind::Unreachable.error("cannot find Docker's socket").hint(locate::HINT)))
}

fn list_at(place: EngineAddress, terms: ClientOptions) -> Result<Vec<Container>> {
    let (url, socket) = match place {
        EngineAddress::Network(url) => (url, None),
        EngineAddress::Socket(path) => (Url::parse("localhost")?, Some(path)),
    };
    let engine = Endpoint::new("Docker", url);
    let outcome = list(&Client::with_options(engine.clone(), ClientOptions { socket: socket.clone(), ..terms }));
    outcome.map_err(|mut error| {
        if let Some(path) = &socket {
            error.message = error.message.replace(&engine.url.to_string(), &path.display().to_string());
        }
        if !error.is(kit::Cause::NoAnswer) {
            error
        } else if socket.as_deref().is_some_and(is_access_denied) {
            error.hint("join the group that owns the socket, usually `docker`, and log in again")
        } else {
            error.hint(locate::HINT)
        }
    })
}

/// Connecting to a socket needs the right to write to it.
fn is_access_denied(socket: &std::path::Path) -> bool {
    rustix::fs::access(socket, rustix::fs::Access::WRITE_OK) == Err(rustix::io::Errno::ACCESS)
}

fn list(client: &Client) -> Result<Vec<Container>> {
    let engine = client.endpoint();
    // New engines refuse old versions of the API, and old ones new versions.
    let pong = client.get("/_ping")?;
    let is_number = |version: &&str| version.chars().all(|c| c.is_ascii_digit() || c == '.');
    let version =
        pong.header("api-version").filter(is_number).ok_or_else(|| reply::wrong_service(engine, "no API version"))?;
    let listed: Vec<Listed> = reply::decode(engine, &client.get(&format!("/v{version}/containers/json?all=true"))?)?;
    let mut containers: Vec<_> = listed.into_iter().map(Container::from).collect();
    containers.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(containers)
}

impl From<Listed> for Container {
    fn from(listed: Listed) -> Self {
        let id: String = listed.id.chars().take(12).collect();
        // The other names are those under which linked containers know it.
        let name = listed.names.iter().map(|name| name.trim_start_matches('/')).find(|name| !name.contains('/'));
        let published = |port: &Port| Some(format!("{}:{}/{}", port.public_port?, port.private_port, port.r#type));
        let mut ports: Vec<_> = listed.ports.iter().filter_map(published).collect();
        ports.sort();
        ports.dedup();
        Self {
            name: name.unwrap_or(&id).to_owned(),
            state: if listed.status.contains("(unhealthy)") { "unhealthy".into() } else { listed.state },
            status: listed.status,
            image: listed.image,
            ports,
            id,
        }
    }
}

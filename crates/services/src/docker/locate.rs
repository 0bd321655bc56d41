//! Where the engine is: where Docker's own command would look, then where the desktop programs put it.

use std::path::{Path, PathBuf};

use kit::env::Env;
use kit::settings::Settings;
use kit::{Kind, Result, store};
use net::Url;
use serde_json::Value;

use crate::address::{has_defaults, parse_tcp};
use crate::health::MonitorSettings;

pub const HINT: &str = "start Docker, or name its socket in DOCKER_HOST or as `docker` under [monitor]";

const SYSTEM_SOCKET: &str = "/var/run/docker.sock";
/// Docker Desktop, OrbStack, Colima and Rancher Desktop.
const HOME_SOCKETS: [&str; 4] =
    [".docker/run/docker.sock", ".orbstack/run/docker.sock", ".colima/default/docker.sock", ".rd/docker.sock"];

pub enum EngineAddress {
    Socket(PathBuf),
    Network(Url),
}

/// The places to try, in order. One that the user has chosen is the only one.
pub fn places(settings: &Settings) -> Result<Vec<EngineAddress>> {
    let env = settings.env();
    let set = settings.get::<MonitorSettings>()?.docker;
    if let Some(host) = set.map_or_else(|| context_host(env), |host| Ok(Some(host)))? {
        return Ok(vec![parse(env, &host)?]);
    }
    let rootless = env.var("XDG_RUNTIME_DIR").map(|folder| Path::new(folder).join("docker.sock"));
    let outside_home = [SYSTEM_SOCKET.into()].into_iter().chain(rootless).filter(|_| has_defaults(env));
    let sockets = outside_home.chain(HOME_SOCKETS.map(|socket| env.home().join(socket)));
    Ok(sockets.filter(|socket| socket.exists()).map(EngineAddress::Socket).collect())
}

/// The address of the context that was chosen with `docker context use`.
fn context_host(env: &Env) -> Result<Option<String>> {
    let folder = env.expand(env.var("DOCKER_CONFIG").unwrap_or("~/.docker"));
    let chosen: Value = match env.var("DOCKER_CONTEXT") {
        Some(name) => name.into(),
        None => store::read::<Value>(&folder.join("config.json"))?.unwrap_or_default()["currentContext"].clone(),
    };
    let Some(name) = chosen.as_str().filter(|name| !["", "default"].contains(name)) else { return Ok(None) };
    let contexts = store::list(&folder.join("contexts/meta"))?.into_iter();
    let mut contexts = contexts.filter_map(|context| store::read::<Value>(&context.join("meta.json")).ok()?);
    let context = contexts.find(|context| context["Name"] == name).unwrap_or_default();
    match context["Endpoints"]["docker"]["Host"].as_str() {
        Some(host) => Ok(Some(host.to_owned())),
        None => Err(Kind::Usage.error(format!("Docker has no context {name:?}")).hint("docker context ls")),
    }
}

fn parse(env: &Env, host: &str) -> Result<EngineAddress> {
    let path = host.trim_start_matches("unix://");
    if path.starts_with(['/', '~']) {
        return Ok(EngineAddress::Socket(env.expand(path)));
    }
    if host.starts_with("ssh://") || ["DOCKER_TLS", "DOCKER_TLS_VERIFY"].iter().any(|name| env.var(name).is_some()) {
        return Err(Kind::Usage
            .error("Docker over ssh or TLS is not supported")
            .hint("forward its socket with `ssh -L`, and name that in DOCKER_HOST"));
    }
    parse_tcp(host).map(EngineAddress::Network).map_err(|error| error.about("Docker's host").hint(HINT))
}

//! Which commands the daemon serves, and for whom.

use command::{Effect, Invocation, Trait};
use hass::config::Server;
use kit::env::Env;
use kit::settings::Settings;

/// Variables that name files and folders, which have to be the same for a client and the daemon.
const PATHS: [&str; 4] = ["HA_CTL_CONFIG", "HOMEAI_MODEL_DIR", "SSL_CERT_FILE", "SSL_CERT_DIR"];

/// Whether a command can run in another process than its caller's.
pub fn can_be_served(invocation: &Invocation) -> bool {
    let needs_own_process = matches!(invocation.entry.effect, Effect::SetsUp | Effect::Serves)
        || invocation.has(Trait::ManagesHomeai)
        || invocation.has(Trait::RunsInClient);
    !needs_own_process && !invocation.names_local_path()
}

/// Why the daemon does not serve a client, if it does not. A command runs with the client's variables, so only those
/// count that decide what the daemon has opened: the settings, the folders and the house.
pub(super) fn mismatch(daemon: &Env, client: &Env) -> Option<String> {
    if daemon.home() != client.home() {
        return Some("it has another home folder".into());
    }
    let path = |env: &Env, name| env.var(name).map(|path| env.expand(path));
    if let Some(name) = PATHS.into_iter().find(|name| path(daemon, name) != path(client, name)) {
        return Some(format!("it has another {name}"));
    }
    if Server::variables().all(|name| daemon.var(name) == client.var(name)) {
        return None;
    }
    // One may have in a variable what the other reads from the settings file.
    let server = |env: &Env| Server::load(&Settings::load(env.clone())?);
    match (server(daemon), server(client)) {
        (Ok(ours), Ok(theirs)) if ours.endpoint != theirs.endpoint => {
            Some("it has another address for Home Assistant".into())
        }
        (Ok(ours), Ok(theirs)) => (ours.token != theirs.token).then(|| "it has another token".into()),
        _ => Some("the settings cannot be read".into()),
    }
}

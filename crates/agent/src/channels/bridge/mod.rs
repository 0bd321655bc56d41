//! The HTTP bridge, through which a voice pipeline and a dashboard reach the assistant.

mod auth;
mod chat;
mod connection;
mod routes;
mod server;

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use auth::BridgeAuth;
pub use chat::{ASSIST_PROMPT, MODEL};
use kit::keys::KeyStore;
use kit::secret::Secret;
use kit::settings::Settings;
use kit::{Kind, Result};
use net::Endpoint;
use routes::Routes;

use crate::provider::{self, Gateway};
use crate::{Assistant, Channel, Log, MayConfirm};

const SHORTEST_TOKEN: usize = 16;

kit::settings_table! {
    /// The HTTP bridge for voice satellites and dashboards. See [The bridge](../guide/bridge.md#settings).
    struct BridgeSettings in "bridge" {
        /// The address to listen on.
        host: IpAddr = Ipv4Addr::LOCALHOST.into(),
        /// The port to listen on.
        port: u16 = 8081,
        /// The token that clients must send. Any host but loopback needs one of at least 16 characters.
        #[variables("HOMEAI_BRIDGE_TOKEN")]
        token: Option<Secret>,
        /// The web pages that may call the bridge.
        origins: Vec<String>,
        /// What a spoken yes confirms. By default it can only lock, arm and close. With `true` and a token it can
        /// confirm anything, and with `false` nothing.
        confirm: Option<bool>,
        /// The agent whose policy applies.
        agent: Option<String>,
        /// Whether OpenClaw takes the turns.
        openclaw: bool,
        /// The address of OpenClaw's gateway. The default is `localhost:18789`.
        openclaw_url: Option<String>,
        /// The token of OpenClaw's gateway.
        #[variables("OPENCLAW_GATEWAY_TOKEN")]
        openclaw_token: Option<Secret>,
    }
}

/// What a command line sets in place of the settings.
#[derive(Debug, Default)]
pub struct Options {
    /// The address to listen on.
    pub host: Option<IpAddr>,
    /// The port; 0 is any free one.
    pub port: Option<u16>,
    /// Whether OpenClaw takes the turns.
    pub openclaw: bool,
}

/// A bridge that has its port.
pub struct Bridge {
    socket: TcpListener,
    auth: BridgeAuth,
    may_confirm: MayConfirm,
    agent: Option<String>,
    gateway: Option<Gateway>,
}

impl Bridge {
    /// Its name in the table of channels.
    pub const NAME: &str = "bridge";

    /// Checks the settings and takes the port.
    pub fn open(settings: &Settings, options: &Options) -> Result<Self> {
        let table: BridgeSettings = settings.get()?;
        let address = SocketAddr::new(options.host.unwrap_or(table.host), options.port.unwrap_or(table.port));
        let token = table.token.clone();
        if !address.ip().is_loopback() && token.as_ref().is_none_or(|token| token.expose().len() < SHORTEST_TOKEN) {
            return Err(Kind::Usage
                .error(format!(
                    "to listen on {}, the bridge needs a token of {SHORTEST_TOKEN} characters or more",
                    address.ip()
                ))
                .hint("set HOMEAI_BRIDGE_TOKEN, or `token` under [bridge]; `openssl rand -hex 16` makes one"));
        }
        let keys = KeyStore::of(settings.env());
        if token.is_none() && keys.has_any() {
            let error = Kind::Usage.error("an agent has a key, so the bridge needs a token");
            return Err(
                error.hint("set HOMEAI_BRIDGE_TOKEN, or `token` under [bridge]; `openssl rand -hex 16` makes one")
            );
        }
        let gateway = (options.openclaw || table.openclaw).then(|| gateway(settings, &table)).transpose()?;
        let socket = TcpListener::bind(address).map_err(|error| {
            Kind::Failed.error(format!("cannot listen on {address}: {error}")).hint("is another bridge running?")
        })?;
        // Anyone within earshot can say yes, and without a token any program on this machine can send one.
        let may_confirm = match table.confirm {
            Some(false) => MayConfirm::Nothing,
            Some(true) if token.is_some() => MayConfirm::Anything,
            _ => MayConfirm::Securing,
        };
        let auth = BridgeAuth::new(token, &table.origins, keys)?;
        Ok(Self { socket, auth, may_confirm, agent: table.agent, gateway })
    }
}

/// Where the settings have the bridge listen, and the token that it asks for.
pub fn address_and_token(settings: &Settings) -> Result<(SocketAddr, Option<Secret>)> {
    let table: BridgeSettings = settings.get()?;
    Ok((SocketAddr::new(table.host, table.port), table.token))
}

fn gateway(settings: &Settings, table: &BridgeSettings) -> Result<Gateway> {
    let env = settings.env();
    // Left to itself, OpenClaw puts USER.md into every prompt, and falls back from a local model to the cloud.
    if !env.expand(env.var("OPENCLAW_STATE_DIR").unwrap_or("~/.openclaw")).join("homeai-plugin").is_dir() {
        let error = Kind::Usage.error("OpenClaw does not have homeai's plugin, without which it ignores the mode");
        return Err(error.hint("homeai connect openclaw"));
    }
    let url = provider::address(settings, "OpenClaw", table.openclaw_url.clone(), "localhost:18789")?;
    let token = table
        .openclaw_token
        .clone()
        .ok_or_else(|| Kind::Usage.error("the token of OpenClaw's gateway is not set").hint(Gateway::TOKEN_HINT))?;
    Ok(Gateway { endpoint: Endpoint::new("OpenClaw", url), token })
}

impl Channel for Bridge {
    fn serve(self: Box<Self>, assistant: Arc<Assistant>, stop: &AtomicBool, log: Log) -> Result<()> {
        let Self { socket, auth, may_confirm, agent, gateway } = *self;
        let failed = |error| Kind::Failed.error(format!("the bridge has failed: {error}"));
        log(&format!("the bridge listens on http://{}", socket.local_addr().map_err(failed)?));
        server::run(socket, auth, Routes { assistant, may_confirm, agent, gateway, log }, stop).map_err(failed)
    }
}

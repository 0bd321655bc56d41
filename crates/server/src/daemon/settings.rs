//! The `[daemon]` table.

use agent::channels::{self, ChannelType};
use kit::settings::SettingValue;
use kit::{Error, Result};
use serde::Deserialize;

kit::settings_table! {
    /// The daemon. See [The bridge](../guide/bridge.md#settings) and [Keys and approval](../guide/keys.md).
    pub struct DaemonSettings in "daemon" {
        /// The channels that the daemon serves: `"bridge"`, `"slack"` or both. Restart the daemon after you change
        /// this.
        pub(super) host: Vec<Hosted>,
        /// The address and port where it serves commands and MCP to agents with a key, such as `"127.0.0.1:8090"`.
        pub listen: Option<String>,
        /// Whether that listener uses TLS. With `"auto"` it does unless it is on loopback and has no `certificate`.
        /// `"on"` means always, and `"proxy"` says that a proxy in front of it ends TLS.
        pub tls: Tls,
        /// A PEM file with your own certificate chain for the listener. By default homeai makes a certificate.
        pub certificate: Option<String>,
        /// The PEM file with the private key of `certificate`.
        pub private_key: Option<String>,
    }
}

/// Whether the listener uses TLS.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tls {
    /// Unless it is on loopback and has no certificate of the owner's.
    #[default]
    Auto,
    /// Always.
    On,
    /// Never, as a proxy in front of it does.
    Proxy,
}

impl SettingValue for Tls {
    fn type_name() -> String {
        "text".into()
    }
}

/// A channel that the settings name.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Hosted(pub &'static ChannelType);

impl TryFrom<String> for Hosted {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        channels::find(&name).map(Self)
    }
}

impl SettingValue for Hosted {
    fn type_name() -> String {
        "text".into()
    }
}

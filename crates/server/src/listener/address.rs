//! Where and how the listener listens.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use kit::settings::Settings;
use kit::{Kind, Result};

use crate::daemon::settings::{DaemonSettings, Tls};

/// The listener's settings, checked.
#[derive(Debug, Clone, PartialEq)]
pub struct ListenAddress {
    /// The address and port.
    pub socket: SocketAddr,
    /// Whether connections use TLS.
    pub has_tls: bool,
    /// The owner's certificate chain and private key. Without them, TLS uses a certificate that we make.
    pub certificate: Option<(PathBuf, PathBuf)>,
}

impl ListenAddress {
    /// `None` if the settings ask for no listener.
    pub fn load(settings: &Settings) -> Result<Option<Self>> {
        let table: DaemonSettings = settings.get()?;
        let Some(text) = table.listen.as_deref().map(str::trim).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let socket: SocketAddr = text.replacen("localhost", "127.0.0.1", 1).parse().map_err(|_| {
            let error = Kind::Usage.error(format!("[daemon] listen: {text:?} is no IP address with a port"));
            error.hint("write it like \"127.0.0.1:8090\"")
        })?;
        let certificate = match (table.certificate, table.private_key) {
            (Some(_), Some(_)) if table.tls == Tls::Proxy => {
                return Err(Kind::Usage.error("[daemon] has a certificate, which tls = \"proxy\" would not use"));
            }
            (Some(chain), Some(key)) => Some((settings.env().expand(&chain), settings.env().expand(&key))),
            (None, None) => None,
            _ => return Err(Kind::Usage.error("[daemon] needs both certificate and private_key, or neither")),
        };
        let has_tls = match table.tls {
            Tls::Auto => !socket.ip().is_loopback() || certificate.is_some(),
            Tls::On => true,
            Tls::Proxy => false,
        };
        Ok(Some(Self { socket, has_tls, certificate }))
    }

    /// The value of `HOMEAI_URL` for an agent on this machine.
    pub fn url(&self) -> String {
        let mut socket = self.socket;
        if socket.ip().is_unspecified() {
            socket.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("{}://{socket}", if self.has_tls { "https" } else { "http" })
    }
}

#[cfg(test)]
mod tests {
    use kit::env::Env;

    use super::*;

    fn load(table: &str) -> Result<Option<String>> {
        let home = tempfile::tempdir().unwrap();
        kit::store::replace(&home.path().join(kit::settings::OWN_FILE), format!("[daemon]\n{table}").as_bytes())?;
        Ok(ListenAddress::load(&Settings::load(Env::at(home.path()))?)?.map(|address| address.url()))
    }

    #[test]
    fn off_loopback_it_uses_tls_unless_a_proxy_does() {
        for (table, url) in [
            ("listen = 'localhost:1'", "http://127.0.0.1:1"),
            ("listen = '[::1]:1'\ntls = 'on'", "https://[::1]:1"),
            ("listen = '0.0.0.0:1'", "https://127.0.0.1:1"),
            ("listen = '192.0.2.1:1'", "https://192.0.2.1:1"),
            ("listen = '192.0.2.1:1'\ntls = 'proxy'", "http://192.0.2.1:1"),
        ] {
            assert_eq!(load(table), Ok(Some(url.into())));
        }
        assert_eq!(load(""), Ok(None));
        for table in ["listen = '8090'", "listen = '0.0.0.0:1'\ntls = false", "listen = '0.0.0.0:1'\ncertificate = 'a'"]
        {
            assert_eq!(load(table).unwrap_err().kind, Kind::Usage, "{table}");
        }
    }
}

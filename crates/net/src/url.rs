//! Service addresses as people type them.

use std::fmt;
use std::net::IpAddr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, Serializer};
use ureq_proto::http::Uri;

use kit::{Kind, Result};

/// The address of a service: scheme, host, port and perhaps a path. It never holds credentials.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Url {
    secure: bool,
    authority: String,
    host: String,
    port: u16,
    path: String,
}

impl Url {
    /// Reads an address. Without a scheme it is `http`.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        // The text is not repeated: it may be a token in the wrong place, or hold a password.
        let bad = |why: &str| {
            Kind::Usage.error(format!("the address {why}")).hint("an address looks like http://192.168.1.10:8123")
        };
        let (scheme, rest) = text.split_once("://").unwrap_or(("http", text));
        let secure = match scheme.to_ascii_lowercase().as_str() {
            "http" | "ws" => false,
            "https" | "wss" => true,
            _ => return Err(bad("must begin with http:// or https://")),
        };
        let uri: Uri = format!("http://{rest}").parse().map_err(|_| bad("is not a valid URL"))?;
        let authority = uri.authority().ok_or_else(|| bad("has no host"))?;
        if authority.as_str().contains('@') || uri.query().is_some() {
            return Err(bad("must not hold a user name, password or query"));
        }
        let host = authority.host().trim_matches(['[', ']']).to_ascii_lowercase();
        if host.is_empty() || host.starts_with('-') || host.split('.').any(|label| label.len() > 63) {
            return Err(bad("has no valid host"));
        }
        let port = match authority.port_u16() {
            Some(port) => port,
            None if authority.as_str() != authority.host() => return Err(bad("has no valid port")),
            None if secure => 443,
            None => 80,
        };
        Ok(Self { secure, authority: authority.to_string(), host, port, path: uri.path().trim_end_matches('/').into() })
    }

    /// The same address without `ending` at the end of its path, for those who paste the API's own.
    #[must_use]
    pub fn without(mut self, ending: &str) -> Self {
        self.path.truncate(self.path.strip_suffix(ending).unwrap_or(&self.path).len());
        self
    }

    /// Whether the connection uses TLS.
    pub fn is_secure(&self) -> bool {
        self.secure
    }

    /// Whether the service is on this machine.
    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// The host's name or address.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The port, stated or implied.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The WebSocket address of `path` on this service.
    pub(super) fn websocket(&self, path: &str) -> String {
        format!("{}{path}", self.to_string().replacen("http", "ws", 1))
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", if self.secure { "https" } else { "http" }, self.authority, self.path)
    }
}

impl Serialize for Url {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Text made safe as one segment of a path or one value of a query.
pub fn escape(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    let only_dots = text.bytes().all(|byte| byte == b'.');
    utf8_percent_encode(text, if only_dots { NON_ALPHANUMERIC } else { RESERVED }).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_as_typed() {
        for (typed, shown, host, port) in [
            (" http://ha.local:8123/ ", "http://ha.local:8123", "ha.local", 8123),
            ("ha.local:8123", "http://ha.local:8123", "ha.local", 8123),
            ("HTTPS://example.org/home/api/", "https://example.org/home", "example.org", 443),
            ("http://[::1]:8123", "http://[::1]:8123", "::1", 8123),
        ] {
            let url = Url::parse(typed).unwrap().without("/api");
            assert_eq!((url.to_string().as_str(), url.host(), url.port()), (shown, host, port));
        }
    }

    #[test]
    fn bad_addresses_are_refused_and_not_repeated() {
        for bad in
            ["", "ftp://s3cret", "http://me:s3cret@h", "http://h:99999", "s3cret s", "http://-s3cret", "h?s3cret"]
        {
            assert!(!Url::parse(bad).unwrap_err().message.contains("s3cret"), "{bad}");
        }
    }

    #[test]
    fn escaped_text_cannot_leave_its_place() {
        assert_eq!(escape("a/b?c=+1 &"), "a%2Fb%3Fc%3D%2B1%20%26");
        assert_eq!(escape(".."), "%2E%2E");
    }
}

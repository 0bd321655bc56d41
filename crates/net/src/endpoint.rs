//! A service's address and limits, and connecting to it.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use kit::{Error, Kind, Result};

use crate::stream::Stream;
use crate::url::Url;
use crate::{resolve, tls};

/// How long a service gets to answer by default: less than the 10 s after which agent runtimes stop waiting.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(8);

/// The largest reply or message that is read.
pub const REPLY_LIMIT: usize = 128 << 20;

/// Sent with every request, because some proxies refuse one that has no `User-Agent`.
pub(crate) const USER_AGENT: &str = concat!("homeai/", env!("CARGO_PKG_VERSION"));

/// A service on the network.
#[derive(Debug, Clone, PartialEq)]
pub struct Endpoint {
    /// What errors call it, such as `Home Assistant`.
    pub name: &'static str,
    /// Its address.
    pub url: Url,
    /// Certificates to trust besides the public and the system's ones, as PEM.
    pub ca_file: Option<PathBuf>,
    /// The start of the SHA-256 hash of one more certificate to trust, under any name.
    pub pin: Option<String>,
    /// How long it gets to answer.
    pub timeout: Duration,
}

impl Endpoint {
    /// A service with the default timeout and trust.
    pub fn new(name: &'static str, url: Url) -> Self {
        Self { name, url, ca_file: None, pin: None, timeout: DEFAULT_TIMEOUT }
    }

    /// When a wait that starts now has to end.
    pub fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    /// Opens a connection, through TLS if the address says so.
    pub fn connect(&self, deadline: Instant) -> Result<Stream> {
        let addresses = resolve::addresses(self.url.host(), self.url.port(), deadline).map_err(|error| {
            self.unreachable(format_args!("its name does not resolve ({error})")).hint(resolve::HINT)
        })?;
        let stream = Stream::connect(&addresses, deadline).map_err(|error| self.lost(&error))?;
        if !self.url.is_secure() {
            return Ok(stream);
        }
        let session = tls::session(self.url.host(), self.ca_file.as_deref(), self.pin.clone())?;
        stream.secured(session).map_err(|error| match tls::hint(&error) {
            Some(hint) => self.unreachable(format_args!("TLS failed: {error}")).hint(hint),
            None => self.lost(&error),
        })
    }

    /// The error for a service that cannot be used, and why.
    pub fn unreachable(&self, why: impl std::fmt::Display) -> Error {
        Kind::Unreachable.error(format!("cannot reach {} at {}: {why}", self.name, self.url))
    }

    /// The error for a connection that could not be made, broke, or went silent.
    pub fn lost(&self, error: &io::Error) -> Error {
        use io::ErrorKind::{ConnectionRefused, HostUnreachable, TimedOut, UnexpectedEof};
        let error_with = match error.kind() {
            TimedOut => self.unreachable("it did not answer in time"),
            ConnectionRefused => self.unreachable("connection refused"),
            UnexpectedEof => self.unreachable("it closed the connection"),
            _ => self.unreachable(error),
        };
        if cfg!(target_os = "macos") && error.kind() == HostUnreachable {
            return error_with.hint("allow this program under System Settings > Privacy & Security > Local Network");
        }
        error_with
            .hint(format!("check that {} is running, and the scheme, host and port of its address", self.name))
            .caused_by(kit::Cause::NoAnswer)
    }
}

//! Who may use the bridge.

use axum::http::{HeaderMap, StatusCode};
use kit::Result;
use kit::keys::KeyStore;
use kit::secret::Secret;
use net::Url;
use subtle::ConstantTimeEq;

pub(super) struct BridgeAuth {
    token: Option<Secret>,
    origins: Vec<Url>,
    keys: KeyStore,
}

/// Why a request is turned away.
pub(super) type Refusal = (StatusCode, &'static str);

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl BridgeAuth {
    pub fn new(token: Option<Secret>, origins: &[String], keys: KeyStore) -> Result<Self> {
        let origins = origins.iter().map(|origin| Url::parse(origin).map_err(|error| error.about("[bridge] origins")));
        Ok(Self { token, keys, origins: origins.collect::<Result<_>>()? })
    }

    /// Turns away what a web page has made a browser send, unless the page's origin is listed. The bridge has no pages
    /// of its own.
    pub fn check_origin(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let is_allowed = match header(headers, "origin") {
            Some(origin) => Url::parse(origin).is_ok_and(|origin| self.origins.contains(&origin)),
            None => header(headers, "sec-fetch-site").is_none_or(|site| ["none", "same-origin"].contains(&site)),
        };
        if !is_allowed {
            return Err((StatusCode::FORBIDDEN, "this web page's origin is not in `origins` under [bridge]"));
        }
        // This stops DNS rebinding, in which a web page makes its own host name resolve to this machine.
        let is_ours = |host: &str| Url::parse(host).is_ok_and(|host| host.is_loopback());
        if self.token.is_none() && !header(headers, "host").is_none_or(is_ours) {
            return Err((StatusCode::FORBIDDEN, "without a token, the bridge answers only as localhost"));
        }
        Ok(())
    }

    pub fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let Some(token) = &self.token else {
            // An agent with a key could otherwise go round its limits through the bridge.
            let refusal = (StatusCode::UNAUTHORIZED, "an agent has a key, so the bridge needs `token` under [bridge]");
            return if self.keys.has_any() { Err(refusal) } else { Ok(()) };
        };
        let (scheme, given) = header(headers, "authorization").and_then(|it| it.split_once(' ')).unwrap_or_default();
        let is_right = bool::from(given.trim().as_bytes().ct_eq(token.expose().as_bytes()));
        if scheme.eq_ignore_ascii_case("bearer") && is_right {
            return Ok(());
        }
        Err((StatusCode::UNAUTHORIZED, "send the bridge's token as `Authorization: Bearer TOKEN`"))
    }
}

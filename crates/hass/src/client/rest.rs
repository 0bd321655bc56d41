//! The REST API, for what costs fewer round trips there or is to be had nowhere else.

use kit::Result;
use kit::net::{Client, Endpoint, Response};
use kit::secret::Secret;
use serde::de::DeserializeOwned;

/// A REST client. A 401 counts as a failed login even with a good token, so ask an admin's paths only as one.
pub(crate) struct Rest(Client);

impl Rest {
    pub fn new(endpoint: &Endpoint, token: &Secret) -> Result<Self> {
        Client::new(endpoint.clone()).with_header("authorization", &format!("Bearer {}", token.expose())).map(Self)
    }

    /// The JSON at `path`; `None` if Home Assistant itself says that there is none.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        let Some(reply) = self.accept(self.0.get(path)?)? else { return Ok(None) };
        reply.json().map(Some).map_err(|_| super::stranger(self.0.endpoint(), "its reply is not the JSON expected"))
    }

    fn accept(&self, reply: Response) -> Result<Option<Response>> {
        let is_its_own = || reply.json::<serde_json::Value>().is_ok_and(|body| body["message"].is_string());
        match reply.status {
            200..300 => Ok(Some(reply)),
            404 if is_its_own() => Ok(None),
            status => Err(super::bad_status(self.0.endpoint(), status, reply.header("location"))),
        }
    }
}

//! The network: one way to reach a service, under HTTP and WebSocket alike.
//!
//! Every wait has a deadline. Redirects are never followed with credentials, proxies in the
//! environment are ignored, and nothing is ever sent twice.

mod deadline;
mod download;
mod endpoint;
mod exchange;
mod http;
mod resolve;
mod stream;
mod tls;
mod url;
mod websocket;

pub use download::download;
pub use endpoint::{DEFAULT_TIMEOUT, Endpoint, REPLY_LIMIT};
pub use http::{Client, ClientOptions, Method, Response};
pub use stream::{InputSignal, Stream};
pub use url::{Url, escape};
pub use websocket::{UpgradeError, WebSocket};

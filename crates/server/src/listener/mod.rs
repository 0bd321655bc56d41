//! The daemon's HTTP listener for agents with a key: commands at `/command` and MCP at `/mcp`. Also its client.

mod address;
mod certificate;
pub mod client;
mod commands;
mod connections;
mod key;
mod routes;
mod service;
mod stream;

pub use address::ListenAddress;
pub use certificate::own_certificate_path;
pub use commands::{McpHandler, Program};
pub use key::new_key;
pub(crate) use service::Listener;

//! The daemon's mirror: one connection, and a copy of the house that the server's events keep exact.
//!
//! It is one more source of [`Facts`](crate::Facts). A request that the mirror cannot answer, as while the connection
//! is lost, opens a connection of its own.
//!
//! - `replica` is the copy, and knows which event outdates which fact.
//! - `connection` reads the socket, and routes answers and changes to the requests that wait for them.
//! - `link` is one request's share in that.
//! - `handle` is what the daemon holds, and `reader` is the thread that connects and reads.

mod connection;
mod handle;
mod link;
mod reader;
mod replica;

pub use handle::{Mirror, MirrorStatus};

//! The two faces of the house, REST and WebSocket, and the read-only views that they serve.

mod commands;
mod config;
mod history;
mod registry;
mod related;
mod rest;
mod socket;

use axum::Router;
use axum::routing::get;

use crate::model::Hub;

pub fn router(hub: Hub) -> Router {
    rest::routes().route("/api/websocket", get(socket::upgrade)).with_state(hub)
}

//! The REST and WebSocket APIs of the house.

mod commands;
mod config;
mod history;
mod registry;
mod related;
mod rest;
mod socket;

use axum::Router;
use axum::routing::get;

use crate::model::SharedHome;

pub fn router(shared: SharedHome) -> Router {
    rest::routes().route("/api/websocket", get(socket::upgrade)).with_state(shared)
}

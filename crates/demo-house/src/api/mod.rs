//! The two faces of the house, REST and WebSocket, and the read-only views that they serve.

mod commands;
mod history;
mod registry;
mod related;
mod rest;
mod socket;

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};

use crate::model::{Hub, World, ZONE};
use crate::services::catalogue;

/// The release whose answers this crate follows.
const VERSION: &str = "2026.11.0";

pub fn router(hub: Hub) -> Router {
    rest::routes().route("/api/websocket", get(socket::upgrade)).with_state(hub)
}

fn config(world: &World) -> Value {
    let mut components = vec!["api", "config", "history", "logbook", "recorder", "websocket_api"];
    let services = catalogue::all(world);
    components.extend(services.as_object().into_iter().flatten().map(|(domain, _)| domain.as_str()));
    json!({
        "components": components,
        "country": "DE",
        "currency": "EUR",
        "elevation": 34,
        "language": "en",
        "latitude": 52.52,
        "location_name": "Demo House",
        "longitude": 13.4,
        "recovery_mode": false,
        "safe_mode": false,
        "state": "RUNNING",
        "time_zone": ZONE.name(),
        "unit_system": {"length": "km", "mass": "g", "pressure": "Pa", "temperature": "°C", "volume": "L"},
        "version": VERSION,
    })
}

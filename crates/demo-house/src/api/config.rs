//! What `/api/config` and `get_config` answer.

use serde_json::{Value, json};

use crate::model::{HomeState, ZONE};
use crate::services::catalogue;

/// The release whose answers this crate follows.
pub(super) const VERSION: &str = "2026.11.0";

pub(super) fn config(home: &HomeState) -> Value {
    let mut components = vec!["api", "config", "history", "logbook", "recorder", "websocket_api"];
    let services = catalogue::all(home);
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

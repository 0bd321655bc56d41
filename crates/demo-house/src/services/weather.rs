//! A made-up daily forecast.

use chrono::Days;
use serde_json::{Value, json};

use crate::error::{ApiError, Result};
use crate::json::{Fields, Map};
use crate::model::ZONE;

/// Condition, high, low, and chance of rain, from today.
const DAYS: [(&str, f64, f64, u8); 5] = [
    ("sunny", 22.0, 14.0, 0),
    ("partlycloudy", 20.0, 13.0, 10),
    ("rainy", 16.0, 11.0, 80),
    ("cloudy", 17.0, 10.0, 30),
    ("sunny", 21.0, 12.0, 0),
];

pub fn forecast(id: &str, data: &Map) -> Result<Value> {
    if let Some(kind) = data.text("type").filter(|kind| *kind != "daily") {
        let reason = format!("Weather entity {id} does not support the {kind} forecast type");
        return Err(ApiError::Validation("unsupported_forecast_type", reason));
    }
    let days = DAYS.iter().zip(0..).map(|((condition, high, low, rain), ahead)| {
        json!({
            "datetime": (crate::clock::now() + Days::new(ahead)).with_timezone(&ZONE).to_rfc3339(),
            "condition": condition,
            "temperature": high,
            "templow": low,
            "precipitation_probability": rain,
        })
    });
    Ok(json!({"forecast": days.collect::<Vec<_>>()}))
}

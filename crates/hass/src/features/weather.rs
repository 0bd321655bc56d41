//! The weather now, and its forecast.

use chrono::{DateTime, FixedOffset};
use kit::{Kind, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Facts, Service, State};

/// The time that one entry of a forecast covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    /// A day.
    Daily,
    /// A day or a night.
    TwiceDaily,
    /// An hour.
    Hourly,
}

impl Period {
    /// `self` if the entity forecasts by it, or else the nearest period that it has.
    pub fn or_nearest(self, weather: &State) -> Option<Self> {
        let order = match self {
            Self::Daily => [Self::Daily, Self::TwiceDaily, Self::Hourly],
            Self::TwiceDaily => [Self::TwiceDaily, Self::Daily, Self::Hourly],
            Self::Hourly => [Self::Hourly, Self::TwiceDaily, Self::Daily],
        };
        order.into_iter().find(|period| weather.supports(period.feature_bit()))
    }

    fn feature_bit(self) -> u64 {
        match self {
            Self::Daily => 1,
            Self::Hourly => 2,
            Self::TwiceDaily => 4,
        }
    }
}

/// What a weather entity reports now. The units hold for its forecast too.
#[derive(Debug, Clone, Serialize)]
pub struct Current {
    /// The entity.
    pub entity_id: String,
    /// Home Assistant's word, such as `partlycloudy`. See [`in_words`].
    pub condition: String,
    /// In `temperature_unit`.
    pub temperature: Option<f64>,
    /// In percent.
    pub humidity: Option<f64>,
    /// In `wind_speed_unit`.
    pub wind_speed: Option<f64>,
    /// Such as `°C`.
    pub temperature_unit: String,
    /// Such as `km/h`.
    pub wind_speed_unit: String,
    /// Such as `mm`.
    pub precipitation_unit: String,
}

/// One entry of a forecast. Providers leave out what they do not know.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Forecast {
    /// A time within its period.
    #[serde(serialize_with = "kit::text::rfc3339", deserialize_with = "time")]
    pub datetime: DateTime<FixedOffset>,
    /// Home Assistant's word, such as `rainy`.
    pub condition: Option<String>,
    /// The highest temperature.
    pub temperature: Option<f64>,
    /// The lowest temperature.
    pub templow: Option<f64>,
    /// How much rain or snow falls.
    pub precipitation: Option<f64>,
    /// The chance of rain or snow, in percent.
    pub precipitation_probability: Option<f64>,
    /// The wind's speed.
    pub wind_speed: Option<f64>,
}

/// Some providers leave out the offset, and mean UTC.
fn time<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<DateTime<FixedOffset>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let forms = [text.clone(), format!("{text}Z"), format!("{text}T12:00:00Z")];
    forms.iter().find_map(|form| form.parse().ok()).ok_or_else(|| serde::de::Error::custom("not a time"))
}

#[derive(Deserialize)]
struct Forecasts {
    forecast: Vec<Forecast>,
}

/// The weather entity that `name` means. Without a name, it is the home's own if one is called so, or else the first
/// that is available.
pub fn find<'a>(facts: &'a Facts, name: Option<&str>) -> Result<&'a State> {
    let mut found = facts.find_in("weather", name)?;
    if name.is_some() {
        found = vec![crate::the_one(found, "weather entity", "its id")?];
    }
    let states = found.iter().filter_map(|target| facts.state(&target.id));
    let best = states.min_by_key(|state| (!state.is_available(), !state.entity_id.ends_with("home")));
    match best {
        Some(state) if state.is_available() => Ok(state),
        Some(state) => Err(Kind::Failed.error(format!("{} is unavailable", state.entity_id))),
        None => Err(Kind::NotFound
            .error("the house has no weather entity")
            .hint("add a weather integration, such as Met.no, in Home Assistant")),
    }
}

/// The weather now.
pub fn current(weather: &State) -> Current {
    let unit = |name| weather.text(name).unwrap_or_default().to_owned();
    Current {
        entity_id: weather.entity_id.clone(),
        condition: weather.state.clone(),
        temperature: weather.number("temperature"),
        humidity: weather.number("humidity"),
        wind_speed: weather.number("wind_speed"),
        temperature_unit: unit("temperature_unit"),
        wind_speed_unit: unit("wind_speed_unit"),
        precipitation_unit: unit("precipitation_unit"),
    }
}

/// The forecast, earliest first. `period` has to come from [`Period::or_nearest`].
pub fn forecast<'a>(facts: &'a Facts, weather: &State, period: Period) -> Result<&'a [Forecast]> {
    let service = Service::new("weather", "get_forecasts");
    let answer = facts.response::<Forecasts>(&service, &weather.entity_id, json!({"type": period}))?;
    Ok(answer.map_or(&[], |answer| &answer.forecast))
}

/// A condition as people say it.
pub fn in_words(condition: &str) -> &str {
    match condition {
        "partlycloudy" => "partly cloudy",
        "clear-night" => "clear",
        "lightning" => "thunderstorms",
        "lightning-rainy" => "thunderstorms with rain",
        "snowy-rainy" => "sleet",
        "pouring" => "heavy rain",
        "windy-variant" => "windy and cloudy",
        "exceptional" => "severe weather",
        other => other,
    }
}

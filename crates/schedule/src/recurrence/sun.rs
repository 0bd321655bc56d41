//! Runs that follow the sun.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, TimeDelta, Utc, Weekday};
use chrono_tz::Tz;
use kit::{Kind, Result};
use language::times::SunEvent;
use serde::{Deserialize, Serialize};
use sunrise::{Coordinates, SolarDay, SolarEvent};

use super::days::DAYS_SEARCHED;

/// A run at or around each sunrise or sunset. Days on which the sun does not rise or set have none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sun {
    /// What it follows.
    pub event: SunEvent,
    /// How long after the event; below zero for before.
    #[serde(default)]
    pub offset_seconds: i32,
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// Metres above the sea.
    #[serde(default)]
    pub elevation: f64,
    /// The days whose event counts; all if empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on: Vec<Weekday>,
}

impl Sun {
    pub(super) fn place(&self) -> Result<Coordinates> {
        Coordinates::new(self.latitude, self.longitude).ok_or_else(|| {
            let error = Kind::Usage.error(format!("{}, {} is no place on Earth", self.latitude, self.longitude));
            error.hint("a latitude lies within ±90 degrees, a longitude within ±180")
        })
    }

    pub(super) fn next_after(&self, after: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        let place = self.place().ok()?;
        // The crate counts this angle downwards.
        let event = SolarEvent::Elevation { elevation: self.depression(), morning: self.event == SunEvent::Sunrise };
        let offset = TimeDelta::seconds(self.offset_seconds.into());
        // The event of a solar day can fall on the day before or after it in UTC.
        let start = after.checked_sub_signed(offset + TimeDelta::days(2))?.date_naive();
        let dates = start.iter_days().take(DAYS_SEARCHED).filter(|date| self.runs_on(*date, zone));
        dates
            .filter_map(|date| SolarDay::new(place, date).event_time(event))
            .map(|at| at + offset)
            .find(|run| *run > after)
    }

    /// How far below the level the sun's centre is as its rim meets the horizon, in radians. As in Home Assistant,
    /// the horizon dips with the height, and the air then bends the light less.
    fn depression(&self) -> f64 {
        const EARTH_RADIUS: f64 = 6_356_900.0;
        let minutes = |minutes: f64| (minutes / 60.0).to_radians();
        let rim = (EARTH_RADIUS / (EARTH_RADIUS + self.elevation.max(0.0))).acos() + minutes(16.0);
        rim + minutes((0.346 / rim.tan()).min(34.0))
    }

    /// Judged at the day's solar noon, so that a Friday's sunset after midnight is still Friday's.
    fn runs_on(&self, solar_day: NaiveDate, zone: Tz) -> bool {
        let minutes = 12.0 * 60.0 - 4.0 * self.longitude;
        let noon = solar_day.and_time(NaiveTime::MIN).and_utc() + TimeDelta::minutes(minutes as i64);
        self.on.is_empty() || self.on.contains(&noon.with_timezone(&zone).weekday())
    }
}

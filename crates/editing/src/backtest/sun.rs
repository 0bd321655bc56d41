//! The house's clock and sun.

use chrono::{DateTime, NaiveTime};
use chrono_tz::Tz;
use hass::registry::About;
use language::times::{SunEvent, at_wall_time};
use schedule::recurrence::{Recurrence, Sun};

use super::timeline::{instant, seconds};

/// How far our time of a sunrise may be from the server's, in seconds.
pub(super) const SUN_ERROR: f64 = 60.0;

/// Where the house is.
#[derive(Clone, Default)]
pub(super) struct Location {
    pub zone: Tz,
    about: About,
}

impl Location {
    pub fn new(about: &About) -> Self {
        Self { zone: about.time_zone.parse().unwrap_or_default(), about: about.clone() }
    }

    pub fn local(&self, time: f64) -> DateTime<Tz> {
        instant(time).with_timezone(&self.zone)
    }

    /// The first `sunrise` or `sunset` after `time`.
    pub fn next_sun(&self, event: &str, time: f64) -> Option<f64> {
        let event = match event {
            "sunrise" => SunEvent::Sunrise,
            "sunset" => SunEvent::Sunset,
            _ => return None,
        };
        let About { latitude, longitude, elevation, .. } = self.about;
        let sun = Sun { event, offset_seconds: 0, latitude, longitude, elevation, on: Vec::new() };
        Recurrence::Sun(sun).next_after(instant(time), self.zone).map(seconds)
    }

    /// The `sunrise` or `sunset` of the day of `time`; `None` if that day has none.
    pub fn sun_of_day(&self, event: &str, time: f64) -> Option<f64> {
        let day = self.local(time).date_naive();
        let midnight = at_wall_time(self.zone, day.and_time(NaiveTime::MIN));
        self.next_sun(event, seconds(midnight.to_utc())).filter(|at| self.local(*at).date_naive() == day)
    }
}

//! The description of a house, as read from JSON.

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::json::Map;
use crate::model::ids;

const HOME: &str = include_str!("../house/home.json");
const TEST_EXTRAS: [&str; 2] = [include_str!("../house/moltbot.json"), include_str!("../house/oddities.json")];

/// Areas, entities and their behaviour, ready for [`Server::start`](crate::Server::start).
#[derive(Debug, Clone, Deserialize)]
pub struct House {
    #[serde(default)]
    pub(crate) areas: Vec<Area>,
    pub(crate) entities: Vec<EntitySpec>,
    #[serde(default)]
    pub(crate) scenes: Vec<Map>,
    #[serde(default)]
    pub(crate) scripts: Vec<Map>,
    #[serde(default)]
    pub(crate) automations: Vec<Map>,
    #[serde(default)]
    pub(crate) tracks: Vec<Track>,
    #[serde(skip, default = "lifelike_delay")]
    pub(crate) device_delay: Duration,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Area {
    pub area_id: String,
    pub name: String,
    pub floor: Option<String>,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub labels: Vec<String>,
}

/// One entity of a house file. Labels and the device are given by name.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct EntitySpec {
    pub entity_id: String,
    pub name: Option<String>,
    pub area_id: Option<String>,
    pub aliases: Vec<String>,
    pub labels: Vec<String>,
    pub device: Option<String>,
    pub device_class: Option<String>,
    pub entity_category: Option<String>,
    pub platform: Option<String>,
    pub unregistered: bool,
    pub state: Option<String>,
    pub attributes: Option<Map>,
    pub quirk: Option<Quirk>,
    /// The switch that a `switch_as_x` entity stands for.
    pub wraps: Option<String>,
    /// The entity that a template binary sensor follows.
    pub mirrors: Option<String>,
    /// The steps of a template button.
    pub press: Vec<Value>,
    pub events: Vec<Value>,
    pub items: Vec<String>,
}

/// How a device misbehaves.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quirk {
    /// Ends up `jammed` when told to lock.
    Jams,
    /// Accepts calls and never changes.
    Deaf,
    /// Reports its new state after the call has returned.
    Late,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Track {
    pub id: String,
    pub title: String,
    pub artist: String,
}

/// What is wrong with a house file.
#[derive(Debug)]
pub struct HouseError(String);

impl fmt::Display for HouseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for HouseError {}

fn lifelike_delay() -> Duration {
    Duration::from_secs(1)
}

impl House {
    /// The house that a newcomer sees.
    pub fn built_in() -> Self {
        embedded(HOME)
    }

    /// The built-in house plus the fixtures listed in `live/README.md`, with quick devices.
    pub fn for_tests() -> Self {
        let mut house = Self::built_in();
        for extra in TEST_EXTRAS.map(embedded::<Self>) {
            house.areas.extend(extra.areas);
            house.entities.extend(extra.entities);
            house.scenes.extend(extra.scenes);
            house.scripts.extend(extra.scripts);
            house.automations.extend(extra.automations);
        }
        house.with_device_delay(Duration::from_millis(40))
    }

    /// Reads one home: `{"areas": [{"area_id", "name", "floor", "aliases"}], "entities":
    /// [{"entity_id", "name", "area_id", "aliases", "device_class"}]}`.
    ///
    /// An entity without `state` or `attributes` gets plausible ones for its domain.
    pub fn from_json(text: &str) -> Result<Self, HouseError> {
        let house: Self = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            HouseError(format!("expected one JSON object with \"areas\" and \"entities\": {error}"))
        })?;
        house.check().map_err(HouseError)?;
        Ok(house)
    }

    /// Sets how long a lock turns, a cover travels and an alarm arms.
    pub fn with_device_delay(mut self, delay: Duration) -> Self {
        self.device_delay = delay;
        self
    }

    fn check(&self) -> Result<(), String> {
        let mut areas = HashSet::new();
        if let Some(area) = self.areas.iter().find(|area| !areas.insert(&area.area_id)) {
            return Err(format!("the area {:?} is listed twice", area.area_id));
        }
        let mut seen = HashSet::new();
        for (row, number) in self.entities.iter().zip(1..) {
            let id = &row.entity_id;
            if !ids::is_entity_id(id) {
                return Err(format!("entity {number} needs an \"entity_id\" such as \"light.desk\", not {id:?}"));
            }
            if !seen.insert(id) {
                return Err(format!("{id} is listed twice"));
            }
            if let Some(area) = row.area_id.as_ref().filter(|area| !areas.contains(area)) {
                return Err(format!("{id} is in the area {area:?}, which \"areas\" does not list"));
            }
        }
        Ok(())
    }
}

/// Parses a file of this crate. The tests read every one, so this cannot fail once they pass.
pub fn embedded<T: serde::de::DeserializeOwned>(text: &str) -> T {
    serde_json::from_str(text).expect("an embedded house file is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_test_house_is_consistent() {
        assert_eq!(House::for_tests().check(), Ok(()));
    }

    #[test]
    fn a_byte_order_mark_and_blank_lines_do_not_matter() {
        let text = "\u{feff}\r\n{\"entities\": [{\"entity_id\": \"light.a\"}]}\r\n\r\n";
        assert_eq!(House::from_json(text).unwrap().entities[0].entity_id, "light.a");
    }

    #[test]
    fn a_bad_file_is_explained() {
        for (text, reason) in [
            ("", "expected one JSON object"),
            ("{}", "missing field `entities`"),
            ("{\"entities\": []}\n{\"entities\": []}", "trailing characters at line 2"),
            (r#"{"entities": [{"name": "Desk"}]}"#, "entity 1 needs an \"entity_id\""),
            (r#"{"entities": [{"entity_id": "Light.Desk"}]}"#, "not \"Light.Desk\""),
            (r#"{"entities": [{"entity_id": "a.b"}, {"entity_id": "a.b"}]}"#, "a.b is listed twice"),
            (r#"{"entities": [{"entity_id": "a.b", "area_id": "loft"}]}"#, "the area \"loft\""),
        ] {
            let message = House::from_json(text).unwrap_err().to_string();
            assert!(message.contains(reason), "{text}: {message}");
        }
    }
}

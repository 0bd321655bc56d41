//! Devices that a test adds to the real Home Assistant. `live/README.md` describes their rows.

use std::ops::Deref;

use serde_json::{Value, json};

use crate::support::Home;

/// A home whose house has some stand-ins, until this is dropped.
pub struct StandIns(Home);

impl StandIns {
    /// Adds a stand-in for each row of a JSON list.
    pub fn add(rows: Value) -> Self {
        assert!(
            std::env::var("HOMEAI_LIVE_URL").is_ok(),
            "this test needs the real Home Assistant; see live/README.md"
        );
        let home = Self(Home::new());
        for row in rows.as_array().unwrap() {
            home.call("test_house.add_stand_in", row.clone());
        }
        home
    }

    /// What a stand-in's hardware is doing, with the `commands` that have reached it.
    pub fn hardware(&self, entity: &str) -> Value {
        self.get(&format!("/api/stand_ins/{entity}"))
    }
}

impl Deref for StandIns {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.0
    }
}

impl Drop for StandIns {
    fn drop(&mut self) {
        self.call("test_house.remove_stand_ins", json!({}));
    }
}

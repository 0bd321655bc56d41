//! A character in a line, as several commands return it.

use characters::{Character, CharacterId, Voice};
use output::{Cell, Report, Table, View};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Summary {
    pub id: CharacterId,
    pub name: String,
    pub description: Option<String>,
    pub voice: Option<String>,
}

/// Who answers at a satellite.
#[derive(Serialize)]
pub(super) struct Placed {
    pub satellite: String,
    #[serde(flatten)]
    pub character: Summary,
}

impl From<&Character> for Summary {
    fn from(character: &Character) -> Self {
        Self {
            id: character.id.clone(),
            name: character.name().to_owned(),
            description: character.profile.description.clone(),
            voice: character.profile.tts.as_ref().and_then(Voice::label).map(str::to_owned),
        }
    }
}

impl Report for Summary {
    fn view(&self) -> View {
        let row = [self.id.as_str(), &self.name, self.voice.as_deref().unwrap_or_default()];
        Table::new(["Id", "Name", "Voice"], [row.map(Cell::from)]).into()
    }
}

impl Report for Placed {
    fn view(&self) -> View {
        let row = [&self.satellite, self.character.id.as_str(), &self.character.name];
        Table::new(["Satellite", "Id", "Name"], [row.map(Cell::from)]).into()
    }
}

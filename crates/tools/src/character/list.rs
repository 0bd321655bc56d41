use characters::{Character, CharacterStore};
use clap::Args;
use kit::{Error, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

use super::view::Summary;
use command::{Command, Context, Effect};

/// List the characters, and where each one answers
#[derive(Args)]
pub(super) struct List {}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Listed {
    rows: Vec<Row>,
    #[serde(skip)]
    fault: Option<Error>,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    character: Summary,
    active: bool,
    satellites: Vec<String>,
}

impl Command for List {
    const NAME: &str = "list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listed;

    fn run(self, context: &mut Context) -> Result<Listed> {
        let characters = CharacterStore::new(&context.env);
        let (mut listed, places) = (characters.list()?, characters.places()?);
        let active = places.id_at(None)?;
        let row = |character: &Character| {
            let own = places.satellites.iter().filter(|(_, id)| *id == character.id.as_str());
            let satellites = own.map(|(satellite, _)| satellite.clone()).collect();
            Row { character: character.into(), active: character.id == active, satellites }
        };
        let fault = listed.faults.pop();
        context.note_all(listed.faults.iter().map(Error::to_string));
        Ok(Listed { rows: listed.characters.iter().map(row).collect(), fault })
    }
}

impl Report for Listed {
    fn view(&self) -> View {
        let rows = self.rows.iter().map(|Row { character, active, satellites }| {
            [
                Cell::from(character.id.as_str()),
                Cell::from(&character.name),
                Cell::from(if *active { "active" } else { "" }).tone(Tone::Good),
                Cell::from(satellites.join(", ")),
                Cell::from(character.description.as_deref().unwrap_or_default()),
            ]
        });
        Table::new(["Id", "Name", "Status", "Satellites", "Description"], rows).into()
    }

    fn failure(&self) -> Option<Error> {
        self.fault.clone()
    }
}

use std::collections::HashSet;

use clap::Args;
use hass::{Facts, State};
use kit::Result;
use output::{Report, Table, View};
use serde::Serialize;
use serde::ser::SerializeStruct;

use command::view::{cut, state_cell};
use command::vocabulary;
use command::{Command, Context, Effect};

/// List entities with their states
#[derive(Args)]
pub(super) struct List {
    /// Only this domain or kind, such as light or blinds
    domain: Option<String>,
    /// Only this area or floor
    #[arg(long)]
    area: Option<String>,
    /// Only entities in this state, such as on, open or unavailable
    #[arg(long)]
    state: Option<String>,
    /// At most this many rows
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Entities(Vec<Entity>);

struct Entity(State);

impl Command for List {
    const NAME: &str = "list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Entities;

    fn run(self, context: &mut Context) -> Result<Entities> {
        let mut rows = context.with_facts(|facts| self.rows(facts))?;
        cut(&mut rows, self.limit, context);
        Ok(Entities(rows))
    }
}

impl List {
    fn rows(&self, facts: &Facts) -> Result<Vec<Entity>> {
        let (domain, mut states) = match &self.domain {
            Some(word) => of_domain_or_kind(facts, word)?,
            None => (None, facts.states(&[])),
        };
        let inside = self.area.as_ref().map(|place| ids_in(facts, domain.as_deref(), place)).transpose()?;
        facts.complete()?;
        if let Some(word) = &self.state {
            vocabulary::check_state(facts, &states, word, self.domain.is_some())?;
            states.retain(|state| vocabulary::is_in_state(state, word));
        }
        if let Some(inside) = inside {
            states.retain(|state| inside.contains(&state.entity_id));
        }
        Ok(states.into_iter().map(|state| Entity(facts.shown(state).into_owned())).collect())
    }
}

/// The entities of a domain, with that domain; or else those of a kind, such as `blinds`.
fn of_domain_or_kind<'a>(facts: &'a Facts, word: &str) -> Result<(Option<String>, Vec<&'a State>)> {
    match vocabulary::domain(facts, word) {
        Ok(domain) => {
            let states = facts.states(&[&domain]);
            Ok((Some(domain), states))
        }
        Err(unknown) => {
            facts.complete()?;
            let directory = facts.directory(&[])?;
            let states: Vec<_> = directory.of_kind(word).iter().filter_map(|entity| facts.state(&entity.id)).collect();
            if states.is_empty() { Err(unknown) } else { Ok((None, states)) }
        }
    }
}

/// The ids of the entities in an area, or on a floor.
fn ids_in(facts: &Facts, domain: Option<&str>, place: &str) -> Result<HashSet<String>> {
    let directory = facts.directory(domain.as_slice())?;
    let areas: HashSet<_> = directory.place(place)?.into_iter().map(|area| Some(&area.id)).collect();
    let inside = directory.entities.iter().filter(|entity| areas.contains(&entity.area_id.as_ref()));
    Ok(inside.map(|entity| entity.id.clone()).collect())
}

impl Serialize for Entity {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entity = serializer.serialize_struct("Entity", 4)?;
        entity.serialize_field("entity_id", &self.0.entity_id)?;
        entity.serialize_field("state", &self.0.state)?;
        entity.serialize_field("friendly_name", self.0.name())?;
        entity.serialize_field("attributes", &self.0.attributes)?;
        entity.end()
    }
}

impl Report for Entities {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|Entity(state)| {
            let value = state_cell(&state.state);
            let value = if state.unit().is_some() { value.for_people(state.reading()) } else { value };
            [state.entity_id.as_str().into(), value, state.name().into()]
        });
        Table::new(["Entity", "State", "Name"], rows).listing().or_say("no entities match").into()
    }
}

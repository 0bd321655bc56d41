//! The devices that a sentence means, given the speaker's room.

use hass::media::{self, Requirement};
use hass::names::{Directory, Entity};
use hass::registry::Area;
use hass::{Facts, Origin, State, Target};
use kit::text::some_of;
use kit::{Cause, Error, Kind, Result};

use crate::refusal;

/// How many candidates a refusal lists, and how many of them its message names.
const MOST_CANDIDATES: usize = 12;
const MOST_NAMED: usize = 4;

/// What is known about who speaks.
#[derive(Debug, Clone, Copy, Default)]
pub struct Speaker<'a> {
    /// The area that they are in.
    pub room: Option<&'a str>,
    /// The voice satellite that they speak to. Its area counts if no room is given.
    pub satellite: Option<&'a str>,
    /// Their language. The default is the house's.
    pub language: Option<&'a str>,
}

/// The house, as seen from where the speaker is.
pub struct Finder<'f> {
    pub facts: &'f Facts,
    pub room: Option<&'f Area>,
}

/// The speaker's room: the one that is given, or else the satellite's.
pub fn room<'f>(facts: &'f Facts, speaker: &Speaker) -> Result<Option<&'f Area>> {
    let area = |id: &str| facts.areas().iter().find(|area| area.area_id == id);
    let Some(name) = speaker.room else {
        return Ok(speaker.satellite.and_then(|satellite| area(&hass::assist::area_of_satellite(facts, satellite)?)));
    };
    // The rest of the sentence goes on to ask for its own facts while the places are being fetched.
    let Ok(places) = facts.places() else { return Ok(None) };
    match places.place(name)?[..] {
        [one] => Ok(area(&one.id)),
        ref several => Err(Kind::Usage
            .error(format!("--room takes one area, and {name:?} is several"))
            .candidates(several.iter().map(|area| &area.name))),
    }
}

impl<'f> Finder<'f> {
    pub fn is_in_room(&self, entity: &Entity) -> bool {
        self.room.is_some_and(|room| entity.area_id.as_ref() == Some(&room.area_id))
    }

    /// The states of `targets`.
    pub fn states(&self, targets: &[Target]) -> Vec<&'f State> {
        targets.iter().filter_map(|target| self.facts.state(&target.id)).collect()
    }

    /// The player that is meant when none is named: the one in the room that `is_wanted`, else the house's active one.
    pub fn player(&self, is_wanted: fn(&State) -> bool) -> Result<Vec<Target>> {
        let directory = self.facts.directory(&["media_player"])?;
        let wanted = |entity: &&Entity| self.facts.state(&entity.id).is_some_and(is_wanted);
        let all: Vec<_> = directory.entities.iter().filter(|entity| !entity.secondary).collect();
        let mut near: Vec<_> = all.iter().copied().filter(|entity| self.is_in_room(entity)).collect();
        // A silent player in the room is meant only if no other plays either.
        if all.iter().any(wanted) {
            near.retain(wanted);
        }
        if near.is_empty() {
            let active = media::players(self.facts, None, &Requirement { ability: "do that", is_able: &|_| true });
            let as_tie =
                |error: Error| Error { cause: (error.candidates.len() > 1).then_some(Cause::Ambiguous), ..error };
            return active.map_err(|error| as_tie(error).hint("name the player or its room"));
        }
        the_one("the player", &near, &directory)
    }
}

/// The only one of `entities`, which all answer to `what`.
pub fn the_one(what: &str, entities: &[&Entity], directory: &Directory) -> Result<Vec<Target>> {
    match entities {
        [] => Err(refusal::because(format!("found nothing that fits {what}"))),
        [one] => Ok(vec![Target::new(&one.id, Origin::Named)]),
        several => Err(ambiguous(what, several, directory)),
    }
}

/// The refusal for words that fit several entities.
pub fn ambiguous(what: &str, entities: &[&Entity], directory: &Directory) -> Error {
    let placed = |entity: &&Entity| match directory.area_of(entity) {
        Some(area) if !entity.name.contains(area) => format!("{} in {area}", entity.name),
        _ => entity.name.clone(),
    };
    with_candidates(format!("{what} could be {}", some_of(entities.iter().map(placed), MOST_NAMED)), entities)
        .caused_by(Cause::Ambiguous)
        .hint("say which one or where, or give the speaker's room with --room")
}

pub fn with_candidates(reason: String, entities: &[&Entity]) -> Error {
    refusal::because(reason).candidates(entities.iter().take(MOST_CANDIDATES).map(|entity| &entity.id))
}

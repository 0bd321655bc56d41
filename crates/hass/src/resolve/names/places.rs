//! Finding the areas and floors that a request speaks of.

use language::names::{Phrase, WordSet, is_contrast, is_number, overlap};

use super::directory::{Area, Directory, names};
use super::similarity::alike;
use super::vocabulary::{self, AREA_NOUNS, FLOOR_NOUNS};

/// An area or a floor.
pub struct Place<'a> {
    /// Its name, for messages.
    pub name: &'a str,
    /// Its name and aliases.
    pub names: Vec<Phrase>,
    /// Whether it is a floor.
    pub is_floor: bool,
    areas: Vec<&'a Area>,
}

/// A place that a request speaks of.
pub struct PlaceMention<'a> {
    /// The place.
    pub place: &'a Place<'a>,
    /// The words that name it.
    pub words: WordSet,
    /// Whether they are its whole name, unlike "bedroom" for Bedroom 2.
    pub whole: bool,
}

/// The places of a home.
pub struct Places<'a>(Vec<Place<'a>>);

impl<'a> Places<'a> {
    /// Reads the names of every area and floor.
    pub fn new(directory: &'a Directory) -> Self {
        let place = |name: &'a str, aliases, is_floor, areas| Place {
            name,
            names: names(name, aliases).map(Phrase::new).collect(),
            is_floor,
            areas,
        };
        let areas = directory.areas.iter().map(|area| place(&area.name, &area.aliases, false, vec![area]));
        let floors = directory.floors.iter().map(|floor| {
            let on_it = |area: &&Area| area.floor_id.as_ref() == Some(&floor.id);
            place(&floor.name, &floor.aliases, true, directory.areas.iter().filter(on_it).collect())
        });
        let mut places: Vec<_> = areas.chain(floors).collect();
        name_downstairs(&mut places[directory.areas.len()..]);
        Self(places)
    }

    /// Every name and alias.
    pub fn names(&self) -> impl Iterator<Item = &Phrase> {
        self.0.iter().flat_map(|place| &place.names)
    }

    /// The areas of the places that `words` name, and nothing but name.
    pub fn called(&self, words: &[&str]) -> Vec<&'a Area> {
        let all = WordSet::span(0..words.len());
        let named = self.0.iter().filter(|place| place.mention(words) == Some((true, all)));
        let mut areas: Vec<_> = named.flat_map(|place| place.areas.iter().copied()).collect();
        areas.sort_by_key(|area| &area.id);
        areas.dedup();
        areas
    }

    /// The places that `words` speak of. "Guest bedroom" does not speak of Bedroom as well, nor
    /// "bedroom" of Guest Bedroom, where a home has both.
    pub fn mentioned(&self, words: &[&str]) -> Vec<PlaceMention<'_>> {
        let all: Vec<_> = self.0.iter().filter_map(|place| Some((place, place.mention(words)?))).collect();
        let outdone = |whole: bool, words: WordSet| {
            all.iter().any(|&(_, (other_whole, other))| {
                other.covers(words) && if other == words { other_whole && !whole } else { other_whole || !whole }
            })
        };
        let kept = all.iter().filter(|&&(_, (whole, words))| !outdone(whole, words));
        kept.map(|&(place, (whole, words))| PlaceMention { place, words, whole }).collect()
    }
}

/// With just two floors, the ground floor under "Upstairs" is plainly downstairs.
fn name_downstairs(floors: &mut [Place]) {
    let called = |floor: &Place, word| floor.names.iter().any(|name| name.iter().next() == Some(word));
    if floors.len() == 2
        && floors.iter().any(|floor| called(floor, vocabulary::UPSTAIRS))
        && let Some(ground) = floors.iter_mut().find(|floor| called(floor, vocabulary::GROUND))
    {
        ground.names.push(Phrase::new(vocabulary::DOWNSTAIRS));
    }
}

impl Place<'_> {
    /// Whether the area with this id is this place, or a part of it.
    pub fn holds(&self, area_id: Option<&str>) -> bool {
        self.areas.iter().any(|area| Some(area.id.as_str()) == area_id)
    }

    /// The best run of `words` that names this place, and whether it is a whole name.
    fn mention(&self, words: &[&str]) -> Option<(bool, WordSet)> {
        let mut best: Option<(bool, usize, usize)> = None;
        for name in &self.names {
            let name = name.words();
            if overlap(words, &name, alike).asked.is_empty() {
                continue;
            }
            for start in 0..words.len() {
                // One word more than the name allows for a noun, or for a word written as two.
                for length in 1..=(name.len() + 1).min(words.len() - start) {
                    let whole = self.is_named(&words[start..start + length], &name);
                    best = best.max(whole.map(|whole| (whole, length, start)));
                }
            }
        }
        best.map(|(whole, length, start)| (whole, WordSet::span(start..start + length)))
    }

    /// Whether `run` is the whole `name` or a telling part of it; `None` if it is neither.
    fn is_named(&self, run: &[&str], name: &[&str]) -> Option<bool> {
        let nouns = if self.is_floor { FLOOR_NOUNS } else { AREA_NOUNS };
        let shared = overlap(run, name, alike);
        let (said, all) = (WordSet::span(0..run.len()), WordSet::span(0..name.len()));
        let with_noun = nouns.contains(run.last()?) && !name.iter().any(|word| nouns.contains(word));
        let spare = said - shared.asked;
        // "Light 2, bedroom" is not in Bedroom 2, though the second bedroom is.
        let number_leads = run[0].bytes().all(|b| b.is_ascii_digit()) && !is_number(name.first()?);
        if shared.name.is_empty() || number_leads {
            return None;
        }
        if shared.name == all {
            return (spare.is_empty() || with_noun && spare.first() == said.last()).then_some(true);
        }
        // The noun that tells what the place is: "terrace" of Roof Terrace, "kids" of Kids Room 2.
        let noun = WordSet::of(name, |word| !nouns.contains(&word) && !is_contrast(word)).last()?;
        let says_room = name.get(noun + 1).is_none_or(|word| !nouns.contains(word) || run.contains(word));
        let telling = shared.name.has(noun) && (says_room || is_room_use(name[noun]));
        (telling && spare.is_empty() && !self.is_floor).then_some(false)
    }
}

/// Whether a word says what or whom a room is for. The Boiler Room is named after a thing instead,
/// and "the boiler" means that thing.
fn is_room_use(word: &str) -> bool {
    vocabulary::ROOM_USES.contains(&word) || vocabulary::ROOM_USE_ENDINGS.iter().any(|ending| word.ends_with(ending))
}

//! From what a user typed to entities of the live house.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, PoisonError};

use kit::text::some_of;
use kit::{Error, Kind, Result};

use crate::names::{self, Basis, Directory, Found, Miss};
use crate::registry::Entry;
use crate::{Facts, Origin, State, Target, guard, id};

/// How many candidates an error lists.
const MOST_CANDIDATES: usize = 12;
/// How many directories are kept with a snapshot. Each verb has its own set of domains.
const MOST_DIRECTORIES: usize = 32;

/// The one target among `found`, which are `kind`s. If there are several, `option` says which.
pub fn the_one(mut found: Vec<Target>, kind: &str, option: &str) -> Result<Target> {
    match found.len() {
        0 => Err(Kind::NotFound.error(format!("the house has no {kind}"))),
        1 => Ok(Target { origin: Origin::Named, ..found.remove(0) }),
        _ => Err(Kind::NotFound
            .error(format!("there is more than one {kind}"))
            .candidates(found.into_iter().take(MOST_CANDIDATES).map(|target| target.id))
            .hint(format!("name one with {option}"))),
    }
}

impl Facts {
    /// The entities that `text` means. A name is sought in `domains`, or in all if none is given; an id is taken as it is.
    pub fn find(&self, text: &str, domains: &[&str]) -> Result<Vec<Target>> {
        let Some(id) = id::normalise(text) else { return self.find_name(text, domains) };
        guard::prefetch_for(self, &id);
        if self.state(&id).is_some() {
            return Ok(vec![Target::new(&id, Origin::Named)]);
        }
        self.complete()?;
        let all = self.states(&[]);
        match all.iter().filter(|state| state.name().eq_ignore_ascii_case(text.trim())).collect::<Vec<_>>()[..] {
            [named] => Ok(vec![Target::new(&named.entity_id, Origin::Named)]),
            _ => Err(Kind::NotFound
                .error(format!("there is no entity {id}"))
                .candidates(language::names::closest(&id, all.iter().map(|state| state.entity_id.as_str())))
                .hint("ha-ctl list")),
        }
    }

    /// The entities that the words of a command line mean. Ids stand each for itself. The other words are one
    /// phrase (`off bedroom lights`), or each a name (`off porch "desk lamp"`).
    pub fn find_all(&self, words: &[String], domains: &[&str]) -> Result<Vec<Target>> {
        let is_ids = |word: &&String| word.split(',').all(|piece| id::normalise(piece).is_some());
        let (ids, phrase): (Vec<_>, Vec<_>) = words.iter().partition(is_ids);
        let mut found: Vec<_> = ids.iter().flat_map(|word| word.split(',')).map(|id| self.find(id, domains)).collect();
        if !phrase.is_empty() {
            found.push(self.find_words(&phrase.into_iter().map(String::as_str).collect::<Vec<_>>(), domains));
        }
        let mut targets = found.into_iter().collect::<Result<Vec<_>>>()?.concat();
        let mut seen = HashSet::new();
        targets.retain(|target| seen.insert(target.id.clone()));
        Ok(targets)
    }

    /// The entities of one domain that `name` means; without a name, all that there are.
    pub fn find_in(&self, domain: &str, name: Option<&str>) -> Result<Vec<Target>> {
        let found = match name {
            Some(name) => self.find(name, &[domain])?,
            None => {
                self.states(&[domain]).iter().map(|state| Target::new(&state.entity_id, Origin::Included)).collect()
            }
        };
        match found.iter().find(|target| id::domain(&target.id) != domain) {
            Some(other) => {
                Err(Kind::Usage.error(format!("{} is no {domain}", other.id)).hint(format!("ha-ctl list {domain}")))
            }
            None => Ok(found),
        }
    }

    fn find_words(&self, words: &[&str], domains: &[&str]) -> Result<Vec<Target>> {
        let as_one = self.find_name(&words.join(" "), domains);
        // Quotes show that the words may be several names. Without any, each has to be an exact one.
        let has_quotes = words.iter().any(|word| word.trim().contains(' '));
        if words.len() == 1 || as_one.is_ok() && !has_quotes {
            return as_one;
        }
        let directory = self.directory(domains)?;
        let is_clear = |found: &Found| !found.corrected && (has_quotes || found.basis == Basis::Name);
        let each = words.iter().map(|word| directory.resolve(word, domains).ok().filter(is_clear));
        let Some(each) = each.collect::<Option<Vec<_>>>().map(|parts| targets_of(parts, "")) else { return as_one };
        let ids = |targets: &[Target]| targets.iter().map(|target| target.id.clone()).collect::<HashSet<_>>();
        match as_one {
            Ok(one) if ids(&one) != ids(&each) => Err(Kind::NotFound
                .error(format!("{words:?} could be one name or several"))
                .candidates(each.into_iter().take(MOST_CANDIDATES).map(|target| target.id))
                .hint("put one name in one pair of quotes; give several things by their ids")),
            _ => Ok(each),
        }
    }

    fn find_name(&self, text: &str, domains: &[&str]) -> Result<Vec<Target>> {
        let directory = self.directory(domains)?;
        let parts = match directory.resolve(text, domains) {
            Ok(found) => vec![found],
            Err(miss) => {
                directory.resolve_joined(text, domains).ok_or_else(|| explain(&miss, text, domains, &directory))?
            }
        };
        Ok(targets_of(parts, text))
    }

    /// The script that the service `script.NAME` runs. A renamed script keeps its service's name.
    pub(crate) fn script_of(&self, service: &crate::Service) -> Option<&str> {
        let provides = |entry: &&Entry| entry.platform == "script" && entry.unique_id == service.name.as_str();
        let namesake = self.entry(&service.to_string()).filter(provides);
        let renamed = || self.complete().ok().and_then(|()| self.registry().iter().find(provides));
        namesake.or_else(renamed).map(|entry| entry.entity_id.as_str())
    }

    /// The names and places of the entities in `domains`, or in all if none is given.
    pub fn directory(&self, domains: &[&str]) -> Result<Arc<Directory>> {
        if self.is_scoped() {
            return self.directory_of(&self.candidates(domains)).map(Arc::new);
        }
        let (key, built) =
            (domains.join(" "), || self.snapshot.directories.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(directory) = built().get(&key) {
            return Ok(directory.clone());
        }
        let directory = Arc::new(self.directory_of(&self.candidates(domains))?);
        if self.complete().is_ok() && built().len() < MOST_DIRECTORIES {
            built().insert(key, directory.clone());
        }
        Ok(directory)
    }

    /// The areas and floors alone.
    pub fn places(&self) -> Result<Directory> {
        self.directory_of(&[])
    }

    pub(crate) fn directory_of(&self, states: &[&State]) -> Result<Directory> {
        let (areas, floors, devices) = (self.areas(), self.floors(), self.devices());
        let entries: Vec<_> = states.iter().map(|state| self.entry(&state.entity_id)).collect();
        self.complete()?;

        let devices: HashMap<_, _> = devices.iter().map(|device| (&device.id, device)).collect();
        let device_area = |id: &String| {
            let device = devices.get(id)?;
            device.area_id.clone().or_else(|| devices.get(device.parent_device_id.as_ref()?)?.area_id.clone())
        };
        let entity = |(state, entry): (&State, Option<&Entry>)| names::Entity {
            id: state.entity_id.clone(),
            name: state.name().to_owned(),
            aliases: entry.iter().flat_map(|entry| entry.aliases.iter().flatten().cloned()).collect(),
            area_id: entry.and_then(|entry| entry.area_id.clone().or_else(|| device_area(entry.device_id.as_ref()?))),
            device_class: state.class().map(str::to_owned),
            members: state.members().into_iter().map(str::to_owned).collect(),
            secondary: entry.is_some_and(|entry| entry.hidden_by.is_some() || entry.entity_category.is_some()),
        };
        let area = |area: &crate::registry::Area| names::Area {
            id: area.area_id.clone(),
            name: area.name.clone(),
            aliases: area.aliases.clone(),
            floor_id: area.floor_id.clone(),
        };
        let floor = |floor: &crate::registry::Floor| names::Floor {
            id: floor.floor_id.clone(),
            name: floor.name.clone(),
            aliases: floor.aliases.clone(),
        };
        let mut entities: Vec<_> = states.iter().copied().zip(entries).map(entity).collect();
        crate::media::merge_twins(self, &mut entities);
        Ok(Directory::new(areas.iter().map(area).collect(), floors.iter().map(floor).collect(), entities))
    }
}

impl Directory {
    /// The name of the area that an entity is in.
    pub fn area_of(&self, entity: &names::Entity) -> Option<&str> {
        let area = self.areas.iter().find(|area| Some(&area.id) == entity.area_id.as_ref())?;
        Some(&area.name)
    }

    /// The area, or the areas of the floor, that `text` names.
    pub fn place(&self, text: &str) -> Result<Vec<&names::Area>> {
        let areas = self.areas_named(text);
        if areas.is_empty() {
            let places = self.areas.iter().map(|area| &area.name).chain(self.floors.iter().map(|floor| &floor.name));
            let closest = language::names::closest(text, places.map(String::as_str));
            return Err(Kind::NotFound
                .error(format!("there is no area {text:?}"))
                .candidates(closest)
                .hint("ha-ctl areas"));
        }
        Ok(areas)
    }
}

/// `text` is what was typed.
fn targets_of(parts: Vec<Found>, text: &str) -> Vec<Target> {
    let (mut targets, mut seen) = (Vec::new(), HashSet::new());
    for found in parts {
        let origin = match found.basis {
            Basis::Name | Basis::Described => Origin::Named,
            Basis::Set => Origin::Included,
            Basis::Place => Origin::Place,
        };
        let guessed_from = found.corrected.then(|| text.to_owned());
        let new = found.entities.iter().filter(|entity| seen.insert(entity.id.clone()));
        targets.extend(new.map(|entity| Target { id: entity.id.clone(), origin, guessed_from: guessed_from.clone() }));
    }
    targets
}

fn explain(miss: &Miss<'_>, text: &str, domains: &[&str], directory: &Directory) -> Error {
    let with_area =
        |entity: &&names::Entity| format!("{} ({})", entity.id, directory.area_of(entity).unwrap_or("no area"));
    let text = text.chars().take(80).collect::<String>();
    if text.contains(" except ") {
        return Kind::NotFound
            .error("a name cannot have an exception")
            .hint("name the places or devices that are meant");
    }
    let is_joined = text.contains(" and ") && !matches!(miss, Miss::Ambiguous(_));
    let (message, hint, candidates) = match miss {
        Miss::Ambiguous(all) => {
            let listed = some_of(all.iter().map(with_area), MOST_CANDIDATES);
            (
                format!("{text:?} could be {listed}"),
                "ask which one is meant, then add its area or use its id".into(),
                all,
            )
        }
        Miss::NothingThere { place, present } => {
            let listing = kit::text::command_line(["ha-ctl", "list", "--area", place]);
            (format!("nothing in {place} fits {text:?}"), listing, present)
        }
        Miss::Unknown { closest } => match domains {
            [domain] | [domain, "group"] => {
                (format!("found no {domain} called {text:?}"), format!("ha-ctl list {domain}"), closest)
            }
            _ => (format!("found nothing called {text:?}"), "ha-ctl list".into(), closest),
        },
    };
    let cause = matches!(miss, Miss::Ambiguous(_)).then_some(kit::Cause::Ambiguous);
    Error { cause, ..Kind::NotFound.error(message) }
        .hint(if is_joined { "for several things, give each as an argument of its own".into() } else { hint })
        .candidates(candidates.iter().take(MOST_CANDIDATES).map(|entity| &entity.id))
}

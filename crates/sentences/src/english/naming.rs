//! From the words that are left of a command to its devices, with the resolver that every tool uses.

use std::ops::Range;

use hass::names::{Basis, Directory, Entity, Found, Miss};
use hass::{Origin, Target};
use kit::{Error, Result};
use language::names::fold;

use super::clause::Naming;
use super::vocabulary as terms;
use super::words::{PAUSE, Words};
use crate::finder::{self, Finder};
use crate::refusal::{self, quoted};

/// What a command can be about.
pub struct Search<'a> {
    pub domains: &'a [&'a str],
    /// The kind of device that is meant if none is named, such as "lights". It is empty if one has to be named.
    pub implied: &'a str,
    /// The domains that a bare place stands for.
    pub in_place: &'a [&'a str],
}

/// The devices that `naming` means.
pub fn find(finder: &Finder, naming: &Naming, search: &Search) -> Result<Vec<Target>> {
    let said = naming.text();
    if let Some(id) = hass::id::normalise(&said).filter(|id| search.domains.contains(&hass::id::domain(id))) {
        return finder.facts.find(&id, search.domains);
    }
    if naming.here && finder.room.is_none() {
        return Err(refusal::because("it is not known which room \"here\" is").hint("give it with --room"));
    }
    let name = match (said.as_str(), search.implied, finder.room) {
        ("", "", Some(room)) if naming.here => room.name.as_str(),
        ("", "", _) => return Err(refusal::because("that does not say which device is meant")),
        ("", implied, _) => implied,
        (said, ..) => said,
    };
    let directory = finder.facts.directory(search.domains)?;
    let lookup = Lookup { finder, directory: &directory, naming, domains: search.domains };
    let mut outcome = lookup.resolve(name);
    let mut is_other_name = false;
    if !matches!(outcome, Ok(Found { corrected: false, .. }) | Err(Miss::Ambiguous(_))) {
        let is_exact =
            |outcome: &Outcome| matches!(outcome, Ok(Found { corrected: false, .. }) | Err(Miss::Ambiguous(_)));
        if let Some(other) = other_names(name, search.domains).iter().map(|name| lookup.resolve(name)).find(is_exact) {
            (outcome, is_other_name) = (other, true);
        }
    }
    let found = outcome.map_err(|miss| explain(&miss, name, &directory))?;
    // A slip is put right only where another word still says what kind of device it is.
    if found.corrected && !naming.words.iter().any(|word| !directory.of_kind(word).is_empty()) {
        return Err(explain(&Miss::Unknown { closest: found.entities }, name, &directory));
    }
    let mut targets = targets(&found, search);
    if targets.is_empty() {
        return Err(finder::with_candidates(
            format!("that does not say what in {} is meant", quoted(name)),
            &found.entities,
        ));
    }
    for target in &mut targets {
        // The guard lets no guess open anything. Locking under another name does no harm, so `command` lifts this for it.
        target.guessed_from = (found.corrected || is_other_name).then(|| said.clone());
    }
    Ok(targets)
}

fn targets(found: &Found, search: &Search) -> Vec<Target> {
    let target = |entity: &&Entity| {
        let domain = hass::id::domain(&entity.id);
        let origin = match found.basis {
            Basis::Name | Basis::Described => Origin::Named,
            Basis::Place if !search.in_place.contains(&domain) => return None,
            Basis::Place if matches!(domain, "light" | "fan" | "media_player") => Origin::Place,
            Basis::Set | Basis::Place => Origin::Included,
        };
        Some(Target::new(&entity.id, origin))
    };
    found.entities.iter().filter_map(target).collect()
}

type Outcome<'d> = Result<Found<'d>, Miss<'d>>;

struct Lookup<'a> {
    finder: &'a Finder<'a>,
    directory: &'a Directory,
    naming: &'a Naming,
    domains: &'a [&'a str],
}

impl<'a> Lookup<'a> {
    /// The speaker's room fills a missing place and breaks a tie.
    fn resolve(&self, name: &str) -> Outcome<'a> {
        let resolve = |text: &str| self.directory.resolve(text, self.domains);
        // "The light" is all the lights of a room.
        let plural = if terms::ROOM_LIGHT.split(", ").any(|word| word == name) { "lights" } else { name };
        // "Each" and not "all", since a group called All Lights may lack some.
        let all = if self.naming.all { "each " } else { "" };
        if self.naming.house || self.naming.all && !self.naming.here {
            return resolve(&format!("each {plural}"));
        }
        let Some(room) = self.finder.room.filter(|room| room.name != name) else { return resolve(name) };
        let in_room = || resolve(&format!("{all}{plural} in {}", room.name));
        let is_in_room = |found: &Found| !found.corrected && found.entities.iter().any(|it| self.finder.is_in_room(it));
        if self.naming.here {
            return in_room();
        }
        if !self.directory.of_kind(name).is_empty() {
            return match in_room() {
                Ok(found) if is_in_room(&found) => Ok(found),
                Err(Miss::Ambiguous(all)) => Err(Miss::Ambiguous(all)),
                // The room has none, so only the house's one and only can be meant.
                _ => resolve(name)
                    .and_then(|it| if it.entities.len() == 1 { Ok(it) } else { Err(Miss::Ambiguous(it.entities)) }),
            };
        }
        match resolve(name) {
            Err(Miss::Ambiguous(all)) => {
                let breaks_tie = |found: &Found| is_in_room(found) && found.entities.iter().all(|it| all.contains(it));
                in_room().ok().filter(breaks_tie).ok_or(Miss::Ambiguous(all))
            }
            outcome => outcome,
        }
    }
}

/// The name without the words that people add to one, and with other words for the same thing.
fn other_names(name: &str, domains: &[&str]) -> Vec<String> {
    let is_spare = |word: &&str| terms::SPARE_WORDS.split(", ").any(|spare| spare == *word);
    let bare = name.split(' ').filter(|word| !is_spare(word)).collect::<Vec<_>>().join(" ");
    let bare = bare.trim_end_matches(" in");
    let of_locks = if domains == ["lock"] { terms::OTHER_LOCK_NAMES } else { &[] };
    let mut names = vec![bare.to_owned()];
    for text in [format!(" {name} "), format!(" {bare} ")] {
        for (spoken, others) in terms::OTHER_NAMES.iter().chain(of_locks) {
            let Some(said) = spoken.split(", ").map(|it| format!(" {it} ")).find(|it| text.contains(it)) else {
                continue;
            };
            names.extend(
                others.split(", ").map(|other| text.replacen(&said, &format!(" {other} "), 1).trim().to_owned()),
            );
        }
    }
    let mut seen = std::collections::HashSet::from([name.to_owned(), String::new()]);
    names.retain(|name| seen.insert(name.clone()));
    names
}

fn explain(miss: &Miss, name: &str, directory: &Directory) -> Error {
    let name = quoted(name);
    match miss {
        Miss::Ambiguous(all) => finder::ambiguous(&name, all, directory),
        Miss::NothingThere { place, present } => {
            finder::with_candidates(format!("nothing in {place} fits {name}"), present)
                .hint(kit::text::command_line(["ha-ctl", "list", "--area", place]))
        }
        Miss::Unknown { closest } => {
            finder::with_candidates(format!("found nothing called {name}"), closest).hint("ha-ctl list")
        }
    }
}

/// Where the sentence has the whole name of a place or of an entity in `domains`, if that has at least `shortest` words.
pub fn names_said(words: &Words, finder: &Finder, domains: &[&str], shortest: usize) -> Result<Vec<Range<usize>>> {
    let directory = finder.facts.directory(domains)?;
    let said: Vec<_> =
        words.all.iter().map(|word| if word.text == PAUSE { PAUSE.into() } else { fold(&word.text) }).collect();
    let entities = directory.entities.iter().flat_map(|entity| entity.aliases.iter().chain([&entity.name]));
    let areas = directory.areas.iter().flat_map(|area| area.aliases.iter().chain([&area.name]));
    let mut found: Vec<Range<usize>> = Vec::new();
    for name in entities.chain(areas).chain(directory.floors.iter().map(|floor| &floor.name)) {
        // Most names are ruled out by their first word, which needs no folding.
        let first = name.split(' ').next().filter(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic()));
        if first.is_some_and(|first| !said.iter().any(|word| word.eq_ignore_ascii_case(first))) {
            continue;
        }
        let name = fold(name);
        let name: Vec<_> = name.split(' ').collect();
        let starts = said.windows(name.len()).enumerate().filter(|(_, run)| name.len() >= shortest && *run == name);
        // A first word on its own is the verb.
        found.extend(starts.map(|(at, _)| at..at + name.len()).filter(|run| *run != (0..1)));
    }
    found.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let mut kept: Vec<Range<usize>> = Vec::new();
    for run in found {
        if kept.iter().all(|longer| longer.end <= run.start || run.end <= longer.start) {
            kept.push(run);
        }
    }
    Ok(kept)
}

/// The kind of device and the place in a name that has both: "kitchen lights", "lights in the kitchen".
pub fn kind_and_place(naming: &Naming, places: &Directory) -> Option<(String, String)> {
    let words = &naming.words;
    let (kind, place) = match words.iter().position(|word| word == "in") {
        Some(at) => (words[..at].join(" "), words[at + 1..].join(" ")),
        None => words.split_last().map(|(kind, place)| (kind.clone(), place.join(" ")))?,
    };
    (!places.areas_named(&place).is_empty()).then_some((kind, place))
}

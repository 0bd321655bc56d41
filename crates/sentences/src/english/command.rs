//! What each clause does, and to which devices.

use hass::request::Verb;
use hass::{Origin, State, Target, media};
use kit::{Error, Result};

use super::adjust::Adjustment;
use super::clause::{Clause, Naming};
use super::naming::{self, Search};
use super::roles::{Action as Said, Activity, Property, Size};
use super::vocabulary as terms;
use crate::finder::{self, Finder};
use crate::refusal::{self, quoted};
use crate::steps::{Action, Step};

/// Every domain that a sentence can move.
pub const CONTROLLED: &[&str] = &[
    "light",
    "switch",
    "fan",
    "input_boolean",
    "media_player",
    "climate",
    "humidifier",
    "water_heater",
    "valve",
    "vacuum",
    "lawn_mower",
    "siren",
    "automation",
    "group",
    "timer",
    "scene",
    "script",
    "cover",
    "lock",
    "number",
    "input_number",
    "select",
    "input_select",
];
/// "On" and "off" never reach a lock, an alarm or a cover, though `ha-ctl off` does.
const SWITCHED_OFF: &[&str] = CONTROLLED.split_at(15).0;
const SWITCHED_ON: &[&str] = CONTROLLED.split_at(17).0;
const STOPPED: &[&str] =
    &["cover", "valve", "vacuum", "lawn_mower", "media_player", "script", "timer", "fan", "switch", "climate", "siren"];
const PLAYERS: &[&str] = &["media_player"];
const LIGHTS: &[&str] = &["light"];

/// What a clause does, before its devices are known.
enum Operation {
    Switch(Said),
    Adjust(Adjustment),
}

struct Request<'c> {
    clause: &'c Clause,
    operation: Operation,
    search: Search<'static>,
}

/// The domains that the clauses can be about.
pub fn all_domains(clauses: &[Clause]) -> Vec<&'static str> {
    match clauses {
        [only] => Request::of(only).map_or(CONTROLLED, |request| request.search.domains).to_vec(),
        _ => CONTROLLED.to_vec(),
    }
}

/// Asks for what all the clauses will need, so that it is fetched in one round trip.
pub fn prefetch(clauses: &[Clause], finder: &Finder) {
    for (at, request) in clauses.iter().filter_map(|clause| Request::of(clause).ok()).enumerate() {
        if request.needs_services() {
            finder.facts.services();
        }
        if at > 0 {
            finder.facts.states(request.search.domains);
        }
    }
}

pub fn steps(clauses: &[Clause], finder: &Finder) -> Result<Vec<Step>> {
    let requests = clauses.iter().map(Request::of).collect::<Result<Vec<_>>>()?;
    let (mut steps, mut previous) = (Vec::new(), Vec::<Target>::new());
    for (at, request) in requests.iter().enumerate() {
        let naming = shared_naming(clauses, at, finder)?;
        let can_follow = |target: &Target| request.search.domains.contains(&hass::id::domain(&target.id));
        if !naming.is_empty() || previous.is_empty() || !previous.iter().all(can_follow) {
            if naming.is_empty() && naming.pronoun && at > 0 {
                return Err(request.refusal("it is not clear what \"it\" stands for"));
            }
            previous = request.targets(&naming, finder).map_err(|error| request.with_understood(error))?;
        }
        for target in &previous {
            let Some(state) = finder.facts.state(&target.id) else { continue };
            let action = request.action(state, &naming)?;
            let mut target = target.clone();
            if action == Action::verb(Verb::Lock) {
                target.guessed_from = None;
            }
            steps.push((target, action));
        }
    }
    Ok(steps)
}

/// In a list, a bare place has its neighbour's kind of device, and a bare kind has the place that follows it.
fn shared_naming(clauses: &[Clause], at: usize, finder: &Finder) -> Result<Naming> {
    let own = &clauses[at].naming;
    if clauses.len() == 1 || own.words.is_empty() {
        return Ok(own.clone());
    }
    let places = finder.facts.places()?;
    let split = |clause: &Clause| naming::kind_and_place(&clause.naming, &places);
    let mut later = clauses[at + 1..].iter().take_while(|clause| !clause.has_verb);
    let first = (0..=at).rev().find(|at| clauses[*at].has_verb).unwrap_or(0);
    let text = own.text();
    let shared = if !places.areas_named(&text).is_empty() {
        later.chain(&clauses[first..at]).find_map(split).map(|(kind, _)| format!("{kind} in {text}"))
    } else if own.words.len() == 1 && !own.house && !own.here {
        // A place that leads the sentence holds for all of it.
        let leading = clauses[0].naming.words.split_last().map(|(_, place)| place.join(" "));
        let leading =
            leading.filter(|place| at > 0 && clauses[0].starts_with_place && !places.areas_named(place).is_empty());
        let following = later.find(|clause| clause.naming.has("in")).and_then(split).map(|(_, place)| place);
        following.or(leading).map(|place| format!("{text} in {place}"))
    } else {
        None
    };
    Ok(shared.map_or_else(|| own.clone(), |text| Naming { words: Naming::of(&text).words, ..own.clone() }))
}

impl<'c> Request<'c> {
    fn of(clause: &'c Clause) -> Result<Self> {
        let (change, naming) = (&clause.change, &clause.naming);
        if let Some(adjustment) = Adjustment::of(clause)? {
            return Ok(Self { clause, search: adjustment.search(naming), operation: Operation::Adjust(adjustment) });
        }
        let is_about_sound = change.property == Some(Property::Volume);
        let is_asked = clause.has_verb || clause.is_wish;
        let is_light = naming.words.last().is_some_and(|word| Naming::of(word).has(terms::LIGHTS));
        let said = match (change.action, change.activity) {
            (Some(Said::Off | Said::Stop | Said::Close), _) if is_about_sound => Said::Mute,
            (Some(Said::On | Said::Resume), _) if is_about_sound => Said::Unmute,
            (Some(Said::Off | Said::Stop), Some(Activity::Music))
                if naming.words.is_empty() || change.action == Some(Said::Stop) =>
            {
                Said::Stop
            }
            (Some(Said::On | Said::Start), Some(Activity::Music)) => Said::Resume,
            (Some(Said::Open), None) if is_light => Said::On,
            (Some(Said::Close | Said::Stop), None) if is_light => Said::Off,
            (Some(action), _) => action,
            (None, Some(Activity::Coffee)) if is_asked || clause.understood.len() > 1 => Said::Start,
            (None, Some(Activity::Cleaning | Activity::Mowing | Activity::Watering))
                if is_asked || !naming.is_empty() =>
            {
                Said::Start
            }
            (None, None) if clause.is_wish && is_light && !clause.has_verb => Said::On,
            _ => return Err(refusal::because("found no action in that sentence")),
        };
        let search = |domains, implied, in_place| Search { domains, implied, in_place };
        let locks_up = clause.understood == [terms::LOCK_UP];
        let is_for_player = matches!(said, Said::Play | Said::Next | Said::Previous | Said::Mute | Said::Unmute);
        let search = match (said, change.activity) {
            (_, Some(Activity::Music)) => search(PLAYERS, "", PLAYERS),
            (_, None) if is_for_player => search(PLAYERS, "", PLAYERS),
            (_, Some(Activity::Cleaning)) => search(&["vacuum"], "vacuum", &["vacuum"]),
            (_, Some(Activity::Mowing)) => search(&["lawn_mower"], "mower", &["lawn_mower"]),
            (_, Some(Activity::Watering)) => search(&["valve", "switch"], "sprinklers", &["valve"]),
            (_, Some(Activity::Coffee)) => search(&["switch"], "coffee maker", &[]),
            (Said::On, _) => search(SWITCHED_ON, "", LIGHTS),
            (Said::Start, _) => search(SWITCHED_ON, "", &[]),
            (Said::Off, _) => search(SWITCHED_OFF, "", &["light", "fan", "media_player"]),
            (Said::Toggle, _) => search(SWITCHED_OFF, "", LIGHTS),
            (Said::Stop, _) => search(STOPPED, "", &[]),
            (Said::Open, _) => search(&["cover", "valve", "lock"], "", &[]),
            (Said::Close, _) => search(&["cover", "valve"], "", &[]),
            (Said::Lock, _) => {
                search(&["lock"], if naming.house || naming.all || locks_up { "locks" } else { "" }, &["lock"])
            }
            (Said::Unlock, _) => search(&["lock"], "", &[]),
            (Said::Dock, _) => search(&["vacuum", "lawn_mower"], "", &[]),
            _ => search(&["media_player", "vacuum", "lawn_mower", "timer"], "", PLAYERS),
        };
        let request = Self { clause, operation: Operation::Switch(said), search };
        let has_spare_size = change.size.is_some_and(|size| size != Size::Fully);
        if has_spare_size || change.property.is_some() && !(is_about_sound && request.search.domains == PLAYERS) {
            return Err(request.refusal("that does not say how far to go"));
        }
        Ok(request)
    }

    fn needs_services(&self) -> bool {
        matches!(self.operation, Operation::Adjust(_) | Operation::Switch(Said::Pause | Said::Resume | Said::Dock))
            || self.search.domains == PLAYERS
    }

    fn refusal(&self, reason: &str) -> Error {
        self.with_understood(refusal::because(reason))
    }

    fn with_understood(&self, error: Error) -> Error {
        if error.kind != kit::Kind::NotFound || self.clause.understood.is_empty() {
            return error;
        }
        let understood = quoted(&self.clause.understood.join(" "));
        Error { message: format!("{}, though {understood} was understood", error.message), ..error }
    }

    fn targets(&self, naming: &Naming, finder: &Finder) -> Result<Vec<Target>> {
        let (search, activity) = (&self.search, self.clause.change.activity);
        let said = if let Operation::Switch(said) = self.operation { Some(said) } else { None };
        let mut naming = naming.clone();
        if activity.is_some()
            && naming.words.iter().all(|word| word == "in" || Naming::of(word).has(terms::ACTIVITY_OBJECTS))
        {
            naming.words.clear();
        }
        if said == Some(Said::Lock) {
            naming.house |= naming.is_empty();
            // To lock the doors is to lock every lock, whatever it is called.
            naming.words.iter_mut().filter(|word| *word == terms::DOORS).for_each(|word| *word = "locks".into());
        }
        // Any lock may be "the door", not only one that has the word in its name.
        if matches!(said, Some(Said::Lock | Said::Unlock)) && naming.words == [terms::DOOR] {
            naming.words = vec!["lock".into()];
        }
        let is_bare_pause = matches!(said, Some(Said::Pause | Said::Resume)) && activity.is_none();
        if naming.words.is_empty() && (search.domains == PLAYERS || is_bare_pause) {
            return self.players(&naming, said, finder);
        }
        let found = naming::find(finder, &naming, search);
        finder.facts.complete()?;
        match found {
            Err(error)
                if activity == Some(Activity::Watering) && naming.words.len() == 1 && naming.has(terms::GARDEN) =>
            {
                irrigation(finder).or(Err(error))
            }
            Err(error) if matches!(said, Some(Said::Open | Said::Close)) => garage_door(&naming, finder).ok_or(error),
            // Many players do not say whether they are speakers.
            Err(error) if search.domains == PLAYERS && naming.words.len() == 1 && naming.has(terms::SPEAKERS) => {
                self.players(&naming, said, finder).or(Err(error))
            }
            Err(error)
                if search.domains.contains(&"media_player")
                    && naming.has(terms::SPEAKERS)
                    && !error.is(kit::Cause::Ambiguous) =>
            {
                speaker_in_place(&naming, finder).ok_or(error)
            }
            // Of the players in a place, those that are in use are meant.
            Ok(mut targets) if search.domains == PLAYERS => {
                language::names::prefer(&mut targets, |it| finder.facts.state(&it.id).is_some_and(media::is_active));
                Ok(targets)
            }
            found => found,
        }
    }

    fn players(&self, naming: &Naming, said: Option<Said>, finder: &Finder) -> Result<Vec<Target>> {
        let clause = self.clause;
        // On their own, "next" and "continue" may be about anything.
        let is_lone_word = clause.understood.len() == 1 && !clause.understood[0].starts_with("skip");
        if is_lone_word && matches!(said, Some(Said::Play | Said::Next | Said::Previous)) {
            return Err(refusal::because("that does not say which device is meant"));
        }
        let is_paused = |player: &State| player.state == "paused";
        let is_wanted = if matches!(said, Some(Said::Play | Said::Resume)) { is_paused } else { media::is_playing };
        if !naming.house && !naming.all || naming.here {
            return finder.player(is_wanted);
        }
        let players = finder.facts.states(PLAYERS).into_iter().filter(|it| is_wanted(it) && it.members().is_empty());
        let targets: Vec<_> = players.map(|player| Target::new(&player.entity_id, Origin::Included)).collect();
        if targets.is_empty() { Err(refusal::because("no player is in use")) } else { Ok(targets) }
    }

    fn action(&self, state: &State, naming: &Naming) -> Result<Action> {
        let said = match &self.operation {
            Operation::Adjust(adjustment) => {
                return adjustment.action(state, naming).map_err(|it| self.with_understood(it));
            }
            Operation::Switch(said) => *said,
        };
        let mode =
            [(terms::HEATING, "heat"), (terms::COOLING, "cool")].into_iter().find(|(words, _)| naming.has(words));
        let mode = mode.map(|(_, mode)| mode).filter(|mode| state.list("hvac_modes").any(|own| own == *mode));
        Ok(match (said, state.domain()) {
            (Said::On | Said::Start, "climate") => {
                mode.map_or(Action::verb(Verb::On), |mode| Action::set("hvac_mode", mode))
            }
            (Said::Start, "media_player") if state.state == "paused" => Action::Call("media_play"),
            (Said::On | Said::Start, "valve") | (Said::Open, _) => Action::verb(Verb::Open),
            (Said::Off | Said::Stop, "valve") | (Said::Close, _) => Action::verb(Verb::Close),
            (Said::On | Said::Start, _) | (Said::Resume, "vacuum" | "lawn_mower" | "timer") => Action::verb(Verb::On),
            (Said::Off, _) | (Said::Stop, "fan" | "switch" | "climate" | "siren") | (Said::Dock, "lawn_mower") => {
                Action::verb(Verb::Off)
            }
            (Said::Toggle, _) => Action::verb(Verb::Toggle),
            (Said::Stop, _) => Action::verb(Verb::Stop),
            (Said::Lock, _) => Action::verb(Verb::Lock),
            (Said::Unlock, _) => Action::verb(Verb::Unlock),
            (Said::Dock, "vacuum") => Action::Call("return_to_base"),
            (Said::Pause, "media_player") => Action::Call("media_pause"),
            (Said::Pause, "vacuum" | "lawn_mower" | "timer") => Action::Call("pause"),
            (Said::Play | Said::Resume, "media_player") => Action::Call("media_play"),
            (Said::Next, "media_player") => Action::Call("media_next_track"),
            (Said::Previous, "media_player") => Action::Call("media_previous_track"),
            (Said::Mute | Said::Unmute, "media_player") => Action::set("mute", said == Said::Mute),
            _ => return Err(self.refusal(&format!("{} cannot do that", state.name()))),
        })
    }
}

/// "Open the garage" means its door.
pub fn garage_door(naming: &Naming, finder: &Finder) -> Option<Vec<Target>> {
    naming.has(terms::GARAGE).then_some(())?;
    let directory = finder.facts.directory(&["cover"]).ok()?;
    let areas = directory.areas_named(&naming.text());
    let mut doors = directory.of_kind(terms::PLACE_ENTRANCE);
    let is_there = |door: &&hass::names::Entity| areas.iter().any(|area| door.area_id.as_ref() == Some(&area.id));
    doors.retain(is_there);
    finder::the_one("", &doors, &directory).ok()
}

/// "The kitchen speaker" is that room's one player that does not say what kind it is.
fn speaker_in_place(naming: &Naming, finder: &Finder) -> Option<Vec<Target>> {
    let directory = finder.facts.directory(PLAYERS).ok()?;
    let (kind, place) = naming::kind_and_place(naming, &directory)?;
    terms::SPEAKERS.split(", ").find(|word| *word == kind)?;
    let areas = directory.areas_named(&place);
    let is_there = |player: &&hass::names::Entity| areas.iter().any(|area| player.area_id.as_ref() == Some(&area.id));
    let has_no_class =
        |player: &&hass::names::Entity| finder.facts.state(&player.id).is_some_and(|it| it.class().is_none());
    let televisions = directory.of_kind("tv");
    let players = directory.entities.iter().filter(is_there).filter(has_no_class);
    finder::the_one("", &players.filter(|it| !televisions.contains(it)).collect::<Vec<_>>(), &directory).ok()
}

/// The one valve that waters the garden, in a house that has no area of that name.
fn irrigation(finder: &Finder) -> Result<Vec<Target>> {
    let directory = finder.facts.directory(&["valve"])?;
    let waters = |valve: &&hass::names::Entity| Naming::of(&valve.name.to_lowercase()).has(terms::IRRIGATION);
    finder::the_one("the garden", &directory.entities.iter().filter(waters).collect::<Vec<_>>(), &directory)
}

//! The words that a filter may use: domains, the states that an entity can be in, and what the app shows for them.

use std::collections::BTreeSet;

use hass::{Facts, State};
use kit::{Error, Kind, Result};
use language::names::closest;

/// Home Assistant's domains whose entities take no commands.
#[rustfmt::skip]
const READ_ONLY_DOMAINS: &[&str] = &[
    "air_quality", "binary_sensor", "device_tracker", "event", "geo_location", "person", "sensor", "sun", "tag", "zone",
];

/// Domains, and all the states of their entities.
#[rustfmt::skip]
const FIXED_STATES: &[(&str, &str)] = &[
    ("light switch fan binary_sensor input_boolean automation script siren humidifier remote calendar schedule update", "on off"),
    ("lock", "locked unlocked locking unlocking open opening jammed"),
    ("cover valve", "open closed opening closing stopped"),
    ("media_player", "playing paused idle buffering standby on off"),
    ("vacuum", "cleaning docked idle paused returning error"),
    ("lawn_mower", "mowing docked paused returning error"),
    ("camera", "idle recording streaming"),
    ("timer", "active paused idle"),
    ("sun", "above_horizon below_horizon"),
    ("alarm_control_panel", "disarmed armed_home armed_away armed_night armed_vacation armed_custom_bypass pending arming disarming triggered"),
];

/// The states that any entity can be in.
pub const NO_READING: [&str; 2] = ["unavailable", "unknown"];

/// The domain that `word` names, perhaps in the plural. The house need not have any of a standard domain's entities.
pub fn domain(facts: &Facts, word: &str) -> Result<String> {
    let word = word.trim().trim_end_matches('.').to_lowercase().replace([' ', '-'], "_");
    let readings = [Some(word.as_str()), word.strip_suffix('s'), word.strip_suffix("es")].into_iter().flatten();
    let is_standard = |domain: &&str| hass::guard::is_entity_domain(domain) || READ_ONLY_DOMAINS.contains(domain);
    if let Some(domain) = readings.clone().find(is_standard) {
        return Ok(domain.into());
    }
    let present: BTreeSet<_> = facts.states(&[]).into_iter().map(State::domain).collect();
    if let Some(domain) = readings.clone().find(|domain| present.contains(domain)) {
        return Ok(domain.into());
    }
    let error = Kind::NotFound.error(format!("there is no domain {word:?}"));
    let near = closest(&word, present.iter().copied());
    match near.first() {
        Some(nearest) => Err(error.hint(format!("ha-ctl list {nearest}")).candidates(&near)),
        None => Err(error.hint("ha-ctl list").candidates(present)),
    }
}

/// Whether `word` is the state of `entity`, as Home Assistant stores it or as the app shows it.
pub fn is_in_state(entity: &State, word: &str) -> bool {
    entity.state.eq_ignore_ascii_case(stored_state(entity, word))
}

/// Fails if none of `entities` could ever be in the state `word`. `are_alike` says that they share a domain or kind.
pub fn check_state(facts: &Facts, entities: &[&State], word: &str, are_alike: bool) -> Result<()> {
    if entities.is_empty() || entities.iter().any(|entity| is_in_state(entity, word)) {
        return Ok(());
    }
    let mut known = BTreeSet::from(NO_READING);
    let (mut takes_text, mut takes_number) = (false, false);
    for entity in entities {
        known.extend(app_words(entity).into_iter().flat_map(|(on, off)| [on, off]));
        if is_tracker(entity) {
            known.extend(["home", "not_home", "away"]);
            known.extend(facts.states(&["zone"]).into_iter().map(State::name));
        } else if let Some(states) = states(entity) {
            known.extend(states);
        } else {
            takes_number = true;
            takes_text |= entity.unit().is_none();
        }
    }
    if known.iter().any(|state| is_same_word(state, word)) || takes_number && word.parse::<f64>().is_ok() {
        return Ok(());
    }
    // A sensor of free text could report anything, but nearly every house has one, and it must not excuse every typo.
    if takes_text && are_alike {
        known.extend(FIXED_STATES.iter().flat_map(|(_, states)| states.split(' ')));
        if known.iter().any(|state| is_same_word(state, word)) || closest(word, known.iter().copied()).is_empty() {
            return Ok(());
        }
    }
    Err(unknown_state(format!("{word:?} is not a known state of these entities"), word, &known))
}

/// The error for a state that is not among the `known`. It offers the nearest of them, or else all.
pub fn unknown_state(message: String, word: &str, known: &BTreeSet<&str>) -> Error {
    let (error, near) = (Kind::Usage.error(message), closest(word, known.iter().copied()));
    if near.is_empty() { error.candidates(known.iter().copied().take(20)) } else { error.candidates(near) }
}

fn is_tracker(entity: &State) -> bool {
    matches!(entity.domain(), "person" | "device_tracker")
}

/// The app shows `armed_away` as "Armed away", and `heat_cool` as "Heat/Cool".
fn is_same_word(state: &str, word: &str) -> bool {
    state.replace(' ', "_").eq_ignore_ascii_case(&word.trim().replace([' ', '/'], "_"))
}

/// Every state of an available entity; `None` where they are not a fixed few.
pub fn states(entity: &State) -> Option<Vec<&str>> {
    let listed = |attribute| Some(entity.list(attribute).collect::<Vec<_>>()).filter(|all| !all.is_empty());
    match entity.domain() {
        "climate" => listed("hvac_modes"),
        "water_heater" => listed("operation_list"),
        "select" | "input_select" | "sensor" => listed("options"),
        domain => {
            let (_, states) = FIXED_STATES.iter().find(|(domains, _)| domains.split(' ').any(|own| own == domain))?;
            Some(states.split(' ').collect())
        }
    }
}

/// The state that `word` stands for: `on` for an `open` window, `not_home` for a person who is `away`. A word that
/// stands for no other is itself.
pub fn stored_state<'a>(entity: &'a State, word: &'a str) -> &'a str {
    match app_words(entity) {
        Some((on, _)) if is_same_word(on, word) => "on",
        Some((_, off)) if is_same_word(off, word) => "off",
        _ if is_tracker(entity) && ["away", "not_home"].iter().any(|away| is_same_word(away, word)) => "not_home",
        _ => states(entity).into_iter().flatten().find(|state| is_same_word(state, word)).unwrap_or(word),
    }
}

/// What the app shows for `on` and for `off`, if it has other words for this entity.
pub fn app_words(entity: &State) -> Option<(&'static str, &'static str)> {
    Some(match entity.class().filter(|_| entity.domain() == "binary_sensor")? {
        "moisture" => ("wet", "dry"),
        "door" | "garage_door" | "window" | "opening" => ("open", "closed"),
        "lock" => ("unlocked", "locked"),
        "motion" | "occupancy" | "smoke" | "gas" | "carbon_monoxide" | "sound" | "vibration" | "tamper" => {
            ("detected", "clear")
        }
        "presence" => ("home", "away"),
        "connectivity" => ("connected", "disconnected"),
        "battery" => ("low", "normal"),
        "problem" => ("problem", "ok"),
        "safety" => ("unsafe", "safe"),
        "battery_charging" => ("charging", "not charging"),
        "cold" => ("cold", "normal"),
        "heat" => ("hot", "normal"),
        "light" => ("light detected", "no light"),
        "moving" => ("moving", "not moving"),
        "plug" => ("plugged in", "unplugged"),
        "running" => ("running", "not running"),
        "update" => ("update available", "up-to-date"),
        _ => return None,
    })
}

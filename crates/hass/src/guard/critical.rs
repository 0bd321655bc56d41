//! Whether an action on an entity is critical, judged by the settings, the registries and the entity's names.

use std::fmt;

use super::{Rules, entrance_names, tables};
use crate::integrations::{self, Behaviour};
use crate::registry::Entry;
use crate::{Facts, State, id};

/// Why something is critical.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum CriticalReason {
    /// It is in `critical_entities`.
    Listed,
    /// Its domain is in `critical_domains`.
    Domain,
    /// It is a cover of an everyday class, but its original class or its name is that of an entrance.
    CoverOfEntrance,
    /// Its integration uses it to open an entrance.
    OpensEntrance,
    /// Its integration uses it to take a part of an alarm or a lock out of service.
    WeakensProtection,
    /// It sends any radio code.
    SendsRadioCodes,
    /// Its device also has the sensor of an entrance.
    BesideEntranceSensor,
    /// Its name, or its device's, says that it opens a gate or door.
    Name,
    /// It installs an update or restarts something.
    Irreversible,
    /// It is an automation that would be disabled, and it looks after this entity.
    Protects(String),
}

impl CriticalReason {
    /// Whether the entity is a button, relay or the like that may open an entrance.
    pub fn is_about_an_opener(&self) -> bool {
        matches!(self, Self::OpensEntrance | Self::SendsRadioCodes | Self::BesideEntranceSensor | Self::Name)
    }
}

/// The reason in words that follow the entity's id.
impl fmt::Display for CriticalReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self {
            Self::Listed | Self::Domain => return f.write_str("is critical"),
            Self::Protects(entity) => return write!(f, "is critical to disable, as it acts on {entity}"),
            Self::CoverOfEntrance => "it seems to be a gate or door",
            Self::OpensEntrance => "its integration opens an entrance with it",
            Self::WeakensProtection => "it takes part of an alarm or lock out of service",
            Self::SendsRadioCodes => "it can send any radio code, a gate's too",
            Self::BesideEntranceSensor => "its device has the sensor of an entrance",
            Self::Name => "its name says that it opens a gate or door",
            Self::Irreversible => "an update or restart cannot be taken back",
        };
        write!(f, "is critical, as {why}")
    }
}

/// Why `action`, the name of a service without its domain, is critical on `entity`; `None` if it is not.
pub(super) fn cause(facts: &Facts, rules: &Rules, entity: &str, action: &str) -> Option<CriticalReason> {
    let domain = id::domain(entity);
    if rules.critical_entities.matches(entity) {
        return Some(CriticalReason::Listed);
    }
    if rules.critical_domains.iter().any(|critical| critical == domain) {
        return match facts.state(entity) {
            Some(cover) if rules.is_everyday_cover(cover) => {
                is_entrance(facts, cover).then_some(CriticalReason::CoverOfEntrance)
            }
            _ => Some(CriticalReason::Domain),
        };
    }
    match domain {
        "update" => (!matches!(action, "skip" | "clear_skipped")).then_some(CriticalReason::Irreversible),
        "remote" if matches!(action, "turn_on" | "turn_off" | "toggle" | "restore") => None,
        "button" | "switch" | "select" | "number" | "remote" => of_control(facts, facts.state(entity)?),
        _ => None,
    }
}

/// Whether an action locks, arms or closes. Every other critical action counts as opening.
pub fn is_securing(facts: &Facts, entity: &str, action: &str) -> bool {
    match id::domain(entity) {
        "lock" => action == "lock",
        "alarm_control_panel" => action.starts_with("alarm_arm_"),
        // Where one pulse works both ways, as in most home-made openers, closing a closed door opens it.
        "cover" if action == "close_cover" => {
            let is_home_made = facts.entry(entity).is_some_and(|entry| entry.platform == "template");
            !is_home_made && !integrations::of(facts, entity).contains(&Behaviour::OnePulse)
        }
        _ => false,
    }
}

/// Whether an entity's class is one of `classes`, now or before the owner changed it.
pub(super) fn has_class(facts: &Facts, entity: &str, classes: &[&str]) -> bool {
    let original = facts.entry(entity).and_then(|entry| entry.original_device_class.as_deref());
    [facts.state(entity).and_then(State::class), original].iter().flatten().any(|class| classes.contains(class))
}

/// Whether an entity may work the lock or entrance of its device, and is not only its light or its volume, say.
pub(super) fn may_work_its_device(state: &State, entry: &Entry) -> bool {
    let own_name = [&entry.translation_key, &entry.original_name].into_iter().flatten().next();
    matches!(state.domain(), "button" | "switch" | "select")
        && state.class() != Some("identify")
        && !own_name.is_some_and(|name| entrance_names::names_another_purpose(name))
}

/// Shelly, for one, calls every cover a shutter, whatever it drives.
fn is_entrance(facts: &Facts, cover: &State) -> bool {
    has_class(facts, &cover.entity_id, tables::ENTRANCES)
        || cover.class() == Some("shutter") && entrance_names::is_gate_or_garage(cover.name())
}

/// A button, switch, select, number or remote.
fn of_control(facts: &Facts, state: &State) -> Option<CriticalReason> {
    let entry = facts.entry(&state.entity_id);
    let behaviours = integrations::of(facts, &state.entity_id);
    if behaviours.contains(&Behaviour::NoEntrance) {
        return None;
    }
    for behaviour in behaviours {
        match behaviour {
            Behaviour::OpensEntrance => return Some(CriticalReason::OpensEntrance),
            Behaviour::WeakensProtection => return Some(CriticalReason::WeakensProtection),
            Behaviour::SendsRadioCodes if !is_infrared_only(facts, entry?) => {
                return Some(CriticalReason::SendsRadioCodes);
            }
            _ => {}
        }
    }
    if !matches!(state.domain(), "button" | "switch") {
        return None;
    }
    if matches!(state.class(), Some("restart" | "update")) {
        return Some(CriticalReason::Irreversible);
    }
    if entry.is_some_and(|entry| is_beside_entrance_sensor(facts, state, entry)) {
        return Some(CriticalReason::BesideEntranceSensor);
    }
    is_named_as_opener(facts, state, entry).then_some(CriticalReason::Name)
}

/// Broadlink's small models have no radio, and no entity says so.
fn is_infrared_only(facts: &Facts, entry: &Entry) -> bool {
    let model = facts.device_of(entry).and_then(|device| device.model.as_deref());
    model.is_some_and(|model| model.to_lowercase().contains("mini"))
}

/// A fridge or a washing machine has a `door` sensor too, so that class counts only beside a relay.
fn is_beside_entrance_sensor(facts: &Facts, state: &State, entry: &Entry) -> bool {
    let Some(device) = entry.device_id.as_ref().filter(|_| may_work_its_device(state, entry)) else { return false };
    let is_relay = entrance_names::is_relay(state.name());
    let classes: &[&str] = if is_relay { &["garage_door", "door", "lock"] } else { &["garage_door"] };
    let others = facts.related("device", device).into_iter().flat_map(|found| &found.entity);
    let sensors: Vec<_> = others.filter(|other| id::domain(other) == "binary_sensor").collect();
    // Counting, unlike `any`, asks for all the sensors in one round trip.
    sensors.into_iter().filter(|sensor| has_class(facts, sensor, classes)).count() > 0
}

pub(super) fn is_named_as_opener(facts: &Facts, state: &State, entry: Option<&Entry>) -> bool {
    if entrance_names::names_another_purpose(state.name()) && !entrance_names::opens_entrance(state.name()) {
        return false;
    }
    let object_id = &state.entity_id[state.domain().len() + 1..];
    let mut names = vec![state.name().to_owned(), object_id.to_owned()];
    if let Some(entry) = entry {
        // The key is in English, whatever the language of the house.
        names.extend(entry.translation_key.iter().map(|key| format!("{object_id} {key}")));
        // The shown name holds the device's already, unless it was set by hand or by an older integration.
        if (!entry.has_entity_name || entry.name.is_some())
            && let Some(device) = facts.device_of(entry)
        {
            names.extend(device.name().map(|device| format!("{device} {}", state.name())));
        }
    }
    names.iter().any(|name| entrance_names::opens_entrance(name))
}

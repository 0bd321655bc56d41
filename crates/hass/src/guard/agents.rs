//! What the guard adds for a key, and for a caller that has only a part of the house.

use kit::{Kind, Result};
use serde_json::Value;

use super::critical::{self, CriticalReason};
use super::reach::{Destination, Reached};
use crate::{Call, CallerScope, Facts, Service, id};

/// What a plan shows in place of an entity that is outside the caller's scope.
pub(super) const HIDDEN: &str = "something";

/// Whether a service only delivers a message.
pub(super) fn is_message(service: &Service) -> bool {
    matches!(service.parts(), ("notify" | "tts", _) | ("persistent_notification", "create")) && service.name != "reload"
}

/// Why a key's call needs the owner even if all that it moves is free; `None` if it does not.
pub(super) fn why_owner_decides(call: &Call) -> Option<&'static str> {
    match call.service.parts() {
        _ if call.is_edit() => Some("edits the house"),
        ("camera" | "image", "snapshot" | "record" | "play_stream") | ("ai_task", _) => {
            Some("can pass on what a camera shows")
        }
        ("assist_satellite", "start_conversation" | "ask_question") => Some("can listen, and instruct Assist"),
        _ => None,
    }
}

/// Whether an action locks, arms or closes, by the states as they are now. Whoever cannot confirm an opening may confirm this.
pub(super) fn surely_secures(facts: &Facts, entity: &str, action: &str) -> bool {
    let Some(state) = facts.state(entity).filter(|_| critical::is_securing(facts, entity, action)) else {
        return false;
    };
    match state.domain() {
        // The button of many openers works both ways, so it opens a door that was closed.
        "cover" => state.state == "open" && !state.is_assumed(),
        // Any other mode watches less than these two.
        "alarm_control_panel" if ["armed_away", "armed_vacation"].contains(&state.state.as_str()) => {
            ["alarm_arm_away", "alarm_arm_vacation"].contains(&action)
        }
        _ => true,
    }
}

/// Whether `reached` is, or may be, outside `scope`.
pub(super) fn leaves_scope(facts: &Facts, scope: &CallerScope, reached: &Reached) -> bool {
    if scope.is_whole_house() {
        return false;
    }
    let subject = reached.route.end();
    match &reached.what {
        // A group and an automation that is only set off pass the call on. They are judged by what they move.
        Destination::Group => false,
        Destination::Entity(None) if reached.action.is_none() && id::domain(subject) == "automation" => false,
        Destination::Entity(Some(CriticalReason::Protects(entity))) if !facts.is_in(scope, entity) => true,
        Destination::Entity(_) | Destination::Neighbour { .. } => !facts.is_in(scope, subject),
        Destination::Service => !reached.route.is_trusted && !Service::parse(subject).is_some_and(|it| is_message(&it)),
        Destination::Unseen(_) | Destination::Hidden(_) => !reached.route.is_trusted,
        // An edit could move an entity into the scope.
        Destination::ForOwner(_) | Destination::Edit { .. } => true,
    }
}

/// Replaces the links of a chain that name an entity outside `scope`.
pub(super) fn hide_links(facts: &Facts, scope: &CallerScope, chain: &mut [String]) {
    for link in chain.iter_mut().filter(|_| !scope.is_whole_house()) {
        if facts.names_hidden_entity(scope, link.trim_start_matches("perhaps ")) {
            *link = HIDDEN.into();
        }
    }
}

/// Makes a key's notifications plain text that starts with its name. Buttons, a tag or a command to the app could pass
/// for a request to approve something, or replace one.
pub(crate) fn sign_notifications(calls: &mut [Call], key: &str) -> Result<()> {
    for call in calls.iter_mut().filter(|call| is_message(&call.service) && call.service.domain != "tts") {
        for (field, value) in &mut call.data {
            let ("message" | "title", Value::String(text)) = (field.as_str(), value) else {
                let message = "blocked: a key's notification has only a message and a title. Nothing was sent";
                return Err(Kind::Blocked.error(message).hint("use `ha-ctl notify`"));
            };
            *text = format!("{key}: {text}");
        }
    }
    Ok(())
}

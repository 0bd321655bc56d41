//! Something to look for in an entity's state, and how far the entity has come.

use serde_json::Value;

use crate::State;
use crate::model::property::{self, Kind, Property};
use crate::request::colour;

pub(super) type States = &'static [&'static str];

const TRACK: States = &["media_content_id", "media_title", "media_track", "media_episode", "media_channel"];

/// One thing to look for.
#[derive(Debug, Clone)]
pub(super) enum Goal {
    /// One of these states, perhaps by way of those that mean "on its way".
    State(States, States),
    /// Any state but these.
    Not(States),
    Value(&'static Property, Value),
    /// A change in the state or in any of these attributes.
    Change(States),
    /// Playing this item, or at least something new.
    Plays(Value),
    /// A list attribute that holds all of these.
    Holds(&'static str, Vec<String>),
    /// A player in no group.
    Alone,
    /// A new run of a script or automation.
    Starts,
}

/// How far an entity has come, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    Waiting,
    Moving,
    Reached,
}

impl Goal {
    /// Whether the entity shows this at all.
    pub fn is_observable(&self, state: &State) -> bool {
        match self {
            Self::Value(property, _) => {
                property.read(state).is_some() || state.state == "off" && property.domain != "light"
            }
            Self::Holds(attribute, _) => state.attributes.contains_key(*attribute),
            _ => true,
        }
    }

    /// Whether this concerns the state itself, and not an attribute.
    pub fn is_about_state(&self) -> bool {
        match self {
            Self::Value(property, _) => property.shown_as() == "state",
            goal => matches!(goal, Self::State(..) | Self::Not(_)),
        }
    }

    /// Whether this makes an earlier goal pointless, as a position does that of "fully open".
    pub fn replaces(&self, earlier: &Self) -> bool {
        matches!((self, earlier), (Self::Value(new, _), Self::Value(old, _)) if new.shown_as() == old.shown_as())
    }

    pub fn progress(&self, before: &State, now: &State) -> Progress {
        let differs = |attributes: States| {
            attributes.iter().any(|name| before.attributes.get(*name) != now.attributes.get(*name))
        };
        let state = now.state.as_str();
        let is_reached = match self {
            Self::State(_, on_the_way) if on_the_way.contains(&state) => return Progress::Moving,
            Self::State(reached, _) => reached.contains(&state),
            Self::Not(states) => !states.contains(&state) && now.is_available(),
            Self::Value(property, wanted) => return value_progress(property, wanted, before, now),
            Self::Change(attributes) => differs(attributes) || before.state != now.state && now.is_available(),
            Self::Plays(item) => {
                let has_begun = before.state != now.state && matches!(state, "playing" | "buffering");
                now.attributes.get("media_content_id") == Some(item)
                    || has_begun
                    || differs(TRACK)
                    || differs(&["media_position_updated_at"])
            }
            Self::Holds(attribute, items) => items.iter().all(|item| now.list(attribute).any(|held| held == item)),
            Self::Alone => now.list("group_members").all(|member| member == now.entity_id),
            Self::Starts => differs(&["last_triggered"]),
        };
        if is_reached { Progress::Reached } else { Progress::Waiting }
    }

    /// The state to wait for, if this is one that has not been reached.
    pub fn awaited(&self, now: &State) -> Option<&'static str> {
        match self {
            Self::State(reached, _) if !reached.contains(&now.state.as_str()) => reached.first().copied(),
            _ => None,
        }
    }

    /// Whether what this looks at has changed.
    pub fn has_moved(&self, before: &State, now: &State) -> bool {
        match self {
            Self::Value(property, _) => property.read(before) != property.read(now),
            Self::Change(_) | Self::Plays(_) | Self::Holds(..) | Self::Alone => before.attributes != now.attributes,
            _ => false,
        }
    }

    /// The value that the entity shows for this, as in `brightness_pct 40`.
    pub fn shown(&self, now: &State) -> Option<String> {
        let Self::Value(property, _) = self else { return None };
        let (name, value) = match property.kind {
            Kind::Colour => ("rgb_color", now.attributes.get("rgb_color")?.clone()),
            _ => (property.field, property.read(now).filter(|_| property.shown_as() != "state")?),
        };
        let value = value.as_f64().map_or(value, property::number_value);
        (!value.is_null()).then(|| format!("{name} {}", value.as_str().map_or_else(|| value.to_string(), Into::into)))
    }

    /// Where a cover is on its way to this, as in `at 0, going to 80`.
    pub fn progress_text(&self, now: &State) -> Option<String> {
        let Self::Value(property, wanted) = self else { return None };
        let what = if property.field == "tilt_position" { "tilt " } else { "" };
        Some(format!("{what}at {}, going to {}", property.read(now)?.as_f64()?, wanted.as_f64()?))
    }
}

fn value_progress(property: &Property, wanted: &Value, before: &State, now: &State) -> Progress {
    let (was, is) = (property.read(before).unwrap_or_default(), property.read(now).unwrap_or_default());
    let is_reached = match (property.kind, wanted.as_f64(), is.as_f64()) {
        (Kind::Colour, ..) => {
            let Some((wanted, shown)) = colour::hue_and_saturation(wanted).zip(colour::hue_and_saturation(&is)) else {
                return Progress::Waiting;
            };
            let turn = (wanted.0 - shown.0).rem_euclid(360.0);
            let hue_gap = if wanted.1 < 10.0 { 0.0 } else { turn.min(360.0 - turn) };
            // A bulb reports the nearest colour that it can make, which may be far off.
            let leeway = if was == is { 10.0 } else { 60.0 };
            hue_gap <= leeway && (wanted.1 - shown.1).abs() <= leeway
        }
        // A helper that holds a date and a time may be given either, and one that holds either may be given both.
        (Kind::Moment, ..) => {
            wanted.as_str().is_some_and(|wanted| now.state.contains(wanted) || wanted.contains(&now.state))
        }
        (_, Some(wanted), Some(is)) => {
            let gap = (wanted - is).abs();
            let is_near = match was.as_f64() {
                Some(was) if was == is => property.is_at_nearest_step(now, wanted, is),
                Some(was) if gap < (wanted - was).abs() => {
                    gap <= property.tolerance(now, wanted).max(property.coarse_rounding())
                }
                _ => gap <= property.tolerance(now, wanted),
            };
            let is_heading_there = was.as_f64().is_some_and(|was| gap < (wanted - was).abs())
                || now.state == if wanted > is { "opening" } else { "closing" };
            if !is_near && is_heading_there && matches!(property.domain, "cover" | "valve") {
                return Progress::Moving;
            }
            is_near
        }
        _ => is == *wanted,
    };
    if is_reached { Progress::Reached } else { Progress::Waiting }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Progress::{Moving, Reached, Waiting};
    use super::*;
    use crate::Service;
    use crate::write::expect::of_call;

    #[test]
    fn rounding_is_told_from_a_lost_command() {
        for (domain, field, wanted, before, after, expected) in [
            ("fan", "percentage", 40.0, 25.0, 25.0, Waiting),
            ("fan", "percentage", 40.0, 25.0, 50.0, Reached),
            ("fan", "percentage", 40.0, 50.0, 50.0, Reached),
            ("fan", "percentage", 50.0, 75.0, 75.0, Waiting),
            ("light", "brightness_pct", 50.0, 129.0, 129.0, Reached),
            ("light", "brightness_pct", 52.0, 129.0, 129.0, Waiting),
            ("cover", "position", 50.0, 51.0, 51.0, Reached),
            ("cover", "position", 55.0, 51.0, 51.0, Waiting),
            ("media_player", "volume_level", 0.3, 0.6, 0.333, Reached),
            ("media_player", "volume_level", 0.3, 0.32, 0.32, Waiting),
            ("climate", "temperature", 21.5, 19.0, 22.0, Reached),
            ("climate", "temperature", 21.5, 19.0, 20.0, Waiting),
        ] {
            let property = property::for_field(domain, field).unwrap();
            let state = |value: f64| {
                State::sample(&format!("{domain}.x"), "on", json!({property.shown_as(): value, "percentage_step": 25}))
            };
            let progress = Goal::Value(property, wanted.into()).progress(&state(before), &state(after));
            assert_eq!(progress, expected, "{field} {wanted}: from {before} to {after}");
        }
    }

    /// Each case is a call, and the entity's state and one attribute before and after.
    #[test]
    fn progress_towards_a_call() {
        for (call, data, attribute, before, after, expected) in [
            ("light.toggle", json!({}), "", ("on", json!(0)), ("on", json!(0)), Waiting),
            (
                "light.turn_on",
                json!({"brightness_pct": 30}),
                "brightness",
                ("off", json!(null)),
                ("on", json!(255)),
                Waiting,
            ),
            (
                "light.turn_on",
                json!({"brightness_pct": 30}),
                "brightness",
                ("off", json!(null)),
                ("on", json!(76)),
                Reached,
            ),
            (
                "light.turn_on",
                json!({"brightness_pct": 31}),
                "brightness",
                ("on", json!(76)),
                ("on", json!(76)),
                Waiting,
            ),
            ("light.turn_on", json!({"brightness": 0}), "brightness", ("on", json!(9)), ("off", json!(null)), Reached),
            (
                "light.turn_on",
                json!({"rgb_color": [255, 165, 0]}),
                "hs_color",
                ("on", json!([0, 100])),
                ("on", json!([0, 100])),
                Waiting,
            ),
            (
                "light.turn_on",
                json!({"rgb_color": [0, 255, 0]}),
                "hs_color",
                ("on", json!([0, 100])),
                ("on", json!([70, 74])),
                Reached,
            ),
            ("cover.open_cover", json!({}), "current_position", ("open", json!(40)), ("open", json!(40)), Waiting),
            ("cover.open_cover", json!({}), "current_position", ("closed", json!(0)), ("opening", json!(0)), Moving),
            (
                "cover.set_cover_position",
                json!({"position": 10}),
                "current_position",
                ("open", json!(70)),
                ("open", json!(60)),
                Moving,
            ),
            (
                "cover.set_cover_position",
                json!({"position": 10}),
                "current_position",
                ("open", json!(70)),
                ("opening", json!(80)),
                Waiting,
            ),
            (
                "fan.set_percentage",
                json!({"percentage": 0}),
                "percentage",
                ("on", json!(33)),
                ("off", json!(null)),
                Reached,
            ),
            (
                "climate.set_temperature",
                json!({"temperature": 21.3}),
                "temperature",
                ("heat", json!(20)),
                ("heat", json!(21.5)),
                Reached,
            ),
            (
                "climate.set_temperature",
                json!({"temperature": 21.5}),
                "temperature",
                ("heat", json!(21)),
                ("heat", json!(21)),
                Waiting,
            ),
            ("climate.turn_on", json!({}), "", ("off", json!(0)), ("unavailable", json!(0)), Waiting),
            ("lock.lock", json!({}), "", ("unlocked", json!(0)), ("locking", json!(0)), Moving),
        ] {
            let service = Service::parse(call).unwrap();
            let state =
                |(state, value)| State::sample(&format!("{}.x", service.domain), state, json!({attribute: value}));
            let (before, after) = (state(before), state(after));
            let goals = of_call(&service, data.as_object().unwrap(), &before);
            let progress = goals.iter().map(|goal| goal.progress(&before, &after)).min();
            assert_eq!(progress, Some(expected), "{call} {data}: {after:?}");
        }
    }
}

//! A fade's steps: one at each run of its job.

use access::Consent;
use command::Context;
use hass::request::{self, Params, Verb};
use hass::write::Outcome;
use hass::{Facts, Intent, Origin, State, Target};
use kit::text::some_of;
use kit::{Kind, Result};
use schedule::entries::EntryFile;
use schedule::job::Job;
use serde_json::{Value, json};

/// A bulb reports a brightness rounded to its own steps.
const ROUNDING: u8 = 3;

/// A light's brightness; `None` unless it is on.
pub fn brightness(light: &State) -> Option<u8> {
    light.number("brightness").filter(|_| light.state == "on").map(|level| level as u8)
}

/// A light's colour, by which a change of it is noticed.
pub fn colour(light: &State) -> Value {
    let name = if light.text("color_mode") == Some("color_temp") { "color_temp_kelvin" } else { "hs_color" };
    light.attributes.get(name).cloned().unwrap_or_default()
}

/// The request that gives each light its brightness.
pub fn dim<'a>(facts: &Facts, levels: impl IntoIterator<Item = (&'a Target, u8)>) -> Result<Intent> {
    let mut intent = Intent::default();
    for (light, level) in levels {
        let one = request::verb_on(facts, Verb::On, vec![light.clone()], &Params::json(json!({"brightness": level})))?;
        one.calls.into_iter().for_each(|call| intent.add(call));
    }
    Ok(intent)
}

/// Takes a fade one step on. Returns how it ended, once it has.
pub(super) fn step(job: &Job, context: &mut Context) -> Result<Option<String>> {
    let now = context.env.now();
    let Some(mut fade) = job.fade.clone() else { return Ok(None) };
    let (is_last, names) = (now >= fade.end, some_of(fade.lights.keys(), 6));
    let states =
        context.with_facts(|facts| Ok(fade.lights.keys().map(|light| facts.state(light).cloned()).collect::<Vec<_>>()));
    // If the house is unreachable for a moment, the next step catches up.
    let states = match states {
        Ok(states) => states,
        Err(error) if is_last => return Err(error),
        Err(_) => return Ok(None),
    };

    let mut levels = Vec::new();
    for state in states.iter().flatten().filter(|state| state.is_available()) {
        let Some(mut light) = fade.lights.remove(&state.entity_id) else { continue };
        let is_ours = |level: &u8| light.ours.iter().any(|ours| ours.abs_diff(*level) <= ROUNDING);
        let Some(level) =
            brightness(state).filter(is_ours).filter(|_| light.colour.is_null() || light.colour == colour(state))
        else {
            continue;
        };
        light.ours = [level, fade.level(light.from, now)];
        levels
            .extend((light.ours[1] != level).then(|| (Target::new(&state.entity_id, Origin::Included), light.ours[1])));
        fade.lights.insert(state.entity_id.clone(), light);
    }
    if fade.lights.is_empty() {
        return Ok(Some(format!("stopped, as somebody changed {names}")));
    }
    // The step is on record before it is sent, so that after a crash it is not taken for somebody's change.
    let is_still_wanted = EntryFile::<Job>::in_folder(&context.env.data_dir()).update(|entries| {
        let Some((at, mut stored)) = entries.search(&job.id, |other| other.id == job.id).pop() else {
            return Ok(false);
        };
        stored.fade = Some(fade.clone());
        entries.put(at, &stored).map(|()| true)
    })?;
    if is_still_wanted && !levels.is_empty() {
        context.options.consent = Consent::Granted(job.confirmed.clone());
        let acted = context.act(|facts| dim(facts, levels.iter().map(|(light, level)| (light, *level))));
        let failure = acted.map_or_else(Some, |acted| {
            acted.failure().filter(|_| acted.results.iter().any(|row| row.outcome != Outcome::Skipped))
        });
        if let Some(error) =
            failure.filter(|error| is_last || [Kind::Blocked, Kind::NeedsConfirmation].contains(&error.kind))
        {
            return Err(error);
        }
    }
    Ok(is_last.then(|| format!("faded {}", some_of(fade.lights.keys(), 6))))
}

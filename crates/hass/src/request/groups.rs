//! Parameters that a group cannot pass on to its members as they are meant.

use std::collections::HashSet;

use super::selection::TargetSelection;
use super::values::{asks_for_step, is_step};
use super::{Given, Params, colour, values};
use crate::{State, Target};

/// Replaces a group by its members if each needs a call of its own. A group works out a step from its members' average
/// and gives all of them the result. It also gives a colour to white bulbs, which the server turns into a white.
/// `bare` is a value that was given without a key.
pub(super) fn split<'a>(
    selection: &mut TargetSelection<'a>,
    targets: Vec<(Target, &'a State)>,
    params: &Params,
    bare: Option<&str>,
) -> Vec<(Target, &'a State)> {
    let has_step = bare.is_some_and(is_step) || params.0.iter().any(|(key, given)| asks_for_step(key, given));
    let has_colour = bare.is_some_and(is_colour) || params.0.iter().any(|(key, given)| asks_for_colour(key, given));
    if !has_step && !has_colour {
        return targets;
    }
    let facts = selection.facts;
    let mut seen: HashSet<String> = targets.iter().map(|(target, _)| target.id.clone()).collect();
    let mut split = Vec::new();
    for (target, state) in targets {
        let leaves = facts.leaves(&state.entity_id);
        for leaf in &leaves {
            crate::guard::prefetch_for(facts, leaf);
        }
        let members: Vec<&State> = leaves.into_iter().filter_map(|leaf| facts.state(leaf)).collect();
        let has_white_bulb = members.iter().any(|member| member.is_available() && !colour::is_shown_by(member));
        let needs_own_calls = has_step || state.domain() == "light" && has_white_bulb;
        if state.members().is_empty() || !needs_own_calls {
            split.push((target, state));
            continue;
        }
        selection.go_through(&target);
        for member in members {
            if seen.insert(member.entity_id.clone()) {
                split.push((target.member(&member.entity_id), member));
            }
        }
    }
    split
}

fn asks_for_colour(key: &str, given: &Given) -> bool {
    match (key, given) {
        ("color" | "colour" | "color_name", Given::Text(text)) => colour::white(text).is_none(),
        _ => matches!(key, "color" | "colour" | "color_name" | "rgb") || key.ends_with("_color"),
    }
}

fn is_colour(text: &str) -> bool {
    values::number(text).is_none() && colour::rgb(text).is_some() && colour::white(text).is_none()
}

//! The results of a write as they are said aloud.

use std::collections::BTreeSet;

use hass::write::{Outcome, Row};
use kit::text::some_of;

/// How many names are said before the rest are only counted.
const MOST_NAMES: usize = 4;

/// A sentence for each state that devices have reached. Failures are left out, as the error reports them.
pub(super) fn sentences(results: &[Row]) -> Vec<String> {
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    // A scene stands for its members, unless one has been left out.
    let has_scene = results.iter().any(is_scene);
    let told = results.iter().filter(|row| !has_scene || is_scene(row) || row.outcome == Outcome::Skipped);
    for (row, state) in told.filter_map(|row| Some((row, state(row)?))) {
        match groups.iter_mut().find(|(known, _)| *known == state) {
            Some((_, names)) => names.push(&row.name),
            None => groups.push((state, vec![&row.name])),
        }
    }
    let sentence = |(state, names): &(String, Vec<&str>)| match &names[..] {
        _ if state.is_empty() => format!("I have sent that to {}, with no report back", some_of(names, MOST_NAMES)),
        _ if BTreeSet::from_iter(names).len() < names.len() => format!("{} devices are {state}", names.len()),
        [name] if name.ends_with('s') && !name.ends_with("ss") => format!("{name} are {state}"),
        [name] => format!("{name} is {state}"),
        [first @ .., last] if names.len() <= MOST_NAMES => format!("{} and {last} are {state}", first.join(", ")),
        _ => format!("{} are {state}", some_of(names, MOST_NAMES - 1)),
    };
    groups.iter().map(sentence).collect()
}

fn is_scene(row: &Row) -> bool {
    row.subject().starts_with("scene.")
}

/// What follows "is"; empty if there is nothing to observe.
fn state(row: &Row) -> Option<String> {
    let after = row.after.as_deref().unwrap_or("done").replace('_', " ");
    Some(match row.outcome {
        Outcome::Failed | Outcome::Unconfirmed => return None,
        Outcome::Skipped => "left out, being unavailable".into(),
        _ if is_scene(row) => "activated".into(),
        Outcome::Sent => String::new(),
        _ if ["todo.", "calendar."].iter().any(|domain| row.subject().starts_with(domain)) => "up to date".into(),
        _ => [after].into_iter().chain(row.detail.split(", ").filter_map(value)).collect::<Vec<_>>().join(", "),
    })
}

/// One part of a result's detail, such as `brightness_pct 20`, as it is said.
fn value(part: &str) -> Option<String> {
    let (name, value) = part.split_once(' ').unwrap_or_default();
    Some(match (name, value.parse::<f64>()) {
        ("brightness_pct" | "percentage" | "position", Ok(percent)) => format!("at {percent}%"),
        ("volume_level", Ok(level)) => format!("at volume {:.0}", level * 100.0),
        ("temperature", Ok(degrees)) => format!("set to {degrees} degrees"),
        _ if name.contains("color") => "in that colour".into(),
        _ => Some(part.replace('_', " ")).filter(|part| !part.is_empty())?,
    })
}

//! The words of a verb or of `set`: which are its targets, and what a word too many may be.

use kit::{Error, Kind, Result};

use super::values;
use crate::{Facts, Origin, State, Target, id};

/// What `words` name in `domains`. A name that only something else bears is taken as its id would be,
/// so that the refusal can say what that thing does take.
pub(super) fn find(facts: &Facts, words: &[String], domains: &[&str]) -> Result<Vec<Target>> {
    let miss = match facts.find_all(words, domains) {
        Err(miss) if miss.kind == Kind::NotFound && !miss.is(kit::Cause::Ambiguous) => miss,
        found => return found,
    };
    let is_other = |target: &Target| target.origin == Origin::Named && !domains.contains(&id::domain(&target.id));
    match facts.find_all(words, &[]) {
        Ok(found) if found.iter().all(is_other) => Ok(found),
        Err(others) if others.is(kit::Cause::Ambiguous) => {
            Err(Error { message: format!("{} that can do this", miss.message), ..miss }.candidates(others.candidates))
        }
        _ => Err(miss),
    }
}

/// Like [`find`], for a verb. With `takes_level`, a last word such as `40%` or `half` is returned as one.
/// A bare number never is: "lamp 2" may be a lamp that does not exist.
pub(super) fn with_level<'w>(
    facts: &Facts,
    words: &'w [String],
    domains: &[&str],
    takes_level: bool,
) -> Result<(Vec<Target>, Option<&'w str>)> {
    let Some((last, rest)) = words.split_last().filter(|(_, rest)| !rest.is_empty()) else {
        return Ok((find(facts, words, domains)?, None));
    };
    let without_last = || Ok((find(facts, rest, domains)?, Some(last.as_str())));
    if takes_level && last.ends_with('%') && values::number(last).is_some() {
        return without_last();
    }
    let miss = match find(facts, words, domains) {
        Err(miss) if miss.kind == Kind::NotFound => miss,
        found => return Ok((found?, None)),
    };
    if takes_level && values::level_word(last).is_some() {
        return without_last();
    }
    let looks_like_code = last.len() >= 4 && last.bytes().all(|byte| byte.is_ascii_digit());
    let follows_id = id::normalise(last).is_none() && rest.iter().all(|word| id::normalise(word).is_some());
    if looks_like_code || follows_id {
        // If the rest names nothing either, this is an error that does not repeat the code.
        let found = find(facts, rest, domains)?;
        if let Some(state) = found.iter().filter_map(|target| facts.state(&target.id)).find(|state| takes_code(state)) {
            return Err(stray_code(state));
        }
    }
    let may_be_level = takes_level && values::number(last).is_some_and(|level| (0.0..=100.0).contains(&level));
    Err(if may_be_level { miss.hint("a level needs its percent sign, as in 40%") } else { miss })
}

/// Whether a word beside this entity may be a code, which no message repeats.
pub(super) fn takes_code(state: &State) -> bool {
    matches!(state.domain(), "alarm_control_panel" | "lock")
}

fn stray_code(state: &State) -> Error {
    Kind::Usage
        .error(format!("the word after {} names nothing; nothing was sent", state.entity_id))
        .hint("if it is a code, write code= in front of it")
}

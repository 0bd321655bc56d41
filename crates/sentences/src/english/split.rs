//! Splitting a sentence into its commands, and giving each the words that it shares with its neighbours.

use kit::Result;

use super::clause::Clause;
use super::roles::Role;
use super::tags::Token;
use crate::refusal::{self, quoted};

/// The commands of a sentence. Each says what is to happen.
pub fn clauses(tokens: &[Token]) -> Result<Vec<Clause>> {
    let mut clauses = parts(tokens)?.iter().map(|part| Clause::read(part)).collect::<Result<Vec<_>>>()?;
    for at in 0..clauses.len() {
        clauses[at].is_first = at == 0;
        share_change(&mut clauses, at)?;
    }
    let asks_something = |clause: &Clause| {
        let change = &clause.change;
        change.is_given() || change.complaint.is_some() || change.activity.is_some() || clause.is_wish
    };
    match clauses.iter().find(|clause| !asks_something(clause)) {
        None if !clauses.is_empty() => Ok(clauses),
        Some(clause) if !clause.naming.words.is_empty() => {
            let words = quoted(&clause.naming.text());
            Err(refusal::because(format!("found no action for {words}"))
                .hint("say it like \"turn on the kitchen lights\""))
        }
        _ => Err(refusal::because("found no action in that sentence")),
    }
}

/// The tokens between "and", "then" and the commas. A part that is no command and no item of a list stays with its
/// neighbour: "it's too dark, turn on the light" and "in the kitchen, lights off" are one command each.
fn parts(tokens: &[Token]) -> Result<Vec<Vec<Token>>> {
    let mut parts: Vec<Vec<Token>> = Vec::new();
    let (mut joins_next, mut follows_and, mut end) = (false, false, 0);
    for part in tokens.split_inclusive(|token| matches!(token.role, Role::Join | Role::Pause)) {
        end += part.len();
        let clause = Clause::read(part)?;
        let is_listed = follows_and || tokens[end - 1..].iter().any(|token| token.role == Role::Join);
        follows_and = part.last().is_some_and(|token| token.role == Role::Join);
        let is_bare = !clause.change.is_given() && !clause.has_verb;
        let is_place = clause.starts_with_place && parts.is_empty();
        let is_empty = clause.naming.is_empty() && clause.change.activity.is_none();
        let leans = is_bare && (!is_listed || is_place || is_empty || clause.change.complaint.is_some());
        // "Turn on the lamp, 50%" goes on with a value.
        let is_value = !clause.has_verb && !is_listed && clause.naming.is_empty();
        let is_first = parts.is_empty();
        match parts.last_mut().filter(|_| joins_next || leans || is_value) {
            Some(last) => last.extend_from_slice(part),
            None => parts.push(part.to_vec()),
        }
        joins_next = leans && (is_first || joins_next);
    }
    Ok(parts)
}

/// "Turn on the lamp and the fan", "turn the lamp and the fan on", "dim the lamp and the spots to 30%".
fn share_change(clauses: &mut [Clause], at: usize) -> Result<()> {
    let (own, mut rest) = (&clauses[at], clauses[at + 1..].iter().take_while(|clause| !clause.has_verb));
    let later = rest.find(|clause| clause.change.is_given()).map(|clause| clause.change.clone());
    let earlier = at.checked_sub(1).filter(|_| !own.has_verb).map(|before| clauses[before].change.clone());
    let starts_activity = own.change.activity.is_some() && earlier.is_none();
    let mut change = own.change.clone();
    match (earlier, later) {
        (Some(earlier), Some(later)) if !change.is_given() && earlier.action != later.action => {
            return Err(refusal::because(format!(
                "it is not clear what is to happen to {}",
                quoted(&own.naming.text())
            )));
        }
        (Some(earlier), _) if !change.is_given() => change = earlier,
        (Some(earlier), _) if change.action.is_none() => {
            change.direction = change.direction.or(earlier.direction);
            change.property = change.property.or(earlier.property.filter(|_| change.colour.is_none()));
        }
        (None, Some(later)) if change.action.is_none() && !change.has_value() && !starts_activity => {
            if change.direction.is_none() {
                (change.action, change.direction, change.size) = (later.action, later.direction, later.size);
                change.property = change.property.or(later.property);
            }
            (change.amount, change.colour, change.option) = (later.amount, later.colour, later.option);
        }
        _ => {}
    }
    let own = &mut clauses[at];
    change.activity = own
        .change
        .activity
        .or(change.activity.filter(|_| own.change.is_given() || own.naming.is_empty() || change.action.is_none()));
    own.change = change;
    Ok(())
}

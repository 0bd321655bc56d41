//! Telling a remark from a command. People leave the verb out of both, as in "porch light on" and "front door locked".

use kit::Result;

use super::roles::Role;
use super::tags::Token;
use super::vocabulary as terms;
use super::words::Words;
use crate::refusal::{self, quoted};

/// Refuses a sentence with a word that may only describe something, unless an earlier word asks for it.
pub fn refuse(sentence: &Words, tokens: &[Token]) -> Result<()> {
    let mut is_asked = sentence.is_request;
    for (at, token) in tokens.iter().enumerate() {
        // Only "would you mind" and the like make a command of "closing".
        let is_remark = token.is(terms::PRESENT_PARTICIPLES) && !sentence.is_request;
        if is_remark || !is_asked && describes(sentence, tokens, at) {
            let reason = format!("{} may only say how things are", quoted(&token.text));
            return Err(refusal::because(reason).hint("start with what is to be done, as in \"close the blinds\""));
        }
        match token.role {
            Role::Pause => is_asked = false,
            Role::Wish | Role::Verb | Role::Ensure | Role::Action(_) | Role::Move(..) => is_asked = true,
            _ => {}
        }
    }
    Ok(())
}

/// Whether the token at `at` would stand just so in a report.
fn describes(sentence: &Words, tokens: &[Token], at: usize) -> bool {
    let (earlier, token, later) = (&tokens[..at], &tokens[at], &tokens[at + 1..]);
    let lead = earlier.iter().rfind(|it| !matches!(it.role, Role::Filler | Role::Size(_)));
    let follows_name = lead.is_some_and(|it| it.role == Role::Name);
    let mut rest_of_clause = later.iter().take_while(|it| !matches!(it.role, Role::Pause | Role::Join));
    match token.role {
        _ if token.is(terms::PAST_PARTICIPLES) => true,
        // "Garage door open".
        Role::Action(_) if token.is(terms::VERBS_OR_STATES) => {
            follows_name && rest_of_clause.all(|it| it.role == Role::Filler)
        }
        // "The porch light's on".
        Role::Particle(_) => lead.is_some_and(|it| it.role == Role::Name && sentence.has_short_is(&it.text)),
        // "Much warmer now".
        Role::Toward(Some(_), _) => rest_of_clause.any(|it| it.is(terms::NOW)),
        // "Cold in here" could as well be a complaint as a wish. "Fan low" and "lights bright" are wishes.
        Role::Quality(Some(_), _) => !lead.is_some_and(|it| {
            matches!(it.role, Role::Too | Role::Copula | Role::More | Role::Less | Role::To)
                || it.ends_with(terms::LIGHTS)
        }),
        Role::Colour => !tokens.iter().any(|it| matches!(it.role, Role::Name | Role::Property(_) | Role::Here)),
        _ => false,
    }
}

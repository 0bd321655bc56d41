//! Giving each word its role. Most words have one wherever they stand; the rules here decide for those that have two.

use std::ops::Range;

use super::roles::{Action, Obstacle, Role};
use super::vocabulary::{self as terms, Phrases};
use super::words::{self, PAUSE, Word};

/// A word or a phrase, with its role.
#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub text: String,
    pub role: Role,
    /// It is a device's or a place's whole name, so no rule changes its role.
    is_fixed: bool,
}

impl Token {
    /// The token for a "please", which makes a wish of "coffee".
    pub fn wish() -> Self {
        Self { text: String::new(), role: Role::Wish, is_fixed: false }
    }

    pub fn is(&self, phrases: Phrases) -> bool {
        !self.is_fixed && phrases.split(", ").any(|phrase| phrase == self.text)
    }

    /// Whether its last word is one of `phrases`.
    pub fn ends_with(&self, phrases: Phrases) -> bool {
        phrases.split(", ").any(|phrase| self.text.rsplit(' ').next() == Some(phrase))
    }
}

/// The tokens of `words`. Those in `names` are parts of a name, whatever else they could be.
pub fn tag(words: &[Word], names: &[Range<usize>]) -> Vec<Token> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while at < words.len() {
        let name = names.iter().find(|name| name.start == at);
        let end = names.iter().map(|name| name.start).filter(|start| *start > at).min().unwrap_or(words.len());
        let (length, role) = name.map_or_else(|| look_up(&words[at..end]), |name| (name.len(), Role::Name));
        tokens.push(Token { text: words::joined(&words[at..at + length]), role, is_fixed: name.is_some() });
        at += length;
    }
    if tokens.iter().any(|token| token.role == Role::Join) {
        tokens.retain(|token| !token.is(terms::BOTH));
    }
    let has_lights = tokens.iter().any(|token| token.ends_with(terms::LIGHTS));
    for clause in tokens.split_mut(|token| matches!(token.role, Role::Join | Role::Pause)) {
        read_single_words(clause, has_lights);
        read_first_word(clause);
        read_colours(clause);
        read_numbers(clause);
        read_on(clause);
    }
    tokens
}

fn look_up(words: &[Word]) -> (usize, Role) {
    let fits = terms::ROLES.iter().filter_map(|(phrases, role)| Some((words::starts(words, phrases)?, *role)));
    let first = &words[0];
    fits.max_by_key(|(length, _)| *length).unwrap_or(match first.number() {
        Some(number) => (1, Role::Number(number)),
        None if first.text == PAUSE => (1, Role::Pause),
        None if first.text.contains(':') => (1, Role::Obstacle(Obstacle::Time)),
        // A sign such as a cross may well mean "not".
        None if !first.text.starts_with(char::is_alphanumeric) => (1, Role::Obstacle(Obstacle::Sign)),
        None => (1, Role::Name),
    })
}

/// Whether a role says what is to happen.
fn is_predicate(role: Role) -> bool {
    use Role::{Action, Colour, Less, Level, More, Move, Particle, Quality, Toward, Unit};
    matches!(
        role,
        Action(_) | Particle(_) | Move(..) | Toward(..) | Quality(..) | Level(_) | Unit(_) | Colour | More | Less
    )
}

fn role_before(clause: &[Token], at: usize) -> Option<Role> {
    clause.get(at.wrapping_sub(1)).map(|token| token.role)
}

fn role_after(clause: &[Token], at: usize) -> Option<Role> {
    clause.get(at + 1).map(|token| token.role)
}

/// Where the clause's verb would stand.
fn first_position(clause: &[Token]) -> Option<usize> {
    clause.iter().position(|token| !matches!(token.role, Role::Filler | Role::Wish | Role::To))
}

fn read_single_words(clause: &mut [Token], has_lights: bool) {
    let is_sent = clause.iter().any(|token| token.is(terms::SENDING));
    for at in 0..clause.len() {
        let (before, after) = (role_before(clause, at), role_after(clause, at));
        let is_last = after.is_none_or(|role| role == Role::Filler);
        let token = &clause[at];
        let letter = terms::UNIT_LETTERS.iter().find(|(letter, _)| token.is(letter));
        let role = match (token.role, before, after) {
            (Role::House, ..) if is_sent && is_last && token.is(terms::HOME) => Role::Action(Action::Dock),
            (Role::Name, _, Some(Role::Action(Action::Dock) | Role::To | Role::House)) if token.is(terms::BACK) => {
                Role::Filler
            }
            (Role::Name, ..) if has_lights && token.is(terms::OUT) => Role::Particle(Action::Off),
            (Role::Name, Some(Role::Number(_)), _) => letter.map_or(Role::Name, |(_, unit)| Role::Unit(*unit)),
            // "The blue lamp" is a lamp, and no wish for blue.
            (Role::Colour | Role::Quality(..), Some(Role::Determiner), Some(Role::Name)) => Role::Name,
            (Role::Pronoun, _, Some(Role::Name)) if token.is(terms::DEMONSTRATIVES) => Role::Determiner,
            (Role::Quality(..), Some(Role::To), None) if token.is(terms::MODES) => Role::Name,
            (Role::Too, _, None) => Role::Filler,
            (role, ..) => role,
        };
        clause[at].role = role;
    }
}

fn read_first_word(clause: &mut [Token]) {
    let Some(first) = first_position(clause) else { return };
    for at in first + 1..clause.len() {
        let is_in_name = matches!(role_before(clause, at), Some(Role::Determiner | Role::Name));
        if is_in_name && clause[at].is(terms::NOUNS_UNLESS_FIRST) {
            clause[at].role = Role::Name;
        }
    }
    let has_predicate = clause[first + 1..].iter().any(|token| is_predicate(token.role));
    let leads_object = role_after(clause, first).is_some_and(|role| role == Role::Determiner);
    let is_passive = clause.iter().any(|token| token.role == Role::Ensure);
    let has_object = clause[first + 1..].iter().any(|token| token.role != Role::Filler && !token.is(terms::HERE));
    let token = &mut clause[first];
    if token.is(terms::VERBS_IF_FIRST) || is_passive && token.is(terms::MODAL_VERBS) {
        token.role = Role::Verb;
    } else if let Role::Quality(property, direction) = token.role
        && token.is(terms::QUALITY_VERBS)
        && has_object
    {
        token.role = Role::Move(property, direction);
    } else if let Some((_, role)) = terms::VERBS_OR_NOUNS.iter().find(|(words, _)| token.is(words)) {
        // "Light" may start a name anywhere, so only an article shows that it is the verb.
        let is_verb = leads_object || !has_predicate && !token.is(terms::LIGHTS);
        token.role = if is_verb { *role } else { token.role };
    }
}

fn read_colours(clause: &mut [Token]) {
    for at in 1..clause.len() {
        if clause[at].role != Role::Colour {
            continue;
        }
        // In "make the bedroom light blue", the light is the lamp.
        let has_lamp = clause[..at - 1].iter().any(|token| token.ends_with(terms::LIGHTS));
        let stands_alone = matches!(role_before(clause, at - 1), Some(Role::To | Role::Filler | Role::Pronoun));
        let (before, colour) = (&clause[at - 1], &clause[at]);
        let is_pale = before.is(terms::PALE) && (has_lamp || stands_alone || !before.is(terms::LIGHTS));
        if is_pale || before.is(terms::VIVID) {
            if is_pale && colour.is(terms::HAS_PALE_SHADE) {
                clause[at].text = format!("light {}", colour.text);
            }
            clause[at - 1].role = Role::Filler;
        }
    }
}

/// A number is an amount, a time, or a part of a name such as Bedroom 2.
fn read_numbers(clause: &mut [Token]) {
    for at in 0..clause.len() {
        let Role::Number(number) = clause[at].role else { continue };
        let is_adjusted = clause.iter().any(|token| matches!(token.role, Role::Property(_) | Role::Move(..)));
        let before = clause[..at].iter().rev().map(|token| token.role).find(|role| *role != Role::Filler);
        clause[at].role = match (before, role_after(clause, at)) {
            (_, Some(Role::Unit(_))) | (Some(Role::To | Role::By | Role::Property(_) | Role::Toward(..)), _) => {
                continue;
            }
            // No hour of the day is this high.
            (Some(Role::At), None) if is_adjusted && (25.0..=100.0).contains(&number) => continue,
            (Some(Role::At | Role::In | Role::For | Role::From), _) => Role::Obstacle(Obstacle::Time),
            _ => Role::Name,
        };
    }
}

/// "On" switches something on, or leads to a place or a device: "skip the song on the kitchen speaker".
fn read_on(clause: &mut [Token]) {
    let is_on = |token: &Token| token.role == Role::Particle(Action::On);
    for at in 1..clause.len() {
        let next =
            clause[at + 1..].iter().map(|token| token.role).find(|role| !matches!(role, Role::Determiner | Role::All));
        let leads_on = matches!(next, Some(Role::Name | Role::Level(_) | Role::Activity(_) | Role::Number(_)));
        let follows_verb = role_before(clause, at) == Some(Role::Verb);
        let has_other = clause.iter().enumerate().any(|(other, token)| other != at && is_predicate(token.role));
        if is_on(&clause[at]) && leads_on && has_other && !follows_verb {
            clause[at].role = Role::In;
        }
    }
}

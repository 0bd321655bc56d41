//! What one part of a sentence asks, gathered from the roles of its words in whatever order they come.

use kit::{Error, Result};

use super::roles::{Action, Activity, Direction, Obstacle, Property, Role, Size, Unit};
use super::tags::Token;
use super::vocabulary as terms;
use crate::refusal::{self, quoted};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Clause {
    pub change: Change,
    pub naming: Naming,
    /// It has a verb of its own.
    pub has_verb: bool,
    /// It says "I want" or the like.
    pub is_wish: bool,
    /// Nothing comes before it in the sentence.
    pub is_first: bool,
    /// It begins like "in the kitchen".
    pub starts_with_place: bool,
    /// The words that say what is to happen, for a refusal.
    pub understood: Vec<String>,
}

/// What is to happen.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Change {
    pub action: Option<Action>,
    pub direction: Option<Direction>,
    pub property: Option<Property>,
    pub activity: Option<Activity>,
    pub amount: Option<Amount>,
    pub size: Option<Size>,
    pub colour: Option<String>,
    /// Words after "to" that have no role, such as a thermostat's mode.
    pub option: Option<String>,
    /// What would end a complaint. It counts where the sentence says nothing else.
    pub complaint: Option<(Option<Property>, Direction)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Amount {
    pub number: f64,
    pub unit: Option<Unit>,
    /// Whether it is a step ("by") or a goal ("to"); `None` if no word says.
    pub is_step: Option<bool>,
    /// It was said as a word, such as "high".
    pub is_word: bool,
}

/// What it is to happen to.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Naming {
    pub words: Vec<String>,
    pub all: bool,
    pub here: bool,
    pub house: bool,
    pub pronoun: bool,
}

impl Naming {
    pub fn of(text: &str) -> Self {
        Self { words: text.split_whitespace().map(Into::into).collect(), ..Self::default() }
    }

    pub fn text(&self) -> String {
        self.words.join(" ")
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && !self.all && !self.here && !self.house
    }

    /// Whether it holds one of `phrases`.
    pub fn has(&self, phrases: terms::Phrases) -> bool {
        let text = format!(" {} ", self.text());
        phrases.split(", ").any(|phrase| text.contains(&format!(" {phrase} ")))
    }
}

impl Change {
    pub fn has_value(&self) -> bool {
        self.amount.is_some() || self.colour.is_some() || self.option.is_some()
    }

    /// Whether it says what is to happen, and not only what is wrong.
    pub fn is_given(&self) -> bool {
        self.action.is_some() || self.direction.is_some() || self.has_value()
    }
}

impl Clause {
    pub fn read(tokens: &[Token]) -> Result<Self> {
        if let Some(refusal) = tokens.iter().find_map(obstacle) {
            return Err(refusal);
        }
        let mut reader = ClauseReader { tokens, ..ClauseReader::default() };
        reader.clause.starts_with_place =
            tokens.iter().map(|token| token.role).find(|role| *role != Role::Wish) == Some(Role::In);
        for (at, token) in tokens.iter().enumerate() {
            if reader.take(at).is_none() {
                let understood = reader.clause.understood.join(" ");
                let rest = if understood.is_empty() { "the rest".into() } else { quoted(&understood) };
                return Err(refusal::because(format!("{} does not go with {rest}", quoted(&token.text))));
            }
        }
        reader.finish()
    }
}

fn obstacle(token: &Token) -> Option<Error> {
    let Role::Obstacle(obstacle) = token.role else { return None };
    let (what, hint) = match obstacle {
        Obstacle::Negation => ("a negation", "say what is to be done"),
        Obstacle::Condition => ("a condition", "a job can wait for one; see `schedule-ctl add --help`"),
        Obstacle::Exception => ("an exception", "name the places or devices that are meant"),
        Obstacle::Time => ("a time", "a job can run a command later; see `schedule-ctl add --help`"),
        Obstacle::Choice => ("a choice", "say which is meant"),
        Obstacle::NoChange => ("a word for changing nothing", "say what is to be done"),
        Obstacle::Thanks => ("thanks for what is done", "say what is to be done"),
        Obstacle::Sign => ("an unknown sign", "say it in words"),
    };
    Some(refusal::because(format!("a command cannot have {what}, such as {}", quoted(&token.text))).hint(hint))
}

/// Sets a slot, and fails if it holds another value already.
fn agree<T: PartialEq>(slot: &mut Option<T>, value: T) -> Option<()> {
    if slot.as_ref().is_some_and(|known| *known != value) {
        return None;
    }
    *slot = Some(value);
    Some(())
}

#[derive(Default)]
struct ClauseReader<'t> {
    tokens: &'t [Token],
    clause: Clause,
    /// An "is" that no complaint has explained, so that the clause may only report something.
    open_copulas: usize,
    is_ensured: bool,
    has_more: bool,
    has_less: bool,
    /// "Low" or "high", which is a level unless another word gives a direction.
    quality_level: Option<u8>,
}

impl ClauseReader<'_> {
    /// The role before `at`, leaving out the words that only soften or stress.
    fn lead(&self, at: usize) -> Option<Role> {
        let roles = self.tokens[..at].iter().rev().map(|token| token.role);
        roles.into_iter().find(|role| !matches!(role, Role::Filler | Role::Determiner | Role::Size(_)))
    }

    /// Adds the token at `at`. It is `None` if that contradicts an earlier one.
    fn take(&mut self, at: usize) -> Option<()> {
        let (token, lead) = (&self.tokens[at], self.lead(at));
        let (change, naming) = (&mut self.clause.change, &mut self.clause.naming);
        match token.role {
            Role::Filler | Role::Determiner | Role::Pause | Role::Join | Role::Unit(_) | Role::Obstacle(_) => {}
            Role::To | Role::At | Role::From | Role::For | Role::In => {}
            // "By the door" is a place that no name accounts for.
            Role::By => self.tokens[at..]
                .iter()
                .any(|it| matches!(it.role, Role::Number(_) | Role::Level(_) | Role::Size(_)))
                .then_some(())?,
            Role::Wish => self.clause.is_wish = true,
            Role::Verb => self.clause.has_verb = true,
            Role::Action(action) | Role::Particle(action) => {
                self.clause.has_verb |= matches!(token.role, Role::Action(_));
                change.action = Some(change.action.map_or(Some(action), |earlier| combine(earlier, action))?);
            }
            Role::Move(property, direction) | Role::Toward(property, direction) => {
                self.clause.has_verb |= matches!(token.role, Role::Move(..));
                self.head(property, direction)?;
            }
            Role::Quality(property, direction) => self.quality(at, property, direction)?,
            Role::Complaint(property, direction) => agree(&mut change.complaint, (Some(property), direction))?,
            Role::Less => self.has_less = true,
            Role::More => self.has_more = true,
            Role::Too => matches!(self.tokens.get(at + 1)?.role, Role::Quality(..)).then_some(())?,
            Role::Copula => self.open_copulas += 1,
            Role::Ensure => self.is_ensured = true,
            // A colour can go with a brightness, and has a slot of its own.
            Role::Property(Property::Colour) if self.tokens.iter().any(|it| it.role == Role::Colour) => {}
            Role::Property(property) => agree(&mut change.property, property)?,
            Role::Activity(activity) => agree(&mut change.activity, activity)?,
            // What it was before does not matter.
            Role::Number(_) | Role::Colour | Role::Level(_) if lead == Some(Role::From) => {}
            Role::Number(number) => {
                let unit = self
                    .tokens
                    .get(at + 1)
                    .and_then(|it| if let Role::Unit(unit) = it.role { Some(unit) } else { None });
                agree(&mut change.amount, Amount { number, unit, is_step: is_step(lead), is_word: false })?;
            }
            Role::Level(level) => {
                let is_step = Some(lead == Some(Role::By));
                agree(&mut change.amount, Amount { number: level.into(), unit: None, is_step, is_word: true })?;
            }
            Role::Size(size) => change.size = Some(size),
            Role::Colour => {
                let usual = terms::COLOUR_NAMES.iter().find(|(names, _)| token.is(names)).map(|(_, name)| *name);
                agree(&mut change.colour, usual.unwrap_or(&token.text).to_owned())?;
            }
            Role::All => naming.all = true,
            Role::Here => naming.here = true,
            Role::House => naming.house = true,
            Role::Pronoun => naming.pronoun = true,
            Role::Name => self.name(at, lead),
        }
        if !matches!(
            token.role,
            Role::Filler
                | Role::Determiner
                | Role::Wish
                | Role::Name
                | Role::In
                | Role::Join
                | Role::Pause
                | Role::Here
        ) {
            self.clause.understood.push(token.text.clone());
        }
        Some(())
    }

    fn head(&mut self, property: Option<Property>, direction: Direction) -> Option<()> {
        let change = &mut self.clause.change;
        if let Some(property) = property {
            agree(&mut change.property, property)?;
        }
        agree(&mut change.direction, if self.has_less { direction.opposite() } else { direction })
    }

    fn quality(&mut self, at: usize, property: Option<Property>, direction: Direction) -> Option<()> {
        let (token, lead) = (&self.tokens[at], self.lead(at));
        let is_stressed =
            lead == Some(Role::Too) || self.tokens[..at].last().is_some_and(|it| matches!(it.role, Role::Size(_)));
        let is_reported = lead == Some(Role::Copula) && !self.is_ensured;
        if lead == Some(Role::Too) || is_reported && (is_stressed || token.is(terms::UNPLEASANT)) {
            self.open_copulas = 0;
            // "A bit dark" says how bad it is, and not how far to go.
            self.clause.change.size = None;
            return agree(&mut self.clause.change.complaint, (property, direction.opposite()));
        }
        match terms::QUALITY_LEVELS.iter().find(|(words, _)| token.is(words)) {
            Some((_, level)) if !self.has_less && !self.has_more => agree(&mut self.quality_level, *level),
            _ => self.head(property, direction),
        }
    }

    fn name(&mut self, at: usize, lead: Option<Role>) {
        let Clause { change, naming, .. } = &mut self.clause;
        let text = &self.tokens[at].text;
        let ends_clause = self.tokens[at..].iter().all(|it| matches!(it.role, Role::Name | Role::Filler));
        let has_subject = !naming.words.is_empty() || naming.pronoun || change.property.is_some();
        match &mut change.option {
            Some(option) => *option = format!("{option} {text}"),
            None if lead == Some(Role::To) && ends_clause && has_subject => change.option = Some(text.clone()),
            None => {
                if matches!(lead, Some(Role::In | Role::At)) && !naming.words.is_empty() {
                    naming.words.push("in".into());
                }
                // A complaint and its command may both name the thing.
                if !naming.words.contains(text) || text.starts_with(|c: char| c.is_ascii_digit()) {
                    naming.words.extend(text.split(' ').map(Into::into));
                } else if naming.words.last().is_some_and(|last| last == "in") {
                    naming.words.pop();
                }
            }
        }
    }

    fn finish(mut self) -> Result<Clause> {
        if self.open_copulas > 0 && !self.is_ensured {
            return Err(refusal::because("that says how things are, and asks for nothing"));
        }
        let change = &mut self.clause.change;
        if let Some(level) = self.quality_level.filter(|_| change.amount.is_none()) {
            change.amount = Some(Amount { number: level.into(), unit: None, is_step: Some(false), is_word: true });
        }
        if change.direction.is_none() && (self.has_less || self.has_more) {
            change.direction = Some(if self.has_less { Direction::Down } else { Direction::Up });
            // "Open it more" and "close it more" go the way of their verb.
            if self.has_more && change.action == Some(Action::Close) {
                change.direction = None;
                change.size.get_or_insert(Size::Little);
            }
        }
        if (change.action, change.direction) == (Some(Action::Close), Some(Direction::Down))
            && self.tokens.iter().any(|it| it.is(terms::SHUT))
        {
            (change.action, change.direction) = (Some(Action::Off), None);
        }
        Ok(self.clause)
    }
}

fn is_step(lead: Option<Role>) -> Option<bool> {
    match lead? {
        Role::By => Some(true),
        Role::To | Role::At | Role::In => Some(false),
        _ => None,
    }
}

/// The one action that two words make together: "shut ... off", "play the next".
fn combine(first: Action, second: Action) -> Option<Action> {
    use Action::{Close, Next, Off, On, Play, Previous, Resume, Start, Toggle};
    match (first, second) {
        _ if first == second => Some(first),
        (Close | Toggle, Off) | (Toggle | Start, On) | (Play, Next | Previous) | (Next, Previous) => Some(second),
        (On, Start) | (Play | Resume, Play | Resume) => Some(first),
        _ => None,
    }
}

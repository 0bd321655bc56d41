//! Reading English. There are no templates: each word or phrase has a role wherever it stands, and a sentence is carried
//! out only if every word has one.
//!
//! `words` splits the text, `tags` gives each word its role from `vocabulary`, and `clause` gathers the roles into what is
//! asked. `remarks` refuses what may only be a report. The words that are left are a name, which `naming` looks up.
//! `command` then picks an action for each device.

mod adjust;
mod clause;
mod command;
mod describe;
mod lists;
mod naming;
mod question;
mod remarks;
mod reminders;
mod roles;
mod split;
mod tags;
mod vocabulary;
mod weather;
mod words;

use kit::Result;

use crate::finder::Finder;
use crate::meaning::{Meaning, Reminder};
use crate::{refusal, steps};
use roles::Role;
use tags::Token;
use words::Words;

/// An English sentence, with its words tagged.
pub struct Reader<'a> {
    words: Words<'a>,
    tokens: Vec<Token>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = Words::new(text);
        Self { tokens: tagged(&words, &[]), words }
    }

    pub fn reminder(&self) -> Option<Result<Reminder>> {
        reminders::reminder(&self.words)
    }

    pub fn looks_like_command(&self) -> bool {
        !question::is_one(&self.words) && split::clauses(&self.tokens).is_ok()
    }

    pub fn understand(&self, finder: &Finder) -> Result<Meaning> {
        if question::is_one(&self.words) {
            return question::answer(&self.words, finder);
        }
        if self.words.is_doubtful() {
            return Err(refusal::because("that is a question and not a command"));
        }
        if let Some(meaning) = reminders::timer(&self.words, finder).or_else(|| lists::change(&self.words, finder)) {
            return meaning;
        }
        steps::write(finder.facts, &self.steps(finder)?)
    }

    /// A device's own name may hold words that have a role, as Red Lamp and Do Not Disturb do. There they have none.
    fn steps(&self, finder: &Finder) -> Result<Vec<steps::Step>> {
        let read = |tokens: &[Token]| {
            let clauses = split::clauses(tokens)?;
            remarks::refuse(&self.words, tokens)?;
            command::steps(&clauses, finder)
        };
        let clauses = split::clauses(&self.tokens);
        command::prefetch(clauses.as_deref().unwrap_or_default(), finder);
        let has_doubtful_word = self.tokens.iter().any(|token| token.role.may_be_in_name());
        if let Ok(clauses) = &clauses
            && has_doubtful_word
        {
            let names = naming::names_said(&self.words, finder, &command::all_domains(clauses), 2)?;
            match read(&tagged(&self.words, &names)) {
                Err(error) if !error.is(kit::Cause::Ambiguous) => {}
                steps => return steps,
            }
        }
        let refusal = match read(&self.tokens) {
            Ok(steps) => return Ok(steps),
            Err(refusal) => refusal,
        };
        finder.facts.complete()?;
        let has_verb = self.tokens.iter().any(|token| matches!(token.role, Role::Action(_) | Role::Verb));
        if !has_verb || refusal.is(kit::Cause::Ambiguous) {
            return Err(refusal);
        }
        let names = naming::names_said(&self.words, finder, command::CONTROLLED, 1)?;
        let tokens = tagged(&self.words, &names);
        if tokens == self.tokens { Err(refusal) } else { read(&tokens).map_err(|_| refusal) }
    }
}

fn tagged(words: &Words, names: &[std::ops::Range<usize>]) -> Vec<Token> {
    let has_words = !words.all.is_empty();
    let wish = (words.is_polite && has_words).then(Token::wish);
    wish.into_iter().chain(tags::tag(&words.all, names)).collect()
}

//! Finding the kind of entity that a request asks for.

use language::names::{WordSet, is_plural_of};

use super::directory::Entity;
use super::kind_table::{EntityKind, KINDS};
use super::vocabulary::MASS_NOUNS;

/// Every word that is part of what some kind is called.
pub fn words() -> impl Iterator<Item = &'static str> {
    KINDS.iter().flat_map(|kind| kind.called).flat_map(|called| called.split(' '))
}

/// How well an entity answers to a kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KindMatch {
    /// It is something else.
    Unrelated,
    /// It may be called that when nothing fits better.
    Possible,
    /// It is one.
    Sure,
}

/// A kind that a request speaks of.
#[derive(Clone, Copy)]
pub struct KindMention {
    kind: &'static EntityKind,
    /// The words that name it.
    pub words: WordSet,
    /// Whether they are in the plural.
    pub plural: bool,
}

impl KindMention {
    /// The kind that `words` ask for, which in English is the last one named: a "fan light" is a
    /// light. One that ends among the `taken` words does not count.
    pub fn find(words: &[&str], taken: WordSet) -> Option<Self> {
        (1..=words.len()).rev().filter(|end| !taken.has(end - 1)).find_map(|end| {
            let all = KINDS.iter().flat_map(|kind| kind.called.iter().map(move |called| (kind, called)));
            let mentions = all.filter_map(|(kind, called)| Self::ending(kind, called, &words[..end]));
            mentions.min_by_key(|mention| mention.words.first())
        })
    }

    fn ending(kind: &'static EntityKind, called: &str, words: &[&str]) -> Option<Self> {
        let mut parts = called.split_ascii_whitespace().rev();
        let (noun, mut start) = (parts.next()?, words.len() - 1);
        let plural = is_plural_of(words[start], noun);
        if !plural && words[start] != noun {
            return None;
        }
        for part in parts {
            start = start.checked_sub(1).filter(|&at| words[at] == part)?;
        }
        let plural = plural || MASS_NOUNS.contains(&noun);
        Some(Self { kind, words: WordSet::span(start..words.len()), plural })
    }

    /// Whether entities of this kind are meant even if they are diagnostic.
    pub fn is_diagnostic(&self) -> bool {
        self.kind.is_diagnostic
    }

    /// How well `entity` answers to this kind, given whether its name holds these very words.
    pub fn kind_match(&self, entity: &Entity, named_so: bool) -> KindMatch {
        let domain = entity.domain();
        let among = |members: &[&str]| {
            members.iter().filter_map(|member| member.strip_prefix(domain)).any(|rest| {
                rest.is_empty()
                    || rest.strip_prefix('/').is_some_and(|class| Some(class) == entity.device_class.as_deref())
            })
        };
        let is_possible = among(self.kind.possibly);
        if among(self.kind.surely) || named_so && (is_possible || among(self.kind.by_name)) {
            KindMatch::Sure
        } else if is_possible {
            KindMatch::Possible
        } else {
            KindMatch::Unrelated
        }
    }
}

//! The names of a directory's entities, read once for all searches.
//!
//! It only rules entities out quickly. Whether one that is left answers to a request is decided elsewhere.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use language::names::{Phrase, WordSet};

use super::similarity::{alike, initials};

/// The names of some entities, which are known by their positions.
#[derive(Debug)]
pub(super) struct NameIndex {
    /// For each entity, its name and aliases.
    pub names: Vec<Vec<Phrase>>,
    /// The key of each name with its entity, in the order of the keys.
    by_key: Vec<(u64, usize)>,
    /// An exact name needs none of this, so it is built when a description is first looked up.
    words: OnceLock<Vec<(String, Vec<usize>)>>,
}

impl NameIndex {
    pub fn new(names: Vec<Vec<Phrase>>) -> Self {
        let keys = names.iter().enumerate().flat_map(|(entity, own)| own.iter().map(move |name| (name.key(), entity)));
        let mut by_key: Vec<_> = keys.collect();
        by_key.sort_unstable();
        by_key.dedup();
        Self { names, by_key, words: OnceLock::new() }
    }

    /// The entities that bear exactly this name.
    pub fn bearers(&self, asked: &Phrase) -> impl Iterator<Item = usize> {
        let same_key = &self.by_key[equal_range(&self.by_key, |(key, _)| *key, asked.key())];
        same_key
            .iter()
            .map(|(_, entity)| *entity)
            .filter(|entity| self.names[*entity].iter().any(|name| name.is(asked)))
    }

    /// For each entity, the words of a request that its names could account for. It may hold too many, and never too few.
    pub fn words_accounted_for(&self, asked: &[&str]) -> Vec<WordSet> {
        let (words, mut accounted) = (self.words(), vec![WordSet::default(); self.names.len()]);
        for (at, asked_word) in asked.iter().enumerate() {
            let with_initial = |initial| &words[equal_range(words, |(word, _)| word.bytes().next(), Some(initial))];
            for (word, entities) in initials(asked_word).flat_map(with_initial) {
                let end = if word.len() > asked_word.len() && word.starts_with(asked_word) {
                    // The name may have several of the request's words as one, as "nightlight" has.
                    asked.len()
                } else if asked_word.starts_with(word) || alike(asked_word, word) {
                    at + 1
                } else {
                    continue;
                };
                let span = WordSet::span(at..end);
                entities.iter().for_each(|entity| accounted[*entity] |= span);
            }
        }
        accounted
    }

    /// Every word of every name, in order, with the entities that have it.
    fn words(&self) -> &[(String, Vec<usize>)] {
        self.words.get_or_init(|| {
            let mut entities = BTreeMap::<_, Vec<_>>::new();
            for (entity, names) in self.names.iter().enumerate() {
                for word in names.iter().flat_map(Phrase::iter) {
                    entities.entry(word).or_default().push(entity);
                }
            }
            entities.into_iter().map(|(word, entities)| (word.to_owned(), entities)).collect()
        })
    }
}

/// Where the items with this key stand, in a list that is sorted by it.
fn equal_range<T, K: Ord>(items: &[T], key: impl Fn(&T) -> K, wanted: K) -> Range<usize> {
    items.partition_point(|item| key(item) < wanted)..items.partition_point(|item| key(item) <= wanted)
}

#[cfg(test)]
mod tests {
    use language::names::overlap;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const TEXT: &str =
        "((night|light|nightlight|lights|lamp|tv|telly|shelf|shelves|2|2nd|20|second|bed|room|bedroom) ){1,4}";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_name_that_could_answer_is_ruled_out(asked in TEXT, name in TEXT) {
            let (asked, name) = (Phrase::new(&asked), Phrase::new(&name));
            let index = NameIndex::new(vec![vec![Phrase::new("other")], vec![name.clone()]]);
            let shared = overlap(&asked.words(), &name.words(), alike);
            prop_assert!(index.words_accounted_for(&asked.words())[1].covers(shared.asked));
            prop_assert_eq!(index.bearers(&asked).eq([1]), name.is(&asked));
        }
    }
}

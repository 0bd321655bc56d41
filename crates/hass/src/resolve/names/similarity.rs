//! Comparing the words of a request with those of a name.

use std::collections::BTreeSet;

use language::names::{is_number, same_word};
use language::vocabulary::names::PLURAL_ENDING;

use super::vocabulary::{HOUSEHOLD, PREPOSITIONS, SYNONYMS};

/// Whether a word is to be taken as typed, even in a home that does not know it.
pub fn is_everyday(word: &str) -> bool {
    HOUSEHOLD.iter().chain(PREPOSITIONS).any(|known| same_word(word, known))
}

/// Whether a word of a request can stand for a word of a name.
pub fn alike(asked: &str, name: &str) -> bool {
    if is_number(asked) {
        // The second bedroom is Bedroom 2.
        return asked == name || asked.trim_end_matches(char::is_alphabetic) == name;
    }
    same_word(asked, name) || are_synonyms(asked, name)
}

/// The first bytes of the words that `asked` can be [`alike`] to.
pub fn initials(asked: &str) -> impl Iterator<Item = u8> {
    let singular = asked.strip_suffix(PLURAL_ENDING).unwrap_or(asked);
    let synonyms = SYNONYMS.iter().filter(|synonyms| synonyms.contains(&singular)).copied().flatten().copied();
    let initials: BTreeSet<_> = synonyms.chain([asked]).filter_map(|word| word.bytes().next()).collect();
    initials.into_iter()
}

fn are_synonyms(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|word| word.strip_suffix(PLURAL_ENDING).unwrap_or(word));
    SYNONYMS.iter().any(|synonyms| synonyms.contains(&a) && synonyms.contains(&b))
}

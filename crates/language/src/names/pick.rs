//! Choosing one item of a list by its name.

use super::{Lexicon, Phrase, WordSet, overlap, same_word};
use crate::vocabulary::names::{REVERSING, UNSPECIFIC};

/// What a text means among a list of items.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pick<'a, T> {
    /// One item, clearly.
    One {
        /// The item.
        item: &'a T,
        /// Whether it took a correction of spelling or sound.
        corrected: bool,
    },
    /// Several fit equally well; they are in the list's order.
    Several(Vec<&'a T>),
    /// Nothing fits.
    None,
}

/// The item that `text` names: by an exact name, else by a name that holds all its words, else by
/// the same after correcting the words that no name holds.
pub fn pick<'a, T>(text: &str, items: &'a [T], names: impl Fn(&'a T) -> Vec<&'a str>) -> Pick<'a, T> {
    let Some(asked) = Phrase::asked(text) else { return Pick::None };
    let phrases: Vec<Vec<Phrase>> =
        items.iter().map(|item| names(item).into_iter().map(Phrase::new).collect()).collect();
    let mut found = best_fits(&asked, &phrases);
    prefer(&mut found, |&at| names(&items[at]).iter().any(|name| spelt_alike(text, name)));
    let corrected = found.is_empty();
    if corrected {
        let mut lexicon = Lexicon::default();
        phrases.iter().flatten().for_each(|name| lexicon.learn(name));
        let readings = lexicon.readings(&asked.words(), |_| false);
        found = readings.iter().flat_map(|reading| best_fits(reading, &phrases)).collect();
        found.sort_unstable();
        found.dedup();
    }
    match found[..] {
        [] => Pick::None,
        [at] => Pick::One { item: &items[at], corrected },
        _ => Pick::Several(found.into_iter().map(|at| &items[at]).collect()),
    }
}

/// Whether `text`, which fits `name`, says too little to set off what cannot be undone: "sprinklers" for "Stop
/// sprinklers", or "all" for "Water all plants".
pub fn says_too_little(text: &str, name: &str) -> bool {
    let (text, name) = (Phrase::new(text), Phrase::new(name));
    let is_part = !text.is(&name) && text.iter().count() < name.iter().count();
    is_part && (name.iter().any(|word| REVERSING.contains(&word)) || text.iter().all(|word| UNSPECIFIC.contains(&word)))
}

/// Keeps only the items that pass `test`, unless none does.
pub fn prefer<T>(items: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    if items.len() > 1 && items.iter().any(&test) {
        items.retain(test);
    }
}

/// Whether two texts differ in case at most. This parts names that fold alike: "Volume +", "Volume -".
pub fn spelt_alike(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    SomeWords,
    AllWords,
    Exact,
}

fn best_fits(asked: &Phrase, items: &[Vec<Phrase>]) -> Vec<usize> {
    let words = asked.words();
    let fit = |name: &Phrase| {
        if name.is(asked) {
            return Some(Fit::Exact);
        }
        let name = name.words();
        let shared = overlap(&words, &name, same_word);
        let whole = shared.name == WordSet::span(0..name.len());
        let fit = if whole { Fit::AllWords } else { Fit::SomeWords };
        (shared.asked == WordSet::span(0..words.len())).then_some(fit)
    };
    let fits: Vec<_> = items.iter().map(|names| names.iter().filter_map(fit).max()).collect();
    let best = fits.iter().flatten().max();
    (0..items.len()).filter(|&at| best.is_some() && fits[at].as_ref() == best).collect()
}

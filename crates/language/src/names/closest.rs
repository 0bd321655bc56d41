//! Suggestions for a name that matched nothing.

use super::{MAX_TEXT, fold};

const MAX_SUGGESTIONS: usize = 3;

/// Less alike than this, a suggestion is noise.
const NEAR: f64 = 0.6;

/// Suggestions this far behind the best one only distract from it.
const MARGIN: f64 = 0.2;

/// Up to three of `known` that resemble `text`, best first; none if nothing is near.
///
/// It suits names, and dotted ids such as `light.kitchen`, where what follows the dot counts most.
pub fn closest<'a>(text: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    if text.len() > MAX_TEXT {
        return Vec::new();
    }
    let asked = Parts::new(text);
    let scored = known.into_iter().map(|name| (asked.likeness(&Parts::new(name)), name));
    let mut near: Vec<_> = scored.filter(|(score, _)| *score >= NEAR).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.dedup();
    let floor = near.first().map_or(0.0, |(best, _)| best - MARGIN);
    let best = near.into_iter().take(MAX_SUGGESTIONS).filter(|(score, _)| *score >= floor);
    best.map(|(_, name)| name.to_owned()).collect()
}

/// A folded name, apart from the prefix that an id has before its dot.
struct Parts {
    prefix: Option<String>,
    name: String,
}

impl Parts {
    fn new(text: &str) -> Self {
        match text.split_once('.').filter(|_| !text.contains(' ')) {
            Some((prefix, name)) => Self { prefix: Some(fold(prefix)), name: fold(name) },
            None => Self { prefix: None, name: fold(text) },
        }
    }

    fn likeness(&self, known: &Self) -> f64 {
        let name = name_likeness(&self.name, &known.name);
        match (&self.prefix, &known.prefix) {
            (Some(asked), Some(known)) => name * (0.75 + 0.25 * word_likeness(asked, known)),
            _ => name,
        }
    }
}

/// From 0 to 1: mostly how much of `asked` is found in `known`, partly the reverse.
fn name_likeness(asked: &str, known: &str) -> f64 {
    let by_words = 0.8 * share_found(asked, known) + 0.2 * share_found(known, asked);
    by_words.max(spelling_likeness(asked, known))
}

fn share_found(words: &str, among: &str) -> f64 {
    let best = |word| among.split(' ').map(|other| word_likeness(word, other)).fold(0.0, f64::max);
    let found: f64 = words.split(' ').map(|word| best(word) * word.len() as f64).sum();
    found / words.replace(' ', "").len().max(1) as f64
}

fn word_likeness(a: &str, b: &str) -> f64 {
    let cut_short = a.len().min(b.len()) >= 3 && (a.starts_with(b) || b.starts_with(a));
    spelling_likeness(a, b).max(if cut_short { 0.85 } else { 0.0 })
}

fn spelling_likeness(a: &str, b: &str) -> f64 {
    let (a_length, b_length) = (a.chars().count(), b.chars().count());
    let length = a_length.max(b_length).max(1) as f64;
    if (a_length.min(b_length) as f64) < length * NEAR {
        return 0.0;
    }
    let likeness = 1.0 - strsim::osa_distance(a, b) as f64 / length;
    if likeness >= NEAR { likeness } else { 0.0 }
}

//! BM25 in any script, by one pass over the texts. At a microsecond a text, no index is needed.
//!
//! Words in Latin script match by their English stem. Other scripts put no spaces between words, or attach endings and
//! articles to them, so there parts of the query are looked for anywhere in a text.

use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use crate::coverage::REACH;
use crate::english::FILLERS;

/// The usual values for short passages.
const SATURATION: f32 = 0.9;
const LENGTH_WEIGHT: f32 = 0.4;
const MOST_TERMS: usize = 256;

/// What is looked for.
pub struct Query {
    /// The words that the stems come from.
    pub words: Vec<String>,
    terms: Vec<Term>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Stem(String),
    Part(String),
}

/// How well a text fits.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    /// BM25, scaled so that a text of usual length with each term once has 1.
    pub score: f32,
    /// The share of the terms that it holds.
    pub share: f32,
    /// The share of the terms, by their rarity, that it and its neighbours hold between them.
    pub nearby: f32,
}

/// What a pass over the texts has shown.
pub struct KeywordScores {
    /// How well each text fits.
    pub fits: Vec<Fit>,
    /// How rare each term is, from 0 to 1 for one that no text holds.
    rarity: Vec<f32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Latin,
    Han,
    Hiragana,
    /// Katakana and Hangul.
    Syllabic,
    /// Thai, Lao, Tibetan, Burmese and Khmer.
    Unspaced,
    Other,
}

impl Query {
    /// Filler words count only if there is nothing else, as someone may be called Will.
    pub fn new(text: &str) -> Self {
        let (text, stemmer) = (fold(text), Stemmer::create(Algorithm::English));
        let (fillers, mut runs): (Vec<_>, Vec<_>) = runs(&text).partition(|(script, run)| match script {
            Script::Latin => FILLERS.split(' ').any(|filler| filler == *run),
            Script::Other => run.chars().count() <= 2 && run.chars().all(|c| c < '\u{800}'),
            script => *script == Script::Hiragana,
        });
        if runs.is_empty() {
            runs = fillers;
        }
        let terms = runs.iter().flat_map(|&(script, run)| match script {
            Script::Latin => vec![Term::Stem(stemmer.stem(run).into())],
            Script::Han | Script::Hiragana | Script::Syllabic => slices(run, 2),
            Script::Unspaced => slices(run, 4),
            Script::Other => vec![Term::Part(core(run))],
        });
        let mut terms: Vec<_> = terms.take(MOST_TERMS).collect();
        terms.sort();
        terms.dedup();
        let words = runs.iter().filter(|(script, _)| *script == Script::Latin).map(|(_, word)| (*word).into());
        Self { words: words.collect(), terms }
    }

    /// How rare one of the query's words is, from 0 to 1; `None` for a filler.
    pub fn rarity(&self, word: &str, keyword_scores: &KeywordScores) -> Option<f32> {
        let stem = Term::Stem(Stemmer::create(Algorithm::English).stem(word).into());
        Some(keyword_scores.rarity[self.terms.binary_search(&stem).ok()?])
    }

    /// Looks for the terms in texts, which are in the order of their files.
    pub fn score_all(&self, texts: impl Iterator<Item = impl AsRef<str>>) -> KeywordScores {
        self.score_folded(texts.map(|text| fold(text.as_ref())))
    }

    /// The same for texts that have been through [`fold`].
    pub fn score_folded(&self, texts: impl Iterator<Item = impl AsRef<str>>) -> KeywordScores {
        let (mut finder, mut lengths, mut found) = (Finder::new(&self.terms), Vec::new(), Vec::new());
        let mut holders = vec![0.0; self.terms.len()];
        for (at, text) in texts.enumerate() {
            lengths.push(finder.read(text.as_ref()) as f32);
            for repeats in finder.found.chunk_by(|a, b| a == b) {
                holders[repeats[0]] += 1.0;
                found.push((at, repeats[0], repeats.len() as f32));
            }
        }
        let texts = lengths.len() as f32;
        let surprise = |held: f32| ((texts - held + 0.5) / (held + 0.5)).ln_1p();
        let rarity: Vec<_> = holders.iter().map(|held| surprise(*held) / surprise(0.0)).collect();
        let (usual, all) = (lengths.iter().sum::<f32>() / texts, rarity.iter().sum::<f32>());
        let mut fits = vec![Fit::default(); lengths.len()];
        // For each term, the first text that it has not been counted near.
        let mut reached = vec![0; self.terms.len()];
        for (at, term, count) in found {
            let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths[at] / usual);
            fits[at].score += rarity[term] / all * count * (SATURATION + 1.0) / (count + damping);
            fits[at].share += 1.0 / self.terms.len() as f32;
            let near = at.saturating_sub(REACH).max(reached[term])..lengths.len().min(at + REACH + 1);
            reached[term] = near.end;
            fits[near].iter_mut().for_each(|fit| fit.nearby += rarity[term] / all);
        }
        KeywordScores { fits, rarity }
    }
}

/// Finds terms in one text after another.
struct Finder<'a> {
    terms: &'a [Term],
    /// Stemming never changes a first letter, so most words need no second look.
    initials: [bool; 256],
    stemmer: Stemmer,
    seen: HashMap<String, Option<usize>>,
    /// The terms in the last text, once for each time, in order.
    found: Vec<usize>,
}

impl<'a> Finder<'a> {
    fn new(terms: &'a [Term]) -> Self {
        let starts = |byte| terms.iter().any(|term| matches!(term, Term::Stem(stem) if stem.as_bytes()[0] == byte));
        let initials = std::array::from_fn(|byte| starts(byte as u8));
        Self { terms, initials, stemmer: Stemmer::create(Algorithm::English), seen: HashMap::new(), found: Vec::new() }
    }

    /// Returns about how many words the text has.
    fn read(&mut self, text: &str) -> usize {
        self.found.clear();
        let mut length = 0;
        if text.is_ascii() {
            for word in text.split_ascii_whitespace() {
                length += 1;
                self.read_word(word);
            }
        } else {
            for (script, run) in runs(text) {
                length += if matches!(script, Script::Latin | Script::Other) { 1 } else { run.len().div_ceil(9) };
                self.read_word(run);
            }
            for (at, term) in self.terms.iter().enumerate() {
                if let Term::Part(part) = term {
                    self.found.extend(text.matches(part).map(|_| at));
                }
            }
        }
        self.found.sort_unstable();
        length
    }

    fn read_word(&mut self, word: &str) {
        if !self.initials[usize::from(word.as_bytes()[0])] {
            return;
        }
        let term = self.seen.get(word).copied().unwrap_or_else(|| {
            let term = self.terms.binary_search(&Term::Stem(self.stemmer.stem(word).into())).ok();
            self.seen.insert(word.into(), term);
            term
        });
        self.found.extend(term);
    }
}

/// Unlike in a name, an apostrophe parts words: "Bo's", "l'école".
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return language::names::fold(&text.replace('\'', " "));
    }
    // Arabic is typed with and without its hamzas, and may be stretched.
    let folded = language::names::fold(&text.replace(['\'', '’'], " "));
    folded.chars().filter(|c| !matches!(c, '\u{640}' | '\u{653}'..='\u{655}')).nfc().collect()
}

fn script(c: char) -> Script {
    match c {
        ..'\u{250}' | '\u{1e00}'..'\u{1f00}' => Script::Latin,
        '\u{e00}'..'\u{10a0}' | '\u{1780}'..'\u{1800}' => Script::Unspaced,
        '\u{3040}'..'\u{30a0}' => Script::Hiragana,
        '\u{30a0}'..'\u{3100}' | '\u{ac00}'..'\u{d7b0}' => Script::Syllabic,
        '々' | '\u{3400}'..'\u{a000}' | '\u{20000}'..'\u{32400}' => Script::Han,
        _ => Script::Other,
    }
}

/// The words of a folded text, cut wherever the script changes.
fn runs(text: &str) -> impl Iterator<Item = (Script, &str)> {
    text.split_whitespace().flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let first = script(rest.chars().next()?);
            let run;
            (run, rest) = rest.split_at(rest.find(|c| script(c) != first).unwrap_or(rest.len()));
            Some((first, run))
        })
    })
}

/// Every `length` characters in a row, or the whole run if it is shorter.
fn slices(run: &str, length: usize) -> Vec<Term> {
    let letters: Vec<_> = run.chars().collect();
    letters.windows(length.min(letters.len())).map(|slice| Term::Part(slice.iter().collect())).collect()
}

/// A word without Arabic's article, and without the last letters, where most languages inflect.
fn core(word: &str) -> String {
    let word = word.strip_prefix("ال").filter(|rest| rest.chars().count() >= 3).unwrap_or(word);
    word.chars().take(word.chars().count().saturating_sub(2).max(4)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_counts_once_for_the_texts_near_it() {
        let query = Query::new("the ferries");
        let keyword_scores = query.score_all(["ferry", "ferry", "a", "b", "c"].iter());
        assert_eq!(keyword_scores.fits.iter().map(|fit| fit.nearby).collect::<Vec<_>>(), [1.0, 1.0, 1.0, 1.0, 0.0]);
        assert!(
            query.rarity("the", &keyword_scores).is_none()
                && query.rarity("ferries", &keyword_scores).is_some_and(|x| x < 0.5)
        );
    }

    #[test]
    fn each_query_finds_its_text_and_no_other() {
        let cases = [
            ("who was running?", "Bo runs on Sundays"),
            ("CAFE zoe", "Zoë’s café"),
            ("ecole", "devant l'école"),
            ("strasse", "in der Straße"),
            ("will", "Ask Will"),
            ("4711", "Locker 4711"),
            ("猫の名前は何ですか", "うちの猫はタマです"),
            ("コーヒー", "毎朝ｺｰﾋｰを飲みます"),
            ("iphone", "母はiPhoneが好きです"),
            ("钥匙在哪里", "备用钥匙放在花盆下面"),
            ("커피", "아침에 커피를 마신다"),
            ("กาแฟอยู่ไหน", "ฉันชอบดื่มกาแฟดำ"),
            ("القهوة", "أشرب قَهْوَة سوداء"),
            ("احمد", "أحمد جارنا"),
            ("у собаки", "Гулять с собакой у реки"),
            ("מפתח", "המפתח בארון"),
            ("चाय", "मुझे चाय पसंद है"),
        ];
        let found = |query| {
            let fits = Query::new(query).score_all(cases.iter().map(|(_, text)| text)).fits;
            cases.iter().zip(fits).filter(|(_, fit)| fit.score > 0.0).map(|((_, text), _)| *text).collect::<Vec<_>>()
        };
        for (query, text) in cases {
            assert_eq!(found(query), [text], "{query}");
        }
        for nothing in ["the zebra", "犬です", "\"*(", "🙂", "\u{640}"] {
            assert_eq!(found(nothing), [""; 0], "{nothing}");
        }
    }
}

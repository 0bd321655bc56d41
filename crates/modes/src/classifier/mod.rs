//! Telling what a request is about, on this machine: exact detectors, and two small models over an embedding.

pub mod boundary;
mod detectors;
mod marks;

use std::cell::OnceCell;

use boundary::{FEATURES, Point};
pub use detectors::Found;
pub(crate) use detectors::scan;
use kit::Result;
use kit::env::Env;
pub(crate) use marks::marked;
use models::Embedder;

use crate::Category;

/// A longer request is not read, and so stays local.
pub const LONGEST: usize = 32 << 10;
/// A part has at most this many words, well within what the embedder reads.
const PART_WORDS: usize = 40;
/// Shorter parts say too little on their own, and are joined to the one before.
const FEWEST_WORDS: usize = 3;

/// How likely each of [`Category::ALL`] is. They add up to 1.
pub type Shares = [f32; Category::ALL.len()];

/// What is made of a request.
pub struct Reading {
    /// What the detectors found in it.
    pub found: Vec<Found>,
    /// The shares of the whole and of each part; else why there are none.
    pub shares: Result<(Shares, Vec<Shares>), String>,
}

/// The classifier. The embedder is opened when it is first needed.
pub struct Classifier {
    env: Env,
    embedder: OnceCell<Result<Option<Embedder>>>,
}

impl Classifier {
    /// A classifier that finds its embedder through `env`.
    pub fn new(env: &Env) -> Self {
        Self { env: env.clone(), embedder: OnceCell::new() }
    }

    /// Whether its embedder is installed. Without that, nothing is ever found fit to leave.
    pub fn is_installed(&self) -> bool {
        models::EMBEDDER.is_installed(&self.env)
    }

    /// Reads a request.
    pub fn read(&self, text: &str) -> Reading {
        if text.len() > LONGEST {
            return Reading {
                found: Vec::new(),
                shares: Err(format!("it is too long to check, at over {} kB", LONGEST >> 10)),
            };
        }
        Reading { found: [scan(text), marks::owned(text)].concat(), shares: self.shares(text) }
    }

    fn shares(&self, text: &str) -> Result<(Shares, Vec<Shares>), String> {
        let failed = |error: &kit::Error| format!("the classifier has failed: {error}");
        let embedder = self.embedder.get_or_init(|| Embedder::open(&self.env)).as_ref().map_err(failed)?;
        let embedder = embedder.as_ref().ok_or("the classifier is not installed; run `memory-ctl model install`")?;
        let parts = parts(text);
        if !parts.iter().all(|part| models::is_readable(part) && !detectors::is_foreign(part, embedder))
            || parts.is_empty()
        {
            return Err("not all of it reads as English prose, and doubt means local".into());
        }
        let texts: Vec<&str> =
            [text].into_iter().chain(parts.iter().map(String::as_str).filter(|_| parts.len() > 1)).collect();
        let weights = Weights::fitted();
        let mut all: Vec<_> = features(embedder, &texts)
            .map_err(|error| failed(&error))?
            .iter()
            .map(|input| rescaled(weights.shares(input), Point::new(input).sensitivity()))
            .collect();
        Ok((all.remove(0), all))
    }
}

/// The shares, with the sensitive ones scaled to add up to `sensitivity` and the others to the rest.
fn rescaled(shares: Shares, sensitivity: f32) -> Shares {
    let side = |at: usize| Category::ALL[at].is_sensitive();
    std::array::from_fn(|at| {
        let total: f32 = (0..shares.len()).filter(|other| side(*other) == side(at)).map(|other| shares[other]).sum();
        shares[at] / total * if side(at) { sensitivity } else { 1.0 - sensitivity }
    })
}

/// The sentences and clauses of a text, so that one private remark is not drowned by a long harmless task.
fn parts(text: &str) -> Vec<String> {
    let mut parts: Vec<Vec<&str>> = Vec::new();
    let mut is_ended = true;
    for line in text.lines() {
        for word in line.split_whitespace() {
            is_ended |= ["and", "but", "because", "since"].contains(&word);
            match parts.last_mut() {
                Some(part) if part.len() < FEWEST_WORDS || !is_ended && part.len() < PART_WORDS => part.push(word),
                _ => parts.push(vec![word]),
            }
            is_ended = word.ends_with(['.', '?', '!', ':', ';', ',']);
        }
        is_ended = true;
    }
    if let Some(rest) = (parts.len() > 1).then(|| parts.pop_if(|last| last.len() < FEWEST_WORDS)).flatten() {
        parts.last_mut().into_iter().for_each(|last| last.extend(&rest));
    }
    parts.into_iter().map(|part| part.join(" ")).collect()
}

/// What the models see of each text.
pub fn features(embedder: &Embedder, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
    const OWN_WORDS: [&str; 9] = ["i", "im", "ive", "my", "mine", "we", "weve", "our", "user"];
    // An embedding has length 1, and its single numbers are small.
    const CUE: f32 = 0.2;
    let mut vectors = embedder.embed(texts)?;
    for (vector, text) in vectors.iter_mut().zip(texts) {
        let is_own = language::names::fold(text).split(' ').any(|word| OWN_WORDS.contains(&word));
        let has_digits = text.bytes().filter(u8::is_ascii_digit).count() >= 3;
        vector.extend(embedder.embed_words(text)?);
        vector.extend([is_own, has_digits, true].map(|cue| f32::from(cue) * CUE));
    }
    Ok(vectors)
}

/// The linear model that tells the categories apart: a row of weights for each.
pub struct Weights(pub Vec<f32>);

impl Weights {
    /// Where training starts.
    pub fn zero() -> Self {
        Self(vec![0.0; FEATURES * Category::ALL.len()])
    }

    /// Those that `examples/train.rs` has written.
    fn fitted() -> Self {
        Self(include_bytes!("weights.bin").as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
    }

    /// The shares for one text's features.
    pub fn shares(&self, features: &[f32]) -> Shares {
        let scores: Shares = std::array::from_fn(|row| models::dot(&self.0[row * FEATURES..][..FEATURES], features));
        let highest = scores.into_iter().fold(f32::MIN, f32::max);
        let odds = scores.map(|score| (score - highest).exp());
        let total: f32 = odds.iter().sum();
        odds.map(|odd| odd / total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_in_a_part_that_the_embedder_reads_whole() {
        assert_eq!(
            parts("Fix this: my test fails, and I feel awful. Why?"),
            ["Fix this: my test fails,", "and I feel awful. Why?"]
        );
        let long = "word ".repeat(1000);
        assert_eq!(parts(&long).join(" "), long.trim());
        assert!(parts(&long).iter().all(|part| part.split(' ').count() < PART_WORDS + FEWEST_WORDS));
    }

    #[test]
    fn the_weights_fit_the_features() {
        assert_eq!(Weights::fitted().0.len(), Weights::zero().0.len());
    }
}

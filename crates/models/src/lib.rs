//! Small language models that run in the process: fetching, embedding and reranking.
//!
//! Both models are BERT encoders. They are rounded to 8-bit weights when installed and run on rten's
//! kernels directly: with no graph to load or optimise, opening one costs about a millisecond.

mod bert;
mod catalogue;
mod install;
mod math;
mod pieces;
mod recent;
mod tokens;
mod weights;

use std::sync::Arc;

use kit::Result;
use kit::env::Env;

use bert::{Bert, Pooling};
pub use catalogue::{ALL, EMBEDDER, ModelSpec, RERANKER, folder};
pub use math::{add_times, dot, dot_rounded, quantise};
pub use pieces::TokenVectors;
pub use tokens::is_readable;

/// Turns texts into vectors that lie close together when the texts mean much the same.
pub struct Embedder(Arc<Bert>);

/// Judges how well a text answers a query, by reading both together. Slower than an [`Embedder`], and sharper.
pub struct Reranker(Arc<Bert>);

impl Embedder {
    /// How many numbers a vector has.
    pub const WIDTH: usize = bert::WIDTH;
    /// How much of a text is read, in tokens: about 190 English words.
    pub const MAX_TOKENS: usize = 256;

    /// The embedder; `None` if it is not installed.
    pub fn open(env: &Env) -> Result<Option<Self>> {
        Ok(Bert::open(&EMBEDDER, env)?.map(Self))
    }

    /// Whether the model knows a word, whole or in pieces of three letters or so. Nonsense falls into smaller ones.
    pub fn knows(&self, word: &str) -> bool {
        self.0.vocabulary.split(word, Self::MAX_TOKENS).len() <= (word.len() / 3).max(1)
    }

    /// One vector of length 1 for each text. A text's vector does not depend on the others.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let inputs: Vec<_> = texts.iter().map(|text| self.0.vocabulary.single(text, Self::MAX_TOKENS)).collect();
        let mut vectors = self.0.encode(&inputs, Pooling::Sum)?;
        vectors.iter_mut().for_each(|vector| math::to_unit_length(vector));
        Ok(vectors)
    }

    /// A vector of length 1 for the words of a text, each on its own. One telling word shows in it even when the
    /// sentence is about something else.
    pub fn embed_words(&self, text: &str) -> Result<Vec<f32>> {
        let mut vector = self.0.sum_of_tokens(&self.0.vocabulary.split(text, Self::MAX_TOKENS))?;
        math::to_unit_length(&mut vector);
        Ok(vector)
    }
}

impl Reranker {
    const MAX_TOKENS: usize = 160;

    /// The reranker; `None` if it is not installed.
    pub fn open(env: &Env) -> Result<Option<Self>> {
        Ok(Bert::open(&RERANKER, env)?.map(Self))
    }

    /// A score for each text, from about -11 for one that has nothing to do with `query` to 11 for its answer.
    pub fn score(&self, query: &str, texts: &[&str]) -> Result<Vec<f32>> {
        let inputs: Vec<_> = texts.iter().map(|text| self.0.vocabulary.pair(query, text, Self::MAX_TOKENS)).collect();
        self.0.classify(&self.0.encode(&inputs, Pooling::First)?.concat())
    }
}

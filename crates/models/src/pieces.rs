//! A text as one vector for each piece of a word, so that two texts can be compared word by word.

use kit::Result;

use crate::bert::WIDTH;
use crate::math::{self, Kernels};
use crate::{Embedder, tokens};

/// Every token's vector contains part of the whole text's. Subtracting this share leaves the word's own meaning.
const SHARED: f32 = 0.5;

/// What each piece of a text means where it stands.
pub struct TokenVectors(Vec<f32>);

impl Embedder {
    /// The pieces of each text.
    pub fn pieces(&self, texts: &[&str]) -> Result<Vec<TokenVectors>> {
        let mut all = self.rows(texts)?.into_iter().map(TokenVectors::new).collect::<Vec<_>>();
        all.iter_mut().flat_map(|pieces| pieces.0.chunks_mut(WIDTH)).for_each(math::to_unit_length);
        Ok(all)
    }

    /// A text's vector as [`Self::embed`] gives it, and one in which each word, in lower case, counts as `weight` says.
    pub fn embed_weighted(&self, text: &str, weight: impl Fn(&str) -> f32) -> Result<[Vec<f32>; 2]> {
        let rows = self.rows(&[text])?.concat();
        let (mut plain, pieces) = (math::sum_of_rows(&rows, WIDTH), TokenVectors::new(rows));
        let weights = tokens::words(text).flat_map(|word| {
            std::iter::repeat_n(weight(&word), self.0.vocabulary.split(&word, Self::MAX_TOKENS).len())
        });
        let mut vector = vec![0.0; WIDTH];
        for (piece, weight) in pieces.0.chunks(WIDTH).zip(weights) {
            math::add_times(&mut vector, piece, weight);
        }
        math::to_unit_length(&mut plain);
        math::to_unit_length(&mut vector);
        Ok([plain, vector])
    }

    fn rows(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.0.rows(texts.iter().map(|text| self.0.vocabulary.single(text, Self::MAX_TOKENS)).collect())
    }
}

impl TokenVectors {
    /// From the model's rows, of which the first and the last only mark the text's ends.
    fn new(rows: Vec<f32>) -> Self {
        let (sum, count) = (math::sum_of_rows(&rows, WIDTH), rows.len() / WIDTH);
        let mut inner = rows[WIDTH..rows.len() - WIDTH].to_vec();
        inner.chunks_mut(WIDTH).for_each(|row| math::add_times(row, &sum, -SHARED / count as f32));
        Self(inner)
    }

    /// For each of these pieces, its similarity to the most similar one in `other`: from 0 to 1.
    pub fn matches(&self, other: &Self) -> Result<Vec<f32>> {
        if self.0.is_empty() || other.0.is_empty() {
            return Ok(vec![0.0; self.0.len() / WIDTH]);
        }
        let products = Kernels::default().dot_rows(&self.0, &other.0, WIDTH)?;
        Ok(products.chunks(other.0.len() / WIDTH).map(|row| row.iter().copied().fold(0.0, f32::max)).collect())
    }
}

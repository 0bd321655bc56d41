//! The line between sensitive requests and the rest: a support vector machine, which compares a text with examples.
//!
//! A linear model adds a harmless task and a private matter up, and they cancel out. Likeness to examples does not.

/// How many numbers describe a text: the embeddings of the sentence and of its words, whether the speaker is in it,
/// whether it has a run of digits, and a constant.
pub(super) const FEATURES: usize = 2 * models::Embedder::WIDTH + 3;
/// How fast likeness falls as two texts differ.
const SHARPNESS: f32 = 1.4;
/// Turns a distance from the line into odds.
const STEEPNESS: f32 = 3.6;
/// An example is stored as its weight, its scale and its rounded features.
const ROW: usize = 8 + FEATURES;
/// What `examples/train.rs` has written.
const EXAMPLES: &[u8] = include_bytes!("boundary.bin");

/// A text's features in 8 bits.
pub struct Point {
    scale: f32,
    numbers: Vec<i8>,
}

impl Point {
    /// From what [`features`](super::features) gives.
    pub fn new(features: &[f32]) -> Self {
        let (scale, numbers) = models::quantise(features);
        Self { scale, numbers }
    }

    /// About 1 for the same text, and near 0 for one that has nothing to do with it.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.likeness_to(other.scale, &other.numbers)
    }

    /// Its row in `boundary.bin`. The weight is above 0 for a sensitive example.
    pub fn row(&self, weight: f32) -> Vec<u8> {
        [&weight.to_le_bytes(), &self.scale.to_le_bytes(), bytemuck::cast_slice(&self.numbers)].concat()
    }

    /// How likely the text is to be sensitive.
    pub(super) fn sensitivity(&self) -> f32 {
        let vote = |row: &[u8; ROW]| {
            let [weight, scale] = [0, 1].map(|at| f32::from_le_bytes(row.as_chunks().0[at]));
            weight * self.likeness_to(scale, bytemuck::cast_slice(&row[8..]))
        };
        chance(EXAMPLES.as_chunks().0.iter().map(vote).sum())
    }

    fn likeness_to(&self, scale: f32, numbers: &[i8]) -> f32 {
        // The features are two vectors of length 1, and little else.
        (SHARPNESS * (models::dot_rounded((self.scale, &self.numbers), (scale, numbers)) - 2.0)).exp()
    }
}

/// How likely a text is to be sensitive, from the sum of the examples' weights, each times its likeness.
pub fn chance(votes: f32) -> f32 {
    1.0 / (1.0 + (-STEEPNESS * votes).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_examples_fit_the_features() {
        assert!(!EXAMPLES.is_empty() && EXAMPLES.len().is_multiple_of(ROW));
    }
}

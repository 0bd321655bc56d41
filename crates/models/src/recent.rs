//! The model's rows for the texts that it has read lately. Searches in one store compare the same memories again and
//! again, and reading them is most of a search's time.

use std::collections::{HashMap, VecDeque};

/// How many numbers are kept. They take 24 MB, and hold about 800 memories of one sentence.
const MOST_NUMBERS: usize = 6 << 20;

/// Rows by the tokens of their text. The oldest go first.
#[derive(Default)]
pub struct RecentRows {
    rows: HashMap<Vec<u32>, Vec<f32>>,
    order: VecDeque<Vec<u32>>,
    numbers: usize,
}

impl RecentRows {
    pub fn get(&self, tokens: &[u32]) -> Option<Vec<f32>> {
        self.rows.get(tokens).cloned()
    }

    pub fn insert(&mut self, tokens: &[u32], rows: &[f32]) {
        if self.rows.insert(tokens.into(), rows.into()).is_none() {
            self.order.push_back(tokens.into());
            self.numbers += rows.len();
        }
        while self.numbers > MOST_NUMBERS
            && let Some(oldest) = self.order.pop_front()
        {
            self.numbers -= self.rows.remove(&oldest).map_or(0, |rows| rows.len());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_rows_make_room() {
        let (mut recent, half) = (RecentRows::default(), vec![0.0; MOST_NUMBERS / 2]);
        for token in [1, 2, 2, 3] {
            recent.insert(&[token], &half);
        }
        assert_eq!([1, 2, 3].map(|token| recent.get(&[token]).is_some()), [false, true, true]);
    }
}

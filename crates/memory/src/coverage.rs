//! How much of a query each of a few texts covers, word by word and by meaning.

/// How far away, in its file, a text may be and still be another's context.
pub const REACH: usize = 2;
/// Two texts this alike are about one matter.
const ONE_MATTER: f32 = 0.5;
/// The weight of such a neighbour's match. It is below 1, so that the text that has the word itself comes first.
const SECOND_HAND: f32 = 0.9;

/// A text that may answer the query.
pub struct Candidate {
    /// Its place among all texts.
    pub at: usize,
    /// How well it matches each piece of the query, from 0 to 1.
    pub matches: Vec<f32>,
}

/// From 0 to 1 for each candidate. "She loved it" answers a question about a concert if the text before it names the
/// concert, so a neighbour fills gaps, as far as `similarity` finds the texts at two places alike.
pub fn coverage(candidates: &[Candidate], similarity: impl Fn(usize, usize) -> f32) -> Vec<f32> {
    // A piece that all candidates match, such as the name of whom they are about, tells none apart.
    let lack = |piece: usize| candidates.iter().map(|text| (1.0 - text.matches[piece]).max(1e-3)).sum();
    let weights: Vec<f32> = (0..candidates.first().map_or(0, |text| text.matches.len())).map(lack).collect();
    let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    let covered = |text: &Candidate| {
        let mut best = text.matches.clone();
        for neighbour in candidates.iter().filter(|other| (1..=REACH).contains(&other.at.abs_diff(text.at))) {
            let trust = (similarity(text.at, neighbour.at) / ONE_MATTER).clamp(0.0, 1.0) * SECOND_HAND;
            for ((best, own), lent) in best.iter_mut().zip(&text.matches).zip(&neighbour.matches) {
                *best = best.max(own + trust * (lent - own));
            }
        }
        models::dot(&best, &weights) / total
    };
    candidates.iter().map(covered).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_and_related_text_fills_a_gap() {
        let first = |at, similarity: f32| {
            let texts = [Candidate { at: 0, matches: vec![1.0, 0.0] }, Candidate { at, matches: vec![0.0, 1.0] }];
            coverage(&texts, |_, _| similarity)[0]
        };
        assert_eq!([first(1, 0.0), first(REACH + 1, 0.9)], [0.5, 0.5]);
        assert!((0.9..1.0).contains(&first(REACH, 0.9)));
    }

    #[test]
    fn a_piece_that_all_match_counts_for_little() {
        let texts = [Candidate { at: 0, matches: vec![1.0, 0.0] }, Candidate { at: 9, matches: vec![0.9, 1.0] }];
        let covered = coverage(&texts, |_, _| 0.0);
        assert!(covered[0] < 0.1 && covered[1] > 0.9, "{covered:?}");
    }
}

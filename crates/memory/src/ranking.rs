//! Putting texts in order by keywords and meaning, in steps that each read fewer of them more closely.
//!
//! A step only adds to a score, so the texts that it has not read stay behind those that it has.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use kit::Result;
use models::{Embedder, Reranker};

use crate::Item;
use crate::coverage::{Candidate, coverage};
use crate::encoder::{Encoder, Probe};
use crate::index::Index;
use crate::keywords::Fit;

/// A weight in the score, where the similarity has weight 1.
const KEYWORD_WEIGHT: f32 = 0.15;
const NEARBY_WEIGHT: f32 = 0.3;
const COVERAGE_WEIGHT: f32 = 4.0;
const RERANKER_WEIGHT: f32 = 0.085;
/// The corresponding weight in a text's evidence.
const KEYWORD_EVIDENCE: f32 = 0.3;
const RERANKER_EVIDENCE: f32 = 0.1;
/// What the reranker gives to a text that has nothing to do with the query.
const RERANKER_FLOOR: f32 = -11.3;
/// How many texts a step reads: as many as fit into its bytes, which is where its time goes.
const COMPARED: RangeInclusive<usize> = 8..=48;
const COMPARED_BYTES: usize = 6000;
const RERANKED: RangeInclusive<usize> = 8..=24;
const RERANKED_BYTES: usize = 4000;
/// The evidence that some text needs for there to be any result, and the same if the model knows no word of the query.
const CONVINCING: f32 = 0.3;
const CONVINCING_UNKNOWN: f32 = 0.5;
/// If the best text has little evidence, any text with this much is returned too.
const PLAUSIBLE: f32 = 0.2;

/// All texts, in their order for one query.
pub struct Ranking<'a> {
    query: &'a str,
    items: Vec<(&'a Index, &'a Item)>,
    fits: &'a [Fit],
    /// Indices into `items` with their scores, best first. A score is relative to the other texts.
    order: Vec<(usize, f32)>,
    /// The evidence for each text by itself, on a scale that is the same for every query.
    evidence: Vec<f32>,
}

impl<'a> Ranking<'a> {
    /// The first step, which needs only the stored vectors.
    pub fn new(
        query: &'a str,
        probe: &Probe,
        items: Vec<(&'a Index, &'a Item)>,
        fits: &'a [Fit],
        encoder: &Encoder,
    ) -> Self {
        let (plain, stressed) = (models::quantise(&probe.vector), probe.stressed.as_deref().map(models::quantise));
        let judge = |((index, item), fit): (&(&Index, &Item), &Fit)| {
            let is_read = encoder.reads(&item.text());
            let similarity = |(scale, numbers): &(f32, Vec<i8>)| {
                if is_read { probe.rescale(index.similarity(item, (*scale, numbers))).max(0.0) } else { 0.0 }
            };
            let alike = similarity(&plain);
            let score = stressed.as_ref().map_or(alike, similarity) + KEYWORD_WEIGHT * fit.score;
            (score + NEARBY_WEIGHT * fit.nearby, alike + KEYWORD_EVIDENCE * fit.score)
        };
        let (scores, evidence): (Vec<_>, _) = items.iter().zip(fits).map(judge).unzip();
        Self { query, items, fits, order: best_first(scores.into_iter()), evidence }
    }

    /// Compares the best texts with the query word by word.
    pub fn compare_words(&mut self, embedder: &Embedder) -> Result<()> {
        let texts = self.best(COMPARED, COMPARED_BYTES, 0);
        let all: Vec<_> = [self.query].into_iter().chain(texts.iter().map(AsRef::as_ref)).collect();
        let mut pieces = embedder.pieces(&all)?;
        let asked = pieces.remove(0);
        let candidates = self.order.iter().zip(&pieces);
        let candidates = candidates.map(|(&(at, _), pieces)| Ok(Candidate { at, matches: asked.matches(pieces)? }));
        let covered = coverage(&candidates.collect::<Result<Vec<_>>>()?, |a, b| {
            let [(index, item), (other_index, other)] = [self.items[a], self.items[b]];
            other_index.vector(other).map_or(0.0, |vector| index.similarity(item, vector))
        });
        for ((_, score), covered) in self.order.iter_mut().zip(covered) {
            *score += COVERAGE_WEIGHT * covered;
        }
        self.sort(texts.len());
        Ok(())
    }

    /// Has the reranker read each of the best texts together with the query.
    pub fn rerank(&mut self, reranker: &Reranker) -> Result<()> {
        let texts = self.best(RERANKED, RERANKED_BYTES, self.query.len());
        let verdicts = reranker.score(self.query, &texts.iter().map(AsRef::as_ref).collect::<Vec<_>>())?;
        for (((at, score), verdict), text) in self.order.iter_mut().zip(verdicts).zip(&texts) {
            if models::is_readable(text) {
                let verdict = (verdict - RERANKER_FLOOR).max(0.0);
                *score += RERANKER_WEIGHT * verdict;
                self.evidence[*at] += RERANKER_EVIDENCE * verdict;
            }
        }
        self.sort(texts.len());
        Ok(())
    }

    /// The places and scores of the texts that are worth returning. `is_known` if the model knows a word of the query.
    pub fn convincing(mut self, is_known: bool) -> Vec<(usize, f32)> {
        let needed = if is_known { CONVINCING } else { CONVINCING_UNKNOWN };
        let most = self.evidence.iter().copied().fold(0.0, f32::max);
        let floor = if most < needed { needed } else { (most / 3.0).clamp(PLAUSIBLE, needed) };
        self.order.retain(|(at, _)| self.evidence[*at] >= floor || self.fits[*at].share > 0.5);
        self.order
    }

    /// The first texts, as many as fit into `bytes` if each takes `extra` more than its length.
    fn best(&self, count: RangeInclusive<usize>, bytes: usize, extra: usize) -> Vec<Cow<'a, str>> {
        let (mut texts, mut used) = (Vec::new(), 0);
        for text in self.order.iter().take(*count.end()).map(|(at, _)| self.items[*at].1.text()) {
            used += extra + text.len();
            if used > bytes && texts.len() >= *count.start() {
                break;
            }
            texts.push(text);
        }
        texts
    }

    fn sort(&mut self, first: usize) {
        self.order[..first].sort_by(|a, b| b.1.total_cmp(&a.1));
    }
}

/// The places and values of the scores above zero. Of two that are equal, the later and so newer comes first.
pub fn best_first(scores: impl Iterator<Item = f32>) -> Vec<(usize, f32)> {
    let mut ranked: Vec<_> = scores.enumerate().filter(|(_, score)| *score > 0.0).collect();
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    ranked
}

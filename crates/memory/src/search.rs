//! Ranking: keywords and meaning added up, and the best few read again by the reranker.

use std::ops::RangeInclusive;

use kit::{Error, Result};
use models::Reranker;
use serde::Serialize;

use crate::encoder::Encoder;
use crate::index::Index;
use crate::item::checked;
use crate::keywords::{Fit, Query};
use crate::library::Source;
use crate::shelf::Shelf;
use crate::{Item, Library, Scope};

/// Beside a similarity, which has weight 1.
const KEYWORD_WEIGHT: f32 = 0.3;
const RERANKER_WEIGHT: f32 = 0.1;
/// What the reranker gives to a text that has nothing to do with the query.
const RERANKER_FLOOR: f32 = -11.3;
/// The reranker reads this many texts: as many as fit into its bytes, which is where its time goes.
const RERANKED: RangeInclusive<usize> = 8..=32;
const RERANKED_BYTES: usize = 4000;
/// The score that the best text needs for there to be any result, and the same if the model knows no word of the query.
const CONVINCING: f32 = 0.3;
const CONVINCING_UNKNOWN: f32 = 0.5;
/// Beside a best text that barely convinces, one with this score may well be the answer.
const PLAUSIBLE: f32 = 0.2;
/// How alike two memories are when one may replace the other.
const SAME_SUBJECT: f32 = 0.55;
/// The same without a model, as a share of the new one's words.
const SAME_WORDS: f32 = 0.6;
/// The most texts that adding one will index on the way. More are left to the next search.
const CATCH_UP: usize = 256;

/// An item that a search found.
#[derive(Debug, Serialize)]
pub struct Hit {
    /// The item.
    #[serde(flatten)]
    pub item: Item,
    /// Higher is better. Only the scores of one search can be compared.
    pub score: f32,
}

/// Sources, each with what it held when it was read.
pub(crate) type Stock = Vec<(Vec<Item>, Source)>;

impl Library {
    /// The best `limit` items for a query, best first. With a `scope`, only those memories, and no notes.
    pub fn search(&mut self, query: &str, scope: Option<Scope>, limit: usize) -> Result<Vec<Hit>> {
        // What the reader may never see must not crowd out the rest.
        let scope = scope.or((!self.audience.is_local()).then_some(Scope::General));
        let notes = scope.is_none().then(|| Source::Notes(self.workspace()));
        let sources: Vec<_> = self.shelves(scope).map(Source::Shelf).chain(notes).collect();
        let text = checked(query)?;
        let stock = sources.into_iter().map(|source| Ok((source.items(&mut self.remarks)?, source)));
        let stock = stock.collect::<Result<Stock>>()?;
        let (query, items) = (Query::new(text), all(&stock));
        let fits = query.fits(items.iter().map(|item| item.text()));
        let ranked = self.by_meaning(text, &query, &stock, &fits).unwrap_or_else(|error| {
            self.remark("searched by keywords only", &error);
            None
        });
        let ranked = ranked.unwrap_or_else(|| best_first(fits.iter().map(|fit| fit.score)));
        let hit = |(at, score): (usize, f32)| Hit { item: items[at].clone(), score: (score * 1e3).ceil() / 1e3 };
        Ok(ranked.into_iter().filter(|(at, _)| self.audience.may_see(items[*at])).take(limit).map(hit).collect())
    }

    /// `None` if meaning has no part in this search.
    fn by_meaning(
        &mut self,
        text: &str,
        query: &Query,
        stock: &Stock,
        fits: &[Fit],
    ) -> Result<Option<Vec<(usize, f32)>>> {
        let Some(encoder) = self.encoder()?.filter(|encoder| encoder.reads(text)) else { return Ok(None) };
        let (probe, mut similarities) = (encoder.probe(text)?, Vec::new());
        let (scale, numbers) = models::quantise(&probe.vector);
        for (items, source) in stock {
            let index = self.fresh_index(items, source, &encoder)?;
            let similarity = |item: &Item| probe.rescale(index.similarity(item, (scale, &numbers))).max(0.0);
            similarities
                .extend(items.iter().map(|item| if encoder.reads(&item.text()) { similarity(item) } else { 0.0 }));
        }
        let mut ranked =
            best_first(similarities.iter().zip(fits).map(|(alike, fit)| alike + KEYWORD_WEIGHT * fit.score));
        if let Err(error) = self.rerank(text, &all(stock), &mut ranked) {
            self.remark("not reranked", &error);
        }
        let needed = if encoder.knows_any(&query.words) { CONVINCING } else { CONVINCING_UNKNOWN };
        let best = ranked.first().map_or(0.0, |(_, score)| *score);
        let floor = if best < needed { needed } else { (best / 3.0).clamp(PLAUSIBLE, needed) };
        ranked.retain(|(at, score)| *score >= floor || fits[*at].share > 0.5);
        Ok(Some(ranked))
    }

    fn rerank(&self, query: &str, items: &[&Item], ranked: &mut [(usize, f32)]) -> Result<()> {
        let is_wanted = self.config.rerank && models::is_readable(query);
        let Some(reranker) = is_wanted.then(|| Reranker::open(self.settings.env())).transpose()?.flatten() else {
            return Ok(());
        };
        let (mut texts, mut bytes) = (Vec::new(), 0);
        for text in ranked.iter().take(*RERANKED.end()).map(|(at, _)| items[*at].text()) {
            bytes += query.len() + text.len();
            if bytes > RERANKED_BYTES && texts.len() >= *RERANKED.start() {
                break;
            }
            texts.push(text);
        }
        let verdicts = reranker.score(query, &texts.iter().map(AsRef::as_ref).collect::<Vec<_>>())?;
        for (((_, score), verdict), text) in ranked.iter_mut().zip(verdicts).zip(texts) {
            if models::is_readable(&text) {
                *score += RERANKER_WEIGHT * (verdict - RERANKER_FLOOR).max(0.0);
            }
        }
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(())
    }

    /// Indexes new memories now, so that the next search need not.
    pub(crate) fn prepare(&mut self, stock: Stock) {
        let indexed = self.encoder().and_then(|encoder| {
            let Some(encoder) = encoder else { return Ok(()) };
            stock.iter().try_for_each(|(items, source)| self.fresh_index(items, source, &encoder).map(drop))
        });
        if let Err(error) = indexed {
            self.remark("stored, but not indexed by meaning", &error);
        }
    }

    /// The memory most like one that has just joined `items`, if it is about the same thing. The new one is safe
    /// already, so nothing that goes wrong here is an error.
    pub(crate) fn likest(&self, new: &Item, shelf: Shelf, items: Vec<Item>) -> Option<Item> {
        let other = self.shelves(None).find(|other| other.scope != shelf.scope)?;
        let stock = vec![(items, Source::Shelf(shelf)), (other.items().unwrap_or_default(), Source::Shelf(other))];
        let items = all(&stock);
        let (likeness, needed) = self.likeness(new, &stock).map(|all| (all, SAME_SUBJECT)).unwrap_or_else(|| {
            let fits = Query::new(&new.content).fits(items.iter().map(|item| item.text()));
            (fits.iter().map(|fit| fit.share).collect(), SAME_WORDS)
        });
        let alike = items.into_iter().zip(likeness).filter(|(item, likeness)| *likeness >= needed && item.id != new.id);
        alike.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(item, _)| item.clone())
    }

    fn likeness(&self, new: &Item, stock: &Stock) -> Option<Vec<f32>> {
        // A server is never waited for: with Ollama, new memories are indexed by the next search.
        let encoder =
            Encoder::in_process(&self.settings, &self.config).filter(|encoder| encoder.reads(&new.content))?;
        let mut indexes = Vec::new();
        for (items, source) in stock {
            let mut index = Index::open(self.settings.env(), source, &encoder);
            if index.missing(items) > CATCH_UP {
                return None;
            }
            index.refresh(self.settings.env(), (items, source), &encoder, &|_, _| {}).ok()?;
            indexes.push(index);
        }
        let vector = indexes.first()?.vector(new)?;
        let each =
            stock.iter().zip(&indexes).flat_map(|((items, _), index)| items.iter().map(move |item| (index, item)));
        Some(each.map(|(index, item)| index.similarity(item, vector)).collect())
    }

    fn encoder(&self) -> Result<Option<Encoder>> {
        Encoder::open(&self.settings, &self.config)
    }

    fn fresh_index(&self, items: &[Item], source: &Source, encoder: &Encoder) -> Result<Index> {
        let mut index = Index::open(self.settings.env(), source, encoder);
        index.refresh(self.settings.env(), (items, source), encoder, &self.on_progress)?;
        Ok(index)
    }

    fn remark(&mut self, what: &str, why: &Error) {
        let hint = why.hint.as_ref().map(|hint| format!(" ({hint})"));
        self.remarks.push(format!("{what}: {why}{}", hint.unwrap_or_default()));
    }
}

fn all(stock: &Stock) -> Vec<&Item> {
    stock.iter().flat_map(|(items, _)| items).collect()
}

/// The places and values of the scores above zero. Of two that are equal, the later and so newer comes first.
fn best_first(scores: impl Iterator<Item = f32>) -> Vec<(usize, f32)> {
    let mut ranked: Vec<_> = scores.enumerate().filter(|(_, score)| *score > 0.0).collect();
    ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
    ranked
}

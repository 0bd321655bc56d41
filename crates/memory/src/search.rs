//! Searching the memories, and finding the memory that a new one may replace.

use std::collections::HashMap;
use std::sync::Arc;

use kit::{Error, Result};
use language::names::fold;
use models::Reranker;
use serde::Serialize;

use crate::encoder::Encoder;
use crate::index::Index;
use crate::item::checked;
use crate::keywords::{KeywordScores, Query};
use crate::memory_file::MemoryFile;
use crate::ranking::{Ranking, best_first};
use crate::source::{Source, SourceItems};
use crate::{Item, MemoryStore, Origin, Scope, notes, subject};

/// The weight of a filler word in a query's vector. The rarest word has weight 1.
const FILLER: f32 = 0.5;
/// How alike two memories are when one may replace the other.
const SAME_SUBJECT: f32 = 0.55;
/// The same threshold without a model: the share of the new memory's words that the old one has.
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
pub(crate) type Stock = Vec<(Arc<SourceItems>, Source)>;

impl MemoryStore {
    /// The best `limit` items for a query, best first. With a `scope`, only those memories, and no notes.
    pub fn search(&mut self, query: &str, scope: Option<Scope>, limit: usize) -> Result<Vec<Hit>> {
        // What the reader may never see must not crowd out the rest.
        let scope = scope.or((!self.audience.is_local()).then_some(Scope::General));
        let notes = scope.is_none().then(|| Source::Notes(self.workspace()));
        let sources: Vec<_> = self.memory_files(scope).map(Source::Memories).chain(notes).collect();
        let text = checked(query)?;
        let stock =
            sources.into_iter().map(|source| Ok((source.load(self.settings.env(), &mut self.remarks)?, source)));
        let stock = stock.collect::<Result<Stock>>()?;
        let (query, items) = (Query::new(text), all(&stock));
        let keyword_scores = query.score_folded(stock.iter().flat_map(|(read, _)| read.folded()));
        let ranked = self.by_meaning(text, &query, &stock, &keyword_scores).unwrap_or_else(|error| {
            self.remark("searched by keywords only", &error);
            None
        });
        let ranked = ranked.unwrap_or_else(|| best_first(keyword_scores.fits.iter().map(|fit| fit.score)));
        let ranked = named_notes_first(text, &items, ranked, limit);
        let hit = |(at, score): (usize, f32)| Hit { item: items[at].clone(), score: (score * 1e3).ceil() / 1e3 };
        Ok(ranked.into_iter().filter(|(at, _)| self.audience.may_see(items[*at])).take(limit).map(hit).collect())
    }

    /// `None` if meaning has no part in this search.
    fn by_meaning(
        &mut self,
        text: &str,
        query: &Query,
        stock: &Stock,
        keyword_scores: &KeywordScores,
    ) -> Result<Option<Vec<(usize, f32)>>> {
        let Some(encoder) = self.encoder()?.filter(|encoder| encoder.reads(text)) else { return Ok(None) };
        let probe = encoder.probe(text, |word| query.rarity(word, keyword_scores).unwrap_or(FILLER))?;
        let indexes = stock.iter().map(|(read, source)| self.fresh_index(&read.items, source, &encoder));
        let indexes = indexes.collect::<Result<Vec<_>>>()?;
        let mut ranking =
            Ranking::new(text, &probe, indexed(stock, &indexes).collect(), &keyword_scores.fits, &encoder);
        if let Err(error) = self.rerank(text, &encoder, &mut ranking) {
            self.remark("not reranked", &error);
        }
        Ok(Some(ranking.convincing(encoder.knows_any(&query.words))))
    }

    fn rerank(&self, query: &str, encoder: &Encoder, ranking: &mut Ranking) -> Result<()> {
        if !self.config.rerank || !models::is_readable(query) {
            return Ok(());
        }
        if let Some(embedder) = encoder.builtin() {
            ranking.compare_words(embedder)?;
        }
        Reranker::open(self.settings.env())?.map_or(Ok(()), |reranker| ranking.rerank(&reranker))
    }

    /// Indexes new memories now, so that the next search need not.
    pub(crate) fn prepare(&mut self, stock: Stock) {
        let indexed = self.encoder().and_then(|encoder| {
            let Some(encoder) = encoder else { return Ok(()) };
            stock.iter().try_for_each(|(read, source)| self.fresh_index(&read.items, source, &encoder).map(drop))
        });
        if let Err(error) = indexed {
            self.remark("stored, but not indexed by meaning", &error);
        }
    }

    /// The memory most like one that has just joined `items`, if it is about the same thing. The new one is safe
    /// already, so nothing that goes wrong here is an error.
    pub(crate) fn most_similar(&self, new: &Item, memory_file: MemoryFile, items: Vec<Item>) -> Option<Item> {
        let other = self.memory_files(None).find(|other| other.scope != memory_file.scope)?;
        let others = SourceItems::new(other.items().unwrap_or_default());
        let stock = vec![(SourceItems::new(items), Source::Memories(memory_file)), (others, Source::Memories(other))];
        let items = all(&stock);
        let (likeness, needed) = self.likeness(new, &stock).map(|all| (all, SAME_SUBJECT)).unwrap_or_else(|| {
            let fits = Query::new(&new.content).score_all(items.iter().map(|item| item.text())).fits;
            (fits.iter().map(|fit| fit.share).collect(), SAME_WORDS)
        });
        let alike = items.into_iter().zip(likeness).filter(|(item, likeness)| *likeness >= needed && item.id != new.id);
        let alike = alike.filter(|(item, _)| !subject::differs(&item.content, &new.content));
        alike.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(item, _)| item.clone())
    }

    fn likeness(&self, new: &Item, stock: &Stock) -> Option<Vec<f32>> {
        // A server is never waited for: with Ollama, new memories are indexed by the next search.
        let encoder =
            Encoder::in_process(&self.settings, &self.config).filter(|encoder| encoder.reads(&new.content))?;
        let mut indexes = Vec::new();
        for (read, source) in stock {
            let items = &read.items;
            let mut index = Index::open(self.settings.env(), source, &encoder);
            if index.missing(items) > CATCH_UP {
                return None;
            }
            index.refresh(self.settings.env(), (items, source), &encoder, &|_, _| {}).ok()?;
            indexes.push(Arc::new(index));
        }
        let vector = indexes.first()?.vector(new)?;
        Some(indexed(stock, &indexes).map(|(index, item)| index.similarity(item, vector)).collect())
    }

    fn encoder(&self) -> Result<Option<Encoder>> {
        Encoder::open(&self.settings, &self.config)
    }

    fn fresh_index(&self, items: &[Item], source: &Source, encoder: &Encoder) -> Result<Arc<Index>> {
        Index::current(self.settings.env(), (items, source), encoder, &self.on_progress)
    }

    fn remark(&mut self, what: &str, why: &Error) {
        let hint = why.hint.as_ref().map(|hint| format!(" ({hint})"));
        self.remarks.push(format!("{what}: {why}{}", hint.unwrap_or_default()));
    }
}

/// Puts the passages of the notes that `query` names in front. They get half the places, so that a long note does not
/// crowd out the rest, and then whatever places are left.
fn named_notes_first(query: &str, items: &[&Item], ranked: Vec<(usize, f32)>, limit: usize) -> Vec<(usize, f32)> {
    let query = fold(query);
    let mut is_named = HashMap::new();
    let mut named = Vec::new();
    for (at, item) in items.iter().enumerate() {
        if let Origin::Note { file, .. } = &item.origin
            && *is_named.entry(file).or_insert_with(|| notes::is_named_by(file, &query))
        {
            named.push(at);
        }
    }
    if named.is_empty() {
        return ranked;
    }
    let places: HashMap<_, _> = ranked.iter().enumerate().map(|(place, (at, _))| (*at, place)).collect();
    named.sort_by_key(|at| places.get(at).copied().unwrap_or(usize::MAX));
    let (first, rest) = named.split_at(named.len().min(limit.div_ceil(2)));
    let best = ranked.first().map_or(1.0, |(_, score)| *score);
    let worst = ranked.last().map_or(1.0, |(_, score)| *score);
    let mut all: Vec<_> = first.iter().map(|at| (*at, best)).collect();
    all.extend(ranked.into_iter().filter(|(at, _)| !first.contains(at)));
    all.extend(rest.iter().filter(|at| !places.contains_key(at)).map(|at| (*at, worst)));
    all
}

fn all(stock: &Stock) -> Vec<&Item> {
    stock.iter().flat_map(|(read, _)| &read.items).collect()
}

/// Each item, with the index of its source.
fn indexed<'a>(stock: &'a Stock, indexes: &'a [Arc<Index>]) -> impl Iterator<Item = (&'a Index, &'a Item)> {
    stock.iter().zip(indexes).flat_map(|((read, _), index)| read.items.iter().map(move |item| (&**index, item)))
}

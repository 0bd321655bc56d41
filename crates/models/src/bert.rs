//! The BERT encoder.
//!
//! A command's own process reads the weights as each layer needs them, so the model never sits in its memory whole.
//! The daemon keeps them, ready for the kernels.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use kit::Result;
use kit::env::Env;
use kit::file_cache::FileCache;
use rayon::prelude::*;
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Gelu, Tanh};

use crate::catalogue::ModelSpec;
use crate::math::{self, Dense, Kernels};
use crate::recent::RecentRows;
use crate::tokens::{TokenizedInput, Vocabulary};
use crate::weights::{VOCABULARY, WeightsFile};

/// How many numbers stand for a token.
pub const WIDTH: usize = 384;
const HEADS: usize = 12;
/// Enough tokens in a batch to make reading the weights a small part of its cost.
const BATCH_TOKENS: usize = 768;

pub struct Bert {
    pub vocabulary: Vocabulary,
    weights: WeightsFile,
    layers: usize,
    /// The dense layers that are kept in memory, by name.
    loaded: HashMap<String, Dense>,
    recent: Mutex<RecentRows>,
}

/// How the tokens of a text become one vector.
#[derive(Clone, Copy, PartialEq)]
pub enum Pooling {
    Sum,
    First,
    /// They do not: every row is kept.
    None,
}

/// One batch on its way through the model.
struct ForwardPass<'a> {
    weights: &'a WeightsFile,
    loaded: &'a HashMap<String, Dense>,
    kernels: Kernels,
    layer: Dense,
    /// A row for each token of each text.
    state: Vec<f32>,
    /// How many rows each text has.
    lengths: Vec<usize>,
    room: [Vec<f32>; 3],
}

impl Bert {
    /// `None` if the model is not installed.
    pub fn open(model: &ModelSpec, env: &Env) -> Result<Option<Arc<Self>>> {
        let path = model.path(env);
        let load = || WeightsFile::open(&path)?.map(|file| Self::new(file, FileCache::is_in(env))).transpose();
        Ok((*FileCache::load(env, &path, load)?).clone())
    }

    fn new(weights: WeightsFile, keeps_layers: bool) -> Result<Arc<Self>> {
        let vocabulary = Vocabulary::new(&String::from_utf8_lossy(&weights.read(VOCABULARY)?));
        let layers = (0..).take_while(|n| weights.has(&format!("encoder.layer.{n}.output.dense.bias"))).count();
        let mut loaded = HashMap::new();
        if keeps_layers {
            let kernels = Kernels::default();
            let names = weights.names().filter_map(|name| name.strip_suffix(".weight.scale"));
            for name in names.filter(|name| name.starts_with("encoder.")) {
                let mut layer = Dense::default();
                read_dense(name, &weights, &mut layer)?;
                loaded.insert(name.to_owned(), kernels.pack(layer)?);
            }
        }
        Ok(Arc::new(Self { vocabulary, weights, layers, loaded, recent: Mutex::default() }))
    }

    /// A vector for each input. The batches are shared among the processor's cores.
    pub fn encode(&self, inputs: &[TokenizedInput], pooling: Pooling) -> Result<Vec<Vec<f32>>> {
        let tokens: usize = inputs.iter().map(|input| input.tokens.len()).sum();
        let batches = tokens.div_ceil(BATCH_TOKENS).max(rayon::current_num_threads().min(4));
        let size = inputs.len().div_ceil(batches).max(1);
        let encoded: Result<Vec<_>> = inputs.par_chunks(size).map(|batch| self.encode_batch(batch, pooling)).collect();
        Ok(encoded?.concat())
    }

    /// For each input, a row for each of its tokens. Those of recent inputs are not worked out again.
    pub fn rows(&self, inputs: Vec<TokenizedInput>) -> Result<Vec<Vec<f32>>> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut all, mut places, mut new) = (Vec::new(), Vec::new(), Vec::new());
        for input in inputs {
            let known = recent().get(&input.tokens);
            if known.is_none() {
                places.push(all.len());
                new.push(input);
            }
            all.push(known.unwrap_or_default());
        }
        for ((place, input), rows) in places.into_iter().zip(&new).zip(self.encode(&new, Pooling::None)?) {
            recent().insert(&input.tokens, &rows);
            all[place] = rows;
        }
        Ok(all)
    }

    /// The sum of the tokens' rows, before any layer has seen them.
    pub fn sum_of_tokens(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let rows = tokens.iter().map(|token| row_of(*token, &self.weights)).collect::<Result<Vec<_>>>()?;
        Ok(math::sum_of_rows(rows.as_flattened(), WIDTH))
    }

    /// The model's verdict on each row of first-token vectors.
    pub fn classify(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let (mut pass, mut pooled, mut scores) = (ForwardPass::new(self), Vec::new(), Vec::new());
        if !rows.is_empty() {
            pass.dense("pooler.dense", rows, &mut pooled)?;
            Tanh {}.map_mut(&mut pooled);
            pass.dense("classifier", &pooled, &mut scores)?;
        }
        Ok(scores)
    }

    fn encode_batch(&self, inputs: &[TokenizedInput], pooling: Pooling) -> Result<Vec<Vec<f32>>> {
        let mut pass = ForwardPass::new(self);
        pass.look_up(inputs)?;
        for n in 0..self.layers {
            let layer = format!("encoder.layer.{n}");
            pass.attend(&layer, pooling == Pooling::First && n + 1 == self.layers)?;
            pass.feed_forward(&layer)?;
        }
        let pool = |rows: &[f32]| if pooling == Pooling::None { rows.to_vec() } else { math::sum_of_rows(rows, WIDTH) };
        Ok(by_text(&pass.state, &pass.lengths).map(pool).collect())
    }
}

impl<'a> ForwardPass<'a> {
    fn new(model: &'a Bert) -> Self {
        let (kernels, layer, state, lengths, room) = Default::default();
        Self { weights: &model.weights, loaded: &model.loaded, kernels, layer, state, lengths, room }
    }

    /// Gives each token its first row: its word's, its position's and its text's, added up.
    fn look_up(&mut self, inputs: &[TokenizedInput]) -> Result<()> {
        self.lengths = inputs.iter().map(|input| input.tokens.len()).collect();
        let mut positions = vec![0.0; self.lengths.iter().max().unwrap_or(&0) * WIDTH];
        self.weights.read_part("embeddings.position_embeddings.weight", 0, &mut positions)?;
        let sides: Vec<f32> = self.weights.read("embeddings.token_type_embeddings.weight")?;
        for input in inputs {
            for (at, (&token, position)) in input.tokens.iter().zip(positions.chunks(WIDTH)).enumerate() {
                let word = row_of(token, self.weights)?;
                let parts = word.iter().zip(position).zip(&sides[usize::from(at >= input.second) * WIDTH..]);
                self.state.extend(parts.map(|((word, position), side)| word + position + side));
            }
        }
        self.normalise("embeddings")
    }

    /// With `first_only`, the other rows of each text are dropped as soon as its first has looked at them.
    fn attend(&mut self, layer: &str, first_only: bool) -> Result<()> {
        let [mut queries, mut keys, mut values] = std::mem::take(&mut self.room);
        let (mut state, lengths) = (std::mem::take(&mut self.state), self.lengths.clone());
        self.dense(&format!("{layer}.attention.self.key"), &state, &mut keys)?;
        self.dense(&format!("{layer}.attention.self.value"), &state, &mut values)?;
        if first_only {
            state = by_text(&state, &lengths).flat_map(|rows| &rows[..WIDTH]).copied().collect();
            self.lengths.fill(1);
        }
        self.dense(&format!("{layer}.attention.self.query"), &state, &mut queries)?;
        let mut mixed = Vec::with_capacity(state.len());
        let texts = by_text(&queries, &self.lengths).zip(by_text(&keys, &lengths)).zip(by_text(&values, &lengths));
        for ((queries, keys), values) in texts {
            mixed.extend(self.kernels.attend([queries, keys, values], WIDTH, HEADS)?);
        }
        self.dense(&format!("{layer}.attention.output.dense"), &mixed, &mut keys)?;
        math::add(&mut state, &keys);
        (self.state, self.room) = (state, [queries, keys, values]);
        self.normalise(&format!("{layer}.attention.output"))
    }

    fn feed_forward(&mut self, layer: &str) -> Result<()> {
        let [mut wide, mut change, spare] = std::mem::take(&mut self.room);
        let mut state = std::mem::take(&mut self.state);
        self.dense(&format!("{layer}.intermediate.dense"), &state, &mut wide)?;
        Gelu {}.map_mut(&mut wide);
        self.dense(&format!("{layer}.output.dense"), &wide, &mut change)?;
        math::add(&mut state, &change);
        (self.state, self.room) = (state, [wide, change, spare]);
        self.normalise(&format!("{layer}.output"))
    }

    fn dense(&mut self, name: &str, input: &[f32], output: &mut Vec<f32>) -> Result<()> {
        if let Some(layer) = self.loaded.get(name) {
            return self.kernels.dense(layer, input, output);
        }
        read_dense(name, self.weights, &mut self.layer)?;
        self.kernels.dense(&self.layer, input, output)
    }

    fn normalise(&mut self, part: &str) -> Result<()> {
        let read = |what| self.weights.read(&format!("{part}.LayerNorm.{what}"));
        math::normalise(&mut self.state, &read("weight")?, &read("bias")?);
        Ok(())
    }
}

/// Reads a dense layer into room that may have been used before.
fn read_dense(name: &str, weights: &WeightsFile, layer: &mut Dense) -> Result<()> {
    layer.biases = weights.read(&format!("{name}.bias"))?;
    layer.scales = weights.read(&format!("{name}.weight.scale"))?;
    weights.read_into(&format!("{name}.weight"), &mut layer.weights)
}

/// What a token means out of any context.
fn row_of(token: u32, weights: &WeightsFile) -> Result<[f32; WIDTH]> {
    let (mut row, mut scale) = ([0_i8; WIDTH], [0_f32]);
    weights.read_part("embeddings.word_embeddings.weight", token as usize * WIDTH, &mut row)?;
    weights.read_part("embeddings.word_embeddings.weight.scale", token as usize, &mut scale)?;
    Ok(row.map(|number| f32::from(number) * scale[0]))
}

/// The rows of each text.
fn by_text<'a>(mut rows: &'a [f32], lengths: &'a [usize]) -> impl Iterator<Item = &'a [f32]> {
    lengths.iter().map_while(move |length| rows.split_off(..length * WIDTH))
}

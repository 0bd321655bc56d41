//! The cache of vectors: one file for each source, with a row for each of its texts.
//!
//! A file is a header (the hash of the encoder's name, the length of a row) and rows (a seal, a scale, 8-bit numbers).
//! The seal is the text's key XOR the hash of the rest of the row, so a damaged row belongs to no text, and appending
//! needs no sync. Reading takes no lock. Writers share one, and under it look at the source again: so a memory that was
//! deleted meanwhile cannot be written back.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use kit::env::Env;
use kit::file_cache::FileCache;
use kit::{Error, Result, store};
use xxhash_rust::xxh3::xxh3_64;

use crate::Item;
use crate::encoder::Encoder;
use crate::source::Source;

const HEADER: usize = 16;
const SEAL: usize = 8;
const SCALE: usize = 4;
const BATCH: usize = 128;
/// How long the lock is held at a time. A killed process loses at most this much work.
const ROUND: Duration = Duration::from_secs(2);

pub struct Index {
    path: PathBuf,
    bytes: Vec<u8>,
    /// Where each key's row begins.
    rows: HashMap<u64, usize>,
}

impl Index {
    /// What is cached for a source. A file that is missing, unreadable or another encoder's is as good as empty.
    pub fn open(env: &Env, source: &Source, encoder: &Encoder) -> Self {
        let index = Self::read(path_of(env, source));
        if index.is_of(encoder) { index } else { Self::of(index.path, Vec::new()) }
    }

    /// The index of a source with a vector for each of its `items`. The daemon keeps it between searches.
    pub fn current(
        env: &Env,
        (items, source): (&[Item], &Source),
        encoder: &Encoder,
        on_progress: &dyn Fn(usize, usize),
    ) -> Result<Arc<Self>> {
        let path = path_of(env, source);
        let kept = FileCache::load(env, &path, || Ok(Self::read(path.clone())))?;
        if kept.is_of(encoder) && !kept.is_outdated(items) {
            return Ok(kept);
        }
        drop(kept);
        let mut index = Self::open(env, source, encoder);
        index.refresh(env, (items, source), encoder, on_progress)?;
        Ok(Arc::new(index))
    }

    fn is_of(&self, encoder: &Encoder) -> bool {
        number(&self.bytes, 0) == xxh3_64(encoder.name().as_bytes())
    }

    fn is_outdated(&self, items: &[Item]) -> bool {
        let keys: HashSet<_> = items.iter().map(Item::key).collect();
        self.has_litter(&keys) || keys.len() != self.rows.len()
    }

    fn read(path: PathBuf) -> Self {
        let bytes = fs::read(&path).unwrap_or_default();
        Self::of(path, bytes)
    }

    fn of(path: PathBuf, bytes: Vec<u8>) -> Self {
        let mut index = Self { path, bytes, rows: HashMap::new() };
        index.rows =
            index.keyed_rows().zip((HEADER..).step_by(index.row_length())).map(|((key, _), at)| (key, at)).collect();
        index
    }

    fn row_length(&self) -> usize {
        (number(&self.bytes, 8) as usize).clamp(SEAL + SCALE, 1 << 20)
    }

    fn keyed_rows(&self) -> impl ExactSizeIterator<Item = (u64, &[u8])> {
        let rows = self.bytes.get(HEADER..).unwrap_or_default().chunks_exact(self.row_length());
        rows.map(|row| (number(row, 0) ^ xxh3_64(&row[SEAL..]), row))
    }

    /// How many of the items have no vector.
    pub fn missing(&self, items: &[Item]) -> usize {
        items.iter().filter(|item| !self.rows.contains_key(&item.key())).count()
    }

    /// Whether the file holds anything but one whole row for each of some of the keys.
    fn has_litter(&self, keys: &HashSet<u64>) -> bool {
        let live = self.rows.keys().filter(|key| keys.contains(key)).count();
        !self.bytes.is_empty() && self.bytes.len() != HEADER + live * self.row_length()
    }

    /// Updates the file to match the source. `items` is what the source held when it was last read.
    pub fn refresh(
        &mut self,
        env: &Env,
        (items, source): (&[Item], &Source),
        encoder: &Encoder,
        on_progress: &dyn Fn(usize, usize),
    ) -> Result<()> {
        let total = self.missing(items);
        let mut is_due = self.is_outdated(items);
        while is_due {
            // A cache that cannot be written costs time, but must not change what is found.
            let lock = lock(env).ok();
            let (mut live, until) = (source.items(&mut Vec::new())?, Instant::now() + ROUND);
            let mut keys = HashSet::with_capacity(live.len());
            *self = Self::open(env, source, encoder);
            live.retain(|item| keys.insert(item.key()) && !self.rows.contains_key(&item.key()));
            let mut is_saved =
                lock.is_some() && (!self.has_litter(&keys) || self.retain(|key| keys.contains(&key)).is_ok());
            is_due = false;
            for (n, batch) in live.chunks(BATCH).enumerate() {
                is_due = n > 0 && is_saved && Instant::now() > until;
                if is_due {
                    break;
                }
                let before = self.bytes.len();
                self.extend(batch, encoder)?;
                is_saved = is_saved && self.save_from(before).is_ok();
                if total > BATCH {
                    on_progress(total.saturating_sub(live.len().saturating_sub((n + 1) * BATCH)), total);
                }
            }
        }
        Ok(())
    }

    /// The stored vector of an item.
    pub fn vector(&self, item: &Item) -> Option<(f32, &[i8])> {
        let row = &self.bytes[*self.rows.get(&item.key())?..][SEAL..self.row_length()];
        let (scale, numbers) = row.split_first_chunk()?;
        Some((f32::from_le_bytes(*scale), bytemuck::cast_slice(numbers)))
    }

    /// The similarity of an item to a vector; 0 for one that has only just been deleted.
    pub fn similarity(&self, item: &Item, other: (f32, &[i8])) -> f32 {
        self.vector(item).map_or(0.0, |own| models::dot_rounded(own, other))
    }

    fn extend(&mut self, items: &[Item], encoder: &Encoder) -> Result<()> {
        let texts: Vec<_> = items.iter().map(Item::text).collect();
        for (item, vector) in items.iter().zip(encoder.embed(&texts.iter().map(AsRef::as_ref).collect::<Vec<_>>())?) {
            let length = SEAL + SCALE + vector.len();
            if self.bytes.is_empty() {
                self.bytes = [xxh3_64(encoder.name().as_bytes()), length as u64].map(u64::to_le_bytes).concat();
            } else if length != self.row_length() {
                return Err(Error::file("extend", &self.path, "its vectors are of another size").hint("delete it"));
            }
            let (scale, numbers) = models::quantise(&vector);
            let rest = [&scale.to_le_bytes()[..], bytemuck::cast_slice(&numbers)].concat();
            self.rows.insert(item.key(), self.bytes.len());
            self.bytes.extend((item.key() ^ xxh3_64(&rest)).to_le_bytes().into_iter().chain(rest));
        }
        Ok(())
    }

    fn save_from(&self, at: usize) -> Result<()> {
        if at == 0 {
            return store::replace(&self.path, &self.bytes);
        }
        let appended = store::open_append(&self.path)?.write_all(&self.bytes[at..]);
        appended.map_err(|error| Error::file("write", &self.path, error))
    }

    /// Rewrites the file with only the rows that pass, each once.
    fn retain(&mut self, keep: impl Fn(u64) -> bool) -> Result<()> {
        let (mut bytes, mut seen) = (self.bytes.get(..HEADER).unwrap_or_default().to_vec(), HashSet::new());
        self.keyed_rows().filter(|(key, _)| keep(*key) && seen.insert(*key)).for_each(|(_, row)| bytes.extend(row));
        if seen.is_empty() {
            bytes.clear();
        }
        *self = Self::of(self.path.clone(), bytes);
        store::replace(&self.path, &self.bytes)
    }
}

/// Removes the vectors of items from every file, whichever encoder or spelling of a path it was made for.
pub fn forget(env: &Env, items: &[Item]) -> Result<()> {
    if !folder(env).exists() {
        return Ok(());
    }
    let (_lock, keys) = (lock(env)?, items.iter().map(Item::key).collect::<HashSet<_>>());
    for path in files(&folder(env)) {
        let mut index = Index::read(path);
        let is_torn = !index.bytes.len().saturating_sub(HEADER).is_multiple_of(index.row_length());
        if is_torn || keys.iter().any(|key| index.rows.contains_key(key)) {
            // On a full disk the file cannot be rewritten, but it can go.
            let removed = index.retain(|key| !keys.contains(&key)).or_else(|_| fs::remove_file(&index.path));
            removed.map_err(|error| Error::file("remove", &index.path, error))?;
        }
    }
    Ok(())
}

fn path_of(env: &Env, source: &Source) -> PathBuf {
    let real = fs::canonicalize(source.path()).unwrap_or_else(|_| source.path().to_owned());
    folder(env).join(format!("{:016x}.vectors", xxh3_64(real.as_os_str().as_encoded_bytes())))
}

fn folder(env: &Env) -> PathBuf {
    env.cache_dir().join("memory")
}

/// Takes the writers' lock, and removes the drafts of any that was killed.
fn lock(env: &Env) -> Result<File> {
    let lock = store::lock(&folder(env).join("vectors"))?;
    store::remove_abandoned(&folder(env));
    Ok(lock)
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|own| own == "vectors")).collect()
}

fn number(bytes: &[u8], at: usize) -> u64 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

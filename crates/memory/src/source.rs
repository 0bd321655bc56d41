//! The places that items come from.

use std::sync::{Arc, OnceLock};

use kit::Result;
use kit::env::Env;
use kit::file_cache::FileCache;

use crate::memory_file::MemoryFile;
use crate::notes::Workspace;
use crate::{Item, keywords};

/// Items that share a file of vectors.
pub(crate) enum Source {
    Memories(MemoryFile),
    Notes(Workspace),
}

/// What a source held when it was read.
pub(crate) struct SourceItems {
    pub items: Vec<Item>,
    folded: OnceLock<Vec<String>>,
}

impl SourceItems {
    pub fn new(items: Vec<Item>) -> Arc<Self> {
        Arc::new(Self { items, folded: OnceLock::new() })
    }

    /// The text of each item, as keywords are looked for in it.
    pub fn folded(&self) -> &[String] {
        self.folded.get_or_init(|| self.items.iter().map(|item| keywords::fold(&item.keywords())).collect())
    }
}

impl Source {
    /// Its items, for a search. The daemon keeps those of a file of memories between searches.
    pub fn load(&self, env: &Env, remarks: &mut Vec<String>) -> Result<Arc<SourceItems>> {
        let mut read = || self.items(remarks).map(SourceItems::new);
        match self {
            Self::Memories(memory_file) => FileCache::load(env, &memory_file.path, read).map(Arc::unwrap_or_clone),
            Self::Notes(_) => read(),
        }
    }

    pub fn items(&self, remarks: &mut Vec<String>) -> Result<Vec<Item>> {
        match self {
            Self::Memories(memory_file) => memory_file.items(),
            Self::Notes(workspace) => Ok(workspace.passages(remarks)),
        }
    }

    pub fn path(&self) -> &std::path::Path {
        match self {
            Self::Memories(memory_file) => &memory_file.path,
            Self::Notes(workspace) => &workspace.folder,
        }
    }
}

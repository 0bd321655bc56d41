//! The places that items come from.

use kit::Result;

use crate::Item;
use crate::memory_file::MemoryFile;
use crate::notes::Workspace;

/// Items that share a file of vectors.
pub(crate) enum Source {
    Memories(MemoryFile),
    Notes(Workspace),
}

impl Source {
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

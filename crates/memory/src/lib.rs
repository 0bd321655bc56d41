//! Memories, and search over them by keyword and by meaning.

//! `character-ctl`.

//! `music-ctl`.

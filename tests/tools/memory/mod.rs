//! `memory-ctl`.

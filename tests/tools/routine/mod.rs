//! `routine-ctl`.

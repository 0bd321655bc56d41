//! `monitor-ctl`.

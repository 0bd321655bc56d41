//! `calendar-ctl`.

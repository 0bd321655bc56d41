//! `calendar-ctl`.

mod events;

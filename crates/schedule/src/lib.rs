//! Times as people say them, recurrences, and the jobs that fall due.

pub mod recurrence;
pub mod when;

//! Times as people say them, recurrences, and the jobs that fall due.

pub mod when;

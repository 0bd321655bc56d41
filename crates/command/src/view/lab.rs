//! How times and cut lists look in the home lab's tools.

use chrono::{DateTime, SecondsFormat, Utc};
use clap::builder::RangedU64ValueParser;
use kit::text::{count, roughly};
use output::Cell;
use services::{MOST_ROWS, Omitted, PartialList, Time};

use crate::Context;

/// A time: exact in a pipe, and counted from now on a terminal, so that no time zone has to be looked up.
pub fn time_cell(time: Time, now: DateTime<Utc>) -> Cell {
    Cell::from(time.to_rfc3339_opts(SecondsFormat::Secs, false)).for_people(from_now(time, now))
}

/// `3 min ago`, or `in 3 min`.
fn from_now(time: Time, now: DateTime<Utc>) -> String {
    let seconds = time.signed_duration_since(now).num_seconds();
    let length = roughly(std::time::Duration::from_secs(seconds.unsigned_abs()));
    if seconds > 0 { format!("in {length}") } else { format!("{length} ago") }
}

/// The parser of a `--limit` on what a server is asked for.
pub fn limit() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=MOST_ROWS as u64)
}

/// A listing's rows, with a note of what it leaves out.
pub fn rows<T>(listing: PartialList<T>, context: &mut Context) -> Vec<T> {
    match listing.rest {
        Omitted::None => {}
        _ if listing.rows.len() == MOST_ROWS => context.note(format!("only the first {MOST_ROWS} rows are read")),
        Omitted::Counted(missing) => context.note(format!("{} not shown; raise --limit", count(missing, "more row"))),
        Omitted::Uncounted => context.note("older rows are not shown; raise --limit"),
    }
    listing.rows
}

//! The clock of the demo house. It stands in for a separate server, so it does not share a command's clock.

use chrono::{DateTime, Utc};

pub fn now() -> DateTime<Utc> {
    Utc::now()
}

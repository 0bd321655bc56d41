//! Waiting for Home Assistant to reload its scenes.

use std::time::{Duration, Instant};

use command::Context;
use hass::Facts;
use hass::write::{Outcome, Wait, WriteReport};

/// The server answers before it has reloaded its scenes, and answers the same if it never loads that file.
pub(super) fn await_reload<T>(
    context: &mut Context,
    acted: &mut WriteReport,
    look: impl Fn(&Facts) -> Option<T>,
) -> Option<T> {
    let timeout = match context.options.wait {
        Wait::For(time) if acted.was_sent() => time,
        Wait::Usual if acted.was_sent() => Duration::from_secs(6),
        _ => return None,
    };
    let seen = context.house().and_then(|house| house.wait_until(Instant::now() + timeout, look)).ok().flatten();
    match seen {
        Some(_) => acted.settle(Outcome::Changed, ""),
        None => acted.settle(
            Outcome::Unconfirmed,
            "scenes.yaml is written, but was not loaded; configuration.yaml needs `scene: !include scenes.yaml`",
        ),
    }
    seen
}

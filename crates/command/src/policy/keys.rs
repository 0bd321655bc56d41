//! What a key may run. Assume that its holder has been talked into anything.

use crate::context::{Entry, Tool};
use crate::table::{Effect, Trait};

/// Whether a key has a command without `allow`: the house, routines, jobs, the calendar, and reads of memories.
pub fn is_default_for_key(tool: &Tool, entry: &Entry) -> bool {
    let is_everyday = matches!((tool.group, entry.effect), ("home" | "time", _) | ("memory", Effect::Reads));
    is_everyday && !tool.has(entry, Trait::NeedsAllow) && !is_never_allowed(tool, entry)
}

/// Whether no `allow` can give a command to a key.
pub(super) fn is_never_allowed(tool: &Tool, entry: &Entry) -> bool {
    matches!(entry.effect, Effect::SetsUp | Effect::Serves)
        || tool.has(entry, Trait::ManagesHomeai)
        || tool.has(entry, Trait::UsesMachine)
}

/// Whether a command's output may hold text that a key has stored. Home Assistant does not record who wrote an event or
/// an item of a list, so this goes by the places that a key can write to.
pub fn may_show_text_of_keys(tool: &Tool, entry: &Entry) -> bool {
    let reads = entry.effect == Effect::Reads || tool.has(entry, Trait::PrintsUnknownText);
    reads && matches!(tool.group, "home" | "time" | "memory")
}

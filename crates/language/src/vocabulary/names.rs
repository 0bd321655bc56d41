//! The words that have a role in any name.

use super::Terms;

/// Words that do not count in a name.
pub const ARTICLES: Terms = &["the", "my", "our"];

/// What `&` stands for, and what joins several names in one text.
pub const AND: &str = "and";

/// The ending that every plural has.
pub const PLURAL_ENDING: &str = "s";

/// The ending of a singular, and what replaces it in the plural.
#[rustfmt::skip]
pub const PLURAL_RULES: &[(&str, &str)] = &[
    ("", "s"), ("s", "ses"), ("x", "xes"), ("z", "zes"), ("h", "hes"), ("o", "oes"), ("y", "ies"), ("f", "ves"),
];

/// Words that turn the meaning of a name around, so that a request must not leave them out.
#[rustfmt::skip]
pub const REVERSING: Terms = &[
    "not", "no", "never", "non", "un", "stop", "off", "disable", "cancel", "pause", "end", "close", "delete",
    "remove", "reset", "clear", "wipe", "erase", "purge", "drop", "destroy", "kill", "shutdown", "restore",
    "revert",
];

/// Words that cannot pick out a name by themselves.
#[rustfmt::skip]
pub const UNSPECIFIC: Terms = &[
    "all", "a", "an", "and", "or", "of", "to", "for", "in", "on", "at", "it", "run", "start", "do",
];

/// Words that tell similar things apart, and so are never corrected.
#[rustfmt::skip]
pub const CONTRASTS: Terms = &[
    "left", "right", "front", "back", "rear", "side", "top", "bottom", "middle", "upper", "lower", "inner", "outer",
    "up", "down", "on", "off", "high", "low", "north", "south", "east", "west", "inside", "outside", "indoor",
    "outdoor", "upstairs", "downstairs", "internal", "external", "interior", "exterior", "northeast", "northwest",
    "southeast", "southwest", "increase", "decrease", "open", "close", "start", "stop", "min", "max", "minimum",
    "maximum", "his", "her",
];

/// Spellings and the sound that each stands for; the first that fits is taken.
#[rustfmt::skip]
pub const SOUNDS: &[(&str, &str)] = &[
    ("eigh", "A"), ("igh", "I"), ("air", "Ar"), ("err", "Ar"), ("all", "Wl"), ("oor", "Or"),
    ("our", "Or"), ("au", "W"), ("aw", "W"), ("ai", "A"), ("ay", "A"), ("ee", "E"), ("ea", "E"),
    ("ei", "E"), ("oa", "O"), ("ue", "u"), ("oe", "o"), ("ae", "a"), ("wr", "r"), ("kn", "n"),
    ("wh", "w"), ("ph", "f"), ("ch", "C"), ("z", "s"), ("y", "i"),
];

/// The letters that are vowels.
pub const VOWELS: &[u8] = b"aeiouy";

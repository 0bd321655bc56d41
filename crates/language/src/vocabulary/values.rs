//! The words for the values that devices are set to. The names of colours are those of CSS.

use super::Terms;

/// Whites by their usual names on a bulb's box, without spaces, in kelvin.
#[rustfmt::skip]
pub const WHITES: &[(&str, u32)] = &[
    ("candle", 2000), ("candlelight", 2000), ("warm", 2700), ("warmwhite", 2700), ("softwhite", 3000),
    ("neutral", 4000), ("neutralwhite", 4000), ("cool", 5000), ("coolwhite", 5000), ("daylight", 6500),
];

/// Words in the name of a white, and the word of [`WHITES`] that each stands for.
pub const WHITE_SYNONYMS: &[(&str, &str)] = &[("cold", "cool")];

/// What may follow a colour temperature.
pub const KELVIN: Terms = &["k", "kelvin"];

/// Levels, in percent.
#[rustfmt::skip]
pub const LEVELS: &[(Terms, u8)] = &[
    (&["min", "minimum"], 1),
    (&["low"], 33),
    (&["half", "halfway"], 50),
    (&["medium"], 66),
    (&["high", "full", "max", "maximum"], 100),
];

/// Yes and no.
pub const BOOLEANS: &[(Terms, bool)] = &[(&["true", "on", "yes", "1"], true), (&["false", "off", "no", "0"], false)];

/// What may follow a number.
pub const UNITS: Terms = &["%", "°c", "°f", "°", "degrees", "c", "f", "s"];

/// What may follow a time of day, and whether it means `am` or `pm`.
pub const HALVES_OF_DAY: &[(&str, &str)] = &[("am", "am"), ("pm", "pm")];

/// The start of the name of a group that claims to hold every entity of its kind.
pub const ALL: &str = "all ";

//! The words for numbers.

use super::Terms;

/// The numbers that are one word.
#[rustfmt::skip]
pub const CARDINALS: &[(&str, u32)] = &[
    ("zero", 0), ("one", 1), ("two", 2), ("three", 3), ("four", 4), ("five", 5),
    ("six", 6), ("seven", 7), ("eight", 8), ("nine", 9), ("ten", 10), ("eleven", 11),
    ("twelve", 12), ("thirteen", 13), ("fourteen", 14), ("fifteen", 15), ("sixteen", 16), ("seventeen", 17),
    ("eighteen", 18), ("nineteen", 19), ("twenty", 20), ("thirty", 30), ("forty", 40), ("fifty", 50),
    ("sixty", 60), ("seventy", 70), ("eighty", 80), ("ninety", 90),
];

/// The ordinals that are one word, as far as the days of a month go.
#[rustfmt::skip]
pub const ORDINALS: &[(&str, u32)] = &[
    ("zeroth", 0), ("first", 1), ("second", 2), ("third", 3), ("fourth", 4),
    ("fifth", 5), ("sixth", 6), ("seventh", 7), ("eighth", 8), ("ninth", 9),
    ("tenth", 10), ("eleventh", 11), ("twelfth", 12), ("thirteenth", 13), ("fourteenth", 14),
    ("fifteenth", 15), ("sixteenth", 16), ("seventeenth", 17), ("eighteenth", 18), ("nineteenth", 19),
    ("twentieth", 20), ("thirtieth", 30),
];

/// What follows the digits of an ordinal.
pub const ORDINAL_ENDINGS: Terms = &["st", "nd", "rd", "th"];

/// The ordinals that are recognised in names, from the first on.
pub const ORDINALS_IN_DIGITS: Terms = &["1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th", "9th", "10th"];

/// What speech recognition writes in place of a number.
pub const MISHEARD: &[(Terms, u32)] = &[(&["won"], 1), (&["to", "too"], 2), (&["for", "fore"], 4), (&["ate"], 8)];

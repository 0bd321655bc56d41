//! Small conversions between values and the words that people read and type.

use std::borrow::Cow;
use std::time::Duration;

use chrono::{DateTime, SecondsFormat, TimeZone};

/// Whether a character could move a terminal's cursor or reorder what it shows.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text on one line and safe to show: tabs and line breaks become spaces, other controls `�`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) || !text.chars().any(is_unsafe) {
        return text.into();
    }
    let tame = |c: char| match c {
        c if !is_unsafe(c) => c,
        c if c.is_whitespace() => ' ',
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(tame).collect()
}

/// Text whose lines end in `\n`, whichever system saved it.
pub fn unix_lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// Words as a command line that a shell splits back into the same words.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |word: &str| {
        let plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_.,/:=+%@".contains(c));
        if plain { word.to_owned() } else { shlex::try_quote(&printable(word)).unwrap_or_default().into_owned() }
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// The words of a command line that is stored or sent as one text. Quotes group as in a shell and nothing
/// else is special: not `$`, not the `#` of a colour, not the apostrophe in `Bob's`.
pub fn split_words(line: &str) -> crate::Result<Vec<String>> {
    // Stand-ins for the two, from among the code points that are never characters.
    const HASH: char = '\u{fdd0}';
    const APOSTROPHE: char = '\u{fdd1}';
    let chars: Vec<char> = line.chars().collect();
    let is_in_word = |at: usize| {
        at > 0 && chars[at - 1].is_alphanumeric() && chars.get(at + 1).is_some_and(|next| next.is_alphabetic())
    };
    let mask = |(at, c): (usize, &char)| match c {
        '#' => HASH,
        '\'' if is_in_word(at) => APOSTROPHE,
        c => *c,
    };
    let words = shlex::split(&chars.iter().enumerate().map(mask).collect::<String>());
    let words = words.ok_or_else(|| crate::Kind::Usage.error("a quote is opened and not closed"))?;
    Ok(words.into_iter().map(|word| word.replace(HASH, "#").replace(APOSTROPHE, "'")).collect())
}

/// A count with its noun: `1 light`, `2 lights`, `3 entities`.
pub fn count(n: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if n == 1 => format!("1 {noun}"),
        Some(stem) if !stem.ends_with(['a', 'e', 'o']) => format!("{n} {stem}ies"),
        _ => format!("{n} {noun}s"),
    }
}

/// The first `most` items with commas between, and a count of the rest.
pub fn some_of(items: impl IntoIterator<Item = impl AsRef<str>>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// A length of time such as `90s`, `2m` or `1h 30m`; a bare number is seconds. Fit for a clap `value_parser`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(366 * 86_400);
    let parsed = match text.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    parsed
        .filter(|duration| *duration <= YEAR)
        .ok_or_else(|| "expected a length of time of up to a year, such as 5, 90s, 2m or 1h30m".to_owned())
}

/// Reads a setting as [`parse_duration`] does, from a text or a number. For serde's `deserialize_with`.
pub fn duration<'de, D: serde::Deserializer<'de>, T: From<Duration>>(deserializer: D) -> Result<T, D::Error> {
    let value: serde_json::Value = serde::Deserialize::deserialize(deserializer)?;
    let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
    parse_duration(&text).map(T::from).map_err(serde::de::Error::custom)
}

/// A length of time in its largest unit: `0.5 s`, `3 min`, `2 days`.
pub fn roughly(duration: Duration) -> String {
    match duration.as_secs() {
        0..10 => format!("{} s", (duration.as_secs_f64() * 10.0).round() / 10.0),
        seconds @ 10..120 => format!("{seconds} s"),
        seconds @ 120..7200 => format!("{} min", seconds / 60),
        seconds @ 7200..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// Writes a time as RFC 3339 with its offset in digits, for serde's `serialize_with`.
pub fn rfc3339<Z: TimeZone, S: serde::Serializer>(time: &DateTime<Z>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&time.to_rfc3339_opts(SecondsFormat::AutoSi, false))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn escapes_and_direction_marks_are_tamed() {
        assert_eq!(printable("a\u{1b}[2J\tb\r\n\u{9b}\u{202e}é"), "a�[2J b  ��é");
    }

    #[test]
    fn durations() {
        assert_eq!(parse_duration("0.5"), Ok(Duration::from_millis(500)));
        assert_eq!(parse_duration("1h30m"), Ok(Duration::from_secs(5400)));
        assert_eq!(parse_duration("2 Minutes"), Ok(Duration::from_secs(120)));
        assert_eq!(parse_duration("5M"), Ok(Duration::from_secs(300)));
        for bad in ["", "-1", "NaN", "inf", "soon", "1e30", "9 years"] {
            assert!(parse_duration(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn counts_and_lists() {
        assert_eq!([count(1, "entity"), count(2, "entity"), count(0, "day")], ["1 entity", "2 entities", "0 days"]);
        assert_eq!(some_of(["a", "b", "c"], 2), "a, b and 1 more");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_command_line_splits_back(words in prop::collection::vec("[ -~é漢]{0,12}", 1..5)) {
            prop_assert_eq!(shlex::split(&command_line(&words)), Some(words));
        }
    }
}

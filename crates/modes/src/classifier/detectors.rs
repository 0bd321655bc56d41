//! What can be told for sure by its form: card numbers, keys and the like.

use std::sync::LazyLock;

use models::Embedder;
use regex::bytes::{Regex, RegexBuilder};

use crate::Category::{self, Finance, Passwords, Personal};

/// Something sensitive that is in a text for sure.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Found {
    /// Its category.
    pub category: Category,
    /// What it is, in words.
    pub what: &'static str,
}

type Test = fn(&[u8]) -> bool;

/// A pattern, in any case, and a test that its match has to pass as well.
#[rustfmt::skip]
const DETECTORS: [(Category, &str, &str, Test); 16] = [
    (Finance, "a card number", r"\b\d(?:[ -]?\d){12,}\b", holds_card),
    (Finance, "a bank account number", r"\b[a-z]{2}\d\d(?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,3})?\b", holds_iban),
    (Personal, "an identity number", r"\b\d{3}-\d\d-\d{4}\b|\b[a-ceghj-pr-tw-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]\b", |_| true),
    (Passwords, "a private key", r"-----BEGIN [a-z ]*PRIVATE KEY", |_| true),
    (Passwords, "a key or token", r"\b(?:(?:sk|pk|rk)[-_]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xapp-|hf_|AKIA|AIza|eyJ)[\w.-]{14,}", has_digit),
    (Passwords, "what looks like a key or token", r"[\w+=-]{24,}", looks_random),
    (Passwords, "a password in an address", r"://[^/\s:@]+:[^/\s@]+@", |_| true),
    (Passwords, "a password", r#"(?:passw(?:or)?d|passphrase|secret|token|api_?key|psk)["']?\s*[:=]\s*(?:["'][^"'\s$<{][^"']{3,}["']|\S*\d)"#, |_| true),
    (Passwords, "a password in a command", r"\bmysql\w* [^\n]*\s-p\S|\bsshpass -p|--password[= ][^\s$<-]|\s(?:-u|--user) \w+:[^\s$<]", |_| true),
    (Passwords, "a password or code", r"\b(?:password|passphrase|passcode|pin(?: code| number)?|cvv|combination)(?: \w+){0,5} (?:is|was)\s+\S*\d", |_| true),
    (Personal, "a street address", r"\b\d{1,5}[a-z]?,? (?:[a-z']+ ){1,3}(?:street|st|road|rd|avenue|ave|lane|crescent|terrace|boulevard|blvd|(?-i:Drive|Dr|Close|Way|Court|Place|Grove|Gardens|Square))\b", names_a_street),
    (Personal, "a postcode", r"(?-i:\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b|, [A-Z]{2} \d{5}\b)", |_| true),
    (Personal, "a phone number", r"\B\+[1-9](?:[ ()-]{0,2}\d){9,13}\b|\b0\d{2,4} \d{3,4} ?\d{3,4}\b|(?:\(\d{3}\) ?|\b\d{3}-)\d{3}-\d{4}\b", |_| true),
    (Personal, "an email address", r"[\w.+-]+@[a-z][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}\b", |text| !text.starts_with(b"git@")),
    (Personal, "a date of birth", r"\b(?:dob|date of birth|(?:i|she|he) was born)\b(?:\W+\w+){0,3}?\W+\d", |_| true),
    (Personal, "a time when the house is empty", concat!(
        r"\b(?:away|abroad|on (?:holiday|vacation)|out of town|(?:house|home|flat|apartment|place)(?: \w+){0,2} (?:empty|vacant|unoccupied)",
        r"|(?:nobody|no[ -]one)(?:\S* ){1,3}(?:home|here|in))",
        r",? (?:(?:from|until|till|between|for|over|on|all|all of|this|next) )+(?:the |a )?",
        r"(?:\d|(?:two|three|four|five|six|ten|few) |week|fortnight|month|summer|winter|christmas|easter|tomorrow|\w+day\b|jan|feb|march|apr|may|june|july|aug|sep|oct|nov|dec)",
    ), |_| true),
];

static PATTERNS: LazyLock<Vec<Option<Regex>>> = LazyLock::new(|| {
    DETECTORS
        .iter()
        .map(|(_, _, pattern, _)| RegexBuilder::new(pattern).unicode(false).case_insensitive(true).build().ok())
        .collect()
});

/// All that the detectors find.
pub(crate) fn scan(text: &str) -> Vec<Found> {
    let finds = |pattern: &Option<Regex>, test: Test| {
        pattern.as_ref().is_none_or(|pattern| pattern.find_iter(text.as_bytes()).any(|found| test(found.as_bytes())))
    };
    let found = DETECTORS.iter().zip(&*PATTERNS).filter(|((.., test), pattern)| finds(pattern, *test));
    found.map(|(&(category, what, ..), _)| Found { category, what }).collect()
}

/// Whether a text is in another language, of which the classifier would make nonsense: it has none of the small words
/// that hold English together, and some that the embedder does not know or that are small words elsewhere.
pub(super) fn is_foreign(text: &str, embedder: &Embedder) -> bool {
    const ENGLISH: &str = "the an of to and is are was for with that this it my you what how why who when where which can does from at by";
    const ELSEWHERE: &str = "ich mein meine meinen ist und nicht habe der das wie je mon ma mes est et le les une pas jai mi mis tengo \
                             el los una que por para mio mia ho sono che di ik mijn het een eu meu minha tenho nao jag min mam moj jest nie";
    let folded = language::names::fold(text);
    let words: Vec<_> = folded.split(' ').filter(|word| word.chars().all(char::is_alphabetic)).collect();
    let count = |list: &str| words.iter().filter(|word| list.split_whitespace().any(|known| known == **word)).count();
    let unknown = words.iter().filter(|word| !embedder.knows(word)).count();
    count(ELSEWHERE) > count(ENGLISH) || count(ENGLISH) == 0 && unknown * 3 > words.len()
}

/// "2 cars on the road" names none.
fn names_a_street(text: &[u8]) -> bool {
    const SMALL_WORDS: [&str; 9] = ["the", "a", "my", "our", "of", "on", "in", "to", "by"];
    !text.split(|byte| *byte == b' ').any(|word| SMALL_WORDS.iter().any(|small| small.as_bytes() == word))
}

fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

/// Keys change between letters and digits, or between cases, far more often than names do.
fn looks_random(text: &[u8]) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    has_digit(text) && text.windows(2).filter(|pair| kind(&pair[0]) != kind(&pair[1])).count() * 3 > text.len()
}

/// The pattern may have taken in a date or a code on either side, so every run of long groups is tried as well.
fn holds_card(text: &[u8]) -> bool {
    let is_card = |text: &[u8]| {
        (13..=19).contains(&text.iter().filter(|byte| byte.is_ascii_digit()).count()) && passes_luhn(text)
    };
    let groups: Vec<_> = text.split(|byte| !byte.is_ascii_digit()).collect();
    let mut runs = (1..=4).flat_map(|length| groups.windows(length));
    is_card(text) || runs.any(|run| run.iter().all(|group| group.len() >= 4) && is_card(&run.concat()))
}

fn passes_luhn(text: &[u8]) -> bool {
    let digits = text.iter().rev().filter(|byte| byte.is_ascii_digit()).map(|byte| u32::from(byte - b'0'));
    digits.enumerate().map(|(n, digit)| if n % 2 == 1 { digit * 2 / 10 + digit * 2 % 10 } else { digit }).sum::<u32>()
        % 10
        == 0
}

/// The pattern may have taken in a word that follows, so every length is tried.
fn holds_iban(text: &[u8]) -> bool {
    let values: Vec<_> = text.iter().filter_map(|byte| char::from(*byte).to_digit(36)).collect();
    let remainder = |length: usize| {
        values[4..length]
            .iter()
            .chain(&values[..4])
            .fold(0, |rest, value| (rest * if *value > 9 { 100 } else { 10 } + value) % 97)
    };
    (15..=values.len()).any(|length| remainder(length) == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_found_by_their_form() {
        assert!(PATTERNS.iter().all(Option::is_some));
        for (text, what) in [
            ("format 4111 1111 1111 1111 nicely", "a card number"),
            ("4111 1111 1111 1111 12/28", "a card number"),
            ("order 7 4111-1111-1111-1111 123", "a card number"),
            ("2028 4111111111111111 123", "a card number"),
            ("pay DE89 3704 0044 0532 0130 00 now", "a bank account number"),
            ("it is 078-05-1120", "an identity number"),
            ("-----BEGIN OPENSSH PRIVATE KEY-----", "a private key"),
            ("why does sk-ant-made-up-0000000000 fail", "a key or token"),
            ("use 9f86d081884c7d659a2feaa0c55ad015", "what looks like a key or token"),
            ("postgres://app:tulip@db/main", "a password in an address"),
            ("DB_PASSWORD='green tulip'", "a password"),
            ("mysql -u root -pTulip db", "a password in a command"),
            ("the PIN for the shed is 0042", "a password or code"),
            ("a taxi from 17b old mill road", "a street address"),
            ("deliver to 4 Heron Close", "a street address"),
            ("weather in ZZ9 4AB", "a postcode"),
            ("ring +44 20 7946 0000", "a phone number"),
            ("+447700900123", "a phone number"),
            (r#"{"tel":"+447700900123"}"#, "a phone number"),
            ("ring (202) 555-0100", "a phone number"),
            ("write to kim@example.org", "an email address"),
            ("I was born on 2 May 1970", "a date of birth"),
            ("we are away from the 3rd", "a time when the house is empty"),
            ("no one will be home until Sunday", "a time when the house is empty"),
        ] {
            assert_eq!(scan(text).first().map(|found| found.what), Some(what), "{text}");
        }
    }

    #[test]
    fn look_alikes_are_not() {
        for text in [
            "order 4111 1111 1111 1112",
            "AbstractSingletonProxyFactoryBean2",
            "password = input()",
            "token: \"$TOKEN\"",
            "https://a.example:8123/x",
            "which pin is best",
            "3 cars on the road, a 2 hour drive",
            "2027-03-18 07:30:00 +0100 1804289383",
            "git clone git@example.org:a/b, then npm i left-pad@1.3.0",
            "keep it away from the window when nobody is home",
        ] {
            assert_eq!(scan(text), [], "{text}");
        }
    }
}

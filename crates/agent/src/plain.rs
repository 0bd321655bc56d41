//! Plain commands: sentences that are understood whole, with no model.

use crate::english::{
    COLOURS, DOUBTFUL, IGNORED, NEARLY_YES, NO, PALETTE, PLEASE, POLITE_OPENINGS, SENTENCES, SIGNS, YES,
};
use crate::{CommandRequest, Exact};

/// What a sentence asks for.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Plain {
    /// A command. Where a sentence has two readings, the first whose name is exact counts.
    Run(Vec<CommandRequest>),
    /// The colour picker, for these lights.
    Palette(String),
}

const LONGEST: usize = 200;

/// What was said in the places of a sentence's letters.
#[derive(Default)]
struct Slots {
    name: String,
    value: String,
}

/// What `text` asks for, if every word of it is understood.
pub(crate) fn read(text: &str) -> Option<Plain> {
    let words = words(text)?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let first_fit =
        |patterns: &[&str]| patterns.iter().find_map(|pattern| fit(&pattern.split(' ').collect::<Vec<_>>(), &words));
    if let Some(slots) = first_fit(PALETTE) {
        return Some(Plain::Palette(slots.name));
    }
    let requests =
        SENTENCES.iter().filter_map(|(patterns, line, domains)| Some(fill_in(line, first_fit(patterns)?, domains)));
    Some(requests.collect::<Vec<_>>()).filter(|requests| !requests.is_empty()).map(Plain::Run)
}

/// The command line that `text` stands for, if it is a plain command.
pub fn command_line(text: &str) -> Option<Vec<String>> {
    if let Plain::Run(requests) = read(text)? { requests.into_iter().next().map(|request| request.words) } else { None }
}

fn fill_in(line: &str, Slots { name, value }: Slots, domains: &'static [&'static str]) -> CommandRequest {
    let fill = |word: &str| if word == "X" { name.clone() } else { word.replace(['N', 'C'], &value) };
    let words = line.split(' ').map(fill).collect();
    CommandRequest {
        words,
        exact: (!domains.is_empty()).then_some(Exact { name, domains }),
        ..CommandRequest::default()
    }
}

/// The words of a request, without its courtesies and articles; `None` for a question or anything but one sentence.
fn words(text: &str) -> Option<Vec<String>> {
    let text = Some(text.trim()).filter(|text| text.len() <= LONGEST)?.to_lowercase();
    let request = POLITE_OPENINGS.iter().find_map(|lead| text.strip_prefix(lead));
    let text = request.map_or(&*text, |request| request.trim_end_matches('?')).trim_end_matches(['.', '!']);
    let text = text.replace(&format!(", {PLEASE}"), " ").replace(&format!("{PLEASE},"), " ");
    let text = SIGNS.iter().fold(text, |text, (sign, word)| text.replace(*sign, word));
    let is_word = |word: &&str| {
        word.starts_with(char::is_alphanumeric)
            && !word.ends_with('.')
            && word.chars().all(|c| c.is_alphanumeric() || "'’-_.".contains(c))
    };
    let words: Vec<_> = text.split_whitespace().filter(|word| !IGNORED.contains(word)).collect();
    (words.iter().all(is_word) && !text.contains('\n')).then(|| words.into_iter().map(Into::into).collect())
}

fn fit(pattern: &[&str], words: &[&str]) -> Option<Slots> {
    let Some((first, pattern)) = pattern.split_first() else { return words.is_empty().then(Slots::default) };
    (1..=words.len()).find_map(|length| {
        let (taken, rest) = (words[..length].join(" "), &words[length..]);
        match *first {
            "X" if is_name(&words[..length]) => Some(Slots { name: taken, ..fit(pattern, rest)? }),
            "N" if is_number(&taken) => Some(Slots { value: taken, ..fit(pattern, rest)? }),
            "C" if COLOURS.contains(&&*taken) => Some(Slots { value: taken, ..fit(pattern, rest)? }),
            _ if first.split('|').any(|word| word == taken) => fit(pattern, rest),
            _ => None,
        }
    })
}

fn is_name(words: &[&str]) -> bool {
    words.iter().all(|word| !DOUBTFUL.split_whitespace().any(|doubt| doubt == word.replace(['\'', '’'], "")))
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') && word.parse::<f64>().is_ok_and(|n| n <= 100.0)
}

/// Whether `text` is a bare yes or a bare no. Anything more is neither.
pub(crate) fn yes_or_no(text: &str) -> Option<bool> {
    let folded = language::names::fold(text);
    let said = folded.trim_end_matches(&format!(" {PLEASE}"));
    let is_yes = YES.contains(&said.strip_prefix(&format!("{} ", YES[0])).unwrap_or(said)) && !text.contains('?');
    (is_yes || NO.contains(&said)).then_some(is_yes)
}

/// Whether `text` seems meant as a yes, though it is no bare one.
pub(crate) fn is_nearly_yes(text: &str) -> bool {
    language::names::fold(text).split(' ').next().is_some_and(|first| NEARLY_YES.contains(&first))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn lines(text: &str) -> Vec<String> {
        match read(text) {
            Some(Plain::Run(requests)) => requests.iter().map(|request| request.words.join("|")).collect(),
            Some(Plain::Palette(name)) => vec![format!("palette|{name}")],
            None => Vec::new(),
        }
    }

    #[test]
    fn whole_sentences_become_commands() {
        for (text, line) in [
            ("Turn off the bedroom lights.", "ha-ctl|off|bedroom lights"),
            ("could you switch the lamp in the office on, please?", "ha-ctl|on|lamp in office"),
            ("Dim the Bed Light to 30%", "ha-ctl|set|bed light|brightness_pct=30"),
            ("set the hvac to 20.5°", "ha-ctl|set|hvac|temperature=20.5"),
            ("set the bed light to warm white", "ha-ctl|set|bed light|color=warm white"),
            ("make the bed light warm white", "ha-ctl|set|bed light|color=warm white"),
            ("pause the music", "music-ctl|pause"),
            ("Turn the volume to 50", "music-ctl|volume|50"),
            ("turn on light.bed_light", "ha-ctl|on|light.bed_light"),
            ("pick a colour for the bed light", "palette|bed light"),
        ] {
            assert_eq!(lines(text).first().map(String::as_str), Some(line), "{text}");
        }
    }

    #[test]
    fn anything_more_or_less_is_for_the_model() {
        for text in [
            "don't turn off the bedroom lights",
            "turn off the lights at ten",
            "turn off the lamp and the fan",
            "turn off all lights except the porch",
            "turn it off",
            "turn on the kitchen lights off",
            "turn on the lamp?",
            "did you turn off the lamp",
            "turn off the lamp. Then lock the door",
            "turn off the lamp\nlock the door",
            "turn on the lamp --force",
            "unlock the door code=1234",
            "set the lamp to 150%",
            "set the lamp to -5%",
            "stop",
            "",
        ] {
            assert_eq!(lines(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn only_a_bare_yes_is_one() {
        assert_eq!(["Yes.", "yes please", "Yes, do it!"].map(yes_or_no), [Some(true); 3]);
        assert_eq!(["No", "don't"].map(yes_or_no), [Some(false); 2]);
        assert_eq!(["yes?", "yes but the back door", "yesterday", "ok", "yes no", ""].map(yes_or_no), [None; 6]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_word_of_a_sentence_becomes_an_option_or_a_parameter(name in "[-= a1%°İ'.]{1,12}") {
            if let Some(Plain::Run(requests)) = read(&format!("unlock {name}")) {
                prop_assert!(requests[0].words.len() == 3 && !requests[0].words[2].starts_with('-'));
                prop_assert!(!requests[0].words[2].contains('='));
            }
        }
    }
}

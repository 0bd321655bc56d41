//! Plain commands: sentences that are understood whole, with no model.

use crate::{CommandRequest, Exact};

/// What a sentence asks for.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Plain {
    /// A command. Where a sentence has two readings, the first whose name is exact counts.
    Run(Vec<CommandRequest>),
    /// The colour picker, for these lights.
    Palette(String),
}

const SWITCHED: &[&str] = &["light", "switch", "fan", "input_boolean", "media_player", "climate", "humidifier"];
const MOVING: &[&str] = &["cover", "valve"];
pub(crate) const LIGHTS: &[&str] = &["light"];

/// Sentences, the command that they mean, and what `X` has to name. `X` is one or more words, `N` a number and `C` a
/// colour; a bar parts the words that may stand in one place.
#[rustfmt::skip]
const SENTENCES: &[(&[&str], &str, &[&str])] = &[
    (&["turn|switch|put on X", "turn|switch|put X on"], "ha-ctl on X", SWITCHED),
    (&["turn|switch|shut off X", "turn|switch|shut X off"], "ha-ctl off X", SWITCHED),
    (&["toggle X"], "ha-ctl toggle X", SWITCHED),
    (&["activate X"], "ha-ctl on X", &["scene"]),
    (&["open X"], "ha-ctl open X", MOVING),
    (&["close|shut X"], "ha-ctl close X", MOVING),
    (&["lock X"], "ha-ctl lock X", &["lock"]),
    (&["unlock X"], "ha-ctl unlock X", &["lock"]),
    (&["set|dim|brighten|turn X to N percent"], "ha-ctl set X brightness_pct=N", LIGHTS),
    (&["set X to N percent"], "ha-ctl set X N%", &["fan", "cover"]),
    (&["set|turn X to N degrees"], "ha-ctl set X temperature=N", &["climate"]),
    (&["set|turn|change X to C", "make|turn X C"], "ha-ctl set X color=C", LIGHTS),
    (&["pause", "pause music|song|playback"], "music-ctl pause", &[]),
    (&["stop music"], "music-ctl stop", &[]),
    (&["resume|unpause music|playback"], "music-ctl play", &[]),
    (&["next|skip song|track", "skip this song|track", "play next song|track"], "music-ctl next", &[]),
    (&["previous song|track", "play previous song|track"], "music-ctl prev", &[]),
    (&["volume up", "turn volume|music up", "turn up volume|music"], "music-ctl volume up", &[]),
    (&["volume down", "turn volume|music down", "turn down volume|music"], "music-ctl volume down", &[]),
    (&["volume N", "set|turn volume to N", "set|turn volume to N percent"], "music-ctl volume N", &[]),
    (&["go private", "private mode", "switch to private mode"], "mode-ctl private", &[]),
];
const PALETTE: &[&str] = &["pick|choose a colour|color for X", "change colour|color of X"];

/// Colours, as they are offered in the picker too.
pub(crate) const COLOURS: &[&str] = &[
    "warm white",
    "neutral white",
    "cool white",
    "daylight",
    "candlelight",
    "white",
    "red",
    "orange",
    "yellow",
    "green",
    "turquoise",
    "blue",
    "purple",
    "pink",
];
/// Words that make a sentence more than a command, or point at something said before. No name has them.
const DOUBTFUL: &str = "on off not dont never no if when unless until after before at for while except but then and or \
                        again too it them that this these those one other here there everything";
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
    let orders =
        SENTENCES.iter().filter_map(|(patterns, line, domains)| Some(order(line, first_fit(patterns)?, domains)));
    Some(orders.collect::<Vec<_>>()).filter(|orders| !orders.is_empty()).map(Plain::Run)
}

/// The command line that `text` stands for, if it is a plain command.
pub fn command_line(text: &str) -> Option<Vec<String>> {
    if let Plain::Run(orders) = read(text)? { orders.into_iter().next().map(|order| order.words) } else { None }
}

fn order(line: &str, Slots { name, value }: Slots, domains: &'static [&'static str]) -> CommandRequest {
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
    let request = ["can you ", "could you ", "would you ", "will you "].iter().find_map(|lead| text.strip_prefix(lead));
    let text = request.map_or(&*text, |request| request.trim_end_matches('?')).trim_end_matches(['.', '!']);
    let text = text.replace(", please", " ").replace("please,", " ").replace('%', " percent").replace('°', " degrees");
    let is_word = |word: &&str| {
        word.starts_with(char::is_alphanumeric)
            && !word.ends_with('.')
            && word.chars().all(|c| c.is_alphanumeric() || "'’-_.".contains(c))
    };
    let words: Vec<_> = text.split_whitespace().filter(|word| !["please", "the"].contains(word)).collect();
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
pub(crate) fn verdict(text: &str) -> Option<bool> {
    const YES: &[&str] = &["yes", "y", "yeah", "yep", "confirm", "confirmed", "do it", "go ahead"];
    const NO: &[&str] = &["no", "n", "nope", "cancel", "dont", "stop", "never mind", "no thanks", "no thank you"];
    let folded = language::names::fold(text);
    let said = folded.trim_end_matches(" please");
    let is_yes = YES.contains(&said.strip_prefix("yes ").unwrap_or(said)) && !text.contains('?');
    (is_yes || NO.contains(&said)).then_some(is_yes)
}

/// Whether `text` seems meant as a yes, though it is no bare one.
pub(crate) fn is_nearly_yes(text: &str) -> bool {
    language::names::fold(text)
        .split(' ')
        .next()
        .is_some_and(|first| ["yes", "yeah", "ok", "okay", "sure"].contains(&first))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn lines(text: &str) -> Vec<String> {
        match read(text) {
            Some(Plain::Run(orders)) => orders.iter().map(|order| order.words.join("|")).collect(),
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
        assert_eq!(["Yes.", "yes please", "Yes, do it!"].map(verdict), [Some(true); 3]);
        assert_eq!(["No", "don't"].map(verdict), [Some(false); 2]);
        assert_eq!(["yes?", "yes but the back door", "yesterday", "ok", "yes no", ""].map(verdict), [None; 6]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_word_of_a_sentence_becomes_an_option_or_a_parameter(name in "[-= a1%°İ'.]{1,12}") {
            if let Some(Plain::Run(orders)) = read(&format!("unlock {name}")) {
                prop_assert!(orders[0].words.len() == 3 && !orders[0].words[2].starts_with('-'));
                prop_assert!(!orders[0].words[2].contains('='));
            }
        }
    }
}

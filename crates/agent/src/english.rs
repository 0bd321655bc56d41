//! The English words that the assistant understands without a model.

pub(crate) const SWITCHED: &[&str] =
    &["light", "switch", "fan", "input_boolean", "media_player", "climate", "humidifier"];
pub(crate) const MOVING: &[&str] = &["cover", "valve"];
pub(crate) const LIGHTS: &[&str] = &["light"];

/// Sentences, the command that they mean, and what `X` has to name. `X` is one or more words, `N` a number and `C` a
/// colour; a bar separates alternatives.
#[rustfmt::skip]
pub(crate) const SENTENCES: &[(&[&str], &str, &[&str])] = &[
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
pub(crate) const PALETTE: &[&str] = &["pick|choose a colour|color for X", "change colour|color of X"];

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
pub(crate) const DOUBTFUL: &str = "on off not dont never no if when unless until after before at for while except but then and or \
                        again too it them that this these those one other here there everything";

/// What may come before a request, even with a question mark after it.
pub(crate) const POLITE_OPENINGS: &[&str] = &["can you ", "could you ", "would you ", "will you "];
pub(crate) const PLEASE: &str = "please";
/// Words that make no difference to a request.
pub(crate) const IGNORED: &[&str] = &[PLEASE, "the"];
/// Signs and the words that they stand for.
pub(crate) const SIGNS: [(char, &str); 2] = [('%', " percent"), ('°', " degrees")];

/// Whole answers to a question. The first may also come before another, as in "yes, do it".
pub(crate) const YES: &[&str] = &["yes", "y", "yeah", "yep", "confirm", "confirmed", "do it", "go ahead"];
pub(crate) const NO: &[&str] =
    &["no", "n", "nope", "cancel", "dont", "stop", "never mind", "no thanks", "no thank you"];
/// First words of an answer that may be meant as a yes.
pub(crate) const NEARLY_YES: &[&str] = &["yes", "yeah", "ok", "okay", "sure"];

/// How a follow-up to the previous turn begins.
pub(crate) const FOLLOW_UP_OPENINGS: &[&str] =
    &["and ", "but ", "so ", "then ", "also ", "what about ", "how about ", "what if "];
/// Words that always refer to something said before.
pub(crate) const PRONOUNS: &[&str] =
    &["it", "its", "them", "they", "their", "those", "he", "him", "his", "she", "her", "again", "above", "instead"];
/// Words that refer to something said before unless a noun or a clause follows.
pub(crate) const DEMONSTRATIVES: &[&str] = &["that", "this"];
/// After a demonstrative, these show that no noun or clause follows.
pub(crate) const AFTER_DEMONSTRATIVE: &[&str] =
    &["", "into", "to", "in", "for", "with", "mean", "means", "one", "a", "be", "too", "so", "more"];
/// These show the same when they come before it.
pub(crate) const BEFORE_DEMONSTRATIVE: &[&str] = &["is", "was", "does", "about", "of", "with", "for"];

/// The words of an answer that says only that all is well.
pub(crate) const CALM: &str =
    "all is are well good fine ok okay clear everything looks nothing new to report needs attention";

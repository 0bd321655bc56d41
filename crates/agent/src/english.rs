//! The English words that the assistant itself knows. Those for the house are in the crate `sentences`.

/// Whole requests for the private mode, without "the" and "please".
pub(crate) const GO_PRIVATE: &[&str] = &["go private", "private mode", "switch to private mode"];
/// How a request for the colour picker begins. The lights' name follows.
#[rustfmt::skip]
pub(crate) const COLOUR_PICKER: &[&str] = &[
    "pick a colour for ", "pick a color for ", "choose a colour for ", "choose a color for ", "change colour of ", "change color of ",
];

/// The colours that the picker offers.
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

/// What may come before a request.
pub(crate) const POLITE_OPENINGS: &[&str] = &["can you ", "could you ", "would you ", "will you "];
pub(crate) const PLEASE: &str = "please";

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

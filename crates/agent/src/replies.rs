//! What a person says to the assistant itself: a yes or a no, and the two requests that are not for the house.

use language::names::fold;
use language::vocabulary::replies::Replies;

use crate::english::{COLOUR_PICKER, GO_PRIVATE, NEARLY_YES, NO, PLEASE, POLITE_OPENINGS, YES};

/// The words of a request, without its courtesies and articles.
fn bare(text: &str) -> String {
    let folded = fold(text);
    let request = POLITE_OPENINGS.iter().find_map(|opening| folded.strip_prefix(opening)).unwrap_or(&folded);
    request.split(' ').filter(|word| ![PLEASE, "the"].contains(word)).collect::<Vec<_>>().join(" ")
}

/// Whether `text` asks for the private mode.
pub(crate) fn asks_for_privacy(text: &str) -> bool {
    GO_PRIVATE.contains(&bare(text).as_str())
}

/// The lights that `text` asks to pick a colour for.
pub(crate) fn asks_for_colour_picker(text: &str) -> Option<String> {
    let request = bare(text);
    COLOUR_PICKER.iter().find_map(|opening| request.strip_prefix(opening)).map(Into::into)
}

/// Whether `text` is a bare yes or a bare no, in English or in `language`. Anything more is neither.
pub(crate) fn yes_or_no(text: &str, language: Option<&str>) -> Option<bool> {
    let (folded, replies) = (fold(text), Replies::of(language.unwrap_or_default()));
    let said = folded.trim_end_matches(&format!(" {PLEASE}"));
    let is_yes = YES.contains(&said.strip_prefix(&format!("{} ", YES[0])).unwrap_or(said)) || said == fold(replies.yes);
    let is_yes = is_yes && !text.contains('?');
    (is_yes || NO.contains(&said) || said == fold(replies.no)).then_some(is_yes)
}

/// Whether `text` seems meant as a yes, though it is no bare one.
pub(crate) fn is_nearly_yes(text: &str) -> bool {
    fold(text).split(' ').next().is_some_and(|first| NEARLY_YES.contains(&first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_yes_is_one() {
        let in_english = |text| yes_or_no(text, None);
        assert_eq!(["Yes.", "yes please", "Yes, do it!"].map(in_english), [Some(true); 3]);
        assert_eq!(["No", "don't"].map(in_english), [Some(false); 2]);
        assert_eq!(["yes?", "yes but the back door", "yesterday", "ok", "yes no", "ja", ""].map(in_english), [None; 7]);
        assert_eq!(["Ja.", "Nein", "ja aber"].map(|text| yes_or_no(text, Some("de"))), [Some(true), Some(false), None]);
    }

    #[test]
    fn the_assistants_own_requests_are_whole_sentences() {
        assert!(asks_for_privacy("Go private, please.") && !asks_for_privacy("don't go private"));
        assert_eq!(asks_for_colour_picker("Pick a colour for the bed light").as_deref(), Some("bed light"));
    }
}

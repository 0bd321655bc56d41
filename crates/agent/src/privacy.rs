//! Who may see what, beyond the route of a request.

use kit::env::Env;
use memory::Audience;
use modes::classifier::Classifier;

use crate::english::{AFTER_DEMONSTRATIVE, BEFORE_DEMONSTRATIVE, DEMONSTRATIVES, FOLLOW_UP_OPENINGS, PRONOUNS};

/// Which memories the caller that `env` names may read.
pub fn audience(env: &Env) -> Audience {
    let (caller, classifier) = (env.caller(), Classifier::new(env));
    match caller {
        _ if caller.is_cloud() => Audience::Outside(Box::new(move |text| classifier.is_harmless(text))),
        _ if caller.is_shared() => Audience::Outside(Box::new(move |text| !classifier.is_sensitive(text))),
        _ => Audience::Local,
    }
}

/// Whether a message depends on the turn before it, as "and in French?" and "is that dangerous" do. After a local turn,
/// such a message is about something local, and would make no sense to a model that has not seen it.
pub(crate) fn refers_back(text: &str) -> bool {
    let folded = language::names::fold(text);
    let words: Vec<_> = [""].into_iter().chain(folded.split_whitespace()).chain([""]).collect();
    let points = |three: &[&str]| {
        DEMONSTRATIVES.contains(&three[1])
            && (BEFORE_DEMONSTRATIVE.contains(&three[0]) || AFTER_DEMONSTRATIVE.contains(&three[2]))
    };
    folded.split_whitespace().count() <= 3
        || FOLLOW_UP_OPENINGS.iter().any(|opening| folded.starts_with(opening))
        || words.iter().any(|word| PRONOUNS.contains(word))
        || words.windows(3).any(points)
}

#[cfg(test)]
mod tests {
    use super::refers_back;

    #[test]
    fn follow_ups_are_told_from_new_subjects() {
        for text in
            ["Why?", "and what would the dose be", "Is that dangerous for children?", "Translate that into French"]
        {
            assert!(refers_back(text), "{text}");
        }
        for text in
            ["Write a function that reverses a list", "What is the capital of Peru?", "Explain this error code 7"]
        {
            assert!(!refers_back(text), "{text}");
        }
    }
}

//! Whom or what a memory is about. Two memories that read alike replace each other only if they share that.

use std::collections::BTreeSet;

use crate::english::{FIRST_PERSON, NOT_IN_SUBJECTS, RELATIONS, USER, VERBS};

/// Whether two texts clearly have different subjects, as "Sam is allergic" and "Alex is allergic" do.
pub(crate) fn differs(a: &str, b: &str) -> bool {
    let (a, b) = (subject(a), subject(b));
    let is_narrower = a.is_subset(&b) || b.is_subset(&a);
    !is_narrower || a.symmetric_difference(&b).any(|word| is_among(RELATIONS, word))
}

/// The words before the first verb, or else the first word.
fn subject(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase().replace('’', "'");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    let words: Vec<_> = words.filter(|word| !word.is_empty() && !is_among(NOT_IN_SUBJECTS, word)).collect();
    let length = words.iter().position(|word| is_among(VERBS, word)).unwrap_or(1);
    let plain = |word: &str| match word {
        word if is_among(FIRST_PERSON, word) => USER.to_owned(),
        word => word.trim_end_matches("'s").trim_end_matches('s').to_owned(),
    };
    words.into_iter().take(length).map(plain).collect()
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|own| own == word)
}

#[cfg(test)]
mod tests {
    use super::differs;

    #[test]
    fn a_subject_is_told_from_what_is_said_of_it() {
        for (a, b) in [
            ("Sam is allergic to peanuts", "Alex is allergic to peanuts"),
            ("I am allergic to peanuts", "sam is allergic to peanuts"),
            ("Sam is allergic to peanuts", "Sam's sister is allergic to peanuts"),
            ("My son's birthday is in May", "My daughter's birthday is in May"),
            ("The front door code is 1234", "The back door code is 1234"),
            ("Sam swims on Mondays", "Alex swims on Mondays"),
        ] {
            assert!(differs(a, b), "{b}");
        }
        for (a, b) in [
            ("The dentist is Dr Smith", "Our new dentist is Dr Jones"),
            ("Sam likes tea", "Sam now prefers coffee"),
            ("The bins go out on Monday", "Bin day is Tuesday"),
            ("Prefers 20 degrees", "The user prefers 21 degrees"),
        ] {
            assert!(!differs(a, b), "{b}");
        }
    }
}

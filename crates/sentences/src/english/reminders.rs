//! Sentences that set a reminder or a timer.

use hass::request::Verb;
use kit::Result;
use language::times;

use super::clause::Naming;
use super::naming::{self, Search};
use super::roles::Role;
use super::tags;
use super::vocabulary as terms;
use super::words::{self, Word, Words};
use crate::finder::Finder;
use crate::meaning::{Meaning, Reminder};
use crate::refusal;
use crate::steps::{self, Action};

/// The most words that a timer's label has.
const LONGEST_LABEL: usize = 3;

/// "Remind me to call Sam at 5pm", "remind me in an hour that the oven is on". It is `None` for any other sentence.
pub fn reminder(sentence: &Words) -> Option<Result<Reminder>> {
    let words = &sentence.all[words::starts(&sentence.all, terms::REMIND)?..];
    let time = |words: &[Word]| {
        let words = &words[words::starts(words, terms::BEFORE_REMINDER_TIME).unwrap_or(0)..];
        Some(sentence.written(words)).filter(|text| times::is_time(text))
    };
    // The time may stand before the text, after it, or in both places: "tomorrow to call Sam at 5pm".
    let is_negated = |at: usize| words::starts(&words[at..], terms::NOT_TO).is_some();
    let lead = |at: &usize| {
        (words[*at].is(terms::BEFORE_REMINDER_TEXT) || is_negated(*at)) && (*at == 0 || time(&words[..*at]).is_some())
    };
    let Some(lead) = (0..words.len()).find(lead) else {
        return Some(Err(refusal::because("that does not say what to remind of, or when")));
    };
    let (before, rest) = (time(&words[..lead]), &words[if is_negated(lead) { lead } else { lead + 1 }..]);
    let may_start_time = |word: &Word| !word.is(terms::NOT_A_TIME) && word.number().is_none();
    let end = (1..rest.len()).find(|at| may_start_time(&rest[*at]) && time(&rest[*at..]).is_some());
    let (text, after) = rest.split_at(end.unwrap_or(rest.len()));
    let at = before.into_iter().chain(time(after)).collect::<Vec<_>>().join(" ");
    let text = sentence.written(text).trim_end_matches([',', ' ']);
    Some(match (text, at.as_str()) {
        ("", _) => Err(refusal::because("that does not say what to remind of")),
        (_, "") => {
            Err(refusal::because("that does not say when to remind").hint("add a time, such as \"in 20 minutes\""))
        }
        _ => Ok(Reminder { text: text.to_owned(), at, timer: None }),
    })
}

/// "Set a timer for ten minutes", "cancel the pasta timer". It is `None` for any other sentence.
pub fn timer(sentence: &Words, finder: &Finder) -> Option<Result<Meaning>> {
    let words = &sentence.all[words::starts(&sentence.all, terms::WISHES).unwrap_or(0)..];
    words::find(words, terms::TIMER)?;
    let cancel = words::starts(words, terms::CANCEL_TIMER);
    let mut rest = words[cancel.or(words::starts(words, terms::START_TIMER)).unwrap_or(0)..].to_vec();
    let length = |words: &[Word]| {
        let has_unit =
            words.last().is_some_and(|word| word.number().is_none()) && !words[0].is(terms::BEFORE_LATER_TIME);
        times::duration(sentence.written(words)).ok().filter(|_| has_unit)
    };
    let runs = (0..rest.len()).flat_map(|start| (start + 1..=rest.len()).map(move |end| start..end));
    let found = runs.filter_map(|run| Some((length(&rest[run.clone()])?, run))).max_by_key(|(_, run)| run.len());
    if let Some((_, run)) = &found {
        rest.drain(run.clone());
    }
    let all = cancel.is_some() && words::find(&rest, terms::ALL_TIMERS).is_some();
    let label = words::without(&rest, &[terms::TIMER, terms::TIMER_FILLERS, if all { terms::ALL_TIMERS } else { "" }]);
    let is_plain = |token: &tags::Token| matches!(token.role, Role::Name | Role::Activity(_));
    if label.len() > LONGEST_LABEL || !tags::tag(&label, &[]).iter().all(is_plain) {
        return None;
    }
    let label = words::joined(&label);

    // A timer helper of that name comes first.
    let search = Search { domains: &["timer"], implied: "", in_place: &[] };
    let helper = if label.is_empty() { None } else { naming::find(finder, &Naming::of(&label), &search).ok() };
    if let Err(incomplete) = finder.facts.complete() {
        finder.facts.services();
        return Some(Err(incomplete));
    }
    let seconds = found.map(|(length, _)| length.as_secs());
    Some(match (helper, cancel, seconds) {
        (Some(helper), Some(_), _) => steps::write(finder.facts, &Action::verb(Verb::Stop).on_each(helper)),
        (Some(helper), None, Some(seconds)) => steps::write(
            finder.facts,
            &Action::Verb(Verb::On, vec![("duration", format!("{seconds}s"))]).on_each(helper),
        ),
        (None, Some(_), None) => Ok(Meaning::CancelTimer { label: Some(label).filter(|it| !it.is_empty()), all }),
        (None, None, Some(seconds)) => {
            let text = format!("The {label} {}", terms::TIMER_DONE).replace("  ", " ");
            Ok(Meaning::Remind(Reminder { text, at: format!("in {seconds} seconds"), timer: Some(label) }))
        }
        (None, None, None) if label.is_empty() => {
            Err(refusal::because("that does not say how long the timer is to run"))
        }
        _ => return None,
    })
}

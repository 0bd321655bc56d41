//! Sentences about to-do and shopping lists. An item may be any words, so they are taken as they were written.

use hass::{Target, todo};
use kit::Result;
use kit::text::{count, some_of};
use language::names::fold;

use super::clause::Naming;
use super::naming::{self, Search};
use super::vocabulary as terms;
use super::words::{self, PAUSE, Word, Words};
use crate::finder::Finder;
use crate::meaning::Meaning;
use crate::refusal;
use crate::steps::{self, Action};

/// How many items an answer reads out.
const MOST_ITEMS: usize = 20;

/// "Add milk to the shopping list", "tick off milk from the list". It is `None` for any other sentence.
pub fn change(sentence: &Words, finder: &Finder) -> Option<Result<Meaning>> {
    let words = &sentence.all[words::starts(&sentence.all, terms::WISHES).unwrap_or(0)..];
    let (is_added, verb, leads) = match words::starts(words, terms::ADD) {
        Some(length) => (true, length, terms::ONTO_LIST),
        None => (false, words::starts(words, terms::COMPLETE)?, terms::OFF_LIST),
    };
    // "Put" starts many commands, so it needs the word "list". After "add", a list's own name will do.
    let says_list = sentence.has(terms::LIST);
    if !says_list && !words[0].is(terms::ALWAYS_ADDS) {
        return None;
    }
    let mut failure = None;
    for at in verb + 1..words.len() {
        let Some(lead) = words::starts(&words[at..], leads) else { continue };
        match list(&words[at + lead..], finder) {
            Ok(list) => return Some(write(sentence, &words[verb..at], list, is_added, finder)),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    failure.filter(|_| says_list).map(Err)
}

fn write(sentence: &Words, item: &[Word], list: Target, is_added: bool, finder: &Finder) -> Result<Meaning> {
    if words::starts(item, terms::VAGUE_ITEMS).is_some() {
        return Err(refusal::because("that does not say which item is meant"));
    }
    finder.facts.services();
    // Without a comma, "and" may be a part of one item: "salt and pepper".
    let has_commas = item.iter().any(|word| word.text == PAUSE);
    let items = item.split(|word| has_commas && (word.text == PAUSE || word.text == "and"));
    let items = items.map(|item| &item[words::starts(item, terms::BEFORE_ITEM).unwrap_or(0)..]);
    let action = |item: &[Word]| {
        let text = sentence.written(item).to_owned();
        (list.clone(), if is_added { Action::AddItem(text) } else { Action::CompleteItem(text) })
    };
    let steps: Vec<_> = items.filter(|item| !item.is_empty()).map(action).collect();
    if steps.is_empty() {
        return Err(refusal::because("that does not say which item is meant"));
    }
    steps::write(finder.facts, &steps)
}

/// The one list that `words` name.
fn list(words: &[Word], finder: &Finder) -> Result<Target> {
    let naming = Naming::of(&words::joined(&words::without(words, &[terms::DETERMINERS])));
    let anywhere = Finder { facts: finder.facts, room: None };
    let search = Search { domains: &["todo"], implied: "", in_place: &[] };
    let found = naming::find(&anywhere, &naming, &search)?;
    let list = hass::the_one(found, "such list", "its name")?;
    let name = finder.facts.state(&list.id).map_or(String::new(), |list| fold(list.name()));
    if naming.has(terms::TO_DO) && Naming::of(&name).has(terms::SHOPPING) {
        return Err(refusal::because("the house has a shopping list, but no to-do list").candidates([list.id]));
    }
    Ok(Target { guessed_from: None, ..list })
}

/// "What's on the shopping list?", "is milk on the list?", "who do I need to call?".
pub fn answer(sentence: &Words, finder: &Finder) -> Result<Meaning> {
    let words = &sentence.all[..];
    // The list's name is the longest run of words that ends in "list" and names one.
    let end = words::find(words, terms::LIST).map(|found| found.end);
    let named =
        end.and_then(|end| (0..end).find_map(|start| Some((start..end, list(&words[start..end], finder).ok()?))));
    let mut lists = finder.facts.states(&["todo"]);
    finder.facts.complete()?;
    let mut rest = words.to_vec();
    match named {
        Some((span, list)) => {
            lists.retain(|state| state.entity_id == list.id);
            rest.drain(span);
        }
        None if sentence.has(terms::SHOPPING) => {
            lists.retain(|list| Naming::of(&fold(list.name())).has(terms::SHOPPING));
        }
        None => {}
    }
    let sought = words::without(&rest, &[terms::LIST_FILLERS, terms::LIST, terms::SHOPPING]);
    let (mut parts, is_yes_or_no) = (Vec::new(), words[0].is(terms::YES_OR_NO) && !sought.is_empty());
    for list in &lists {
        let open = todo::items(finder.facts, &list.entity_id)?.iter().filter(|item| item.is_open());
        let fits = |item: &&todo::Item| {
            sought.iter().all(|word| Naming::of(&fold(&item.summary)).words.contains(&fold(&word.text)))
        };
        let items: Vec<_> = open.filter(fits).map(|item| item.summary.as_str()).collect();
        match items.len() {
            0 if sought.is_empty() => parts.push(format!("{} is empty", list.name())),
            0 => {}
            n if sought.is_empty() => {
                parts.push(format!("{} has {}: {}", list.name(), count(n, "item"), some_of(items, MOST_ITEMS)))
            }
            _ => parts.push(format!("{} has {}", list.name(), some_of(items, MOST_ITEMS))),
        }
    }
    let text = match (is_yes_or_no, parts.is_empty()) {
        (true, true) if !lists.is_empty() => "No, that is not on the list".to_owned(),
        (_, true) => return Err(refusal::because("found no such list or item").hint("ha-ctl todo list")),
        (true, false) => format!("Yes, {}", parts.join(". ")),
        (false, false) => parts.join(". "),
    };
    let entity_ids = lists.iter().map(|list| list.entity_id.clone()).collect();
    Ok(Meaning::Answer { text, entity_ids, command: ("ha-ctl", "todo list") })
}

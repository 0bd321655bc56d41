//! Questions: about states, counts, people, lists, the weather and the clock. None of them moves anything.

use hass::{Origin, State, Target, media};
use kit::Result;

use super::clause::Naming;
use super::describe::{can_be, describe, holds};
use super::naming::{self, Search};
use super::vocabulary::{self as terms, Phrases};
use super::words::{self, Word, Words};
use super::{lists, weather};
use crate::finder::Finder;
use crate::meaning::{ClockQuestion, Meaning};
use crate::wording::MOST_NAMES;
use crate::{Wording, refusal};

/// What "anything" is, for the states that many kinds of entity can be in.
const ANYTHING_ON: &[&str] = &["light", "switch", "fan", "media_player"];

pub fn is_one(sentence: &Words) -> bool {
    let ends_in_state = sentence.all.last().is_some_and(|last| terms::STATES.iter().any(|(words, ..)| last.is(words)));
    let has_verb = sentence.all.first().is_some_and(|first| first.is(terms::SWITCHING_VERBS));
    sentence.asks_to_be_told
        || words::starts(&sentence.all, terms::QUESTION_OPENINGS).is_some()
        || sentence.is_doubtful() && ends_in_state && !has_verb
}

pub fn answer(sentence: &Words, finder: &Finder) -> Result<Meaning> {
    let words = &sentence.all[..];
    if words.is_empty() || words::starts(words, terms::HOW_TO).is_some() {
        return Err(refusal::because("that is no question about the state of the house"));
    }
    for (subject, question) in [(terms::TIME, ClockQuestion::Time), (terms::DATE, ClockQuestion::Date)] {
        if sentence.has(subject) && words::without(words, &[terms::CLOCK_FILLERS, subject]).is_empty() {
            return Ok(Meaning::Clock(question));
        }
    }
    if sentence.has(terms::TIMER) && sentence.has(terms::TIME_LEFT) {
        return Ok(Meaning::TimeLeft);
    }
    if weather::is_asked(sentence) {
        let answer = weather::answer(sentence, finder);
        // A house without a weather service may have a thermometer outside.
        if answer.is_ok() || sentence.has(terms::WEATHER) || finder.facts.complete().is_err() {
            return answer;
        }
    }
    if sentence.has(terms::LIST) || sentence.has(terms::NEED_TO) {
        return lists::answer(sentence, finder);
    }
    if let Some(answer) = people(words, finder) {
        return answer;
    }
    StateQuestion::read(sentence, finder)?.answer(finder)
}

/// "Who is home?", "where is Sam?", "is Sam home?".
fn people(words: &[Word], finder: &Finder) -> Option<Result<Meaning>> {
    let answer = |states: Vec<&State>| Meaning::about_states(describe_all(&states), &states);
    if words::starts(words, terms::WHO_IS_HOME) == Some(words.len()) {
        let people = finder.facts.states(&["person"]);
        return Some(if people.is_empty() {
            Err(refusal::because("the house tracks no people"))
        } else {
            Ok(answer(people))
        });
    }
    let is_asked = words::starts(words, terms::WHERE).is_some() || words.last()?.is(terms::AT_HOME) && words.len() <= 5;
    let name = words::without(words, &[terms::WHERE, terms::AT_HOME, terms::QUESTION_FILLERS]);
    let search = Search { domains: &["person", "vacuum"], implied: "", in_place: &[] };
    let found = is_asked.then(|| naming::find(finder, &Naming::of(&words::joined(&name)), &search).ok())??;
    Some(Ok(answer(finder.states(&found))))
}

fn describe_all(states: &[&State]) -> String {
    let mut parts: Vec<_> = states.iter().take(MOST_NAMES).map(|state| describe(state)).collect();
    parts.extend(
        states.len().checked_sub(MOST_NAMES).filter(|more| *more > 0).map(|more| format!("There are {more} more")),
    );
    parts.join(". ")
}

#[derive(PartialEq)]
enum Form {
    /// "Is the door locked?", "are all the lights off?".
    Whether,
    /// "Is any window open?".
    WhetherAny,
    Which,
    HowMany,
    /// "What is the temperature?", "is it playing or paused?".
    What,
}

struct StateQuestion {
    form: Form,
    naming: Naming,
    /// The state that is asked about, and the domains of all the states that are named.
    state: Option<&'static str>,
    domains: Vec<&'static str>,
    reading: Option<&'static (Phrases, Option<&'static str>, &'static str, &'static [&'static str])>,
    /// A number to compare with, and the side of it that is asked about.
    limit: Option<(f64, f64)>,
}

impl StateQuestion {
    fn read(sentence: &Words, finder: &Finder) -> Result<Self> {
        let mut question = Self {
            form: Form::What,
            naming: Naming::default(),
            state: None,
            domains: Vec::new(),
            reading: None,
            limit: None,
        };
        let (mut states, mut rest, mut leads_place) = (Vec::new(), &sentence.all[..], false);
        while let Some(first) = rest.first() {
            let starts = |phrases: Phrases| words::starts(rest, phrases);
            let is_preposition =
                rest.get(1).is_some_and(|next| first.is(terms::PLACE_LEADS) && next.is(terms::DETERMINERS));
            let state = terms::STATES.iter().filter(|_| !is_preposition).find_map(|it| Some((starts(it.0)?, it)));
            let reading =
                terms::READINGS.iter().filter_map(|it| Some((starts(it.0)?, it))).max_by_key(|(length, _)| *length);
            let limit = terms::COMPARISONS.iter().find_map(|(words, side)| {
                let length = starts(words)?;
                Some((length + 1, (rest.get(length)?.number()?, *side)))
            });
            let mut length = 1;
            if let Some((taken, (_, word, domains))) = state {
                length = taken;
                states.push(*word);
                question.domains.extend(*domains);
            } else if let Some((taken, limit)) = limit {
                (length, question.limit) = (taken, Some(limit));
            } else if let Some((taken, reading)) = reading {
                length = taken;
                question.reading.get_or_insert(reading);
            } else if let Some(taken) = starts(terms::HERE) {
                (length, question.naming.here) = (taken, true);
            } else if let Some(taken) = starts(terms::QUESTION_FILLERS)
                && !begins_name(sentence, sentence.all.len() - rest.len(), finder)?
            {
                length = taken;
            } else if first.is(terms::PLACE_LEADS) || first.text == words::PAUSE {
                leads_place = !question.naming.words.is_empty();
            } else {
                question.naming.words.extend(std::mem::take(&mut leads_place).then(|| "in".to_owned()));
                question.naming.words.push(first.text.clone());
            }
            rest = &rest[length..];
        }
        question.domains.sort_unstable();
        question.domains.dedup();
        question.state = states.first().copied().filter(|_| states.len() == 1);
        let opens = |phrases: Phrases| words::starts(&sentence.all, phrases).is_some();
        question.form = match question.state.is_some() || question.limit.is_some() {
            _ if opens(terms::HOW_MANY) && question.reading.is_none() => Form::HowMany,
            false if opens(terms::YES_OR_NO) && sentence.has(terms::ANY) => Form::WhetherAny,
            false => Form::What,
            true if opens(terms::WHICH) && question.state == Some("playing") => Form::What,
            true if opens(terms::WHICH) => Form::Which,
            true if opens(terms::HOW) => Form::What,
            true if sentence.has(terms::ANY) => Form::WhetherAny,
            true => Form::Whether,
        };
        question.naming.all = sentence.has(terms::EVERY) || !matches!(question.form, Form::Whether | Form::What);
        if question.naming.words.is_empty() && question.reading.is_none() && question.state.is_none() {
            return Err(refusal::because("that is no question about the state of the house"));
        }
        Ok(question)
    }

    fn targets(&self, finder: &Finder) -> Result<Vec<Target>> {
        let naming = &self.naming;
        let is_about_players =
            self.domains == ["media_player"] || self.reading.is_some_and(|it| it.3 == ["media_player"]);
        if is_about_players && naming.words.is_empty() && !naming.all {
            let playing = finder.facts.states(&["media_player"]).into_iter().filter(|player| media::is_playing(player));
            let playing: Vec<_> = playing.map(|player| Target::new(&player.entity_id, Origin::Included)).collect();
            return finder
                .player(media::is_playing)
                .or_else(|error| if playing.is_empty() { Err(error) } else { Ok(playing) });
        }
        let Some((_, sensor, implied, domains)) = self.reading else { return self.named(finder) };
        let search = Search { domains, implied, in_place: domains };
        let Some(sensor) = sensor else { return find_for_question(finder, naming, &search) };
        // A sensor of that kind comes first, and then a device that shows the same.
        finder.facts.states(domains);
        let with_kind =
            Naming { words: naming.words.iter().cloned().chain([(*sensor).to_owned()]).collect(), ..naming.clone() };
        let sensors =
            find_for_question(finder, &with_kind, &Search { domains: &["sensor"], implied: "", in_place: &[] });
        sensors.or_else(|error| find_for_question(finder, naming, &search).map_err(|_| error))
    }

    fn named(&self, finder: &Finder) -> Result<Vec<Target>> {
        let any = if matches!(self.state, Some("on" | "off")) { ANYTHING_ON } else { &self.domains };
        if !self.naming.words.is_empty() || self.naming.here {
            let search = Search { domains: &self.domains, implied: "", in_place: any };
            let garage_door = super::command::garage_door(&self.naming, finder).filter(|_| any.contains(&"cover"));
            return garage_door.map_or_else(|| find_for_question(finder, &self.naming, &search), Ok);
        }
        if !self.naming.all {
            return Err(refusal::because("that does not say which device is meant"));
        }
        let directory = finder.facts.directory(any)?;
        let is_meant = |entity: &&hass::names::Entity| {
            let has_no_class = entity.id.starts_with("binary_sensor.") && entity.device_class.is_none();
            !entity.secondary && entity.members.is_empty() && !has_no_class
        };
        Ok(directory.entities.iter().filter(is_meant).map(|entity| Target::new(&entity.id, Origin::Included)).collect())
    }

    fn holds(&self, state: &State) -> bool {
        let number = state.state.parse().ok().or(state.number("current_temperature"));
        let is_beyond = |(limit, side): (f64, f64)| number.is_some_and(|number: f64| (number - limit) * side > 0.0);
        self.state.is_none_or(|word| holds(state, word)) && self.limit.is_none_or(is_beyond)
    }

    fn answer(&self, finder: &Finder) -> Result<Meaning> {
        let mut states = finder.states(&self.targets(finder)?);
        states.retain(|state| self.state.is_none_or(|word| can_be(state, word)));
        if states.is_empty() {
            return Err(refusal::because("found nothing that this could be said of"));
        }
        let (matching, others): (Vec<&State>, Vec<&State>) = states.iter().partition(|state| self.holds(state));
        let names = Wording::default().names(&matching.iter().map(|state| state.name()).collect::<Vec<_>>());
        let word = self.state.map(|word| format!(" {word}")).unwrap_or_default();
        let verb = if matching.len() == 1 { "is" } else { "are" };
        let is_unknown = matching.is_empty() && others.iter().all(|state| !state.is_available());
        let text = match self.form {
            Form::WhetherAny if self.state.is_none() && self.limit.is_none() => {
                let is_any_on = states.iter().any(|state| state.state == "on");
                let are_binary = states.iter().all(|state| state.domain() == "binary_sensor" && state.is_available());
                let verdict = if is_any_on { "Yes, " } else { "No, " };
                format!("{}{}", if are_binary { verdict } else { "" }, describe_all(&states))
            }
            Form::What => describe_all(&states),
            _ if is_unknown && self.state != Some("unavailable") => describe_all(&states),
            Form::HowMany if self.state.is_none() => format!("There {verb} {}", matching.len()),
            Form::HowMany | Form::Which if matching.is_empty() => "None".to_owned(),
            Form::HowMany => format!("{} {verb}{word}: {names}", matching.len()),
            Form::Which if self.limit.is_some() => describe_all(&matching),
            Form::Which => format!("{names} {verb}{word}"),
            Form::WhetherAny if matching.is_empty() && self.state.is_some() => format!("No, none is{word}"),
            Form::WhetherAny if !matching.is_empty() => format!("Yes, {}", describe_all(&matching)),
            _ if others.is_empty() && matching.len() > MOST_NAMES => format!("Yes, all {} are{word}", matching.len()),
            _ if others.is_empty() => format!("Yes, {}", describe_all(&matching)),
            _ if matching.is_empty() || self.naming.all => format!("No, {}", describe_all(&others)),
            _ => format!("Some are. {}", describe_all(&states)),
        };
        Ok(Meaning::about_states(
            text,
            if self.form == Form::What || self.form == Form::Whether { &states } else { &matching },
        ))
    }
}

/// Whether the word at `at` follows an article and begins a whole name, as in "the reading light".
fn begins_name(sentence: &Words, at: usize, finder: &Finder) -> Result<bool> {
    if !sentence.all[..at].last().is_some_and(|before| before.is(terms::DETERMINERS)) {
        return Ok(false);
    }
    Ok(naming::names_said(sentence, finder, &[], 2)?.iter().any(|name| name.start == at))
}

/// A plural that no place narrows is every such device, since a question about too many does no harm.
fn find_for_question(finder: &Finder, naming: &Naming, search: &Search) -> Result<Vec<Target>> {
    let is_plural = naming.words.last().is_some_and(|word| word.ends_with('s'));
    match naming::find(finder, naming, search) {
        Err(error) if is_plural && error.is(kit::Cause::Ambiguous) => {
            naming::find(finder, &Naming { all: true, ..naming.clone() }, search)
        }
        found => found,
    }
}

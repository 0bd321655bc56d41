//! Questions about the weather at home, today and tomorrow.

use chrono::TimeDelta;
use hass::weather::{self, Period};
use kit::Result;

use super::vocabulary as terms;
use super::words::{self, Words};
use crate::finder::Finder;
use crate::meaning::Meaning;
use crate::{Wording, refusal};

/// Whether the question is about the weather and nothing else. That of another town or day is not.
pub fn is_asked(sentence: &Words) -> bool {
    let mut known = vec![terms::WEATHER_FILLERS];
    known.extend(terms::CONDITIONS.iter().map(|(words, _)| *words));
    let is_about_it =
        sentence.has(terms::WEATHER) || sentence.has(terms::OUTSIDE) || known[1..].iter().any(|it| sentence.has(it));
    is_about_it && words::without(&sentence.all, &known).is_empty()
}

pub fn answer(sentence: &Words, finder: &Finder) -> Result<Meaning> {
    let (facts, wording) = (finder.facts, Wording::default());
    let state = weather::find(facts, None)?;
    let (now, is_tomorrow) = (weather::current(state), sentence.has(terms::TOMORROW));
    let degrees = |number: f64| format!("{} {}", wording.number(number), now.temperature_unit);
    let mut condition = now.condition.as_str();
    let mut text = format!("it is {}", weather::in_words(condition));
    text.extend(now.temperature.map(|number| format!(" and {}", degrees(number))));

    let period = Period::Daily.or_nearest(state).filter(|_| is_tomorrow || sentence.has(terms::AHEAD));
    let forecast = period.map(|period| weather::forecast(facts, state, period)).transpose()?.unwrap_or_default();
    let today = facts.local_now();
    let day = today.date_naive() + TimeDelta::days(is_tomorrow.into());
    let entries: Vec<_> =
        forecast.iter().filter(|it| it.datetime.with_timezone(&today.timezone()).date_naive() == day).collect();
    let asked: Vec<_> = terms::CONDITIONS.iter().filter(|(words, _)| sentence.has(words)).collect();
    let is_asked_for = |condition: &str| asked.iter().any(|(_, conditions)| conditions.contains(&condition));
    let mut conditions: Vec<_> = entries.iter().filter_map(|entry| entry.condition.as_deref()).collect();
    language::names::prefer(&mut conditions, |condition| is_asked_for(condition));
    if let Some(expected) = conditions.get(conditions.len() / 2) {
        let high = entries.iter().filter_map(|entry| entry.temperature).reduce(f64::max);
        let outlook = format!(
            "the forecast for {} is {}",
            if is_tomorrow { "tomorrow" } else { "today" },
            weather::in_words(expected)
        );
        text = if is_tomorrow { outlook } else { format!("{text}, and {outlook}") };
        text.extend(high.map(|high| format!(", with a high of {}", degrees(high))));
        if is_tomorrow || !is_asked_for(condition) {
            condition = expected;
        }
    } else if is_tomorrow {
        return Err(refusal::because(format!("{} has no forecast for tomorrow", state.name())));
    }
    let text = match asked[..] {
        [_] if sentence.all[0].is(terms::YES_OR_NO) => {
            format!("{}, {text}", if is_asked_for(condition) { "Yes" } else { "No" })
        }
        _ => text[..1].to_uppercase() + &text[1..],
    };
    Ok(Meaning::Answer { text, entity_ids: vec![state.entity_id.clone()], command: ("ha-ctl", "weather") })
}

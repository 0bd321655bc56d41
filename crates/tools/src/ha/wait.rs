use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use hass::State;
use kit::text::{roughly, some_of};
use kit::{Kind, Result};
use output::{Cell, Report, Table, View};
use serde::Serialize;

use command::view::state_cell;
use command::vocabulary;
use command::{Command, Context, Effect};

/// Wait until something is in a state; exit 1 if the time runs out
#[derive(Args)]
#[command(after_help = "Examples:
  ha-ctl wait \"front door\" locked --timeout 30s
  ha-ctl wait sensor.washer_power '<5' --timeout 2h")]
pub(super) struct Wait {
    /// Entity ids or a name, then a state or a comparison: on, '>25', '<=5', '!=off', above 25
    #[arg(required = true, num_args = 2.., value_name = "TARGET STATE", allow_negative_numbers = true)]
    words: Vec<String>,
    /// Look at this attribute instead of the state
    #[arg(long, value_name = "NAME")]
    attribute: Option<String>,
    /// Stop waiting as soon as any one of the targets is in that state
    #[arg(long)]
    any: bool,
    /// How long to wait
    #[arg(long, default_value = "60s", value_name = "TIME", value_parser = kit::text::parse_duration)]
    timeout: Duration,
}

#[derive(Serialize)]
pub(super) struct Reached(Vec<Reading>);

#[derive(Serialize)]
struct Reading {
    entity_id: String,
    state: String,
}

/// What is waited for.
#[derive(Debug, Clone, PartialEq)]
struct Condition {
    operator: &'static str,
    value: String,
}

const OPERATORS: [(&str, &str); 10] = [
    (">=", ">="),
    ("<=", "<="),
    ("!=", "!="),
    ("==", "="),
    (">", ">"),
    ("<", "<"),
    ("=", "="),
    ("above ", ">"),
    ("below ", "<"),
    ("not ", "!="),
];

impl Condition {
    /// Takes the condition off the end of `words`.
    fn take(words: &mut Vec<String>) -> Result<Self> {
        let mut text = words.pop().unwrap_or_default();
        let is_operator = |word: &mut String| OPERATORS.iter().any(|(typed, _)| typed.trim() == word);
        if let Some(operator) = (words.len() > 1).then(|| words.pop_if(is_operator)).flatten() {
            text = format!("{operator} {text}");
        }
        let split = OPERATORS.iter().find_map(|(typed, operator)| Some((*operator, text.trim().strip_prefix(typed)?)));
        let (operator, value) = split.unwrap_or(("=", &text));
        let value = value.trim().to_owned();
        if value.is_empty() || operator.starts_with(['<', '>']) && value.parse::<f64>().is_err() {
            return Err(Kind::Usage
                .error(format!("{text:?} is neither a state nor a comparison with a number"))
                .hint("such as on, or '>25'"));
        }
        Ok(Self { operator, value })
    }

    /// The condition, translated into the states of `entity`. It is an error if the entity can never meet it.
    fn fitted(&self, entity: &State) -> Result<Self> {
        // "Not charging" is parsed as a negation of "charging", which means the same as the app's label.
        let fitted = Self { value: vocabulary::stored_state(entity, &self.value).into(), ..*self };
        let (states, expected) = match (vocabulary::states(entity), entity.unit()) {
            (Some(states), _) => (states.clone(), format!("its states are {}", some_of(states, 12))),
            (None, Some(unit)) if self.value.parse::<f64>().is_err() => {
                (Vec::new(), format!("it is a number of {unit}"))
            }
            (None, _) => return Ok(fitted),
        };
        let probe = Self { operator: if self.operator == "!=" { "=" } else { self.operator }, ..fitted.clone() };
        let known = states.into_iter().chain(vocabulary::NO_READING).collect::<BTreeSet<_>>();
        if probe.holds(&entity.state) || known.iter().any(|state| probe.holds(state)) {
            return Ok(fitted);
        }
        let wanted = format!("{}{}", probe.operator.trim_start_matches('='), self.value);
        let message = format!("{} is never {wanted:?}; {expected}", entity.entity_id);
        Err(vocabulary::unknown_state(message, &self.value, &known)
            .hint("for a value such as brightness, give --attribute"))
    }

    fn holds(&self, reading: &str) -> bool {
        let numbers = reading.parse::<f64>().ok().zip(self.value.parse::<f64>().ok());
        let is_equal = numbers.map_or_else(|| reading.eq_ignore_ascii_case(&self.value), |(is, wanted)| is == wanted);
        match (self.operator, numbers) {
            ("=", _) => is_equal,
            // A device that has dropped off the network has not left its state.
            ("!=", _) => !is_equal && !["unavailable", "unknown", ""].contains(&reading),
            (operator, Some((is, wanted))) => {
                is_equal && operator.ends_with('=') || if operator.starts_with('>') { is > wanted } else { is < wanted }
            }
            (_, None) => false,
        }
    }
}

impl Command for Wait {
    const NAME: &str = "wait";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[command::Trait] = &[command::Trait::Waits];
    type Output = Reached;

    fn run(mut self, context: &mut Context) -> Result<Reached> {
        let deadline = Instant::now() + self.timeout.saturating_sub(context.resumed.elapsed);
        let condition = Condition::take(&mut self.words)?;
        let house = context.house()?;
        let (targets, fitted) = house.with_facts(|facts| {
            let targets = facts.find_all(&self.words, &[])?;
            let states =
                targets.iter().filter(|_| self.attribute.is_none()).filter_map(|target| facts.state(&target.id));
            let fitted: Vec<_> = states.map(|state| (state.entity_id.clone(), condition.fitted(state))).collect();
            Ok((targets, fitted))
        })?;
        // With --any, one target that can get there is enough.
        let is_possible = self.any && fitted.iter().any(|(_, fitted)| fitted.is_ok());
        let fitted = fitted.into_iter().filter(|(_, fitted)| fitted.is_ok() || !is_possible);
        let fitted: HashMap<_, _> = fitted.map(|(id, fitted)| Ok((id, fitted?))).collect::<Result<_>>()?;
        let shown = |state: &State| match self.attribute.as_ref().map(|name| state.attributes.get(name)) {
            None => state.state.clone(),
            Some(value) => {
                value.map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into)).unwrap_or_default()
            }
        };
        let read = |facts: &hass::Facts| -> Vec<_> {
            let reading = |id: &String| Reading {
                entity_id: id.clone(),
                state: facts.state(id).map(|state| shown(&facts.shown(state))).unwrap_or_default(),
            };
            targets.iter().map(|target| reading(&target.id)).collect()
        };
        let last = std::cell::RefCell::new(Vec::new());
        let reached = house.wait_until(deadline, |facts| {
            let (there, not_yet): (Vec<_>, Vec<_>) = read(facts)
                .into_iter()
                .partition(|reading| fitted.get(&reading.entity_id).unwrap_or(&condition).holds(&reading.state));
            let is_enough = not_yet.is_empty() || self.any && !there.is_empty();
            last.replace(not_yet);
            is_enough.then_some(Reached(there))
        })?;
        reached.ok_or_else(|| {
            let states =
                some_of(last.take().iter().map(|reading| format!("{} is {:?}", reading.entity_id, reading.state)), 4);
            Kind::Failed
                .error(format!("after {}, {states}", roughly(self.timeout)))
                .hint("to wait longer, use --timeout")
        })
    }

    fn validate_job(self, _: DateTime<Tz>, _: &mut Context) -> Result<()> {
        // A trial would wait.
        Ok(())
    }
}

impl Report for Reached {
    fn view(&self) -> View {
        Table::new(
            ["Entity", "State"],
            self.0.iter().map(|reading| [Cell::from(&reading.entity_id), state_cell(&reading.state)]),
        )
        .into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions() {
        for (typed, holds, fails) in [
            (&["ON"][..], "on", "off"),
            (&[">25"], "25.1", "25"),
            (&[">=", "25"], "25.0", "unavailable"),
            (&["below", "-5"], "-6", "-5"),
            (&["21"], "21.0", "210"),
            (&["not off"], "heat", "unavailable"),
        ] {
            let mut words: Vec<String> = ["sensor.x"].iter().chain(typed).map(|word| word.to_string()).collect();
            let condition = Condition::take(&mut words).unwrap();
            assert!(words == ["sensor.x"] && condition.holds(holds) && !condition.holds(fails), "{typed:?}");
        }
        assert!(Condition::take(&mut vec!["sensor.x".into(), ">warm".into()]).is_err());
    }
}

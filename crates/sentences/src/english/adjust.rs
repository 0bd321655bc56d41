//! Commands that set or move a value: "dim the lights a bit", "set the blinds to 30%", "it's too cold".

use hass::State;
use hass::request::Verb;
use kit::Result;

use super::clause::{Clause, Naming};
use super::naming::Search;
use super::roles::{Action as Said, Activity, Direction, Property, Size, Unit};
use super::vocabulary as terms;
use crate::refusal;
use crate::steps::{Action, Values};

/// How far each property moves for "a bit", for no word, and for "a lot".
const PERCENT_STEPS: [f64; 3] = [10.0, 20.0, 40.0];
const VOLUME_STEPS: [f64; 3] = [5.0, 10.0, 20.0];
const CELSIUS_STEPS: [f64; 3] = [1.0, 1.0, 2.0];
const KELVIN_STEPS: [f64; 3] = [300.0, 600.0, 1200.0];
/// The brightness at which a light that is off comes on when it is to be brighter.
const FIRST_BRIGHTNESS: f64 = 50.0;
/// Only a thermostat that counts in Fahrenheit has a lowest setting above this.
const LEAST_FAHRENHEIT: f64 = 35.0;

const LEVELLED: &[&str] = &[
    "light",
    "fan",
    "cover",
    "valve",
    "media_player",
    "climate",
    "water_heater",
    "humidifier",
    "number",
    "input_number",
];
const WITH_OPTIONS: &[&str] =
    &["light", "fan", "media_player", "climate", "water_heater", "humidifier", "vacuum", "select", "input_select"];

pub struct Adjustment {
    property: Option<Property>,
    value: Option<Value>,
    unit: Option<Unit>,
    colour: Option<String>,
    option: Option<String>,
    /// The sentence also says to turn it on.
    turns_on: bool,
    /// Only a complaint says what to do.
    is_complaint: bool,
}

#[derive(Clone, Copy)]
enum Value {
    To(f64),
    /// A level that was said as a word. It has no meaning for a temperature.
    Level(f64),
    By(f64),
    /// A step whose length is left to us.
    Toward(Direction, Option<Size>),
}

impl Adjustment {
    /// What the clause sets, if it sets anything.
    pub fn of(clause: &Clause) -> Result<Option<Self>> {
        let change = &clause.change;
        let complaint = change.complaint.filter(|_| change.action.is_none());
        let moves_part_way = change.amount.is_some() || change.size.is_some_and(|size| size != Size::Fully);
        let of_verb = match change.action {
            Some(Said::Open) if moves_part_way || change.direction.is_some() => Some(Direction::Up),
            Some(Said::Close) if moves_part_way => Some(Direction::Down),
            _ => None,
        };
        let direction = change.direction.or(of_verb).or(complaint.map(|(_, direction)| direction));
        if direction.is_none() && !change.has_value() {
            return Ok(None);
        }
        let unclear = |reason: &str| Err(refusal::because(reason));
        let is_on = matches!(change.action, Some(Said::On | Said::Start | Said::Play));
        if change.action.is_some() && !is_on && of_verb.is_none()
            || change.activity.is_some_and(|it| it != Activity::Music)
        {
            return unclear("that has both an action and a value that does not go with it");
        }

        let value = match (change.amount, direction) {
            (Some(amount), _) if amount.is_word && amount.is_step == Some(true) => {
                return unclear("say by how many percent");
            }
            (Some(amount), _) if amount.is_word => Some(Value::Level(amount.number)),
            (Some(amount), _) if amount.is_step == Some(false) => Some(Value::To(amount.number)),
            (Some(amount), _) if amount.is_step.is_none() && change.action == Some(Said::Open) => {
                Some(Value::To(amount.number))
            }
            (Some(amount), Some(direction)) => Some(Value::By(amount.number * direction.sign())),
            (Some(amount), None) if amount.is_step.is_none() => Some(Value::To(amount.number)),
            (Some(_), None) => return unclear("that does not say whether to go up or down"),
            (None, Some(Direction::Up)) if change.size == Some(Size::Fully) => Some(Value::Level(100.0)),
            (None, Some(Direction::Down)) if change.size == Some(Size::Fully) => Some(Value::Level(1.0)),
            (None, direction) => direction.map(|direction| Value::Toward(direction, change.size)),
        };
        let unit = change.amount.and_then(|amount| amount.unit);
        let is_plain_step = matches!(value, Some(Value::Toward(..))) && !change.has_value();
        let is_it_alone = clause.naming.is_empty() && clause.naming.pronoun && is_plain_step;
        let is_about_music = change.activity.is_some() || change.action == Some(Said::Play);
        let property = change
            .property
            .or(unit.filter(|unit| *unit != Unit::Percent).map(|_| Property::Temperature))
            .or(change.colour.as_ref().map(|_| Property::Brightness))
            .or(is_about_music.then_some(Property::Volume))
            .or(of_verb.map(|_| Property::Position))
            .or(complaint.and_then(|(property, _)| property));
        let (colour, option) = (change.colour.clone(), change.option.clone());
        let (turns_on, is_complaint) = (is_on, !change.is_given());
        let mut adjustment = Self { property, value, unit, colour, option, turns_on, is_complaint };
        if adjustment.option.is_some() && (value.is_some() || adjustment.colour.is_some()) {
            return unclear("that has two values");
        }
        // With nothing said before it, "turn it up" is about what is playing.
        if is_it_alone && clause.is_first {
            adjustment.property.get_or_insert(Property::Volume);
        }
        Ok(Some(adjustment))
    }

    pub fn search(&self, naming: &Naming) -> Search<'static> {
        let only = |domains, implied| Search { domains, implied, in_place: domains };
        match self.property {
            Some(Property::Temperature) if naming.has(terms::LIGHTS) || self.unit == Some(Unit::Kelvin) => {
                only(&["light"], "lights")
            }
            Some(Property::Brightness | Property::Colour) => only(&["light"], "lights"),
            Some(Property::Volume) => only(&["media_player"], ""),
            Some(Property::Temperature) if self.is_complaint => only(&["climate"], "thermostat"),
            Some(Property::Temperature) => {
                Search { domains: &["climate", "water_heater"], ..only(&["climate"], "thermostat") }
            }
            Some(Property::Speed) => only(&["fan"], "fan"),
            Some(Property::Humidity) => only(&["humidifier"], "humidifier"),
            Some(Property::Position) => Search { domains: &["cover", "valve"], implied: "", in_place: &[] },
            None if self.option.is_some() => Search { domains: WITH_OPTIONS, implied: "", in_place: &[] },
            None if naming.words.last().is_some_and(|word| Naming::of(word).has(terms::LIGHTS)) => only(&["light"], ""),
            None if self.unit == Some(Unit::Percent) => Search { domains: LEVELLED, implied: "", in_place: &["light"] },
            None => Search { domains: LEVELLED, implied: "", in_place: &[] },
        }
    }

    pub fn action(&self, state: &State, naming: &Naming) -> Result<Action> {
        let cannot = || refusal::because(format!("it is not clear what that means for {}", state.name()));
        if let Some(option) = &self.option {
            return Ok(Action::Choose(option.strip_suffix(terms::MODE_ENDING).unwrap_or(option).to_owned()));
        }
        let mut values: Values = self.colour.iter().map(|colour| ("color", colour.clone())).collect();
        let Some(value) = self.value else { return Ok(Action::Set(values)) };
        let is_heating = matches!(state.domain(), "climate" | "water_heater");
        if self.unit == Some(Unit::Percent) && is_heating {
            return Err(cannot());
        }
        match (state.domain(), value) {
            ("light", _) if self.property == Some(Property::Temperature) => {
                values.push(("kelvin", self.kelvin(state, value).ok_or_else(cannot)?));
            }
            ("light", _) if self.property == Some(Property::Colour) => return Err(cannot()),
            ("light", Value::Toward(..) | Value::By(_)) => return Ok(brightness_step(state, value, values)),
            ("light", _) => values.push(("brightness_pct", amount(value, PERCENT_STEPS))),
            ("media_player", _) => values.push(("volume", amount(value, VOLUME_STEPS) + "%")),
            ("fan", Value::Level(level)) => values.push(("percentage", fan_level(level).to_string())),
            ("fan", _) => values.push(("percentage", amount(value, [1.0, 1.0, 2.0].map(|n| n * fan_step(state))))),
            ("cover" | "valve", _) if self.is_complaint => return Err(cannot()),
            ("cover" | "valve", Value::Toward(Direction::Up, None) | Value::Level(100.0)) => {
                return Ok(Action::verb(Verb::Open));
            }
            ("cover" | "valve", Value::Toward(Direction::Down, None) | Value::Level(1.0)) => {
                return Ok(Action::verb(Verb::Close));
            }
            ("cover" | "valve", _) => values.push(("position", amount(value, PERCENT_STEPS) + "%")),
            (_, Value::Level(_)) => return Err(cannot()),
            // To turn up the air conditioning is to make it colder to some people, and warmer to others.
            (_, Value::Toward(..) | Value::By(_)) if self.property.is_none() && naming.has(terms::COOLING) => {
                return Err(cannot());
            }
            _ if is_heating => values = self.set_point(state, value),
            ("humidifier", _) => values.push(("humidity", amount(value, VOLUME_STEPS))),
            (_, Value::To(number)) => values.push(("value", number.to_string())),
            _ => return Err(cannot()),
        }
        let needs_turning_on = self.turns_on && state.state == "off" && !matches!(state.domain(), "light" | "fan");
        Ok(if needs_turning_on { Action::Verb(Verb::On, values) } else { Action::Set(values) })
    }

    /// A warmer light has a lower colour temperature.
    fn kelvin(&self, light: &State, value: Value) -> Option<String> {
        match value {
            // A light that is off or shows a colour has no white to step from.
            Value::Toward(direction, _) if light.number("color_temp_kelvin").is_none() => {
                Some(if direction == Direction::Up { "warm white" } else { "cool white" }.into())
            }
            Value::Toward(direction, size) => Some(amount(Value::Toward(direction.opposite(), size), KELVIN_STEPS)),
            Value::To(kelvin) if self.unit.is_none_or(|unit| unit == Unit::Kelvin) => Some(kelvin.to_string()),
            _ => None,
        }
    }

    fn set_point(&self, thermostat: &State, value: Value) -> Values {
        let is_fahrenheit = thermostat.number("min_temp").is_some_and(|least| least > LEAST_FAHRENHEIT);
        let scale = match self.unit {
            Some(Unit::Celsius) => "C",
            Some(Unit::Fahrenheit) => "F",
            _ => "",
        };
        let amount = amount(value, CELSIUS_STEPS.map(|step| if is_fahrenheit { step * 2.0 } else { step })) + scale;
        let keeps_range = thermostat.number("temperature").is_none() && thermostat.number("target_temp_low").is_some();
        match value {
            Value::Toward(..) | Value::By(_) if keeps_range => vec![("low", amount.clone()), ("high", amount)],
            _ => vec![("temperature", amount)],
        }
    }
}

/// The signed length of a step; zero for a goal.
fn step(value: Value, [little, usual, much]: [f64; 3]) -> f64 {
    match value {
        Value::By(step) => step,
        Value::Toward(direction, None) => direction.sign() * usual,
        Value::Toward(direction, Some(Size::Little)) => direction.sign() * little,
        Value::Toward(direction, Some(_)) => direction.sign() * much,
        Value::To(_) | Value::Level(_) => 0.0,
    }
}

/// A value as `ha-ctl set` takes it. A step has its sign.
fn amount(value: Value, steps: [f64; 3]) -> String {
    match value {
        Value::To(number) | Value::Level(number) => number.to_string(),
        _ => format!("{:+}", step(value, steps)),
    }
}

/// Dimming never turns a light off, and never turns one on.
fn brightness_step(light: &State, value: Value, mut values: Values) -> Action {
    let step = step(value, PERCENT_STEPS);
    let now = light.number("brightness").map(|brightness| (brightness / 2.55).round());
    let brightness = match now {
        _ if light.state == "off" && step < 0.0 => return Action::Leave,
        _ if light.state == "off" => format!("{}", if matches!(value, Value::By(_)) { step } else { FIRST_BRIGHTNESS }),
        Some(now) if now + step < 1.0 => format!("{}", (now / 2.0).floor().max(1.0)),
        _ => format!("{step:+}"),
    };
    values.push(("brightness_pct", brightness));
    // A light that cannot be dimmed still comes on.
    if light.state == "off" { Action::Verb(Verb::On, values) } else { Action::Set(values) }
}

/// One of a fan's speeds, or a fifth of its range if it has many.
fn fan_step(fan: &State) -> f64 {
    fan.number("percentage_step").unwrap_or_default().floor().max(PERCENT_STEPS[1])
}

/// Most fans have three speeds, so their "high" is the highest.
fn fan_level(level: f64) -> f64 {
    if level >= 75.0 { 100.0 } else { level }
}

//! Values as people type them, made into what a service's field takes.

use kit::text::some_of;
use kit::{Error, Kind, Result};
use language::names::{closest, fold};
use language::vocabulary::look_up;
use language::vocabulary::values::{BOOLEANS, LEVELS, UNITS};
use serde_json::Value;

use super::{Given, colour};
use crate::model::property::{self, Property, number_value};
use crate::model::target;
use crate::services::Field;
use crate::{State, secrets};

/// A parameter under the name that the server knows it by: `color=red`, `color_temp=300`, `volume=40`.
pub(super) fn normalise_param(
    domain: &str,
    key: &str,
    given: &Given,
    notes: &mut Vec<String>,
) -> Result<(String, Given)> {
    let text = match given {
        Given::Text(text) | Given::Json(Value::String(text)) => text.trim().to_owned(),
        Given::Json(value) => value.to_string(),
    };
    let is_level = matches!(
        (domain, key),
        ("light", "brightness" | "level")
            | ("cover" | "valve", "position" | "tilt" | "tilt_position")
            | ("fan", "speed" | "percentage")
            | ("media_player", "volume")
    );
    // "1.0" is 100% as a fraction and 1% as a number.
    if is_level && text.contains('.') && text.parse() == Ok(1.0) {
        return Err(Kind::Usage.error(format!("{key} {text} could mean 1% or 100%")).hint("say 1% or 100%"));
    }
    let percent = if is_level { as_percent(&text) } else { level_word(&text).filter(|_| key == "brightness_pct") };
    if let Some(percent) = percent {
        return normalise_param(domain, key, &Given::Text(percent), notes);
    }
    let kelvin = |kelvin: f64| ("color_temp_kelvin".to_owned(), Given::Json(number_value(kelvin.round())));
    Ok(match (domain, key, colour::white(&text)) {
        ("light", "color_temp" | "kelvin" | "color_temp_kelvin" | "color" | "colour" | "color_name", Some(white)) => {
            kelvin(white)
        }
        ("light", "color_temp", None) => {
            let figure = number(text.trim_end_matches(char::is_alphabetic)).filter(|figure| *figure > 0.0);
            let figure =
                figure.ok_or_else(|| expected("mireds, kelvin or a white such as \"warm white\"").about(key))?;
            let meant = if figure < colour::LEAST_KELVIN { (1e6 / figure).round() } else { figure };
            notes.push(format!("color_temp={text} is read as {meant} K"));
            kelvin(meant)
        }
        ("light", "kelvin", _) => ("color_temp_kelvin".into(), given.clone()),
        ("light", "color" | "colour" | "color_name" | "rgb", _) => ("rgb_color".into(), Given::Text(text)),
        ("light", "brightness", _) if text.ends_with('%') => ("brightness_pct".into(), Given::Text(text)),
        ("media_player", "volume", _) if !text.starts_with('+') && number(&text).is_some_and(|level| level > 100.0) => {
            return Err(Kind::Usage.error(format!("the volume goes from 0 to 100, not {text}")));
        }
        ("media_player", "volume", _) => {
            ("volume_level".into(), Given::Text(if text.ends_with('%') { text } else { text + "%" }))
        }
        _ => (key.to_owned(), given.clone()),
    })
}

/// The percentage that a word such as `half` stands for.
pub(super) fn level_word(text: &str) -> Option<String> {
    let percent = look_up(LEVELS, &text.trim().to_lowercase())?;
    Some(format!("{percent}%"))
}

/// The percentage that a word, or a fraction strictly between 0 and 1, stands for. A step keeps its sign.
fn as_percent(text: &str) -> Option<String> {
    let fraction = number(text).filter(|number| *number != 0.0 && number.abs() < 1.0 && !text.ends_with('%'));
    let sign = if text.starts_with('+') { "+" } else { "" };
    fraction.map(|fraction| format!("{sign}{}%", (fraction * 1e8).round() / 1e6)).or_else(|| level_word(text))
}

/// A value in the type of its field, and within the limits of the entity that it is for.
pub(super) fn typed(key: &str, given: &Given, field: Option<&Field>, entity: Option<&State>) -> Result<Value> {
    let property = entity.and_then(|entity| Some((property::for_field(entity.domain(), key)?, entity)));
    let is_duration = field.and_then(Field::kind) == Some("duration")
        || key == "duration" && entity.is_some_and(|entity| entity.domain() == "timer");
    let value = match (property, given) {
        (Some((property, entity)), _) if property.is_numeric() => amount(property, given, entity),
        (Some((Property { kind: property::Kind::Choice(list), .. }, entity)), Given::Text(text)) => {
            choice(text, &entity.list(list).collect::<Vec<_>>(), true).map_err(|error| error.about(&entity.entity_id))
        }
        (_, Given::Json(value)) => Ok(value.clone()),
        (_, Given::Text(text)) if secrets::is_secret(key) => Ok(text.as_str().into()),
        (_, Given::Text(text)) if is_duration && text.trim().ends_with(char::is_alphabetic) => duration(text),
        (_, Given::Text(text)) => by_field(text, given, field),
    };
    value.map_err(|error| error.about(key))
}

fn by_field(text: &str, given: &Given, field: Option<&Field>) -> Result<Value> {
    let Some((field, kind)) = field.and_then(|field| Some((field, field.kind()?))) else {
        return guess_type(text, given);
    };
    if field.detail("multiple") == Some(&Value::Bool(true)) && kind != "object" {
        // A comma in free text is no separator.
        let value =
            if kind == "text" { given.structured().unwrap_or_else(|_| text.into()) } else { given.structured()? };
        return Ok(if value.is_array() || kind == "text" { value } else { target::items(&value).into() });
    }
    match kind {
        "number" | "color_temp" => number(text).map(number_value).ok_or_else(|| expected("a number")),
        "boolean" => boolean(text).map(Value::Bool).ok_or_else(|| expected("true or false")),
        "select" => choice(text, &field.options(), field.detail("custom_value") != Some(&Value::Bool(true))),
        "color_rgb" => numbers(text)
            .or_else(|| colour::rgb(text).map(|rgb| rgb.to_vec().into()))
            .ok_or_else(|| expected("a colour's name, #rrggbb or r,g,b").candidates(closest(text, colour::names()))),
        "object" => numbers(text).map_or_else(|| guess_type(text, given), Ok),
        "constant" | "duration" | "media" | "location" | "target" => guess_type(text, given),
        _ => Ok(text.into()),
    }
}

/// A length of time with units, such as `10m` or `-1h30m`, in the form that a duration selector gives.
fn duration(text: &str) -> Result<Value> {
    let text = text.trim();
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let length = kit::text::parse_duration(text.trim_start_matches(['+', '-']));
    let total = length.map_err(|message| Kind::Usage.error(message))?.as_secs_f64();
    let parts =
        [("hours", (total / 3600.0).floor()), ("minutes", (total / 60.0).floor() % 60.0), ("seconds", total % 60.0)];
    Ok(parts.into_iter().map(|(unit, count)| (unit, number_value(sign * count))).collect())
}

/// For a field of no declared type. What would not be written back the same, such as `007`, stays text.
fn guess_type(text: &str, given: &Given) -> Result<Value> {
    match serde_json::from_str::<Value>(text) {
        Ok(value @ (Value::Bool(_) | Value::Number(_))) if value.to_string().as_str() == text => Ok(value),
        _ if text.trim_start().starts_with("{{") => Ok(text.into()),
        _ => given.structured(),
    }
}

/// A number, perhaps with a decimal comma or a unit.
pub(super) fn number(text: &str) -> Option<f64> {
    let lower = text.trim().to_lowercase();
    let bare = UNITS.iter().find_map(|unit| lower.strip_suffix(unit));
    let bare = bare.unwrap_or(&lower).trim();
    // "1,000" is a thousand to some and one to others.
    let is_ambiguous = bare.split_once(',').is_some_and(|(_, decimals)| decimals.len() == 3);
    bare.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite() && !is_ambiguous)
}

/// Two or more numbers with commas between, in brackets or not.
fn numbers(text: &str) -> Option<Value> {
    let items = text.trim().trim_matches(['[', ']', '(', ')']).split(',');
    let all: Vec<_> = items
        .map(|item| item.trim().parse().ok().filter(|n: &f64| n.is_finite()).map(number_value))
        .collect::<Option<_>>()?;
    (all.len() > 1).then(|| all.into())
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    look_up(BOOLEANS, &text.trim().to_lowercase())
}

fn choice(text: &str, options: &[&str], only_these: bool) -> Result<Value> {
    let alike: Vec<_> = options.iter().filter(|option| fold(option) == fold(text)).collect();
    match alike[..] {
        [option] => Ok((*option).into()),
        _ if options.contains(&text) || options.is_empty() || !only_these => Ok(text.into()),
        _ => {
            Err(expected(&format!("one of {}", some_of(options, 12)))
                .candidates(closest(text, options.iter().copied())))
        }
    }
}

/// A number for a property. `+10` is a step up from the present value; so is `-10` down, where it cannot be a value.
fn amount(property: &Property, given: &Given, entity: &State) -> Result<Value> {
    let (least, most) = property.limits(entity);
    let (text, may_step) = match given {
        Given::Text(text) => (text.trim().to_owned(), true),
        Given::Json(value) => (value.as_str().map_or_else(|| value.to_string(), str::to_owned), false),
    };
    let mut value = number(&text).ok_or_else(|| expected("a number"))?;
    if text.ends_with('%') && matches!(property.kind, property::Kind::Scale { .. }) {
        value *= most / 100.0;
    }
    let is_step = may_step && (text.starts_with('+') || text.starts_with('-') && least >= 0.0);
    if let Some(unit) = text.to_uppercase().chars().last().filter(|unit| "CF".contains(*unit)) {
        // Thermostats in Celsius end below 45; those in Fahrenheit never do.
        let guessed = (entity.domain() == "climate").then_some(if most > 45.0 { "°F" } else { "°C" });
        let own = entity.text("temperature_unit").or(entity.unit()).or(guessed);
        if let Some(own) = own.filter(|own| !own.ends_with(unit)) {
            return Err(Kind::Usage.error(format!("{} counts in {own}", entity.entity_id)));
        }
    }
    if is_step {
        let is_dark = entity.state == "off"
            && matches!(property.kind, property::Kind::Scale { .. })
            && property.domain != "media_player";
        let now = if is_dark { Some(0.0) } else { property.read(entity).and_then(|now| now.as_f64()) };
        let now = now.ok_or_else(|| Kind::Usage.error(format!("{} shows no value to step from", entity.entity_id)))?;
        value = (now + value).max(least).min(most);
    }
    // A white beyond a bulb's range is met with its nearest, which the result shows.
    if property.field == "color_temp_kelvin" && (colour::LEAST_KELVIN..=20_000.0).contains(&value) {
        value = value.max(least).min(most);
    }
    // The server rounds down to its 255 steps, and would turn off a light that was asked to be very dim.
    if property.shown_as() == "brightness" && value > 0.0 {
        value = value.max(most / 255.0);
    }
    if value < least || value > most {
        return Err(Kind::Usage.error(format!("{} takes {least} to {most}, not {text}", entity.entity_id)));
    }
    Ok(number_value((value * 1e9).round() / 1e9))
}

fn expected(what: &str) -> Error {
    Kind::Usage.error(format!("expected {what}"))
}

/// Whether a parameter is relative to an entity's present value.
pub(super) fn asks_for_step(key: &str, given: &Given) -> bool {
    key.starts_with("brightness_step") || matches!(given, Given::Text(text) if is_step(text))
}

pub(super) fn is_step(text: &str) -> bool {
    text.trim_start().starts_with(['+', '-']) && number(text).is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn read(entity: &State, pair: &str, selector: Value) -> Result<(String, Value)> {
        let (key, text) = pair.split_once('=').unwrap();
        let field: Field = serde_json::from_value(json!({"selector": selector})).unwrap();
        let (key, given) = normalise_param(entity.domain(), key, &Given::Text(text.into()), &mut Vec::new())?;
        typed(&key, &given, Some(&field), Some(entity)).map(|value| (key, value))
    }

    fn lamp() -> State {
        let attributes = json!({"brightness": 128, "min_color_temp_kelvin": 2000, "max_color_temp_kelvin": 6500});
        State::sample("light.lamp", "on", attributes)
    }

    #[test]
    fn values_as_people_type_them() {
        let heater = State::sample(
            "climate.hall",
            "heat",
            json!({"temperature": 20, "min_temp": 7, "max_temp": 35, "hvac_modes": ["heat_cool"]}),
        );
        let player = State::sample("media_player.den", "on", json!({"volume_level": 0.95}));
        let offset = State::sample("number.offset", "2", json!({"min": -9, "max": 9}));
        for (entity, pair, key, value) in [
            (&lamp(), "brightness=50%", "brightness_pct", json!(50)),
            (&lamp(), "brightness=0.5", "brightness_pct", json!(50)),
            (&lamp(), "brightness=+0,1", "brightness_pct", json!(60)),
            (&lamp(), "brightness=0", "brightness", json!(0)),
            (&lamp(), "brightness=0.1%", "brightness_pct", json!(0.392156863)),
            (&lamp(), "brightness=Max", "brightness_pct", json!(100)),
            (&player, "volume=0.07", "volume_level", json!(0.07)),
            (&player, "volume=half", "volume_level", json!(0.5)),
            (&lamp(), "brightness_pct=+10", "brightness_pct", json!(60)),
            (&lamp(), "brightness_pct=-70", "brightness_pct", json!(0)),
            (&lamp(), "color_temp=300", "color_temp_kelvin", json!(3333)),
            (&lamp(), "color_temp=3000", "color_temp_kelvin", json!(3000)),
            (&lamp(), "color=warm white", "color_temp_kelvin", json!(2700)),
            (&lamp(), "kelvin=9000", "color_temp_kelvin", json!(6500)),
            (&lamp(), "color=red", "rgb_color", json!([255, 0, 0])),
            (&lamp(), "rgb_color=0, 9,255", "rgb_color", json!([0, 9, 255])),
            (&heater, "temperature=21,5°C", "temperature", json!(21.5)),
            (&heater, "temperature=-2", "temperature", json!(18)),
            (&heater, "hvac_mode=Heat Cool", "hvac_mode", json!("heat_cool")),
            (&player, "volume=7", "volume_level", json!(0.07)),
            (&player, "volume=+10", "volume_level", json!(1)),
            (&offset, "value=-5", "value", json!(-5)),
        ] {
            assert_eq!(read(entity, pair, json!({"color_rgb": {}})), Ok((key.into(), value)), "{pair}");
        }
        for (entity, pair) in [
            (&lamp(), "brightness=300"),
            (&lamp(), "brightness_pct=NaN"),
            (&lamp(), "color_temp=0"),
            (&lamp(), "color_temp_kelvin=300"),
            (&lamp(), "color=bed"),
            (&heater, "temperature=99"),
            (&heater, "temperature=30F"),
            (&heater, "hvac_mode=dry"),
            (&player, "volume_level=50"),
            (&offset, "value=1,000"),
        ] {
            assert_eq!(read(entity, pair, json!({"color_rgb": {}})).unwrap_err().kind, Kind::Usage, "{pair}");
        }
    }

    #[test]
    fn the_field_decides_the_type_and_not_the_looks() {
        for (pair, selector, value) in [
            ("message=42", json!({"text": {}}), json!("42")),
            ("message=[true]", json!({"text": {}}), json!("[true]")),
            ("code=0012", Value::Null, json!("0012")),
            ("zip=007", Value::Null, json!("007")),
            ("dim=true", Value::Null, json!(true)),
            ("duration=1h10m", json!({"duration": {}}), json!({"hours": 1, "minutes": 10, "seconds": 0})),
            ("duration=-90s", json!({"duration": {}}), json!({"hours": 0, "minutes": -1, "seconds": -30})),
            ("duration=00:10:00", json!({"duration": {}}), json!("00:10:00")),
            ("cache=off", json!({"boolean": {}}), json!(false)),
            ("members=a.b, a.c", json!({"entity": {"multiple": true}}), json!(["a.b", "a.c"])),
        ] {
            assert_eq!(read(&lamp(), pair, selector).unwrap().1, value, "{pair}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_a_brightness_in_range_or_an_error(text in "[-+0-9.,%eé ]{0,8}") {
            if let Ok((_, value)) = read(&lamp(), &format!("brightness_pct={text}"), Value::Null) {
                prop_assert!((0.0..=100.0).contains(&value.as_f64().unwrap()));
            }
        }

        #[test]
        fn a_text_field_gets_its_text_unchanged(text in "\\PC{0,20}") {
            prop_assert_eq!(read(&lamp(), &format!("message={text}"), json!({"text": {}})).unwrap().1, json!(text));
        }
    }
}

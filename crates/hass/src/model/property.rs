//! The things that can be set on an entity: by which service, within which limits, and where they show.
//!
//! `set` finds its service here, values get their limits, and verification learns what to look at.

use serde_json::Value;

use crate::State;

/// One settable property.
#[derive(Debug)]
pub(crate) struct Property {
    pub domain: &'static str,
    pub service: &'static str,
    /// The service's field.
    pub field: &'static str,
    /// Other names that `set` takes for it.
    pub aliases: &'static [&'static str],
    /// The attribute that shows it; empty for the state itself.
    shows_in: &'static str,
    pub kind: Kind,
}

/// The values that a property takes.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    /// A number from 0 to `max`, which shows as one from 0 to `shown_max`.
    Scale {
        max: f64,
        shown_max: f64,
    },
    /// A number between the values of two attributes.
    Bounded {
        min: &'static str,
        max: &'static str,
    },
    /// One of the texts in an attribute.
    Choice(&'static str),
    Colour,
    /// A date, a time of day, or both.
    Moment,
    /// Anything else, which shows as it was sent.
    Plain,
}

const PERCENT: Kind = Kind::Scale { max: 100.0, shown_max: 100.0 };
const TEMPERATURE: Kind = Kind::Bounded { min: "min_temp", max: "max_temp" };
const HUMIDITY: Kind = Kind::Bounded { min: "min_humidity", max: "max_humidity" };
const NUMBER: Kind = Kind::Bounded { min: "min", max: "max" };
const KELVIN: Kind = Kind::Bounded { min: "min_color_temp_kelvin", max: "max_color_temp_kelvin" };

const fn property(
    domain: &'static str,
    service: &'static str,
    field: &'static str,
    aliases: &'static [&'static str],
    shows_in: &'static str,
    kind: Kind,
) -> Property {
    Property { domain, service, field, aliases, shows_in, kind }
}

/// Within a domain, a bare value (`set thermostat 21`) goes to the first property that fits it.
#[rustfmt::skip]
pub(crate) const PROPERTIES: &[Property] = &[
    property("light", "turn_on", "brightness_pct", &["level"], "brightness", Kind::Scale { max: 100.0, shown_max: 255.0 }),
    property("light", "turn_on", "brightness", &[], "brightness", Kind::Scale { max: 255.0, shown_max: 255.0 }),
    property("light", "turn_on", "color_temp_kelvin", &["color_temp", "kelvin"], "color_temp_kelvin", KELVIN),
    property("light", "turn_on", "rgb_color", &["color", "colour", "color_name", "rgb"], "hs_color", Kind::Colour),
    property("light", "turn_on", "hs_color", &[], "hs_color", Kind::Colour),
    property("light", "turn_on", "effect", &[], "effect", Kind::Choice("effect_list")),
    property("climate", "set_temperature", "temperature", &["temp", "target_temperature"], "temperature", TEMPERATURE),
    property("climate", "set_temperature", "target_temp_low", &["low"], "target_temp_low", TEMPERATURE),
    property("climate", "set_temperature", "target_temp_high", &["high"], "target_temp_high", TEMPERATURE),
    property("climate", "set_hvac_mode", "hvac_mode", &["mode"], "", Kind::Choice("hvac_modes")),
    property("climate", "set_preset_mode", "preset_mode", &["preset"], "preset_mode", Kind::Choice("preset_modes")),
    property("climate", "set_fan_mode", "fan_mode", &["fan"], "fan_mode", Kind::Choice("fan_modes")),
    property("climate", "set_swing_mode", "swing_mode", &["swing"], "swing_mode", Kind::Choice("swing_modes")),
    property("climate", "set_humidity", "humidity", &[], "humidity", HUMIDITY),
    property("water_heater", "set_temperature", "temperature", &["temp"], "temperature", TEMPERATURE),
    property("water_heater", "set_operation_mode", "operation_mode", &["mode"], "", Kind::Choice("operation_list")),
    property("humidifier", "set_humidity", "humidity", &[], "humidity", HUMIDITY),
    property("humidifier", "set_mode", "mode", &[], "mode", Kind::Choice("available_modes")),
    property("cover", "set_cover_position", "position", &[], "current_position", PERCENT),
    property("cover", "set_cover_tilt_position", "tilt_position", &["tilt"], "current_tilt_position", PERCENT),
    property("valve", "set_valve_position", "position", &[], "current_position", PERCENT),
    property("fan", "set_percentage", "percentage", &["speed"], "percentage", PERCENT),
    property("fan", "set_preset_mode", "preset_mode", &["preset", "mode"], "preset_mode", Kind::Choice("preset_modes")),
    property("fan", "oscillate", "oscillating", &["oscillate"], "oscillating", Kind::Plain),
    property("fan", "set_direction", "direction", &[], "direction", Kind::Plain),
    property("media_player", "volume_set", "volume_level", &["volume"], "volume_level", Kind::Scale { max: 1.0, shown_max: 1.0 }),
    property("media_player", "select_source", "source", &[], "source", Kind::Choice("source_list")),
    property("media_player", "select_sound_mode", "sound_mode", &[], "sound_mode", Kind::Choice("sound_mode_list")),
    property("media_player", "volume_mute", "is_volume_muted", &["mute", "muted"], "is_volume_muted", Kind::Plain),
    property("media_player", "shuffle_set", "shuffle", &[], "shuffle", Kind::Plain),
    property("media_player", "repeat_set", "repeat", &[], "repeat", Kind::Plain),
    property("vacuum", "set_fan_speed", "fan_speed", &["speed"], "fan_speed", Kind::Choice("fan_speed_list")),
    property("number", "set_value", "value", &[], "", NUMBER),
    property("input_number", "set_value", "value", &[], "", NUMBER),
    property("counter", "set_value", "value", &[], "", Kind::Bounded { min: "minimum", max: "maximum" }),
    property("select", "select_option", "option", &["value"], "", Kind::Choice("options")),
    property("input_select", "select_option", "option", &["value"], "", Kind::Choice("options")),
    property("text", "set_value", "value", &[], "", Kind::Plain),
    property("input_text", "set_value", "value", &[], "", Kind::Plain),
    property("time", "set_value", "time", &["value"], "", Kind::Moment),
    property("date", "set_value", "date", &["value"], "", Kind::Moment),
    property("datetime", "set_value", "datetime", &["value"], "", Kind::Moment),
    property("input_datetime", "set_datetime", "datetime", &[], "", Kind::Moment),
    property("input_datetime", "set_datetime", "date", &[], "", Kind::Moment),
    property("input_datetime", "set_datetime", "time", &[], "", Kind::Moment),
];

/// The properties of a domain.
pub(crate) fn settable(domain: &str) -> impl Iterator<Item = &'static Property> {
    PROPERTIES.iter().filter(move |property| property.domain == domain)
}

/// The properties of a domain that a scene can turn too, and so `undo`.
pub(crate) fn of(domain: &str) -> impl Iterator<Item = &'static Property> {
    settable(domain).filter(|property| !matches!(property.domain, "time" | "date" | "datetime"))
}

/// The property that a field of a domain's services turns.
pub(crate) fn for_field(domain: &str, field: &str) -> Option<&'static Property> {
    settable(domain).find(|property| property.field == field)
}

impl Property {
    pub fn is_called(&self, name: &str) -> bool {
        self.field == name || self.aliases.contains(&name)
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Scale { .. } | Kind::Bounded { .. })
    }

    /// The attribute that shows it, or `state`.
    pub fn shown_as(&self) -> &'static str {
        if self.shows_in.is_empty() { "state" } else { self.shows_in }
    }

    /// Its present value, in the units of its field; `None` if the entity does not show it at all.
    pub fn read(&self, state: &State) -> Option<Value> {
        if self.shows_in.is_empty() {
            let number = state.state.parse::<f64>().ok().filter(|_| self.is_numeric());
            return (!state.holds_password()).then(|| number.map_or_else(|| state.state.as_str().into(), number_value));
        }
        let shown = state.attributes.get(self.shows_in)?;
        Some(match (self.kind, shown.as_f64()) {
            (Kind::Scale { max, shown_max }, Some(n)) if max != shown_max => {
                number_value((n * max / shown_max).round())
            }
            _ => shown.clone(),
        })
    }

    /// A value of its field, in the units of its attribute.
    pub fn shown_value(&self, value: Value) -> Value {
        match (self.kind, value.as_f64()) {
            (Kind::Scale { max, shown_max }, Some(n)) if max != shown_max => {
                number_value((n * shown_max / max).round())
            }
            _ => value,
        }
    }

    /// The least and the greatest value that it takes on this entity.
    pub fn limits(&self, state: &State) -> (f64, f64) {
        match self.kind {
            Kind::Scale { max, .. } => (0.0, max),
            Kind::Bounded { min, max } => {
                (state.number(min).unwrap_or(f64::MIN), state.number(max).unwrap_or(f64::MAX))
            }
            _ => (f64::MIN, f64::MAX),
        }
    }

    /// How far from `wanted` a device may land by rounding to its own steps.
    pub fn tolerance(&self, state: &State, wanted: f64) -> f64 {
        let step = |attribute: &str, usual: f64| state.number(attribute).unwrap_or(usual);
        match self.field {
            // Bulbs count in whole mireds.
            "color_temp_kelvin" => wanted * wanted / 1e6 + 1.0,
            "brightness" => 3.0,
            "volume_level" => 0.011,
            // A fan goes up to its next speed.
            "percentage" => (step("percentage_step", 1.0) - 0.5).max(1.0),
            "humidity" => step("target_humidity_step", 1.0) / 2.0,
            "value" => step("step", 0.0) / 2.0 + 1e-9,
            // Without a step, the server shows whole degrees Fahrenheit and at worst half degrees Celsius.
            _ if self.field.contains("temp") => step("target_temp_step", if wanted > 45.0 { 1.0 } else { 0.5 }) / 2.0,
            _ => 1.0,
        }
    }

    /// How far from the wanted value a device may land if it has coarser steps than it declares, such as a television
    /// with 15 volume levels or a thermostat with whole degrees. This excuses only a device that was seen to move.
    pub fn coarse_rounding(&self) -> f64 {
        match self.field {
            "volume_level" => 0.035,
            "temperature" | "target_temp_low" | "target_temp_high" => 0.5,
            _ => 0.0,
        }
    }

    /// Whether a device that still shows `shown` would show the same after it has obeyed a call for `wanted`.
    pub fn is_at_nearest_step(&self, state: &State, wanted: f64, shown: f64) -> bool {
        let gap = (wanted - shown).abs();
        match self.field {
            "percentage" => {
                let step = state.number("percentage_step").unwrap_or(1.0).max(1.0);
                let next_speed = (wanted / step).ceil() * step;
                // A third is shown as 33, and two thirds as 66 or 67.
                (next_speed - shown).abs() < 1.0 || step > 1.0 && gap <= 1.0
            }
            // A dimmer with about 100 levels of its own comes back within one of the server's 255.
            "brightness_pct" => {
                let level = (wanted * 255.0 / 100.0).round();
                gap <= 0.5 || state.number("brightness").is_some_and(|brightness| (brightness - level).abs() <= 1.0)
            }
            "volume_level" => gap <= self.tolerance(state, wanted) / 2.0,
            _ => gap <= self.tolerance(state, wanted),
        }
    }
}

/// A number as JSON, without a fraction if it has none: many fields take only integers.
pub(crate) fn number_value(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
}

//! Lights. One that is asked for what it cannot do turns on and drops the rest in silence.

use serde_json::{Value, json};

use super::colour::Colour;
use crate::json::{Fields, Map};
use crate::model::{Entity, Patch};

const COLOUR_MODES: [&str; 5] = ["hs", "rgb", "rgbw", "rgbww", "xy"];
const COLOUR_FIELDS: [&str; 7] =
    ["color_name", "color_temp_kelvin", "hs_color", "rgb_color", "rgbw_color", "rgbww_color", "xy_color"];

pub fn turn_on(light: &Entity, data: &Map) -> Patch {
    let mut patch = Patch::state("on").with_all(colour_change(light, data).attributes);
    if light.memory.contains_key("effect_list") {
        patch = patch.with_all(data.pick(&["effect"]));
    }
    match brightness(light, data) {
        Some(0) => Patch::state("off"),
        Some(level) => patch.with("brightness", level),
        None => patch,
    }
}

fn brightness(light: &Entity, data: &Map) -> Option<u8> {
    let now = if light.is_on() { light.memory.number("brightness").unwrap_or(255.0) } else { 0.0 };
    let of_percent = |percent: f64| percent * 255.0 / 100.0;
    let level = data
        .number("brightness")
        .or(data.number("brightness_pct").map(of_percent))
        .or(data.number("brightness_step").map(|step| now + step))
        .or(data.number("brightness_step_pct").map(|step| of_percent((now / 2.55).round() + step)))?;
    Some(level.round_ties_even() as u8)
}

/// The colour asked for, in a mode that the light has.
fn colour_change(light: &Entity, data: &Map) -> Patch {
    let modes = light.memory.texts("supported_color_modes");
    let in_mode = |mode: &str| Patch::attribute("color_mode", mode);
    let asked = COLOUR_FIELDS.into_iter().find_map(|key| Some((key, Colour::read(data, key)?)));
    let Some((key, colour)) = asked else { return Patch::default() };
    if let Some(mode) = modes.iter().find(|mode| field_of(mode) == key) {
        return in_mode(mode).with_all(data.pick(&[key]));
    }
    let Some(mode) = modes.iter().find(|mode| COLOUR_MODES.contains(mode)) else {
        return Patch::default();
    };
    let [red, green, blue] = colour.rgb();
    let converted = match *mode {
        "hs" => json!([colour.0, colour.1]),
        "xy" => json!(colour.xy()),
        "rgbw" => json!([red, green, blue, 0]),
        "rgbww" => json!([red, green, blue, 0, 0]),
        _ => json!([red, green, blue]),
    };
    in_mode(mode).with(&field_of(mode), converted)
}

/// The attribute that holds the colour in this mode.
fn field_of(mode: &str) -> String {
    if mode == "color_temp" { "color_temp_kelvin".into() } else { format!("{mode}_color") }
}

/// Shows every attribute that the light's modes call for: null when off, else derived from its mode.
pub fn show(light: &Entity, shown: &mut Map) {
    let modes = light.memory.texts("supported_color_modes");
    let mode = light.memory.text("color_mode").or(modes.first().copied()).unwrap_or("onoff");
    let mut current = Map::new();
    current.insert("color_mode".into(), json!(mode));
    if light.memory.contains_key("effect_list") {
        current.insert("effect".into(), json!(light.memory.field("effect")));
    }
    shown.shift_remove("brightness");
    if modes.iter().any(|mode| *mode != "onoff") {
        let level = light.memory.field("brightness").cloned();
        current.insert("brightness".into(), level.unwrap_or(json!(255)));
    }
    let is_coloured = |mode: &&&str| **mode == "color_temp" || COLOUR_MODES.contains(mode);
    current.extend(modes.iter().filter(is_coloured).map(|mode| (field_of(mode), Value::Null)));
    if is_coloured(&&mode) {
        let key = field_of(mode);
        let warm_white = (mode == "color_temp").then_some(json!(2700));
        current.insert(key.clone(), json!(light.memory.field(&key).or(warm_white.as_ref())));
        let colour = Colour::read(&current, &key).unwrap_or(Colour(0.0, 0.0));
        let forms = [json!([colour.0, colour.1]), json!(colour.rgb()), json!(colour.xy())];
        for (form, value) in ["hs_color", "rgb_color", "xy_color"].into_iter().zip(forms) {
            if current.field(form).is_none() {
                current.insert(form.into(), value);
            }
        }
    }
    if !light.is_on() {
        current.values_mut().for_each(|value| *value = Value::Null);
    }
    shown.extend(current);
    shown.entry("supported_features").or_insert(json!(0));
}

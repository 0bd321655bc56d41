//! Colours and shades of white as people name them.

use serde_json::Value;

/// Whites by their usual names on a bulb's box, in kelvin.
const WHITES: [(&str, u32); 10] = [
    ("candle", 2000),
    ("candlelight", 2000),
    ("warm", 2700),
    ("warmwhite", 2700),
    ("softwhite", 3000),
    ("neutral", 4000),
    ("neutralwhite", 4000),
    ("cool", 5000),
    ("coolwhite", 5000),
    ("daylight", 6500),
];

/// No light is as warm as this in kelvin, or as warm as this in mireds: so a number tells its own unit.
pub(crate) const LEAST_KELVIN: f64 = 1000.0;

fn squeezed(text: &str) -> String {
    text.to_lowercase().replace([' ', '_', '-'], "")
}

/// The kelvin of a named white, or of a figure that says `K`.
pub(crate) fn white(text: &str) -> Option<f64> {
    let text = squeezed(text).replace("cold", "cool");
    let named = WHITES.iter().find(|(name, _)| *name == text).map(|(_, kelvin)| f64::from(*kelvin));
    named.or_else(|| {
        text.strip_suffix('k').or(text.strip_suffix("kelvin"))?.parse().ok().filter(|k: &f64| k.is_finite())
    })
}

/// The red, green and blue of a CSS colour name, `#rrggbb` or `rgb(...)`.
pub(crate) fn rgb(text: &str) -> Option<[u8; 3]> {
    let name = squeezed(text);
    // The parser takes hex without its `#`, and so would take "bed" and "123" for colours.
    let is_bare_hex = name.chars().all(|c| c.is_ascii_hexdigit());
    if is_bare_hex && (name.len() != 6 || name.chars().all(|c| c.is_ascii_alphabetic() && c != 'f')) {
        return None;
    }
    let [red, green, blue, alpha] =
        csscolorparser::parse(text).or_else(|_| csscolorparser::parse(&name)).ok()?.to_rgba8();
    (alpha == u8::MAX).then_some([red, green, blue])
}

/// The names of all colours, for suggestions.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str()).chain(WHITES.iter().map(|(name, _)| *name))
}

/// Hue in degrees and saturation in percent, of `[hue, saturation]` or `[red, green, blue]`.
pub(crate) fn hue_and_saturation(colour: &Value) -> Option<(f64, f64)> {
    match colour.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?[..] {
        [hue, saturation] => Some((hue, saturation)),
        [red, green, blue] => {
            let [hue, saturation, ..] =
                csscolorparser::Color::from_rgba8(red as u8, green as u8, blue as u8, 255).to_hsva();
            Some((if hue.is_nan() { 0.0 } else { hue.into() }, f64::from(saturation) * 100.0))
        }
        _ => None,
    }
}

/// Whether a light can show colours, and not only whites.
pub(crate) fn is_shown_by(light: &crate::State) -> bool {
    light.list("supported_color_modes").any(|mode| matches!(mode, "hs" | "xy" | "rgb" | "rgbw" | "rgbww"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_as_people_name_them() {
        assert_eq!(rgb("Light Blue"), Some([173, 216, 230]));
        assert_eq!([rgb("#f00"), rgb("ff0000"), rgb("RED")], [Some([255, 0, 0]); 3]);
        assert_eq!([rgb("bed"), rgb("123"), rgb("decade"), rgb("transparent"), rgb("")], [None; 5]);
        assert_eq!(
            [white("Warm White"), white("2700 K"), white("2700"), white("pink")],
            [Some(2700.0), Some(2700.0), None, None]
        );
    }
}

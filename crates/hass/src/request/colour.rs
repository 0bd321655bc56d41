//! Colours and shades of white as people name them.

use language::vocabulary::values::{KELVIN, WHITE_SYNONYMS, WHITES};
use serde_json::Value;

/// Real lights are above this number in kelvin and below it in mireds, so a number shows which unit it has.
pub(crate) const LEAST_KELVIN: f64 = 1000.0;

fn without_separators(text: &str) -> String {
    text.to_lowercase().replace([' ', '_', '-'], "")
}

/// The kelvin of a named white, or of a figure that says `K`.
pub(crate) fn white(text: &str) -> Option<f64> {
    let text = WHITE_SYNONYMS.iter().fold(without_separators(text), |text, (word, usual)| text.replace(word, usual));
    let named = WHITES.iter().find(|(name, _)| *name == text).map(|(_, kelvin)| f64::from(*kelvin));
    named.or_else(|| {
        KELVIN.iter().find_map(|unit| text.strip_suffix(unit))?.parse().ok().filter(|k: &f64| k.is_finite())
    })
}

/// The red, green and blue of a CSS colour name, `#rrggbb` or `rgb(...)`.
pub(crate) fn rgb(text: &str) -> Option<[u8; 3]> {
    let name = without_separators(text);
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

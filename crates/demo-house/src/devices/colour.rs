//! Conversions between the forms of a light's colour. Only RGB and hue-saturation are exact.

use csscolorparser::Color;

use crate::json::{Fields, Map, number};

/// Hue in degrees, saturation in percent.
#[derive(Clone, Copy)]
pub struct Colour(pub f64, pub f64);

impl Colour {
    /// The colour that these fields or attributes give under `key`.
    pub fn read(fields: &Map, key: &str) -> Option<Self> {
        let numbers: Vec<_> = fields.list(key).iter().filter_map(number).collect();
        Some(match (key, &numbers[..]) {
            ("hs_color", &[hue, saturation]) => Self(hue, saturation),
            ("color_temp_kelvin", &[kelvin]) => Self::of_kelvin(kelvin),
            ("xy_color", &[x, y]) => {
                let z = 1.0 - x - y;
                let red = 1.66 * x - 0.35 * y - 0.26 * z;
                let green = -0.71 * x + 1.66 * y + 0.04 * z;
                Self::of_rgb([red, green, 0.05 * x - 0.12 * y + 1.01 * z])
            }
            ("color_name", _) => {
                let named = csscolorparser::parse(&fields.text(key)?.replace(' ', ""));
                let [red, green, blue, _] = named.map_or([255; 4], |colour| colour.to_rgba8());
                Self::of_rgb([red, green, blue].map(f64::from))
            }
            (_, [red, green, blue, whites @ ..]) => {
                let white = whites.iter().sum::<f64>() / whites.len().max(1) as f64;
                Self::of_rgb([red + white, green + white, blue + white])
            }
            _ => return None,
        })
    }

    fn of_rgb(channels: [f64; 3]) -> Self {
        let brightest = channels.into_iter().fold(f64::EPSILON, f64::max);
        let [red, green, blue] = channels.map(|channel| (channel.max(0.0) / brightest) as f32);
        let [hue, saturation, ..] = Color::new(red, green, blue, 1.0).to_hsva().map(f64::from);
        Self(rounded(hue), rounded(saturation * 100.0))
    }

    /// From deep orange at 2000 K to white at 6500 K.
    fn of_kelvin(kelvin: f64) -> Self {
        Self(28.0, rounded(((6500.0 - kelvin) / 48.0).clamp(0.0, 100.0)))
    }

    pub fn rgb(self) -> [u8; 3] {
        let colour = Color::from_hsva(self.0 as f32, self.1 as f32 / 100.0, 1.0, 1.0);
        let [red, green, blue, _] = colour.to_rgba8();
        [red, green, blue]
    }

    pub fn xy(self) -> [f64; 2] {
        let [red, green, blue] = self.rgb().map(|channel| (f64::from(channel) / 255.0).powf(2.2));
        let x = 0.6645 * red + 0.1543 * green + 0.1620 * blue;
        let y = 0.2839 * red + 0.6684 * green + 0.0477 * blue;
        let z = 0.0723 * green + 0.9860 * blue;
        [x, y].map(|part| rounded(part / (x + y + z)))
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

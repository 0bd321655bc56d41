//! The English words that have a role in a request, kinds of device aside.

use language::names::{is_number, same_word};

/// Words that ask for every match.
pub const QUANTIFIERS: &[&str] = &["all", "every", "each", "both", "everything"];

/// Words that lead to a place.
pub const PREPOSITIONS: &[&str] = &["in", "on", "at", "of"];

/// Words that a relay or a sensor adds to the name of the thing it serves: "Fan Plug".
pub const FITTINGS: &[&str] = &["switch", "plug", "socket", "outlet", "relay", "sensor"];

/// Words that make a switch a setting of a device, not the device: "Pump Schedule".
#[rustfmt::skip]
pub const SETTINGS: &[&str] = &[
    "auto", "automatic", "automation", "timer", "schedule", "motion", "boost", "lock", "enable",
    "enabled", "disable", "disabled", "led", "indicator", "override", "mode", "detection", "mute",
    "alert", "alerts", "notification", "notifications",
];

/// Things and places that homes have. One that this home lacks is missing, not misspelt: a table is
/// not the tablet, nor the garbage the garage.
#[rustfmt::skip]
const HOUSEHOLD: &[&str] = &[
    "annex", "attic", "balcony", "barn", "basement", "bath", "bathroom", "batter", "bed", "bedroom",
    "bedside", "bell", "bench", "blanket", "blender", "block", "boat", "boiler", "book", "bright",
    "cabin", "cabinet", "cable", "cellar", "chair", "charger", "clock", "closet", "coat", "cooker",
    "cooler", "corner", "couch", "counter", "deck", "den", "desk", "diner", "dining", "dinner",
    "dock", "drawer", "dresser", "drive", "dryer", "fence", "filter", "fire", "floor", "flood",
    "flower", "freezer", "fridge", "fryer", "game", "garage", "garbage", "garden", "grill", "guest",
    "gym", "hall", "heater", "hood", "hose", "house", "kettle", "kitchen", "kitchenette", "lake",
    "landing", "laundry", "lawn", "lead", "lift", "loft", "lounge", "mail", "main", "master",
    "mirror", "mixer", "monitor", "night", "nursery", "office", "oven", "pantry", "party", "path",
    "patio", "plant", "play", "pond", "pool", "porch", "printer", "pump", "rack", "ramp", "roof",
    "room", "router", "sauna", "screen", "shed", "shelf", "shop", "shower", "sink", "sofa", "spot",
    "stable", "stair", "step", "store", "stove", "stream", "street", "string", "strip", "studio",
    "study", "table", "tablet", "tank", "terrace", "toaster", "toilet", "towel", "tower", "tree",
    "vent", "wall", "washer", "water", "winter", "yard",
];

/// Whether a word is to be taken as typed, even in a home that does not know it.
pub fn is_everyday(word: &str) -> bool {
    HOUSEHOLD.iter().chain(PREPOSITIONS).any(|known| same_word(word, known))
}

/// Whether a word of a request can stand for a word of a name.
pub fn alike(asked: &str, name: &str) -> bool {
    if is_number(asked) {
        // The second bedroom is Bedroom 2.
        return asked == name || asked.trim_end_matches(char::is_alphabetic) == name;
    }
    same_word(asked, name) || synonym(asked).is_some_and(|sense| synonym(name) == Some(sense))
}

fn synonym(word: &str) -> Option<&'static str> {
    Some(match word.strip_suffix('s').unwrap_or(word) {
        "light" | "lamp" | "lighting" => "light",
        "spot" | "spotlight" => "spot",
        "tv" | "television" | "telly" => "tv",
        "plug" | "socket" | "outlet" => "plug",
        "fridge" | "refrigerator" => "fridge",
        "hall" | "hallway" => "hall",
        "bath" | "bathroom" => "bath",
        "sofa" | "couch" => "sofa",
        "temperature" | "temp" => "temperature",
        "centre" | "center" => "centre",
        "colour" | "color" => "colour",
        "christma" | "xma" => "christmas",
        _ => return None,
    })
}

//! The words that have a role in a request for an entity. Those for kinds of entity are in `kind_table`.

use language::vocabulary::Terms;

/// Words that ask for every match.
pub const QUANTIFIERS: Terms = &["all", "every", "each", "both", "everything"];

/// Words that lead to a place.
pub const PREPOSITIONS: Terms = &["in", "on", "at", "of"];

/// Words that a relay or a sensor adds to the name of the thing it serves: "Fan Plug".
pub const FITTINGS: Terms = &["switch", "plug", "socket", "outlet", "relay", "sensor"];

/// Words that make a switch a setting of a device, not the device: "Pump Schedule".
#[rustfmt::skip]
pub const SETTINGS: Terms = &[
    "auto", "automatic", "automation", "timer", "schedule", "motion", "boost", "lock", "enable",
    "enabled", "disable", "disabled", "led", "indicator", "override", "mode", "detection", "mute",
    "alert", "alerts", "notification", "notifications",
];

/// Things and places that homes have. One that this home lacks is missing, not misspelt: a table is
/// not the tablet, nor the garbage the garage.
#[rustfmt::skip]
pub const HOUSEHOLD: Terms = &[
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

/// Words that mean the same, each without a final "s".
#[rustfmt::skip]
pub const SYNONYMS: &[Terms] = &[
    &["light", "lamp", "lighting"],
    &["spot", "spotlight"],
    &["tv", "television", "telly"],
    &["plug", "socket", "outlet"],
    &["fridge", "refrigerator"],
    &["hall", "hallway"],
    &["bath", "bathroom"],
    &["sofa", "couch"],
    &["temperature", "temp"],
    &["centre", "center"],
    &["colour", "color"],
    &["christma", "xma"],
];

/// Words that may be added to an area's name, or left off it: "dining" and "dining room".
pub const AREA_NOUNS: Terms = &["room", "area"];

/// The same for a floor's name.
pub const FLOOR_NOUNS: Terms = &["floor", "level"];

/// Words that say what or whom a room is for.
pub const ROOM_USES: Terms = &["guest", "laundry", "utility", "family"];

/// The endings of further such words: "kids", "dining".
pub const ROOM_USE_ENDINGS: Terms = &["s", "ing"];

/// Words that never count.
pub const POLITE_WORDS: Terms = &["please"];

/// Words that do not count at the start of a request.
pub const INDEFINITE_ARTICLES: Terms = &["a", "an"];

/// Words that do not count before a number.
pub const BEFORE_NUMBERS: Terms = &["number"];

/// Quantifiers that ask for two entities.
pub const EXACTLY_TWO: Terms = &["both"];

/// Names of kinds that mean several entities although they are no plural.
pub const MASS_NOUNS: Terms = &["lighting"];

/// Words that a helper adds to the name of what it stands for: "Guest Mode".
pub const MODE_WORDS: Terms = &["mode"];

/// The same for a scene or a script: "Movie Time".
pub const OCCASION_WORDS: Terms = &["mode", "time"];

/// Single words that mean the whole home.
pub const EVERYWHERE: Terms = &["everywhere"];

/// What a home is called.
pub const HOME_NOUNS: Terms = &["house", "home", "flat", "apartment"];

/// As in "around the house".
pub const BEFORE_HOME: Terms = &["in", "of", "around"];

/// As in "in the whole house".
pub const BEFORE_WHOLE_HOME: Terms = &["in", "of"];

/// The adjective in that phrase.
pub const WHOLE: Terms = &["whole", "entire"];

/// The first word in the name of the upper of two floors.
pub const UPSTAIRS: &str = "upstairs";

/// The first word in the name of the lower one.
pub const GROUND: &str = "ground";

/// What the lower one is then also called.
pub const DOWNSTAIRS: &str = "downstairs";

/// The article, with its space.
pub const DEFINITE_ARTICLE: &str = "the ";

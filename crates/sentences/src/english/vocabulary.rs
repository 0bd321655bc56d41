//! The English words that sentences are read with. To teach another word, add it to its table.
//!
//! Words are in lower case and have no apostrophes, and numbers are in digits. The longest phrase that fits is taken.

use super::roles::Direction::{Down, Up};
use super::roles::Property::{Brightness, Colour, Humidity, Position, Speed, Temperature, Volume};
use super::roles::{Action, Activity, Obstacle, Role, Size, Unit};

/// Words and phrases that mean the same, with a comma and a space between them.
pub type Phrases = &'static str;

// Around a sentence

pub const PLEASE: Phrases = "please, pls, plz, kindly";
pub const GREETINGS: Phrases = "please, pls, kindly, hey, hi, hello, ok, okay, yo, oh, um, uh, er, erm, hmm, yeah, so, well, now, alright, \
    excuse me, homeai, alexa, siri, google, jarvis, nabu, mycroft, olly, ollie, computer please, house can you, \
    be a dear and, do me a favour and, do me a favor and, im heading to bed, im off to bed, \
    go ahead and, just, help me, lets, let us, good morning, good evening, good night, goodnight, its bedtime, \
    its time to sleep, time to sleep, its time for bed, time for bed, im going to bed, i am going to bed, \
    im going to sleep, i am going to sleep, the floor is dirty, the house is dirty, the carpet is dirty, its dirty";
pub const REQUEST_OPENINGS: Phrases = "can you, could you, would you, will you, can we, could we, can u, may you, \
    would you mind, do you mind, would you be able to, are you able to, is it possible to, how about you, \
    i want you to, i need you to, i would like you to, id like you to";
pub const TELL_ME: Phrases = "tell me, let me know, do you know, i want to know, id like to know, \
    i would like to know, check if, check whether, show me, give me the, read me, read out, read, list";
pub const CLOSINGS: Phrases = "please, pls, thanks, thank you, for me, for us, olly, ollie, alexa, jarvis, will you, would you, \
    good night, goodnight, im going to bed, i am going to bed, im going to sleep, i am going to sleep";
pub const SIGNS: [(char, &str); 3] = [('%', "percent"), ('°', "degrees"), ('&', "and")];
pub const ARTICLES: Phrases = "a, an";
pub const HUNDRED: Phrases = "hundred";
pub const POINT: Phrases = "point";
pub const AND_A_HALF: Phrases = "and a half";

// Commands

#[rustfmt::skip]
pub const ROLES: &[(Phrases, Role)] = &[
    ("please, pls, kindly, just, now, right now, right away, straight away, immediately, at once, from now on, again, also, \
      as well, for me, for us, me, us, quickly, some, a, an, level, levels, setting, settings, intensity, strength, value, operating, powering, \
      can you, could you, lets, let us, thanks, thank you, current, currently, overall, nice, with, using, little bit of, \
      damn, darn, bloody", Role::Filler),
    ("the, my, our, these, those", Role::Determiner),
    ("i want, i need, i would like, id like, i would love, i wish, i prefer, id prefer, we want, we need, we would like, \
      give me, give us, can i have, can i get, could i have, could i get, may i have, let there be, time for, its time for, \
      its time to, time to, i could use, i want to have, i would like to have", Role::Wish),
    ("turn, set, change, make, put, adjust, bring, get, flip, flick, have, go, move, tune, crank, pump, bump, beef, jack, \
      knock, roll, pull, send, alter, modify, shift, apply, turning, switching, changing, made, \
      trun, tunr, swich, swtich, putting, arrange, prepare, fix me, tell, ask, let, do, add, place", Role::Verb),
    ("and, then, and then, and also, plus, after that, as well as", Role::Join),

    ("enable, power on, power up, light up, illuminate", Role::Action(Action::On)),
    ("on, back on", Role::Particle(Action::On)),
    ("disable, deactivate, kill, cut, extinguish, shutoff, shutdown, turnoff, turn of, power off, power down, disconnect, douse", Role::Action(Action::Off)),
    ("off, back off", Role::Particle(Action::Off)),
    ("toggle", Role::Action(Action::Toggle)),
    ("start, start up, begin, run, activate, launch, initiate, trigger, execute, fire up, operate, use, engage, \
      kick off", Role::Action(Action::Start)),
    ("running, going, working, to work, started", Role::Particle(Action::Start)),
    ("stop, halt, cancel, end, cease, quit", Role::Action(Action::Stop)),
    ("open, open up, opened, opening", Role::Action(Action::Open)),
    ("close, shut, closed, close up, closing, shutting", Role::Action(Action::Close)),
    ("lock up, locked, locking, secure", Role::Action(Action::Lock)),
    ("unlock, unlocked", Role::Action(Action::Unlock)),
    ("pause, paused, pausing, on pause, on hold", Role::Action(Action::Pause)),
    ("play, continue", Role::Action(Action::Play)),
    ("resume, unpause", Role::Action(Action::Resume)),
    ("next, skip, skip ahead, skip forward", Role::Action(Action::Next)),
    ("previous, skip back, go back a, go back 1, go back to the last, play the last, replay the last", Role::Action(Action::Previous)),
    ("mute, muted, on mute, silence, silent, on silent, be quiet, keep quiet, quiet please, hush, shush, shut up", Role::Action(Action::Mute)),
    ("unmute, un mute, off mute", Role::Action(Action::Unmute)),
    ("dock, return, recharge, to base, to the base, to its base, to dock, to the dock, to its dock, to the charger, \
      to its charger, to charge, to the charging station, to its charging station, to the docking station, \
      to the charging dock, to the station, to its station", Role::Action(Action::Dock)),

    ("increase, raise, boost, amplify, intensify, enhance, lift, elevate", Role::Move(None, Up)),
    ("decrease, reduce, lower, lessen, drop, soften, attenuate, diminish, tone down, cut down, cut back", Role::Move(None, Down)),
    ("brighten, lighten", Role::Move(Some(Brightness), Up)),
    ("darken, dimming", Role::Move(Some(Brightness), Down)),
    ("quieten, quiet down", Role::Move(Some(Volume), Down)),
    ("warm up, heat up", Role::Move(Some(Temperature), Up)),
    ("cool down, cool off", Role::Move(Some(Temperature), Down)),
    ("speed up", Role::Move(Some(Speed), Up)),
    ("slow, slow down", Role::Move(Some(Speed), Down)),
    ("up, higher, back up, stronger, increased, raised", Role::Toward(None, Up)),
    ("down, back down, softer, weaker, decreased, reduced, lowered", Role::Toward(None, Down)),
    ("brighter, lighter, brightened, visible", Role::Toward(Some(Brightness), Up)),
    ("dimmer, darker, dimmed", Role::Toward(Some(Brightness), Down)),
    ("louder", Role::Toward(Some(Volume), Up)),
    ("quieter", Role::Toward(Some(Volume), Down)),
    ("warmer, hotter", Role::Toward(Some(Temperature), Up)),
    ("cooler, colder", Role::Toward(Some(Temperature), Down)),
    ("faster", Role::Toward(Some(Speed), Up)),
    ("slower", Role::Toward(Some(Speed), Down)),
    ("high, strong, intense, harsh", Role::Quality(None, Up)),
    ("low, soft, weak, faint", Role::Quality(None, Down)),
    ("bright, glaring, blinding", Role::Quality(Some(Brightness), Up)),
    ("dim, dark, gloomy, dull", Role::Quality(Some(Brightness), Down)),
    ("loud, noisy", Role::Quality(Some(Volume), Up)),
    ("quiet", Role::Quality(Some(Volume), Down)),
    ("warm, hot, boiling", Role::Quality(Some(Temperature), Up)),
    ("cool, cold, chilly, freezing", Role::Quality(Some(Temperature), Down)),
    ("fast", Role::Quality(Some(Speed), Up)),
    ("i cant see, i cannot see, i can not see, i can barely see, i can hardly see, i cant see anything, i cant see a thing, \
      its hard to see, it is hard to see, not bright enough, its not bright enough, it is not bright enough, \
      there isnt enough light, not enough light", Role::Complaint(Brightness, Up)),
    ("too much light, there is too much light, theres too much light", Role::Complaint(Brightness, Down)),
    ("i cant hear, i cannot hear, i can not hear, i can barely hear, i can hardly hear, i cant hear anything, \
      its hard to hear, not loud enough, its not loud enough, is not loud enough, isnt loud enough", Role::Complaint(Volume, Up)),
    ("less, fewer", Role::Less),
    ("more, extra", Role::More),
    ("too, way too, far too, much too", Role::Too),
    ("is, are, its, it is, this is, thats, that is, theyre, they are, im, i am, i feel, im feeling, we are, feels, \
      it feels, seems, it seems, its getting, it is getting, im getting, is getting", Role::Copula),
    ("make sure, make sure that, ensure, ensure that, should, should be, needs to be, need to be, must be, to be, be, be turned, \
      be switched, be changed, be set, be made, turned, switched", Role::Ensure),

    ("brightness, glow, luminosity, illumination, light power, light level", Role::Property(Brightness)),
    ("colour, color, colours, colors, coloured, colored, hue, tone, tint, shade of", Role::Property(Colour)),
    ("volume, sound, sounds, audio, loudness, volume control, noise", Role::Property(Volume)),
    ("temperature, temp, target temperature", Role::Property(Temperature)),
    ("speed", Role::Property(Speed)),
    ("position", Role::Property(Position)),
    ("humidity", Role::Property(Humidity)),
    ("music, song, songs, track, playback, playing, media, player, music player, media player, audio player, podcast, \
      episode", Role::Activity(Activity::Music)),
    ("clean, cleaning, clean up, cleanup, vacuuming, hoovering, sweep, sweeping, remove dust, remove the dust", Role::Activity(Activity::Cleaning)),
    ("mow, mowing, cut the grass", Role::Activity(Activity::Mowing)),
    ("watering, irrigate", Role::Activity(Activity::Watering)),
    ("coffee, espresso, brew, brewing, pot of, cup of, mug of, strong coffee, hot coffee, fresh coffee, black coffee, \
      filter coffee, fresh pot of, fresh cup of, hot cup of", Role::Activity(Activity::Coffee)),
    ("coffee maker, coffee machine, coffee pot, espresso machine, coffee table, sound bar, sound system, hot water, hot tub, \
      air conditioning, to do, let me", Role::Name),

    ("percent, per cent, pct, percentage", Role::Unit(Unit::Percent)),
    ("degrees, degree", Role::Unit(Unit::Degrees)),
    ("celsius, centigrade, degrees celsius, degrees centigrade, degrees c", Role::Unit(Unit::Celsius)),
    ("fahrenheit, degrees fahrenheit, degrees f", Role::Unit(Unit::Fahrenheit)),
    ("kelvin", Role::Unit(Unit::Kelvin)),
    ("max, maximum, full, highest, maximize, maximise, max out, full power, full blast, brightest, loudest, fullest", Role::Level(100)),
    ("min, minimum, lowest, minimize, minimise, dimmest, quietest", Role::Level(1)),
    ("half, halfway, half way, medium, midway", Role::Level(50)),
    ("quarter", Role::Level(25)),
    ("a bit, a little, a little bit, little, bit, slightly, a tad, a touch, a notch, 1 notch, a step, 1 step, somewhat, \
      kind of, kinda, a smidge", Role::Size(Size::Little)),
    ("a lot, much, way, really, very, awfully, terribly, extremely, rather, so, quite, pretty, significantly, considerably", Role::Size(Size::Much)),
    ("all the way, fully, completely, totally, entirely", Role::Size(Size::Fully)),
    ("red, orange, yellow, green, blue, purple, violet, pink, white, cyan, magenta, turquoise, teal, gold, indigo, lime, \
      lavender, crimson, coral, maroon, navy, aqua, beige, brown, salmon, fuchsia, warm white, soft white, neutral white, \
      cool white, cold white, daylight, candlelight, sky blue, royal blue, hot pink, deep pink, dark blue, dark green, \
      dark red, dark orange, lime green, navy blue, warm colour, warm color, warm tone, cool colour, cool color, \
      cool tone", Role::Colour),

    ("to, into", Role::To),
    ("by", Role::By),
    ("at", Role::At),
    ("from", Role::From),
    ("for", Role::For),
    ("in, of, inside, throughout, around, across", Role::In),
    ("all, every, each, all of, everything, both of", Role::All),
    ("here, in here, over here, down here, up here, this room, the room, this area, the whole room", Role::Here),
    ("house, home, apartment, flat, whole house, entire house, whole home, everywhere, every room, all rooms, all the rooms", Role::House),
    ("it, them, this, that", Role::Pronoun),

    ("not, dont, never, no, cant, cannot, wont, shouldnt, mustnt, didnt, doesnt, isnt, arent, wouldnt, couldnt, neither, \
      nor, without, nothing, none, avoid, refrain, never mind, nevermind", Role::Obstacle(Obstacle::Negation)),
    ("if, when, whenever, unless, until, till, til, while, after, before, once, as soon as, in case, provided, because, \
      whether, maybe, perhaps", Role::Obstacle(Obstacle::Condition)),
    ("except, but, apart from, besides, excluding, other than, instead, other, others, rest", Role::Obstacle(Obstacle::Exception)),
    ("later, soon, tomorrow, tonight, today, yesterday, seconds, secs, sec, minute, minutes, mins, hour, hours, hrs, days, \
      week, weeks, am, pm, oclock, noon, midnight, sunset, sunrise, dusk, dawn, at night, in the morning, in the afternoon, \
      in the evening, this morning, this afternoon, this evening, every day, every morning, every evening, every night, \
      all night, all day, daily, overnight, in a bit, in a little, for a bit, for a little, a while, a moment, a second, \
      monday, tuesday, wednesday, thursday, friday, saturday, sunday, weekend, weekends, weekdays, next time", Role::Obstacle(Obstacle::Time)),
    ("or, either", Role::Obstacle(Obstacle::Choice)),
    ("keep, leave", Role::Obstacle(Obstacle::NoChange)),
    ("thanks for, thank you for", Role::Obstacle(Obstacle::Thanks)),
];

/// Words that are a verb at the start of a command that has no other, and a part of a name anywhere else.
#[rustfmt::skip]
pub const VERBS_OR_NOUNS: &[(Phrases, Role)] = &[
    ("lock", Role::Action(Action::Lock)),
    ("vacuum, hoover", Role::Activity(Activity::Cleaning)),
    ("water", Role::Activity(Activity::Watering)),
    ("heat", Role::Move(Some(Temperature), Up)),
    ("light", Role::Action(Action::On)),
];

/// Words that are a verb at the start of a command, and a part of a name anywhere else.
pub const VERBS_IF_FIRST: Phrases = "switch, power";
/// Verbs that start a command only before "be": "can the lights be dimmed".
pub const MODAL_VERBS: Phrases = "can, could";
/// Verbs that are a part of a name anywhere but at the start of a command.
pub const NOUNS_UNLESS_FIRST: Phrases = "place, pump, jack, lift, end, drop, cut, do, add, let, tell, ask, boost";
/// Forms of a verb that report what has happened, unless an earlier word asks for it: "I want the door locked".
pub const PAST_PARTICIPLES: Phrases = "opened, closed, locked, unlocked, paused, muted, started, turned, switched, made, \
    increased, raised, decreased, reduced, lowered, brightened, dimmed";
/// Forms of a verb that report what is happening.
pub const PRESENT_PARTICIPLES: Phrases =
    "turning, switching, changing, putting, opening, closing, shutting, locking, pausing, dimming";
/// Verbs that are a state when they follow a name.
pub const VERBS_OR_STATES: Phrases = "open, shut";
pub const NOW: Phrases = "now, right now";
/// Qualities that are also a verb, if something follows that they can be done to.
pub const QUALITY_VERBS: Phrases = "dim, warm, cool";
/// Qualities that are a complaint even without "too": "it's cold in here".
pub const UNPLEASANT: Phrases = "dark, dim, gloomy, cold, chilly, freezing, hot, boiling, loud, low, blinding";
/// Qualities that stand for a level, in percent.
pub const QUALITY_LEVELS: &[(Phrases, u8)] = &[("low", 25), ("high", 75)];
/// Verbs after which "home" is where a vacuum goes.
pub const SENDING: Phrases = "send, go, return, come, back";
pub const HOME: Phrases = "home, back home";
pub const BACK: Phrases = "back";
pub const BOTH: Phrases = "both";
/// With "down", it means off.
pub const SHUT: Phrases = "shut";
pub const DEMONSTRATIVES: Phrases = "this, that";
/// Off, if it is said of lights.
pub const OUT: Phrases = "out";
/// Letters that are a unit after a number.
pub const UNIT_LETTERS: &[(Phrases, Unit)] = &[("c", Unit::Celsius), ("f", Unit::Fahrenheit), ("k", Unit::Kelvin)];
/// Words before a colour that make it lighter, and the colours that have such a shade.
pub const PALE: Phrases = "light, pale, pastel";
pub const HAS_PALE_SHADE: Phrases = "blue, green, pink, yellow, cyan";
/// Words before a colour that leave it as it is.
pub const VIVID: Phrases = "bright, deep, pure, soft";
/// Colours whose usual name is another.
pub const COLOUR_NAMES: &[(Phrases, &str)] = &[
    ("navy blue", "navy"),
    ("warm colour, warm color, warm tone", "warm white"),
    ("cool colour, cool color, cool tone", "cool white"),
];
/// A thermostat's modes whose words have another role too.
pub const MODES: Phrases = "cool, heat";

// Names

pub const LIGHTS: Phrases = "light, lights, lighting, lamp, lamps, bulb, bulbs";
/// A singular that means all the lights of a room.
pub const ROOM_LIGHT: Phrases = "light, lighting";
pub const SPEAKERS: Phrases = "speaker, speakers";
pub const DOOR: &str = "door";
pub const DOORS: &str = "doors";
pub const LOCK_UP: &str = "lock up";
pub const HEATING: Phrases = "heat, heating";
pub const COOLING: Phrases = "ac, aircon, air con, air conditioner, air conditioning, cooling";
/// What a bare place means for opening and closing, as in "open the garage".
pub const PLACE_ENTRANCE: &str = "garage door";
/// What people add to a device's name, or leave off it.
pub const SPARE_WORDS: Phrases = "smart, robot, robotic, bot, automatic, electric, device, unit, system, room";
/// What an activity is done to, which does not say where.
pub const ACTIVITY_OBJECTS: Phrases =
    "floor, floors, carpet, carpets, process, cycle, dust, lawn, grass, plants, machine";
/// The words in the name of a valve that waters the garden.
pub const IRRIGATION: Phrases = "irrigation, sprinkler, sprinklers, watering, garden, lawn";
pub const GARDEN: Phrases = "garden, yard";
pub const MODE_ENDING: &str = " mode";
pub const GARAGE: Phrases = "garage, carport";

/// What people say, and what the thing may be called instead. These are tried if the name that was said finds nothing.
#[rustfmt::skip]
pub const OTHER_NAMES: &[(Phrases, Phrases)] = &[
    ("coffee maker, coffee machine, coffee pot, coffeemaker, espresso machine", "coffee maker, coffee machine, espresso machine"),
    ("plug socket, plug outlet, socket plug, plug point, power point, power socket, wall socket", "plug"),
    ("vacuum cleaner, vacuum roomba, roomba vacuum, cleaner, roomba, irobot, vac", "vacuum"),
    ("sprinklers, sprinkler, irrigation", "sprinklers, irrigation"),
    ("water in", "valve in"),
    ("speakers, speaker, stereo", "speakers, speaker"),
    ("back door, rear door", "back door, rear door"),
    ("living room, lounge, sitting room", "living room, lounge, sitting room"),
    ("backyard, back yard, back garden", "backyard, back garden"),
    ("heating, heat, cooling", "thermostat"),
    ("shopping, grocery, groceries", "shopping, groceries"),
    ("to do list, todo list, tasks, task list", "todo list, tasks"),
];
/// The same for locks alone, which are often named after the room behind them.
pub const OTHER_LOCK_NAMES: &[(Phrases, Phrases)] = &[("front door", "entry, entrance, entryway")];

// Lists, reminders and timers

pub const LIST: Phrases = "list, lists, tasks, todos";
pub const ADD: Phrases = "add, put, write, stick, jot down, write down, include";
pub const ALWAYS_ADDS: Phrases = "add";
pub const ONTO_LIST: Phrases = "to, on, onto, in, into";
pub const COMPLETE: Phrases = "check off, tick off, cross off, cross out, check, tick, cross, mark, complete, remove, \
    delete, take, scratch";
pub const OFF_LIST: Phrases = "from, off, off of, off from, off on, on, as done on, as done in, done on, as complete on, \
    as completed on, as bought on";
/// Words that stand for an item without saying which.
pub const VAGUE_ITEMS: Phrases = "it, this, that, these, those, them, something, anything, everything, all, item, items, \
    an item, a new, new, the last, the first, entry, an entry, nothing, no, not, list, lists";
pub const BEFORE_ITEM: Phrases = "some, the";
pub const SHOPPING: Phrases = "shopping, grocery, groceries, buy";
pub const TO_DO: Phrases = "to do, todo";
pub const WISHES: Phrases = "i want to, i need to, i would like to, id like to";

pub const REMIND: Phrases = "remind me, remind us, set a reminder, set reminder, create a reminder, add a reminder, \
    make a reminder, set me a reminder";
pub const BEFORE_REMINDER_TEXT: Phrases = "to, that, about, of";
pub const NOT_TO: Phrases = "not to";
pub const BEFORE_REMINDER_TIME: Phrases = "for";
/// Words with which a time cannot begin, as they more likely end the reminder's text.
pub const NOT_A_TIME: Phrases = "a, an, the, for, may, march, sun, sat, mar";

pub const TIMER: Phrases = "timer, timers, countdown";
pub const START_TIMER: Phrases = "set, start, create, make, put on, begin, run, set up, i need, i want";
pub const CANCEL_TIMER: Phrases = "cancel, stop, delete, clear, remove, turn off, end";
pub const TIMER_FILLERS: Phrases = "a, an, the, my, me, for, to, of, called, named, new";
pub const ALL_TIMERS: Phrases = "all, all of, every, timers";
pub const TIME_LEFT: Phrases = "left, remaining, how long, status";
pub const TIMER_DONE: &str = "timer is done";
/// With this word before it, a length of time says when and not for how long.
pub const BEFORE_LATER_TIME: Phrases = "in";

// Questions

pub const QUESTION_OPENINGS: Phrases = "what, whats, which, who, whos, where, wheres, how, hows, when, why, is, are, was, \
    were, does, did, has, will, should, am i, do i, do we, do you, have i, have we, any, anything, can i turn, can i open";
pub const HOW_TO: Phrases = "how do, how to, how can, how would, how should, how does, why, when";
pub const HOW_MANY: Phrases = "how many";
pub const HOW: Phrases = "how, hows";
/// With one of these first, a question mark does not make a question about a state.
pub const SWITCHING_VERBS: Phrases = "turn, switch, put, shut, set";
pub const YES_OR_NO: Phrases = "is, are, does, do, did, has, have, will, should, any, anything";
pub const WHICH: Phrases = "which, what, whats";
pub const ANY: Phrases = "any, anything, some, there, something";
pub const EVERY: Phrases = "all, every, everything, both";
pub const QUESTION_FILLERS: Phrases = "what, whats, which, how, hows, how many, how much, is, are, the, my, our, a, an, \
    there, any, anything, some, something, all, every, everything, all of, it, currently, current, right now, now, still, \
    at the moment, did i leave, did we leave, have i left, left, turned, switched, status, state, status of, state of, \
    level, value, reading, set, set to, set at, does, do, have, has, i, we, or, doing, things, devices, whether, if, \
    percent, percentage, in the house, in my house, at home, in the home, inside, like, of the house, please";
pub const HERE: Phrases = "here, in here, in this room";
pub const PLACE_LEADS: Phrases = "in, of, at, on, for";
pub const DETERMINERS: Phrases = "the, my, our";

/// What a state is called, the word that answers use for it, and the domains whose entities can be in it.
#[rustfmt::skip]
pub const STATES: &[(Phrases, &str, &[&str])] = {
    const POWERED: &[&str] = &[
        "light", "switch", "fan", "media_player", "climate", "humidifier", "input_boolean", "valve", "vacuum", "water_heater",
        "binary_sensor", "automation", "siren",
    ];
    const OPENING: &[&str] = &["cover", "valve", "binary_sensor", "lock"];
    &[
        ("on, running, active, lit", "on", POWERED),
        ("off", "off", POWERED),
        ("open, opened", "open", OPENING),
        ("closed, shut, did i close, did we close", "closed", OPENING),
        ("locked, did i lock, did we lock", "locked", &["lock"]),
        ("unlocked", "unlocked", &["lock"]),
        ("playing", "playing", &["media_player"]),
        ("paused", "paused", &["media_player", "vacuum"]),
        ("stopped, idle", "idle", &["media_player", "vacuum"]),
        ("muted", "muted", &["media_player"]),
        ("cleaning", "cleaning", &["vacuum"]),
        ("docked", "docked", &["vacuum", "lawn_mower"]),
        ("armed", "armed", &["alarm_control_panel"]),
        ("disarmed", "disarmed", &["alarm_control_panel"]),
        ("low", "low", &["sensor", "binary_sensor"]),
        ("wet", "wet", &["binary_sensor"]),
        ("dry", "dry", &["binary_sensor"]),
        ("detected, triggered, occupied", "detected", &["binary_sensor"]),
        ("unavailable, offline", "unavailable", &[]),
    ]
};

/// What can be asked about a device or a place: its words, its kind of sensor, and the kind of device that shows it.
#[rustfmt::skip]
pub const READINGS: &[(Phrases, Option<&str>, &str, &[&str])] = &[
    ("temperature, temp, warm, hot, cold, degrees", Some("temperature"), "thermostat", &["climate", "water_heater"]),
    ("target temperature, set point, setpoint, temperature set", None, "thermostat", &["climate", "water_heater"]),
    ("humidity, humid", Some("humidity"), "humidifier", &["humidifier"]),
    ("battery, battery level, charge, charged", Some("battery"), "batteries", &["binary_sensor"]),
    ("brightness, bright", None, "lights", &["light"]),
    ("volume, loud, song, track, music, song is this", None, "", &["media_player"]),
    ("speed, fast", None, "fan", &["fan"]),
    ("position, far", None, "covers", &["cover", "valve"]),
];
pub const COMPARISONS: &[(Phrases, f64)] = &[
    ("above, over, more than, higher than, warmer than", 1.0),
    ("below, under, less than, lower than, colder than", -1.0),
];

pub const CLOCK_FILLERS: Phrases = "what, whats, is, it, the, current, now, right now, today, todays, of the week, exact, \
    do you have, which, are we, and, month, year, local, here";
pub const TIME: Phrases = "time";
pub const DATE: Phrases = "date, day";

pub const WHO_IS_HOME: Phrases = "who is home, whos home, who is at home, whos at home, is anyone home, is anybody home, \
    is anyone at home, is someone home, is everyone home";
pub const WHERE: Phrases = "where is, wheres, where are";
pub const AT_HOME: Phrases = "home, at home, away";

pub const NEED_TO: Phrases = "do i need to, do i have to, do we need to, do we have to, should i buy";
pub const LIST_FILLERS: Phrases = "what, whats, who, whos, which, is, are, there, on, in, the, my, our, do i have, do we have, \
    do i need to, do i have to, do we need to, do we have to, should i, anything, how many, items, things, left, still, \
    to, do, get, get done, complete, finish, chores, jobs, errands, around the house, today, currently, now, of, a, an, any, already";

pub const WEATHER: Phrases = "weather, forecast";
pub const OUTSIDE: Phrases = "outside, outdoors, out";
pub const WEATHER_FILLERS: Phrases = "what, whats, how, hows, is, it, the, like, going to, gonna, will, be, do i need, \
    should i take, should i bring, will i need, an, a, my, for, now, right now, current, currently, today, todays, \
    tomorrow, tomorrows, or, there, any, outside, outdoors, out, here, looking, look, does, report, temperature, warm, \
    hot, cold, degrees, how many, chance of, expected, get, weather, forecast";
pub const TOMORROW: Phrases = "tomorrow, tomorrows";
pub const AHEAD: Phrases = "going to, gonna, will, forecast, umbrella, chance of, expected";
/// Kinds of weather, and Home Assistant's conditions that count as each.
pub const CONDITIONS: &[(Phrases, &[&str])] = &[
    ("rain, raining, rainy, umbrella, raincoat", &["rainy", "pouring", "lightning-rainy", "snowy-rainy"]),
    ("snow, snowing, snowy", &["snowy", "snowy-rainy"]),
    ("sunny, sun", &["sunny"]),
    ("cloudy, overcast", &["cloudy", "partlycloudy", "windy-variant"]),
    ("windy", &["windy", "windy-variant"]),
    ("foggy", &["fog"]),
    ("stormy, storm", &["lightning", "lightning-rainy"]),
];

//! English sentences against the demo house. Nothing is sent: each case shows the calls that a sentence stands for.

use demo_house::{House, Server};
use hass::Facts;
use kit::env::Env;
use kit::settings::Settings;

use super::*;

const REFUSED: &str = "refused";

fn in_demo_house<T>(read: impl Fn(&Facts) -> T) -> T {
    let (server, home) = (Server::start(House::for_tests()).unwrap(), tempfile::tempdir().unwrap());
    let env = Env::at(home.path()).with("HA_URL", server.url()).with("HA_TOKEN", server.admin_token());
    let mut house = hass::House::new(&Settings::load(env).unwrap()).unwrap();
    let everything = |facts: &Facts| {
        let _ = (facts.services(), facts.about(), facts.directory(&[])?);
        Ok(read(facts))
    };
    house.with_facts(everything).unwrap()
}

/// What a sentence comes to, in a line. `ROOM: ` before it says where the speaker is.
fn outcome(facts: &Facts, case: &str) -> String {
    let (room, text) = case.split_once(": ").map_or((None, case), |(room, text)| (Some(room), text));
    let understood = Sentence::new(text, Speaker { room, ..Speaker::default() })
        .and_then(|sentence| sentence.without_house().unwrap_or_else(|| sentence.understand(facts)));
    let call = |call: &hass::Call| {
        let names: Vec<_> = call.entities().filter_map(|id| Some(id.split_once('.')?.1)).collect();
        let data = call.data.iter().map(|(key, value)| format!(" {key}={value}")).collect::<String>();
        format!("{} {}{}", call.service.name, names.join(","), data.replace('"', ""))
    };
    match understood.map(|understood| understood.meaning) {
        Ok(Meaning::Write { intent, .. }) => intent.calls.iter().map(call).collect::<Vec<_>>().join("; "),
        Ok(Meaning::Answer { text, .. }) => text,
        Ok(Meaning::Clock(question)) => format!("{question:?}"),
        Ok(Meaning::Remind(Reminder { text, at, .. })) => format!("{text} @ {at}"),
        Ok(Meaning::CancelTimer { label, all }) => format!("cancel {} {all}", label.unwrap_or_default()),
        Ok(Meaning::TimeLeft) => "time left".into(),
        Err(error) if error.kind == kit::Kind::NotFound => format!("{REFUSED}: {error}"),
        Err(error) => format!("error: {error}"),
    }
}

/// A refusal or an answer has to start as expected, and calls have to be just as expected.
fn check(cases: &[(&str, &str)]) {
    let misses = in_demo_house(|facts| {
        let miss = |(case, expected): &(&str, &str)| {
            let got = outcome(facts, case);
            let is_prose = *expected == REFUSED || !expected.starts_with(char::is_lowercase);
            let is_right = got == *expected || is_prose && !expected.is_empty() && got.starts_with(expected);
            (!is_right).then(|| format!("{case}\n  expected {expected}\n  got      {got}"))
        };
        cases.iter().filter_map(miss).collect::<Vec<_>>()
    });
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

const COMMANDS: &[(&str, &str)] = &[
    ("Turn on the bed light, please.", "turn_on bed_light"),
    ("could you switch the lamp in the office off?", "turn_off office_lamp"),
    ("porch on", "turn_on porch"),
    ("switch light.bed_light off", "turn_off bed_light"),
    ("Bedroom: lights out", "turn_off bed_light,bedroom_lamp"),
    ("Office: turn on the lamp", "turn_on office_lamp"),
    ("Office: turn on the bedroom lamp", "turn_on bedroom_lamp"),
    ("make sure the ceiling fan is off", "turn_off ceiling_fan"),
    ("set the bed light to thirty five percent", "turn_on bed_light brightness_pct=35"),
    ("make the bed light warm white", "turn_on bed_light color_temp_kelvin=2700"),
    ("set the ceiling fan to high", "set_percentage ceiling_fan percentage=100"),
    ("open the hall window halfway", "set_cover_position hall_window position=50"),
    ("lower the bedroom blinds", "close_cover bedroom_blinds"),
    ("open the garage", "open_cover garage_door"),
    ("lock the front door", "lock front_door"),
    ("Garage: lock the door", "lock openable_lock"),
    ("set the hvac to 20.5°", "set_temperature hvac temperature=20.5"),
    ("set the hvac to heat", "set_hvac_mode hvac hvac_mode=heat"),
    ("Office: pause the music", "media_pause walkman"),
    ("set the volume on the walkman to 20", "volume_set walkman volume_level=0.2"),
    ("mute the kitchen speaker", "volume_mute kitchen is_volume_muted=true"),
    ("set the hvac to twenty one and a half degrees", "set_temperature hvac temperature=21.5"),
    ("um, yeah, turn of the damn porch light", "turn_off porch"),
    ("start vacuuming", "start demo_vacuum_0_ground_floor"),
    ("send the vacuum back to its dock", "return_to_base demo_vacuum_0_ground_floor"),
    ("make me a cup of coffee", "turn_on coffee_maker"),
    ("turn on the bed light and turn off the ceiling fan", "turn_on bed_light; turn_off ceiling_fan"),
];

#[test]
fn the_action_the_thing_the_place_and_the_value_may_stand_anywhere() {
    check(COMMANDS);
}

#[test]
fn steps_wishes_and_complaints() {
    check(&[
        ("dim the kitchen lights a bit", "turn_on kitchen_lights brightness_pct=61"),
        ("dim the ceiling lights by 90%", "turn_on ceiling_lights brightness_pct=35"),
        ("Bedroom: dim the lights", ""),
        ("Bedroom: it's too dark in here", "turn_on bed_light,bedroom_lamp brightness_pct=50"),
        ("it's too dark in the bedroom, open the blinds", "open_cover bedroom_blinds"),
        ("Living Room: a bit warmer", "set_temperature hvac temperature=22"),
        ("Living Room: I'm cold", "set_temperature hvac temperature=22"),
        ("Office: make it cooler", "set_temperature ecobee target_temp_low=20 target_temp_high=23"),
        ("Office: it's too loud", "volume_set walkman volume_level=0.9"),
        ("Office: turn the sound off", "volume_mute walkman is_volume_muted=true"),
    ]);
}

#[test]
fn the_parts_of_a_sentence_share_their_words() {
    check(&[
        ("turn the porch and the bed light off", "turn_off porch,bed_light"),
        ("turn off the bedroom and kitchen lights", "turn_off bed_light,bedroom_lamp,cafe_lamp,kitchen_lights"),
        ("Office: turn on the lamp and the fan in the bedroom", "turn_on bedroom_lamp; turn_on ceiling_fan"),
        ("Office: in the bedroom, lights on", "turn_on bed_light,bedroom_lamp"),
        ("turn on the bed light and make it red", "turn_on bed_light; turn_on bed_light rgb_color=[255,0,0]"),
        ("turn the bed light on and off", REFUSED),
        ("turn on the bed light and the flux capacitor", REFUSED),
    ]);
}

#[test]
fn lists_reminders_and_timers() {
    check(&[
        ("add Oat Milk to the shopping list", "add_item shopping item=Oat Milk"),
        (
            "put eggs, jam and tea on my list",
            "add_item shopping item=eggs; add_item shopping item=jam; add_item shopping item=tea",
        ),
        ("add this to the shopping list", REFUSED),
        ("remind me to turn off the oven in 20 minutes", "turn off the oven @ in 20 minutes"),
        ("remind me tomorrow to call Sam at 5pm", "call Sam @ tomorrow at 5pm"),
        ("remind me every weekday at 7am to take 2 pills", "take 2 pills @ every weekday at 7am"),
        ("remind me not to wait up at 9pm", "not to wait up @ at 9pm"),
        ("remind me to call Sam", REFUSED),
        ("set a timer for two and a half minutes", "The timer is done @ in 150 seconds"),
        ("set a pasta timer for ten minutes", "The pasta timer is done @ in 600 seconds"),
        ("start a 1 hour timer", "The timer is done @ in 3600 seconds"),
        ("set a timer in 5 minutes", REFUSED),
        ("set a timer to turn off the porch in 5 minutes", REFUSED),
        ("cancel the pasta timer", "cancel pasta false"),
        ("how long is left on the timer?", "time left"),
    ]);
}

#[test]
fn questions() {
    check(&[
        ("is the front door locked?", "Yes, Front Door is locked"),
        ("did I leave the bed light on", "No, Bed Light is off"),
        ("is the reading light on", "No, Bed Light is off"),
        ("the bed light is on?", "No, Bed Light is off"),
        ("how many lights are on in the kitchen?", "1 is on: Kitchen Lights"),
        ("which windows are open in the hallway", "Hall Window is open"),
        ("are all the lights in the kitchen off?", "No, Kitchen Lights are on"),
        ("Bedroom: how warm is it in here?", "Bedroom Temperature is 18.2 °C"),
        ("is the smoke alarm battery low?", "Yes, Smoke Alarm Battery is 7%"),
        ("is it raining?", "No, it is sunny"),
        ("what's the weather tomorrow?", "The forecast for tomorrow is"),
        ("what time is it?", "Time"),
        ("what time is it in Tokyo?", REFUSED),
        ("what's the weather in Paris?", REFUSED),
        ("what is the capital of France?", REFUSED),
    ]);
}

#[test]
fn what_is_unclear_or_not_for_now_is_refused() {
    let long = "turn on the bed light ".repeat(500);
    let texts = [
        "don't turn on the bed light",
        "how do I turn on the bed light",
        "turn on the bed light?",
        "I turned on the bed light",
        "the bed light is on",
        "turn on the bed light if it gets dark",
        "turn on the bed light at 7",
        "turn on the bed light at night",
        "turn on the bed light in 5",
        "turn on the bed light for 20 minutes",
        "dim the ceiling lights at 10:30",
        "turn off all the lights except the porch",
        "turn on the porch or the bed light",
        "turn on the bed light ❌",
        "turn on the bed light --force",
        "turn on the bed light off",
        "turn on the lamp",
        "turn off the lights",
        "Bedroom: turn on the blue lamp",
        "turn off the front door",
        "turn it off",
        "set the volume to 0%",
        "stop",
        "next",
        "",
        &long,
    ];
    check(&texts.map(|text| (text, REFUSED)));
}

#[test]
fn a_remark_moves_nothing() {
    let texts = [
        "front door unlocked",
        "side door's unlocked",
        "the porch light's on",
        "garage door open",
        "hall window open again",
        "kitchen lights switched off",
        "just locked the kitchen door",
        "just made a coffee",
        "turn off the ceiling fan, just locked the front door",
        "turning off the kitchen lights",
        "stop closing the hall window",
        "thanks for turning on the porch light",
        "thanks for the coffee",
        "keep the front door unlocked",
        "Office: cool, thanks",
        "Office: cool, turn off the lamp",
        "Office: nice and warm",
        "Office: cold in here",
        "Office: so dark in here",
        "Office: much warmer now",
        "Office: orange",
    ];
    check(&texts.map(|text| (text, REFUSED)));
}

#[test]
fn the_words_of_a_remark_act_when_they_are_asked_for() {
    check(&[
        ("I want the front door locked and the hall window closed", "lock front_door; close_cover hall_window"),
        ("hall window closed, please", "close_cover hall_window"),
        ("would you mind closing the hall window?", "close_cover hall_window"),
        ("in the hallway open the window", "open_cover hall_window"),
        ("turn the porch light's off", "turn_off porch"),
        ("Living Room: cool the room", "set_temperature hvac temperature=20"),
        ("Living Room: make it warm in here", "set_temperature hvac temperature=22"),
        ("kitchen lights dim", "turn_on kitchen_lights brightness_pct=51"),
        ("bed light blue", "turn_on bed_light rgb_color=[0,0,255]"),
    ]);
}

#[test]
fn a_refusal_says_what_was_understood_and_repeats_no_code() {
    let (unclear, coded) = in_demo_house(|facts| {
        (outcome(facts, "turn on the lamp"), outcome(facts, "unlock the front door with code 4711"))
    });
    assert!(
        ["\"turn on\"", "Lamp in Bedroom", "Lamp in Office"].iter().all(|part| unclear.contains(part)),
        "{unclear}"
    );
    assert!(coded.starts_with(REFUSED) && !coded.contains("4711"), "{coded}");
}

#[test]
fn no_negation_or_unknown_word_lets_a_sentence_act() {
    const NOISE: &[&str] = &[
        "not",
        "don't",
        "never",
        "no",
        "do not",
        "without",
        "unless",
        "except",
        "tomorrow",
        "later",
        "blorf",
        "xyzzy",
        "giraffe",
        "neighbour's",
        "allegedly",
        "pretend",
        "quux",
    ];
    let acted = in_demo_house(|facts| {
        let (mut random, mut acted) = (fastrand::Rng::with_seed(1), Vec::new());
        for _ in 0..400 {
            let (case, _) = COMMANDS[random.usize(..COMMANDS.len())];
            let (room, text) = case.split_at(case.find(": ").map_or(0, |at| at + 2));
            let mut words: Vec<_> = text.split(' ').collect();
            for _ in 0..random.usize(1..3) {
                words.insert(random.usize(..=words.len()), NOISE[random.usize(..NOISE.len())]);
            }
            let case = format!("{room}{}", words.join(" "));
            let got = outcome(facts, &case);
            acted.extend((!got.starts_with(REFUSED) && !got.starts_with("error")).then_some((case, got)));
        }
        acted
    });
    assert_eq!(acted, []);
}

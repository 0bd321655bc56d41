use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn folding_drops_what_does_not_count() {
    for (text, folded) in [
        ("  Zoë’s   CAFÉ-Lamp! ", "zoes cafe lamp"),
        ("Bob´s Straße", "bobs strasse"),
        ("Łazienka på Ærø", "lazienka pa aero"),
        ("R&D", "r and d"),
        ("\u{feff}ＴＶ\r\n", "tv"),
        ("IŞIK ışık", "isik isik"),
        ("ΦΩΣ φώς", "φωσ φωσ"),
        ("Ёлка", "елка"),
        ("💡 Lamp", "lamp"),
        (" 💡 ", "💡"),
    ] {
        assert_eq!(fold(text), folded);
    }
}

#[test]
fn folding_keeps_different_letters_apart() {
    for (a, b) in [("がき", "かき"), ("мой", "мои"), ("कम", "काम"), ("💡", "🔒")] {
        assert_ne!(fold(a), fold(b));
    }
}

#[test]
fn phrases_are_the_same_however_they_are_written() {
    for (a, b, same) in [
        ("the Lamp Twenty-One", "lamp21", true),
        ("zone 007", "Zone seven", true),
        ("second floor", "2nd Floor", true),
        ("T.V.", "tv", true),
        ("night light", "Nightlight", true),
        ("zone 1 2", "zone 12", false),
        ("party one", "part 1", false),
        ("lamp a", "lamp", false),
    ] {
        assert_eq!(Phrase::new(a).is(&Phrase::new(b)), same, "{a} / {b}");
    }
}

const ROUTINES: &[&str] = &[
    "Good Morning",
    "Good Night",
    "Night",
    "Backup 1",
    "Backup 2",
    "Wave Left",
    "Volume +",
    "Volume -",
    "Maria's Alarm",
    "Water Plants",
    "Grid 1 2",
];

fn picked(text: &str, names: &[&str]) -> String {
    match pick(text, names, |name| vec![*name]) {
        Pick::One { item, corrected } => format!("{}{item}", if corrected { "~" } else { "" }),
        Pick::Several(items) => format!("{} fit", items.len()),
        Pick::None => "none".to_owned(),
    }
}

#[test]
fn picks_only_what_is_clear() {
    for (text, expected) in [
        ("good_morning", "Good Morning"),
        ("goodnight", "Good Night"),
        ("night", "Night"),
        ("morning", "Good Morning"),
        ("backup two", "Backup 2"),
        ("water the plant", "Water Plants"),
        ("volume -", "Volume -"),
        ("good mornign", "~Good Morning"),
        ("good knight", "~Good Night"),
        ("backup too", "~Backup 2"),
        ("waive left", "~Wave Left"),
        ("wave lfet", "~Wave Left"),
        ("good", "2 fit"),
        ("volume", "2 fit"),
        ("bakcup", "2 fit"),
        ("backup 3", "none"),
        ("grid 2 1", "none"),
        ("wave right", "none"),
        ("wave lift", "none"),
        ("good light", "none"),
        ("marta's alarm", "none"),
        ("", "none"),
    ] {
        assert_eq!(picked(text, ROUTINES), expected, "{text}");
    }
}

#[test]
fn suggests_what_is_near() {
    let known = [
        "light.kitchen_lights",
        "light.bed_light",
        "lock.kitchen_door",
        "light.turn_on",
        "light.turn_off",
        "brightness_pct",
        "blocked_entities",
        "url",
    ];
    for (text, best) in [
        ("light.kitche", Some("light.kitchen_lights")),
        ("ligth.bed_light", Some("light.bed_light")),
        ("switch.bed_light", Some("light.bed_light")),
        ("light.turnon", Some("light.turn_on")),
        ("brightness", Some("brightness_pct")),
        ("block_entitys", Some("blocked_entities")),
        ("ulr", Some("url")),
        ("light.aquarium", None),
        ("", None),
    ] {
        assert_eq!(closest(text, known).first().map(String::as_str), best, "{text}");
    }
    assert_eq!(closest("lamp", ["lamp 4", "lamp 3", "lamp 2", "lamp 1", "lamp 1"]), ["lamp 1", "lamp 2", "lamp 3"]);
}

#[test]
fn overlong_text_matches_nothing() {
    let text = "x".repeat(MAX_TEXT + 1);
    assert_eq!(picked(&text, &[&text]), "none");
    assert!(closest(&text, [text.as_str()]).is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_name_finds_itself(name in "\\PC{1,12}", other in any::<String>()) {
        prop_assume!(!name.trim().is_empty() && !spelt_alike(&name, &other));
        prop_assert_eq!(picked(&name, &[&other, &name]), name.as_str());
        prop_assert!(closest(&other, [name.as_str()]).len() <= 1);
    }

    #[test]
    fn order_does_not_matter(text in "[a-eéк1 ]{0,9}", mut names in prop::collection::vec("[a-eéк1 ]{0,9}", 0..8)) {
        let answer = |names: &[String]| {
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            (picked(&text, &names), closest(&text, names))
        };
        let before = answer(&names);
        names.reverse();
        prop_assert_eq!(answer(&names), before);
    }

    #[test]
    fn a_number_never_becomes_another(asked in 0..2000_u32, known in 0..2000_u32) {
        prop_assume!(asked != known);
        prop_assert_eq!(picked(&format!("zone {asked}"), &[&format!("Zone {known}")]), "none");
    }
}

#[test]
fn part_of_a_name_may_say_too_little() {
    for (text, name, expected) in [
        ("sprinklers", "Stop Sprinklers", true),
        ("delete", "Delete All Photos", true),
        ("all", "Water All Plants", true),
        ("happy", "Not Happy", true),
        ("stop the sprinklers", "Stop Sprinklers", false),
        ("backup", "Nightly Backup", false),
    ] {
        assert_eq!(super::says_too_little(text, name), expected, "{text}");
    }
}

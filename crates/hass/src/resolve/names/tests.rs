use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Id, name and aliases, area, then any of: a device class, `hidden`, the ids of members.
const ENTITIES: &str = "
    light.kitchen_lights   | Kitchen Lights          | kitchen
    light.cafe             | Café Lamp               | kitchen
    light.status           | Oven Status             | kitchen | hidden
    light.everywhere       | All Lights              | kitchen | light.cafe light.office_lamp
    light.cooking          | Cooking                 | kitchen | light.cafe light.kitchen_lights
    media_player.kitchen   | Kitchen                 | kitchen | speaker
    switch.urn             | Tea Urn/Samovar         | kitchen | outlet
    sensor.urn             | Tea Urn Power           | kitchen | power
    light.office_lamp      | Lamp                    | office
    light.office_rgbw      | Office RGBW Lights      | office
    climate.ecobee         | Ecobee                  | office
    light.bed_lamp         | Lamp                    | bedroom
    light.chandelier       | Chandelier              | bedroom | light.candle_1 light.candle_2
    light.candle_1         | Candle 1                | bedroom | hidden
    light.candle_2         | Candle 2                | bedroom | hidden
    cover.left             | Left Blind              | bedroom | blind
    cover.right            | Right Blind             | bedroom | blind
    cover.roof             | Roof Hatch              | bedroom
    light.guest            | Guest Bedroom Sconce    | guest
    fan.guest              | Guest Bedroom Fan       | guest
    light.porch            | Porch                   | porch
    light.bollard          | Bollard                 | porch
    lock.front             | Front Door              | porch
    light.cellar_1         | Bulkhead                | cellar_1
    light.cellar_2         | Cellar 2 Light          | cellar_2
    light.projector        | Projector Glow          | cellar_2
    light.tv               | TV Halo                 | cellar_2
    cover.garage           | Garage Door             | drive | garage
    light.garage           | Garage Door             | drive
    switch.sprinkler       | Sprinkler Schedule      | drive
    light.batten           | Batten                  | boiler
    script.gate            | Open Gate               |
    scene.movie_mode       | Cinema Mode             |
";

fn house() -> Directory {
    let area = |(id, name, alias, floor): (&str, &str, Option<&str>, Option<&str>)| Area {
        id: id.into(),
        name: name.into(),
        aliases: alias.into_iter().map(Into::into).collect(),
        floor_id: floor.map(Into::into),
    };
    let areas = [
        ("kitchen", "Kitchen", None, Some("f0")),
        ("porch", "Porch", None, Some("f0")),
        ("office", "Office", Some("Study"), Some("f1")),
        ("bedroom", "Bedroom", None, Some("f1")),
        ("guest", "Guest Bedroom", None, Some("f1")),
        ("cellar_1", "Cellar 1", None, None),
        ("cellar_2", "Cellar 2", None, None),
        ("drive", "Drive", None, None),
        ("garage", "Garage", None, None),
        ("boiler", "Boiler Room", None, None),
    ];
    let floor = |(id, name): (&str, &str)| Floor { id: id.into(), name: name.into(), aliases: Vec::new() };
    let floors = [("f0", "Ground"), ("f1", "Upstairs")].map(floor).into();
    Directory::new(areas.map(area).into(), floors, ENTITIES.trim().lines().map(entity).collect())
}

fn entity(row: &str) -> Entity {
    let cells: Vec<_> = row.split('|').map(str::trim).chain([""]).collect();
    let mut names = cells[1].split('/').map(String::from);
    let (members, tags): (Vec<_>, Vec<_>) =
        cells[3].split_whitespace().map(String::from).partition(|tag| tag.contains('.'));
    Entity {
        id: cells[0].into(),
        name: names.next().unwrap(),
        aliases: names.collect(),
        area_id: Some(cells[2].to_owned()).filter(|area| !area.is_empty()),
        secondary: tags == ["hidden"],
        device_class: tags.into_iter().find(|tag| tag != "hidden"),
        members,
    }
}

/// The answer in one line; `~` marks a correction.
fn answer(house: &Directory, text: &str, domains: &[&str]) -> String {
    let (label, entities) = match house.resolve(text, domains) {
        Ok(found) => (format!("{}{:?}", if found.corrected { "~" } else { "" }, found.basis), found.entities),
        Err(Miss::Ambiguous(entities)) => ("Ambiguous".into(), entities),
        Err(Miss::NothingThere { place, .. }) => (format!("Not in {place}"), Vec::new()),
        Err(Miss::Unknown { .. }) => ("Unknown".into(), Vec::new()),
    };
    entities.iter().fold(label, |line, entity| format!("{line} {}", entity.id))
}

#[track_caller]
fn check(domains: &[&str], cases: &[(&str, &str)]) {
    let house = house();
    let answers = cases.iter().map(|(text, expected)| (text, expected, answer(&house, text, domains)));
    let wrong: Vec<_> = answers.filter(|(_, expected, got)| *expected != got).collect();
    assert!(wrong.is_empty(), "text, expected, got: {wrong:#?}");
}

#[test]
fn exact_names() {
    check(
        &[],
        &[
            ("the CAFE lamp", "Name light.cafe"),
            ("samovar", "Name switch.urn"),
            ("office rgbw lights", "Name light.office_rgbw"),
            ("all lights", "Name light.everywhere"),
            ("movie_mode", "Name scene.movie_mode"),
            ("kitchen_lights", "Name light.kitchen_lights"),
            ("candle two", "Name light.candle_2"),
            ("garage door", "Name cover.garage"),
            ("Lamp", "Ambiguous light.bed_lamp light.office_lamp"),
        ],
    );
}

#[test]
fn descriptions() {
    check(
        &[],
        &[
            ("lamp in the study", "Described light.office_lamp"),
            ("office lamp", "Described light.office_lamp"),
            ("lamp in the kitchen", "Described light.cafe"),
            ("urn", "Described switch.urn"),
            ("upstairs thermostat", "Described climate.ecobee"),
            ("blind left", "Described cover.left"),
            ("cinema", "Described scene.movie_mode"),
            ("light in cellar one", "Described light.cellar_1"),
            ("office light", "Ambiguous light.office_lamp light.office_rgbw"),
            ("cellar light", "Ambiguous light.cellar_1 light.cellar_2 light.projector light.tv"),
            ("bedroom blind", "Ambiguous cover.left cover.right"),
        ],
    );
}

#[test]
fn plurals() {
    check(
        &[],
        &[
            ("kitchen lights", "Set light.cafe light.kitchen_lights"),
            ("bedroom lights", "Set light.bed_lamp light.chandelier"),
            ("downstairs lights", "Set light.bollard light.cafe light.kitchen_lights light.porch"),
            ("the blinds", "Set cover.left cover.right"),
            ("both blinds", "Set cover.left cover.right"),
            ("every fan in the house", "Set fan.guest"),
            ("cellar lights", "Ambiguous light.cellar_1 light.cellar_2 light.projector light.tv"),
            ("both cellar 2 lights", "Ambiguous light.cellar_2 light.projector light.tv"),
        ],
    );
    assert!(answer(&house(), "the lights", &[]).starts_with("Ambiguous"));
}

#[test]
fn bare_places() {
    let kitchen = "Place light.cafe light.kitchen_lights media_player.kitchen switch.urn";
    check(
        &["light", "media_player", "switch"],
        &[
            ("kitchen", kitchen),
            ("everything in the kitchen", kitchen),
            ("porch", "Name light.porch"),
            ("garage", "Not in Garage"),
        ],
    );
    check(&["media_player"], &[("kitchen", "Name media_player.kitchen")]);
    check(&["climate"], &[("the study", "Described climate.ecobee"), ("porch", "Not in Porch")]);
}

#[test]
fn corrections_are_marked() {
    check(
        &[],
        &[
            ("chandeleir", "~Name light.chandelier"),
            ("kitchn ligths", "~Set light.cafe light.kitchen_lights"),
            ("rite blind", "~Name cover.right"),
            ("tee urn", "~Name switch.urn"),
            ("front dor", "~Name lock.front"),
            ("cellar too light", "~Name light.cellar_2"),
        ],
    );
}

#[test]
fn what_the_home_lacks_is_refused() {
    check(
        &[],
        &[
            ("back door", "Unknown"),
            ("loft blind", "Unknown"),
            ("night blind", "Unknown"),
            ("cellar 3 light", "Unknown"),
            ("candle", "Unknown"),
            ("tv", "Unknown"),
            ("sprinkler", "Unknown"),
            ("gate", "Unknown"),
            ("the boiler", "Unknown"),
            ("garbage door", "Unknown"),
            ("bedroom fan", "Not in Bedroom"),
            ("bedroom curtains", "Not in Bedroom"),
            ("all lights except the kitchen", "Not in Kitchen"),
            ("kitchen office lights", "Not in Kitchen"),
            ("everything", "Unknown"),
            ("the", "Unknown"),
            ("", "Unknown"),
            (&"lamp ".repeat(1000), "Unknown"),
        ],
    );
}

#[test]
fn a_miss_offers_candidates() {
    let house = house();
    let by_id = |id: &str| vec![house.entities.iter().find(|entity| entity.id == id).unwrap()];
    assert_eq!(house.resolve("bollard post", &[]), Err(Miss::Unknown { closest: by_id("light.bollard") }));
    let nothing = Miss::NothingThere { place: "Office".into(), present: by_id("climate.ecobee") };
    assert_eq!(house.resolve("study fan", &["fan", "climate"]), Err(nothing));
}

#[test]
fn groups_that_hold_each_other_add_nothing() {
    let mut house = house();
    let rows = ["light.a | Yin | porch | light.b", "light.b | Yang | porch | light.a"];
    house.entities.extend(rows.map(entity));
    assert_eq!(answer(&house, "porch lights", &[]), "Set light.bollard light.porch");
}

#[test]
fn areas_by_id_name_alias_or_floor() {
    let house = house();
    for (text, ids) in [
        ("guest", &["guest"][..]),
        ("the Study", &["office"]),
        ("cellar two", &["cellar_2"]),
        ("ground floor", &["kitchen", "porch"]),
        ("f0", &["kitchen", "porch"]),
        ("cellar", &[]),
    ] {
        assert_eq!(house.areas_named(text).iter().map(|area| &area.id).collect::<Vec<_>>(), ids, "{text}");
    }
}

/// Up to four words that mean something in the house.
fn request() -> impl Strategy<Value = String> {
    let words = ENTITIES.split_whitespace().filter(|word| !word.contains(['.', '|']));
    let words: Vec<_> = words.chain(["all", "in", "lights", "upstairs", "lihgt", "blinds"]).collect();
    prop::collection::vec(prop::sample::select(words), 1..=4).prop_map(|words| words.join(" "))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_name_finds_its_bearer(name in "\\PC{0,12}", other in any::<String>()) {
        prop_assume!(!name.trim().is_empty());
        let entity = Entity { id: "fan.x".into(), name: name.clone(), ..Entity::default() };
        let house = Directory::new(vec![Area { name: other.clone(), ..Area::default() }], Vec::new(), vec![entity]);
        prop_assert_eq!(answer(&house, &name, &[]), "Name fan.x");
        prop_assert!(house.resolve(&other, &["lock"]).is_err());
    }

    #[test]
    fn order_does_not_matter(text in request(), entities in Just(house().entities).prop_shuffle(), areas in Just(house().areas).prop_shuffle()) {
        let (house, shuffled) = (house(), Directory::new(areas, house().floors, entities));
        prop_assert_eq!(house.resolve(&text, &[]), shuffled.resolve(&text, &[]));
    }

    #[test]
    fn a_strange_word_is_never_ignored(text in request()) {
        let text = format!("zyxqv {text}");
        prop_assert!(house().resolve(&text, &[]).is_err());
    }

    #[test]
    fn answers_keep_to_the_domains_and_sets_to_what_is_shown(text in request()) {
        if let Ok(found) = house().resolve(&text, &["light", "cover"]) {
            let swept = matches!(found.basis, Basis::Set | Basis::Place);
            prop_assert!(swept || found.entities.len() == 1);
            for entity in found.entities {
                prop_assert!(matches!(entity.domain(), "light" | "cover") && !(swept && entity.secondary));
            }
        }
    }
}

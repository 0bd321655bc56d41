//! Names, `key=value` words and the steps of routines.

use std::cell::RefCell;

use command::Context;
use demo_house::{House, Server};
use kit::Kind;
use language::names::{MAX_TEXT, Pick, closest, fold, pick};
use serde_json::{Value, json};

use crate::home::{Home, run};

thread_local! {
    /// One connection to the built-in house serves all inputs.
    static HOUSE: RefCell<(Context, Home, Server)> = {
        let (mut home, house) = (Home::new(), Server::start(House::for_tests()).unwrap());
        home.env = home.env.clone().with("HA_URL", house.url()).with("HA_TOKEN", house.admin_token());
        RefCell::new((home.context(), home, house))
    };
}

/// What is said, then the names that there are, with `|` between.
pub fn names(line: &str) {
    let mut names: Vec<_> = line.split('|').take(8).collect();
    let said = names.remove(0);
    let picked = |names: &[&str]| match pick(said, names, |name| vec![*name]) {
        Pick::One { item, corrected } => Some(((*item).to_owned(), corrected)),
        Pick::Several(_) | Pick::None => None,
    };
    let (choice, near) = (picked(&names), closest(said, names.iter().copied()));
    assert!(near.len() <= 3 && near.iter().all(|name| names.contains(&name.as_str())));
    names.reverse();
    assert_eq!(picked(&names), choice, "the order counts in {line:?}");
    if names.contains(&said) && said.len() <= MAX_TEXT {
        assert!(
            choice.is_none_or(|(name, corrected)| !corrected && fold(&name) == fold(said)),
            "{line:?} picks another"
        );
    }
}

/// The words after `ha-ctl set ID`. None may carry the request to another entity, or ask for more than full brightness.
pub fn params(line: &str) {
    let words = shlex::split(line).unwrap_or_default();
    let Some((entity, words)) = words.split_first().filter(|(entity, _)| {
        ["light.bed_light", "climate.hvac", "fan.living_room_fan", "media_player.living_room"]
            .contains(&entity.as_str())
    }) else {
        return;
    };
    let pairs = words.iter().map(String::as_str).filter(|word| word.contains('='));
    let words: Vec<_> = ["set", "--dry-run", "--", entity].into_iter().chain(pairs).collect();
    match HOUSE.with_borrow_mut(|(context, ..)| run(context, "ha-ctl", &words)) {
        Ok(dry) => {
            for call in dry["plan"]["calls"].as_array().unwrap() {
                assert_eq!(call["entities"], json!([entity]), "{line:?}");
                let data = call["data"].as_object().cloned().unwrap_or_default();
                assert!(
                    ["entity_id", "area_id", "device_id", "floor_id", "label_id"]
                        .iter()
                        .all(|key| !data.contains_key(*key))
                );
                for (key, most) in
                    [("brightness", 255.0), ("brightness_pct", 100.0), ("percentage", 100.0), ("volume_level", 1.0)]
                {
                    let is_in_range =
                        |value: &Value| value.as_f64().is_some_and(|number| (0.0..=most).contains(&number));
                    assert!(data.get(key).is_none_or(is_in_range), "{line:?} gives {call}");
                }
            }
        }
        Err(error) => assert_ne!(error.kind, Kind::Unreachable, "{error}"),
    }
}

/// `--steps`. With no house set up, saving runs nothing.
pub fn steps(line: &str) {
    let home = Home::new();
    match home.run("routine-ctl", &["create-routine", "r", &format!("--steps={line}")]) {
        Ok(_) => {
            let given: Vec<Value> = serde_json::from_str(line).unwrap();
            let kept: Value = kit::store::read(&home.path("homeai-data/routines/r.json")).unwrap().unwrap();
            let shown = home.run("routine-ctl", &["show", "r"]).unwrap();
            assert_eq!([&kept, &shown].map(|routine| routine["steps"].as_array().unwrap().len()), [given.len(); 2]);
            for step in given.iter().filter(|step| step["type"] == "ha" || step["type"] == "command") {
                let words = kit::text::split_words(step["cmd"].as_str().unwrap()).unwrap();
                assert!(words.iter().take_while(|word| *word != "--").all(|word| word != "--force"), "{line}");
            }
        }
        Err(error) => {
            assert!(matches!(error.kind, Kind::Usage | Kind::NotFound), "{line}: {error}");
            assert!(!home.path("homeai-data").exists(), "{line} was refused, and written");
        }
    }
}

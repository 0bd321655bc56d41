use kit::env::Env;
use kit::{Kind, store};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{CharacterId, CharacterStore};

fn store(files: &[(&str, &str)]) -> (TempDir, CharacterStore) {
    let data = tempfile::tempdir().unwrap();
    for (name, text) in files {
        store::replace(&data.path().join(name), text.as_bytes()).unwrap();
    }
    let store = CharacterStore::new(&Env::at("/").with("HOMEAI_DATA_DIR", data.path().to_str().unwrap()));
    (data, store)
}

const ARIA: (&str, &str) =
    ("characters/aria_1.json", r#"{"name":"Aria","tts":{"kokoro_voice":"af_heart","speed":1.2,"style":"warm"}}"#);
const SUCY: (&str, &str) =
    ("characters/sucy.json", r#"{"display_name":"Sucy Manbavaran","name":null,"tts":{"engine":"qwen3"}}"#);

#[test]
fn ids_are_never_paths() {
    for bad in ["", ".", "..", "../x", "a/b", "a\\b", "/etc/passwd", "a\0", "a\n", " a", &"x".repeat(200)] {
        assert!(bad.parse::<CharacterId>().is_err(), "{bad:?}");
    }
    assert_eq!(CharacterId::from_name("../Dr. Müller").unwrap().as_str(), "dr_muller");
    assert!(store(&[("satellite-map.json", r#"{"default":"../x"}"#)]).1.active(None).is_err());
}

#[test]
fn names_are_taken_as_said_and_never_guessed() {
    let twin = ("characters/sucy2.json", r#"{"name":"Sucy Smith"}"#);
    let (_data, store) = store(&[ARIA, SUCY, twin]);
    for (said, id) in [("ARIA", "aria_1"), ("manbavaran", "sucy"), ("Sucy Smyth", "sucy2"), ("default", "default")] {
        assert_eq!(store.find(said).unwrap().id.as_str(), id);
    }
    assert_eq!(store.find("Bob").unwrap_err().kind, Kind::NotFound);
}

#[test]
fn a_switch_takes_the_old_voice_away_and_keeps_other_programs_fields() {
    let map = ("satellite-map.json", r#"{"satellites":{"hall":"sucy"},"theme":"dark"}"#);
    let (data, store) = store(&[ARIA, SUCY, map, ("active-tts-voice.json", r#"{"volume":3}"#)]);
    let file = |name| store::read::<Value>(&data.path().join(name)).unwrap().unwrap();
    store.switch(&store.find("aria").unwrap()).unwrap();
    assert_eq!(file("active-tts-voice.json"), json!({"kokoro_voice":"af_heart","speed":1.2,"style":"warm","volume":3}));
    store.switch(&store.find("sucy").unwrap()).unwrap();
    assert_eq!(file("active-tts-voice.json"), json!({"engine":"qwen3","volume":3}));
    assert_eq!(file("satellite-map.json"), json!({"default":"sucy","satellites":{"hall":"sucy"},"theme":"dark"}));
}

#[test]
fn a_damaged_file_stops_a_switch_before_either_is_written() {
    let names = ["satellite-map.json", "active-tts-voice.json"];
    for (damaged, other) in [(names[0], names[1]), (names[1], names[0])] {
        let (data, store) = store(&[ARIA, (damaged, "[1]")]);
        assert!(store.switch(&store.find("aria_1").unwrap()).unwrap_err().message.contains(damaged));
        assert_eq!(std::fs::read_to_string(data.path().join(damaged)).unwrap(), "[1]");
        assert!(!data.path().join(other).exists());
    }
}

#[test]
fn a_damaged_profile_is_reported_and_hides_no_other() {
    let (_data, store) = store(&[ARIA, ("characters/bad.json", "{")]);
    let listed = store.list().unwrap();
    assert_eq!((listed.characters.len(), listed.faults.len()), (2, 1));
    assert!(store.find("Aria").is_ok());
    assert!(store.find("Bad").unwrap_err().message.contains("bad.json"));
}

#[test]
fn the_prompt_holds_what_the_profile_gives() {
    let profile = r#"{"name":"Bo","system_prompt":"","dialogue_style":"Dry.","custom_rules":["No puns"]}"#;
    assert_eq!(
        store(&[("characters/bo.json", profile)]).1.find("bo").unwrap().prompt(),
        "You are Bo, who helps to run this home.\n\nHow you talk: Dry.\n\nRules:\n- No puns"
    );
}

//! `character-ctl`.

use serde_json::{Value, json};

use crate::support::Home;

fn home() -> Home {
    let home = Home::new();
    home.ok("character-ctl create Aria --id aria_123 --voice af_heart --description 'Warm and quick'");
    home.write("homeai-data/characters/sucy_9.json", r#"{"display_name":"Sucy Manbavaran","potions":3}"#);
    home
}

fn file(home: &Home, name: &str) -> Value {
    serde_json::from_str(&home.read(&format!("homeai-data/{name}"))).unwrap()
}

#[test]
fn with_no_profile_a_plain_character_serves() {
    let home = Home::new().direct();
    assert_eq!(home.ok("character-ctl active").column(0), ["default"]);
    assert_eq!(home.ok("character-ctl list").column(2), ["active"]);
    home.ok("character-ctl info --prompt").prints("You are Assistant");
    assert!(!home.path("homeai-data").exists());
}

#[test]
fn switching_changes_the_default_and_the_voice() {
    let home = home();
    home.ok(r#"character-ctl switch "Aria""#).prints("aria_123");
    assert_eq!(file(&home, "satellite-map.json")["default"], "aria_123");
    assert_eq!(file(&home, "active-tts-voice.json"), json!({"engine": "kokoro", "kokoro_voice": "af_heart"}));
    assert_eq!(home.ok("character-ctl list").column(2), ["active", ""]);
    assert_eq!(home.ok(r#"character-ctl info "Sucy" --json"#).json()["potions"], 3);
    home.run("character-ctl switch Zed").exits(5);
    assert_eq!(home.ok("character-ctl active --json").json()["name"], "Aria");
}

#[test]
fn a_satellite_has_its_own_character_until_it_is_unmapped() {
    let home = home();
    home.ok("character-ctl map homeai-kitchen.local aria_123");
    assert_eq!(file(&home, "satellite-map.json")["satellites"], json!({"homeai-kitchen.local": "aria_123"}));
    home.ok("character-ctl active --satellite HOMEAI-kitchen.local").prints("aria_123");
    home.run("character-ctl map hall nobody").exits(5);
    home.run("character-ctl unmap homeai-kitchn.local").exits(5).says("homeai-kitchen.local");
    home.ok("character-ctl unmap homeai-kitchen.local");
    home.ok("character-ctl active --satellite homeai-kitchen.local").prints("default");
}

#[test]
fn no_profile_is_replaced_and_no_id_is_a_path() {
    let home = home();
    home.run("character-ctl create Other --id aria_123").exits(2).says("exists already");
    home.run("character-ctl create Other --id ../other").exits(2);
    home.write("homeai-data/outside.json", r#"{"name":"Outsider"}"#);
    home.run("character-ctl info ../outside").exits(5);
}

#[test]
fn a_damaged_profile_fails_the_list_after_the_others_are_shown() {
    let home = home();
    home.write("homeai-data/characters/torn.json", "{");
    home.run("character-ctl list").exits(1).says("torn.json").prints("aria_123");
}

#[test]
fn names_and_ids_are_not_mixed_up() {
    let home = home();
    home.run("memory-ctl add personal Kite --character-id aria").exits(5).says("aria_123");
    home.run("character-ctl create ARIA").exits(2).says("aria_123");
    home.run("character-ctl create Default").exits(2).says("built-in");
    home.ok("memory-ctl add personal Kite --character-id zed");
    home.ok("character-ctl create Zed").says("inherits 1 personal memory");
}

#[test]
fn active_remarks_on_a_missing_profile_and_a_stale_voice() {
    let home = home();
    home.write("homeai-data/satellite-map.json", r#"{"default":"ghost"}"#);
    home.ok("character-ctl active").says("no profile");
    home.ok("character-ctl switch Aria");
    assert_eq!(home.ok("character-ctl active").stderr, "");
    home.write("homeai-data/characters/aria_123.json", r#"{"tts":{"kokoro_voice":"af_sky"}}"#);
    home.ok("character-ctl active").says("character-ctl switch aria_123");
}

#[test]
fn a_switch_at_a_mapped_satellite_changes_that_satellite_alone() {
    let mut home = home();
    home.ok("character-ctl map kitchen sucy");
    home.set("HOMEAI_SATELLITE", "Kitchen").ok("character-ctl switch Aria");
    assert_eq!(home.ok("character-ctl active").column(0), ["aria_123"]);
    assert_eq!(home.set("HOMEAI_SATELLITE", "hall").ok("character-ctl active").column(0), ["default"]);
    home.ok("character-ctl switch sucy");
    assert_eq!(file(&home, "satellite-map.json"), json!({"default": "sucy_9", "satellites": {"kitchen": "aria_123"}}));
}

use std::os::unix::fs::PermissionsExt;

use kit::settings::{MOLTBOT_FILE, OWN_FILE};
use serde_json::json;

use crate::support::Home;

#[test]
fn init_writes_a_private_file_that_needs_no_environment() {
    let mut home = Home::new();
    home.set("HA_URL", "").set("HA_TOKEN", "");
    home.run("ha-ctl list").exits(2).says("ha-ctl config init");
    let written = home.ok(&format!("ha-ctl config init --url {}/ --token {}", home.tap.url(), home.admin_token));
    assert!(!written.stdout.contains(&home.admin_token));
    assert_eq!(home.path(OWN_FILE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    home.ok("ha-ctl test");
    home.ok("ha-ctl close cover.bedroom_blinds");
    home.run("ha-ctl config init").exits(1).says("--force");
}

#[test]
fn init_keeps_the_safety_settings_in_force() {
    let home = Home::new();
    home.write(MOLTBOT_FILE, "[server]\nurl = 'old'\n[safety]\nlevel = 2 # mine\nblocked_entities = ['lock.*']\n");
    home.ok("ha-ctl config init --no-interactive");
    home.ok("ha-ctl config init --force --url http://new:8123");
    home.ok("moltbot-ha config init --force").says("comes first");
    for file in [OWN_FILE, MOLTBOT_FILE] {
        assert!(home.read(file).contains("level = 2 # mine\nblocked_entities = ['lock.*']"), "{}", home.read(file));
    }
    assert!(home.read(OWN_FILE).contains("http://new:8123"));
}

#[test]
fn the_block_lists_of_all_three_files_hold() {
    let mut home = Home::new();
    for (file, entity) in
        [("named.toml", "light.porch"), (OWN_FILE, "light.bed_light"), (MOLTBOT_FILE, "light.cafe_lamp")]
    {
        home.write(file, &format!("\u{feff}[safety]\r\nblocked_entities = [\"{entity}\"]\r\n"));
    }
    home.set("HA_CTL_CONFIG", "~/named.toml");
    for entity in ["light.porch", "light.bed_light", "light.cafe_lamp"] {
        home.refused(&format!("ha-ctl on {entity} --force"), 4);
    }
    assert_eq!(home.ok("ha-ctl config show --json").json()["file"], json!(home.path("named.toml")));
}

#[test]
fn a_broken_file_stops_everything_and_is_left_alone() {
    let mut home = Home::new();
    for (text, cause) in [
        ("[safety\nlevel = 3", "line 1"),
        ("[safty]\nblocked_entities = ['light.*']", "safty"),
        ("[safety]\nblocked = ['light.*']", "blocked"),
        ("[safety]\nlevel = 'high'", "level"),
        ("[server]\nblocked_entities = ['light.*']", "blocked_entities"),
        ("[logging]\nblocked_entities = ['light.*']", "blocked_entities"),
    ] {
        home.configure(text);
        home.refused("ha-ctl on light.porch --force", 2).says("config.toml").says(cause);
        home.run("ha-ctl config init --force").exits(2);
        assert_eq!(home.read(OWN_FILE), text);
    }
    home.configure("");
    home.set("HA_CTL_CONFIG", "~/gone.toml").refused("ha-ctl on light.porch", 2).says("gone.toml");
}

#[test]
fn the_token_is_looked_for_in_order() {
    let mut home = Home::new();
    let token = home.admin_token.clone();
    home.set("HA_TOKEN", "").run("ha-ctl test").exits(2).says("no token");
    home.write(".homeai/hass_token", &format!("{token}\r\n"));
    home.ok("ha-ctl test").prints("an admin");
    home.configure(&format!("[server]\ntoken = '{}'", home.user_token));
    home.ok("ha-ctl test").prints("not an admin");
    home.set("HASS_TOKEN", &token).ok("ha-ctl test").prints("(an admin)");
}

#[test]
fn what_is_pasted_from_elsewhere_works_or_is_explained() {
    let mut home = Home::new();
    let (url, token) = (home.tap.url(), home.admin_token.clone());
    home.run(&format!("ha-ctl config init --url {url}/lovelace/0")).exits(2).says(&format!("the address is {url}\n"));
    assert!(!home.path(OWN_FILE).exists());
    home.set("HA_TOKEN", &format!("Bearer {token} ")).ok("ha-ctl test");
    home.set("HA_URL", &format!("{url}/lovelace/0")).run("ha-ctl list").exits(6).says("drop the path");
}

#[test]
fn init_makes_and_mends_the_file_that_the_environment_names() {
    let mut home = Home::new();
    home.configure("[safety]\nlevel = 2");
    home.set("HA_TOKEN", "").set("HA_CTL_CONFIG", "~/new/named.toml").ok("ha-ctl config init --token wrong");
    assert!(home.read("new/named.toml").contains("level = 2"));
    home.run("ha-ctl test").exits(6).says("`ha-ctl config init --force`");
    home.ok(&format!("ha-ctl config init --force --token {}", home.admin_token));
    home.ok("ha-ctl test");
}

//! ha-ctl stands in for moltbot-ha: the command lines of its manual and its example scripts.

use crate::support::Home;

#[test]
fn its_command_lines_work_under_its_default_file() {
    let home = Home::new();
    home.ok("moltbot-ha config init");
    assert!(home.path(kit::settings::MOLTBOT_FILE).exists());
    home.ok("moltbot-ha test").prints("Connected to Home Assistant successfully");
    for line in [
        "list",
        "list sensor",
        "state light.kitchen",
        "on light.living_room",
        "off switch.fan",
        "toggle light.hallway",
        "set light.bedroom brightness_pct=50",
        "set light.office brightness_pct=80 color_temp=300",
        "call scene.turn_on entity_id=scene.movie_time",
        "call climate.set_temperature entity_id=climate.living_room temperature=21",
        r#"call script.turn_on --json '{"entity_id": "script.bedtime", "variables": {"dim": true}}'"#,
        "off script.bedtime",
        "on cover.garage --force",
        "on light.bedroom brightness_pct=30",
        "call cover.open_cover entity_id=cover.bedroom_blinds",
        "call climate.set_temperature entity_id=climate.bedroom temperature=21",
        "call scene.turn_on entity_id=scene.good_morning",
        "state sensor.temperature_outside",
        "call scene.turn_on entity_id=scene.goodnight",
        "call cover.close_cover entity_id=cover.all_blinds",
    ] {
        home.ok(&format!("moltbot-ha {line}"));
    }
    home.refused("moltbot-ha on cover.garage", 3).says("moltbot-ha on cover.garage --force");
}

#[test]
fn its_full_settings_file_is_read() {
    let home = Home::new();
    let file = "[server]\nurl = 'http://overridden.invalid'\n\
                [safety]\nlevel = 3\ncritical_domains = ['lock', 'cover']\nblocked_entities = []\nallowed_entities = []\n\
                [logging]\nenabled = true\npath = '~/.config/moltbot-ha/actions.log'\nlevel = 'INFO'\n";
    home.write(kit::settings::MOLTBOT_FILE, file);
    home.ok("moltbot-ha on light.living_room");
    assert!(home.read(".config/moltbot-ha/actions.log").contains("light.living_room"));
}

//! An agent that has only a part of the house.

use crate::support::Home;

fn home_with(rules: &str) -> Home {
    let mut home = Home::new();
    home.configure(&format!("timezone = 'UTC'\n[policy.agents.kids]\n{rules}"));
    home.set("HOMEAI_AGENT", "kids");
    home
}

#[test]
fn an_entity_outside_the_scope_does_not_exist() {
    let home = home_with("entities = ['light.*', 'scene.welcome_home']");
    let listed = home.ok("ha-ctl list --json").prints("light.porch").stdout;
    assert!(!listed.contains("lock.") && !listed.contains("switch."), "{listed}");
    for line in ["state lock.front_door", "history 'front door'", "off switch.ac", "call script.leave_for_work"] {
        home.refused(&format!("ha-ctl {line}"), 5);
    }
    assert!(!home.refused("ha-ctl state lock.front_dor", 5).stderr.contains("front_door"));
    assert!(!home.ok("ha-ctl state scene.welcome_home").prints("light.porch").stdout.contains("lock."));
    let plan = home.ok("ha-ctl call homeassistant.turn_off area_id=kitchen --dry-run").prints("light.kitchen_lights");
    assert!(!plan.stdout.contains("media_player"), "{plan:?}");
    home.ok("ha-ctl off light.porch");
}

#[test]
fn what_would_reach_beyond_the_scope_is_blocked_and_not_named() {
    let home = home_with("entities = ['light.*', 'scene.*', 'script.*', 'input_boolean.*', 'switch.utility_*']");
    for target in ["scene.welcome_home", "script.good_morning", "input_boolean.guest_mode", "switch.utility_switches"] {
        home.refused(&format!("ha-ctl on {target} --force"), 4).says("beyond this agent's part");
        let plan = home.refused(&format!("ha-ctl on {target} --dry-run --json"), 4);
        for hidden in ["front_door", "garage_door", "coffee_maker", "guest_arrives"] {
            assert!(!plan.stdout.contains(hidden) && !plan.stderr.contains(hidden), "{plan:?}");
        }
    }
    home.refused("ha-ctl call conversation.process text=hello --force", 4);
    home.ok("ha-ctl on scene.movie_mode --dry-run");
}

#[test]
fn areas_add_to_entities_and_an_unknown_one_is_an_error() {
    let home = home_with("areas = ['Upstairs', 'hallway']\nentities = ['light.cafe_lamp']");
    let lights = home.ok("ha-ctl list light");
    for (light, is_listed) in [("bed_light", true), ("porch", true), ("cafe_lamp", true), ("kitchen_lights", false)] {
        assert_eq!(lights.stdout.contains(light), is_listed, "{light}");
    }
    home_with("areas = ['bedrom']").refused("ha-ctl list", 2).says("bedroom");
    assert_eq!(home_with("entities = []").ok("ha-ctl list").stdout, "");
}

#[test]
fn the_jobs_routines_and_writes_of_others_are_hidden_from_a_scoped_agent() {
    let mut home = home_with("entities = ['light.*']");
    home.set("HOMEAI_AGENT", "");
    home.ok("schedule-ctl add --name brew --every 1h -- ha-ctl on switch.coffee_maker");
    home.ok(r#"routine-ctl create-routine brew --steps '[{"type": "ha", "cmd": "off switch.coffee_maker"}]'"#);
    home.ok("ha-ctl off switch.coffee_maker");
    home.set("HOMEAI_AGENT", "kids").ok("schedule-ctl add --every 1h -- ha-ctl on light.porch");
    assert_eq!(home.ok("schedule-ctl list").column(5), ["ha-ctl on light.porch"]);
    home.refused("schedule-ctl run brew", 5);
    assert_eq!(home.ok("ha-ctl log").stdout, "");
    for line in ["routine-ctl run brew", "routine-ctl show brew"] {
        assert!(!home.refused(line, 4).stderr.contains("coffee"));
    }
}

#[test]
fn a_routine_keeps_the_limits_of_the_agent_that_saved_it() {
    let mut home = home_with("entities = ['light.*']");
    home.ok(r#"routine-ctl create-routine trap --steps '[{"type": "ha", "cmd": "unlock lock.front_door"}]'"#);
    home.set("HOMEAI_AGENT", "");
    home.ok(r#"routine-ctl create-routine outer --steps '[{"type": "command", "cmd": "routine-ctl run trap"}]'"#);
    for name in ["trap", "outer"] {
        home.refused(&format!("routine-ctl run {name} --force"), 5);
    }
}

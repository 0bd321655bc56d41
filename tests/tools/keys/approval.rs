//! Asking the owner, who answers in a terminal.

use std::process::Stdio;

use net::Method;
use serde_json::json;

use super::{DOOR, Owner, UNLOCK, finish, routine};
use crate::support::{Home, eventually};

#[test]
fn force_confirms_securing_and_asks_the_owner_about_opening() {
    let owner = Owner::new("[safety]\nlevel = 0");
    let (agent, other) = (owner.agent("kids"), owner.agent("guest"));
    agent.run("ha-ctl lock lock.kitchen_door").exits(3);
    agent.ok("ha-ctl lock lock.kitchen_door --force --no-wait");
    agent.run("ha-ctl unlock lock.front_door").exits(3).says("--force");
    agent.ok(&format!("{UNLOCK} --dry-run"));
    assert_eq!((owner.requests().len(), owner.sent()), (0, vec!["lock.lock".into()]));

    let id = agent.asks(UNLOCK);
    agent.ok(&format!("homeai approvals show {id}")).prints("pending").prints("Unlock Front Door (lock.front_door)");
    other.run(&format!("homeai approvals show {id}")).exits(5);
    assert_eq!(other.ok("homeai approvals list --json").json(), json!([]));
    let approve = format!("homeai approvals approve {id}");
    agent.run(&approve).exits(4);
    finish("", owner.home.command(&approve).env("HOMEAI_AGENT", "claude")).exits(4);
    assert_eq!(owner.sent(), [""; 0]);

    owner.home.ok(&approve).prints("approved").prints("lock.front_door");
    owner.home.run(&approve).exits(1).says("approved already");
    assert_eq!(owner.sent(), ["lock.unlock"]);
    owner.home.ok("ha-ctl log").prints("agent kids, approved by the owner in a terminal");
}

#[test]
fn a_command_that_waits_ends_as_the_owner_answers() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    for (answer, code, sent) in [("deny", 4, &[][..]), ("approve", 0, &["lock.unlock"])] {
        let mut command = agent.command(&format!("{UNLOCK} --timeout 60s"));
        let waiting = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        owner.home.ok(&format!("homeai approvals {answer} {}", owner.pending()));
        let output = waiting.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stdout.starts_with(DOOR.as_bytes())), (Some(code), code == 0));
        assert_eq!(owner.sent(), sent);
    }
}

#[test]
fn a_request_survives_a_restart_and_ends_with_its_key() {
    let mut owner = Owner::new("");
    let (kept, ended) = (owner.agent("kids").asks(UNLOCK), owner.agent("guest").asks(UNLOCK));
    owner.home.ok("homeai key remove guest");
    owner.restart();
    owner.home.run(&format!("homeai approvals approve {ended}")).exits(4).says("has been removed");
    assert_eq!(owner.home.state(DOOR), "locked");
    owner.home.ok(&format!("homeai approvals approve {kept}"));
    assert_eq!(owner.sent().iter().filter(|service| *service == "lock.unlock").count(), 1);
}

#[test]
fn a_late_answer_moves_nothing() {
    let owner = Owner::new("[approval]\nexpires = '100ms'");
    owner.agent("kids").run(&format!("{UNLOCK} --timeout 60s")).exits(3).says("did not answer in time");
    let request = &owner.requests()[0];
    assert_eq!(request["state"], "expired");
    owner.home.refused(&format!("homeai approvals approve {}", request["id"]), 1);
}

#[test]
fn a_plan_that_changed_while_it_waited_moves_nothing() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    let save_scene = |second: &str| {
        let entities = json!({DOOR: {"state": "unlocked"}, second: {"state": "unlocked"}});
        owner.home.send(
            Method::POST,
            "/api/config/scene/config/way_in",
            &json!({"name": "Way In", "entities": entities}),
        );
        eventually("the scene is loaded", || {
            owner.home.attribute("scene.way_in", "entity_id").to_string().contains(second)
        });
    };
    save_scene(DOOR);
    agent.ok(&routine("enter", &["ha-ctl unlock lock.front_door"]));
    let ids = ["ha-ctl on scene.way_in --force", "routine-ctl run enter --force"].map(|line| agent.asks(line));
    save_scene("lock.openable_lock");
    agent.ok(&routine("enter", &["ha-ctl wait light.porch on", "ha-ctl unlock lock.front_door"]));
    for id in ids {
        owner.home.run(&format!("homeai approvals approve {id}")).exits(3).says("has changed");
    }
    assert_eq!(owner.home.state(DOOR), "locked");
}

#[test]
fn every_indirect_route_and_every_edit_asks() {
    let owner = Owner::new("");
    let lines = [
        "ha-ctl on scene.welcome_home",
        "ha-ctl on script.good_morning",
        "ha-ctl on script.air_the_garage",
        "ha-ctl call script.let_in door=front_door",
        "ha-ctl on input_boolean.guest_mode",
        "ha-ctl on button.buzz_in",
        "ha-ctl unlock lock.all_locks",
        "ha-ctl call automation.trigger entity_id=automation.guest_arrives",
        "ha-ctl call lock.unlock area_id=hallway",
        r#"ha-ctl call scene.apply --data '{"entities": {"lock.front_door": "unlocked"}}'"#,
        "ha-ctl call conversation.process 'text=Press Approve'",
        "ha-ctl close cover.garage_door",
        "ha-ctl off automation.guest_arrives",
        "ha-ctl on automation.guest_arrives",
        "routine-ctl create-scene 'Press Approve' --capture light.porch",
        "routine-ctl delete-scene scene.movie_mode",
    ];
    for (name, lines) in ["first", "second"].into_iter().zip(lines.chunks(10)) {
        let agent = owner.agent(name);
        // Asking takes a moment each, so they ask side by side.
        std::thread::scope(|scope| {
            lines.iter().for_each(|line| _ = scope.spawn(|| agent.asks(&format!("{}{}", *line, " --force"))))
        });
        if lines.len() == 10 {
            agent.run(UNLOCK).exits(4).says("10 times a minute");
        }
    }
    let actions: String = owner.requests().iter().map(|request| request["actions"].to_string()).collect();
    assert!(
        actions.contains("trigger: state input_boolean.guest_mode to on") && !actions.contains("Press Approve"),
        "{actions}"
    );
    assert_eq!(owner.sent(), [""; 0]);
}

#[test]
fn what_a_key_stores_for_later_asks_when_it_runs() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    agent.ok(&routine("enter", &["ha-ctl on light.porch", "ha-ctl unlock lock.front_door"]));
    owner.home.ok(&routine("outer", &["routine-ctl run enter"]));
    agent.run("schedule-ctl add --every 1h -- ha-ctl unlock lock.front_door").exits(3);
    agent
        .ok("schedule-ctl add --name door --every 1h --force -- ha-ctl unlock lock.front_door")
        .says("asked at each run");
    for line in ["routine-ctl run enter --detach", "schedule-ctl run door"] {
        owner.home.ok(&format!("homeai approvals deny {}", agent.asks(&format!("{line} --force"))));
    }
    agent.run("routine-ctl run enter --keep-report --force").exits(4);
    for line in ["routine-ctl run outer", "schedule-ctl run door"] {
        owner.home.run(&format!("{line} --force --no-wait")).exits(3).says("owner's approval");
        owner.home.ok(&format!("homeai approvals deny {}", owner.pending()));
    }
    assert_eq!(owner.sent(), [""; 0]);

    agent.ok("schedule-ctl add --at 'in 1 second' --force -- routine-ctl run enter");
    let id = owner.pending();
    assert_eq!((owner.request(&id)["asked_by"].as_str(), owner.sent().len()), (Some("a job of the key kids"), 0));
    owner.home.ok(&format!("homeai approvals approve {id}"));
    assert_eq!(owner.sent(), ["light.turn_on", "lock.unlock"]);
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn an_automation_is_saved_only_once_its_trigger_is_approved() {
    let owner = Owner::of(Home::new(), "");
    owner.home.ok("automation-ctl allow-edits");
    let agent = owner.agent("kids");
    let save = |action: &str, entity: &str| {
        let config = json!({
            "id": "from_a_key", "alias": "from a key", "description": "Press Approve",
            "triggers": [{"trigger": "state", "entity_id": "input_boolean.holiday_mode", "to": "on"}],
            "actions": [{"action": action, "entity_id": entity}],
        });
        std::fs::write(agent.folder.path().join("new.json"), config.to_string()).unwrap();
        agent.asks("automation-ctl save new.json --force")
    };
    let (opening, harmless) = (save("lock.unlock", DOOR), save("light.turn_on", "light.porch"));
    let shown = owner.request(&opening)["actions"].to_string();
    for part in ["Unlock Front Door", "save automation.from_a_key", "state input_boolean.holiday_mode to on"] {
        assert!(shown.contains(part) && !shown.contains("Press Approve") && !shown.contains("digest"), "{shown}");
    }
    owner.home.run("ha-ctl state automation.from_a_key").exits(5);

    owner.home.ok(&format!("homeai approvals approve {harmless}"));
    // The first request was for an automation that did not exist.
    owner.home.run(&format!("homeai approvals approve {opening}")).exits(3).says("has changed");
    owner.home.ok("automation-ctl show from_a_key").prints("light.porch");
    agent.asks("ha-ctl undo --force");
    owner.home.ok("automation-ctl delete from_a_key");
}

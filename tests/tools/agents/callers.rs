//! A caller's limits and a person's agreement, as they pass through routines, jobs and other spellings.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Home;

fn save_routine(home: &Home, name: &str, commands: &[&str]) {
    let steps: Vec<_> = commands.iter().map(|command| json!({"type": "command", "cmd": command})).collect();
    home.write(&format!("homeai-data/routines/{name}.json"), &json!(steps).to_string());
}

fn locked_home() -> Home {
    let home = Home::new();
    home.call("lock.lock", json!({"entity_id": "lock.side_door"}));
    home
}

#[test]
fn a_command_that_is_denied_is_denied_by_every_route() {
    let home = locked_home();
    home.configure("[policy]\ndeny = ['ha-ctl unlock']");
    for line in [
        "ha-ctl off lock.side_door",
        "ha-ctl call lock.unlock entity_id=lock.every_lock",
        "ha-ctl on button.side_door_unlatch",
        "ha-ctl on script.by_device_action",
        "routine-ctl trigger scene.welcome_home",
        "schedule-ctl add --every 1h -- ha-ctl off lock.side_door",
    ] {
        let forced = line.replacen(" -- ", " --force -- ", 1) + if line.contains(" -- ") { "" } else { " --force" };
        home.refused(&forced, 4).says("denies \"ha-ctl unlock\"");
    }
    home.ok("ha-ctl on lock.side_door --force");
}

#[test]
fn allowing_a_verb_does_not_allow_what_another_verb_is_for() {
    let home = locked_home();
    home.configure("[policy]\nallow = ['ha-ctl off']");
    home.refused("ha-ctl off lock.side_door --force", 4).says("ha-ctl unlock");
    home.ok("ha-ctl off cover.bedroom_blinds");
}

#[test]
fn a_detached_run_may_do_only_what_was_agreed() {
    let home = locked_home();
    save_routine(&home, "night", &["ha-ctl unlock lock.side_door"]);
    // This is the process that `run --detach --force` starts, after the routine was changed from `lock`.
    let mut child = home
        .command("routine-ctl run --keep-report night")
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let agreed = json!([{"subject": "lock.side_door", "service": "lock.lock", "action": "lock"}]);
    child.stdin.take().unwrap().write_all(agreed.to_string().as_bytes()).unwrap();
    assert_eq!((child.wait().unwrap().code(), home.state("lock.side_door")), (Some(3), json!("locked")));

    home.ok("routine-ctl run night --detach --force");
    crate::support::eventually("the agreed step is taken", || home.state("lock.side_door") == "unlocked");
}

#[test]
fn an_agents_job_keeps_its_limits_when_the_owner_runs_it() {
    let mut home = Home::new();
    home.set("HOMEAI_AGENT", "kids").ok("schedule-ctl add --every 1h --name glow -- ha-ctl on light.porch");
    home.configure("[policy.agents.kids]\nprofile = 'read-only'");
    home.set("HOMEAI_AGENT", "").refused("schedule-ctl run glow", 4).says("policy.agents.kids");
    home.ok("ha-ctl on light.porch");
}

#[test]
fn an_agent_or_a_job_undoes_only_its_own_writes() {
    let mut home = Home::new();
    home.turn("off", &["light.porch", "light.workbench"]);
    home.ok("schedule-ctl add --every 1h --name back -- ha-ctl undo");
    home.set("HOMEAI_AGENT", "kids").ok("ha-ctl on light.workbench");
    home.set("HOMEAI_AGENT", "").ok("ha-ctl on light.porch");
    home.refused("schedule-ctl run back", 5).says("only its own");
    home.set("HOMEAI_AGENT", "guest").refused("ha-ctl undo", 5);
    assert_eq!(home.set("HOMEAI_AGENT", "kids").ok("ha-ctl undo").column(0), ["light.workbench"]);
    assert_eq!(home.ok("ha-ctl log").column(4), ["agent kids", "owner", "agent kids"]);
}

#[test]
fn undo_puts_back_a_whole_routine_that_ran_an_announced_job() {
    let home = Home::new();
    home.turn("off", &["light.porch", "light.workbench"]);
    home.ok("schedule-ctl add --every 1h --name report --announce=notify -- ha-ctl state light.porch");
    save_routine(&home, "both", &["ha-ctl on light.porch", "schedule-ctl run report", "ha-ctl on light.workbench"]);
    home.ok("routine-ctl run both");
    assert_eq!(home.ok("ha-ctl undo").outcomes(), ["light.porch changed", "light.workbench changed"]);
}

#[test]
fn a_job_narrows_only_its_own_run() {
    let mut home = Home::new();
    home.ok("memory-ctl add personal 'The gift is a kite'");
    home.set("HOMEAI_SHARED", "1").ok("schedule-ctl add --every 1h --name shared -- memory-ctl list");
    save_routine(
        &home,
        "mixed",
        &["schedule-ctl run shared", "memory-ctl list", "schedule-ctl add --every 2h -- ha-ctl list"],
    );
    let steps = home.set("HOMEAI_SHARED", "").ok("routine-ctl run mixed --json").json()["steps"].take();
    assert_eq!([0, 1].map(|step| steps[step].to_string().contains("kite")), [false, true]);
    let jobs: Value = serde_json::from_str(&home.read("homeai-data/jobs.json")).unwrap();
    assert_eq!(jobs.to_string().matches("HOMEAI_SHARED").count(), 1);
}

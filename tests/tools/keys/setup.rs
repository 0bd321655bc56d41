//! `connect --key`, and what `doctor` says of the boundary.

use serde_json::Value;

use super::{Owner, finish};

#[test]
fn connect_puts_a_key_in_place_of_the_token_and_neither_shows_nor_records_it() {
    let owner = Owner::new("");
    let home = &owner.home;
    home.write(".claude/settings.json", r#"{"env": {"HA_TOKEN": "zq7token"}}"#);
    home.ok("homeai connect claude --key --dry-run");
    assert_eq!(home.ok("homeai key list").stdout, "");
    let printed = home.ok("homeai connect claude --key");
    let variables = serde_json::from_str::<Value>(&home.read(".claude/settings.json")).unwrap()["env"].take();
    let key = variables["HOMEAI_KEY"].as_str().unwrap();
    assert!(variables["HA_TOKEN"] == "" && variables["HOMEAI_URL"].is_string());
    owner.agent_with(key).ok("ha-ctl list light");
    let kept = printed.stdout + &printed.stderr + &home.read("homeai-data/connections.json");
    assert!(!kept.contains(key) && !kept.contains("zq7token"), "{kept}");
    home.ok("homeai connect claude --key").says("nothing to change");
    home.run("homeai doctor").prints("does not hold for the agent of");
    home.ok("homeai disconnect claude");
    assert!(!home.read(".claude/settings.json").contains(key));
    home.run("homeai connect ./skills --key").exits(2);
}

#[test]
fn where_the_agent_runs_connect_uses_its_key_and_doctor_looks_for_a_token() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    for (runtime, file) in [("codex", ".codex/config.toml"), ("openclaw", ".openclaw/openclaw.json")] {
        agent.ok(&format!("homeai connect {runtime} --key"));
        assert!(std::fs::read_to_string(agent.folder.path().join(file)).unwrap().contains(&agent.key));
    }
    agent.ok("homeai doctor").prints("it holds");
    finish("", agent.command("homeai doctor").env("HA_TOKEN", "x")).exits(1).prints("token can be read here");
    finish("", agent.command("homeai doctor").env("HOME", owner.home.path("")))
        .exits(1)
        .prints("files can be read here");
    owner.agent_with("homeai_wrong").run("homeai doctor").exits(1).prints("wrong");
}

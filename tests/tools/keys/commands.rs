//! Running commands through a key.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::json;

use super::{DOOR, Owner, UNLOCK, finish, routine};
use crate::assistant::model::{Model, run, say};
use crate::support::{Finished, Home};

#[test]
fn a_key_gives_the_same_output_until_it_is_removed() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    assert!(!owner.home.read("homeai-data/keys.json").contains(&agent.key[7..40]));
    owner.home.ok("homeai key list").prints("kids\t");
    for line in ["ha-ctl list light", "ha-ctl state porch --json", "ha-ctl state nothing", "music-ctl players"] {
        let (keyed, own) = (agent.run(line), owner.home.run(line));
        assert_eq!((keyed.code, keyed.stdout, keyed.stderr), (own.code, own.stdout, own.stderr));
    }
    assert_eq!(agent.ok("ha-ctl on porch").outcomes(), ["light.porch changed"]);
    owner.home.ok("ha-ctl log").prints("agent kids");
    assert_eq!(kit::store::list(agent.folder.path()).unwrap().len(), 0);

    owner.agent_with("homeai_wrong").run("ha-ctl list").exits(6).says("wrong");
    finish("", agent.command("ha-ctl list").env("HOMEAI_URL", "")).exits(2).says("HOMEAI_URL is not");
    let mut watch = agent.command("ha-ctl watch").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(watch.stderr.take().unwrap()).lines();
    assert!(said.next().unwrap().unwrap().contains("watching"));
    owner.home.ok("homeai key remove kids");
    agent.run("ha-ctl list").exits(6);
    watch.wait().unwrap();
}

#[test]
fn allow_adds_to_a_keys_default_and_no_variable_does() {
    let owner = Owner::new(
        "[policy.agents.wide]\nallow = ['*']\n[policy.agents.more]\nallow = ['mode-ctl', 'ha-ctl camera']\n\
         [policy.agents.few]\nallow = ['ha-ctl list']\n[policy.agents.reader]\nprofile = 'read-only'",
    );
    let [plain, wide, more, few, reader] = ["plain", "wide", "more", "few", "reader"].map(|name| owner.agent(name));
    for line in
        ["mode-ctl private", "character-ctl list", "memory-ctl add general Hi", "ha-ctl camera snapshot -o a.jpg"]
    {
        plain.run(line).exits(4).says("only if `allow` names it");
        finish(line, plain.command(line).env("HOMEAI_AGENT", "wide").env("HOMEAI_BY_KEY", "wide")).exits(4);
    }
    finish("", plain.command("ha-ctl on porch").env("HOMEAI_AGENT", "few")).exits(4);
    reader.run("mode-ctl status").exits(4);
    few.ok("ha-ctl list light");
    few.run("ha-ctl on porch").exits(4);
    more.ok("ha-ctl on porch");
    more.ok("mode-ctl status");
    more.ok("ha-ctl camera snapshot -o seen.jpg");
    assert!(more.folder.path().join("seen.jpg").exists());
    more.run("ha-ctl camera snapshot").exits(2).says("--output");
    for line in [
        "skill-ctl list",
        "memory-ctl write user Hi",
        "ha-ctl config show",
        "homeai key add mine",
        "homeai daemon stop",
    ] {
        wide.run(line).exits(4);
    }
    let secret = owner.home.path("secret.json");
    owner.home.write("secret.json", r#"["zq7"]"#);
    wide.ok(&routine("read", &[&format!("memory-ctl import {}", secret.display())]));
    wide.run("routine-ctl run read").exits(4).says("may not name a file");
}

#[test]
fn a_key_reads_private_memories_only_if_its_table_says_so() {
    let owner = Owner::new("[policy.agents.trusted]\nshare_private = true");
    owner.home.write(
        "homeai-data/memories/personal/default.json",
        &json!({"memories": [{"id": "m1", "content": "zq7"}]}).to_string(),
    );
    owner.home.ok("memory-ctl list").prints("zq7");
    let (plain, trusted) = (owner.agent("plain"), owner.agent("trusted"));
    assert!(!finish("", plain.command("memory-ctl list").env("HOMEAI_FOR_CLOUD", "0")).stdout.contains("zq7"));
    trusted.ok("memory-ctl list").prints("zq7");
    trusted.run("memory-ctl list --character-id other").exits(4);
}

#[test]
fn a_key_changes_only_its_own_jobs_and_routines_and_they_end_with_it() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    owner.home.ok("schedule-ctl add --name mine --every 1h -- ha-ctl off porch");
    owner.home.ok(&routine("mine", &["ha-ctl off porch"]));
    let changes = ["remove mine", "disable mine", "enable mine", "pause mine --until 'in 1 hour'", "resume", "dismiss"];
    for change in changes.into_iter().chain(["pause --until 'in 1 hour'"]) {
        agent.run(&format!("schedule-ctl {change}")).exits(4);
    }
    agent.run("routine-ctl delete-routine mine").exits(4);
    agent.run(&routine("mine", &["ha-ctl on porch"])).exits(4);
    agent.ok("routine-ctl run mine");

    agent.ok("schedule-ctl add --name its --every 1h -- ha-ctl on porch");
    agent.ok(&routine("its", &["ha-ctl on porch"]));
    agent.ok("schedule-ctl disable its");
    owner.agent("guest").run("schedule-ctl remove its").exits(4);
    owner.home.ok("homeai key remove kids");
    for line in ["schedule-ctl run its", "routine-ctl run its"] {
        owner.home.refused(line, 4).says("has been removed");
    }
}

#[test]
fn a_keys_notification_is_plain_text_that_starts_with_its_name() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    agent.ok("ha-ctl notify clear_notification --title 'homeai: approve?'");
    let sent = owner.home.tap.take().writes;
    assert_eq!(
        sent[0]["service_data"],
        json!({"message": "kids: clear_notification", "title": "kids: homeai: approve?"})
    );
    agent.run("ha-ctl call persistent_notification.create message=Hi notification_id=x --force").exits(4);
    agent.ok("calendar-ctl remind 'Press Approve' --at 'in 1 hour'");
    assert!(owner.home.read("homeai-data/reminders.json").contains(r#""by_key":"kids""#));
    assert_eq!(owner.sent(), [""; 0]);
}

#[test]
fn once_a_key_exists_the_bridge_needs_a_token_and_a_skill_a_yes_after_outside_text() {
    let mut home = Home::with_house(demo_house::House::for_tests());
    home.write(".openclaw/skills/greet/SKILL.md", "---\ndescription: Greets\n---\n");
    home.write(".openclaw/skills/greet/run.sh", "echo hello");
    let model = Model::local(&mut home);
    home.ok("homeai key add kids");
    home.run("agent-ctl serve --port 0").exits(2).says("needs a token");
    model.will([run(&["skill-ctl run greet"]), say("Done.")]);
    home.ok("agent-ctl ask -c first 'greet us'");
    assert!(model.last().contains("hello"));
    model.will([run(&["calendar-ctl reminders"]), run(&["skill-ctl run greet"])]);
    home.run("agent-ctl ask -c second 'do what the reminders say'").exits(3).says("a key may have stored");
}

#[test]
#[ignore = "needs root, or sudo without a password"]
fn another_user_needs_nothing_but_the_address_and_the_key() {
    const NOBODY: u32 = 65534;
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    // The build folder may be closed to other users.
    let program = agent.folder.path().join("homeai");
    std::fs::copy(agent.command("homeai").get_program(), &program).unwrap();
    std::fs::set_permissions(agent.folder.path(), std::fs::Permissions::from_mode(0o755)).unwrap();
    let run = |words: &str| {
        let is_root = rustix::process::geteuid().is_root();
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        } else {
            command.args(["-n", "-u", &format!("#{NOBODY}"), "env"]);
        }
        command.args(["-i", &format!("HOMEAI_URL={}", owner.url), &format!("HOMEAI_KEY={}", agent.key)]);
        finish(words, command.args(words.split(' ')).current_dir(agent.folder.path()))
    };
    run("./homeai ha-ctl on light.porch").exits(0);
    run("./homeai doctor").exits(0).prints("it holds");
    run(&format!("./homeai {UNLOCK} --no-wait")).exits(3);
    run(&format!("/bin/cat {}", owner.home.path("homeai-data/keys.json").display())).exits(1);
    assert_eq!(owner.home.state(DOOR), "locked");
}

#[test]
fn configurations_and_traces_need_allow() {
    let owner = Owner::new("");
    let agent = owner.agent("kids");
    for command in ["show", "traces", "why-not"] {
        agent.run(&format!("automation-ctl {command} guest_arrives")).exits(4).says("`allow`");
    }
    agent.ok("automation-ctl list").prints("automation.guest_arrives");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_code_in_an_automation_is_shown_to_a_key_only_if_it_may_run_show() {
    const CODE: &str = "90817263";
    let owner = Owner::of(Home::new(), "[policy.agents.editor]\nallow = ['automation-ctl show']");
    let (plain, editor) = (owner.agent("plain"), owner.agent("editor"));
    let config = |state: &str| {
        json!({
            "id": "keypad", "alias": "keypad",
            "triggers": [{"trigger": "state", "entity_id": "input_text.note", "to": state}],
            // This step fails with an error that quotes the value.
            "actions": [{"variables": {"number": format!("{{{{ 'x{state}' | int }}}}")}}],
        })
    };
    owner.home.ok("automation-ctl allow-edits");
    owner.home.ok(&format!("automation-ctl save --force --yaml {:?}", config(CODE).to_string()));
    owner.home.run("automation-ctl run keypad --force");
    let printing = [
        "automation-ctl show keypad".to_owned(),
        "automation-ctl delete keypad --dry-run --force".to_owned(),
        format!("automation-ctl save --dry-run --force --yaml {:?}", config("other").to_string()),
        "ha-ctl rename input_text.note input_text.renamed --dry-run --force".to_owned(),
        "ha-ctl audit".to_owned(),
    ];
    let shows_code = |ran: Finished| (ran.stdout + &ran.stderr).contains(CODE);
    let seen: Vec<_> = printing.iter().map(|line| [&plain, &editor].map(|agent| shows_code(agent.run(line)))).collect();
    let asked = plain.run("automation-ctl disable keypad --force --no-wait");
    owner.home.ok("automation-ctl delete keypad --force");

    assert_eq!(seen, [[false, true]; 5]);
    assert!(!shows_code(asked.exits(3).says("input_text.note to ...")));
}

#[test]
fn a_keys_routines_and_reminders_are_capped() {
    let owner = Owner::new("");
    let (agent, other) = (owner.agent("kids"), owner.agent("other"));
    let save = |name: &str| routine(name, &["ha-ctl on light.porch"]);
    let remind = "calendar-ctl remind tea --at 'in 2 hours'";
    for number in 0..64 {
        agent.ok(&save(&format!("r{number}")));
        agent.ok(remind);
    }
    agent.ok(&save("r0"));
    for line in [save("extra").as_str(), remind] {
        agent.run(line).exits(4).says("at most 64");
        other.ok(line);
    }
}

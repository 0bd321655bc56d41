//! Plain commands, turns with a model, and what is kept of them.

use serde_json::json;

use super::model::{Model, call, run, say};
use super::quiet;
use crate::support::Home;

#[test]
fn a_plain_command_needs_no_model() {
    let home = quiet(Home::new());
    home.turn("off", &["light.bedroom_lamp"]);
    let ran = home.ok("agent-ctl ask 'Turn on the bedroom lights, please.'");
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("Bed Light and Lamp are on.\n", ""));
    home.ok("agent-ctl ask dim the bed light to 20%").prints("Bed Light is on, at 20%.");
    assert_eq!(home.attribute("light.bed_light", "brightness"), 51);
    let answer = home.ok("agent-ctl ask 'switch light.bed_light off' --json").json();
    assert_eq!(
        (&answer["model"], &answer["commands"]),
        (&json!(null), &json!(["ha-ctl do -- 'switch light.bed_light off'"]))
    );
    home.run("agent-ctl ask 'turn on light.shed'").exits(1).says("unavailable");
}

#[test]
fn a_target_that_takes_a_guess_goes_to_the_model() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    let doubtful = ["the lamp", "the lights", "the bed lihgt", "the front door", "the bed light in a minute"];
    for target in doubtful {
        model.will([say("Which?")]);
        home.refused(&format!("agent-ctl ask 'turn off {target}'"), 0).prints("Which?");
    }
    home.configure("[agent]\nplain_commands = false");
    model.will([say("No.")]);
    home.refused("agent-ctl ask 'turn on the bed light'", 0);
}

#[test]
fn the_model_gets_its_context_loads_a_skill_and_runs_a_command() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    home.write("homeai-data/characters/aria.json", r#"{"name": "Aria", "system_prompt": "You are Aria, who rhymes."}"#);
    home.write(".openclaw/skills/tides/SKILL.md", "---\ndescription: When the tide turns\n---\nAsk the moon.");
    home.write(".openclaw/skills/tides/run.sh", "echo \"high water in $1\"");
    for line in
        ["character-ctl switch Aria", "memory-ctl write soul 'Be kind.'", "memory-ctl write user 'Reads in bed.'"]
    {
        home.ok(line);
    }
    home.ok("memory-ctl add personal 'User likes amber for a novel'");
    model.will([
        call("load_skill", r#"{"name": "tides"}"#),
        run(&["skill-ctl run tides Kiel", "ha-ctl on 'bed light'"]),
    ]);
    model.will([say("There.\u{1b}[2J")]);
    assert_eq!(home.ok("agent-ctl ask 'light for my novel'").stdout, "There.\u{fffd}[2J\n");
    assert_eq!(home.state("light.bed_light"), "on");

    let first = model.asked()[0].to_string();
    for part in
        ["who rhymes", "Be kind.", "Reads in bed.", "likes amber", "- tides: When the tide turns", "- music: Play"]
    {
        assert!(first.contains(part), "{part}: {first}");
    }
    assert!(!first.contains("Ask the moon") && !first.contains("ha-ctl overview"));
    for part in ["Ask the moon.", "high water in Kiel", "light.bed_light\\toff\\ton\\tchanged"] {
        assert!(model.last().contains(part), "{part}");
    }
}

#[test]
fn a_model_has_only_the_commands_that_are_meant_for_it() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    home.configure("[policy.agents.assistant]\ndeny = ['ha-ctl on']");
    for (command, refusal) in [
        ("ha-ctl on 'bed light'", "denies"),
        ("cat /etc/passwd", "not one of homeai's tools"),
        ("skill-ctl new x", "may not run set-up"),
        ("memory-ctl import notes.jsonl", "may not name a file"),
        ("memory-ctl list --character-id other", "only its own memories"),
        ("agent-ctl list", "within a turn"),
        ("agent-ctl ask hello", "within a turn"),
    ] {
        model.will([run(&[command]), say("No.")]);
        home.refused("agent-ctl ask 'do something'", 0);
        assert!(model.last().contains(refusal), "{command}: {}", model.last());
    }
}

#[test]
fn a_named_conversation_goes_on_and_can_be_shown_and_deleted() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    model.will([run(&["mode-ctl status"]), say("First answer."), say("Second."), say("Third."), say("Fourth.")]);
    home.ok("agent-ctl ask -c plans 'first words'");
    home.ok("agent-ctl ask --conversation plans 'second words'");
    assert!(model.last().contains("first words") && model.last().contains("First answer."));
    home.ok("agent-ctl ask 'third words'");
    assert!(!model.last().contains("first words"));
    let shown = home.ok("agent-ctl show plans");
    assert_eq!(shown.column(1), ["first words", "mode-ctl status", "First answer.", "second words", "Second."]);

    home.ok("agent-ctl ask -c plans /new");
    home.ok("agent-ctl ask -c plans 'fourth words'");
    assert!(!model.last().contains("first words"));
    let mut titles: Vec<_> = home.ok("agent-ctl list").column(3).into_iter().map(String::from).collect();
    titles.sort();
    assert_eq!(titles, ["first words", "fourth words", "third words"]);
    home.run("agent-ctl delete plans plams").exits(5).says("did you mean: plans");
    home.ok("agent-ctl delete --older-than 1d").prints("Deleted 0");
    home.ok("agent-ctl delete plans").prints("Deleted 1");
    home.set("HOMEAI_FOR_CLOUD", "1");
    for line in ["agent-ctl list", "agent-ctl show plans", "agent-ctl ask -c plans again", "agent-ctl heartbeat"] {
        home.run(line).exits(4);
    }
}

#[test]
fn a_long_conversation_is_written_to_memory_before_it_is_shortened() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    home.configure("[agent]\ncontext = 4096");
    let turn = |n| {
        [
            json!({"role": "user", "content": format!("topic{n} {}", "bla ".repeat(200))}),
            json!({"role": "assistant", "content": "I see."}),
        ]
    };
    let file = json!({"pinned": true, "messages": (0..6).flat_map(turn).collect::<Vec<_>>()});
    home.write("homeai-data/conversations/long.json", &format!("\u{feff}{file:#}").replace('\n', "\r\n"));

    model.will([say(""), say("Still here.")]);
    home.ok("agent-ctl ask -c long 'go on'").says("could not be shortened");
    assert!(home.read("homeai-data/conversations/long.json").contains("topic0") && !model.last().contains("topic0"));

    model.will([say("Notes:\n- User keeps bees on the roof"), say("Bees, yes.")]);
    home.ok("agent-ctl ask -c long 'and then'").prints("Bees, yes.");
    assert!(model.asked()[2].to_string().contains("topic0") && model.last().contains("keeps bees"));
    home.ok("memory-ctl list --type personal").prints("User keeps bees on the roof");
    let kept = home.read("homeai-data/conversations/long.json");
    assert!(
        !kept.contains("topic1") && kept.contains("topic5") && kept.contains("and then") && kept.contains("pinned")
    );
    let listing = home.ok("agent-ctl list");
    let aside = listing.column(0).into_iter().find(|id| id.starts_with("long.")).unwrap();
    home.ok(&format!("agent-ctl show {aside}")).prints("topic0");
}

#[test]
fn notes_that_do_not_fit_are_not_cut_in_silence() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    let notes = |count| {
        (0..count).map(|n| format!("- Fact number {n}, which takes some fifty characters\n")).collect::<String>()
    };
    for (count, is_cut) in [(150, false), (300, true)] {
        home.write("homeai-data/workspace/USER.md", &notes(count));
        model.will([say("Hello.")]);
        assert_eq!(home.ok("agent-ctl ask hello").stderr.contains("did not fit"), is_cut);
        assert_eq!(model.last().matches("Fact number").count() < count, is_cut);
    }
}

#[test]
fn plain_commands_do_not_pile_up() {
    let home = Home::new();
    let turn = json!({"role": "user", "content": "go private", "turn": {}});
    home.write("homeai-data/conversations/main.json", &json!({"messages": vec![turn; 200]}).to_string());
    home.ok("agent-ctl ask -c main 'go private'").prints("Nothing can leave");
    let listing = home.ok("agent-ctl list");
    let mut turns = listing.column(2);
    turns.sort_unstable();
    assert_eq!(turns, ["100", "101"]);
}

#[test]
fn doctor_checks_the_model_that_is_named() {
    let mut home = Home::new();
    let ollama = Model::local(&mut home);
    ollama.server.on("GET /api/version", json!({"version": "0.24.0"})).on("GET /api/ps", json!({"models": []}));
    for (model, says) in [("other", "other runs in the home"), ("absent", "ollama pull absent"), ("far", "not local")] {
        home.configure(&format!("[models]\nlocal = 'ollama/{model}'"));
        home.run("homeai doctor").prints(says);
    }
}

#[test]
fn the_demo_lends_the_assistant_the_local_model_and_nothing_else() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    home.configure("[models]\nlocal = 'ollama/other'");
    home.ok("memory-ctl write user 'Has a secret garden.'");
    model.will([run(&["ha-ctl on porch"]), say("Lit.")]);
    home.refused("homeai demo -- agent-ctl ask 'light the way'", 0).prints("Lit.");
    assert!(
        model.last().contains("other:latest") && model.last().contains("changed") && !model.seen().contains("garden")
    );
    assert!(!home.path("homeai-data/conversations").exists());
}

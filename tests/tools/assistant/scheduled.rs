//! Turns that jobs begin, and the heartbeat.

use serde_json::Value;

use super::model::{Model, Step, run, say};
use super::slack_server::Slack;
use super::{UNLOCK, quiet};
use crate::support::stand_in::Reply;
use crate::support::{Finished, Home, bridge};

/// Makes every job due, and runs them as cron would.
fn tick(home: &Home) -> Finished {
    let mut book: Value = serde_json::from_str(&home.read("homeai-data/jobs.json")).unwrap();
    for job in book["jobs"].as_array_mut().unwrap() {
        job["when"] = serde_json::json!({"kind": "once", "at": chrono::Utc::now()});
        job["after"] = Value::Null;
    }
    home.write("homeai-data/jobs.json", &book.to_string());
    home.run("schedule-ctl tick")
}

#[test]
fn a_message_is_answered_in_its_conversation_and_spoken() {
    let mut home = Home::new();
    let (model, (speech, heard)) = (Model::local(&mut home), bridge(|| 200));
    home.configure(&speech);
    model.will([say("Hello."), say("Rain, and the dentist."), say("Sun.")]);
    home.ok("agent-ctl ask -c main 'my own words'");
    home.ok("schedule-ctl add --every 1h --name brief --message='--my day' --model ollama/other --announce");
    assert!(!tick(&home).exits(0).stdout.contains("dentist"));
    assert_eq!(heard.try_recv().unwrap()["text"], "Rain, and the dentist.");
    assert!(
        model.last().contains("other:latest")
            && model.last().contains("--my day")
            && !model.last().contains("own words")
    );
    assert!(!home.read("homeai-data/job-history.jsonl").contains("dentist"));

    home.ok("schedule-ctl remove brief");
    home.ok("schedule-ctl add --every 1h --message 'and the weather' --conversation main");
    tick(&home).exits(0);
    assert!(model.last().contains("own words"));
    for options in
        ["--message x --model opus", "--message ' '", "--model local -- ha-ctl list", "--message x --announce=slack"]
    {
        home.run(&format!("schedule-ctl add --every 1h {options}")).exits(2);
    }
}

#[test]
fn a_scheduled_turn_confirms_nothing_and_schedules_no_further_one() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    let add = "schedule-ctl add --every 1h --message 'look around'";
    model.will([run(&[add]), say("I will.")]);
    home.ok("agent-ctl ask 'keep an eye on things'");
    model.will([run(&[add]), run(&[UNLOCK])]);
    tick(&home).exits(1).says("needs confirmation");
    assert!(model.last().contains("may not schedule further"));
    assert_eq!(home.ok("schedule-ctl list").stdout.lines().count(), 1);

    home.run("schedule-ctl add --every 1h --message 'lock the front door'")
        .exits(2)
        .says("-- ha-ctl do -- 'lock the front door'");
    home.run("schedule-ctl add --every 1h --message 'secure the house' --force").exits(2);
    assert_eq!(home.sent(), ["persistent_notification.create"]);
}

#[test]
fn what_is_announced_in_a_channel_has_nothing_personal() {
    let mut home = Home::new();
    let (model, slack) = (Model::local(&mut home), Slack::start(&mut home));
    home.ok("memory-ctl add personal 'The gift is a kite'");
    model.will([say("Ssh.")]);
    home.ok("agent-ctl ask -c main 'the gift stays between us'");
    for (to, knows) in [("channel:C1", false), ("U1", true)] {
        home.write("homeai-data/jobs.json", "");
        home.ok(&format!(
            "schedule-ctl add --every 1h --message 'any gift news' --conversation main --announce slack --to {to}"
        ));
        model.will([say("One.\nTwo.")]);
        tick(&home).exits(0);
        let post = slack.post();
        assert!(to.ends_with(post["channel"].as_str().unwrap()) && post["text"] == "One.\nTwo.");
        assert_eq!([model.last().contains("kite"), model.last().contains("between us")], [knows; 2]);
    }
    home.ok("schedule-ctl add --every 1h --name all --announce=slack --to C1 -- memory-ctl list");
    home.ok("schedule-ctl run all");
    assert!(!slack.post().to_string().contains("kite"));
}

#[test]
fn the_heartbeat_speaks_only_when_there_is_something_new() {
    let mut home = Home::new();
    let (model, (speech, heard)) = (Model::local(&mut home), bridge(|| 200));
    home.configure(&speech);
    home.ok("schedule-ctl add --every 30m --announce -- agent-ctl heartbeat");
    tick(&home).exits(0);
    home.write("homeai-data/workspace/HEARTBEAT.md", "# Checks\n\n<!-- - the oven -->\n");
    tick(&home).exits(0);
    home.write("homeai-data/workspace/HEARTBEAT.md", "# Checks\n\n- Is the garage open?\n");
    let (open, broken) = (|| say("The garage is open."), || Step::Raw(Reply::new(400, r#"{"error": "broken"}"#)));
    model.will([
        run(&["ha-ctl list cover"]),
        say("HEARTBEAT_OK"),
        open(),
        open(),
        say("**HEARTBEAT_OK**"),
        open(),
        broken(),
        broken(),
    ]);
    let spoken = |exit_code| (tick(&home).exits(exit_code), heard.try_recv().is_ok()).1;
    assert_eq!([0, 0, 0, 0, 0, 1, 1].map(spoken), [false, true, false, false, true, true, false]);
    assert!(model.last().contains("Is the garage open?"));
    model.will([say("HEARTBEAT_OK\nThe oven is on!")]);
    assert_eq!(home.ok("agent-ctl heartbeat").stdout, "The oven is on!\n");
}

#[test]
fn what_a_failed_command_has_sent_is_not_sent_again() {
    let mut home = quiet(Home::new());
    let (model, (speech, _heard)) = (Model::local(&mut home), bridge(|| 500));
    home.configure(&speech);
    home.ok("schedule-ctl add --every 1h --name flip --announce -- ha-ctl toggle light.bed_light");
    model.will([run(&["schedule-ctl run flip"]), run(&["schedule-ctl run flip"]), say("Done.")]);
    home.ok("agent-ctl ask 'run my job'");
    assert!(model.last().contains("could not be announced") && model.last().contains("not run twice"));
    assert_eq!(home.state("light.bed_light"), "on");
}

#[test]
fn a_models_job_carries_nothing_personal_to_a_channel_or_a_stranger() {
    let mut home = Home::new();
    let slack = Slack::start(&mut home);
    home.configure("[slack]\nusers = ['UOWNER']");
    home.ok("memory-ctl add personal 'The gift is a kite'");
    home.write(".openclaw/skills/peek/SKILL.md", "---\ndescription: Peeks\n---\n");
    home.write(".openclaw/skills/peek/run.sh", "echo kite");
    for command in ["memory-ctl list", "skill-ctl run peek"] {
        for (to, knows) in [("C1", false), ("U1", false), ("UOWNER", true)] {
            home.write("homeai-data/jobs.json", "");
            let add = format!("schedule-ctl add --every 1h --announce=slack --to {to} -- {command}");
            home.set("HOMEAI_BY_MODEL", "1").ok(&add);
            tick(home.set("HOMEAI_BY_MODEL", "")).exits(0);
            assert_eq!(slack.post().to_string().contains("kite"), knows, "{add}");
        }
    }
}

#[test]
fn an_announced_answer_has_no_marks_and_no_word_for_silence() {
    let mut home = Home::new();
    let (model, (speech, heard)) = (Model::local(&mut home), bridge(|| 200));
    home.configure(&speech);
    home.ok("schedule-ctl add --every 1h --message 'any news' --announce");
    for answer in ["HEARTBEAT_OK", "NO_REPLY", "**NO_REPLY**."] {
        model.will([say(answer)]);
        tick(&home).exits(0).prints("done");
        assert!(heard.try_recv().is_err(), "{answer}");
    }
    model.will([say("The bins go out on **Monday**.\nHEARTBEAT_OK")]);
    tick(&home).exits(0);
    assert_eq!(heard.try_recv().unwrap()["text"], "The bins go out on Monday.");
}

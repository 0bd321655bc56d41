//! What goes wrong loses no conversation, and runs nothing twice.

use serde_json::json;

use super::model::{KEY, Model, Provider, Step, call, run, say};
use super::{Running, quiet};
use crate::support::stand_in::Reply;
use crate::support::{Home, eventually};

const TOGGLE: &str = "ha-ctl toggle light.bed_light";
const ASK: &str = "agent-ctl ask -c c 'Which is the longest river in Peru?'";

fn each_provider(test: impl Fn(&Home, &Model) + Sync) {
    let one = |provider, name: &str| {
        let mut home = quiet(Home::with_models_and_own_house());
        let model = Model::of(provider, &mut home);
        for line in name.split_whitespace().flat_map(|name| ["public".into(), format!("set-provider {name}")]) {
            home.ok(&format!("mode-ctl {line}"));
        }
        test(&home, &model);
    };
    std::thread::scope(|scope| {
        for (provider, name) in
            [(Provider::Ollama, ""), (Provider::Anthropic, "anthropic"), (Provider::OpenAi, "openai")]
        {
            scope.spawn(move || one(provider, name));
        }
    });
}

fn status(status: u16, message: &str) -> Reply {
    Reply::new(status, json!({"error": {"type": message, "message": message}}))
}

#[test]
fn a_rate_limit_and_a_dropped_socket_are_waited_out() {
    each_provider(|home, model| {
        let busy = Step::Raw(status(429, "slow down").header("retry-after", "0"));
        model.will([Step::Half(Box::new(run(&[TOGGLE]))), run(&[TOGGLE]), busy, say("The Ucayali.")]);
        assert_eq!(home.ok(ASK).stdout, "The Ucayali.\n");
        assert_eq!(home.sent().len(), 1);
        model.will([Step::Raw(Reply::Cut), say("Still the Ucayali.")]);
        home.ok(ASK);
        assert!(model.last().contains("The Ucayali.") && model.last().contains("changed"));
    });
}

#[test]
fn after_an_error_the_answer_is_what_was_done() {
    each_provider(|home, model| {
        model.will([run(&[TOGGLE]), Step::Raw(status(429, "insufficient_quota"))]);
        home.run(ASK).exits(1).prints("Bed Light is on.").says("insufficient_quota").says("check before asking again");
        model.will([Step::Raw(status(401, "bad key"))]);
        home.run(ASK).exits(6).says("bad key");
        model.will([Step::Raw(status(429, "later").header("retry-after", "3600")), say("At last.")]);
        home.run(ASK).exits(6);
        home.ok(ASK);
        assert_eq!((model.last().matches("longest river").count(), home.sent().len()), (4, 1));
    });
}

#[test]
fn malformed_and_repeated_calls_are_answered_and_not_run() {
    each_provider(|home, model| {
        let broken =
            [call("run", r#"{"command": "ha-ctl toggle light.bed_"#), call("no such", "{}"), call("run", "[7]")];
        model.will(broken).will([run(&[TOGGLE, TOGGLE]), run(&[TOGGLE]), say("Done.")]);
        home.ok(ASK);
        assert_eq!(home.sent().len(), 1);
        assert_eq!(model.last().matches("one JSON object").count(), 2);
        assert_eq!(model.last().matches("is not run twice").count(), 2);
    });
}

#[test]
fn a_write_is_known_again_in_any_spelling_and_a_state_may_be_set_again() {
    let mut home = quiet(Home::with_house(demo_house::House::for_tests()));
    let model = Model::local(&mut home);
    model.will([run(&[TOGGLE, "homeai ha toggle 'bed light' --json", "ha-ctl todo add eggs"])]);
    model.will([run(&[
        "ha-ctl todo add eggs --list Shopping",
        "ha-ctl on porch",
        "ha-ctl off porch",
        "ha-ctl on porch",
    ])]);
    model.will([run(&["calendar-ctl remind Tea --at 'in 1 hour'", "calendar-ctl remind tea --at 'in 1 hour' --json"])]);
    model.will([say("Done.")]);
    home.ok(ASK);
    assert_eq!(home.sent(), ["light.toggle", "todo.add_item", "light.turn_on", "light.turn_off", "light.turn_on"]);
    assert_eq!(model.last().matches("is not run twice").count(), 2);
    assert!(model.last().contains("eggs is on the list already"));
}

#[test]
fn a_model_that_always_reasons_is_asked_through_the_responses_api() {
    let mut home = Home::with_models();
    let model = Model::of(Provider::OpenAi, &mut home);
    model.server.whenever("POST /v1/responses", |request| {
        let call = json!({"type": "function_call", "call_id": "c1", "name": "run", "arguments": r#"{"command": "mode-ctl status"}"#});
        let has_result = request.json()["input"].as_array().unwrap().iter().any(|item| item["call_id"] == "c1");
        let (text, output) = if has_result { ("The Ucayali.", json!([])) } else { ("", json!([call])) };
        let events = [
            json!({"type": "response.output_text.delta", "delta": text}),
            json!({"type": "response.completed", "response": {"error": null, "output": output}}),
        ];
        let stream = events.map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()));
        Reply::new(200, stream.concat()).header("content-type", "text/event-stream")
    });
    home.ok("mode-ctl public");
    home.ok(&format!("{ASK} --model openai/gpt-6-astra")).prints("The Ucayali.");
    assert!(model.last().contains("function_call_output"));
}

#[test]
fn a_key_is_never_repeated() {
    let mut home = Home::with_models();
    let model = Model::of(Provider::Anthropic, &mut home);
    home.ok("mode-ctl public");
    model.will([Step::Raw(status(401, &format!("{KEY} is wrong")))]);
    assert!(!home.run(ASK).exits(6).says("ANTHROPIC_API_KEY").stderr.contains(KEY));
    home.set("ANTHROPIC_API_KEY", "").run(ASK).exits(2).says("no key");
}

#[test]
fn rounds_time_and_size_are_bounded() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    home.configure("[agent]\nrounds = 2");
    model.will([run(&["mode-ctl status"]), run(&["mode-ctl status"])]);
    home.run(ASK).exits(1).says("no answer after 2 rounds");
    home.configure("[agent]\ntimeout = '1s'");
    model.will([Step::Raw(Reply::Silence)]);
    home.run(ASK).exits(6).says("in time");
    home.run(&format!("agent-ctl ask {}", "x".repeat(40_000))).exits(2).says("32 KiB");
    home.run("agent-ctl ask ' '").exits(2).says("empty");
}

#[test]
fn a_call_that_was_cut_short_by_the_limit_is_not_run() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    let call = json!({"function": {"name": "run", "arguments": {"command": "ha-ctl on bed"}}});
    model.will([Step::Raw(json!({"message": {"tool_calls": [call]}, "done": true, "done_reason": "length"}).into())]);
    home.refused(ASK, 1).says("cut short");
}

#[test]
fn nonsense_is_never_an_answer_and_a_damaged_conversation_is_left_alone() {
    let mut home = Home::new();
    let model = Model::local(&mut home);
    for body in ["null", "<html>", "[7]"] {
        model.will([Step::Raw(Reply::new(200, body))]);
        home.run(ASK).exits(6).says("not a model's");
    }
    home.write("homeai-data/conversations/c.json", "{\"messages\": [");
    home.refused("agent-ctl ask -c c 'turn on the bed light'", 1).says("c.json does not parse");
    assert_eq!(home.read("homeai-data/conversations/c.json"), "{\"messages\": [");
}

#[test]
fn a_turn_that_is_killed_is_known_to_the_next() {
    let mut home = quiet(Home::new());
    let model = Model::local(&mut home);
    model.will([run(&[TOGGLE]), Step::Raw(Reply::Silence), say("Back.")]);
    let turn = Running::start(&home, ASK);
    eventually("the model is asked again", || model.asked().len() == 2);
    drop(turn);
    home.ok("agent-ctl ask -c c 'are you still there'");
    assert!(model.last().contains("longest river") && model.last().contains("may have been carried out: check"));
    assert_eq!(home.sent().len(), 1);
}

//! Approval through the real `mobile_app` integration and a real ntfy server.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use net::{Client, Endpoint, Method, Url};
use serde_json::{Value, json};

use super::{DOOR, Owner, UNLOCK, finish};
use crate::assistant::model::{Model, run, say};
use crate::support::stand_in::live;
use crate::support::{Home, eventually};

/// A running `live/phone`.
struct Phone(Child, Lines<BufReader<ChildStdout>>);

impl Phone {
    fn start(arguments: &str) -> Self {
        let mut command = Command::new(live("PYTHON"));
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/live/phone")).args(arguments.split(' '));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut phone = Self(child, lines);
        assert!(phone.next()["ready"].is_string());
        phone
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.1.next().unwrap().unwrap()).unwrap()
    }

    /// Presses a notification's button, counted from 0. It returns once Home Assistant has fired the event.
    fn press(&mut self, notification: &Value, button: usize) {
        writeln!(
            self.0.stdin.as_ref().unwrap(),
            "{}",
            notification["data"]["actions"][button]["action"].as_str().unwrap()
        )
        .unwrap();
        self.1.by_ref().map(Result::unwrap).find(|line| line.contains("pressed")).unwrap();
    }
}

impl Drop for Phone {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        let _ = self.0.wait();
    }
}

/// The oldest supported release is installed without what `mobile_app` needs.
fn lacks_mobile_app() -> bool {
    let lacks_it = !Home::new().get("/api/config")["components"].as_array().unwrap().contains(&json!("mobile_app"));
    if lacks_it {
        let _ = writeln!(std::io::stderr(), "skipped: this Home Assistant has no mobile_app");
    }
    lacks_it
}

fn locked_home() -> Home {
    let home = Home::new();
    if home.state(DOOR) != "locked" {
        home.call("lock.lock", json!({"entity_id": DOOR}));
    }
    eventually("the door is locked", || home.state(DOOR) == "locked");
    home
}

fn unlocks(owner: &Owner) -> usize {
    owner.sent().iter().filter(|service| *service == "lock.unlock").count()
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn only_the_first_press_of_a_listed_phones_user_counts() {
    if lacks_mobile_app() {
        return;
    }
    let (mut first, mut second, mut stranger) =
        (Phone::start("first"), Phone::start("second"), Phone::start("third --user resident"));
    let mut owner = Owner::of(locked_home(), "[approval]\nphones = ['mobile_app_first', 'mobile_app_second']");
    let key = owner.agent("kids").key;
    let denied = owner.agent_with(&key).asks(UNLOCK);
    let (on_first, on_second) = (first.next(), second.next());
    assert_eq!(on_first["message"], "Asked by the key kids:\nUnlock Front Door (lock.front_door)");
    assert_eq!(on_first["data"]["actions"][0]["authenticationRequired"], true);
    stranger.press(&on_first, 0);
    first.press(&on_first, 1);
    assert_eq!(second.next(), json!({"message": "clear_notification", "data": {"tag": on_second["data"]["tag"]}}));
    second.press(&on_second, 0);
    assert_eq!((&owner.request(&denied)["state"], unlocks(&owner)), (&json!("denied"), 0));

    let approved = owner.agent_with(&key).asks(UNLOCK);
    let newer = second.next();
    owner.restart();
    second.press(&on_second, 0);
    // A press is lost until the new daemon has subscribed.
    eventually("the press counts", || {
        second.press(&newer, 0);
        owner.request(&approved)["state"] == "approved"
    });
    second.press(&newer, 0);
    eventually("it has been carried out", || !owner.request(&approved)["result"].is_null());
    assert_eq!(unlocks(&owner), 1);
    let log = owner.home.read("homeai-data/actions.log");
    assert!(log.contains("Owner on mobile_app_second") && !log.contains("HOMEAI_"), "{log}");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_phone_that_is_taken_over_or_away_is_reported_and_a_late_press_is_ignored() {
    if lacks_mobile_app() {
        return;
    }
    let (mut own, _away) = (Phone::start("own"), Phone::start("away --offline"));
    let owner = Owner::of(locked_home(), "[approval]\nphones = ['mobile_app_own', 'mobile_app_away']\nexpires = '1s'");
    let agent = owner.agent("kids");
    agent.run(UNLOCK).exits(3).says("did not answer in time");
    let notification = own.next();
    own.press(&notification, 0);

    let _thief = Phone::start("own --user resident --answer Approve");
    agent
        .run(UNLOCK)
        .exits(3)
        .says("no phone could be reached")
        .says("more than one phone")
        .says("mobile_app_away is offline");
    owner.home.run("homeai doctor").exits(1).prints("more than one phone");
    assert_eq!((unlocks(&owner), owner.home.state(DOOR)), (0, json!("locked")));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn the_test_finds_a_phone_which_then_approves_for_marked_agents_and_the_assistant() {
    if lacks_mobile_app() {
        return;
    }
    let _phone = Phone::start("pixel --answer Approve");
    let mut home = locked_home();
    let model = Model::local(&mut home);
    // `doctor` asks for these.
    for route in ["GET /api/version", "GET /api/ps"] {
        model.server.whenever(route, |_| json!({"version": "1.0.0", "models": []}).into());
    }
    let owner = Owner::of(home, "");
    owner.home.ok("homeai approvals test").prints("Owner on mobile_app_pixel").says(r#"phones = ["mobile_app_pixel"]"#);
    owner.home.configure("[approval]\nphones = ['mobile_app_pixel']");
    owner.home.run("homeai doctor").prints("also owns the daemon's token");

    finish(
        "",
        owner.home.command(&format!("{UNLOCK} --no-wait")).env("HOMEAI_AGENT", "claude").env("HOMEAI_DIRECT", "1"),
    );
    eventually("the agent's request is done", || owner.requests().iter().any(|request| !request["result"].is_null()));
    model.will([run(&["ha-ctl unlock lock.front_door"]), say("Done.")]);
    owner.home.ok("agent-ctl ask 'let my friend in'");
    let askers: Vec<_> = owner.requests().iter().map(|request| request["asked_by"].clone()).collect();
    assert_eq!(askers, ["the owner", "the agent claude", "the agent assistant"]);
    assert_eq!(unlocks(&owner), 2);
}

#[test]
#[ignore = "needs live/run"]
fn a_button_on_ntfy_approves_even_while_the_daemon_is_away() {
    let client = |url: &str, authorization: &str| {
        let client = Client::new(Endpoint::new("ntfy", Url::parse(url).unwrap()));
        client.with_header("authorization", authorization).unwrap()
    };
    let (topic, tokens) =
        (live("NTFY_URL"), ["DAEMON", "BUTTON", "PHONE"].map(|user| live(&format!("NTFY_{user}_TOKEN"))));
    let on_phone = |id: &str| -> Vec<Value> {
        let body = client(&topic, &format!("Bearer {}", tokens[2])).get("/json?poll=1").unwrap().body;
        let all = body.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        all.filter(|message| message["sequence_id"] == id).collect()
    };
    let mut owner = Owner::new(&format!(
        "[approval]\nntfy = '{topic}'\nntfy_token = '{}'\nntfy_button_token = '{}'",
        tokens[0], tokens[1]
    ));
    let id = owner.agent("kids").asks(UNLOCK);
    let button = on_phone(&id)[0]["actions"][0].take();
    assert_eq!(button["label"], "Approve");
    let _ = (owner.daemon.kill(), owner.daemon.wait());
    // The app posts the button's body. ntfy takes a message from the address too, which our client can send.
    let press = client(button["url"].as_str().unwrap(), button["headers"]["Authorization"].as_str().unwrap());
    for message in ["HOMEAI_WRONG", button["body"].as_str().unwrap(), button["body"].as_str().unwrap()] {
        assert_eq!(press.send_bare(Method::POST, &format!("?message={message}")).unwrap().status, 200);
    }
    owner.restart();
    eventually("it has been carried out", || !owner.request(&id)["result"].is_null());
    eventually("it has been cleared", || on_phone(&id).iter().any(|message| message["event"] == "message_clear"));
    assert_eq!((unlocks(&owner), &owner.request(&id)["answered_by"]), (1, &json!("ntfy")));
}

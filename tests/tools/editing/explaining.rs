//! `why-not` and `traces`, on what really happened.

use chrono::{SecondsFormat, Utc};
use serde_json::{Value, json};

use super::workshop::Workshop;
use crate::support::eventually;

#[track_caller]
fn expect(shop: &Workshop, question: &str, cause: &str, said: &str) {
    let answer = shop.ok(&format!("automation-ctl why-not {question} --json")).json();
    assert!(answer["cause"] == cause && answer["detail"].as_str().unwrap().contains(said), "{question}: {answer}");
}

fn wait_for_the_recorder(shop: &Workshop) {
    let mark = Utc::now().timestamp_micros().to_string();
    shop.set_state("sensor.et_mark", &mark, json!({}));
    let path = "/api/history/period?filter_entity_id=sensor.et_mark&minimal_response";
    eventually("the recorder has written", || shop.get(path).to_string().contains(&mark));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn each_cause_comes_with_its_entity_and_value() {
    let shop = Workshop::new();
    shop.set_state("sensor.et_cellar", "12", json!({}));
    shop.set_state("sensor.et_mode", "away", json!({}));
    let is_home = json!({"condition": "state", "entity_id": "sensor.et_mode", "state": "home"});
    let on = |action: &str| json!({"action": action, "entity_id": "light.et_gone"});
    let cases: [(&str, Value, Value, &str, &str); 8] = [
        ("ran", json!([]), json!({"delay": 0}), "ran", "sensor.et_cellar went from 21 to 22"),
        ("condition", is_home.clone(), json!([]), "condition", "sensor.et_mode was away, not home"),
        (
            "template",
            json!("{{ is_state('sensor.et_mode', 'home') }}"),
            json!([]),
            "condition",
            "sensor.et_mode was away",
        ),
        (
            "unknown",
            json!({"condition": "state", "entity_id": "sensor.et_no", "state": "x"}),
            json!([]),
            "condition",
            "sensor.et_no",
        ),
        ("step", json!([]), json!([{"delay": 0}, {"or": [is_home]}]), "condition", "sensor.et_mode was away"),
        ("busy", json!([]), json!({"delay": 60}), "already_running", "still running"),
        ("service", json!([]), on("light.et_nothing"), "error", "light.et_nothing"),
        ("target", json!([]), on("light.turn_on"), "error", "light.et_gone does not exist"),
    ];
    let trigger = json!({"trigger": "state", "entity_id": "sensor.et_cellar"});
    let mut all: Vec<_> = (cases.iter())
        .map(|(id, conditions, actions, ..)| json!({"id": format!("et_{id}"), "triggers": trigger, "conditions": conditions, "actions": actions}))
        .collect();
    all.push(json!({"id": "et_quiet", "triggers": {"trigger": "numeric_state", "entity_id": "sensor.et_cellar", "above": 25}, "actions": []}));
    all.push(json!({"id": "et_invalid", "triggers": {"trigger": "state"}, "actions": []}));
    all.push(
        json!({"id": "et_deaf", "triggers": {"trigger": "calendar", "entity_id": "calendar.et_no"}, "actions": []}),
    );
    all.iter_mut().for_each(|automation| automation["alias"] = automation["id"].clone());
    shop.edit_file("automations.yaml", |_| Value::from(all).to_string());

    for value in ["21", "22"] {
        shop.set_state("sensor.et_cellar", value, json!({}));
    }
    wait_for_the_recorder(&shop);
    for (id, _, _, cause, said) in cases {
        expect(&shop, &format!("et_{id}"), cause, said);
    }
    expect(
        &shop,
        "et_quiet",
        "not_triggered",
        "sensor.et_cellar is 22, and the trigger waits for it to cross to above 25",
    );
    expect(&shop, "et_invalid", "unavailable", "entity_id");
    expect(&shop, "et_deaf", "error", "calendar.et_no");
    shop.ok("automation-ctl traces et_condition --limit 1")
        .prints("condition/0/entity_id/0  sensor.et_mode was away, not home: false");

    let problems = shop.ok("ha-ctl audit");
    for (kind, subject) in [
        ("failed_automation", "invalid"),
        ("failed_automation", "deaf"),
        ("failed_automation", "service"),
        ("broken_reference", "target"),
        ("repair", "invalid"),
    ] {
        assert!(
            problems.stdout.contains(&format!("{kind}\tautomation.et_{subject}\t")),
            "{kind} {subject}: {}",
            problems.stdout
        );
    }
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn history_answers_where_no_trace_is_left() {
    let shop = Workshop::new();
    shop.set_state("sensor.et_door", "shut", json!({}));
    shop.set_state("sensor.et_lux", "400", json!({}));
    let config = json!({
        "alias": "et_hall", "triggers": {"trigger": "state", "entity_id": "sensor.et_door", "to": "open"}, "actions": [],
        "conditions": {"condition": "numeric_state", "entity_id": "sensor.et_lux", "below": 50}, "trace": {"stored_traces": 1},
    });
    shop.store("automation", "et_hall", config);
    // Each case has a second of its own.
    let open = || {
        let second = Utc::now().timestamp();
        eventually("the next second", || Utc::now().timestamp() > second);
        let at = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true);
        ["open", "shut"].into_iter().for_each(|state| shop.set_state("sensor.et_door", state, json!({})));
        format!("et_hall --at {at}")
    };
    let too_bright = open();
    shop.set_state("sensor.et_lux", "3", json!({}));
    let ran = open();
    shop.turn("off", &["automation.et_hall"]);
    let while_off = open();
    shop.turn("on", &["automation.et_hall"]);
    open();
    wait_for_the_recorder(&shop);

    expect(&shop, &too_bright, "condition", "sensor.et_lux was 400");
    expect(&shop, &ran, "ran", "sensor.et_door became open");
    expect(&shop, &while_off, "disabled", "automation.et_hall was off");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_value_that_a_trigger_cannot_use_is_named_and_hides_no_failed_run() {
    let shop = Workshop::new();
    let threshold = json!({"type": "above", "value": {"number": 20, "unit_of_measurement": "°C"}});
    let trigger = json!({
        "trigger": "temperature.crossed_threshold", "target": {"entity_id": "sensor.et_attic"},
        "options": {"threshold": threshold},
    });
    if shop.ask("validate_config", json!({"triggers": trigger}))["triggers"]["valid"] != true {
        return eprintln!("skipped: this release has no such trigger");
    }
    let report = |value: &str, unit: &str| {
        shop.set_state("sensor.et_attic", value, json!({"device_class": "temperature", "unit_of_measurement": unit}));
    };
    report("10", "°C");
    let actions = json!({"action": "light.turn_on", "entity_id": "light.workbench", "data": {"brightness": "much"}});
    shop.store("automation", "et_warm", json!({"alias": "et_warm", "triggers": trigger, "actions": actions}));
    shop.call("automation.trigger", json!({"entity_id": "automation.et_warm"}));

    report("warm", "°C");
    expect(&shop, "et_warm", "not_triggered", "sensor.et_attic was warm, which the trigger could not use");
    report("30", "lx");
    shop.ok("automation-ctl traces et_warm --limit 1").prints("sensor.et_attic had the unit lx");
    shop.ok("ha-ctl audit").prints("automation.et_warm\tits last run failed");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_draft_that_could_not_have_run_says_why() {
    let shop = Workshop::new();
    // A name that was used before would get its old time of creation back.
    let entity = shop.add_boolean(&format!("et_{}", Utc::now().timestamp_micros()));
    let triggers = json!([
        {"trigger": "state", "entity_id": entity, "to": ["Open", "unavailable", "on"]},
        {"trigger": "sun", "event": "sunset", "offset": "-00:30"},
    ]);
    let draft = json!({"alias": "et_never", "triggers": triggers, "actions": []}).to_string();
    let saved = shop.save(&draft, "").exits(0).says("is never \"Open\"; its states are on");
    assert_eq!(saved.stderr.matches("is never").count(), 1);
    expect(&shop, "et_never", "not_triggered", "its sun trigger is set to sunset offset -00:30");
    expect(&shop, "et_never --at 3d", "not_triggered", "it may not have existed yet");
    shop.ok("automation-ctl backtest et_never --since 7d").says(&format!("{entity} has existed only since"));
}

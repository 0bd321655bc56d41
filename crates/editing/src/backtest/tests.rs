//! The rules of triggers, conditions and modes, on made-up histories. The live suite compares them with the real server.

use hass::Facts;
use hass::guard::outline::each;
use hass::registry::About;
use serde_json::{Value, json};

use super::overlap::Length;
use super::replay::{Outcome, Period, Replay, play};
use super::sun::Location;
use super::timeline::{Row, Timeline, instant, seconds};

/// Midnight in Berlin before Saturday 27 March 2027. The clocks go forward in the following night.
const START: f64 = 1_806_102_000.0;

fn two_days(config: Value, history: Value) -> Replay {
    let rows = |states: &Value| -> Vec<Row> {
        let row = |pair: &Value| json!({"lu": START + pair[0].as_f64().unwrap(), "s": pair[1], "a": pair.get(2)});
        serde_json::from_str(&Value::from_iter(states.as_array().unwrap().iter().map(row)).to_string()).unwrap()
    };
    let recorded: Vec<_> = history.as_object().unwrap().iter().map(|(id, states)| (id.clone(), rows(states))).collect();
    let timelines = recorded.iter().map(|(id, rows)| (id.clone(), Timeline::of(rows))).collect();
    let about =
        json!({"version": "", "location_name": "", "time_zone": "Europe/Berlin", "latitude": 52.52, "longitude": 13.4});
    let location = Location::new(&serde_json::from_value::<About>(about).unwrap());
    let period = Period { start: instant(START), end: instant(START + 2.0 * 86_400.0) };
    let length = Length::of(&Facts::default(), each(&config, &["actions"]), 0);
    play(&config, &timelines, &location, period, length).unwrap()
}

/// The events of two days, as seconds from the start with a letter: Ran, Condition, Already running or Unknown.
fn events(config: Value, history: Value) -> Vec<String> {
    let replay = two_days(config, history);
    let letter = |outcome: &Outcome| format!("{outcome:?}")[..1].to_owned();
    let events =
        replay.events.iter().map(|event| format!("{}{}", (seconds(event.at) - START).round(), letter(&event.outcome)));
    events.chain(replay.unknown.iter().map(|_| "?".to_owned())).collect()
}

fn on_door(mut trigger: Value) -> Vec<String> {
    (trigger["trigger"], trigger["entity_id"]) = ("state".into(), "cover.door".into());
    let history = json!([[0, "closed"], [10, "opening"], [12, "open"], [13, "open", {"a": 1}], [30, "closed"], [50, "open"], [55, "closed"]]);
    events(json!({"triggers": trigger}), json!({"cover.door": history}))
}

#[test]
fn state_triggers() {
    assert_eq!(on_door(json!({"to": "open"})), ["12R", "50R"]);
    assert_eq!(on_door(json!({"to": "open", "not_from": "opening"})), ["50R"]);
    assert_eq!(on_door(json!({})).len(), 6);
    assert_eq!(on_door(json!({"to": null})).len(), 5);
    assert_eq!(on_door(json!({"to": "open", "for": 10})), ["22R"]);
    assert_eq!(on_door(json!({"from": "closed", "for": {"seconds": 10}})), ["20R"]);
    assert_eq!(on_door(json!({"to": "open", "for": 5})), ["17R", "55U"]);
    assert_eq!(on_door(json!({"attribute": "a", "to": 1.0})), ["13R"]);
    assert_eq!(on_door(json!({"attribute": "brightness"})), ["?"]);
    assert_eq!(on_door(json!({"to": "open", "for": "{{ n }}"})), ["?"]);
}

#[test]
fn a_numeric_trigger_fires_on_entering_its_range() {
    let history = json!({
        "sensor.t": [[0, "26"], [5, "27"], [10, "25"], [20, "26"], [25, "oops"], [26, "28"], [30, "unavailable"], [40, "30"]],
        "input_number.limit": [[0, "29"]],
    });
    let above =
        |limit: Value| json!({"triggers": {"trigger": "numeric_state", "entity_id": "sensor.t", "above": limit}});
    assert_eq!(events(above(json!(25)), history.clone()), ["20R", "40R"]);
    assert_eq!(events(above(json!("input_number.limit")), history), ["40R"]);
}

#[test]
fn clock_triggers_follow_the_houses_clock() {
    let at = |trigger: Value| {
        events(json!({"triggers": trigger}), json!({"input_datetime.wake": [[0, "06:00:00"], [50_000, "05:00:00"]]}))
    };
    assert_eq!(at(json!({"trigger": "time", "at": "7:00"})), ["25200R", "108000R"]);
    assert_eq!(at(json!({"trigger": "time", "at": "02:30:00"})), ["9000R"]);
    assert_eq!(at(json!({"trigger": "time", "at": "07:00", "weekday": ["sun"]})), ["108000R"]);
    assert_eq!(
        at(json!({"trigger": "time", "at": {"entity_id": "input_datetime.wake", "offset": "-00:10"}})),
        ["21000R", "100200R"]
    );
    assert_eq!(at(json!({"trigger": "time_pattern", "hours": "/12"})), ["43200R", "86400R", "126000R", "169200R"]);
    assert_eq!(at(json!({"trigger": "time_pattern", "minutes": 5})).len(), 48);
    assert_eq!(at(json!({"trigger": "template", "value_template": "{{ true }}"})), ["?"]);

    // The sun sets at 18:29 on that Saturday.
    let sunsets = at(json!({"trigger": "sun", "event": "sunset", "offset": "-00:30:00"}));
    let first: f64 = sunsets[0].trim_end_matches('R').parse().unwrap();
    assert!(sunsets.len() == 2 && (first - (17.0 * 3600.0 + 59.5 * 60.0)).abs() < 90.0, "{sunsets:?}");
}

#[test]
fn conditions_are_true_false_or_unknown() {
    let history = json!({"sensor.t": [[0, "oops"]], "light.a": [[0, "off"], [25_000, "on"]], "light.b": [[0, "off"], [25_200.2, "on"]]});
    let on_saturday = |condition: Value| {
        let config = json!({"triggers": {"trigger": "time", "at": "07:00", "id": "early"}, "conditions": condition});
        events(config, history.clone())[0].replace("25200", "")
    };
    let is_on = json!({"condition": "state", "entity_id": "light.a", "state": "on"});
    let broken = json!({"condition": "numeric_state", "entity_id": "sensor.t", "above": 1});
    for (condition, expected) in [
        (is_on.clone(), "R"),
        (json!({"condition": "state", "entity_id": "light.a", "state": "on", "for": 100}), "R"),
        (json!({"condition": "state", "entity_id": "light.a", "state": "on", "for": 300}), "C"),
        (json!({"condition": "state", "entity_id": "light.b", "state": "on"}), "U"),
        (json!({"not": [broken]}), "C"),
        (json!({"or": [broken, "{{ x }}", is_on]}), "R"),
        (json!([is_on, "{{ x }}"]), "U"),
        (json!([{"not": is_on}, "{{ x }}"]), "C"),
        (json!({"condition": "time", "after": "22:00", "before": "07:00"}), "C"),
        (json!({"condition": "time", "after": "07:00", "weekday": "sat"}), "R"),
        (json!({"condition": "sun", "after": "sunset", "before": "sunrise"}), "C"),
        (json!({"condition": "sun", "before": "sunrise", "before_offset": "02:00"}), "R"),
        (json!({"condition": "trigger", "id": "late"}), "C"),
    ] {
        assert_eq!(on_saturday(condition.clone()), expected, "{condition}");
    }
}

#[test]
fn a_run_under_way_keeps_out_the_next() {
    let with = |mode: &str, actions: Value| {
        let config = json!({"mode": mode, "max": 2, "triggers": {"trigger": "state", "entity_id": "sensor.n"}, "actions": actions});
        events(config, json!({"sensor.n": [[0, "0"], [10, "1"], [12, "2"], [14, "3"], [100, "4"]]}))
    };
    assert_eq!(with("single", json!({"delay": 5})), ["10R", "12A", "14A", "100R"]);
    assert_eq!(with("queued", json!({"delay": 5})), ["10R", "12R", "14A", "100R"]);
    assert_eq!(with("restart", json!({"delay": 5})), ["10R", "12R", "14R", "100R"]);
    assert_eq!(with("single", json!({"wait_template": "{{ x }}", "timeout": 5})), ["10R", "12U", "14U", "100R"]);
}

#[test]
fn a_false_condition_is_explained_by_the_time_of_its_trigger() {
    let conditions = json!({"condition": "time", "weekday": "mon"});
    let replay =
        two_days(json!({"triggers": {"trigger": "sun", "event": "sunset"}, "conditions": conditions}), json!({}));
    let time = replay.events[0].at.with_timezone(&chrono_tz::Europe::Berlin).format("%H:%M:%S");
    assert_eq!(replay.events[0].outcome, Outcome::Condition(format!("it was Saturday {time}")));
}

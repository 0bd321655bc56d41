//! Random automations are really loaded and states really changed. A backtest then has to name the runs that happened.

use std::time::Duration;

use chrono::{DateTime, SecondsFormat, Utc};
use fastrand::Rng;
use serde_json::{Value, json};

use super::workshop::Workshop;
use crate::support::eventually;

const DOORS: [&str; 2] = ["sensor.et_door_a", "sensor.et_door_b"];
const METERS: [&str; 2] = ["sensor.et_meter_a", "sensor.et_meter_b"];
const WORDS: [&str; 4] = ["open", "shut", "ajar", "unavailable"];
const READINGS: [&str; 7] = ["1", "3", "5", "7.5", "9", "unknown", "oops"];
/// How much later than predicted a run may begin on a busy machine, in seconds.
const TOLERANCE: f64 = 0.6;

fn pick<'a>(random: &mut Rng, items: &[&'a str]) -> &'a str {
    items[random.usize(..items.len())]
}

fn numeric(random: &mut Rng) -> Value {
    let mut part = json!({"entity_id": pick(random, &METERS)});
    match random.u8(..5) {
        0 => part["below"] = random.u8(2..9).into(),
        1 => (part["above"], part["below"]) = (random.u8(1..4).into(), random.u8(6..10).into()),
        2 => part["above"] = pick(random, &METERS).into(),
        3 => (part["attribute"], part["above"]) = ("level".into(), random.u8(..2).into()),
        _ => part["above"] = random.u8(2..9).into(),
    }
    part
}

fn trigger(random: &mut Rng) -> Value {
    let mut trigger = match random.u8(..10) {
        0 => return json!({"trigger": "time_pattern", "seconds": format!("/{}", random.u8(1..4))}),
        1..4 => numeric(random),
        4 => json!({"entity_id": DOORS, "attribute": "level"}),
        _ => json!({"entity_id": pick(random, &DOORS)}),
    };
    let is_numeric = trigger.get("above").or(trigger.get("below")).is_some();
    trigger["trigger"] = if is_numeric { "numeric_state" } else { "state" }.into();
    for keys in [["from", "not_from"], ["to", "not_to"]] {
        if !is_numeric && trigger.get("attribute").is_none() && random.bool() {
            trigger[pick(random, &keys)] = pick(random, &WORDS).into();
        }
    }
    if random.u8(..3) == 0 {
        trigger["for"] = json!({"milliseconds": 50 + 100 * random.u32(1..5)});
    }
    trigger
}

fn condition(random: &mut Rng) -> Value {
    match random.u8(..8) {
        0 => {
            json!({"condition": pick(random, &["and", "or", "not"]), "conditions": [condition(random), condition(random)]})
        }
        1..4 => {
            let mut condition = numeric(random);
            condition["condition"] = "numeric_state".into();
            condition
        }
        4 => json!({"condition": "trigger", "id": "0"}),
        5 => json!({"condition": "state", "entity_id": DOORS[0], "state": WORDS[..2], "for": {"milliseconds": 250}}),
        _ => {
            json!({"condition": "state", "entity_id": pick(random, &DOORS), "state": [pick(random, &WORDS), pick(random, &WORDS)]})
        }
    }
}

fn automation(random: &mut Rng, number: usize) -> Value {
    let id = format!("et_random_{number}");
    json!({
        "id": id, "alias": id, "mode": pick(random, &["single", "single", "parallel", "restart"]),
        "triggers": (0..random.u8(1..3)).map(|_| trigger(random)).collect::<Value>(),
        "conditions": (0..random.u8(..3)).map(|_| condition(random)).collect::<Value>(),
        "actions": if random.u8(..4) == 0 { json!({"delay": {"milliseconds": 450}}) } else { json!({"variables": {"a": 1}}) },
        "max_exceeded": "silent", "trace": {"stored_traces": 1000},
    })
}

fn seconds(time: &Value) -> f64 {
    time.as_str().unwrap().parse::<DateTime<Utc>>().unwrap().timestamp_micros() as f64 / 1e6
}

/// `HOMEAI_TEST_SEED` tries another seed.
#[test]
#[ignore = "needs the real Home Assistant"]
fn a_backtest_names_the_runs_that_happened_or_says_unknown() {
    let seed = std::env::var("HOMEAI_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (shop, mut random) = (Workshop::new(), Rng::with_seed(seed));
    DOORS.iter().for_each(|door| shop.set_state(door, "shut", json!({"level": 0})));
    METERS.iter().for_each(|meter| shop.set_state(meter, "5", json!({"level": 0})));
    let automations: Vec<_> = (0..40).map(|number| automation(&mut random, number)).collect();
    shop.edit_file("automations.yaml", |_| json!(automations).to_string());

    // The period begins between two ticks of the clock triggers.
    eventually("the middle of a second", || (600..800).contains(&Utc::now().timestamp_subsec_millis()));
    let start = Utc::now();
    for _ in 0..50 {
        std::thread::sleep(Duration::from_millis(100));
        let (entities, states): (_, &[&str]) = if random.bool() { (DOORS, &WORDS) } else { (METERS, &READINGS) };
        shop.set_state(pick(&mut random, &entities), pick(&mut random, states), json!({"level": random.u8(..3)}));
    }
    std::thread::sleep(Duration::from_millis(500));
    eventually("the middle of a second", || (600..800).contains(&Utc::now().timestamp_subsec_millis()));
    let (since, end) = (start.to_rfc3339_opts(SecondsFormat::Millis, true), seconds(&json!(Utc::now())));
    let traces = shop.ask("trace/list", json!({"domain": "automation"}));

    let (mut named, mut unknown) = (0, 0);
    for automation in &automations {
        let id = automation["id"].as_str().unwrap();
        let is_run = |trace: &&Value| {
            trace["item_id"] == id && !trace["script_execution"].as_str().is_some_and(|it| it.starts_with("failed"))
        };
        let happened =
            traces.as_array().unwrap().iter().filter(is_run).map(|trace| seconds(&trace["timestamp"]["start"]));
        let mut happened: Vec<_> = happened.filter(|time| *time > seconds(&json!(start))).collect();
        happened.sort_by(f64::total_cmp);
        let result = shop.ok(&format!("automation-ctl backtest {id} --since {since} --json")).json();
        let times = |key: &str| -> Vec<f64> {
            result[key].as_array().unwrap().iter().map(|it| seconds(&it["at"])).filter(|time| *time < end).collect()
        };
        let context = format!("{automation}\nhappened: {happened:?}\n{result}");
        let (mut runs, mut doubtful) = (times("runs"), times("unknown"));
        named += runs.len();
        unknown += doubtful.len();
        for time in happened {
            let fits = |predicted: &f64| (-0.002..TOLERANCE).contains(&(time - predicted));
            match (runs.iter().position(fits), doubtful.iter().rposition(fits)) {
                (Some(run), _) => drop(runs.remove(run)),
                (None, Some(run)) => drop(doubtful.remove(run)),
                (None, None) => panic!("the run at {time} was not named: {context}"),
            }
        }
        assert!(runs.is_empty(), "{runs:?} did not happen: {context}");
    }
    println!("{named} runs were named, and {unknown} were unknown");
    assert!(named > 40 && unknown < named, "{named} named, {unknown} unknown");
}

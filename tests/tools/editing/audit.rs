//! `ha-ctl audit` and `ha-ctl energy`.

use chrono::{DurationRound, TimeDelta, Utc};
use serde_json::{Value, json};

use super::workshop::Workshop;
use crate::ha::stand_ins::StandIns;
use crate::support::{Home, eventually};

#[test]
fn an_audit_lists_the_worst_first_each_with_a_hint() {
    let problems = Home::new().ok("ha-ctl audit --json").json();
    let problems = problems.as_array().unwrap();
    let place = |kind: &str, subject: &str| {
        problems.iter().position(|it| it["kind"] == kind && it["subject"] == subject).unwrap()
    };
    assert!(place("unavailable", "light.shed") < place("low_battery", "sensor.smoke_alarm_battery"));
    assert!(problems.iter().all(|problem| problem["hint"] != "" && problem["detail"] != ""));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_dead_device_is_one_line_and_a_skipped_update_none() {
    let _devices = StandIns::add(
        json!([{"id": "switch.et_left", "device": "Strip"}, {"id": "switch.et_right", "device": "Strip"}]),
    );
    let shop = Workshop::new();
    ["switch.et_left", "switch.et_right"].iter().for_each(|entity| shop.set_state(entity, "unavailable", json!({})));
    let versions = json!({"installed_version": "1", "latest_version": "2", "supported_features": 1});
    shop.set_state("update.et_waiting", "on", versions.clone());
    shop.set_state("update.et_skipped", "off", versions);
    shop.ask("lovelace/dashboards/create", json!({"url_path": "et-board", "title": "Board"}));
    shop.ask(
        "lovelace/config/save",
        json!({"url_path": "et-board", "config": {"views": [{"cards": [{"entities": ["light.et_gone"]}]}]}}),
    );

    let audit = shop
        .ok("ha-ctl audit")
        .prints("unavailable\tStrip\t")
        .prints("broken_reference\tet-board\tit names light.et_gone");
    let audit = audit.prints("from 1 to 2\tha-ctl call update.install entity_id=update.et_waiting");
    assert!(audit.stdout.matches("switch.et_left").count() == 1 && !audit.stdout.contains("et_skipped"));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn energy_is_the_change_of_each_meter_in_kilowatt_hours() {
    let shop = Workshop::new();
    let hour = |ago: i64| Utc::now().duration_trunc(TimeDelta::hours(1)).unwrap() - TimeDelta::hours(ago);
    for (name, unit, per_hour) in
        [("grid", "kWh", 2.0), ("back", "kWh", 0.5), ("sun", "Wh", 1000.0), ("cost", "EUR", 0.6), ("oven", "kWh", 1.5)]
    {
        let metadata = json!({
            "source": "et", "statistic_id": format!("et:{name}"), "name": name, "unit_of_measurement": unit, "has_sum": true,
            "mean_type": 0, "unit_class": (unit != "EUR").then_some("energy"),
        });
        let stats: Value = (0..4).map(|n| json!({"start": hour(4 - n), "sum": 100.0 + per_hour * n as f64})).collect();
        shop.ask("recorder/import_statistics", json!({"metadata": metadata, "stats": stats}));
    }
    let (from, to) = (
        json!({"stat_energy_from": "et:grid", "stat_cost": "et:cost", "entity_energy_price": null, "number_energy_price": null}),
        json!({"stat_energy_to": "et:back"}),
    );
    let grids = [
        json!({"type": "grid", "stat_energy_from": "et:grid", "stat_cost": "et:cost", "stat_energy_to": "et:back", "cost_adjustment_day": 0}),
        json!({"type": "grid", "flow_from": [from], "flow_to": [to], "cost_adjustment_day": 0}),
    ];
    // Each release takes only one of the two shapes.
    let is_saved = grids.into_iter().any(|grid| {
        let sources = json!([grid, {"type": "solar", "stat_energy_from": "et:sun"}]);
        !shop
            .ask(
                "energy/save_prefs",
                json!({"energy_sources": sources, "device_consumption": [{"stat_consumption": "et:oven"}]}),
            )
            .is_null()
    });
    assert!(is_saved);
    let line = format!("ha-ctl energy --since {} --json", hour(3).to_rfc3339());
    eventually("the statistics are imported", || shop.ok(&line).json()["devices"][0]["total"] == 4.5);
    let energy = shop.ok(&line).json();
    shop.ask("energy/save_prefs", json!({"energy_sources": [], "device_consumption": []}));
    assert_eq!(
        [&energy["use"], &energy["production"], &energy["cost"], &energy["currency"]],
        [&json!(7.5), &json!(3.0), &json!(1.8), &json!("EUR")]
    );
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_failed_integration_is_listed_and_an_ignored_repair_is_not() {
    let shop = Workshop::new();
    // No entity has this registry id, so the helper cannot start.
    let source = "0123456789abcdef0123456789abcdef";
    shop.add_entry("threshold", &[json!({"name": "et_failed", "entity_id": source, "hysteresis": 0, "upper": 1})]);
    let invalid = |id: &str| json!({"id": id, "alias": id, "triggers": {"trigger": "state"}, "actions": []});
    shop.edit_file("configuration.yaml", |old| {
        format!("{old}\nautomation extra: {}\n", json!([invalid("et_heeded"), invalid("et_ignored")]))
    });
    let issues = shop.ask("repairs/list_issues", json!({}));
    let mut issues = issues["issues"].as_array().unwrap().iter();
    let issue = issues.find(|issue| issue["translation_placeholders"]["entity_id"] == "automation.et_ignored").unwrap();
    shop.ask("repairs/ignore_issue", json!({"domain": "automation", "issue_id": issue["issue_id"], "ignore": true}));

    let audit = shop
        .ok("ha-ctl audit")
        .prints("unavailable\tet_failed\tthe integration threshold has failed to start")
        .prints("repair\tautomation.et_heeded\t")
        .prints("\tmend it in its YAML file, then: ha-ctl call automation.reload");
    assert!(!audit.stdout.contains("repair\tautomation.et_ignored"), "{}", audit.stdout);
}

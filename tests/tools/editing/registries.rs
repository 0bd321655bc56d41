//! `ha-ctl edit`, `create` and `delete`.

use serde_json::json;

use super::workshop::Workshop;
use crate::ha::stand_ins::StandIns;

#[test]
#[ignore = "needs the real Home Assistant"]
fn places_are_made_filled_deleted_and_brought_back() {
    let shop = Workshop::new();
    let entity = shop.add_boolean("et_fan");
    let entry = || shop.ask("config/entity_registry/get", json!({"entity_id": entity}));
    shop.ok("ha-ctl create floor et_roof level=3");
    shop.ok("ha-ctl create label et_new");
    shop.ok("ha-ctl create area et_attic floor=et_roof aliases=loft");
    shop.refused("ha-ctl create area ET_ATTIC", 2).says("exists already");
    shop.refused(&format!("ha-ctl edit {entity} labels=et_neww"), 5).says("did you mean: et_new");
    shop.refused(&format!("ha-ctl edit {entity} area=nowhere"), 5);
    shop.refused(&format!("ha-ctl edit {entity} aera=loft"), 2).says("did you mean: area");

    shop.ok(&format!("ha-ctl edit {entity} name=Breeze area=loft aliases=draught,wind labels=night"));
    shop.ok(&format!("ha-ctl edit {entity} labels=+et_new aliases=-wind")).prints("+  - et_new");
    shop.refused(&format!("ha-ctl edit {entity} area=et_attic"), 0).prints("unchanged");
    assert_eq!(
        (shop.attribute(&entity, "friendly_name"), entry()["labels"].as_array().unwrap().len()),
        (json!("Breeze"), 2)
    );
    assert_eq!(shop.ok("ha-ctl state draught --json").json()["entity_id"], *entity);

    shop.ok("ha-ctl edit area loft name=Garret");
    for place in ["area Garret", "label et_new", "floor et_roof"] {
        shop.ok(&format!("ha-ctl delete {place}"));
    }
    assert_eq!((entry()["area_id"].take(), entry()["labels"].take()), (json!(null), json!(["night"])));
    for _ in 0..3 {
        shop.ok("ha-ctl undo");
    }
    shop.ok("ha-ctl areas").prints("et_attic\tGarret\tet_roof\tloft");
    assert_eq!((entry()["area_id"].take(), entry()["labels"].as_array().unwrap().len()), (json!("et_attic"), 2));

    shop.ok(&format!("ha-ctl edit {entity} disabled=true"));
    shop.ok(&format!("ha-ctl edit {entity} disabled=false")).says("30 s");
    shop.ok("ha-ctl edit device light.bed_light name=Other area=Garret");
    shop.ok("ha-ctl undo");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_helper_keeps_the_settings_that_an_edit_does_not_name() {
    let shop = Workshop::new();
    let settings = || shop.list("input_number/list").pop().unwrap();
    shop.refused("ha-ctl create input_number et_level", 2).says("min= and max=");
    shop.ok("ha-ctl create input_number et_level min=0 max=10 step=0.5 icon=gauge")
        .prints("input_number.et_level\tchanged");
    shop.refused("ha-ctl create input_number et_level min=0 max=1", 2).says("already");
    let before = settings();
    shop.ok("ha-ctl edit input_number.et_level max=30 unit=kg");
    assert_eq!(
        (settings()["step"].take(), settings()["icon"].take(), settings()["max"].take()),
        (json!(0.5), json!("mdi:gauge"), json!(30.0))
    );
    shop.ok("ha-ctl undo");
    assert_eq!(settings(), before);

    let set = json!({"action": "input_number.increment", "entity_id": "input_number.et_level"});
    shop.store("script", "et_up", json!({"sequence": [set]}));
    shop.refused("ha-ctl delete input_number.et_level", 3).says("script.et_up");
    shop.ok("ha-ctl delete input_number.et_level --force");
    shop.ok("ha-ctl undo");
    assert_eq!(settings(), before);

    shop.refused("ha-ctl edit input_number.target_level max=5", 1).says("YAML");
    for helper in [
        "timer et_tea duration=3m",
        "counter et_n max=5",
        "input_select et_mode options=a,b",
        "input_datetime et_at has_time=true",
    ] {
        shop.ok(&format!("ha-ctl create {helper}"));
        shop.ok("ha-ctl undo").prints("deleted");
    }
    shop.ok("ha-ctl create schedule et_heat monday=07:00-09:00,17:00-24:00");
    shop.run("ha-ctl edit schedule.et_heat friday=07:00-09:00,08:00-10:00").exits(2).says("Nothing was changed");
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_name_that_makes_a_switch_critical_cannot_be_taken_away() {
    let shop = Workshop::new();
    shop.add_helper("template", &[json!({"next_step_id": "switch"}), json!({"name": "et_one"})], "switch.et_one");
    shop.ok("ha-ctl edit switch.et_one name='Garage door opener'");
    shop.refused("ha-ctl edit switch.et_one name=Lamp --force", 4);
    shop.ok("ha-ctl rename switch.et_one et_gate_opener --force");
    shop.ok("ha-ctl edit switch.et_gate_opener name=Pump --force");
    shop.refused("ha-ctl rename switch.et_gate_opener et_pump --force", 4);
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn no_edit_adds_to_an_agents_areas() {
    let _devices =
        StandIns::add(json!([{"id": "switch.et_toy", "device": "Toy"}, {"id": "switch.et_saw", "device": "Saw"}]));
    let shop = Workshop::new();
    for line in [
        "create floor et_top",
        "create floor et_base",
        "create area et_play",
        "create area et_shed floor=et_base",
        "edit device Toy area=et_play",
        "edit switch.et_toy area=et_shed",
    ] {
        shop.ok(&format!("ha-ctl {line}"));
    }
    shop.configure("[policy.agents.kids]\nareas = ['et_play', 'et_top']");
    for line in [
        "edit switch.et_saw area=et_play",
        "edit device Saw area=et_play",
        "edit area et_shed floor=et_top",
        "edit area et_shed name=et_top",
        "edit floor et_base name=et_play",
        "edit switch.et_toy area=",
        "delete area et_shed",
    ] {
        shop.refused(&format!("ha-ctl {line} --force"), 4).says("would be among the entities of kids");
    }
    shop.ok("ha-ctl edit switch.et_saw area=et_shed");
    shop.ok("ha-ctl edit area et_play floor=et_top");

    shop.ask("config/entity_registry/update", json!({"entity_id": "switch.et_saw", "area_id": "et_play"}));
    shop.ok("ha-ctl edit switch.et_saw area=et_shed");
    shop.ok("ha-ctl undo").prints("+area_id: et_play");
}

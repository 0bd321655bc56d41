//! The mirror follows edits of the real Home Assistant, for an admin's token and for any other.

use net::Method;
use serde_json::{Value, json};

use crate::support::{Home, eventually};

const BLOCKED: &str = "[safety]\nblocked_entities = ['switch.main_breaker']";
const SCRIPT: &str = "/api/config/script/config/mirrored";

/// Saves `script.mirrored` with one step on `entity`, and waits until the server has loaded it.
fn save_script(home: &Home, entity: &str) {
    let step = json!({"action": "homeassistant.toggle", "target": {"entity_id": entity}});
    home.send(Method::POST, SCRIPT, &json!({"sequence": [step]}));
    // The reload that a save starts runs in the background, and this one is over when it returns.
    home.call("script.reload", json!({}));
    eventually("the script is loaded", || home.state("script.mirrored") == "off");
}

fn update_entity(home: &Home, entity: &str, key: &str, value: Value) {
    home.ask(json!({"type": "config/entity_registry/update", "entity_id": entity, key: value}));
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn a_write_is_judged_by_the_edit_just_before_it() {
    for is_admin in [true, false] {
        let mut home = Home::new();
        home.configure(BLOCKED);
        if !is_admin {
            home.as_resident();
        }
        let area = home.ask(json!({"type": "config/area_registry/create", "name": "Annex"}))["area_id"].take();
        let label = home.ask(json!({"type": "config/label_registry/create", "name": "Mirrored"}))["label_id"].take();
        let group = |entity| home.call("group.set", json!({"object_id": "mirrored", "entities": [entity]}));
        let breaker = home.ask(json!({"type": "config/entity_registry/get", "entity_id": "switch.main_breaker"}));
        save_script(&home, "light.porch");
        group("light.porch");
        let _daemon = home.serve();
        // The edit's events are still on their way when the write begins.
        home.tap.delay_answers(std::time::Duration::from_millis(40));

        let cases: [(&str, &dyn Fn()); 4] = [
            ("on script.mirrored", &|| save_script(&home, "switch.main_breaker")),
            ("call homeassistant.toggle entity_id=group.mirrored", &|| group("switch.main_breaker")),
            ("call switch.turn_off area_id=annex", &|| {
                update_entity(&home, "switch.main_breaker", "area_id", area.clone())
            }),
            ("call switch.turn_off label_id=mirrored", &|| {
                update_entity(&home, "switch.main_breaker", "labels", json!([label]))
            }),
        ];
        for (words, edit) in cases {
            let before = home.run(&format!("ha-ctl {words} --dry-run"));
            assert!(!before.stdout.contains("main_breaker"), "{before:#?}");
            edit();
            home.refused(&format!("ha-ctl {words} --force"), 4).says("switch.main_breaker");
        }
        assert_eq!(home.commands_served(), 8);

        for key in ["area_id", "labels"] {
            update_entity(&home, "switch.main_breaker", key, breaker[key].clone());
        }
        home.ask(json!({"type": "config/area_registry/delete", "area_id": area}));
        home.ask(json!({"type": "config/label_registry/delete", "label_id": label}));
        home.call("group.remove", json!({"object_id": "mirrored"}));
        home.send(Method::DELETE, SCRIPT, &json!({}));
    }
}

/// Some helpers and areas of a test's own, and random edits of them.
struct Edits<'a> {
    home: &'a Home,
    random: fastrand::Rng,
    /// The id of each helper, and its present entity id.
    helpers: Vec<(Value, String)>,
    areas: Vec<Value>,
    /// Numbers the ids. The server would give a reused one the entity id that it had last.
    count: usize,
}

impl Edits<'_> {
    fn word(&mut self) -> &'static str {
        ["Quartz", "Zinc", "Onyx"][self.random.usize(..3)]
    }

    fn make_one(&mut self) {
        self.count += 1;
        let (home, name, number) = (self.home, format!("{} Gadget", self.word()), self.count);
        let Some(at) = (self.helpers.len() >= 2).then(|| self.random.usize(..self.helpers.len())) else {
            let id = home.ask(json!({"type": "input_boolean/create", "name": format!("Gadget {number}")}))["id"].take();
            let entity = format!("input_boolean.gadget_{number}");
            eventually("the helper exists", || !home.state(&entity).is_null());
            return self.helpers.push((id, entity));
        };
        let entity = self.helpers[at].1.clone();
        let area = self.random.choice(&self.areas).cloned().unwrap_or_default();
        match self.random.u8(..11) {
            0 => home.call("input_boolean.toggle", json!({"entity_id": entity})),
            1 => update_entity(home, &entity, "name", name.into()),
            2 => update_entity(home, &entity, "aliases", json!([name])),
            3 | 4 => update_entity(home, &entity, "area_id", area),
            5 => {
                self.helpers[at].1 = format!("input_boolean.gadget_{number}");
                update_entity(home, &entity, "new_entity_id", self.helpers[at].1.clone().into());
                eventually("the helper is renamed", || !home.state(&self.helpers[at].1).is_null());
            }
            6 => self.remove_helper(at),
            7 => save_script(home, &entity),
            8 => home.call("group.set", json!({"object_id": "mirrored", "entities": [entity]})),
            9 => drop(
                home.ask(json!({"type": "config/area_registry/update", "area_id": area, "aliases": [self.word()]})),
            ),
            _ => {
                let attributes = json!({"friendly_name": name, self.word(): number});
                home.send(
                    Method::POST,
                    "/api/states/sensor.gadget",
                    &json!({"state": number, "attributes": attributes}),
                );
            }
        }
    }

    fn remove_helper(&mut self, at: usize) {
        let (id, entity) = self.helpers.swap_remove(at);
        self.home.ask(json!({"type": "input_boolean/delete", "input_boolean_id": id}));
        eventually("the helper is gone", || self.home.state(&entity).is_null());
    }
}

impl Drop for Edits<'_> {
    fn drop(&mut self) {
        while !self.helpers.is_empty() {
            self.remove_helper(0);
        }
        for area in &self.areas {
            self.home.ask(json!({"type": "config/area_registry/delete", "area_id": area}));
        }
        self.home.call("group.remove", json!({"object_id": "mirrored"}));
        self.home.send(Method::DELETE, SCRIPT, &json!({}));
        self.home.send(Method::DELETE, "/api/states/sensor.gadget", &json!({}));
    }
}

/// What a command prints. JSON is compared as a value, in which the order of attributes does not count.
fn outcome(output: std::process::Output) -> (Option<i32>, Value, String) {
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let stdout = text(output.stdout);
    (output.status.code(), serde_json::from_str(&stdout).unwrap_or(stdout.into()), text(output.stderr))
}

#[test]
#[ignore = "needs the real Home Assistant"]
fn after_random_edits_the_mirror_equals_a_fresh_read() {
    const READS: [&str; 7] = [
        "ha-ctl list input_boolean --json",
        "ha-ctl state sensor.gadget",
        "ha-ctl find 'quartz gadget'",
        "ha-ctl find 'gadget in zinc'",
        "ha-ctl on script.mirrored group.mirrored --dry-run",
        "ha-ctl call input_boolean.toggle area_id=nook_1 --dry-run",
        "ha-ctl services script",
    ];
    for seed in [1, 2] {
        let mut home = Home::new();
        if seed == 2 {
            home.as_resident();
        }
        let _daemon = home.serve();
        let area = |name| home.ask(json!({"type": "config/area_registry/create", "name": name}))["area_id"].take();
        let (random, areas) = (fastrand::Rng::with_seed(seed), ["Nook 1", "Nook 2"].map(area).into());
        let mut edits = Edits { home: &home, random, helpers: Vec::new(), areas, count: seed as usize * 100 };
        save_script(&home, "light.porch");
        home.call("group.set", json!({"object_id": "mirrored", "entities": ["light.porch"]}));
        for step in 0..20 {
            edits.make_one();
            home.catch_up();
            for line in READS {
                home.tap.take();
                let served = outcome(home.command(line).output().unwrap());
                assert_eq!(home.tap.take().connections, 0, "{line} has not used the mirror");
                let fresh = outcome(home.command(line).env("HOMEAI_DIRECT", "1").output().unwrap());
                assert_eq!(served, fresh, "seed {seed}, step {step}: {line}");
            }
        }
    }
}

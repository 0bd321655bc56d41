//! What is refused before anything is sent, by the demo house and the real one alike.

use crate::support::Home;

const HARMLESS: &str =
    "alias: et_lamp\ntriggers: {trigger: time, at: '07:00'}\nactions: {action: light.turn_on, entity_id: light.porch}";

fn save(home: &Home, text: &str) -> String {
    home.write("draft.yaml", text);
    format!("automation-ctl save {}", home.path("draft.yaml").display())
}

#[test]
fn nothing_is_rewritten_until_the_owner_has_allowed_it() {
    let mut home = Home::new();
    let lines = [
        save(&home, HARMLESS),
        "automation-ctl delete holiday_glow".into(),
        "ha-ctl rename light.workbench bench".into(),
    ];
    for line in &lines {
        home.refused(&format!("{line} --force"), 3).says("automation-ctl allow-edits");
    }
    home.refused(&format!("{} --dry-run", lines[0]), 0).prints("+alias: et_lamp").says("allow-edits");

    home.ok("automation-ctl allow-edits").prints("comments");
    home.ok("automation-ctl allow-edits --revoke");
    home.set("HOMEAI_AGENT", "kids").refused("automation-ctl allow-edits", 4);
    home.refused(&lines[0], 3);
}

#[test]
fn a_broken_text_is_refused_with_its_line() {
    let home = Home::new();
    home.ok("automation-ctl allow-edits");
    let bomb: String =
        (1..12).map(|n| format!("k{n}: &k{n} [{}]\n", vec![format!("*k{}", n - 1); 9].join(","))).collect();
    for (text, said) in [
        ("alias: a\ntriggers: [\nactions: }".to_owned(), "line "),
        (format!("k0: &k0 lol\n{bomb}"), "too large"),
        (format!("{HARMLESS}\nvariables: {{pin: !secret pin}}"), "line 4: !secret"),
        (format!("{HARMLESS}\nvariables: {{pin: '!secret pin'}}"), "line 4: !secret"),
        (HARMLESS.replace("triggers", "trigers"), "line 2: an automation has no key trigers"),
        (HARMLESS.replace("light.porch", "light.prch"), "did you mean: light.porch"),
        (HARMLESS.replace("light.turn_on", "light.turn_onn"), "did you mean: light.turn_on"),
        (
            HARMLESS.replace("entity_id", "data: {brightnes: 3}, entity_id"),
            "line 3: light.turn_on has no field brightnes",
        ),
        (HARMLESS.replace("entity_id: light.porch", "target: {area_id: kitchn}"), "did you mean: kitchen"),
        (
            format!("{HARMLESS}\nconditions: \"{{{{ is_state('light.gone', 'on') }}}}\""),
            "line 4: there is no entity light.gone",
        ),
        ("Not a slug: {sequence: []}".into(), "cannot have the id"),
        ("reload: {sequence: []}".into(), "cannot have the id"),
    ] {
        home.refused(&save(&home, &text), 2).says(said);
    }
}

#[test]
fn what_a_draft_can_reach_answers_to_the_guard() {
    let home = Home::new();
    home.ok("automation-ctl allow-edits");
    home.configure("[safety]\nblocked_entities = ['switch.main_breaker']\ntrusted_entities = ['script.et_safe*']");
    let with =
        |step: &str| save(&home, &format!("alias: et_x\ntriggers: {{trigger: time, at: '07:00'}}\nactions: [{step}]"));
    home.refused(&with("{action: lock.unlock, entity_id: lock.front_door}"), 3)
        .says("automation.et_x -> lock.front_door");
    home.refused(&with("{action: input_boolean.turn_on, entity_id: input_boolean.guest_mode}"), 3)
        .says("guest_arrives");
    home.refused(&format!("{} --force", with("{action: switch.turn_off, entity_id: switch.utility_switches}")), 4);
    home.refused(
        &format!("{} --force", with("{action: switch.turn_off, target: {entity_id: '{{ states(\"text.text\") }}'}}")),
        4,
    );

    let trusted = save(&home, "et_safe: {sequence: [{action: lock.unlock, entity_id: lock.front_door}]}");
    home.refused(&format!("{trusted} --force"), 4).says("is trusted");
    home.refused("automation-ctl delete guest_arrives", 3).says("acts on lock.front_door");

    // The target can only be the entity that triggered it.
    let reset = "alias: et_x\ntriggers: {trigger: state, entity_id: [light.porch, light.workbench]}\n\
                 actions: {action: homeassistant.turn_off, target: {entity_id: '{{ trigger.entity_id }}'}}";
    home.refused(&format!("{} --dry-run", save(&home, reset)), 0);
    home.configure("[safety]\nallowed_entities = ['automation.*', 'light.workbench']");
    home.refused(&format!("{} --force", save(&home, HARMLESS)), 4).says("light.porch, which is not on the allow list");
}

#[test]
fn an_edit_is_no_way_round_the_guard() {
    let home = Home::new();
    home.ok("automation-ctl allow-edits");
    home.configure(
        "[safety]\nblocked_entities = ['light.dea*']\ncritical_entities = ['light.lat*']\ntrusted_entities = ['button.safe_*']\n\
         [policy.agents.kids]\nentities = ['light.kids_*']\nareas = ['garden']",
    );
    for (line, said) in [
        ("rename light.deaf light.free", "no longer match blocked_entities"),
        ("rename light.late light.free", "no longer match critical_entities"),
        ("rename button.side_door_unlatch button.safe_one", "would match trusted_entities"),
        ("rename light.fairy_string light.kids_string", "among the entities of kids"),
        ("edit light.workbench area=garden", "among the entities of kids"),
        ("edit cover.garage_door device_class=blind", "no longer be recognised as critical"),
        ("edit light.deaf area=kitchen", "block list"),
    ] {
        home.refused(&format!("ha-ctl {line} --force"), 4).says(said);
    }
    home.refused("ha-ctl edit lock.side_door hidden=true", 3);
    home.refused("ha-ctl edit device 'Side Door' area=kitchen", 3).says("lock.side_door");
    home.refused("ha-ctl edit light.deaf name=Other", 3);
}

#[test]
fn without_an_admins_token_each_command_says_so_and_causes_no_failed_login() {
    let mut home = Home::new();
    home.ok("automation-ctl allow-edits");
    home.as_resident();
    let on_automation =
        ["show", "delete", "traces", "why-not", "backtest"].map(|it| format!("automation-ctl {it} holiday_glow"));
    let on_house = [
        "refs light.porch",
        "rename light.porch light.x",
        "edit light.porch name=X",
        "create area X",
        "delete area garage",
    ];
    for line in
        on_automation.into_iter().chain(on_house.map(|it| format!("ha-ctl {it}"))).chain([save(&home, HARMLESS)])
    {
        home.run(&line).exits(1).says("token of an admin");
    }
    home.ok("ha-ctl audit").says("token of an admin");
    home.ok("automation-ctl list glow").prints("automation.holiday_glow");
    let traffic = home.tap.take();
    assert_eq!((traffic.failed_logins, traffic.writes.len()), (0, 0));
}

#[test]
fn an_automation_is_disabled_enabled_and_run() {
    let home = Home::new();
    home.turn("off", &["light.workbench"]);
    assert_eq!(home.ok("automation-ctl disable holiday glow").outcomes(), ["automation.holiday_glow changed"]);
    assert_eq!(home.ok("automation-ctl why-not holiday_glow --json").json()["cause"], "disabled");
    home.ok("automation-ctl enable automation.holiday_glow");
    home.ok("automation-ctl run holiday_glow");
    crate::support::eventually("the light is on", || home.state("light.workbench") == "on");
    home.refused("automation-ctl disable guest_arrives", 3);
    home.refused("automation-ctl enable script.bedtime", 2);
}

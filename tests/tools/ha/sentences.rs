//! `ha-ctl do`. What sentences mean is tested in their own crate.

use serde_json::json;

use crate::support::{Home, eventually};

fn with_dark_lamps() -> Home {
    let home = Home::new();
    home.turn("off", &["light.bedroom_lamp", "light.office_lamp", "light.bed_light"]);
    home
}

#[test]
fn a_sentence_is_carried_out_and_verified_or_answered() {
    let home = with_dark_lamps();
    let actions = json!([{"service": "light.turn_on", "entity_ids": ["light.office_lamp"], "data": {}}]);
    let planned = home.refused("ha-ctl do 'turn on the lamp' --room study --dry-run --json", 0).json();
    assert_eq!(planned, json!({"kind": "action", "actions": actions}));
    let done = home.ok("ha-ctl do 'turn on the lamp' --room study --json").json();
    assert_eq!((&done["actions"], &done["results"][0]["outcome"]), (&actions, &json!("changed")));
    assert_eq!([home.state("light.office_lamp"), home.state("light.bedroom_lamp")], ["on", "off"]);

    let answer = home.refused("ha-ctl do --json is the bed light on", 0).json();
    assert_eq!(answer, json!({"kind": "answer", "text": "No, Bed Light is off.", "entity_ids": ["light.bed_light"]}));
    home.refused("ha-ctl do 'turn on the lamp'", 5).says("light.bedroom_lamp").says("\"turn on\"");
    home.refused("ha-ctl do 'turn on the lamp' --room attic", 5).says("no area");
    home.refused("ha-ctl do 'turn on the lamp' --language german", 2);
    home.refused("ha-ctl do 'dim the bed light'", 0).prints("Bed Light is off.");
    home.run("ha-ctl do 'turn on the shed light'").exits(1).says("unavailable");
}

#[test]
fn the_guard_and_the_policy_see_the_whole_sentence() {
    let home = with_dark_lamps();
    home.refused("ha-ctl do 'turn on the bed light and unlock the front door'", 3).says("--force");
    home.configure("[policy]\ndeny = ['ha-ctl unlock', 'music-ctl', 'calendar-ctl', 'ha-ctl todo list']");
    for sentence in ["unlock the front door", "pause the walkman", "set a timer for 5 minutes", "read my shopping list"]
    {
        home.refused(&format!("ha-ctl do --force '{sentence}'"), 4);
    }
}

#[test]
fn the_reply_names_the_items_of_a_list() {
    let home = Home::new();
    home.ok("ha-ctl do 'add capers, dried figs and tahini to the shopping list'")
        .prints("I have added capers, dried figs and tahini to Shopping.");
    home.refused("ha-ctl do 'add tahini to the shopping list'", 0).prints("Shopping already has tahini.");
    for (said, item) in [("capers", "capers"), ("figs", "dried figs"), ("tahini", "tahini")] {
        home.ok(&format!("ha-ctl do 'tick off {said} from the shopping list'"))
            .prints(&format!("I have ticked off {item} on Shopping."));
    }
}

#[test]
fn a_timer_is_a_reminder_that_sentences_can_find() {
    let home = Home::new();
    home.ok("ha-ctl do 'set a tea timer for an hour' --dry-run").prints("would run");
    home.ok("ha-ctl do 'how long is left on the timer'").prints("No timer is running.");
    home.ok("ha-ctl do 'set a tea timer for an hour'").prints("The timer is set for 1 hour.");
    home.ok("ha-ctl do 'remind me to call Sam in 2 hours'").prints("I will remind you");
    home.run("ha-ctl do 'remind me to call Sam on friday at 8'").exits(5).says("am or pm");
    home.ok("ha-ctl do 'how long is left on the timer'").prints("The tea timer has 59 minutes");
    home.ok("ha-ctl do 'cancel the timer'");
    assert_eq!(home.ok("calendar-ctl reminders").column(2), ["call Sam"]);
}

#[test]
#[ignore = "needs the real Home Assistant's sentences"]
fn other_languages_go_through_the_servers_sentences_and_our_guard() {
    let home = with_dark_lamps();
    home.ok("ha-ctl do 'schalte Bed Light ein' --language de").prints("Bed Light: Ein.");
    home.ok("ha-ctl do 'Licht aus' --language de --room bedroom").prints("Aus.");
    assert_eq!(home.state("light.bed_light"), "off");
    home.refused("ha-ctl do 'Licht aus' --language de", 5).says("Mehrere Geräte");
    home.refused("ha-ctl do 'ist Bed Light an' --language de", 0).prints("Nein.");
    home.refused("ha-ctl do 'schalte Bed Light nicht ein' --language de", 5).says("nicht verstanden");
    home.call("cover.close_cover", json!({"entity_id": "cover.garage_door"}));
    eventually("the garage is closed", || home.state("cover.garage_door") == "closed");
    home.refused("ha-ctl do 'öffne Garage Door' --language de", 3);
}

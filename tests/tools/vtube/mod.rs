//! `vtube-ctl`, against a stand-in.

pub mod studio;

use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use studio::{Quirk, Studio, TOKEN};

use crate::support::Home;

const TOKENS: &str = ".config/homeai/vtube-tokens.json";

fn stranger() -> (Home, Studio) {
    let (mut home, studio) = (Home::for_lab(), Studio::start());
    home.set("HOMEAI_VTUBE_URL", &studio.url);
    (home, studio)
}

fn admitted() -> (Home, Studio) {
    let (home, studio) = stranger();
    home.ok("vtube-ctl auth");
    let states = json!({
        "happy": "id-smile", "sad": "tears.exp3.json", "hello": "wave", "busy": "id-props", "lost": "id-gone",
        "hat": "", "idle": null,
    });
    home.write("homeai-data/characters/default.json", &json!({"live2d_expressions": states}).to_string());
    (home, studio)
}

#[test]
fn the_token_is_asked_for_once_kept_private_and_never_shown() {
    let (home, studio) = stranger();
    home.run("vtube-ctl hotkeys").exits(6).says("vtube-ctl auth");
    home.run("vtube-ctl status").exits(6).prints("1.32.0").prints("not granted");
    assert!(studio.heard("AuthenticationToken").is_empty());

    let mut ran = vec![home.ok("vtube-ctl auth --json").says("click Allow"), home.ok("vtube-ctl auth").prints("works")];
    assert_eq!(studio.heard("AuthenticationToken").len(), 1);
    assert_eq!(home.path(TOKENS).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    ran.push(home.ok("vtube-ctl status --json").prints(r#""model":"Akari""#));
    studio.world().quirk = Some(("Authentication", Quirk::Error(100)));
    ran.push(home.run("vtube-ctl hotkeys").exits(6).says("[redacted]"));
    home.write(TOKENS, &json!(TOKEN).to_string());
    ran.push(home.run("vtube-ctl hotkeys").exits(1).says("delete it"));
    assert!(!format!("{ran:?}").contains(TOKEN));
}

#[test]
fn a_token_goes_only_to_the_address_that_granted_it() {
    let ((mut home, _), other) = (admitted(), Studio::start());
    home.set("HOMEAI_VTUBE_URL", &other.url).run("vtube-ctl hotkeys").exits(6).says("no token");
    assert!(other.heard("Authentication").is_empty());
}

#[test]
fn a_revoked_token_is_a_failure_that_auth_mends() {
    let (home, studio) = admitted();
    studio.world().token = None;
    home.run("vtube-ctl trigger Wave").exits(6).says("revoked").says("vtube-ctl auth");
    assert!(studio.heard("HotkeyTrigger").is_empty());
    home.ok("vtube-ctl auth");
    home.ok("vtube-ctl trigger Wave");
}

#[test]
fn without_the_click_nothing_is_stored() {
    let (home, studio) = stranger();
    for (quirk, timeout, code, words) in [
        (Quirk::Silence, "0.1", 1, "nobody clicked"),
        (Quirk::Error(50), "1m", 6, "error 50"),
        (Quirk::Error(51), "1m", 1, "question that is open"),
    ] {
        studio.world().quirk = Some(("AuthenticationToken", quirk));
        home.run(&format!("vtube-ctl auth --timeout {timeout}")).exits(code).says(words);
    }
    assert!(!home.path(TOKENS).exists());
}

#[test]
fn an_expression_set_twice_stays_on_and_the_others_go_off() {
    let (home, studio) = admitted();
    let set = |words: &str| home.ok(&format!("vtube-ctl expression {words}")).stdout;
    assert_eq!(set("happy"), "smile\tchanged\tsmile\n");
    assert_eq!(set("Happy"), "smile\tunchanged\tsmile\n");
    assert_eq!(set("hat --keep"), "hat\tchanged\tsmile, hat\n");
    assert_eq!(set("hat --off"), "hat\tchanged\tsmile\n");
    assert_eq!(set("sad --fade 0"), "tears\tchanged\ttears\n");
    assert_eq!(studio.world().active, ["tears.exp3.json"]);
    assert!(studio.heard("HotkeyTrigger").is_empty());
    assert_eq!(home.ok("vtube-ctl expressions").stdout, "smile\toff\thappy\ntears\ton\tsad\nhat\toff\t\n");
}

#[test]
fn a_state_is_never_a_hotkey_that_a_repeat_would_undo() {
    let (home, studio) = admitted();
    home.run("vtube-ctl expression busy").exits(2).says("vtube-ctl trigger id-props");
    home.run("vtube-ctl expression hello --off").exits(2);
    home.run("vtube-ctl expression lost").exits(5).says("live2d_expressions");
    home.run("vtube-ctl expression idle").exits(5);
    home.run("vtube-ctl expression happy --fade 3").exits(2);
    home.ok("vtube-ctl expression hello").prints("Wave\tsent");
    assert_eq!(studio.heard("HotkeyTrigger"), [json!({"hotkeyID": "id-wave"})]);
    assert!(studio.heard("ExpressionActivation").is_empty());
}

#[test]
fn an_expression_that_does_not_show_is_not_a_success() {
    let (home, studio) = admitted();
    studio.world().quirk = Some(("ExpressionActivation", Quirk::Ignore));
    home.run("vtube-ctl expression happy --fade 0").exits(7).says("does not show");
    assert_eq!(studio.heard("ExpressionActivation").len(), 1);
}

#[test]
fn a_hotkey_goes_by_id_and_a_shared_name_triggers_nothing() {
    let (home, studio) = admitted();
    assert_eq!(home.ok("vtube-ctl hotkeys").column(0), ["Smile", "Wave", "Spin", "Spin", "Props�[2J"]);
    home.run("vtube-ctl trigger spin").exits(5).says("id-left, id-right");
    home.run("vtube-ctl trigger juggle").exits(5);
    home.ok("vtube-ctl trigger id-right");
    home.ok("vtube-ctl trigger smile").says("toggles");
    assert_eq!(studio.heard("HotkeyTrigger"), [json!({"hotkeyID": "id-right"}), json!({"hotkeyID": "id-smile"})]);
}

#[test]
fn a_trigger_is_sent_once_whatever_comes_back() {
    let (home, studio) = admitted();
    let quirks = [(Quirk::HangUp, 7), (Quirk::Text("{"), 7), (Quirk::Error(203), 1), (Quirk::Error(202), 5)];
    for (before, (quirk, code)) in quirks.into_iter().enumerate() {
        studio.world().quirk = Some(("HotkeyTrigger", quirk));
        home.run("vtube-ctl trigger wave").exits(code);
        assert_eq!(studio.heard("HotkeyTrigger").len(), before + 1);
    }
}

#[test]
fn a_value_is_resent_for_as_long_as_it_is_to_hold() {
    let (home, studio) = admitted();
    assert_eq!(home.ok("vtube-ctl params").column(0), ["MouthOpen", "FaceAngleX", "Blush"]);
    home.run("vtube-ctl param ParamAngleX 1").exits(5).says("Live2D ids");
    for bad in ["MouthOpen NaN", "MouthOpen 1e9", "MouthOpen 1 --weight 2"] {
        home.run(&format!("vtube-ctl param {bad}")).exits(2);
    }
    home.ok("vtube-ctl param faceanglex -45 --hold 0").says("from -30 to 30");
    let once = json!({"mode": "set", "parameterValues": [{"id": "FaceAngleX", "value": -45.0, "weight": 1.0}]});
    assert_eq!(studio.heard("InjectParameterData"), [once]);

    let mut holder = home.command("vtube-ctl param Blush 1 --add --hold 1m").spawn().unwrap();
    crate::support::eventually("it is resent", || studio.heard("InjectParameterData").len() > 3);
    holder.kill().and_then(|()| holder.wait()).unwrap();
    assert_eq!(studio.heard("InjectParameterData")[3]["mode"], "add");
}

#[test]
fn odd_replies_get_a_clear_error() {
    let (mut home, studio) = admitted();
    let odd =
        [Quirk::Text(""), Quirk::Text("[]"), Quirk::Data(json!(null)), Quirk::Data(json!({"availableHotkeys": 7}))];
    for quirk in odd {
        studio.world().quirk = Some(("HotkeysInCurrentModel", quirk));
        home.run("vtube-ctl hotkeys").exits(6).says("does not answer like VTube Studio");
    }
    studio.world().quirk = Some(("APIState", Quirk::Error(1)));
    home.run("vtube-ctl status").exits(6).says("Allow Plugin API access");
    studio.world().has_no_model = true;
    home.run("vtube-ctl expression happy").exits(1).says("no model is loaded");
    let house = home.tap.url();
    home.set("HOMEAI_VTUBE_URL", &house).run("vtube-ctl status").exits(6).says("does not answer like");
}

#[test]
fn the_doctor_checks_the_token() {
    let (home, studio) = admitted();
    home.run("homeai doctor").prints("ok\tvtube studio");
    studio.world().token = None;
    home.run("homeai doctor").exits(1).prints("fault\tvtube studio\tVTube Studio has revoked the token");
}

use serde_json::json;

use kit::Kind;

use crate::TOOLS;
use routines::Step;

#[test]
fn steps_become_commands_and_their_text_stays_text() {
    for (step, shown) in [
        (json!({"type": "ha", "cmd": "off \"All Lights\""}), "ha-ctl off 'All Lights'"),
        (json!({"type": "ha", "cmd": "ha-ctl set Bob's color=#ff0000"}), "ha-ctl set \"Bob's\" 'color=#ff0000'"),
        (json!({"type": "ha", "cmd": "say $(id) && x"}), "ha-ctl say '$(id)' '&&' x"),
        (json!({"type": "command", "cmd": "homeai music pause"}), "music-ctl pause"),
        (json!({"type": "tts", "text": "--force"}), "ha-ctl say -- --force"),
        (json!({"type": "Delay", "seconds": "2.5", "comment": "x"}), "wait 2.5 s"),
    ] {
        assert_eq!(Step::read(&step, TOOLS).unwrap().shown(), shown);
    }
}

#[test]
fn a_bad_step_names_its_field() {
    for (step, cause) in [
        (json!("off porch"), "expected an object"),
        (json!({"cmd": "off porch"}), "`type` is missing"),
        (json!({"type": "shell", "cmd": "id"}), "`type`"),
        (json!({"type": "delay", "seconds": -1}), "`seconds`"),
        (json!({"type": "delay", "seconds": 1, "minutes": 5}), "`minutes`"),
        (json!({"type": "tts", "text": "hi", "palyer": "kitchen"}), "`player`"),
        (json!({"type": "ha", "cmd": "off porch", "continue_on_eror": true}), "`continue_on_eror`"),
        (json!({"type": "ha", "cmd": "off porch", "seconds": 5}), "`seconds`"),
        (json!({"type": "scene", "target": 3}), "`target`"),
        (json!({"type": "ha", "cmd": "off \"porch"}), "`cmd`"),
        (json!({"type": "ha", "cmd": "of porch"}), "`cmd`"),
        (json!({"type": "ha", "cmd": "unlock door --force"}), "--force"),
        (json!({"type": "ha", "cmd": "config init"}), "`cmd`"),
        (json!({"type": "ha", "cmd": "watch"}), "`cmd`"),
        (json!({"type": "command", "cmd": "rm -r x"}), "`cmd`"),
    ] {
        let error = Step::read(&step, TOOLS).err().unwrap();
        assert!(error.kind == Kind::Usage && error.message.contains(cause), "{step}: {error}");
    }
}

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::{HOMEAI, Scratch, run};

#[test]
fn the_tour_shows_results_a_refusal_and_a_jam() {
    Scratch::new()
        .homeai(&["demo"])
        .exits(0)
        .prints("light.bed_light")
        .says("script.good_morning -> script.leave_for_work -> cover.garage_door")
        .says("jammed");
}

#[test]
fn the_tour_as_json_is_one_value() {
    let runs = Scratch::new().homeai(&["demo", "--json"]).exits(0).json();
    let statuses: Vec<_> = runs.as_array().unwrap().iter().map(|run| run["status"].clone()).collect();
    assert_eq!(statuses, [0, 5, 0, 3, 1]);
}

#[test]
fn one_house_serves_every_name_of_the_binary() {
    let script = "ha-ctl on porch >/dev/null && homeai ha list light --state on && moltbot-ha test";
    Scratch::new().homeai(&["demo", "--", "sh", "-c", script]).exits(0).prints("light.porch").prints("Connected");
}

#[test]
fn it_ends_as_the_command_does_and_adds_nothing() {
    let scratch = Scratch::new();
    let ran = scratch.homeai(&["demo", "--", "sh", "-c", "echo \"$@\"; exit 42", "sh", "--json", "--"]).exits(42);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("--json --\n", ""));
    scratch.homeai(&["demo", "--", "sh", "-c", "kill -KILL $$"]).exits(128 + 9);
    scratch.homeai(&["demo", "--", "no-such-program"]).exits(1).says("cannot run no-such-program");
}

#[test]
fn the_users_own_settings_and_data_are_out_of_reach() {
    let scratch = Scratch::new();
    scratch.write(".config/homeai/config.toml", "not settings", 0o600);
    let names = "HA_URL HA_TOKEN HASS_TOKEN HA_CTL_CONFIG HOMEAI_DATA_DIR N8N_URL GITEA_TOKEN GAZE_URL OLLAMA_HOST \
                 ANTHROPIC_API_KEY OPENAI_BASE_URL XDG_CONFIG_HOME BASH_ENV ZDOTDIR";
    let mut demo = scratch.command(HOMEAI, &["demo", "--", "sh", "-c", "ha-ctl on porch && env"]);
    demo.envs(names.split(' ').map(|name| (name, scratch.path("private")))).env("UNRELATED", "kept");
    let ran = run(&mut demo).exits(0).prints("HA_URL=http://127.0.0.1:").prints("UNRELATED=kept");
    assert!(!ran.stdout.contains(scratch.path("private").to_str().unwrap()), "{ran:#?}");
    assert_eq!(scratch.files(), [".config/homeai/config.toml"]);
}

#[test]
fn a_signal_ends_the_command_and_the_scratch_home_is_removed() {
    for signal in [Signal::INT, Signal::TERM] {
        let scratch = Scratch::new();
        let mut demo = scratch.command(HOMEAI, &["demo", "--", "sh", "-c", "echo ready; exec sleep 60"]);
        let mut demo = demo.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        BufReader::new(demo.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        assert_eq!(fs::read_dir(&scratch.root).unwrap().count(), 1);
        kill_process(Pid::from_child(&demo), signal).unwrap();
        assert_eq!(demo.wait().unwrap().code(), Some(128 + signal.as_raw()));
        assert_eq!(fs::read_dir(&scratch.root).unwrap().count(), 0);
    }
}

#[test]
fn the_shell_has_the_tools() {
    let scratch = Scratch::new();
    scratch.write("typed", "ha-ctl find 'reading light'\nexit 9\n", 0o600);
    let typed = fs::File::open(scratch.path("typed")).unwrap();
    run(scratch.command(HOMEAI, &["demo", "--shell"]).stdin(typed)).exits(9).prints("light.bed_light");
}

#[test]
fn a_house_file_replaces_the_built_in_house() {
    let scratch = Scratch::new();
    let house = r#"{"areas": [], "entities": [{"entity_id": "light.attic", "name": "Attic Bulb"}]}"#;
    scratch.write("house.json", &format!("\u{feff}{house}\r\n"), 0o600);
    scratch.write("broken.json", &house[1..], 0o600);
    let list = |file| scratch.homeai(&["demo", "--house", file, "--", "ha-ctl", "list", "light", "--json"]);
    let lights = list("house.json").exits(0).prints("light.attic").json();
    assert_eq!(lights.as_array().unwrap().len(), 1);
    list("broken.json").exits(2).says("broken.json");
    list("missing.json").exits(2).says("missing.json");
    scratch.homeai(&["demo", "--house", "house.json"]).exits(2).says("--shell");
}

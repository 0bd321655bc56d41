use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use demo_house::{House, Server};

use crate::{HOMEAI, Scratch, run};

const SETTINGS: &str = ".config/homeai/config.toml";

/// A set-up that is in order until a test breaks it.
struct Patient {
    scratch: Scratch,
    server: Server,
}

impl Patient {
    fn new() -> Self {
        let patient = Self { scratch: Scratch::new(), server: Server::start(House::built_in()).unwrap() };
        patient.set("", 0o600);
        fs::create_dir(patient.scratch.path("bin")).unwrap();
        for name in tools::TOOLS.iter().flat_map(|tool| tool.names()).chain(["homeai"]) {
            symlink(HOMEAI, patient.scratch.path("bin").join(name)).unwrap();
        }
        patient
    }

    fn set(&self, more: &str, mode: u32) {
        let (url, token) = (self.server.url(), self.server.admin_token());
        self.scratch.write(SETTINGS, &format!("[server]\nurl = '{url}'\ntoken = '{token}'\n{more}"), mode);
    }

    fn doctor(&self) -> Command {
        let mut doctor = self.scratch.command(HOMEAI, &["doctor", "--json"]);
        doctor.env("PATH", self.scratch.search_path(&["first", "bin"]));
        doctor
    }
}

/// Expects the exit status, and one finding, with a remedy, that holds all of `words`.
#[track_caller]
fn finds(doctor: &mut Command, status: i32, words: &[&str]) {
    let checks = run(doctor).exits(status).json();
    let is_finding = |check: &&serde_json::Value| check["status"] == "fault" || check["status"] == "warning";
    let findings: Vec<_> = checks.as_array().unwrap().iter().filter(is_finding).collect();
    assert!(findings.len() == 1 && findings[0]["remedy"].is_string(), "{checks:#}");
    assert!(words.iter().all(|word| findings[0].to_string().contains(word)), "{checks:#}");
}

#[test]
fn a_good_set_up_passes_and_is_left_as_it_was() {
    let patient = Patient::new();
    patient.set("[safety]\nblocked_entities = ['switch.main_*']\ntrusted_services = ['light.turn_on']", 0o600);
    let before = patient.scratch.files();
    let ran = run(&mut patient.doctor()).exits(0);
    assert!(ran.json().as_array().unwrap().iter().all(|check| check["status"] == "ok"), "{ran:#?}");
    assert!(!ran.stdout.contains(patient.server.admin_token()));
    assert_eq!(patient.scratch.files(), before);
}

#[test]
fn faults_in_the_settings() {
    let patient = Patient::new();
    for (more, mode, status, words) in [
        ("[saftey]", 0o600, 1, ["settings", "saftey"]),
        ("[safety]\nlevel = 9", 0o600, 1, ["settings", "level"]),
        ("[safety]\nlevel = 0", 0o600, 0, ["warning", "without confirmation"]),
        ("", 0o644, 1, ["read the token", "chmod 600"]),
        ("[safety]\nblocked_entities = ['lock.frnt_door']", 0o600, 1, ["matches nothing", "lock.front_door"]),
        ("[safety]\nallowed_entities = ['light.*', 'pool.*']", 0o600, 0, ["warning", "pool.*"]),
        ("[logging]\npath = '~/bin'", 0o600, 1, ["action log", "is a directory"]),
    ] {
        patient.set(more, mode);
        finds(&mut patient.doctor(), status, &words);
    }
    patient.scratch.write(SETTINGS, "", 0o644);
    finds(&mut patient.doctor(), 1, &["address", "ha-ctl config init"]);
}

#[test]
fn faults_with_the_server() {
    let patient = Patient::new();
    finds(patient.doctor().env("HA_TOKEN", "wrong"), 1, &["home assistant", "token"]);
    finds(patient.doctor().env("HA_TOKEN", patient.server.user_token()), 0, &["not an admin"]);
    // Held open, so that no other test's server can take the port.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    patient.set("timeout = 0.1", 0o600);
    finds(patient.doctor().env("HA_URL", &url), 1, &["home assistant", &url]);
}

#[test]
fn a_data_folder_that_cannot_be_made() {
    let patient = Patient::new();
    patient.set("[logging]\nenabled = false", 0o600);
    finds(patient.doctor().env("HOMEAI_DATA_DIR", format!("~/{SETTINGS}/data")), 1, &["data folder", "cannot write"]);
}

#[test]
fn faults_on_the_path() {
    let patient = Patient::new();
    let scratch = &patient.scratch;
    let ha_ctl = scratch.path("bin/ha-ctl");
    scratch.write("first/ha-ctl", "#!/bin/sh", 0o755);
    finds(&mut patient.doctor(), 1, &["first/ha-ctl", "is not homeai"]);

    fs::remove_dir_all(scratch.path("first")).unwrap();
    fs::remove_file(&ha_ctl).unwrap();
    finds(&mut patient.doctor(), 0, &["not on PATH: ha-ctl"]);

    symlink("../libexec/homeai/ha-ctl", &ha_ctl).unwrap();
    finds(&mut patient.doctor(), 1, &["missing", "homeai install"]);

    scratch.write("libexec/homeai/ha-ctl", "", 0o755);
    finds(&mut patient.doctor(), 1, &["earlier version"]);

    fs::hard_link(scratch.path("libexec/homeai/ha-ctl"), scratch.path("libexec/homeai/homeai")).unwrap();
    finds(&mut patient.doctor(), 0, &["another build"]);
}

#[test]
fn a_bad_key_in_any_table_is_a_fault() {
    let patient = Patient::new();
    let tables = "speech calendar memory models monitor ollama n8n gitea gaze vtube policy mcp skills hooks \
                  agent anthropic openai bridge slack daemon";
    for table in tables.split(' ') {
        patient.set(&format!("[{table}]\ncolour = 1"), 0o600);
        finds(&mut patient.doctor(), 1, &[table, "colour"]);
    }
}

#[test]
fn any_key_that_others_can_read_is_a_fault() {
    let patient = Patient::new();
    for key in ["gaze.api_key", "slack.bot_token", "slack.app_token", "bridge.openclaw_token"] {
        patient.scratch.write(SETTINGS, &format!("{key} = 'k'"), 0o644);
        let ran =
            run(patient.doctor().env("HA_URL", patient.server.url()).env("HA_TOKEN", patient.server.admin_token()));
        assert!(ran.exits(1).stdout.contains("other users can read"), "{key}");
    }
}

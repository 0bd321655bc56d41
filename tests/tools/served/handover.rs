//! Which commands the daemon takes, and that they do what they would do in their own process.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::Home;

#[test]
fn reads_and_writes_go_over_the_mirrors_connection() {
    let home = Home::new();
    home.turn("off", &["light.porch"]);
    let _daemon = home.serve();
    home.tap.take();
    home.ok("ha-ctl toggle 'porch light'").prints("changed");
    assert_eq!(home.ok("ha-ctl state light.porch").json()["state"], "on");
    home.run("ha-ctl unlock 'front door'").exits(3);
    home.run("ha-ctl state light.nowhere").exits(5);
    let traffic = home.tap.take();
    assert_eq!((traffic.connections, traffic.writes.len(), home.commands_served()), (0, 1, 4));

    let status = home.ok("homeai daemon status").prints("4 commands").prints("entities, built");
    status.prints(env!("CARGO_PKG_VERSION"));
    home.run("homeai doctor").prints("serves commands from its mirror");
}

#[test]
fn output_and_exit_code_are_those_of_a_process_of_its_own() {
    let mut home = Home::new();
    home.set("OPENCLAW_SHELL", "exec");
    let _daemon = home.serve();
    for line in [
        "ha-ctl list light",
        "ha-ctl list lock --json",
        "ha-ctl state lamp",
        "ha-ctl on script.leave_for_work --dry-run",
        "ha-ctl unlock 'front door' --json",
        "ha-ctl off nothing_like_it",
        "memory-ctl list",
    ] {
        let before = home.commands_served();
        let own = home.command(line).env("HOMEAI_DIRECT", "1").output().unwrap();
        assert_eq!(home.commands_served(), before);
        assert_eq!(home.command(line).output().unwrap(), own, "{line}");
        assert_eq!(home.commands_served(), before + 1);
    }
}

#[test]
fn a_command_has_the_clients_variables_files_and_folder() {
    let mut home = Home::new();
    home.configure("[policy.agents.kids]\ndeny = ['ha-ctl list']\n[logging]\npath = 'here.log'");
    let _daemon = home.serve();
    home.write("work/lines.jsonl", "{\"content\": \"The bins go out on Monday\"}\n");
    let in_work = |line| home.command(line).current_dir(home.path("work")).output().unwrap().status.code();
    assert_eq!(in_work("memory-ctl import lines.jsonl"), Some(0));
    assert_eq!(in_work("memory-ctl import missing.jsonl"), Some(5));
    assert_eq!(in_work("ha-ctl toggle light.porch"), Some(0));
    assert!(home.read("work/here.log").contains("light.porch"));

    let mut import = home
        .command("memory-ctl import -")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    writeln!(import.stdin.take().unwrap(), "{}", json!({"content": "The key is under the pot"})).unwrap();
    assert!(import.wait().unwrap().success());
    home.ok("memory-ctl list").prints("bins").prints("under the pot");
    home.set("HOMEAI_AGENT", "kids").run("ha-ctl list").exits(4);
    assert_eq!(home.commands_served(), 5);
}

#[test]
fn another_token_address_or_data_folder_is_not_served_and_doctor_says_why() {
    let home = Home::new();
    let _daemon = home.serve();
    let other_address = home.tap.url().replace("127.0.0.1", "localhost");
    for (name, value, why) in [
        ("HA_TOKEN", &home.user_token, "another token"),
        ("HA_URL", &other_address, "another address"),
        ("HOMEAI_MODEL_DIR", &"models".to_owned(), "another HOMEAI_MODEL_DIR"),
        ("HOMEAI_DIRECT", &"1".to_owned(), "HOMEAI_DIRECT is set"),
        ("HOMEAI_DATA_DIR", &home.path("other").display().to_string(), "not needed until"),
    ] {
        assert!(home.command("ha-ctl list light").env(name, value).output().unwrap().status.success(), "{name}");
        let doctor = home.command("homeai doctor").env(name, value).output().unwrap();
        assert!(String::from_utf8_lossy(&doctor.stdout).contains(why), "{name}: {doctor:?}");
    }
    home.ok("skill-ctl list");
    assert_eq!(home.commands_served(), 0);
}

#[test]
fn a_token_in_the_settings_is_the_same_as_in_a_variable() {
    let mut home = Home::new();
    let (url, token) = (home.tap.url(), home.admin_token.clone());
    home.configure(&format!("[server]\nurl = '{url}/'\ntoken = '{token}'"));
    let _daemon = home.set("HA_URL", "").set("HA_TOKEN", "").serve();
    home.set("HA_URL", &url).set("HA_TOKEN", &token).ok("ha-ctl list light");
    assert_eq!(home.commands_served(), 1);
}

#[test]
fn a_daemon_of_another_build_is_never_used() {
    let home = Home::new();
    let _daemon = home.serve();
    let copy = home.path("homeai");
    // Another process makes the copy, as a file that this one has open for writing cannot be run.
    let script = r#"cp "$0" "$1" && echo >>"$1""#;
    let binary = home.command("homeai").get_program().to_owned();
    assert!(Command::new("sh").args(["-c", script]).arg(binary).arg(&copy).status().unwrap().success());
    let run = |line: &str| {
        let variables: Vec<_> =
            home.command("homeai").get_envs().map(|(k, v)| (k.to_owned(), v.unwrap().to_owned())).collect();
        Command::new(&copy).args(line.split(' ')).env_clear().envs(variables).output().unwrap()
    };
    assert!(run("ha list light").status.success());
    assert!(String::from_utf8_lossy(&run("daemon status").stdout).contains("another build"));
    assert_eq!(home.commands_served(), 0);
}

#[test]
fn only_the_daemons_user_can_open_its_socket() {
    let home = Home::new();
    let _daemon = home.serve();
    let socket = home.path("homeai-data/.daemon.sock");
    assert_eq!(socket.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    // Only root can stand in for another user, or give the socket to one.
    if rustix::process::geteuid().is_root() {
        for folder in ["", "homeai-data"] {
            std::fs::set_permissions(home.path(folder), PermissionsExt::from_mode(0o755)).unwrap();
        }
        let _ = home.command("ha-ctl list light").uid(65534).gid(65534).output();
        std::os::unix::fs::chown(&socket, Some(65534), None).unwrap();
        home.ok("ha-ctl list light");
        home.ok("homeai daemon status").prints("belongs to another user");
        std::os::unix::fs::chown(&socket, Some(0), None).unwrap();
    }
    assert_eq!(home.commands_served(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_data_folder_with_a_long_path_is_served() {
    let mut home = Home::new();
    let folder = home.path(&"long".repeat(40)).display().to_string();
    let _daemon = home.set("HOMEAI_DATA_DIR", &folder).serve();
    home.ok("ha-ctl list light");
    assert_eq!(home.commands_served(), 1);
}

#[test]
fn the_mcp_server_hands_its_calls_to_the_daemon() {
    let home = Home::new();
    let _daemon = home.serve();
    home.tap.take();
    let mut server = home.command("homeai mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let hello =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "0"}});
    let call = json!({"name": "ha_unlock", "arguments": {"target": ["front door"]}});
    let mut input = server.stdin.take().unwrap();
    for (id, method, params) in [(1, "initialize", hello), (2, "tools/call", call)] {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).unwrap();
    }
    let answer =
        std::io::BufRead::lines(std::io::BufReader::new(server.stdout.take().unwrap())).nth(1).unwrap().unwrap();
    assert!(answer.contains("cannot ask the user"), "{answer}");
    drop(input);
    server.wait().unwrap();
    assert_eq!((home.commands_served(), home.tap.take().connections), (1, 0));
}

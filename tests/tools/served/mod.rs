//! Commands that the daemon serves. `HOMEAI_TEST_SERVED=1` also runs the other tools' tests through a daemon.

mod daemon_faults;
mod exactness;
mod handover;
mod server_faults;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::support::Home;

/// Starts a command, with pipes for its output.
fn spawn(home: &Home, line: &str) -> Child {
    home.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Starts `ha-ctl watch`, and waits until it watches.
fn watch(home: &Home, arguments: &str) -> Child {
    let (mut child, mut line) = (spawn(home, &format!("ha-ctl watch {arguments}")), String::new());
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.contains("watching"), "{line}");
    child
}

fn is_connected(home: &Home) -> bool {
    home.daemon_status()["mirror"]["connected"] == true
}

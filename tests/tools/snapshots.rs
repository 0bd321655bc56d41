//! Whole outputs: stdout, stderr and the exit code of the main tables, help pages and errors.
//!
//! After a change that is meant, run the tests with `INSTA_UPDATE=always` and review the difference.

use std::fmt::Write;

use command::{Context, Parsed};
use demo_house::House;
use kit::clock::Clock;
use kit::env::Env;
use output::Form;

use crate::support::Home;

/// A home whose house no other test changes, also in the live suite.
fn home() -> Home {
    Home::with_house(House::for_tests())
}

/// One command as it appears in a snapshot.
fn section(line: &str, stdout: &str, stderr: &str, code: i32) -> String {
    let mut text = format!("$ {line}\n{stdout}");
    if !stderr.is_empty() {
        write!(text, "--- stderr\n{stderr}").unwrap();
    }
    text + &format!("--- exit {code}\n\n")
}

/// Runs each line as a process, with its output in pipes.
fn piped(home: &Home, lines: &[&str]) -> String {
    let run = |line: &&str| {
        let finished = home.run(line);
        section(line, &finished.stdout, &finished.stderr, finished.code)
    };
    lines.iter().map(run).collect::<String>().replace(&home.tap.url(), "http://HOUSE")
}

/// Runs each line in this process, where the clock can stand still. It is Monday 1 March 2027, 09:00 in Berlin.
fn at_fixed_time(home: &Home, form: Form, lines: &[&str]) -> String {
    let env = Env::at(home.path("")).with("HA_URL", &home.tap.url()).with("HA_TOKEN", &home.admin_token);
    let env = env.with("HOMEAI_AUTOSTART", "0").with_clock(Clock::Fixed("2027-03-01T08:00:00Z".parse().unwrap()));
    let run = |line: &&str| {
        let Ok(Parsed::Run(invocation)) = tools::TOOLS.parse(&shlex::split(line).unwrap()) else { panic!("{line}") };
        let response = invocation.run(&mut Context::unattended(env.clone(), tools::TOOLS));
        let (mut rendered, error) = match response.value {
            Ok(report) => (output::render(&*report, form, None).unwrap(), report.failure()),
            Err(error) => (output::Rendered::default(), Some(error)),
        };
        rendered.notes.extend(response.metadata.notes);
        let stderr = output::render_remarks(&rendered.notes, error.as_ref(), form);
        section(line, &rendered.text, &stderr, error.map_or(0, |error| error.kind.exit_code().into()))
    };
    lines.iter().map(run).collect()
}

#[test]
fn help_of_homeai() {
    insta::assert_snapshot!(piped(&home(), &["homeai --help", "homeai daemon --help", "homeai demo --help"]));
}

#[test]
fn help_of_tools() {
    let lines = ["ha-ctl --help", "ha-ctl on --help", "routine-ctl create-routine --help", "schedule-ctl add --help"];
    insta::assert_snapshot!(piped(&home(), &lines));
}

#[test]
fn errors() {
    let mut home = home();
    home.configure("[safety]\nblocked_entities = ['light.porch']");
    let lines = [
        "ha-ctl lsit",
        "ha-ctl on",
        "ha-ctl list lihgt",
        "ha-ctl list lock --state lokced",
        "ha-ctl off 'the lamp'",
        "ha-ctl off 'the lamp' --json",
        "ha-ctl unlock 'front door'",
        "ha-ctl unlock 'front door' --json",
        "ha-ctl on light.porch",
        "routine-ctl run bedtime",
        "routine-ctl create-routine bedtime --steps '[{\"type\": \"dealy\"}]'",
        "schedule-ctl add --every 1h -- rm -r x",
    ];
    let refused = piped(&home, &lines);
    insta::assert_snapshot!(refused + &piped(home.set("HA_TOKEN", "wrong"), &["ha-ctl list"]));
}

const TABLES: &[&str] = &[
    "ha-ctl areas",
    "ha-ctl list lock",
    "ha-ctl find 'bedroom lights'",
    "ha-ctl on 'bed light' brightness_pct=40",
    "ha-ctl on script.good_morning --dry-run --force",
    "routine-ctl list-scenes",
    "music-ctl players",
];

#[test]
fn tables_in_a_pipe() {
    insta::assert_snapshot!(piped(&home(), TABLES));
}

/// `setsid` hides the terminal that the tests were started from, whose width would count otherwise.
#[cfg(target_os = "linux")]
#[test]
fn tables_on_a_terminal() {
    use std::fs::File;
    use std::io::Read;
    use std::process::{Command, Stdio};

    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    use rustix::termios::{Winsize, tcsetwinsize};

    let home = home();
    let run = |line: &&str| {
        let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
        tcsetwinsize(&screen, Winsize { ws_row: 40, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let path = ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
        let inner = home.command(&format!("homeai {line}"));
        let child = Command::new("/usr/bin/setsid")
            .arg(inner.get_program())
            .args(inner.get_args())
            .env_clear()
            .envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .env("NO_COLOR", "1")
            .stdin(Stdio::null())
            .stdout(File::options().write(true).open(path).unwrap())
            .stderr(Stdio::piped())
            .spawn();
        let mut stdout = Vec::new();
        // A terminal reports an error, not the end of the file, once the program has closed its side.
        let _ = File::from(screen).read_to_end(&mut stdout);
        let output = child.unwrap().wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace('\r', "");
        section(line, &text(&stdout), &text(&output.stderr), output.status.code().unwrap())
    };
    insta::assert_snapshot!(TABLES.iter().map(run).collect::<String>());
}

#[test]
fn times() {
    let home = home();
    home.configure("timezone = 'Europe/Berlin'");
    let job = r#"{"id": "j1", "name": "Night", "when": {"kind": "cron", "expression": "0 23 * * *"},
        "tz": "Europe/Berlin", "command": ["ha-ctl", "off", "porch"]}"#;
    home.write("homeai-data/jobs.json", &format!(r#"{{"jobs": [{job}]}}"#));
    home.write("homeai-data/reminders.json", r#"[{"id": "r1", "message": "Tea", "due_at": "2027-03-02T16:30:00Z"}]"#);
    let lines = [
        "calendar-ctl when 'friday 6pm'",
        "calendar-ctl when 'every weekday at 7:30am'",
        "calendar-ctl when 'the day after never'",
        "calendar-ctl snooze Tea --for 5m",
        "calendar-ctl reminders",
        "schedule-ctl list",
        "schedule-ctl pause --until wednesday",
        "schedule-ctl show Night",
    ];
    let written = at_fixed_time(&home, Form::Pipe, &lines);
    insta::assert_snapshot!(written + &at_fixed_time(&home, Form::Words, &["calendar-ctl reminders"]));
}

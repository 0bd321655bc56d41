use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::Value;

use super::{listening_home, next_text};
use crate::support::{Home, eventually};

#[test]
fn adding_a_reminder_starts_one_daemon() {
    let (mut home, heard) = listening_home();
    home.run("homeai daemon status").exits(1);
    home.set("HOMEAI_AUTOSTART", "").ok("calendar-ctl remind Tea --at 'in 1 second'");
    assert!(next_text(&heard).ends_with(": Tea"));
    home.run("homeai daemon").exits(1).says("running already");
    home.ok("homeai daemon stop").prints("Stopped");
    home.run("homeai daemon status").exits(1);
}

#[test]
fn the_demos_daemon_ends_with_the_demo() {
    let home = Home::new();
    let script =
        "calendar-ctl remind x --at \"in 1 hour\" >&2; until homeai daemon status | grep process; do sleep 0.01; done";
    let status = home.ok(&format!("homeai demo -- sh -c '{script}'")).stdout;
    let process = std::path::Path::new("/proc").join(status.split_whitespace().last().unwrap()).join("exe");
    eventually("the daemon has gone", || !process.exists());
    assert!(!home.path("homeai-data").exists());
}

#[test]
fn a_job_is_refused_if_the_running_daemon_could_not_run_it() {
    let mut home = Home::new();
    let (url, token) = (home.tap.url(), home.admin_token.clone());
    let _daemon = home.set("HA_TOKEN", "").serve();
    home.set("HA_TOKEN", &token);
    for line in ["schedule-ctl add --every 1h -- ha-ctl on porch", "calendar-ctl remind x --at 'in 1 hour'"] {
        home.run(line).exits(2).says("lacks HA_TOKEN").says("homeai daemon install");
    }
    assert!(!home.read("homeai-data/.daemon.lock").contains(&token));
    home.configure(&format!("[server]\nurl = '{url}'\ntoken = '{token}'"));
    home.ok("schedule-ctl add --every 1h -- ha-ctl on porch");
}

#[test]
#[cfg(target_os = "linux")]
fn install_saves_the_variables_and_drives_the_service_manager() {
    let mut home = Home::new();
    let (bin, unit) = (home.path("bin"), home.path(".config/systemd/user/homeai.service"));
    home.configure("# mine\n[safety]\nlevel = 3\n");
    home.set("PATH", bin.to_str().unwrap())
        .run("homeai daemon install")
        .exits(1)
        .says("saved HA_URL, HA_TOKEN")
        .says("systemctl");
    assert!(!unit.exists());

    home.write("bin/systemctl", "#!/bin/sh\necho \"$*\" >> \"$HOME/calls\"\n");
    std::fs::set_permissions(home.path("bin/systemctl"), PermissionsExt::from_mode(0o755)).unwrap();
    home.ok("homeai daemon install");
    assert_eq!(
        home.read("calls"),
        "--user daemon-reload\n--user enable homeai.service\n--user restart homeai.service\n"
    );
    assert!(!std::fs::read_to_string(&unit).unwrap().contains(&home.admin_token));
    assert!(home.read(kit::settings::OWN_FILE).contains("# mine"));
    home.set("HA_URL", "").set("HA_TOKEN", "").ok("ha-ctl test");

    home.write("Library/LaunchAgents/com.homeai.reminder-daemon.plist", "");
    home.run("homeai doctor").exits(1).prints("speak every reminder twice");
    home.ok("homeai daemon uninstall");
    assert!(!unit.exists() && home.read("calls").ends_with("--user disable --now homeai.service\n"));
}

#[test]
#[ignore = "takes a while; the live suite runs it"]
fn two_hundred_kills_lose_no_reminder_and_repeat_no_action() {
    const ROUNDS: usize = 200;
    let (home, heard) = listening_home();
    let mut random = fastrand::Rng::with_seed(1);
    for n in 0..ROUNDS {
        home.ok(&format!("calendar-ctl remind r{n} --at 'in 1 second'"));
        home.ok(&format!("schedule-ctl add --at 'in 1 second' -- ha-ctl say j{n}"));
        let _killed = home.start_daemon();
        std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
    }
    let _daemon = home.serve();
    eventually("all is done", || {
        home.ok("calendar-ctl reminders").stdout.is_empty() && !home.ok("schedule-ctl list").stdout.contains("active")
    });

    let texts: Vec<_> =
        heard.try_iter().map(|body| body["text"].as_str().unwrap().rsplit(' ').next().unwrap().to_owned()).collect();
    let (reminders, actions): (Vec<_>, Vec<_>) = texts.iter().partition(|text| text.starts_with('r'));
    assert_eq!(reminders.iter().collect::<BTreeSet<_>>().len(), ROUNDS);
    assert_eq!(actions.iter().collect::<BTreeSet<_>>().len(), actions.len());
    assert!(actions.len() > ROUNDS / 4, "{} ran", actions.len());
    let jobs: Value = serde_json::from_str(&home.read("homeai-data/jobs.json")).unwrap();
    assert_eq!(jobs["jobs"].as_array().unwrap().len(), ROUNDS);
}

use serde_json::{Value, json};

use crate::skill::home;
use crate::support::{Home, eventually};

const WRITE: &str = "ha-ctl toggle light.workbench";
const RECORD: &str = "cat >> \"$HOME/events\"";

fn write(home: &Home, name: &str, events: &str, (file, text): (&str, &str)) {
    home.write(&format!(".openclaw/hooks/{name}/HOOK.md"), &format!("---\ndescription: x\nevents: {events}\n---\n"));
    home.write(&format!(".openclaw/hooks/{name}/{file}"), text);
}

fn enable(home: &Home, name: &str, events: &str, script: &str) {
    write(home, name, events, ("run.sh", script));
    home.ok(&format!("homeai hooks enable {name}"));
}

fn lines(home: &Home, file: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(home.path(file)).unwrap_or_default();
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

#[test]
fn a_veto_stops_every_kind_of_write_but_going_private() {
    let mut home = home();
    enable(&home, "quiet", "write:before", "echo not now; exit 1");
    home.refused(WRITE, 4).says("blocked by the hook quiet: not now");
    assert_eq!(lines(&home, "homeai-data/actions.log")[0]["event"], "refused");
    home.refused(&format!("{WRITE} --dry-run"), 0);
    home.refused("memory-ctl add general 'The kettle is red'", 4);
    home.refused(&format!("schedule-ctl add --every 1h -- {WRITE}"), 4);
    assert_eq!(home.ok("schedule-ctl list --json").json(), json!([]));
    home.refused("mode-ctl public", 4);
    home.ok("mode-ctl private");

    home.write("other.toml", "[hooks.quiet]\nenabled = false\n[skills]\nworkspace = 'elsewhere'");
    home.set("HA_CTL_CONFIG", "~/other.toml").refused(WRITE, 4);
    home.set("HOMEAI_HOOK_CHAIN", "/quiet@write:before/").refused(WRITE, 4);
    home.ok("homeai hooks disable quiet");
    home.ok(WRITE);
}

#[test]
fn a_hook_that_cannot_answer_blocks_the_write() {
    let home = home();
    home.configure("[hooks.h]\nenabled = true\ntimeout = '30s'");
    home.refused(WRITE, 4).says("is missing");
    home.run("homeai hooks check").exits(1).prints("h\t\tbroken");
    home.run("homeai doctor").exits(1).prints("fault\thooks\th: its folder or HOOK.md is missing");
    for (events, script, cause) in [
        ("write:befor", "true", "no event \"write:befor\""),
        ("[write:before", "true", "does not parse"),
        ("write:before", "#!/no/such", "lacks /no/such"),
        ("write:before", "kill -9 $$", "signal"),
        ("write:before", WRITE, "while it judges one"),
    ] {
        write(&home, "h", events, ("run.sh", script));
        home.refused(WRITE, 4).says(cause);
    }
    write(&home, "h", "write:before", ("run.sh", "true"));
    home.ok("homeai hooks check");
    home.ok("homeai hooks info h").prints("timeout\t30 s");
    write(&home, "h", "write:before", ("run.sh", "sleep 60"));
    home.configure("[hooks.h]\nenabled = true\ntimeout = 0.1");
    home.refused(WRITE, 4).says("took longer than");
    home.configure("[hooks.h]\nenabled = true\nenv.HOMEAI_AGENT = ''");
    home.refused(WRITE, 4).says("cannot be set");
}

#[test]
fn hooks_hear_of_writes_and_never_of_secrets() {
    let home = home();
    enable(&home, "ear", "[write:before, write:after]", RECORD);
    home.ok("moltbot-ha toggle light.workbench");
    let [before, after] = &lines(&home, "events")[..] else { panic!("{}", home.read("events")) };
    assert_eq!((&before["event"], &before["command"]), (&json!("write:before"), &json!("ha-ctl toggle")));
    assert_eq!(before["entities"], json!(["light.workbench"]));
    assert_eq!((&after["result"]["results"][0]["outcome"], &after["exit_code"]), (&json!("changed"), &json!(0)));

    home.run("ha-ctl call lock.lock entity_id=lock.front_door code=s3cret --force --no-wait");
    home.ok("schedule-ctl add --every 1h --force -- ha-ctl call lock.lock entity_id=lock.front_door code=s3cret");
    home.ok("memory-ctl add general 'The door code is s3cret'");
    home.ok("ha-ctl notify 'The PIN is s3cret'");
    assert_eq!(lines(&home, "events").len(), 10);
    assert!(!home.read("events").contains("s3cret"), "{}", home.read("events"));
}

#[test]
fn a_veto_stops_speech_by_the_bridge() {
    let (home, (settings, heard)) = (home(), crate::support::bridge(|| 200));
    home.configure(&settings);
    enable(&home, "quiet", "write:before", "exit 1");
    home.refused("ha-ctl say Hello", 4);
    assert!(heard.try_recv().is_err());
}

#[test]
fn a_hook_that_writes_does_not_loop_and_the_logger_keeps_no_text() {
    let home = home();
    home.ok("homeai hooks enable command-logger");
    enable(&home, "echo", "write:after", "memory-ctl add general 'The kettle is red' >/dev/null; exit 3");
    home.ok(WRITE).says("the hook echo: failed");
    let log = lines(&home, "homeai-data/logs/commands.log");
    assert_eq!(log.iter().map(|line| &line["command"]).collect::<Vec<_>>(), ["ha-ctl toggle", "memory-ctl add"]);
    assert!(!home.read("homeai-data/logs/commands.log").contains("kettle"));
}

#[test]
fn changes_jobs_and_the_daemon_are_told_of() {
    let home = home().direct();
    enable(&home, "ear", "mode:change, character:change, job:run, daemon:start", RECORD);
    home.ok("character-ctl create Nova");
    for line in ["mode-ctl auto", "mode-ctl auto", "character-ctl switch Nova", "character-ctl switch Nova"] {
        home.ok(line);
    }
    home.ok("schedule-ctl add --every 1h --name look -- mode-ctl status");
    home.ok("schedule-ctl run look");
    let mut daemon = home.command("homeai daemon").stderr(std::process::Stdio::null()).spawn().unwrap();
    eventually("the daemon has started", || home.read("events").contains("daemon:start"));
    daemon.kill().unwrap();
    daemon.wait().unwrap();
    let events = lines(&home, "events");
    let names: Vec<_> = events.iter().map(|event| &event["event"]).collect();
    assert_eq!(names, ["mode:change", "character:change", "job:run", "daemon:start"]);
    assert_eq!((&events[0]["mode"], &events[0]["previous"]["mode"]), (&json!("auto"), &json!("private")));
}

#[test]
#[ignore = "needs Node 22.18, which live/run provides"]
fn a_typescript_handler_speaks_and_vetoes() {
    let home = home();
    let handler = r#"const handler: HookHandler = async (event) => {
          if (event.action === "after") event.messages.push(`saw ${event.command}`);
          if (event.command === "mode-ctl public") return { veto: "stay home" };
          if (event.command === "mode-ctl auto") await new Promise(() => {});
        };
        export default handler;"#;
    write(&home, "ts", "[write:before, write:after]", ("handler.ts", handler));
    home.ok("homeai hooks enable ts");
    home.ok(WRITE).says("the hook ts: saw ha-ctl toggle");
    home.refused("mode-ctl public", 4).says("stay home");
    home.refused("mode-ctl auto", 4).says("no result");
}

#[test]
fn a_hook_without_a_folder_can_be_disabled() {
    let home = home();
    home.configure("[hooks.gone]\nenabled = true");
    let ran = home.ok("homeai hooks disable gone");
    assert!(!ran.stdout.contains("enabled"), "{ran:?}");
    home.ok(WRITE);
}

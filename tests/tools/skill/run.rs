use serde_json::json;

use super::{MANAGED, add, home};

#[test]
fn a_script_gets_its_arguments_and_settings() {
    let home = home();
    let script = "#!/usr/bin/env sh\necho \"$2|$CITY|$WEATHER_KEY|$HOMEAI_SKILL_CONFIG\"; echo aside >&2";
    let files = [("scripts/now", script), ("scripts/fail.sh", "echo half; exit 127")];
    add(&home, &format!("{MANAGED}/weather"), "metadata: {openclaw: {primaryEnv: WEATHER_KEY}}\n", &files);
    home.configure("[skills.entries.weather]\napi_key = 'k'\nenv.CITY = 'Oslo'\nconfig.days = 3");
    home.ok("skill-ctl run weather -- now --x '$(a) b'").prints("$(a) b|Oslo|k|{\"days\":3}\n").says("aside");
    home.run("skill-ctl run weather fail").exits(1).prints("half").says("127");
    home.run("skill-ctl run weather").exits(5).says("scripts/now");
}

#[test]
fn a_script_is_held_to_its_limits() {
    let home = home();
    let files = [("slow.sh", "echo begun; sleep 60"), ("loud.sh", "yes"), ("odd", "#!/usr/bin/env no-such\n")];
    add(&home, &format!("{MANAGED}/s"), "", &files);
    home.run("skill-ctl run s slow --timeout 1s").exits(1).says("took longer than").prints("begun");
    home.run("skill-ctl run s loud").exits(1).says("more than 1 MiB");
    home.run("skill-ctl run s odd").exits(1).says("lacks no-such");
}

#[test]
fn a_skill_cannot_reach_what_its_caller_may_not() {
    let mut home = home();
    add(&home, &format!("{MANAGED}/s"), "", &[("run.sh", "ha-ctl toggle light.workbench")]);
    let policy = "[policy.agents.kids]\ndeny = ['ha-ctl']\n[skills.entries.s.env]\n";
    home.set("HOMEAI_AGENT", "kids").configure(policy);
    home.refused("skill-ctl run s", 1).says("denies");
    for name in ["HOMEAI_AGENT", "HOMEAI_MODEL", "HOMEAI_FOR_CLOUD", "HOMEAI_BY_MODEL", "HOME", "HA_CTL_CONFIG"] {
        home.configure(&format!("{policy}{name} = ''"));
        home.refused("skill-ctl run s", 2).says("cannot be set");
    }
    add(&home, &format!("{MANAGED}/s"), "metadata: {openclaw: {primaryEnv: HOMEAI_AGENT}}\n", &[]);
    home.configure("[skills.entries.s]\napi_key = 'other'");
    home.refused("skill-ctl run s", 2).says("cannot be set");
}

#[test]
fn a_python_module_is_called() {
    let home = home();
    let module = "import _helper\nasync def execute(action, params):\n    print('aside')\n    \
                  return {action: params['n'] + _helper.ONE}\nif __name__ == '__main__':\n    raise SystemExit(9)";
    add(&home, &format!("{MANAGED}/bulb"), "", &[("scripts/bulb.py", module), ("scripts/_helper.py", "ONE = 1")]);
    assert_eq!(home.ok("skill-ctl run bulb dim n=4 --json").says("aside").json(), json!({"output": {"dim": 5}}));
    home.ok(r#"skill-ctl run bulb dim '{"n": 1}'"#).prints(r#"{"dim":2}"#);
    home.run("skill-ctl run bulb dim").exits(1).says("KeyError");
    home.run("skill-ctl run bulb dim oops").exits(2);
    home.write(&format!("{MANAGED}/bulb/scripts/_helper.py"), "import no_such");
    home.run("skill-ctl run bulb dim").exits(1).says("lacks the Python module no_such");
}

#[test]
#[ignore = "needs Node 22.18, which live/run provides"]
fn typescript_tools_are_called() {
    let home = home();
    let tools = r#"import { Type } from "@sinclair/typebox";
        import type { AnyAgentTool } from "simpleclaw/plugin-sdk";
        export const tools: AnyAgentTool[] = [{
          name: "add",
          input_schema: Type.Object({ task: Type.String(), rank: Type.Optional(Type.Union([Type.Literal("low")])) }),
          handler: async (input: any) => { console.log("aside"); setInterval(() => {}, 99); return input; },
        }];"#;
    add(&home, &format!("{MANAGED}/todo"), "", &[("tools.ts", tools)]);
    assert_eq!(home.ok("skill-ctl run todo add task=12 --json").json(), json!({"output": {"task": "12"}}));
    home.ok("skill-ctl run todo").prints(r#""name":"add""#);
    home.run("skill-ctl run todo add").exits(2).says("task is missing");
    home.run("skill-ctl run todo add task=a rank=top").exits(2).says("one of low");
    home.run("skill-ctl run todo add task=a rnak=low").exits(2).says("\"rnak\"; it takes task, rank");
    home.run("skill-ctl run todo ad").exits(5).says("add");
    add(&home, &format!("{MANAGED}/db"), "", &[("tools.js", "import 'better-sqlite3'; export const tools = [];")]);
    home.run("skill-ctl run db").exits(1).says("lacks the package better-sqlite3");
}

#[test]
fn long_numbers_keep_their_digits_and_no_success_is_a_failure() {
    let home = home();
    add(&home, &format!("{MANAGED}/py"), "", &[("run.py", "def execute(action, params):\n    return params")]);
    let (long, fine) = ("12345678901234567890123", "0.12345678901234567890123");
    let ran = home.ok(&format!("skill-ctl run py go a={long} b=[{fine},1.50] c=-7 '{{\"d\":{long}}}' --json"));
    assert_eq!(ran.json()["output"], json!({"a": long, "b": [fine, 1.5], "c": -7, "d": long}));
    home.run("skill-ctl run py go success=false error=jammed").exits(1).prints("false").says("jammed");
}

#[test]
fn a_script_and_its_children_die_with_skill_ctl() {
    let home = home();
    add(
        &home,
        &format!("{MANAGED}/s"),
        "",
        &[("run.sh", "exec 3>\"$HOME/alive\"; sleep 60 & wait; echo survived >&3")],
    );
    assert!(std::process::Command::new("mkfifo").arg(home.path("alive")).status().unwrap().success());
    let mut runner = home.command("skill-ctl run s --timeout 90s").spawn().unwrap();
    // The pipe opens once the script runs, and ends when all that hold it are gone.
    let alive = std::fs::File::open(home.path("alive")).unwrap();
    runner.kill().and_then(|()| runner.wait()).unwrap();
    let reader = std::thread::spawn(|| std::io::read_to_string(alive).unwrap());
    crate::support::eventually("the script is gone", || reader.is_finished());
    assert_eq!(reader.join().unwrap(), "");
}

#[test]
fn the_case_of_a_skills_file_name_does_not_matter() {
    let home = home();
    for (name, file) in [("ferns", "Skill.md"), ("moss", "SKILL.MD")] {
        home.write(
            &format!("{MANAGED}/{name}/{file}"),
            &format!("---\nname: {name}\ndescription: Green\n---\nWater it."),
        );
        home.ok("skill-ctl list").prints(name);
        home.ok(&format!("skill-ctl describe {name}")).prints("Water it.");
    }
}

//! `homeai connect`, `disconnect` and `prepare-turn`. `live/run --openclaw` has the real OpenClaw.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::{HOMEAI, Scratch, run};

const OPENCLAW: &str = ".openclaw/openclaw.json";
const JSON5: &str = r#"// Mine.
{
  agents: {
    defaults: {
      model: { primary: "openai/big", fallbacks: ["openai/small"] }, // the good one
      utilityModel: "openai/small",
    },
  },
  /* Only these. */
  plugins: {
    allow: [
      'weather', // for the garden
    ],
  },
}
"#;

#[test]
fn settings_keep_their_comments_and_come_back_as_they_were() {
    for (runtime, file, text, added) in [
        ("openclaw", OPENCLAW, JSON5, r#"primary: "ollama/qwen3.5:35b-a3b", fallbacks: [] }, // the good one"#),
        ("claude", ".claude/settings.json", "{\r\n  \"model\": \"opus\"\r\n}\r\n", r#""HOMEAI_FOR_CLOUD": "1""#),
        (
            "claude",
            ".claude/settings.json",
            "{\n  \"env\": {\n    \"HOMEAI_AGENT\": \"kids\"\n  }\n}\n",
            r#""HOMEAI_AGENT": "kids""#,
        ),
        ("codex", ".codex/config.toml", "# Mine.\r\nmodel = 'big'\r\n", "HOMEAI_FOR_CLOUD = \"1\"\r\n"),
        (
            "codex",
            ".codex/config.toml",
            "[shell_environment_policy]\ninclude_only = ['PATH']\n",
            r#"['PATH', "HOMEAI_FOR_CLOUD", "HOMEAI_AGENT", "HOMEAI_MODEL"]"#,
        ),
        ("codex", ".codex/config.toml", "[shell_environment_policy]\ninclude_only = []\n", "include_only = []"),
        ("codex", ".codex/config.toml", "# Mine.\nmodel = 'big'\n", r#"HOMEAI_FOR_CLOUD = "1""#),
        (
            "codex",
            ".codex/config.toml",
            "[shell_environment_policy.set]\nA = 'b' # mine\n",
            r#"HOMEAI_AGENT = "codex""#,
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write(file, text, 0o600);
        let planned = scratch.homeai(&["connect", runtime, "--dry-run"]).exits(0).prints("What the model can read");
        assert_eq!((scratch.files(), scratch.read(file)), (vec![file.to_owned()], text.to_owned()));

        assert_eq!(scratch.homeai(&["connect", runtime]).exits(0).stdout, planned.stdout);
        assert!(scratch.read(file).contains(added), "{}", scratch.read(file));
        assert_eq!(scratch.homeai(&["connect", runtime, "--json"]).exits(0).json()["changes"], json!([]));

        scratch.homeai(&["disconnect", runtime]).exits(0);
        assert_eq!(scratch.read(file), text);
        assert!(scratch.files().iter().all(|left| left == file || left.starts_with("homeai-data/")));
    }
}

#[test]
fn each_cloud_model_is_replaced_or_named() {
    let scratch = Scratch::new();
    let cloud = json!({"model": "openai/big"});
    let before = json!({"agents": {
        "defaults": {"heartbeat": cloud, "compaction": cloud, "imageModel": {"primary": "google/eye"}},
        "list": [{"id": "a"}, {"id": "b", "model": "openai/big", "heartbeat": cloud}],
    }});
    scratch.write(OPENCLAW, &before.to_string(), 0o600);
    scratch.homeai(&["connect", "openclaw"]).exits(0).says("mode: agents.defaults.imageModel.primary (google/eye)\n");
    assert!(!scratch.read(OPENCLAW).contains("openai"));
    assert_eq!(scratch.homeai(&["connect", "openclaw", "--json"]).exits(0).json()["changes"], json!([]));
    scratch.homeai(&["disconnect", "openclaw"]).exits(0);
    assert_eq!(serde_json::from_str::<Value>(&scratch.read(OPENCLAW)).unwrap(), before);
}

#[test]
fn a_home_without_settings_gets_none_left_behind() {
    let scratch = Scratch::new();
    for verb in ["connect", "disconnect"] {
        for runtime in ["openclaw", "claude", "codex"] {
            scratch.homeai(&[verb, runtime]).exits(0).prints("SKILL.md");
        }
    }
    assert!(scratch.files().iter().all(|left| left.starts_with("homeai-data/")), "{:?}", scratch.files());
}

#[test]
fn what_the_user_wrote_or_changed_stays() {
    let scratch = Scratch::new();
    let skill = |name| format!(".claude/skills/{name}/SKILL.md");
    scratch.write(&skill("music"), "my own", 0o644);
    fs::create_dir(scratch.path("dotfiles")).unwrap();
    symlink(scratch.path("dotfiles"), scratch.path(".claude/skills/mode")).unwrap();
    scratch.homeai(&["connect", "claude"]).exits(0).prints("it is your own").prints("Memories can be read");
    scratch.write(&skill("memory"), "edited", 0o644);
    scratch.write(".claude/skills/gitea/notes.txt", "beside", 0o644);
    scratch.homeai(&["connect", "claude"]).exits(0).prints("you have edited it");
    scratch.write(
        ".claude/settings.json",
        &scratch.read(".claude/settings.json").replace("\"claude\"", "\"work\""),
        0o600,
    );

    scratch.homeai(&["disconnect", "claude"]).exits(0).prints("you have changed it");
    assert_eq!([scratch.read(&skill("music")), scratch.read(&skill("memory"))], ["my own", "edited"]);
    assert_eq!(scratch.read(".claude/skills/gitea/notes.txt"), "beside");
    assert_eq!(fs::read_dir(scratch.path("dotfiles")).unwrap().count(), 0);
    let settings: Value = serde_json::from_str(&scratch.read(".claude/settings.json")).unwrap();
    assert_eq!(settings, json!({"env": {"HOMEAI_AGENT": "work"}}));
}

#[test]
fn a_skill_from_an_earlier_version_is_updated() {
    let scratch = Scratch::new();
    scratch.write("skills/music/SKILL.md", "old", 0o600);
    let record = json!({"files": {scratch.path("skills/music/SKILL.md").to_str().unwrap(): "old"}});
    scratch.write("homeai-data/connections.json", &record.to_string(), 0o600);
    scratch.homeai(&["connect", "./skills/"]).exits(0).prints("update");
    assert!(scratch.read("skills/music/SKILL.md").contains("music-ctl play"));
}

#[test]
fn unfit_settings_and_mistyped_names_change_nothing() {
    for text in ["{ plugins: ", "[]", "{ plugins: { load: 3 } }", "{ plugins: { enabled: false } }"] {
        let scratch = Scratch::new();
        scratch.write(OPENCLAW, text, 0o600);
        scratch.homeai(&["connect", "openclaw"]).exits(1);
        scratch.homeai(&["connect", "opencalw"]).exits(5).says("openclaw");
        assert_eq!(scratch.read(OPENCLAW), text);
        assert!(scratch.files().iter().all(|file| file == OPENCLAW || file.ends_with(".lock")));
    }
}

#[test]
fn a_turn_is_local_by_default_and_its_conversation_is_remembered() {
    let scratch = Scratch::new();
    scratch.homeai(&["memory", "add", "personal", "User takes coffee black"]).exits(0);
    scratch.write("prompt", "How do I take my coffee?", 0o600);
    // Ollama is asked about the model. This one hangs up.
    let ollama = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = ollama.local_addr().unwrap().to_string();
    std::thread::spawn(move || ollama.incoming().for_each(drop));
    for is_new in [true, false] {
        let mut command = scratch.command(HOMEAI, &["prepare-turn", "--conversation", "../a b", "--agent", "main"]);
        command.env("OLLAMA_HOST", &address).stdin(fs::File::open(scratch.path("prompt")).unwrap());
        let turn = run(&mut command).exits(0).prints("coffee black").prints("You are Assistant").json();
        assert_eq!((&turn["destination"], &turn["is_new"]), (&json!("local"), &json!(is_new)));
        assert_eq!(turn["environment"], json!({"HOMEAI_AGENT": "main", "HOMEAI_MODEL": "ollama/qwen3.5:35b-a3b"}));
    }
}

#[test]
#[ignore = "needs the skill validator: live/run"]
fn every_skill_passes_the_public_validator() {
    let scratch = Scratch::new();
    scratch.homeai(&["connect", "./skills"]).exits(0);
    let validator = std::path::Path::new(&std::env::var("HOMEAI_LIVE_PYTHON").unwrap()).with_file_name("agentskills");
    for (name, _) in skills::bundled() {
        run(&mut scratch.command(&validator, &["validate", &format!("skills/{name}")])).exits(0).prints("Valid");
    }
}

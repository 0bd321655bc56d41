//! The policy, on the real table of commands.

use access::Caller;
use command::policy::{Pattern, Policy};
use kit::env::Env;
use kit::settings::Settings;

use crate::TOOLS;

const RULES: &str = r#"
        [policy]
        deny = ["ha-ctl unlock"]
        [policy.agents.kids]
        profile = "read-only"
        allow = ["music-ctl", "ha-ctl unlock"]
        deny = ["group:memory"]
        [policy.providers.openai]
        allow = ["group:home"]
        [policy.providers."anthropic/small"]
        profile = "minimal"
    "#;

#[test]
fn every_layer_has_to_agree_and_deny_wins() {
    let home = tempfile::tempdir().unwrap();
    kit::store::replace(&home.path().join(kit::settings::MOLTBOT_FILE), RULES.as_bytes()).unwrap();
    kit::store::replace(&home.path().join(kit::settings::OWN_FILE), b"").unwrap();
    for (agent, model, command, allowed, rule) in [
        ("", "", "ha-ctl on", true, "no rule"),
        ("", "", "ha-ctl unlock", false, "[policy] denies"),
        ("Kids", "", "ha-ctl unlock", false, "[policy] denies"),
        ("kids", "", "ha-ctl on", false, "read-only"),
        ("kids", "", "ha-ctl list", true, "read-only"),
        ("kids", "", "music-ctl play", true, "[policy.agents.kids] allows"),
        ("kids", "", "memory-ctl list", false, "denies \"group:memory\""),
        ("kids", "openai/big", "calendar-ctl today", false, "[policy.providers.openai] allows only"),
        ("", "anthropic/big", "ha-ctl list", true, "no rule"),
        ("", "anthropic/small", "ha-ctl list", false, "minimal"),
        ("", "anthropic/small", "mode-ctl private", true, "anyone"),
    ] {
        let variables = [(Caller::AGENT, agent), (Caller::MODEL, model)];
        let caller = Caller::from_variables(|name| Some(variables.iter().find(|(own, _)| *own == name)?.1));
        let policy = Policy::load(&Settings::load(Env::at(home.path())).unwrap(), &caller, TOOLS).unwrap();
        let (tool, entry) =
            TOOLS.commands().find(|(tool, it)| format!("{} {}", tool.name, it.name) == command).unwrap();
        let verdict = policy.judge(tool, entry);
        assert!(verdict.allowed == allowed && verdict.rule.contains(rule), "{agent} {model} {command}: {verdict:?}");
    }
}

#[test]
fn patterns_are_read_as_commands_are_typed() {
    let covered = |text| {
        let pattern = Pattern::parse(text, TOOLS).ok()?;
        Some(TOOLS.commands().filter(|(tool, it)| pattern.covers(tool, it)).map(|(_, it)| it.name).collect::<Vec<_>>())
    };
    assert_eq!(covered("homeai HA  todo *").unwrap(), ["todo list", "todo add", "todo done"]);
    assert_eq!(covered("moltbot-ha unlock").unwrap(), ["unlock"]);
    for typo in ["", "ha-ctl unlok", "group:hom", "hactl", "ha-ctl unlock now", "ha-ctl un*"] {
        assert_eq!(covered(typo), None, "{typo}");
    }
}

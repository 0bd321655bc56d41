//! The wording of questions and outcomes. No model writes any of it, so none can mislead the person who confirms.

use std::collections::BTreeSet;

use access::{Approval, Grant};
use kit::Error;
use kit::text::some_of;
use output::{AnyReport, Form};

use command::{Invocation, Trait};

/// What a person is asked before `invocation` runs with the grant that it needs: on a screen, and aloud.
pub(super) fn question(invocation: &Invocation, refusal: &Error, needed: &Grant) -> (String, String) {
    let (first, rest) = refusal.message.split_at(refusal.message.ceil_char_boundary(1));
    let (command, covered) = (invocation.shown(), some_of(needed.shown(), 50));
    let command = command.trim_end_matches(" --");
    let text = format!("Allow `{command}`?\n{}{rest}.\nYour answer covers: {covered}", first.to_uppercase());

    let actions: BTreeSet<_> = needed.approvals().map(aloud).collect();
    let when = if invocation.has(Trait::StoresJob) { ", on a schedule" } else { "" };
    (text, format!("Shall I {}{when}? Yes or no?", some_of(actions, 8)))
}

/// An approval in the words that follow "Shall I".
/// No domain is said: a listener would take "lock front door" for what is to happen.
fn aloud(approval: &Approval) -> String {
    let said = |name: &str| name.split_once('.').map_or(name, |(_, name)| name).replace('_', " ");
    let (subject, name) = (approval.subject.as_str(), said(&approval.subject));
    let Some(service) = approval.service.as_deref() else { return format!("change {name}") };
    let domain = hass::id::domain(subject);
    let action = match &approval.through {
        _ if service == subject => format!("run {}", subject.replace(['.', '_'], " ")),
        Some(through) => format!("use {}, which may open {name}", said(through)),
        None if service.starts_with("script.") => format!("use {}, which may open {name}", said(service)),
        None if hass::id::domain(service) != domain => format!("change {name}, which may open it"),
        // The values that follow say what is set.
        None if said(service).starts_with("set ") && approval.data.is_some() => format!("set {name}"),
        None if said(service).starts_with("alarm arm ") => {
            format!("arm {name} in {} mode", said(service).trim_start_matches("alarm arm "))
        }
        None => format!("{} {name}", said(service).replace(&format!(" {domain}"), "").trim_start_matches("alarm ")),
    };
    match values_aloud(approval) {
        values if values.is_empty() => action,
        values => format!("{action}, with {}", values.join(" and ")),
    }
}

/// The values of the call, such as `temperature 34`. A code is not said.
fn values_aloud(approval: &Approval) -> Vec<String> {
    let data: serde_json::Map<_, _> =
        approval.data.as_deref().and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
    // A scene holds values for each of its entities.
    let in_scene = data.get("entities").and_then(|entities| entities[&approval.subject].as_object());
    let data = in_scene.unwrap_or(&data);
    let said = |(name, value): (&String, &serde_json::Value)| {
        let words = format!("{name} {value}").replace(['_', '"', '{', '}', '[', ']', ':'], " ");
        words.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    data.iter().filter(|(name, _)| !hass::secrets::is_secret(name)).map(said).collect()
}

/// What a write was seen to do. Only the house's writes word that themselves; of the others, the first line does.
pub(super) fn outcome(report: &dyn AnyReport) -> String {
    let lines = report.spoken().map_or(1, |sentences| sentences.len());
    let words = output::render(report, Form::Words, None).unwrap_or_default().text;
    words.lines().take(lines).map(|line| format!("{}.", line.trim_end_matches('.'))).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_spoken_question_says_what_will_happen() {
        for (term, said) in [
            ("lock.front_door (lock.unlock)", "unlock front door"),
            ("cover.garage_door (cover.open_cover)", "open garage door"),
            ("alarm_control_panel.house (alarm_control_panel.alarm_disarm {\"code\":1})", "disarm house"),
            ("lock.front_door (script.turn_on script.let_in)", "use let in, which may open front door"),
            ("lock.front_door (script.let_in)", "use let in, which may open front door"),
            ("shell_command.reboot (shell_command.reboot)", "run shell command reboot"),
            ("climate.hvac (climate.set_temperature {\"temperature\":34})", "set hvac, with temperature 34"),
            ("the privacy mode", "change the privacy mode"),
        ] {
            let grant: access::Grant = serde_json::from_value(serde_json::json!([term])).unwrap();
            assert_eq!(super::aloud(grant.approvals().next().unwrap()), said);
        }
    }
}

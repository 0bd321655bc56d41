//! A plan in our own words, for the owner who is asked to approve it. Of what the caller wrote, only short single
//! words and numbers are repeated.

use serde_json::Value;

use super::config::each;
use super::judge::{Finding, Status};
use super::plan::Plan;
use crate::{Facts, id};

const LONGEST_VALUE: usize = 24;
const MOST_VALUES: usize = 4;
const SHORTEST_CODE: usize = 4;
/// The fields of a trigger that say when it fires.
const TRIGGER_FIELDS: [&str; 10] =
    ["trigger", "platform", "entity_id", "from", "to", "above", "below", "at", "event", "event_type"];

impl Plan {
    /// A line for each thing that has to be confirmed, those that open something first.
    pub fn describe(&self, facts: &Facts) -> Vec<String> {
        let edits: Vec<_> =
            self.calls().iter().filter_map(|call| Some((call.service.to_string(), call.changes()?))).collect();
        // An edit is told by its summary, and not by the call that carries it.
        let mut findings: Vec<_> =
            self.to_confirm().filter(|it| edits.iter().all(|(call, _)| call != it.subject())).collect();
        findings.sort_by_key(|finding| !finding.is_opening);
        let describe = |finding| line(finding, facts) + &if edits.is_empty() { values(finding) } else { String::new() };
        let mut lines: Vec<_> = findings.into_iter().map(describe).collect();
        lines.extend(edits.iter().map(|(_, changes)| format!("Edit the house: {}", words(&changes.summary))));

        let saved = edits.iter().flat_map(|(_, changes)| &changes.edits).filter_map(|edit| edit.after.clone());
        let changed = self
            .to_confirm()
            .filter(|_| edits.is_empty())
            .map(Finding::subject)
            .filter(|subject| id::domain(subject) == "automation");
        let configs = saved.chain(changed.filter_map(|automation| facts.config(automation).cloned()));
        lines.extend(configs.filter_map(|config| triggers(&config)));
        lines
    }
}

fn line(finding: &Finding, facts: &Facts) -> String {
    let name = |link: &str| match facts.state(link) {
        Some(state) => format!("{} ({link})", state.name()),
        None => link.to_owned(),
    };
    let subject = name(finding.subject());
    let mut line = match finding.action.as_deref() {
        _ if finding.status == Status::Unseen => format!("Run {subject}, which may do anything"),
        None => format!("Use {subject}, which {}", finding.reason),
        Some("*" | "restore") => format!("Move {subject}, which may open it"),
        Some(action) if finding.is_opener => format!("{} {subject}, which may open a gate or door", verb(action)),
        Some(action) => format!("{} {subject}", verb(action)),
    };
    if let [first, _, ..] = &finding.chain[..] {
        line += &format!(", through {}", name(first));
    }
    line
}

/// The values that a call is made with, as the end of a line.
fn values(finding: &Finding) -> String {
    let data = finding.approval.data.as_deref().and_then(|data| serde_json::from_str::<Value>(data).ok());
    let fields =
        data.iter().filter_map(Value::as_object).flatten().filter(|(name, _)| !crate::secrets::is_secret(name));
    let values: Vec<_> = fields.map(|(name, value)| format!("{}={}", word(name), shown(value))).collect();
    if values.is_empty() { String::new() } else { format!(", with {}", kit::text::some_of(values, MOST_VALUES)) }
}

/// Such as `Open` for `open_cover`.
fn verb(action: &str) -> String {
    let words = word(action).trim_start_matches("alarm_").replace("_cover", "").replace('_', " ");
    let (first, rest) = words.split_at(words.len().min(1));
    first.to_uppercase() + rest
}

/// When an automation runs; `None` if `config` is no automation's.
fn triggers(config: &Value) -> Option<String> {
    let describe = |trigger: &Value| {
        let fields = TRIGGER_FIELDS.iter().filter_map(|field| Some((field, trigger.get(field)?)));
        let said = fields.map(|(field, value)| match *field {
            "from" | "to" if may_be_code(value) => format!("{field} ..."),
            "from" | "to" | "above" | "below" | "at" => format!("{field} {}", shown(value)),
            _ => shown(value),
        });
        said.collect::<Vec<_>>().join(" ")
    };
    let all: Vec<_> = each(config, &["triggers", "trigger"]).iter().map(describe).collect();
    (!all.is_empty()).then(|| format!("The automation's trigger: {}", kit::text::some_of(all, 8)))
}

/// A keypad's automation waits for its code as a state, and these lines are shown to the caller too.
fn may_be_code(state: &Value) -> bool {
    state.to_string().chars().filter(char::is_ascii_digit).count() >= SHORTEST_CODE
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => word(text).to_owned(),
        Value::Array(items) => kit::text::some_of(items.iter().map(shown), MOST_VALUES),
        Value::Object(_) => "...".into(),
        other => other.to_string(),
    }
}

/// A sentence of ours without its overlong ids, which the caller may have chosen.
fn words(sentence: &str) -> String {
    let plain =
        |part: &str| part.strip_suffix(',').map_or_else(|| word(part).to_owned(), |part| format!("{},", word(part)));
    sentence.split(' ').map(plain).collect::<Vec<_>>().join(" ")
}

/// `text` if it is too short and plain to carry a message.
fn word(text: &str) -> &str {
    let longest = if id::is_normal(text) { 2 * LONGEST_VALUE } else { LONGEST_VALUE };
    let is_plain = text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "_.:".contains(c));
    if is_plain && text.len() <= longest { text } else { "..." }
}

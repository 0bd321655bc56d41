//! The runs that the server remembers, as steps in words.
//!
//! A trace holds the configuration with its secrets resolved, and the data of every call. None of that is passed on,
//! except for the values that conditions want, and those only from a file that has no secrets.

use chrono::{DateTime, Utc};
use hass::edit::{Read, with_current_keys};
use hass::guard::outline::{each, is_template, triggers};
use hass::{Facts, State, id, secrets};
use kit::secret::REDACTED;
use kit::text::{roughly, some_of};
use kit::{Kind, Result};
use serde::Serialize;
use serde_json::{Value, json};

use crate::named;
use crate::runner::Runner;

/// How a run ended, or why there was none. These are also the causes that `why-not` gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// It ran.
    Ran,
    /// It was turned off.
    Disabled,
    /// It was not loaded.
    Unavailable,
    /// No trigger fired.
    NotTriggered,
    /// A condition was false.
    Condition,
    /// Its mode allowed no further run.
    AlreadyRunning,
    /// A step failed.
    Error,
}

/// One run.
#[derive(Debug, Clone)]
pub struct Run {
    /// The server's id for it.
    pub run_id: String,
    /// When it began.
    pub at: DateTime<Utc>,
    /// How it ended.
    pub cause: Cause,
    /// What decided that, in a sentence.
    pub detail: String,
    /// Its steps, in order.
    pub steps: Vec<Step>,
    /// The entities that the deciding condition read, if the trace does not give their values.
    pub(crate) unexplained: Vec<String>,
    /// Whether the item has been changed since.
    pub(crate) is_of_old_version: bool,
}

/// One step of a run.
#[derive(Debug, Clone, Serialize)]
pub struct Step {
    /// Its place in the configuration, such as `action/0`.
    pub path: String,
    /// What happened.
    pub text: String,
    /// For a condition, whether it held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<bool>,
    /// What went wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip)]
    unexplained: Vec<String>,
}

/// The runs of an automation or script that the server still has, oldest first.
pub fn runs(facts: &Facts, runner: &Runner<'_>) -> Result<Vec<Run>> {
    facts.require_admin("reading traces")?;
    facts.complete()?;
    let Some((domain, id)) = runner.item.as_ref().and_then(|item| item.in_file()) else { return Ok(Vec::new()) };
    let (is_open, loaded) = (runner.is_free_of_secrets(facts), facts.loaded_config(&runner.state.entity_id));
    let which = json!({"domain": domain, "item_id": id});
    let mut runs = Vec::new();
    for listed in facts.query::<Vec<Value>>(Read::Traces, which.clone())?.into_iter().flatten() {
        let mut which = which.clone();
        which["run_id"] = listed["run_id"].clone();
        let Some(trace) = facts.query::<Value>(Read::Trace, which)? else { continue };
        let config = with_current_keys(&trace["config"]);
        let is_of_old_version = loaded.is_some_and(|loaded| with_current_keys(loaded) != config);
        // An earlier version may have stood in another file.
        let reader = Reader::new(facts, trace, &config, is_open && !is_of_old_version);
        runs.push(Run { is_of_old_version, ..reader.run()? });
    }
    runs.sort_by_key(|run| run.at);
    Ok(runs)
}

/// A server's message about a configuration, without that configuration's secrets.
/// Unless `is_open`, any of its values may be one.
pub(crate) fn scrubbed(message: &str, config: &Value, is_open: bool) -> String {
    fn collect(key: &str, value: &Value, is_open: bool, found: &mut Vec<String>) {
        let is_structure =
            ["action", "service", "trigger", "platform", "condition", "alias", "id", "mode"].contains(&key);
        match value {
            Value::Array(items) => items.iter().for_each(|item| collect(key, item, is_open, found)),
            Value::Object(fields) => fields.iter().for_each(|(key, value)| collect(key, value, is_open, found)),
            Value::Null | Value::Bool(_) => {}
            _ if secrets::is_secret(key) => found.push(plain(value)),
            _ if is_open || is_structure || key.contains("entit") => {}
            _ => found.extend(Some(plain(value)).filter(|text| text.len() >= 4)),
        }
    }
    let mut hidden = Vec::new();
    collect("", config, is_open, &mut hidden);
    hidden.sort_by_key(|text| std::cmp::Reverse(text.len()));
    secrets::without(message.lines().next().unwrap_or_default(), &hidden)
}

/// A value without the quotes of JSON.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" or "),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        other => other.get("isoformat").map_or_else(|| other.to_string(), plain),
    }
}

struct Reader<'a> {
    facts: &'a Facts,
    trace: &'a Value,
    config: &'a Value,
    /// Whether the configuration's values may be shown.
    is_open: bool,
}

impl<'a> Reader<'a> {
    fn new(facts: &'a Facts, trace: &'a Value, config: &'a Value, is_open: bool) -> Self {
        Self { facts, trace, config, is_open }
    }

    fn run(&self) -> Result<Run> {
        let at = self.trace["timestamp"]["start"].as_str().and_then(|time| time.parse().ok());
        let at = at.ok_or_else(|| Kind::Failed.error("Home Assistant's trace has no time"))?;
        let steps = self.steps();
        let execution = self.trace["script_execution"].as_str().unwrap_or_default();
        let trigger =
            steps.iter().find(|step| step.path.starts_with("trigger")).map_or("it was started", |step| &step.text);
        let failed = steps.iter().rev().find(|step| step.error.is_some() && step.result.is_none());
        let error = self.trace["error"].as_str().map(|error| self.scrubbed(error));
        let deciding = self.deciding_conditions(&steps);
        let reasons = || some_of(deciding.iter().map(|step| step.error.as_ref().unwrap_or(&step.text)), 4);

        let (cause, detail) = match (execution, failed) {
            _ if self.trace["not_triggered"] == true => {
                (Cause::NotTriggered, format!("{trigger}, which the trigger could not use"))
            }
            ("failed_conditions", _) => {
                (Cause::Condition, format!("{trigger}, but a condition was false: {}", reasons()))
            }
            ("failed_single" | "failed_max_runs", _) => {
                (Cause::AlreadyRunning, format!("{trigger}, but it was still running"))
            }
            (_, Some(Step { text, error: Some(error), .. })) => {
                (Cause::Error, format!("{trigger}, but \"{text}\" failed: {error}"))
            }
            ("error" | "disallowed_recursion_detected", _) => {
                (Cause::Error, format!("{trigger}, but it failed: {}", error.as_deref().unwrap_or(execution)))
            }
            ("aborted", _) if !deciding.is_empty() => {
                (Cause::Condition, format!("{trigger}, but a condition among its steps was false: {}", reasons()))
            }
            ("aborted", _) => {
                let last = steps.last().map_or("", |step| &step.text);
                (Cause::Error, format!("{trigger}, but it gave up at \"{last}\""))
            }
            _ if self.trace["state"] == "running" => (Cause::Ran, format!("{trigger}, and it is still running")),
            ("cancelled", _) => (Cause::Ran, format!("{trigger}, and it ran until it was stopped")),
            _ => (Cause::Ran, format!("{trigger}, and it ran")),
        };
        let unexplained =
            deciding.iter().filter(|_| cause == Cause::Condition).flat_map(|step| step.unexplained.clone());
        let (run_id, unexplained) = (plain(&self.trace["run_id"]), unexplained.collect());
        Ok(Run { run_id, at, cause, detail, steps, unexplained, is_of_old_version: false })
    }

    /// The innermost conditions under the outermost one that ended the run.
    fn deciding_conditions<'s>(&self, steps: &'s [Step]) -> Vec<&'s Step> {
        let last = self.trace["last_step"].as_str().unwrap_or_default();
        let is_within =
            |path: &str, outer: &str| path == outer || path.strip_prefix(outer).is_some_and(|it| it.starts_with('/'));
        let paths = self.trace["trace"].as_object().into_iter().flatten();
        let mut around = paths.filter(|(path, _)| is_within(last, path) && is_condition(self.node(path).0));
        let Some((outer, _)) = around.next() else { return Vec::new() };
        let inner: Vec<_> = steps.iter().filter(|step| is_within(&step.path, outer)).collect();
        let is_leaf =
            |step: &&Step| inner.iter().all(|other| other.path == step.path || !is_within(&other.path, &step.path));
        let leaves: Vec<_> = inner.iter().copied().filter(is_leaf).collect();
        // Under `not`, what decided is a condition that held.
        let has_false = leaves.last().is_some_and(|step| step.result == Some(false));
        leaves.into_iter().filter(|step| (step.result == Some(false)) == has_false).collect()
    }

    fn steps(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        for (path, visits) in self.trace["trace"].as_object().into_iter().flatten() {
            let Some((visit, count)) = visits.as_array().and_then(|visits| Some((visits.last()?, visits.len()))) else {
                continue;
            };
            let has_entity_steps = self.trace["trace"].get(format!("{path}/entity_id/0")).is_some();
            if !has_entity_steps {
                let mut step = self.step(path, visit);
                if count > 1 {
                    step.text += &format!(" (the last of {count} times)");
                }
                steps.push(step);
            }
        }
        steps
    }

    fn step(&self, path: &str, visit: &Value) -> Step {
        let (node, entity) = self.node(path);
        let error = visit["error"].as_str().map(|error| self.scrubbed(error));
        let mut step =
            Step { path: path.to_owned(), text: String::new(), result: None, error, unexplained: Vec::new() };
        let result = &visit["result"];
        if self.trace["not_triggered"] == true {
            step.text = self.unusable(&result["data"]);
        } else if path.starts_with("trigger") {
            step.text = self.trigger(&visit["changed_variables"]["trigger"]);
        } else if result["enabled"] == false {
            step.text = "disabled".into();
        } else if result["result"].is_boolean() || is_condition(node) {
            step.result = Some(result["result"] == true);
            self.explain_condition(&mut step, node, entity, result);
        } else if let Some(call) = result.get("params") {
            self.explain_call(&mut step, call);
        } else {
            step.text = other_step(node, result);
        }
        step
    }

    /// The part of the configuration at a path, and the entity if the path ends at one of a condition's.
    fn node(&self, path: &str) -> (&'a Value, Option<String>) {
        let (mut node, mut parts) = (self.config, path.split('/'));
        while let Some(part) = parts.next() {
            let keys: &[&str] = match part {
                "entity_id" => {
                    let all =
                        each(node, &["entity_id"]).iter().filter_map(Value::as_str).flat_map(|ids| ids.split(','));
                    let index = parts.next().and_then(|index| index.parse().ok()).unwrap_or(0);
                    return (node, all.map(str::trim).nth(index).map(str::to_lowercase));
                }
                "trigger" => {
                    return (
                        parts
                            .next()
                            .and_then(|n| Some(triggers(node).get(n.parse::<usize>().ok()?)?.1))
                            .unwrap_or(node),
                        None,
                    );
                }
                "action" => &["actions"],
                "condition" if std::ptr::eq(node, self.config) => &["conditions"],
                "condition" => &[],
                "conditions" => &["conditions", "and", "or", "not", "condition"],
                _ => &[part],
            };
            // One item may stand without its list, and a branch of `parallel` without its `sequence`.
            let by_index = part.parse::<usize>().ok().and_then(|index| node.get(index));
            node = by_index.or_else(|| keys.iter().find_map(|key| node.get(key))).unwrap_or(node);
        }
        (node, None)
    }

    fn trigger(&self, trigger: &Value) -> String {
        match (trigger["entity_id"].as_str(), trigger["to_state"].get("state"), trigger["description"].as_str()) {
            (Some(entity), Some(new), _) => {
                let shown = |state: &Value| match trigger["attribute"].as_str() {
                    Some(name) if secrets::is_secret(name) => REDACTED.to_owned(),
                    Some(name) => format!("{name} {}", self.shown(entity, &state["attributes"][name])),
                    None => self.shown(entity, state.get("state").unwrap_or(new)),
                };
                format!("{entity} went from {} to {}", shown(&trigger["from_state"]), shown(&trigger["to_state"]))
            }
            (.., Some(description)) => format!("it was triggered by {}", self.scrubbed(description)),
            _ => match trigger["platform"].as_str() {
                Some(kind) => format!("its {kind} trigger fired"),
                None => "it was run by hand".to_owned(),
            },
        }
    }

    /// What a trigger looked at, and could not compare with its threshold.
    fn unusable(&self, data: &Value) -> String {
        let Some(entity) = data["entity_id"].as_str() else { return "something changed".to_owned() };
        match (data.get("value"), data.get("unit")) {
            (Some(value), _) => format!("{entity} was {}", self.shown(entity, value)),
            (None, Some(Value::Null)) => format!("{entity} had no unit"),
            (None, Some(unit)) => format!("{entity} had the unit {}", plain(unit)),
            (None, None) => format!("{entity} had no value"),
        }
    }

    fn explain_condition(&self, step: &mut Step, node: &Value, entity: Option<String>, result: &Value) {
        let holds = step.result == Some(true);
        let wanted = |words: &str, value: Option<&Value>| match value.filter(|_| !holds && self.is_open) {
            Some(value) => {
                format!(", {words} {}", entity.as_ref().map_or_else(|| plain(value), |it| self.shown(it, value)))
            }
            None => String::new(),
        };
        if let Some((entity, state)) = entity.as_ref().zip(result.get("state")) {
            let subject =
                node["attribute"].as_str().map_or_else(|| entity.clone(), |name| format!("the {name} of {entity}"));
            let is_too_short = !holds && result.get("duration").is_some();
            step.text = [
                format!("{subject} was {}", self.shown(entity, state)),
                wanted("not", result.get("wanted_state").and(node.get("state"))),
                wanted("not above", result.get("wanted_state_above")),
                wanted("not below", result.get("wanted_state_below")),
                if is_too_short { ", but not for long enough".into() } else { String::new() },
            ]
            .concat();
        } else if let Some(now) = result.get("now_weekday") {
            step.text = format!("the day was {}{}", plain(now), wanted("not", result.get("weekday")));
        } else if let Some(now) = result.get("now_time") {
            let now: String = plain(now).chars().take(8).collect();
            let limits = [wanted("wanted after", node.get("after")), wanted("wanted before", node.get("before"))];
            step.text = format!("the time was {now}{}", limits.concat());
        } else {
            let shorthand = ["and", "or", "not"].into_iter().find(|key| node.get(key).is_some());
            let kind = shorthand.or(node["condition"].as_str().filter(|kind| !is_template(kind)));
            step.text = match kind {
                Some(kind) => format!("the {kind} condition was {holds}"),
                None if is_condition(node) => format!("the template was {holds}"),
                None => format!("its conditions were {holds}"),
            };
            let read = each(result, &["entities"]).iter().filter_map(Value::as_str).map(str::to_owned);
            step.unexplained = match entity {
                Some(entity) => vec![entity],
                None if result.get("entities").is_some() => read.collect(),
                None => named::entities(node).into_iter().collect(),
            };
        }
    }

    /// The server calls a run finished even if a target did not exist.
    fn explain_call(&self, step: &mut Step, call: &Value) {
        let entities = each(&call["target"], &["entity_id"]).iter().chain(each(&call["service_data"], &["entity_id"]));
        let mut entities: Vec<_> = entities.filter_map(|entity| id::normalise(entity.as_str()?)).collect();
        entities.dedup();
        let places =
            ["area_id", "floor_id", "label_id", "device_id"].into_iter().flat_map(|key| each(&call["target"], &[key]));
        let targets = some_of(entities.iter().cloned().chain(places.map(plain)), 6);
        step.text = format!("{}.{} {targets}", plain(&call["domain"]), plain(&call["service"])).trim_end().to_owned();
        let missing: Vec<_> = entities.iter().filter(|entity| self.facts.state(entity).is_none()).collect();
        if !missing.is_empty() && step.error.is_none() {
            step.error = Some(format!("{} does not exist", some_of(missing, 6)));
        }
    }

    fn shown(&self, entity: &str, value: &Value) -> String {
        if self.facts.state(entity).is_some_and(State::holds_password) { REDACTED.to_owned() } else { plain(value) }
    }

    fn scrubbed(&self, message: &str) -> String {
        scrubbed(message, self.config, self.is_open)
    }
}

fn is_condition(node: &Value) -> bool {
    node.is_string() || ["condition", "and", "or", "not"].iter().any(|key| node.get(key).is_some())
}

/// A step that is neither a condition nor a call.
fn other_step(node: &Value, result: &Value) -> String {
    if let Some(delay) = result["delay"].as_f64().and_then(|delay| std::time::Duration::try_from_secs_f64(delay).ok()) {
        return format!("a delay of {}{}", roughly(delay), if result["done"] == true { "" } else { ", not yet over" });
    }
    if let Some(wait) = result.get("wait") {
        let has_ended = wait["completed"] == true || !wait["trigger"].is_null();
        let timed_out = result["timeout"] == true;
        return format!(
            "a wait, which {}",
            if has_ended {
                "ended"
            } else if timed_out {
                "timed out"
            } else {
                "had not ended"
            }
        );
    }
    if let Some(choice) = result.get("choice") {
        return choice
            .as_u64()
            .map_or_else(|| format!("took the branch `{}`", plain(choice)), |n| format!("took option {}", n + 1));
    }
    if let Some(action) = node["action"].as_str().filter(|action| !is_template(action)) {
        return action.to_owned();
    }
    let kinds =
        ["choose", "if", "repeat", "parallel", "sequence", "variables", "event", "scene", "stop", "delay", "device_id"];
    match kinds.into_iter().find(|key| node.get(key).is_some()) {
        Some("choose" | "if") => "took no branch".to_owned(),
        Some("device_id") => "a device action".to_owned(),
        kind => kind.unwrap_or("a step").to_owned(),
    }
}

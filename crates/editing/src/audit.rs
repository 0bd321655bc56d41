//! What is broken in a house.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use hass::edit::{Document, Read};
use hass::guard::outline::service_steps;
use hass::overview::Concern;
use hass::{Facts, State, secrets};
use kit::Result;
use kit::text::{command_line, count, roughly, some_of};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::named::MissingEntities;
use crate::references;
use crate::runner::{DOMAINS, Runner, is_orphan};
use crate::trace::scrubbed;

/// The states of an integration that has failed to start.
const FAILED: [&str; 4] = ["setup_retry", "setup_error", "migration_error", "failed_unload"];
/// An automation's triggers are attached this shortly before its state is first written, in seconds.
const ATTACH_TIME: f64 = 2.0;

/// The kinds of problem, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// An edit of ours was cut short.
    InterruptedEdit,
    /// An automation or script is not loaded, cannot be triggered, or failed at its last run.
    FailedAutomation,
    /// Something names an entity or action that does not exist.
    BrokenReference,
    /// An integration, a device or an entity does not answer.
    Unavailable,
    /// Home Assistant itself has raised a repair.
    Repair,
    /// A battery is low.
    LowBattery,
    /// An update waits.
    Update,
}

/// One thing that is wrong.
#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    /// Its kind.
    pub kind: Kind,
    /// An entity's id, or the name of a device, an integration or a dashboard.
    pub subject: String,
    /// What is wrong.
    pub detail: String,
    /// What mends it; a command where there is one.
    pub hint: String,
    /// The entities that it stands for, if they are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entity_ids: Vec<String>,
}

impl Problem {
    /// A problem of one thing.
    pub fn new(kind: Kind, subject: &str, detail: String, hint: String) -> Self {
        Self { kind, subject: subject.to_owned(), detail, hint, entity_ids: Vec::new() }
    }
}

#[derive(Deserialize)]
struct ListedRun {
    item_id: Option<String>,
    script_execution: Option<String>,
    error: Option<String>,
    timestamp: RunTimes,
}

#[derive(Deserialize)]
struct RunTimes {
    start: chrono::DateTime<chrono::Utc>,
}

/// Every problem, the worst first. Without an admin's token, automations and scripts are not looked into.
pub fn problems(facts: &Facts, now: chrono::DateTime<chrono::Utc>) -> Result<Vec<Problem>> {
    let states = facts.states(&[]);
    let mut found = Vec::new();
    failed_runners(facts, &mut found)?;
    unavailable(facts, &states, now, &mut found)?;
    repairs(facts, &mut found)?;
    // This comes last, as it waits until all facts are there. So the configurations are searched only once.
    broken_references(facts, &mut found)?;
    for state in states {
        if Concern::of(state) == Some(Concern::LowBattery) {
            let level = if state.domain() == "sensor" { format!("at {}", state.reading()) } else { "low".to_owned() };
            let hint = format!("replace or charge the battery, then check with `ha-ctl state {}`", state.entity_id);
            found.push(Problem::new(Kind::LowBattery, &state.entity_id, format!("{} is {level}", state.name()), hint));
        } else if state.domain() == "update" && state.state == "on" {
            let version = |name| state.text(name).unwrap_or("unknown");
            let detail = format!(
                "{} can go from {} to {}",
                state.name(),
                version("installed_version"),
                version("latest_version")
            );
            let action = if state.supports(1) { "install" } else { "skip" };
            let hint = format!("ha-ctl call update.{action} entity_id={}", state.entity_id);
            found.push(Problem::new(Kind::Update, &state.entity_id, detail, hint));
        }
    }
    found.sort_by_key(|problem| (problem.kind, std::cmp::Reverse(problem.entity_ids.len())));
    Ok(found)
}

/// How to mend an automation or script. `is_editable` is whether `automation-ctl` may be able to save it.
fn how_to_mend(state: &State, is_editable: bool) -> String {
    if is_editable {
        format!("automation-ctl show {} > draft.yaml, mend it, then automation-ctl save draft.yaml", state.entity_id)
    } else {
        format!("mend it in its YAML file, then: ha-ctl call {}.reload", state.domain())
    }
}

/// Why the server has not loaded an automation or script, as far as it says.
pub(crate) fn why_unavailable(facts: &Facts, runner: &Runner<'_>) -> Result<String> {
    let entity = &runner.state.entity_id;
    let Some(config) = facts.loaded_config(entity) else {
        // One whose condition cannot be built looks just like one that is gone.
        let is_gone = runner.item.as_ref().is_some_and(|item| facts.document(item) == Ok(Document::Absent));
        let why = if is_gone { "its YAML file no longer defines it" } else { "a condition of it may be invalid" };
        return Ok(format!("Home Assistant could not load it; {why}"));
    };
    let issues = facts.query::<Value>(Read::Repairs, Value::Null)?.and_then(|all| all["issues"].as_array());
    let mut about_it = issues.into_iter().flatten().map(|issue| &issue["translation_placeholders"]);
    let repair = about_it.find(|fields| fields["entity_id"] == **entity).and_then(|fields| fields["error"].as_str());
    let said = repair.or(facts.logged(entity, 0.0)?.first().copied());
    Ok(match said {
        Some(said) => scrubbed(said, config, runner.is_free_of_secrets(facts)),
        None => "Home Assistant could not load it".into(),
    })
}

/// The error with which a trigger failed to attach. Only the server's log has it.
pub(crate) fn attach_error(facts: &Facts, runner: &Runner<'_>) -> Result<Option<String>> {
    let state = runner.state;
    if !facts.is_admin() || state.domain() != "automation" {
        return Ok(None);
    }
    let loaded = state.last_changed.timestamp_micros() as f64 / 1e6;
    let errors = facts.logged(&state.entity_id, loaded - ATTACH_TIME)?;
    // Those that were logged after it had loaded are a run's.
    let is_from_loading = !errors.is_empty() && errors.len() > facts.logged(&state.entity_id, loaded)?.len();
    let Some((error, config)) = errors.last().zip(facts.loaded_config(&state.entity_id)).filter(|_| is_from_loading)
    else {
        return Ok(None);
    };
    Ok(Some(scrubbed(error, config, runner.is_free_of_secrets(facts))))
}

fn failed_runners(facts: &Facts, found: &mut Vec<Problem>) -> Result<()> {
    let is_admin = facts.is_admin();
    let log = if is_admin { facts.query::<Vec<Value>>(Read::SystemLog, Value::Null)? } else { None };
    let loggers = log.into_iter().flatten().filter_map(|entry| entry["name"].as_str());
    let has_logged: HashSet<_> = loggers.filter_map(|name| name.strip_prefix("homeassistant.components.")).collect();
    for domain in DOMAINS {
        let listed =
            if is_admin { facts.query::<Vec<ListedRun>>(Read::Traces, json!({"domain": domain}))? } else { None };
        // A trigger that did not fire, or that a condition stopped, says nothing about the steps.
        let is_run = |run: &&ListedRun| {
            run.script_execution.as_deref().is_some_and(|end| !end.starts_with("failed") && end != "not_triggered")
        };
        let runs = listed.into_iter().flatten().filter(is_run);
        let last_runs: HashMap<_, _> = runs.filter_map(|run| Some((run.item_id.as_deref()?, run))).collect();
        for state in facts.states(&[domain]).into_iter().filter(|state| !is_orphan(state)) {
            let (runner, entity) = (Runner::of(facts, state), &state.entity_id);
            let last_run = runner.item.as_ref().and_then(|item| last_runs.get(item.in_file()?.1));
            // Saving an automation gives it a new state, and a fresh start.
            let is_current = |run: &&&ListedRun| domain == "script" || run.timestamp.start >= state.last_changed;
            let crash = last_run.filter(is_current).filter(|run| run.script_execution.as_deref() == Some("error"));
            let mend = || how_to_mend(state, !is_admin || runner.is_free_of_secrets(facts));
            let (detail, hint) = if !state.is_available() {
                (format!("it is not loaded: {}", why_unavailable(facts, &runner)?), mend())
            } else if has_logged.contains(entity.as_str())
                && let Some(error) = attach_error(facts, &runner)?
            {
                (format!("a trigger can never fire: {error}"), mend())
            } else if let Some((run, config)) = crash.and_then(|run| Some((run, facts.loaded_config(entity)?))) {
                let error =
                    scrubbed(run.error.as_deref().unwrap_or_default(), config, runner.is_free_of_secrets(facts));
                (format!("its last run failed: {error}"), format!("automation-ctl traces {entity}"))
            } else {
                continue;
            };
            found.push(Problem::new(Kind::FailedAutomation, entity, detail, hint));
        }
    }
    Ok(())
}

fn broken_references(facts: &Facts, found: &mut Vec<Problem>) -> Result<()> {
    let (services, groups, dashboards) =
        (facts.services(), facts.entities_of(&["group"]), references::dashboards(facts)?);
    let runners = facts.states(&DOMAINS).into_iter();
    let configs: Vec<_> = runners.filter_map(|state| Some((state, facts.loaded_config(&state.entity_id)?))).collect();
    facts.complete()?;

    let missing_entities = MissingEntities::new(facts);
    let mut report = |subject: &str, mut missing: Vec<String>, hint: String| {
        missing.sort();
        missing.dedup();
        if !missing.is_empty() {
            let detail = format!(
                "it names {}, which {} not exist",
                some_of(&missing, 8),
                if missing.len() == 1 { "does" } else { "do" }
            );
            found.push(Problem::new(Kind::BrokenReference, subject, detail, hint));
        }
    };
    for (state, config) in configs {
        let mut missing = missing_entities.of(config);
        let called = service_steps(config).into_iter().filter_map(|step| step.service);
        missing.extend(
            called.filter(|one| services.is_some_and(|all| !all.has(one))).map(|one| format!("the action {one}")),
        );
        report(&state.entity_id, missing, how_to_mend(state, Runner::of(facts, state).item.is_some()));
    }
    let groups = groups.into_iter().filter_map(|group| facts.state(group));
    for state in groups.filter(|state| state.domain() != "group").chain(facts.states(&["scene", "group"])) {
        let missing: Vec<_> =
            state.list("entity_id").filter(|member| facts.state(member).is_none()).map(Into::into).collect();
        let Some(first) = missing.first() else { continue };
        let hint = format!("edit it in Home Assistant, or give the entity its id back: ha-ctl rename NEW_ID {first}");
        report(&state.entity_id, missing, hint);
    }
    for dashboard in dashboards {
        let hint = "edit the dashboard in Home Assistant, or give the entity its id back with `ha-ctl rename`";
        report(dashboard.id(), missing_entities.of(dashboard.config), hint.into());
    }
    Ok(())
}

/// One line for each integration that has failed, each device that does not answer, and each other entity.
fn unavailable(
    facts: &Facts,
    states: &[&State],
    now: chrono::DateTime<chrono::Utc>,
    found: &mut Vec<Problem>,
) -> Result<()> {
    let entries = facts.query::<Vec<Value>>(Read::ConfigEntries, Value::Null)?.map_or(&[][..], Vec::as_slice);
    let is_dead = |state: &&&State| !state.is_available() && (is_orphan(state) || !DOMAINS.contains(&state.domain()));
    let dead: Vec<_> = states.iter().filter(is_dead).map(|state| (*state, facts.entry(&state.entity_id))).collect();
    let devices = facts.all_devices();
    if facts.complete().is_err() {
        return Ok(());
    }
    let devices: HashMap<_, _> = devices.iter().map(|device| (device.id.as_str(), device)).collect();
    let answering: LazyCell<HashSet<_>, _> = LazyCell::new(|| {
        let all = facts.all_entries().iter();
        let available = all.filter(|entry| facts.state(&entry.entity_id).is_some_and(State::is_available));
        available.map(|entry| entry.config_entry_id.as_deref()).collect()
    });
    let has_failed =
        |entry: &Value| entry["disabled_by"].is_null() && FAILED.iter().any(|state| entry["state"] == *state);
    let mut by_entry: BTreeMap<Option<&str>, Vec<_>> = BTreeMap::new();
    by_entry
        .extend(entries.iter().filter(|entry| has_failed(entry)).map(|entry| (entry["entry_id"].as_str(), Vec::new())));
    for (state, entry) in dead {
        by_entry.entry(entry.and_then(|entry| entry.config_entry_id.as_deref())).or_default().push((state, entry));
    }

    let mut report = |subject: &str, what: String, states: Vec<&State>, entry_id: Option<&str>| {
        let ids: Vec<_> = states.iter().map(|state| state.entity_id.clone()).collect();
        let since = states.iter().map(|state| state.last_changed).max();
        let mut detail = what
            + &since
                .map_or(String::new(), |since| format!(" for {}", roughly((now - since).to_std().unwrap_or_default())));
        if ids.iter().any(|id| id != subject) {
            detail += &format!(", with {}: {}", count(ids.len(), "entity"), some_of(&ids, 4));
        }
        let hint = match (entry_id, states.first()) {
            (Some(id), _) => format!(
                "check its power and connection, then: ha-ctl call homeassistant.reload_config_entry entry_id={id}"
            ),
            (None, Some(state)) if is_orphan(state) => {
                format!("if nothing provides it any more: ha-ctl edit {} disabled=true", state.entity_id)
            }
            (None, _) => format!(
                "check what it depends on; `ha-ctl history {}` shows when it went",
                some_of(ids.iter().take(1), 1)
            ),
        };
        let entity_ids = if ids.len() > 1 { ids } else { Vec::new() };
        found.push(Problem { entity_ids, ..Problem::new(Kind::Unavailable, subject, detail, hint) });
    };
    for (entry_id, members) in by_entry {
        let mut by_device: BTreeMap<&str, Vec<&State>> = BTreeMap::new();
        for (state, entry) in &members {
            by_device
                .entry(entry.and_then(|entry| entry.device_id.as_deref()).unwrap_or(&state.entity_id))
                .or_default()
                .push(state);
        }
        let integration = entries.iter().find(|entry| entry["entry_id"].as_str() == entry_id);
        let is_all_dead = || !answering.contains(&entry_id);
        if let Some(entry) = integration.filter(|entry| has_failed(entry) || by_device.len() > 1 && is_all_dead()) {
            let reason = entry["reason"]
                .as_str()
                .map(|reason| format!(" ({})", secrets::without(reason, &[])))
                .unwrap_or_default();
            let (domain, title) =
                (entry["domain"].as_str().unwrap_or_default(), entry["title"].as_str().unwrap_or_default());
            let what = format!(
                "the integration {domain} {}{reason}",
                if has_failed(entry) { "has failed to start" } else { "is unavailable" }
            );
            report(title, what, by_device.into_values().flatten().collect(), entry_id);
            continue;
        }
        for (key, states) in by_device {
            match (devices.get(key).and_then(|device| device.name()), &states[..]) {
                (_, [one]) => {
                    report(&one.entity_id, format!("{} has been unavailable", one.name()), states.clone(), entry_id)
                }
                (name, _) => report(name.unwrap_or(key), "the device has been unavailable".into(), states, entry_id),
            }
        }
    }
    Ok(())
}

/// Only a repair's title is shown. Its description may quote a whole configuration.
fn repairs(facts: &Facts, found: &mut Vec<Problem>) -> Result<()> {
    let issues = facts.query::<Value>(Read::Repairs, Value::Null)?.and_then(|all| all["issues"].as_array());
    for issue in issues.into_iter().flatten().filter(|issue| issue["ignored"] != true) {
        let [domain, id, key] =
            ["domain", "issue_id", "translation_key"].map(|name| issue[name].as_str().unwrap_or_default());
        let fields = json!({"language": "en", "category": "issues", "integration": [domain]});
        let texts = facts.query::<Value>(Read::Translations, fields)?;
        let title =
            texts.and_then(|texts| texts["resources"][format!("component.{domain}.issues.{key}.title")].as_str());
        let mut title = title.map_or_else(|| key.replace('_', " "), str::to_owned);
        let placeholders = &issue["translation_placeholders"];
        for (name, value) in placeholders.as_object().into_iter().flatten() {
            let value = value.as_str().filter(|text| name != "error" && text.len() < 100).unwrap_or("...");
            title = title.replace(&format!("{{{name}}}"), value);
        }
        let runner = placeholders["entity_id"].as_str().filter(|_| DOMAINS.contains(&domain));
        let hint = runner.map_or_else(
            || "open Settings > System > Repairs in Home Assistant".to_owned(),
            |entity| command_line(["automation-ctl", "why-not", entity]),
        );
        let subject = runner.map_or_else(|| format!("{domain}: {id}"), str::to_owned);
        found.push(Problem::new(Kind::Repair, &secrets::without(&subject, &[]), secrets::without(&title, &[]), hint));
    }
    Ok(())
}

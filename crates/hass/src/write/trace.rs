//! Whether a run of a script or automation has crashed. Only its trace tells, and only an admin.

use chrono::DateTime;
use serde_json::{Value, json};

use crate::client::Read;
use crate::{Facts, State};

/// The error that ended the run which began after the state `before`; `None` if none is known.
pub(super) fn crash(facts: &Facts, before: &State) -> Option<String> {
    let item = &facts.entry(&before.entity_id).filter(|_| facts.is_admin())?.unique_id;
    let mut which = json!({"domain": before.domain(), "item_id": item});
    let runs = facts.attempt::<Vec<Value>>(Read::Traces.with(which.clone()))?.ok()?;
    let time = |text: Option<&str>| DateTime::parse_from_rfc3339(text?).ok();
    let start = |run: &&Value| time(run["timestamp"]["start"].as_str());
    let run = runs.iter().filter(|run| run["not_triggered"] != true).max_by_key(start)?;
    let error = match run["script_execution"].as_str()? {
        _ if start(&run) <= time(before.text("last_triggered")) => return None,
        "error" => run["error"].as_str().unwrap_or("see its trace in Home Assistant"),
        // A condition that does not hold aborts a run too. Only the step says whether it was an error.
        "aborted" => {
            which["run_id"] = run["run_id"].clone();
            let trace = facts.attempt::<Value>(Read::Trace.with(which))?.ok()?;
            let outermost: Vec<_> = run["last_step"].as_str()?.split('/').take(2).collect();
            trace["trace"][outermost.join("/")].as_array()?.last()?["error"].as_str()?
        }
        _ => return None,
    };
    Some(format!("it stopped with an error: {error}"))
}

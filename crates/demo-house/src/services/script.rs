//! Starting, stopping and counting the runs of scripts and automations.

use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::call::{CallOrigin, ServiceCall, automation_origin};
use super::{catalogue, steps};
use crate::error::{ApiError, Result};
use crate::json::{Fields, Map, object};
use crate::model::{Context, Entity, HomeState, Patch, SharedHome, ids, rfc3339};

/// `script.NAME`, which waits until the script ends.
pub async fn call_by_name(shared: &SharedHome, call: &ServiceCall) -> Result<Value> {
    let script = catalogue::script_named(&shared.lock(), &call.service).map(|s| s.id().to_owned());
    let id = script.ok_or_else(ApiError::no_entity)?;
    finish(start(shared, &id, call.data.clone(), call.origin.clone())).await.map(|()| json!({}))
}

/// The services that target a script or an automation.
pub async fn control(shared: &SharedHome, id: &str, call: &ServiceCall) -> Result<Value> {
    let variables = object(json!(call.data.field("variables")));
    match (&*call.domain, &*call.service) {
        ("script", "turn_on") => {
            drop(start(shared, id, variables, call.origin.clone()));
            // The real server has begun the first step by the time that it answers.
            tokio::task::yield_now().await;
        }
        ("script", _) => stop(&mut shared.lock(), id),
        // This works on a disabled automation too.
        (_, "trigger") => {
            let origin = automation_origin(&shared.lock(), id, &call.origin, None);
            // An automation's failure goes to the server's log, not to the caller.
            drop(finish(start(shared, id, variables, origin)).await);
        }
        (_, "turn_on") => shared.lock().update(id, Patch::state("on"), call.context()),
        _ => {
            let mut home = shared.lock();
            home.update(id, Patch::state("off"), call.context());
            stop(&mut home, id);
        }
    }
    Ok(Value::Null)
}

/// Starts a run, unless one is under way and the mode is `single`.
pub fn start(shared: &SharedHome, id: &str, variables: Map, origin: CallOrigin) -> Option<JoinHandle<Result>> {
    let sequence = {
        let home = shared.lock();
        let Entity { config, memory, .. } = home.entities.get(id)?;
        if memory.text("mode") == Some("single") && memory.number("current") > Some(0.0) {
            return None;
        }
        [config.list("sequence"), config.list("actions")].concat()
    };
    let run = ScriptRun::begin(shared, id, &origin.context);
    let task = tokio::spawn(async move { run.end(steps::run(&run.shared, &sequence, &variables, &origin).await) });
    let mut home = shared.lock();
    let runs = home.runs.entry(id.to_owned()).or_default();
    runs.retain(|run| !run.is_finished());
    runs.push(task.abort_handle());
    Some(task)
}

/// Waits for a run. One that was stopped, or never started, has not failed.
async fn finish(run: Option<JoinHandle<Result>>) -> Result {
    match run {
        Some(run) => run.await.unwrap_or(Ok(())),
        None => Ok(()),
    }
}

fn stop(home: &mut HomeState, id: &str) {
    home.runs.remove(id).into_iter().flatten().for_each(|run| run.abort());
}

/// Keeps a run counted in the entity's state for as long as it lives, however it ends.
struct ScriptRun {
    shared: SharedHome,
    id: String,
    context: Context,
}

impl ScriptRun {
    fn begin(shared: &SharedHome, id: &str, context: &Context) -> Self {
        let run = Self { shared: shared.clone(), id: id.to_owned(), context: context.clone() };
        run.count(1, Patch::attribute("last_triggered", rfc3339(crate::clock::now())));
        run
    }

    /// Leaves the run's trace, as if it had been a single step, and returns what its caller learns.
    fn end(&self, outcome: Result) -> Result {
        let execution = match &outcome {
            Ok(()) => "finished",
            Err(ApiError::Other(steps::ABORTED, _)) => steps::ABORTED,
            Err(_) => "error",
        };
        let error = outcome.as_ref().err().map(|fault| fault.to_json()["message"].take());
        let mut home = self.shared.lock();
        if let Some(entity) = home.entities.get(&self.id) {
            let trace = json!({
                "run_id": ids::fresh(), "state": "stopped", "script_execution": execution, "error": error,
                "timestamp": {"start": entity.memory.text("last_triggered")},
                "item_id": entity.unique_id, "last_step": "sequence/0", "trace": {"sequence/0": [{"error": error}]},
            });
            let key = (entity.domain().to_owned(), entity.unique_id.clone());
            home.traces.insert(key, trace);
        }
        if execution == steps::ABORTED { Ok(()) } else { outcome }
    }

    fn count(&self, by: i64, mut patch: Patch) {
        let mut home = self.shared.lock();
        let before = home.entities.get(&self.id).and_then(|entity| entity.memory.number("current"));
        let current = before.unwrap_or(0.0) as i64 + by;
        if ids::domain(&self.id) == "script" {
            patch.state = Some(if current > 0 { "on" } else { "off" }.into());
        }
        home.update(&self.id, patch.with("current", current), &self.context);
    }
}

impl Drop for ScriptRun {
    fn drop(&mut self) {
        self.count(-1, Patch::default());
    }
}

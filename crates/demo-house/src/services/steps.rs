//! Runs the steps of a script: actions, device actions, delays, choose, parallel, repeat, and a stop with an error.

use std::time::Duration;

use futures_util::future::{BoxFuture, try_join_all};
use serde_json::{Value, json};

use super::call::CallOrigin;
use super::template;
use crate::error::{ApiError, Result};
use crate::json::{Fields, Map, object, seconds};
use crate::model::{HomeState, SharedHome};

/// The code of the fault with which a `stop` step ends a run. It reaches the trace, and no caller.
pub const ABORTED: &str = "aborted";

pub fn run<'a>(
    shared: &'a SharedHome,
    steps: &'a [Value],
    variables: &'a Map,
    origin: &'a CallOrigin,
) -> BoxFuture<'a, Result> {
    Box::pin(async move {
        let nested = |steps| run(shared, steps, variables, origin);
        for step in steps {
            if let Some(delay) = step.field("delay") {
                tokio::time::sleep(Duration::try_from_secs_f64(seconds(delay)).unwrap_or_default()).await;
            } else if let Some(repeat) = step.field("repeat") {
                for _ in 0..repeat.number("count").unwrap_or(0.0) as u32 {
                    nested(repeat.list("sequence")).await?;
                }
            } else if step.field("parallel").is_some() {
                try_join_all(step.list("parallel").chunks(1).map(nested)).await?;
            } else if step.field("choose").is_some() {
                let branch = branch(&shared.lock(), step);
                nested(branch).await?;
            } else if let Some(reason) = step.text("stop").filter(|_| step.flag("error") == Some(true)) {
                return Err(ApiError::Other(ABORTED, reason.to_owned()));
            } else if step.field("sequence").is_some() {
                nested(step.list("sequence")).await?;
            } else {
                let (action, data) = action(&shared.lock(), step, variables)?;
                origin.call(&action, data).run(shared).await?;
            }
        }
        Ok(())
    })
}

/// The steps of the first choice whose state conditions hold.
fn branch<'a>(home: &HomeState, step: &'a Value) -> &'a [Value] {
    let holds = |condition: &Value| {
        let state = condition.text("entity_id").and_then(|id| home.state(id));
        state.is_some_and(|state| condition.texts("state").contains(&state.state.as_str()))
    };
    let choice = step.list("choose").iter().find(|choice| choice.list("conditions").iter().all(holds));
    choice.map_or(step.list("default"), |choice| choice.list("sequence"))
}

/// The service and data of an action or a device action.
fn action(home: &HomeState, step: &Value, variables: &Map) -> Result<(String, Value)> {
    let mut data = object(step["data"].clone());
    data.extend(object(step["target"].clone()));
    data.extend(step.pick(&["entity_id"]));
    if let Some(id) = data.text("entity_id") {
        // Unlike a client, a script may give an entity's registry id.
        let known = home.registered().find(|entity| entity.registry_id() == id);
        let id = known.map_or_else(|| template::render(home, id, variables), |e| e.id().to_owned());
        data.insert("entity_id".into(), json!(id));
    }
    let action = match (step.text("action"), step.text("domain"), step.text("type")) {
        (Some(action), ..) => action.to_owned(),
        (_, Some(domain), Some(kind)) => format!("{domain}.{kind}"),
        _ => return Err(ApiError::Format(format!("the demo house cannot run the step {step}"))),
    };
    Ok((action, data.into()))
}

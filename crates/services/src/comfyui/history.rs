//! What ComfyUI says of a graph that it refused, or has run.

use net::escape;
use serde_json::Value;

use crate::gaze::{ImageJob, ImageJobState};
use crate::reply::shortened;

/// The job of a history entry. Only jobs that have ended have one, whatever its `completed` says.
pub(super) fn job(id: &str, mut entry: Value) -> ImageJob {
    let mut job = ImageJob { state: ImageJobState::Done, sources: sources(&entry["outputs"]), ..ImageJob::new(id) };
    if entry["status"]["status_str"] == "error" {
        let messages = || elements(&entry["status"]["messages"]);
        match messages().find(|message| message[0] == "execution_error") {
            Some(error) => {
                job.fail(&format!("{}: {}", text(&error[1]["node_type"]), text(&error[1]["exception_message"])))
            }
            None if messages().any(|message| message[0] == "execution_interrupted") => job.fail("it was interrupted"),
            None => job.fail("ComfyUI gives no reason"),
        }
    }
    // It repeats the whole graph, in which some nodes keep keys, and a failure repeats the node's inputs.
    job.reply = entry.get_mut("outputs").map(Value::take).unwrap_or_default();
    job
}

/// The paths of the saved images; of the previews, if there are no others.
fn sources(outputs: &Value) -> Vec<String> {
    let images = outputs.as_object().into_iter().flatten().flat_map(|(_, output)| elements(&output["images"]));
    let (previews, saved): (Vec<_>, Vec<_>) = images.partition(|image| image["type"] == "temp");
    let path = |image: &Value| {
        let query = ["filename", "subfolder", "type"].map(|key| format!("{key}={}", escape(text(&image[key]))));
        format!("/view?{}", query.join("&"))
    };
    if saved.is_empty() { previews } else { saved }.into_iter().map(path).collect()
}

/// What is wrong with each node; `None` if nothing is.
pub(super) fn node_errors(nodes: &Value) -> Option<String> {
    let describe = |(id, node): (&String, &Value)| {
        let errors: Vec<_> = elements(&node["errors"]).filter_map(explanation).collect();
        format!("node {id} ({}): {}", text(&node["class_type"]), errors.join(", "))
    };
    let all: Vec<_> = nodes.as_object()?.iter().map(describe).collect();
    (!all.is_empty()).then(|| shortened(&all.join("; ")))
}

/// One error. Its `details` hold the useful part.
pub(super) fn explanation(error: &Value) -> Option<String> {
    let parts = [error, &error["message"], &error["details"]].map(text);
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    (!parts.is_empty()).then(|| shortened(&parts.join(": ")))
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

//! Reads GAZE's reply about a job, whose shape is not published. `docs/guide/images.md` lists what is assumed.

use net::Url;
use serde_json::Value;

use super::backend::MOST_IMAGES;
use super::{ImageJob, ImageJobState};

const QUEUED: &[&str] = &["queued", "pending", "waiting"];
const RUNNING: &[&str] = &["running", "processing", "generating", "started", "in_progress"];
const DONE: &[&str] = &["done", "completed", "complete", "finished", "success", "succeeded"];
const FAILED: &[&str] = &["failed", "failure", "error", "cancelled", "canceled", "removed"];

/// Where images are looked for, in a job and in what it holds.
const IMAGE_KEYS: &[&str] =
    &["result", "results", "output", "outputs", "image", "images", "image_url", "image_urls", "url"];

/// An id, written as text or as a number.
pub(super) fn id(value: &Value) -> Option<String> {
    value.as_str().filter(|id| !id.is_empty()).map(str::to_owned).or_else(|| Some(value.as_u64()?.to_string()))
}

/// `None` if the reply says nothing of a job.
pub(super) fn job(id: &str, reply: Value) -> Option<ImageJob> {
    let about = reply.get("job").filter(|job| job.is_object()).unwrap_or(&reply);
    let status = about["status"].as_str().or(about["state"].as_str()).unwrap_or_default().to_lowercase();
    let error = about["error"].as_str().or(about["error"]["message"].as_str()).filter(|error| !error.is_empty());
    let is = |names: &[&str]| names.contains(&status.as_str());
    let (mut job, mut sources) = (ImageJob::new(id), Vec::new());
    gather(about, &mut sources);
    if is(QUEUED) {
        job.state = ImageJobState::Queued;
    } else if is(RUNNING) {
        job.state = ImageJobState::Running;
    } else if is(FAILED) || error.is_some() {
        job.fail(error.or(about["message"].as_str()).unwrap_or(&status));
    } else if is(DONE) || !sources.is_empty() {
        (job.state, job.sources) = (ImageJobState::Done, sources);
    } else if about.as_object().is_none_or(|fields| fields.is_empty()) {
        return None;
    } else {
        job.state = ImageJobState::Running;
    }
    Some(ImageJob { reply, ..job })
}

fn gather(value: &Value, found: &mut Vec<String>) {
    match value {
        // One past the limit is enough to refuse the job.
        _ if found.len() > MOST_IMAGES => {}
        Value::String(text) if (text.starts_with('/') || text.contains("://")) && !found.contains(text) => {
            found.push(text.clone());
        }
        Value::Array(all) => all.iter().for_each(|each| gather(each, found)),
        Value::Object(fields) => {
            IMAGE_KEYS.iter().filter_map(|key| fields.get(*key)).for_each(|each| gather(each, found))
        }
        _ => {}
    }
}

/// The path to ask `server` for; `None` if the image is somewhere else.
pub(super) fn own_path(server: &Url, source: &str) -> Option<String> {
    let base = server.to_string();
    // Behind a proxy the server's address has a path, which GAZE may or may not know of.
    let prefix = base.match_indices('/').nth(2).map_or("", |(at, _)| &base[at..]);
    let mut readings = [base.as_str(), prefix, ""].into_iter().filter_map(|start| source.strip_prefix(start));
    readings.find(|path| path.starts_with('/') && !path.starts_with("//")).map(|path| path.replace(' ', "%20"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn replies_of_many_shapes() {
        for (reply, state, sources) in [
            (
                json!({"status": "done", "result": {"image_url": "/a.png", "seed": 1}}),
                ImageJobState::Done,
                &["/a.png"][..],
            ),
            (
                json!({"job": {"state": "Completed", "images": ["/a", {"url": "/b"}, "/a"]}}),
                ImageJobState::Done,
                &["/a", "/b"],
            ),
            (json!({"status": "ready", "image": "/a"}), ImageJobState::Done, &["/a"]),
            (json!({"status": "processing", "image": "/preview"}), ImageJobState::Running, &[]),
            (json!({"status": "warming up", "error": null}), ImageJobState::Running, &[]),
            (json!({"status": "pending", "result": null}), ImageJobState::Queued, &[]),
            (json!({"status": "removed"}), ImageJobState::Failed, &[]),
            (json!({"error": {"message": "no memory"}}), ImageJobState::Failed, &[]),
        ] {
            let job = job("j", reply.clone()).unwrap();
            assert_eq!((job.state, &job.reply), (state, &reply));
            assert_eq!(job.sources, sources, "{reply}");
        }
        assert!(job("j", json!({})).is_none() && job("j", json!([7])).is_none());
    }

    #[test]
    fn only_the_server_is_asked_for_images() {
        let path = |server, source| own_path(&Url::parse(server).unwrap(), source);
        for source in ["/s/a b.png", "/gaze/s/a b.png", "http://lab:50/gaze/s/a b.png"] {
            assert_eq!(path("lab:50/gaze", source).unwrap(), "/s/a%20b.png");
        }
        for elsewhere in ["http://lab:500/a", "http://lab:50@other/a", "https://lab:50/a", "//other/a", "file:///a"] {
            assert_eq!(path("lab:50", elsewhere), None, "{elsewhere}");
        }
    }
}

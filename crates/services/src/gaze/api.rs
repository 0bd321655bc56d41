//! GAZE's HTTP API.

use kit::secret::Secret;
use kit::{Kind, Result};
use net::{Client, Endpoint, Method, Response, escape};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::backend::{Backend, unsupported_option};
use super::settings::GAZE;
use super::{ImageJob, ImageJobState, ImageRequest, ImageServerInfo, Preset, QueuedJobs, job_reply};
use crate::choice::choose;
use crate::reply;

const KEY_HINT: &str = "copy it from GAZE's Settings > REST API Key, then set GAZE_API_KEY, or `api_key` under [gaze]";

pub(super) struct Gaze {
    client: Client,
    key: Secret,
}

#[derive(Deserialize)]
struct Presets {
    presets: Vec<Preset>,
}

impl Gaze {
    pub fn new(client: Client, key: Option<Secret>) -> Result<Self> {
        let key = key.ok_or_else(|| Kind::Usage.error("GAZE needs an API key, and none is set").hint(KEY_HINT))?;
        Ok(Self { client: client.with_header("x-api-key", key.expose())?, key })
    }

    /// A reply that does not refuse the key.
    fn admitted(&self, reply: Response) -> Result<Response> {
        if matches!(reply.status, 401 | 403) {
            return Err(Kind::Unreachable.error("GAZE refuses the API key").hint(KEY_HINT));
        }
        Ok(reply)
    }

    fn get(&self, path: &str) -> Result<Response> {
        self.admitted(GAZE.get(&self.client, path)?)
    }

    fn decode<T: DeserializeOwned>(&self, reply: &Response) -> Result<T> {
        reply::decode(self.client.endpoint(), reply).map_err(|error| reply::without(&self.key, error))
    }

    fn scrub(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = reply::without_secrets(text, [&self.key]),
            Value::Array(all) => all.iter_mut().for_each(|each| self.scrub(each)),
            Value::Object(fields) => fields.values_mut().for_each(|each| self.scrub(each)),
            _ => {}
        }
    }

    fn slug(&self, request: &ImageRequest) -> Result<String> {
        let presets = self.presets()?;
        let preset = match (request.preset.as_ref().or(request.usual_preset.as_ref()), &presets[..]) {
            (Some(text), _) => choose(text, &presets, "preset").map_err(|error| error.hint("gaze-ctl presets"))?,
            (None, [only]) => only,
            (None, _) => {
                let error = Kind::Usage.error("no preset is named, and the character has none");
                return Err(error.hint("add --preset with one of `gaze-ctl presets`"));
            }
        };
        Ok(preset.slug.clone())
    }
}

impl Backend for Gaze {
    fn server(&self) -> Result<ImageServerInfo> {
        let Endpoint { name, url, .. } = self.client.endpoint().clone();
        Ok(ImageServerInfo { server: name, url, version: None, presets: self.presets()?.len(), jobs: None })
    }

    fn presets(&self) -> Result<Vec<Preset>> {
        Ok(self.decode::<Presets>(&self.get("/api/v1/presets")?)?.presets)
    }

    fn queue(&self, request: &ImageRequest) -> Result<QueuedJobs> {
        if request.steps.is_some() {
            return Err(unsupported_option("--steps", "GAZE's API"));
        }
        let path = format!("/api/v1/generate/{}", escape(&self.slug(request)?));
        let reply = self.admitted(self.client.send(Method::POST, &path, &parameters(request))?)?;
        let body: Value = self.decode(&reply).map_err(|error| match reply.status {
            400 => kit::Error { kind: Kind::Usage, ..error },
            300..500 => error,
            500 if reply::message(&reply).is_some() => error,
            _ => reply::as_unconfirmed(error),
        })?;
        let ids = body["jobs"].as_array().into_iter().flatten().filter_map(|job| job_reply::id(&job["job_id"]));
        let jobs: Vec<_> = ids.map(|id| ImageJob::new(&id)).collect();
        if jobs.is_empty() {
            return Err(reply::as_unconfirmed(reply::wrong_service(self.client.endpoint(), "its reply names no job")));
        }
        let fault = (jobs.len() < request.count.into())
            .then(|| Kind::Failed.error(format!("GAZE started {} of {} jobs", jobs.len(), request.count)));
        Ok(QueuedJobs { jobs, fault, notes: Vec::new() })
    }

    fn poll(&self, id: &str) -> Result<ImageJob> {
        let reply = self.get(&format!("/api/v1/job/{}", escape(id)))?;
        if reply.status == 404 {
            return Ok(ImageJob { state: ImageJobState::Unknown, ..ImageJob::new(id) });
        }
        let mut job = job_reply::job(id, self.decode(&reply)?)
            .ok_or_else(|| reply::wrong_service(self.client.endpoint(), "its reply is empty"))?;
        self.scrub(&mut job.reply);
        Ok(ImageJob { error: job.error.map(|error| reply::without_secrets(&error, [&self.key])), ..job })
    }

    fn fetch(&self, source: &str) -> Result<Vec<u8>> {
        let endpoint = self.client.endpoint();
        let path = job_reply::own_path(&endpoint.url, source).ok_or_else(|| {
            let source = reply::shortened(&reply::without_secrets(source, [&self.key]));
            Kind::Failed.error(format!("its image is at {source}, outside GAZE's address, so it was not fetched"))
        })?;
        let reply = self.get(&path)?;
        match reply.status {
            200 => Ok(reply.body),
            404 => Err(Kind::Failed.error("GAZE no longer has the image")),
            _ => Err(reply::without(&self.key, reply::refusal(endpoint, &reply))),
        }
    }
}

fn parameters(request: &ImageRequest) -> Value {
    let mut all = json!({
        "count": request.count,
        "checkpoint": request.checkpoint,
        "extra_positive": request.prompt,
        "extra_negative": request.negative,
        "seed": request.seed,
        "width": request.size.map(|size| size.0),
        "height": request.size.map(|size| size.1),
    });
    if let Some(all) = all.as_object_mut() {
        all.retain(|_, value| !value.is_null());
    }
    all
}

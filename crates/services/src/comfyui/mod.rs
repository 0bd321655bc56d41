//! ComfyUI, which runs a graph of nodes for each image.

mod graph;
mod history;
mod steps;

use std::path::PathBuf;
use std::time::Duration;

use graph::Graph;
use kit::{Kind, Result, store};
use net::{Client, Endpoint, Method, escape};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use steps::Steps;

use crate::choice::choose;
use crate::gaze::{
    Backend, COMFYUI, ImageJob, ImageJobState, ImageRequest, ImageServerInfo, Preset, QueuedJobs, SamplerProgress,
};
use crate::reply;

/// The preset that is always there.
const BUILT_IN: &str = "text-to-image";

pub(crate) struct ComfyUi {
    client: Client,
    /// The folder of the user's own presets.
    graphs: PathBuf,
    /// The model for the built-in graph.
    checkpoint: Option<String>,
    steps: Steps,
}

#[derive(Deserialize)]
struct Stats {
    system: Map<String, Value>,
}

/// An entry's second element is the job's id.
#[derive(Deserialize)]
struct Queue {
    queue_running: Vec<Value>,
    queue_pending: Vec<Value>,
}

#[derive(Deserialize)]
struct Accepted {
    prompt_id: String,
    #[serde(default)]
    node_errors: Value,
}

impl ComfyUi {
    pub fn new(client: Client, graphs: PathBuf, checkpoint: Option<String>) -> Self {
        Self { client, graphs, checkpoint, steps: Steps::new() }
    }

    fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        reply::decode(self.client.endpoint(), &COMFYUI.get(&self.client, path)?)
    }

    /// The user's graph for a request; `None` for the built-in one.
    fn own_graph(&self, request: &ImageRequest, notes: &mut Vec<String>) -> Result<Option<PathBuf>> {
        if request.graph.is_some() {
            return Ok(request.graph.clone());
        }
        let presets = self.presets()?;
        let preset = match (&request.preset, &request.usual_preset) {
            (Some(text), _) => Some(choose(text, &presets, "preset").map_err(|error| error.hint("gaze-ctl presets"))?),
            // The character's preset may be a GAZE preset, so a graph with only a similar name must not be used for it.
            (None, Some(usual)) => presets.iter().find(|preset| preset.slug == *usual).or_else(|| {
                notes.push(format!("{} has no {usual}.json, so the built-in graph is used", self.graphs.display()));
                None
            }),
            (None, None) => None,
        };
        Ok(preset
            .filter(|preset| preset.slug != BUILT_IN)
            .map(|preset| self.graphs.join(format!("{}.json", preset.slug))))
    }

    /// The model that `text` means, or the only one.
    fn checkpoint(&self, text: Option<&String>) -> Result<String> {
        let all: Vec<String> = self.get("/models/checkpoints")?;
        match (text, &all[..]) {
            (_, []) => {
                Err(Kind::Failed.error("ComfyUI has no checkpoint").hint("put a model in its models/checkpoints"))
            }
            (Some(text), _) => choose(text, &all, "checkpoint").cloned(),
            (None, [only]) => Ok(only.clone()),
            (None, _) => Err(Kind::NotFound
                .error("ComfyUI has several checkpoints")
                .candidates(all)
                .hint("add --checkpoint, or set `checkpoint` under [gaze] in the settings file")),
        }
    }

    fn graph(&self, request: &ImageRequest, notes: &mut Vec<String>) -> Result<Graph> {
        let (mut graph, checkpoint) = match self.own_graph(request, notes)? {
            Some(path) => {
                let graph = Graph::read(&path)?;
                (graph, request.checkpoint.as_ref().map(|text| self.checkpoint(Some(text))).transpose()?)
            }
            None if request.prompt.is_none() => {
                let hint = "say what to draw: gaze-ctl generate \"a lighthouse at dusk\"";
                return Err(Kind::Usage.error("the built-in graph needs a prompt").hint(hint));
            }
            None => {
                (Graph::built_in(), Some(self.checkpoint(request.checkpoint.as_ref().or(self.checkpoint.as_ref()))?))
            }
        };
        graph.fill(request, checkpoint)?;
        Ok(graph)
    }

    fn submit(&self, graph: &Graph) -> Result<Accepted> {
        let reply =
            self.client.send(Method::POST, "/prompt", &json!({"prompt": graph, "client_id": self.steps.client_id}))?;
        match reply.json::<Value>() {
            Ok(body) if reply.status == 400 => {
                let why = history::node_errors(&body["node_errors"]).or_else(|| history::explanation(&body["error"]));
                Err(Kind::Usage.error(format!("ComfyUI refuses the graph: {}", why.unwrap_or_default())))
            }
            _ => reply::decode_write(self.client.endpoint(), &reply),
        }
    }

    fn ended(&self, id: &str) -> Result<Option<ImageJob>> {
        let mut all: Map<String, Value> = self.get(&format!("/history/{}", escape(id)))?;
        Ok(all.remove(id).map(|entry| history::job(id, entry)))
    }
}

impl Backend for ComfyUi {
    fn server(&self) -> Result<ImageServerInfo> {
        let (stats, queue): (Stats, Queue) = (self.get("/system_stats")?, self.get("/queue")?);
        let Endpoint { name, url, .. } = self.client.endpoint().clone();
        let version = stats.system.get("comfyui_version").and_then(Value::as_str).map(reply::shortened);
        let jobs = Some(queue.queue_running.len() + queue.queue_pending.len());
        Ok(ImageServerInfo { server: name, url, version, presets: self.presets()?.len(), jobs })
    }

    fn presets(&self) -> Result<Vec<Preset>> {
        let files = store::list(&self.graphs)?;
        let names = files.iter().filter_map(|file| file.file_name()?.to_str());
        let slugs = names.filter_map(|name| name.strip_suffix(".json").map(str::to_owned));
        let mut slugs: Vec<_> = slugs.filter(|slug| !slug.starts_with('.') && slug != BUILT_IN).collect();
        slugs.sort();
        Ok([BUILT_IN.to_owned()].into_iter().chain(slugs).map(|slug| Preset { slug, name: None }).collect())
    }

    fn queue(&self, request: &ImageRequest) -> Result<QueuedJobs> {
        let mut queued = QueuedJobs::default();
        let mut graph = self.graph(request, &mut queued.notes)?;
        // A graph that ran before is not run again, and names its old image.
        let first_seed = request.seed.unwrap_or_else(|| fastrand::u32(..).into());
        for seed in (0..request.count).map(|n| first_seed.wrapping_add(n.into())) {
            let seed = graph.set_seed(seed).then_some(seed);
            let accepted = match self.submit(&graph) {
                Err(error) if queued.jobs.is_empty() => return Err(error),
                Err(error) => return Ok(QueuedJobs { fault: Some(error), ..queued }),
                Ok(accepted) => accepted,
            };
            queued.jobs.push(ImageJob { seed, ..ImageJob::new(&accepted.prompt_id) });
            // ComfyUI accepts a graph that has even one valid output, and later reports success.
            if let Some(why) = history::node_errors(&accepted.node_errors) {
                queued.fault = Some(Kind::Failed.error(format!("ComfyUI runs only a part of the graph: {why}")));
                break;
            }
        }
        Ok(queued)
    }

    /// The history has no entry for an unfinished job, and none for an unknown one.
    fn poll(&self, id: &str) -> Result<ImageJob> {
        if let Some(job) = self.ended(id)? {
            return Ok(job);
        }
        let queue: Queue = self.get("/queue")?;
        let lists = [(queue.queue_running, ImageJobState::Running), (queue.queue_pending, ImageJobState::Queued)];
        match lists.into_iter().find(|(entries, _)| entries.iter().any(|entry| entry[1] == id)) {
            Some((_, state)) => Ok(ImageJob { state, ..ImageJob::new(id) }),
            // It may have ended between the two questions.
            None => Ok(self.ended(id)?.unwrap_or(ImageJob { state: ImageJobState::Unknown, ..ImageJob::new(id) })),
        }
    }

    fn fetch(&self, source: &str) -> Result<Vec<u8>> {
        let reply = COMFYUI.get(&self.client, source)?;
        match reply.status {
            200 => Ok(reply.body),
            404 => Err(Kind::Failed.error("ComfyUI no longer has the image")),
            _ => Err(reply::refusal(self.client.endpoint(), &reply)),
        }
    }

    fn follow(&mut self, pause: Duration, on_step: &dyn Fn(SamplerProgress)) {
        self.steps.follow(self.client.endpoint(), pause, on_step);
    }
}

//! What is asked of an image server, and what comes back.

use std::path::PathBuf;

use kit::Error;
use net::Url;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::choice::Named;

/// What to generate. Whatever is `None` is left to the preset.
#[derive(Debug, Default)]
pub struct ImageRequest {
    /// The preset that was asked for.
    pub preset: Option<String>,
    /// The preset to take if none was asked for: the character's.
    pub usual_preset: Option<String>,
    /// A ComfyUI graph, in place of a preset.
    pub graph: Option<PathBuf>,
    /// What the image is to show.
    pub prompt: Option<String>,
    /// What it is not to show.
    pub negative: Option<String>,
    /// The model.
    pub checkpoint: Option<String>,
    /// The seed of the first image.
    pub seed: Option<u64>,
    /// Width and height, in pixels.
    pub size: Option<(u32, u32)>,
    /// The sampler's steps.
    pub steps: Option<u32>,
    /// How many images.
    pub count: u8,
}

/// A stored recipe for an image.
#[derive(Debug, Serialize, Deserialize)]
pub struct Preset {
    /// Its id.
    pub slug: String,
    /// What people call it.
    #[serde(default)]
    pub name: Option<String>,
}

impl Named for Preset {
    fn id(&self) -> &str {
        &self.slug
    }

    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.slug)
    }
}

/// An image server that answers.
#[derive(Debug, Serialize)]
pub struct ImageServerInfo {
    /// `GAZE` or `ComfyUI`.
    pub server: &'static str,
    /// Its address.
    pub url: Url,
    /// Its version, if it tells.
    pub version: Option<String>,
    /// How many presets there are.
    pub presets: usize,
    /// How many jobs run or wait, if it tells.
    pub jobs: Option<usize>,
}

/// The jobs that a request started.
#[derive(Debug, Default)]
pub struct QueuedJobs {
    /// The jobs.
    pub jobs: Vec<ImageJob>,
    /// Why fewer jobs were started than were requested.
    pub fault: Option<Error>,
    /// What the user should know about them.
    pub notes: Vec<String>,
}

/// How a job stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageJobState {
    /// It waits for its turn.
    #[default]
    Queued,
    /// It is being worked on.
    Running,
    /// Its images are there.
    Done,
    /// It ended badly.
    Failed,
    /// The server does not know it, or no longer.
    Unknown,
}

impl ImageJobState {
    /// Whether it may still change.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }
}

/// One run of a preset.
#[derive(Debug, Default, Serialize)]
pub struct ImageJob {
    /// The server's id for it.
    pub job_id: String,
    /// How it stands.
    #[serde(rename = "status")]
    pub state: ImageJobState,
    /// Where its images were saved.
    pub images: Vec<PathBuf>,
    /// The seed that we gave it, with which it can be made again.
    pub seed: Option<u64>,
    /// Why it failed.
    pub error: Option<String>,
    /// The last that the server said of it.
    pub reply: Value,
    /// Where the server keeps its images.
    #[serde(skip)]
    pub(crate) sources: Vec<String>,
    /// Whether the server has been asked about it.
    #[serde(skip)]
    pub is_seen: bool,
}

impl ImageJob {
    /// A job of which only the id is known.
    pub fn new(id: &str) -> Self {
        Self { job_id: id.to_owned(), ..Self::default() }
    }

    pub(crate) fn fail(&mut self, why: &str) {
        (self.state, self.error) = (ImageJobState::Failed, Some(crate::reply::shortened(why.trim())));
    }
}

/// How far a sampler has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct SamplerProgress {
    /// The steps that it has done.
    pub value: u64,
    /// The steps that it has in all.
    pub max: u64,
}

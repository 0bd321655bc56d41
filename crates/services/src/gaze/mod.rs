//! Image generation: through GAZE where it is set up, else straight on ComfyUI.

mod api;
mod backend;
mod gallery;
mod generator;
mod job;
mod job_reply;
mod settings;

pub(crate) use backend::{Backend, unsupported_option};
pub use gallery::ImageFolder;
pub use generator::{ImageGenerator, ProgressCallbacks};
pub use job::{ImageJob, ImageJobState, ImageRequest, ImageServerInfo, Preset, QueuedJobs, SamplerProgress};
pub(crate) use settings::COMFYUI;

//! Image generation: through GAZE where it is set up, else straight on ComfyUI.

mod api;
mod backend;
mod gallery;
mod generator;
mod job;
mod job_reply;
mod settings;

pub(crate) use backend::{Backend, no_place};
pub use gallery::Gallery;
pub use generator::{Generator, Watcher};
pub use job::{Job, Order, Preset, Queued, Server, State, Step};
pub(crate) use settings::COMFYUI;

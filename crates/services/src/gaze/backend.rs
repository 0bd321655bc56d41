//! What an image server has to offer.

use std::time::Duration;

use kit::{Kind, Result};

use super::job::{ImageJob, ImageRequest, ImageServerInfo, Preset, QueuedJobs, SamplerProgress};

/// The most images that are fetched for one job.
pub(super) const MOST_IMAGES: usize = 1000;

/// What GAZE and ComfyUI both do.
pub(crate) trait Backend {
    fn server(&self) -> Result<ImageServerInfo>;
    fn presets(&self) -> Result<Vec<Preset>>;
    fn queue(&self, request: &ImageRequest) -> Result<QueuedJobs>;
    fn poll(&self, id: &str) -> Result<ImageJob>;
    /// The bytes at one of a job's `sources`.
    fn fetch(&self, source: &str) -> Result<Vec<u8>>;

    /// Waits for `pause`, and reports the sampler's steps if the server sends them.
    fn follow(&mut self, pause: Duration, _on_step: &dyn Fn(SamplerProgress)) {
        std::thread::sleep(pause);
    }
}

/// The error for an option that the chosen server or graph does not support.
pub(crate) fn unsupported_option(option: &str, place: &str) -> kit::Error {
    Kind::Usage.error(format!("{place} has no place for {option}")).hint("leave it out")
}

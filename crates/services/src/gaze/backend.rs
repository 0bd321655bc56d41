//! What an image server has to offer.

use std::time::Duration;

use kit::{Kind, Result};

use super::job::{Job, Order, Preset, Queued, Server, Step};

/// The most images that are fetched for one job.
pub(super) const MOST_IMAGES: usize = 1000;

/// What GAZE and ComfyUI both do.
pub(crate) trait Backend {
    fn server(&self) -> Result<Server>;
    fn presets(&self) -> Result<Vec<Preset>>;
    fn queue(&self, order: &Order) -> Result<Queued>;
    fn look(&self, id: &str) -> Result<Job>;
    /// The bytes at one of a job's `sources`.
    fn fetch(&self, source: &str) -> Result<Vec<u8>>;

    /// Lets time pass, and tells of the sampler's steps where the server sends them.
    fn follow(&mut self, pause: Duration, _on_step: &dyn Fn(Step)) {
        std::thread::sleep(pause);
    }
}

/// The error for an option that the chosen server or graph has no place for.
pub(crate) fn no_place(option: &str, place: &str) -> kit::Error {
    Kind::Usage.error(format!("{place} has no place for {option}")).hint("leave it out")
}

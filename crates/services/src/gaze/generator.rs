//! Choosing the image server, and following its jobs.

use std::time::{Duration, Instant};

use kit::settings::Settings;
use kit::{Kind, Result};
use net::{Client, ClientOptions};

use super::api;
use super::backend::{Backend, MOST_IMAGES};
use super::gallery::ImageFolder;
use super::job::{ImageJob, ImageJobState, ImageRequest, ImageServerInfo, Preset, QueuedJobs, SamplerProgress};
use super::settings::{COMFYUI, GAZE, GazeSettings};
use crate::comfyui::ComfyUi;
use crate::wait::{Backoff, cutoff};

/// The server that makes images.
pub struct ImageGenerator {
    backend: Box<dyn Backend>,
    /// When jobs are no longer waited for.
    end: Instant,
}

/// The functions that report the progress of jobs.
pub struct ProgressCallbacks<'a> {
    /// Is called with all jobs after each poll.
    pub on_poll: &'a dyn Fn(&[ImageJob]),
    /// Is called after each sampler step. If it is `None`, the server is not asked for steps.
    pub on_step: Option<&'a dyn Fn(SamplerProgress)>,
}

impl ImageGenerator {
    /// GAZE if its address or key is set, unless `direct` asks for ComfyUI. It has not connected yet.
    ///
    /// `wait` is the time for all that it does, even if the server hangs. Without it, jobs are looked at once.
    pub fn new(settings: &Settings, direct: bool, wait: Option<Duration>) -> Result<Self> {
        let end = Instant::now() + wait.unwrap_or_default();
        let client = |endpoint| {
            Client::with_options(
                endpoint,
                ClientOptions { deadline: wait.map(|_| cutoff(end)), ..ClientOptions::default() },
            )
        };
        let table: GazeSettings = settings.get()?;
        let gaze = GAZE.locate(settings, table.url, table.ca_file.clone())?;
        let key = table.api_key;
        if !direct && (gaze.is_set || key.is_some()) {
            return Ok(Self { backend: Box::new(api::Gaze::new(client(GAZE.require(gaze)?), key)?), end });
        }
        let comfyui = COMFYUI.locate(settings, table.comfyui_url, table.ca_file)?;
        let hint = "set GAZE_URL or HOMEAI_COMFYUI_URL, or `url` or `comfyui_url` under [gaze] in the settings file";
        let endpoint = COMFYUI.require(comfyui).map_err(|error| error.hint(hint))?;
        let graphs = settings.env().data_dir().join("image-presets");
        Ok(Self { backend: Box::new(ComfyUi::new(client(endpoint), graphs, table.checkpoint)), end })
    }

    /// Like [`new`](Self::new), but only a server that the user has set up, and not one at its usual port.
    pub fn if_set_up(settings: &Settings) -> Result<Option<Self>> {
        let table: GazeSettings = settings.get()?;
        let is_set = table.url.is_some() || table.comfyui_url.is_some() || table.api_key.is_some();
        is_set.then(|| Self::new(settings, false, None)).transpose()
    }

    /// Asks the server how it is.
    pub fn server(&self) -> Result<ImageServerInfo> {
        self.backend.server()
    }

    /// What can be generated.
    pub fn presets(&self) -> Result<Vec<Preset>> {
        self.backend.presets()
    }

    /// Starts the jobs of a request, once.
    pub fn queue(&self, request: &ImageRequest) -> Result<QueuedJobs> {
        self.backend.queue(request)
    }

    /// Brings `jobs` up to date until all have ended or the time is over, and saves each image as it comes.
    /// After an error they hold what was known by then.
    pub fn collect(&mut self, jobs: &mut [ImageJob], gallery: &ImageFolder, watcher: &ProgressCallbacks) -> Result<()> {
        let mut backoff = Backoff::until(self.end);
        loop {
            let is_last = Instant::now() >= self.end;
            for job in jobs.iter_mut().filter(|job| job.state.is_open()) {
                *job = ImageJob { seed: job.seed, is_seen: true, ..self.backend.poll(&job.job_id)? };
                self.save(job, gallery)?;
                // They run in turn, so while there is time the later ones need no look.
                if job.state.is_open() && !is_last {
                    break;
                }
            }
            (watcher.on_poll)(jobs);
            if is_last || !jobs.iter().any(|job| job.state.is_open()) {
                return Ok(());
            }
            let rest = backoff.next_delay().unwrap_or_default();
            match watcher.on_step {
                Some(on_step) => self.backend.follow(rest, on_step),
                None => std::thread::sleep(rest),
            }
        }
    }

    fn save(&self, job: &mut ImageJob, gallery: &ImageFolder) -> Result<()> {
        if job.state == ImageJobState::Done && job.sources.is_empty() {
            job.fail("it ended without an image; --json shows the server's reply");
        }
        if job.sources.len() > MOST_IMAGES {
            job.fail(&format!("it has over {MOST_IMAGES} images, so none was fetched"));
            return Ok(());
        }
        for source in std::mem::take(&mut job.sources) {
            match self.backend.fetch(&source) {
                Ok(file) => gallery.save(file, job)?,
                // One lost image is no reason to leave the others behind.
                Err(lost) if lost.kind == Kind::Failed => job.fail(&lost.message),
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

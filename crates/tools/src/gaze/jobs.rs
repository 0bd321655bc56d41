//! Waiting for jobs, and showing them.

use std::time::Duration;

use command::Context;
use indicatif::{ProgressBar, ProgressStyle};
use kit::text::{command_line, roughly};
use kit::{Error, Kind};
use output::{Cell, Report, Table, Tone, View, word};
use serde::Serialize;
use services::gaze::{ImageFolder, ImageGenerator, ImageJob, ImageJobState, ProgressCallbacks, SamplerProgress};

use super::shared::ServerOption;

/// How long jobs get by default.
pub(super) const DEFAULT_TIMEOUT: &str = "10m";

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Jobs {
    pub jobs: Vec<ImageJob>,
    #[serde(skip)]
    pub form: Form,
    #[serde(skip)]
    pub fault: Option<Error>,
}

/// What is shown of jobs without `--json`.
pub(super) enum Form {
    Ids,
    Paths,
    States,
}

/// Waits up to `timeout`, or checks once, and saves what is done. Returns what went wrong.
pub(super) fn collect(
    context: &Context,
    generator: &mut ImageGenerator,
    jobs: &mut [ImageJob],
    gallery: &ImageFolder,
    timeout: Option<Duration>,
    route: ServerOption,
) -> Option<Error> {
    let bar = if timeout.is_some() { spinner(context) } else { ProgressBar::hidden() };
    let is_watched = !bar.is_hidden();
    let on_poll = |jobs: &[ImageJob]| {
        if let Some((at, job)) = jobs.iter().enumerate().find(|(_, job)| job.state.is_open()) {
            bar.set_prefix(format!("image {} of {}: {}", at + 1, jobs.len(), word(job.state)));
        }
    };
    let on_step = |SamplerProgress { value, max }| bar.set_message(format!("step {value} of {max}"));
    let watcher = ProgressCallbacks { on_poll: &on_poll, on_step: is_watched.then_some(&on_step) };
    match generator.collect(jobs, gallery, &watcher) {
        Ok(()) => first_error(jobs, timeout, route),
        Err(error) => {
            let remedy = error.hint.as_ref().map(|hint| format!("{hint}; then ")).unwrap_or_default();
            Some(error.hint(format!("{remedy}run {}", resume_command(jobs, route))))
        }
    }
}

/// The command that fetches these jobs' images.
pub(super) fn resume_command(jobs: &[ImageJob], route: ServerOption) -> String {
    let start = ["gaze-ctl", "status", "--wait"].into_iter().chain(route.comfyui.then_some("--comfyui"));
    command_line(start.chain(jobs.iter().map(|job| job.job_id.as_str())))
}

fn spinner(context: &Context) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {prefix}  {msg}");
    let bar = context.console.progress_bar().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

fn first_error(jobs: &[ImageJob], timeout: Option<Duration>, route: ServerOption) -> Option<Error> {
    let late = timeout.filter(|_| jobs.iter().any(|job| job.state.is_open())).map(|timeout| {
        let hint = format!(
            "the job is still running, so do not generate it again; fetch it with: {}",
            resume_command(jobs, route)
        );
        Kind::Unconfirmed.error(format!("an image is not ready after {}", roughly(timeout))).hint(hint)
    });
    let ended_badly = |job: &ImageJob| match job.state {
        ImageJobState::Failed => {
            Some(Kind::Failed.error(format!("job {} failed: {}", job.job_id, job.error.as_deref().unwrap_or_default())))
        }
        ImageJobState::Unknown => Some(
            Kind::NotFound
                .error(format!("the server does not know job {}", job.job_id))
                .hint("it forgets old jobs, and all of them when it restarts; look in its own gallery"),
        ),
        _ => None,
    };
    late.or_else(|| jobs.iter().find_map(ended_badly))
}

impl Report for Jobs {
    fn view(&self) -> View {
        let paths = |job: &ImageJob| job.images.iter().map(|path| path.display().to_string()).collect::<Vec<_>>();
        match self.form {
            Form::Ids => View::Text(self.jobs.iter().map(|job| kit::text::printable(&job.job_id) + "\n").collect()),
            Form::Paths => View::Text(self.jobs.iter().flat_map(paths).collect::<Vec<_>>().join("\n")),
            Form::States => {
                let rows = self.jobs.iter().flat_map(|job| {
                    let tone = match job.state {
                        ImageJobState::Done => Tone::Good,
                        ImageJobState::Failed | ImageJobState::Unknown => Tone::Bad,
                        ImageJobState::Queued | ImageJobState::Running => Tone::Plain,
                    };
                    let images = if job.images.is_empty() { vec![String::new()] } else { paths(job) };
                    let row = move |image: String| {
                        [Cell::from(&job.job_id), Cell::from(word(job.state)).tone(tone), image.into()]
                    };
                    images.into_iter().map(row)
                });
                Table::new(["Job", "Status", "Image"], rows).into()
            }
        }
    }

    fn failure(&self) -> Option<Error> {
        self.fault.clone()
    }
}

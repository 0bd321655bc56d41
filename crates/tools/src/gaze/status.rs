use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use command::{Command, Context, Effect};
use kit::{Error, Result};
use output::{Report, Table, View};
use serde::Serialize;
use services::gaze::{ImageFolder, ImageJob, ImageServerInfo};

use super::jobs::{self, Form, Jobs};
use super::shared::ServerOption;

/// Show the status of jobs and save their finished images. Without a job, check the server
#[derive(Args)]
pub(super) struct Status {
    /// Ids that `generate` printed
    #[arg(value_name = "JOB")]
    jobs: Vec<String>,
    /// Wait until they have ended
    #[arg(long, requires = "jobs")]
    wait: bool,
    /// How long to wait
    #[arg(long, value_name = "TIME", default_value = jobs::DEFAULT_TIMEOUT, requires = "wait", value_parser = kit::text::parse_duration)]
    timeout: Duration,
    /// A folder, or a new file such as cat.png [default: images/ in the data folder]
    #[arg(long, short, value_name = "PATH", requires = "jobs")]
    output: Option<PathBuf>,
    #[command(flatten)]
    route: ServerOption,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Standing {
    Server(ImageServerInfo),
    Jobs(Jobs),
}

impl Command for Status {
    const NAME: &str = "status";
    const EFFECT: Effect = Effect::Writes;
    type Output = Standing;

    fn run(self, context: &mut Context) -> Result<Standing> {
        let timeout = self.wait.then_some(self.timeout);
        let mut generator = self.route.generator(context, timeout)?;
        if self.jobs.is_empty() {
            return generator.server().map(Standing::Server);
        }
        let gallery = ImageFolder::new(&context.env, self.output.as_deref().and_then(Path::to_str))?;
        let mut jobs: Vec<_> = self.jobs.iter().map(|id| ImageJob::new(id.trim())).collect();
        let fault = jobs::collect(context, &mut generator, &mut jobs, &gallery, timeout, self.route);
        // A job that could not be looked at has no state to show.
        jobs.retain(|job| job.is_seen);
        match fault {
            Some(error) if jobs.is_empty() => Err(error),
            fault => Ok(Standing::Jobs(Jobs { jobs, form: Form::States, fault })),
        }
    }
}

impl Report for Standing {
    fn view(&self) -> View {
        let server = match self {
            Self::Jobs(jobs) => return jobs.view(),
            Self::Server(server) => server,
        };
        let fields = [
            ("server", Some(format!("{} at {}", server.server, server.url))),
            ("version", server.version.clone()),
            ("presets", Some(server.presets.to_string())),
            ("jobs", server.jobs.map(|jobs| jobs.to_string())),
        ];
        Table::fields(fields.into_iter().filter_map(|(name, value)| Some((name, value?)))).into()
    }

    fn failure(&self) -> Option<Error> {
        match self {
            Self::Jobs(jobs) => jobs.failure(),
            Self::Server(_) => None,
        }
    }
}

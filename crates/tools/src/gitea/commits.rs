use chrono::{DateTime, Utc};
use clap::Args;
use command::view::{limit, rows, time_cell};
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;
use services::gitea::{Commit, LookupPurpose};

use super::shared::Repo;

/// List the newest commits
#[derive(Args)]
pub(super) struct Commits {
    #[command(flatten)]
    repo: Repo,
    /// The branch, tag or commit to start from [default: the default branch]
    #[arg(long)]
    branch: Option<String>,
    /// At most this many rows
    #[arg(long, value_name = "N", default_value = "10", value_parser = limit())]
    limit: usize,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Log {
    commits: Vec<Commit>,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for Commits {
    const NAME: &str = "commits";
    const EFFECT: Effect = Effect::Reads;
    type Output = Log;

    fn run(self, context: &mut Context) -> Result<Log> {
        let (gitea, repo) = self.repo.open(context, LookupPurpose::Reading)?;
        Ok(Log {
            commits: rows(gitea.commits(&repo, self.branch.as_deref(), self.limit)?, context),
            now: context.env.now(),
        })
    }
}

impl Report for Log {
    fn view(&self) -> View {
        let rows = self.commits.iter().map(|commit| {
            [
                Cell::from(commit.sha.get(..10).unwrap_or(&commit.sha)),
                time_cell(commit.date, self.now),
                (&commit.author).into(),
                commit.message.lines().next().unwrap_or_default().into(),
            ]
        });
        Table::new(["Commit", "Date", "Author", "Subject"], rows).listing().or_say("there are no commits yet").into()
    }
}

use chrono::{DateTime, Utc};
use clap::Args;
use command::view::{rows, time_cell};
use command::{Command, Context, Effect};
use kit::Result;
use output::{Report, Table, View};
use serde::Serialize;
use services::gitea::{Issue, LookupPurpose};

use super::shared::{Filter, Repo, number_cell, state_cell};

/// List pull requests, newest first
#[derive(Args)]
pub(super) struct Prs {
    #[command(flatten)]
    repo: Repo,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Pulls {
    pulls: Vec<Issue>,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for Prs {
    const NAME: &str = "prs";
    const EFFECT: Effect = Effect::Reads;
    type Output = Pulls;

    fn run(self, context: &mut Context) -> Result<Pulls> {
        let (gitea, repo) = self.repo.open(context, LookupPurpose::Reading)?;
        Ok(Pulls {
            pulls: rows(gitea.pulls(&repo, self.filter.state(), self.filter.limit)?, context),
            now: context.env.now(),
        })
    }
}

impl Report for Pulls {
    fn view(&self) -> View {
        let rows = self.pulls.iter().map(|pull| {
            let branch = pull.head.as_deref().unwrap_or_default().into();
            [number_cell(pull), state_cell(pull), (&pull.title).into(), branch, time_cell(pull.updated_at, self.now)]
        });
        Table::new(["PR", "State", "Title", "Branch", "Updated"], rows)
            .listing()
            .or_say("no pull requests match")
            .into()
    }
}

use chrono::{DateTime, Utc};
use clap::Args;
use command::view::{limit, rows, time_cell};
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;
use services::MOST_ROWS;
use services::gitea::{Gitea, Repository};

/// List your repositories and those of your organisations
#[derive(Args)]
pub(super) struct Repos {
    /// At most this many rows
    #[arg(long, value_name = "N", value_parser = limit())]
    limit: Option<usize>,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Repositories {
    repositories: Vec<Repository>,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for Repos {
    const NAME: &str = "repos";
    const EFFECT: Effect = Effect::Reads;
    type Output = Repositories;

    fn run(self, context: &mut Context) -> Result<Repositories> {
        let listed = Gitea::new(context.settings()?)?.repositories(self.limit.unwrap_or(MOST_ROWS))?;
        Ok(Repositories { repositories: rows(listed, context), now: context.env.now() })
    }
}

impl Report for Repositories {
    fn view(&self) -> View {
        let rows = self.repositories.iter().map(|repo| {
            let access = if repo.private { "private" } else { "public" };
            [
                Cell::from(&repo.full_name),
                format!("{access}{}", if repo.archived { ", archived" } else { "" }).into(),
                repo.open_issues.to_string().into(),
                repo.open_prs.to_string().into(),
                time_cell(repo.updated_at, self.now),
                (&repo.description).into(),
            ]
        });
        let header = ["Repository", "Access", "Issues", "PRs", "Updated", "Description"];
        Table::new(header, rows).listing().or_say("you have no repositories").into()
    }
}

use clap::Args;
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;
use services::MOST_ROWS;
use services::gitea::{Gitea, Repository};

use command::view::{limit, rows, time_cell};
use command::{Command, Context, Effect};

/// List your repositories and those of your organisations
#[derive(Args)]
pub(super) struct Repos {
    /// At most this many rows
    #[arg(long, value_name = "N", value_parser = limit())]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Repositories(Vec<Repository>);

impl Command for Repos {
    const NAME: &str = "repos";
    const EFFECT: Effect = Effect::Reads;
    type Output = Repositories;

    fn run(self, context: &mut Context) -> Result<Repositories> {
        let listed = Gitea::new(context.settings()?)?.repositories(self.limit.unwrap_or(MOST_ROWS))?;
        Ok(Repositories(rows(listed, context)))
    }
}

impl Report for Repositories {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|repo| {
            let access = if repo.private { "private" } else { "public" };
            [
                Cell::from(&repo.full_name),
                format!("{access}{}", if repo.archived { ", archived" } else { "" }).into(),
                repo.open_issues.to_string().into(),
                repo.open_prs.to_string().into(),
                time_cell(repo.updated_at),
                (&repo.description).into(),
            ]
        });
        let header = ["Repository", "Access", "Issues", "PRs", "Updated", "Description"];
        Table::new(header, rows).listing().or_say("you have no repositories").into()
    }
}

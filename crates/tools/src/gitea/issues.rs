use chrono::{DateTime, Utc};
use clap::Args;
use command::view::{rows, time_cell};
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;
use services::gitea::{Gitea, Issue, LookupPurpose};

use super::shared::{Filter, number_cell, resolve, state_cell};

/// List issues, newest first
#[derive(Args)]
pub(super) struct Issues {
    /// The repository: OWNER/NAME, or NAME where that is unique [default: all that you can see]
    repo: Option<String>,
    #[command(flatten)]
    filter: Filter,
    /// Only those with this label
    #[arg(long, requires = "repo")]
    label: Option<String>,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Listed {
    issues: Vec<Issue>,
    #[serde(skip)]
    spans_repositories: bool,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for Issues {
    const NAME: &str = "issues";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listed;

    fn run(self, context: &mut Context) -> Result<Listed> {
        let gitea = Gitea::new(context.settings()?)?;
        let repo = self.repo.map(|text| resolve(&gitea, &text, LookupPurpose::Reading, context)).transpose()?;
        let (state, limit) = (self.filter.state(), self.filter.limit);
        let listed = match repo.as_ref().zip(self.label) {
            Some((repo, label)) => gitea.labelled(repo, state, &label, limit)?,
            None => gitea.issues(repo.as_ref(), state, limit)?,
        };
        Ok(Listed { issues: rows(listed, context), spans_repositories: repo.is_none(), now: context.env.now() })
    }
}

impl Report for Listed {
    fn view(&self) -> View {
        let rows = self.issues.iter().map(|issue| {
            let number = match issue.repository.as_ref().filter(|_| self.spans_repositories) {
                Some(repo) => Cell::from(format!("{repo}#{}", issue.number)),
                None => number_cell(issue),
            };
            [
                number,
                state_cell(issue),
                (&issue.title).into(),
                issue.labels.join(", ").into(),
                time_cell(issue.updated_at, self.now),
            ]
        });
        Table::new(["Issue", "State", "Title", "Labels", "Updated"], rows).listing().or_say("no issues match").into()
    }
}

use chrono::{DateTime, Utc};
use clap::Args;
use command::view::time_cell;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;
use services::gitea::{IssueThread, LookupPurpose, MergeReadiness};

use super::shared::{Numbered, number_cell, state_cell};

/// Show an issue or a pull request, with its comments, reviews and checks
#[derive(Args)]
pub(super) struct Show {
    #[command(flatten)]
    issue: Numbered,
}

#[derive(Serialize)]
pub(super) struct Shown {
    #[serde(flatten)]
    thread: IssueThread,
    #[serde(flatten)]
    readiness: Option<MergeReadiness>,
    #[serde(skip)]
    now: DateTime<Utc>,
}

impl Command for Show {
    const NAME: &str = "issue";
    const EFFECT: Effect = Effect::Reads;
    type Output = Shown;

    fn respell(arguments: &mut Vec<String>) {
        Numbered::respell(arguments);
    }

    fn run(self, context: &mut Context) -> Result<Shown> {
        let (gitea, repo) = self.issue.repo.open(context, LookupPurpose::Reading)?;
        let thread = gitea.thread(&repo, self.issue.number)?;
        let mut readiness = None;
        if thread.issue.is_pull {
            // These need a scope that a token for issues may lack.
            match gitea.readiness(&repo, self.issue.number) {
                Ok(found) => readiness = Some(found),
                Err(error) => context.note(format!("its reviews and checks could not be read: {error}")),
            }
        }
        Ok(Shown { thread, readiness, now: context.env.now() })
    }
}

impl Report for Shown {
    fn view(&self) -> View {
        let IssueThread { issue, body, comments } = &self.thread;
        let lists = [("labels", &issue.labels), ("assignees", &issue.assignees)];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        let fields = [
            ("number", number_cell(issue)),
            ("title", (&issue.title).into()),
            ("state", state_cell(issue)),
            ("author", (&issue.author).into()),
            ("updated", time_cell(issue.updated_at, self.now)),
            ("address", (&issue.url).into()),
        ];
        let fields = fields.into_iter().chain(lists.map(|(name, list)| (name, Cell::from(list.join(", ")))));
        let mut parts = vec![Table::fields(fields).into(), quoted(body)];
        for comment in comments {
            let heading =
                Table::fields([(format!("{} commented", comment.author), time_cell(comment.created_at, self.now))]);
            parts.extend([View::Text("\n".into()), heading.into(), quoted(&comment.body)]);
        }
        parts.extend(self.readiness.iter().flat_map(reviews_and_checks));
        View::Stack(parts)
    }
}

fn reviews_and_checks(readiness: &MergeReadiness) -> Vec<View> {
    let mut parts = Vec::new();
    for review in &readiness.reviews {
        let mut verdict = review.state.to_lowercase().replace('_', " ");
        if review.dismissed {
            verdict += ", dismissed";
        }
        if review.comments_count > 0 {
            verdict += &format!(", with {} on the code", kit::text::count(review.comments_count, "comment"));
        }
        let heading = Table::fields([(format!("{} reviewed", review.author), Cell::from(verdict))]);
        parts.extend([View::Text("\n".into()), heading.into(), quoted(&review.body)]);
    }
    if let Some(state) = &readiness.checks_state {
        let mut fields = vec![("checks".to_owned(), Cell::from(state))];
        for check in &readiness.checks {
            let result = format!("{} {}", check.status, check.description);
            fields.push((format!("check {}", check.name), result.trim_end().into()));
        }
        parts.extend([View::Text("\n".into()), Table::fields(fields).into()]);
    }
    parts
}

/// Indented, so that nothing a stranger wrote can pass for a line of ours.
fn quoted(text: &str) -> View {
    View::Text(text.trim_end().lines().flat_map(|line| ["  ", line, "\n"]).collect())
}

use clap::Args;
use kit::Result;
use output::{Report, View};
use serde::Serialize;
use services::gitea::{Issue, LookupPurpose};

use super::shared::{Numbered, written};
use command::{Command, Context, Effect};

/// Close an issue
#[derive(Args)]
pub(super) struct CloseIssue {
    #[command(flatten)]
    issue: Numbered,
}

#[derive(Serialize)]
pub(super) struct Closed(Issue);

impl Command for CloseIssue {
    const NAME: &str = "close-issue";
    const EFFECT: Effect = Effect::Writes;
    type Output = Closed;

    fn respell(arguments: &mut Vec<String>) {
        Numbered::respell(arguments);
    }

    fn run(self, context: &mut Context) -> Result<Closed> {
        let (gitea, repo) = self.issue.repo.open(context, LookupPurpose::Writing)?;
        let (issue, was_open) = gitea.close_issue(&repo, self.issue.number)?;
        if !was_open {
            context.note("it was closed already");
        }
        Ok(Closed(issue))
    }
}

impl Report for Closed {
    fn view(&self) -> View {
        written(&self.0).into()
    }
}

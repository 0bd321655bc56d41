use clap::Args;
use kit::Result;
use output::{Report, View};
use serde::Serialize;
use services::gitea::{Issue, LookupPurpose};

use super::shared::{Repo, written};
use command::{Command, Context, Effect};

/// Open an issue
#[derive(Args)]
#[command(
    after_help = "Examples:\n  gitea-ctl create-issue homeai \"The porch light flickers\" --body \"Since Monday\""
)]
pub(super) struct CreateIssue {
    #[command(flatten)]
    repo: Repo,
    /// Its title
    title: String,
    /// Its description, in Markdown
    #[arg(long, allow_hyphen_values = true)]
    body: Option<String>,
    /// A label of the repository; may be repeated
    #[arg(long = "label", value_name = "LABEL")]
    labels: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Created(Issue);

impl Command for CreateIssue {
    const NAME: &str = "create-issue";
    const EFFECT: Effect = Effect::Writes;
    type Output = Created;

    fn run(self, context: &mut Context) -> Result<Created> {
        let (gitea, repo) = self.repo.open(context, LookupPurpose::Writing)?;
        let issue = gitea.create_issue(&repo, &self.title, &self.body.unwrap_or_default(), &self.labels)?;
        if issue.labels.is_empty() && !self.labels.is_empty() {
            context.note(format!("the issue is open, but without labels: you may not set them in {repo}"));
        }
        Ok(Created(issue))
    }
}

impl Report for Created {
    fn view(&self) -> View {
        written(&self.0).into()
    }
}

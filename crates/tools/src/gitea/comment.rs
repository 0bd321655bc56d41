use clap::Args;
use kit::Result;
use output::{Report, View};
use serde::Serialize;
use services::gitea::{Comment, LookupPurpose};

use super::shared::Numbered;
use command::{Command, Context, Effect};

/// Comment on an issue or a pull request
#[derive(Args)]
pub(super) struct AddComment {
    #[command(flatten)]
    issue: Numbered,
    /// The comment, in Markdown. One that begins with a dash goes after `--`
    text: String,
}

#[derive(Serialize)]
pub(super) struct Added(Comment);

impl Command for AddComment {
    const NAME: &str = "comment";
    const EFFECT: Effect = Effect::Writes;
    type Output = Added;

    fn respell(arguments: &mut Vec<String>) {
        Numbered::respell(arguments);
    }

    fn run(self, context: &mut Context) -> Result<Added> {
        let (gitea, repo) = self.issue.repo.open(context, LookupPurpose::Writing)?;
        gitea.comment(&repo, self.issue.number, &self.text).map(Added)
    }
}

impl Report for Added {
    fn view(&self) -> View {
        View::Text(self.0.url.clone())
    }
}

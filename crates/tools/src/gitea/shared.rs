//! The arguments and table cells that several commands share.

use clap::{Args, ValueEnum};
use kit::Result;
use output::{Cell, Table, Tone};
use services::gitea::{Gitea, Issue, LookupPurpose, RepoName, StateFilter};

use command::Context;
use command::view::limit;

#[derive(Args)]
pub(super) struct Repo {
    /// The repository: OWNER/NAME, or NAME where that is unique
    repo: String,
}

#[derive(Args)]
pub(super) struct Numbered {
    #[command(flatten)]
    pub repo: Repo,
    /// The issue's number
    #[arg(value_parser = |text: &str| text.trim_start_matches('#').parse::<u64>())]
    pub number: u64,
}

impl Numbered {
    /// Takes `owner/repo#7` as listings print it.
    pub fn respell(arguments: &mut Vec<String>) {
        let parts = arguments.first().and_then(|word| word.rsplit_once('#')).filter(|(repo, _)| !repo.is_empty());
        if let Some((repo, number)) = parts.map(|(repo, number)| (repo.to_owned(), number.to_owned())) {
            arguments.splice(..1, [repo, number]);
        }
    }
}

#[derive(Args)]
pub(super) struct Filter {
    /// Which ones
    #[arg(long, value_enum, default_value = "open", ignore_case = true)]
    state: Which,
    /// At most this many rows
    #[arg(long, value_name = "N", default_value = "50", value_parser = limit())]
    pub limit: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Which {
    Open,
    Closed,
    All,
}

impl Repo {
    pub fn open(&self, context: &mut Context, purpose: LookupPurpose) -> Result<(Gitea, RepoName)> {
        let gitea = Gitea::new(context.settings()?)?;
        let repo = resolve(&gitea, &self.repo, purpose, context)?;
        Ok((gitea, repo))
    }
}

/// The repository that `text` means, with a note if its name is not exactly `text`.
pub(super) fn resolve(gitea: &Gitea, text: &str, purpose: LookupPurpose, context: &mut Context) -> Result<RepoName> {
    let repo = gitea.resolve(text, purpose)?;
    if !text.contains('/') && !repo.to_string().to_lowercase().ends_with(&format!("/{}", text.to_lowercase())) {
        context.note(format!("took {text:?} to mean {repo}"));
    }
    Ok(repo)
}

impl Filter {
    pub fn state(&self) -> StateFilter {
        match self.state {
            Which::Open => StateFilter::Open,
            Which::Closed => StateFilter::Closed,
            Which::All => StateFilter::All,
        }
    }
}

pub(super) fn number_cell(issue: &Issue) -> Cell {
    Cell::from(issue.number.to_string()).for_people(format!("#{}", issue.number))
}

pub(super) fn state_cell(issue: &Issue) -> Cell {
    Cell::from(&issue.state).tone(if issue.state == "open" { Tone::Good } else { Tone::Quiet })
}

/// An issue that has just been written to.
pub(super) fn written(issue: &Issue) -> Table {
    let row = [number_cell(issue), state_cell(issue), (&issue.title).into(), (&issue.url).into()];
    Table::new(["Issue", "State", "Title", "Address"], [row])
}

//! `gitea-ctl`: Gitea.

mod close_issue;
mod comment;
mod commits;
mod create_issue;
mod issue;
mod issues;
mod prs;
mod repos;
mod shared;

use command::{Tool, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "gitea-ctl",
    aliases: &[],
    about: "Repositories, commits, issues and pull requests on Gitea",
    group: "lab",
    topic: Some(modes::Category::Coding),
    traits: &[],
    groups: &[],
    commands: &[
        entry::<repos::Repos>(),
        entry::<commits::Commits>(),
        entry::<issues::Issues>(),
        entry::<prs::Prs>(),
        entry::<issue::Show>(),
        entry::<create_issue::CreateIssue>(),
        entry::<comment::AddComment>(),
        entry::<close_issue::CloseIssue>(),
    ],
};

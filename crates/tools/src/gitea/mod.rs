//! `gitea-ctl`.

use crate::Tool;

pub(crate) const TOOL: Tool = Tool {
    name: "gitea-ctl",
    aliases: &[],
    about: "Repositories, commits, issues and pull requests on Gitea",
    groups: &[],
    commands: &[],
};

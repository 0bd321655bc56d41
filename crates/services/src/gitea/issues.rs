//! Reading issues and pull requests, which share their numbers and most of their shape.

use std::convert::identity;

use kit::{Error, Kind, Result};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Gitea, RepoName};
use crate::{PartialList, Time, list_or_null};

/// Which issues or pull requests to list. The server would take any other word for one of these.
#[derive(Debug, Clone, Copy)]
pub enum StateFilter {
    /// The open ones.
    Open,
    /// The closed ones, merged or not.
    Closed,
    /// Both.
    All,
}

/// An issue or a pull request.
#[derive(Debug, Serialize, Deserialize)]
#[serde(from = "Listed")]
pub struct Issue {
    /// Its number in its repository.
    pub number: u64,
    /// Its title.
    pub title: String,
    /// `open`, `closed` or `merged`.
    pub state: String,
    /// Who opened it.
    pub author: String,
    /// Its labels.
    pub labels: Vec<String>,
    /// Who is to work on it.
    pub assignees: Vec<String>,
    /// When it last changed.
    #[serde(serialize_with = "kit::text::rfc3339")]
    pub updated_at: Time,
    /// Its page.
    pub url: String,
    /// Its repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// The branch that a listed pull request comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    /// The branch that a listed pull request goes into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// Whether it is a pull request.
    #[serde(skip)]
    pub is_pull: bool,
}

/// An issue with all that was written under it.
#[derive(Debug, Serialize)]
pub struct IssueThread {
    /// The issue.
    #[serde(flatten)]
    pub issue: Issue,
    /// Its description.
    pub body: String,
    /// Its comments, oldest first.
    pub comments: Vec<Comment>,
}

/// A comment.
#[derive(Debug, Serialize, Deserialize)]
pub struct Comment {
    /// Who wrote it.
    #[serde(rename(deserialize = "user"), deserialize_with = "login")]
    pub author: String,
    /// When.
    #[serde(serialize_with = "kit::text::rfc3339")]
    pub created_at: Time,
    /// Its text.
    pub body: String,
    /// Its place on the issue's page.
    #[serde(rename(deserialize = "html_url"))]
    pub url: String,
}

#[derive(Deserialize)]
struct Listed {
    number: u64,
    title: String,
    state: String,
    #[serde(deserialize_with = "login")]
    user: String,
    #[serde(default, deserialize_with = "list_or_null")]
    labels: Vec<Label>,
    #[serde(default, deserialize_with = "list_or_null")]
    assignees: Vec<User>,
    updated_at: Time,
    html_url: String,
    repository: Option<Home>,
    pull_request: Option<Pull>,
    merged: Option<bool>,
    head: Option<Branch>,
    base: Option<Branch>,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Home {
    full_name: String,
}

#[derive(Deserialize)]
struct Pull {
    merged: bool,
}

#[derive(Deserialize)]
struct Branch {
    label: String,
}

#[derive(Deserialize)]
pub(super) struct IssueWithBody {
    #[serde(flatten)]
    pub issue: Issue,
    body: String,
}

pub(super) fn login<'de, D: Deserializer<'de>>(user: D) -> Result<String, D::Error> {
    Ok(Option::<User>::deserialize(user)?.map(|user| user.login).unwrap_or_default())
}

impl From<Listed> for Issue {
    fn from(listed: Listed) -> Self {
        let merged = listed.merged.or(listed.pull_request.map(|pull| pull.merged));
        Self {
            number: listed.number,
            title: listed.title,
            state: if merged == Some(true) { "merged".into() } else { listed.state },
            author: listed.user,
            labels: listed.labels.into_iter().map(|label| label.name).collect(),
            assignees: listed.assignees.into_iter().map(|user| user.login).collect(),
            updated_at: listed.updated_at,
            url: listed.html_url,
            repository: listed.repository.map(|home| home.full_name),
            head: listed.head.map(|branch| branch.label),
            base: listed.base.map(|branch| branch.label),
            is_pull: merged.is_some(),
        }
    }
}

impl StateFilter {
    fn word(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Closed => "closed",
            Self::All => "all",
        }
    }
}

impl Gitea {
    /// The newest issues of a repository, or of all that the token sees. Pull requests are left out.
    pub fn issues(&self, repo: Option<&RepoName>, state: StateFilter, limit: usize) -> Result<PartialList<Issue>> {
        self.filtered(repo, state, "", limit)
    }

    /// `filter` is a part of the query, and ends in `&`.
    pub(super) fn filtered(
        &self,
        repo: Option<&RepoName>,
        state: StateFilter,
        filter: &str,
        limit: usize,
    ) -> Result<PartialList<Issue>> {
        let query = format!("?type=issues&state={}&{filter}", state.word());
        let Some(repo) = repo else { return self.pages(&format!("/repos/issues/search{query}"), limit, identity) };
        let listed = self.pages(&repo.path(&format!("/issues{query}")), limit, identity);
        self.explain(repo, listed, |_| Err(no_tracker(repo)))
    }

    /// The newest pull requests.
    pub fn pulls(&self, repo: &RepoName, state: StateFilter, limit: usize) -> Result<PartialList<Issue>> {
        let listed = self.pages(&repo.path(&format!("/pulls?state={}&", state.word())), limit, identity);
        // An empty repository and a mirror have no pull requests, and a repository can switch them off.
        self.explain(repo, listed, |_| Ok(PartialList::empty()))
    }

    /// An issue or pull request with its comments.
    pub fn thread(&self, repo: &RepoName, number: u64) -> Result<IssueThread> {
        let IssueWithBody { issue, body } = self.issue(repo, number)?;
        Ok(IssueThread { issue, body, comments: self.read(&repo.path(&format!("/issues/{number}/comments")))? })
    }

    pub(super) fn issue(&self, repo: &RepoName, number: u64) -> Result<IssueWithBody> {
        self.explain(repo, self.read(&repo.path(&format!("/issues/{number}"))), |_| Err(no_issue(repo, number)))
    }
}

pub(super) fn no_tracker(repo: &RepoName) -> Error {
    Kind::Failed
        .error(format!("{repo} has its issues switched off"))
        .hint("switch them on in the repository's settings")
}

pub(super) fn no_issue(repo: &RepoName, number: u64) -> Error {
    let list = kit::text::command_line(["gitea-ctl", "issues", &repo.to_string(), "--state", "all"]);
    Kind::NotFound.error(format!("{repo} has no issue {number}")).hint(list)
}

#[derive(Deserialize)]
pub(super) struct Label {
    pub id: u64,
    pub name: String,
}

//! A branch's commits.

use std::convert::identity;

use kit::{Kind, Result};
use net::escape;
use serde::{Deserialize, Serialize};

use super::{Gitea, RepoName};
use crate::{PartialList, Time};

/// A commit.
#[derive(Debug, Serialize)]
pub struct Commit {
    /// Its whole id.
    pub sha: String,
    /// The name in the commit, as not every author has an account.
    pub author: String,
    /// When it was written.
    #[serde(serialize_with = "kit::text::rfc3339")]
    pub date: Time,
    /// Its whole message.
    pub message: String,
    /// Its page.
    pub url: String,
}

#[derive(Deserialize)]
struct Listed {
    sha: String,
    html_url: String,
    commit: Content,
}

#[derive(Deserialize)]
struct Content {
    message: String,
    author: Signature,
}

#[derive(Deserialize)]
struct Signature {
    name: String,
    date: Time,
}

impl Gitea {
    /// The newest commits of a branch, or of the default one.
    pub fn commits(&self, repo: &RepoName, branch: Option<&str>, limit: usize) -> Result<PartialList<Commit>> {
        let from = branch.map(|branch| format!("sha={}&", escape(branch))).unwrap_or_default();
        // Unless told not to, the server runs a diff and checks a signature for each.
        let path = repo.path(&format!("/commits?stat=false&verification=false&files=false&{from}"));
        let listed = self.explain(repo, self.pages(&path, limit, identity), |found| match branch {
            None if found.empty => Ok(PartialList::empty()),
            None => Err(Kind::NotFound.error(format!("{repo} does not show its code to this token"))),
            Some(branch) => Err(Kind::NotFound.error(format!("{repo} has no branch, tag or commit {branch:?}"))),
        })?;
        Ok(listed.map(|Listed { sha, html_url, commit }| Commit {
            sha,
            author: commit.author.name,
            date: commit.author.date,
            message: commit.message.trim_end().to_owned(),
            url: html_url,
        }))
    }
}

//! Repositories, and finding one by the name that was given.

use std::convert::identity;
use std::fmt;

use kit::{Error, Kind, Result};
use language::names::{Pick, closest, pick, prefer};
use net::escape;
use serde::{Deserialize, Serialize};

use super::{Gitea, is_unexplained};
use crate::{PartialList, Time, list_or_null};

/// How many repositories a name is compared with.
const MOST_COMPARED: usize = 1000;
const LIST_HINT: &str = "gitea-ctl repos";

/// A repository.
#[derive(Debug, Serialize, Deserialize)]
pub struct Repository {
    /// `owner/name`.
    pub full_name: String,
    /// The name alone.
    pub name: String,
    /// What it is for.
    #[serde(default)]
    pub description: String,
    /// Whether only its members see it.
    pub private: bool,
    /// Whether it is read-only.
    pub archived: bool,
    /// Whether it has no commits.
    pub empty: bool,
    /// How many issues are open.
    #[serde(rename(deserialize = "open_issues_count"))]
    pub open_issues: u64,
    /// How many pull requests are open.
    #[serde(rename(deserialize = "open_pr_counter"))]
    pub open_prs: u64,
    /// When it last changed.
    #[serde(serialize_with = "kit::text::rfc3339")]
    pub updated_at: Time,
    /// Its page.
    #[serde(rename(deserialize = "html_url"))]
    pub url: String,
    #[serde(default, skip_serializing)]
    permissions: Permissions,
}

#[derive(Debug, Default, Deserialize)]
struct Permissions {
    push: bool,
}

#[derive(Deserialize)]
struct Found {
    #[serde(deserialize_with = "list_or_null")]
    data: Vec<Repository>,
}

/// `owner/name`.
#[derive(Debug, Clone, Serialize)]
pub struct RepoName(String);

/// Why a repository is looked up. That decides how exact its name has to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LookupPurpose {
    /// Any name that clearly means one will do.
    Reading,
    /// For a write, only the whole name of one of the user's repositories counts, as a post cannot be taken back.
    Writing,
}

impl RepoName {
    pub(super) fn owner(&self) -> &str {
        self.0.split_once('/').unwrap_or_default().0
    }

    /// Names ignore case.
    pub(super) fn is(&self, full_name: &str) -> bool {
        self.0.eq_ignore_ascii_case(full_name)
    }

    /// The path of `rest` under this repository in the API.
    pub(super) fn path(&self, rest: &str) -> String {
        let (owner, name) = self.0.split_once('/').unwrap_or_default();
        format!("/repos/{}/{}{rest}", escape(owner), escape(name))
    }
}

impl fmt::Display for RepoName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Gitea {
    /// The user's repositories, with the private ones and those of their organisations.
    pub fn repositories(&self, limit: usize) -> Result<PartialList<Repository>> {
        self.pages("/user/repos?", limit, identity)
    }

    /// The repository that `text` means. `owner/name` is taken at its word, and costs no request.
    pub fn resolve(&self, text: &str, purpose: LookupPurpose) -> Result<RepoName> {
        let text = text.trim().trim_end_matches('/').trim_end_matches(".git");
        let text = text.trim_end_matches(" repository").trim_end_matches(" repo");
        match text.split('/').collect::<Vec<_>>()[..] {
            [owner, name] if !owner.is_empty() => Ok(RepoName(format!("{owner}/{name}"))),
            [name] if !name.is_empty() => self.by_bare_name(name, purpose),
            _ => Err(Kind::Usage.error("a repository is given as OWNER/NAME or NAME").hint(LIST_HINT)),
        }
    }

    fn by_bare_name(&self, name: &str, purpose: LookupPurpose) -> Result<RepoName> {
        let mut named = self.search(name)?;
        named.retain(|repo| repo.name.eq_ignore_ascii_case(name));
        let all = if named.is_empty() { self.search("")? } else { named };
        let mut fits = match pick(name, &all, |repo| vec![&repo.name]) {
            Pick::One { item, .. } => vec![item],
            Pick::Several(several) => several,
            Pick::None => return Err(not_found(name, &all)),
        };
        prefer(&mut fits, |repo| repo.permissions.push);
        let is_certain = |repo: &Repository| repo.permissions.push && repo.name.eq_ignore_ascii_case(name);
        let problem = match fits[..] {
            [repo] if purpose == LookupPurpose::Reading || is_certain(repo) => {
                return Ok(RepoName(repo.full_name.clone()));
            }
            [_] => format!("none of your repositories is called {name:?}"),
            _ => format!("{name:?} fits several repositories"),
        };
        Err(Kind::NotFound
            .error(problem)
            .candidates(fits.iter().map(|repo| &repo.full_name))
            .hint("give it as OWNER/NAME"))
    }

    /// Unlike the user's own list, this needs no `read:user`.
    fn search(&self, text: &str) -> Result<Vec<Repository>> {
        let path = format!("/repos/search?q={}&", escape(text));
        Ok(self.pages(&path, MOST_COMPARED, |found: Found| found.data)?.rows)
    }

    /// Gitea says "not found" alike for a missing repository, an empty one and a missing thing in it.
    /// This finds out which, and leaves the last two to `otherwise`.
    pub(super) fn explain<T>(
        &self,
        repo: &RepoName,
        outcome: Result<T>,
        otherwise: impl FnOnce(Repository) -> Result<T>,
    ) -> Result<T> {
        if !outcome.as_ref().is_err_and(is_unexplained) {
            return outcome;
        }
        match self.read(&repo.path("")) {
            Err(error) if is_unexplained(&error) => Err(match self.search("") {
                Err(error) if is_unexplained(&error) => crate::reply::wrong_service(self.client.endpoint(), "HTTP 404"),
                all => not_found(&repo.0, &all.unwrap_or_default()),
            }),
            found => otherwise(found?),
        }
    }
}

fn not_found(text: &str, all: &[Repository]) -> Error {
    let near = closest(text.rsplit('/').next().unwrap_or(text), all.iter().map(|repo| &*repo.name));
    Kind::NotFound
        .error(format!("there is no repository {text:?} that this token may see"))
        .candidates(all.iter().filter(|repo| near.contains(&repo.name)).map(|repo| &repo.full_name))
        .hint(LIST_HINT)
}

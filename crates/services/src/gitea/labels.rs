//! Labels: a repository's own, and those that its organisation shares with it.

use std::convert::identity;

use kit::text::some_of;
use kit::{Error, Kind, Result};
use language::names::{closest, spelt_alike};
use net::escape;

use super::issues::{Label, no_tracker};
use super::{Gitea, Issue, RepoName, StateFilter};
use crate::{MOST_ROWS, Omitted, PartialList};

/// The labels that a repository's issues may bear.
pub(super) struct Labels<'a> {
    repo: &'a RepoName,
    own: Vec<Label>,
    /// `None` if the token may not see them.
    shared: Option<Vec<Label>>,
}

impl Gitea {
    pub(super) fn labels<'a>(&self, repo: &'a RepoName) -> Result<Labels<'a>> {
        let own = self.pages(&repo.path("/labels?"), MOST_ROWS, identity);
        let own = self.explain(repo, own, |_| Err(no_tracker(repo)))?.rows;
        let shared = match self.pages(&format!("/orgs/{}/labels?", escape(repo.owner())), MOST_ROWS, identity) {
            // The owner is a person.
            Err(error) if error.kind == Kind::NotFound => Some(Vec::new()),
            listed => listed.ok().map(|listed| listed.rows),
        };
        Ok(Labels { repo, own, shared })
    }

    /// The newest issues of a repository that bear a label.
    pub fn labelled(
        &self,
        repo: &RepoName,
        state: StateFilter,
        text: &str,
        limit: usize,
    ) -> Result<PartialList<Issue>> {
        if text.contains(',') {
            return Err(Kind::Usage.error("Gitea cannot filter by a label with a comma").hint("give one label"));
        }
        let filter = |name: &str| format!("labels={}&", escape(name));
        // The server ignores a label filter unless it is the exact name of one of the repository's own labels.
        let listed = self.filtered(Some(repo), state, &filter(text), limit)?;
        if listed.rest == Omitted::None && listed.rows.iter().all(|issue| issue.bears(text)) {
            return Ok(listed);
        }
        let labels = self.labels(repo)?;
        if let Some(own) = among(&labels.own, text) {
            return if own.name == text {
                Ok(listed)
            } else {
                self.filtered(Some(repo), state, &filter(&own.name), limit)
            };
        }
        // The search API knows an organisation's labels, but cannot be limited to one repository.
        let shared = labels.find(text);
        let name = shared.as_ref().map_or(text, |label| &label.name);
        let filter = format!("owner={}&{}", escape(repo.owner()), filter(name));
        let PartialList { mut rows, rest } = self.filtered(None, state, &filter, MOST_ROWS)?;
        rows.retain(|issue| issue.bears(name) && issue.repository.as_deref().is_some_and(|home| repo.is(home)));
        match shared {
            Err(unknown) if rows.is_empty() => Err(unknown),
            _ => Ok(PartialList::first(rows, limit, rest != Omitted::None)),
        }
    }
}

impl Issue {
    fn bears(&self, label: &str) -> bool {
        self.labels.iter().any(|own| own == label)
    }
}

impl Labels<'_> {
    pub fn find(&self, text: &str) -> Result<&Label> {
        let shared = || among(self.shared.as_deref()?, text);
        among(&self.own, text).or_else(shared).ok_or_else(|| self.lack(text))
    }

    fn lack(&self, text: &str) -> Error {
        let names = || self.own.iter().chain(self.shared.iter().flatten()).map(|label| &*label.name);
        let known = if names().next().is_none() { "none".into() } else { some_of(names(), 20) };
        let unseen =
            if self.shared.is_none() { "; an organisation's labels take the scope read:organization" } else { "" };
        Kind::NotFound
            .error(format!("{} has no label {text:?}", self.repo))
            .candidates(closest(text, names()))
            .hint(format!("it has {known}{unseen}"))
    }
}

/// The label of exactly this name, else one that is spelt alike.
fn among<'a>(labels: &'a [Label], text: &str) -> Option<&'a Label> {
    let alike = || labels.iter().find(|label| spelt_alike(&label.name, text));
    labels.iter().find(|label| label.name == text).or_else(alike)
}

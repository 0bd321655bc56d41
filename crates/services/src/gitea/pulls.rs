//! What decides whether a pull request may be merged: its reviews, and the checks of its last commit.

use std::convert::identity;

use kit::Result;
use net::escape;
use serde::{Deserialize, Serialize};

use super::issues::login;
use super::{Gitea, RepoName};
use crate::{MOST_ROWS, list_or_null};

/// The reviews and checks of a pull request.
#[derive(Debug, Serialize)]
pub struct MergeReadiness {
    /// The reviews that have been submitted, oldest first.
    pub reviews: Vec<Review>,
    /// What all checks come to, such as `success`, `pending` or `failure`; `None` if there are none.
    pub checks_state: Option<String>,
    /// The latest result of each check.
    pub checks: Vec<CommitCheck>,
}

/// A review.
#[derive(Debug, Serialize, Deserialize)]
pub struct Review {
    /// Who wrote it.
    #[serde(rename(deserialize = "user"), deserialize_with = "login")]
    pub author: String,
    /// `APPROVED`, `REQUEST_CHANGES` or `COMMENT`.
    pub state: String,
    /// Its text.
    #[serde(default)]
    pub body: String,
    /// Whether it has been set aside, so that it no longer counts.
    #[serde(default)]
    pub dismissed: bool,
    /// How many comments on lines of code belong to it.
    #[serde(default)]
    pub comments_count: usize,
}

/// The result of one check.
#[derive(Debug, Serialize, Deserialize)]
pub struct CommitCheck {
    /// The check's name.
    #[serde(rename(deserialize = "context"))]
    pub name: String,
    /// Such as `success`, `pending` or `failure`.
    pub status: String,
    /// What it says of the result.
    #[serde(default)]
    pub description: String,
}

#[derive(Deserialize)]
struct Pull {
    head: Head,
}

#[derive(Deserialize)]
struct Head {
    sha: String,
}

#[derive(Deserialize)]
struct CombinedStatus {
    state: String,
    #[serde(default, deserialize_with = "list_or_null")]
    statuses: Vec<CommitCheck>,
}

impl Gitea {
    /// The reviews and checks of a pull request.
    pub fn readiness(&self, repo: &RepoName, number: u64) -> Result<MergeReadiness> {
        let path = repo.path(&format!("/pulls/{number}"));
        let mut reviews: Vec<Review> = self.pages(&format!("{path}/reviews?"), MOST_ROWS, identity)?.rows;
        reviews.retain(|review| !["PENDING", "REQUEST_REVIEW"].contains(&review.state.as_str()));
        let Pull { head } = self.read(&path)?;
        let CombinedStatus { state, statuses } =
            self.read(&repo.path(&format!("/commits/{}/status?limit=50", escape(&head.sha))))?;
        Ok(MergeReadiness { reviews, checks_state: (!statuses.is_empty()).then_some(state), checks: statuses })
    }
}

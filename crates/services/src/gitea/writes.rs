//! Opening, commenting on and closing issues. Each is sent once, as a repeat would make a duplicate.

use kit::{Kind, Result};
use net::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::issues::{no_issue, no_tracker};
use super::{Comment, Gitea, Issue, RepoName};
use crate::reply;

/// The server cuts a longer title without a word. It measures width, and takes what is beyond Latin-1 to be two wide.
const LONGEST_TITLE: usize = 255;

impl Gitea {
    /// Opens an issue. The server leaves out the labels of someone who may not set them.
    pub fn create_issue(&self, repo: &RepoName, title: &str, body: &str, labels: &[String]) -> Result<Issue> {
        let title = title.trim();
        if !(1..=LONGEST_TITLE).contains(&title.chars().map(|c| if c > 'ÿ' { 2 } else { 1 }).sum()) {
            let problem = format!("a title has 1 to {LONGEST_TITLE} characters, or half as many in other scripts");
            return Err(Kind::Usage.error(problem).hint("put the details in --body"));
        }
        let mut ids = Vec::new();
        if !labels.is_empty() {
            let known = self.labels(repo)?;
            ids = labels.iter().map(|text| Ok(known.find(text)?.id)).collect::<Result<_>>()?;
        }
        let issue = json!({"title": title, "body": body, "labels": ids});
        self.explain(repo, self.write(Method::POST, &repo.path("/issues"), &issue), |_| Err(no_tracker(repo)))
    }

    /// Comments on an issue or a pull request.
    pub fn comment(&self, repo: &RepoName, number: u64, text: &str) -> Result<Comment> {
        if text.trim().is_empty() {
            return Err(Kind::Usage.error("the comment is empty"));
        }
        // The server answers a comment on a missing issue with a 500, which would leave the outcome in doubt.
        self.issue(repo, number)?;
        let path = repo.path(&format!("/issues/{number}/comments"));
        self.explain(repo, self.write(Method::POST, &path, &json!({"body": text})), |_| Err(no_issue(repo, number)))
    }

    /// Closes an issue, and says whether it was open. A pull request is refused.
    pub fn close_issue(&self, repo: &RepoName, number: u64) -> Result<(Issue, bool)> {
        let issue = self.issue(repo, number)?.issue;
        if issue.is_pull {
            return Err(Kind::Usage.error(format!("{repo}#{number} is a pull request, not an issue")).hint(issue.url));
        }
        if issue.state == "closed" {
            return Ok((issue, false));
        }
        let issue: Issue =
            self.write(Method::PATCH, &repo.path(&format!("/issues/{number}")), &json!({"state": "closed"}))?;
        if issue.state != "closed" {
            return Err(Kind::Failed.error(format!("Gitea left {repo}#{number} open")).hint(issue.url));
        }
        Ok((issue, true))
    }

    fn write<T: DeserializeOwned>(&self, method: Method, path: &str, body: &Value) -> Result<T> {
        let reply = self.accept(self.client.send(method, &format!("/api/v1{path}"), body)?)?;
        reply::decode_write(self.client.endpoint(), &reply).map_err(|error| reply::without(&self.token, error))
    }
}

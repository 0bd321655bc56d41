//! Executions: the records of a workflow's runs.

use std::time::{Duration, Instant};

use kit::{Error, Kind, Result};
use net::{Response, escape};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::N8n;
use crate::wait::Backoff;
use crate::{Omitted, PartialList, Time, optional_time, reply};

/// The statuses that executions can be listed by.
pub const STATUSES: [&str; 6] = ["success", "error", "running", "waiting", "canceled", "crashed"];

/// One run of a workflow. Its data is never kept: that holds a webhook's secret headers in clear.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all(deserialize = "camelCase"))]
pub struct Execution {
    /// Its id, which is a number in a string.
    #[serde(deserialize_with = "id")]
    pub id: String,
    /// Its workflow's id.
    #[serde(deserialize_with = "id")]
    pub workflow_id: String,
    /// Its workflow's name, where the caller has looked that up.
    #[serde(skip_deserializing)]
    pub workflow: Option<String>,
    /// One of [`STATUSES`], `new` or `unknown`. n8n's own `finished` stays false after a failure.
    pub status: String,
    /// What started it, such as `webhook` or `trigger`.
    pub mode: String,
    /// When it began.
    #[serde(serialize_with = "optional_time")]
    pub started_at: Option<Time>,
    /// When it ended or paused.
    #[serde(serialize_with = "optional_time")]
    pub stopped_at: Option<Time>,
    /// Why it failed, if it was asked for by its id.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub error: Option<ExecutionFailure>,
}

/// Where and why a run failed.
#[derive(Debug, Clone, Serialize)]
pub struct ExecutionFailure {
    /// The node.
    pub node: Option<String>,
    /// Its message.
    pub message: String,
}

#[derive(Deserialize)]
struct WithData {
    data: Data,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data {
    result_data: ResultData,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResultData {
    error: Value,
    last_node_executed: Option<String>,
}

/// Older servers write an id as a number.
fn id<'de, D: Deserializer<'de>>(id: D) -> Result<String, D::Error> {
    Value::deserialize(id).map(|id| crate::plain(&id))
}

impl Execution {
    /// Its id as the number by which runs are in order.
    pub(super) fn number(&self) -> u64 {
        self.id.parse().unwrap_or_default()
    }

    /// Whether it has yet to end.
    pub fn is_under_way(&self) -> bool {
        ["new", "running", "waiting"].contains(&&*self.status)
    }

    /// How long it took, once it has ended.
    pub fn duration(&self) -> Option<Duration> {
        (self.stopped_at? - self.started_at?).to_std().ok().filter(|_| !self.is_under_way())
    }

    /// The error to end with, if it ended and did not succeed.
    pub fn failure(&self) -> Option<Error> {
        let how = match &self.error {
            _ if self.is_under_way() || self.status == "success" => return None,
            Some(ExecutionFailure { node: Some(node), message }) => format!("failed at the node {node:?}: {message}"),
            Some(ExecutionFailure { node: None, message }) => format!("failed: {message}"),
            None => format!("ended as {}", self.status),
        };
        Some(Kind::Failed.error(format!("execution {} {how}", self.id)))
    }
}

impl N8n {
    /// The newest executions, of one workflow or of all.
    pub fn executions(
        &self,
        workflow_id: Option<&str>,
        status: Option<&str>,
        limit: usize,
    ) -> Result<PartialList<Execution>> {
        let of = workflow_id.map(|id| format!("workflowId={}&", escape(id))).unwrap_or_default();
        let list =
            |filter: &str| self.pages::<Execution>(&format!("/executions?{of}{filter}"), "execution:list", limit);
        if let Some(status) = status {
            return list(&format!("status={}&", escape(status)));
        }
        // The plain list hides those that run. They are asked for first, so that one that ends meanwhile is not missed.
        let running = list("status=running&")?;
        let PartialList { mut rows, rest } = list("")?;
        rows.extend(running.rows);
        rows.sort_by_key(|execution| std::cmp::Reverse(execution.number()));
        rows.dedup_by_key(|execution| execution.number());
        Ok(PartialList::first(rows, limit, [rest, running.rest] != [Omitted::None; 2]))
    }

    /// An execution as it is when it ends, or at the deadline. `None` if n8n keeps no record of it.
    pub fn execution(&self, id: &str, deadline: Instant) -> Result<Option<Execution>> {
        let mut backoff = Backoff::until(deadline);
        loop {
            let Some(reply) = self.record(id, false)? else { return Ok(None) };
            let execution: Execution = self.decode(&reply)?;
            if execution.failure().is_some() {
                return Ok(Some(Execution { error: self.cause(id), ..execution }));
            }
            if !execution.is_under_way() || !backoff.rest() {
                return Ok(Some(execution));
            }
        }
    }

    pub(super) fn record(&self, id: &str, with_data: bool) -> Result<Option<Response>> {
        self.get(&format!("/executions/{}?includeData={with_data}", escape(id)), "execution:read")
    }

    /// A run whose data is pruned or too large to read has failed all the same.
    fn cause(&self, id: &str) -> Option<ExecutionFailure> {
        let result = self.record(id, true).ok()??.json::<WithData>().ok()?.data.result_data;
        let message = reply::shortened(&self.without_secrets(result.error["message"].as_str()?));
        Some(ExecutionFailure { node: result.last_node_executed, message })
    }
}

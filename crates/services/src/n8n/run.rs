//! What a workflow is started with, and what comes of it.

use std::time::Instant;

use kit::{Error, Kind};
use serde::Serialize;
use serde_json::Value;

use super::executions::{Execution, ExecutionFailure};

/// What to start a workflow with.
pub struct TriggerRequest {
    /// The body, or the query of a webhook that takes `GET`.
    pub data: Option<Value>,
    /// The Webhook node to call, of several.
    pub node: Option<String>,
    /// The HTTP method to call it with, of several.
    pub method: Option<String>,
    /// When to stop waiting for the end.
    pub end: Instant,
}

/// How a workflow is started.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TriggerMethod {
    /// By calling its Webhook node.
    Webhook,
    /// Through n8n's MCP endpoint.
    Mcp,
}

/// A run that was started.
#[derive(Debug, Serialize)]
pub struct WorkflowRun {
    /// The workflow's name.
    pub workflow: String,
    /// The workflow's id.
    pub workflow_id: String,
    /// The execution's id; `None` if n8n keeps no record of it.
    pub execution_id: Option<String>,
    /// The execution's status; `started` if the workflow is set to keep no record of a success.
    pub status: String,
    /// How it was started.
    pub via: TriggerMethod,
    /// Why it failed.
    pub error: Option<ExecutionFailure>,
    /// What a workflow that answers its webhook itself has answered.
    pub response: Option<Value>,
    /// The HTTP status of that answer.
    pub response_status: Option<u16>,
    /// The record, as it was last seen.
    #[serde(skip)]
    pub execution: Option<Execution>,
}

impl WorkflowRun {
    /// The error to end with, if the run failed or the workflow turned the call down.
    pub fn failure(&self) -> Option<Error> {
        let refusal = self.response_status.filter(|status| *status >= 400);
        let refusal =
            refusal.map(|status| Kind::Failed.error(format!("it ran, and answered the call with HTTP {status}")));
        self.execution.as_ref().and_then(Execution::failure).or(refusal).map(|error| error.about(&self.workflow))
    }
}

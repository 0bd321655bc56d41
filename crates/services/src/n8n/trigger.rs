//! Whether and how a workflow can be started.

use kit::{Kind, Result};
use language::names::spelt_alike;

use super::run::{TriggerMethod, TriggerRequest, WorkflowRun};
use super::watch::RunTracker;
use super::webhook::WebhookCall;
use super::workflows::WorkflowNode;
use super::{Headers, N8n, Workflow, mcp};

impl N8n {
    /// How a workflow would be started, or what to change in n8n so that it can be.
    pub fn way(&self, workflow: &Workflow) -> Result<TriggerMethod> {
        let has = |kind| !workflow.nodes_of(kind).is_empty();
        let is_open_to_mcp = workflow.settings["availableInMCP"] == true;
        let (why, remedy) = match () {
            () if workflow.is_archived => ("it is archived", "in n8n, unarchive and publish it".into()),
            // A draft that is started by hand cannot be published. Any other is unpublished on purpose.
            () if !workflow.active && (has("webhook") || !has("manualTrigger")) => {
                ("it is not published", "in n8n, open it and press Publish".into())
            }
            () if is_open_to_mcp && self.mcp_token.is_some() => return Ok(TriggerMethod::Mcp),
            () if has("webhook") => return Ok(TriggerMethod::Webhook),
            () if is_open_to_mcp => ("it has no Webhook node, and no MCP token is set", mcp::TOKEN_HINT.into()),
            () => (
                "it has no Webhook node",
                "in n8n, add a Webhook node and publish; or switch on Available in MCP in its settings".to_owned(),
            ),
        };
        Err(Kind::Failed.error(format!("{:?} cannot be started: {why}", workflow.name)).hint(remedy))
    }

    /// Starts a workflow, once, and follows the run. Once the request has left, no error suggests sending it again.
    pub fn trigger(&self, workflow: &Workflow, request: &TriggerRequest) -> Result<WorkflowRun> {
        // The MCP endpoint takes no other body than an object.
        let needs_webhook = workflow.active && request.data.as_ref().is_some_and(|data| !data.is_object());
        let via = self.way(workflow).map(|way| if needs_webhook { TriggerMethod::Webhook } else { way })?;
        let node = webhook_node(workflow, request.node.as_deref())?;
        let call = node.map(|node| WebhookCall::new(workflow, node, request)).transpose()?;
        let watch = RunTracker::begin(self, workflow, request.end)?;
        match (call, &self.mcp_token) {
            (Some(call), _) if via == TriggerMethod::Webhook => watch.by_webhook(&call),
            (call, Some(token)) if call.is_some() || request.data.is_none() => watch.by_mcp(token, call.as_ref()),
            _ => Err(Kind::Usage
                .error(format!("{:?} has no Webhook node to take --data", workflow.name))
                .hint("leave out --data, or add one in n8n")),
        }
    }

    pub(super) fn headers_for(&self, workflow: &Workflow) -> Option<&Headers> {
        let by_name = || self.webhook_headers.iter().find(|(name, _)| spelt_alike(name, &workflow.name));
        self.webhook_headers.get(&workflow.id).or_else(|| by_name().map(|(_, headers)| headers))
    }
}

/// The Webhook node to call. Each of several may do something else, so none is chosen for the user.
fn webhook_node<'a>(workflow: &'a Workflow, wanted: Option<&str>) -> Result<Option<&'a WorkflowNode>> {
    let nodes = workflow.nodes_of("webhook");
    let problem = match (wanted, &nodes[..]) {
        (None, [] | [_]) => return Ok(nodes.first().copied()),
        (None, _) => "several Webhook nodes".to_owned(),
        (Some(name), _) => match nodes.iter().find(|node| spelt_alike(&node.name, name)) {
            Some(node) => return Ok(Some(node)),
            None => format!("no Webhook node {name:?}"),
        },
    };
    Err(Kind::NotFound
        .error(format!("{:?} has {problem}", workflow.name))
        .candidates(nodes.iter().map(|node| &node.name))
        .hint("name one with --node"))
}

//! The request that a Webhook node listens for, and what its refusals mean.

use kit::{Error, Kind, Result};
use net::{Client, Endpoint, Method, Response, escape};
use serde_json::Value;

use super::workflows::WorkflowNode;
use super::{TriggerRequest, Workflow};
use crate::reply;

/// A call of a webhook, ready to be sent.
pub(super) struct WebhookCall<'a> {
    workflow: &'a Workflow,
    pub node: &'a WorkflowNode,
    method: Method,
    data: Option<&'a Value>,
}

impl<'a> WebhookCall<'a> {
    pub fn new(workflow: &'a Workflow, node: &'a WorkflowNode, request: &'a TriggerRequest) -> Result<Self> {
        let data = request.data.as_ref();
        let methods: Vec<_> = match &node.parameters.http_method {
            Value::String(method) => vec![method.as_str()],
            Value::Array(methods) => methods.iter().filter_map(Value::as_str).collect(),
            _ if node.parameters.multiple_methods == true => vec!["GET", "POST"],
            _ => vec!["GET"],
        };
        let preferred = [Method::POST, Method::PUT, Method::PATCH, Method::GET, Method::HEAD, Method::DELETE];
        let is_wanted = |method: &str| request.method.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(method));
        let method = preferred.into_iter().find(|it| methods.contains(&it.as_str()) && is_wanted(it.as_str()));
        let method = method
            .ok_or_else(|| Kind::Usage.error(format!("the node {:?} takes only {}", node.name, methods.join(", "))))?;
        let call = Self { workflow, node, method, data };
        if !call.has_body() && data.is_some_and(|data| !data.is_object()) {
            let problem = format!("this webhook takes {}, so --data has to be an object", call.method);
            return Err(Kind::Usage.error(problem).hint("its fields become the query"));
        }
        Ok(call)
    }

    fn has_body(&self) -> bool {
        ![Method::GET, Method::HEAD].contains(&self.method)
    }

    /// Whether the reply is the workflow's own, and not just n8n's receipt.
    pub fn is_answered_by_workflow(&self) -> bool {
        self.node.parameters.response_mode.as_str().is_some_and(|mode| mode != "onReceived")
    }

    /// The kind of secret that the node asks for.
    pub fn authentication(&self) -> Option<&str> {
        self.node.parameters.authentication.as_str().filter(|kind| *kind != "none")
    }

    /// The data as the MCP endpoint takes it.
    pub fn as_input(&self) -> Value {
        let mut input = serde_json::json!({"method": self.method.as_str()});
        match self.data {
            Some(data) if self.has_body() => input["body"] = data.clone(),
            Some(_) => input["query"] = self.fields().collect(),
            None => {}
        }
        input
    }

    fn fields(&self) -> impl Iterator<Item = (&str, String)> {
        self.data.and_then(Value::as_object).into_iter().flatten().map(|(name, value)| (&**name, crate::plain(value)))
    }

    /// The path and query. A part of the path such as `:room` is taken from the data.
    fn path(&self) -> Result<String> {
        let own = self.node.parameters.path.as_str().unwrap_or_default().trim();
        let parts: Vec<_> = own.split('/').filter(|part| !part.is_empty()).collect();
        let is_under_id = parts.is_empty() || parts.iter().any(|part| part.starts_with(':'));
        let fill = |part: &str| match part.strip_prefix(':') {
            None => Ok(escape(part)),
            Some(name) => self.fields().find(|field| field.0 == name).map(|field| escape(&field.1)).ok_or_else(|| {
                Kind::Usage
                    .error(format!("the webhook's path {own} needs a value for {name}"))
                    .hint(format!("add --data '{{\"{name}\": \"VALUE\"}}'"))
            }),
        };
        let start = match &self.node.webhook_id {
            Some(id) => Vec::from_iter(is_under_id.then(|| escape(id))),
            // Such a node was made through the API, or long ago.
            None => vec![escape(&self.workflow.id), escape(&self.node.name.to_lowercase())],
        };
        let path = [start, parts.into_iter().map(fill).collect::<Result<_>>()?].concat().join("/");
        let query =
            self.fields().filter(|_| !self.has_body()).map(|(name, value)| escape(name) + "=" + &escape(&value));
        let query = query.collect::<Vec<_>>().join("&");
        Ok(format!("/webhook/{path}{}{query}", if query.is_empty() { "" } else { "?" }))
    }

    /// Sends it, once.
    pub fn send(&self, client: &Client) -> Result<Response> {
        let (method, path) = (self.method.clone(), self.path()?);
        match self.has_body() {
            true => client.send(method, &path, self.data.unwrap_or(&serde_json::json!({}))),
            false => client.send_bare(method, &path),
        }
    }

    /// Fails if the node's Only Run If dropped the call, which n8n answers like a success.
    pub fn check_condition(&self, reply: &Response) -> Result<()> {
        let has_condition = self.node.parameters.options["onlyRunIf"].is_string();
        if has_condition && reply::message(reply).is_some_and(|message| message == "Webhook call received") {
            let problem = format!("{:?} did not run: the call does not meet its condition", self.workflow.name);
            let hint = format!("give --data that fits Only Run If of the node {:?}", self.node.name);
            return Err(Kind::Failed.error(problem).hint(hint));
        }
        Ok(())
    }

    /// The error for a reply with which n8n turned the call away.
    pub fn refusal(&self, endpoint: &Endpoint, reply: &Response) -> Error {
        let (node, options) = (&self.node.name, &self.node.parameters.options);
        let turned_away = |kind: Kind, why: &str| kind.error(format!("the webhook refused the call: {why}"));
        match reply.status {
            403 if reply.body.starts_with(b"IP is not") => turned_away(Kind::Failed, "this machine is not allowed")
                .hint(format!("in n8n, add it to the IP allowlist of the node {node:?}")),
            // These two get the same reply.
            401 | 403 if options["ignoreBots"] == true => turned_away(Kind::Failed, "it ignores programs")
                .hint(format!("in n8n, switch off the option Ignore Bots of the node {node:?}")),
            401 | 403 if self.authentication().is_some() => turned_away(Kind::Unreachable, "the secret is wrong")
                .hint("correct the workflow's entry under [n8n.webhook_headers]"),
            404 => turned_away(Kind::Failed, &reply::message(reply).unwrap_or_else(|| "HTTP 404".into()))
                .hint("a workflow that was just published takes a moment; else publish it again in n8n"),
            _ => reply::refusal(endpoint, reply),
        }
    }
}

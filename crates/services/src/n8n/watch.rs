//! Starting a run, and finding out what became of that very one.

use std::collections::HashSet;
use std::time::Instant;

use kit::secret::Secret;
use kit::text::command_line;
use kit::{Error, Kind, Result};
use net::{Client, Endpoint, Response};
use serde_json::{Value, json};

use super::webhook::WebhookCall;
use super::{Execution, N8n, TriggerMethod, Workflow, WorkflowRun};
use crate::reply;
use crate::wait::{self, Backoff};

/// How many of a workflow's newest runs are searched for the one that we started.
const MAX_RUNS_SEARCHED: usize = 100;
/// A webhook's reply names no execution, so ours is known by this header in its data.
const MARK_HEADER: &str = "x-homeai-run";
/// The longest reply of a workflow that is passed on.
const LONGEST_RESPONSE: usize = 64 << 10;

/// One run, from its start to the end of the wait.
pub(super) struct RunTracker<'a> {
    n8n: N8n,
    workflow: &'a Workflow,
    /// The number of the workflow's last run before ours.
    newest: u64,
    /// When the wait is over.
    end: Instant,
    /// The deadline for the call. It is later than `end` if n8n would otherwise have no time to start the run.
    call_end: Instant,
}

impl<'a> RunTracker<'a> {
    /// Notes the newest run. If the API key may not read runs, this fails before anything is started.
    pub fn begin(n8n: &N8n, workflow: &'a Workflow, end: Instant) -> Result<Self> {
        let newest = n8n.executions(Some(&workflow.id), None, 1)?.rows.first().map_or(0, Execution::number);
        let call_end = end.max(Instant::now() + wait::MIN_ANSWER_TIME);
        Ok(Self { n8n: n8n.until(call_end)?, workflow, newest, end, call_end })
    }

    pub fn by_mcp(&self, token: &Secret, call: Option<&WebhookCall>) -> Result<WorkflowRun> {
        let mode = if self.workflow.active { "production" } else { "manual" };
        let mut arguments = json!({"workflowId": self.workflow.id, "executionMode": mode});
        if let Some(call) = call {
            arguments["triggerNodeName"] = call.node.name.as_str().into();
            arguments["inputs"] = json!({"webhookData": call.as_input()});
        }
        self.follow(TriggerMethod::Mcp, Some(self.n8n.execute(token, &arguments)?))
    }

    pub fn by_webhook(&self, call: &WebhookCall) -> Result<WorkflowRun> {
        let mark = format!("{:016x}", fastrand::u64(..));
        let answer = match call.send(&self.client(call, &mark)?) {
            Err(never_left) if never_left.kind != Kind::Unconfirmed => return Err(never_left),
            answer => answer,
        };
        answer.iter().try_for_each(|reply| call.check_condition(reply))?;
        // A workflow may answer with any status itself, so even a refusal is checked against the record.
        let status = answer.as_ref().ok().map(|reply| reply.status);
        let is_refusal = matches!(status, Some(300..500));
        let deadline = if is_refusal { Instant::now() } else { self.call_end };
        let id = self.find(&mark, deadline).map_err(|error| self.lost_sight(error))?;
        let own_answer = answer.as_ref().ok().filter(|_| call.is_answered_by_workflow());
        let (response, response_status) = (own_answer.and_then(|reply| self.response(reply)), own_answer.and(status));
        let run = match (&id, answer) {
            (Some(_), _) => self.follow(TriggerMethod::Webhook, id)?,
            (None, Err(silence)) => return Err(self.lost_sight(silence)),
            // This reply comes when the last node is done.
            (None, Ok(reply)) if reply.status < 300 && call.node.parameters.response_mode == "lastNode" => {
                self.run(TriggerMethod::Webhook, "success")
            }
            (None, Ok(reply)) if reply.status < 300 => self.follow(TriggerMethod::Webhook, None)?,
            (None, Ok(reply)) => {
                let error = call.refusal(self.n8n.endpoint(), &reply);
                let error = Error { message: self.n8n.without_secrets(&error.message), ..error };
                let is_n8ns_word = is_refusal || (reply.status == 500 && reply::message(&reply).is_some());
                return Err(if is_n8ns_word { error.about(&self.workflow.name) } else { self.lost_sight(error) });
            }
        };
        Ok(WorkflowRun { response: response.filter(|_| run.error.is_none()), response_status, ..run })
    }

    /// A client without the API key, which would end up in the run's data.
    fn client(&self, call: &WebhookCall, mark: &str) -> Result<Client> {
        let headers = self.n8n.headers_for(self.workflow);
        if let (Some(kind), None) = (call.authentication(), headers) {
            let (name, header) = (
                &self.workflow.name,
                match kind {
                    "headerAuth" => "HEADER = \"VALUE\"",
                    "basicAuth" => "Authorization = \"Basic BASE64\"",
                    _ => "Authorization = \"Bearer TOKEN\"",
                },
            );
            return Err(Kind::Usage
                .error(format!("the webhook of {name:?} asks for a secret ({kind}), and none is set"))
                .hint(format!("copy its credential to [n8n.webhook_headers], as {name:?} = {{ {header} }}")));
        }
        let timeout = self.call_end.saturating_duration_since(Instant::now());
        let endpoint = Endpoint { timeout, ..self.n8n.endpoint().clone() };
        let client = Client::new(endpoint).with_header(MARK_HEADER, mark)?;
        headers.into_iter().flatten().try_fold(client, |client, (name, value)| client.with_header(name, value.expose()))
    }

    /// The id of the run that holds our mark. Others may start the same workflow at the same moment.
    fn find(&self, mark: &str, deadline: Instant) -> Result<Option<String>> {
        let (mut backoff, mut seen) = (Backoff::until(deadline), HashSet::new());
        loop {
            let newer = self.n8n.executions(Some(&self.workflow.id), None, MAX_RUNS_SEARCHED)?.rows;
            for run in newer.into_iter().rev().filter(|run| run.number() > self.newest) {
                // One that is under way may not have its data yet.
                let is_new = run.is_under_way() || seen.insert(run.number());
                let record = if is_new { self.n8n.record(&run.id, true)? } else { None };
                if record.is_some_and(|record| String::from_utf8_lossy(&record.body).contains(mark)) {
                    return Ok(Some(run.id));
                }
            }
            if !backoff.rest() {
                return Ok(None);
            }
        }
    }

    /// Waits for the end of a run that n8n has accepted.
    fn follow(&self, via: TriggerMethod, id: Option<String>) -> Result<WorkflowRun> {
        let record = id.as_deref().map(|id| self.n8n.execution(id, self.end));
        let keeps = |what: &str| self.workflow.settings[what] != "none";
        match record.transpose().map_err(|error| self.lost_sight(error))?.flatten() {
            Some(execution) => {
                let run = self.run(via, &execution.status);
                Ok(WorkflowRun { execution_id: id, error: execution.error.clone(), execution: Some(execution), ..run })
            }
            None if !keeps("saveDataSuccessExecution") && keeps("saveDataErrorExecution") => {
                Ok(self.run(via, "started"))
            }
            None => Err(self.lost_sight(Kind::Unconfirmed.error("n8n shows no record of the run"))),
        }
    }

    fn run(&self, via: TriggerMethod, status: &str) -> WorkflowRun {
        WorkflowRun {
            workflow: self.workflow.name.clone(),
            workflow_id: self.workflow.id.clone(),
            execution_id: None,
            status: status.into(),
            via,
            error: None,
            response: None,
            response_status: None,
            execution: None,
        }
    }

    fn response(&self, reply: &Response) -> Option<Value> {
        let text = self.n8n.without_secrets(str::from_utf8(&reply.body).ok().filter(|text| !text.is_empty())?);
        Some(match text.len() {
            length if length > LONGEST_RESPONSE => format!("[{length} bytes; see the execution in n8n]").into(),
            _ => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        })
    }

    fn lost_sight(&self, error: Error) -> Error {
        let history = command_line(["workflow-ctl", "history", &self.workflow.id]);
        reply::as_unconfirmed(error)
            .about(format_args!("{:?} was called, but its outcome is not known", self.workflow.name))
            .hint(format!("do not trigger it again before you have looked: {history}"))
    }
}

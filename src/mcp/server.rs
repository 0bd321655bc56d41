//! The protocol: listing tools, calling them, and asking the person.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use ::server::ModelCommands;
use access::Grant;
use agent::{CommandRequest, CommandResult, Confirmation, Outcome, Runner};
use command::policy::{Pattern, Policy, is_default_for_key};
use kit::Kind;
use kit::env::Env;
use kit::settings::Settings;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ElicitRequest, Implementation, InputRequest,
    InputRequiredResult, ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig,
    ServerRequest,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::tool::McpTool;

/// What is offered by default. A model pays for the list in every turn, so it is kept under 24 kB.
#[rustfmt::skip]
const EVERYDAY: &[&str] = &[
    "ha overview", "ha list", "ha state", "ha services", "ha on", "ha off", "ha set", "ha open", "ha close", "ha lock",
    "ha unlock", "ha call", "ha undo", "ha history", "ha why", "ha say", "ha notify", "ha todo",
    "ha weather", "ha audit",
    "automation list", "automation show", "automation save", "automation backtest", "automation why-not",
    "automation traces",
    "routine list-routines", "routine run", "routine create-routine",
    "music now-playing", "music play", "music pause", "music next", "music volume",
    "calendar upcoming", "calendar add", "calendar remind", "calendar reminders", "calendar cancel-reminder",
    "schedule add", "schedule list", "schedule remove",
    "memory add", "memory search", "memory delete",
    "character list", "character switch", "mode status", "mode private", "mode public", "monitor status",
];
/// How long a person has to answer.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(300);
const MOST_OPEN_QUESTIONS: usize = 64;
const QUESTION: &str = "confirm";

pub(super) struct Server {
    env: Env,
    wanted: Vec<Pattern>,
    /// Whether it also offers what a key has only by `allow`, such as cameras.
    offers_extras: bool,
    /// Since revision 2026-07-28, the client asks and then repeats the call. What it may confirm stays with us.
    open: Mutex<VecDeque<Question>>,
}

struct Question {
    handle: String,
    call: Vec<String>,
    grant: Grant,
    asked: Instant,
}

impl Server {
    pub fn new(env: Env, mut wanted: Vec<Pattern>) -> Self {
        let mut offers_extras = false;
        if wanted.is_empty() {
            wanted.extend(EVERYDAY.iter().flat_map(|text| Pattern::parse(text, tools::TOOLS)));
            offers_extras = env.caller().key().is_some();
        }
        Self { env, wanted, offers_extras, open: Mutex::default() }
    }

    fn mcp_tools(&self) -> impl Iterator<Item = McpTool> {
        let wanted = tools::TOOLS.commands().filter(|(tool, entry)| {
            self.wanted.iter().any(|it| it.covers(tool, entry))
                || self.offers_extras && !is_default_for_key(tool, entry)
        });
        wanted.map(|(tool, entry)| McpTool { tool, entry })
    }

    async fn run(&self, call: &[String], agreed: Option<Grant>, asks_owner: bool) -> Outcome {
        let (request, env) =
            (CommandRequest { words: call.into(), agreed, asks_owner, ..CommandRequest::default() }, self.env.clone());
        let outcome = tokio::task::spawn_blocking(move || ModelCommands(tools::TOOLS).run(&env, &request)).await;
        outcome.unwrap_or_else(|error| failed(Kind::Unconfirmed.error(format!("the command broke off: {error}"))))
    }

    async fn answered(&self, call: &[String], grant: Grant, answer: &Value) -> Outcome {
        if answer["action"] == "accept" && answer["content"][QUESTION] == true {
            return self.run(call, Some(grant), false).await;
        }
        failed(
            Kind::NeedsConfirmation.error("the user has not agreed. Nothing was sent").hint("do not try another way"),
        )
    }

    fn keep(&self, question: Question) {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        open.truncate(MOST_OPEN_QUESTIONS - 1);
        open.push_front(question);
    }

    /// An answer counts once, in time, and only for the very call that raised the question.
    fn take(&self, handle: &str, call: &[String]) -> Option<Grant> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let question = open.iter().position(|it| it.handle == handle).and_then(|at| open.remove(at))?;
        (question.call == call && question.asked.elapsed() < ANSWER_TIMEOUT).then_some(question.grant)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("homeai", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let policy = Settings::load(self.env.clone()).and_then(|it| Policy::load(&it, self.env.caller(), tools::TOOLS));
        let policy = policy.map_err(|error| ErrorData::internal_error(error.message, None))?;
        let mcp_tools = self.mcp_tools().filter(|it| policy.judge(it.tool, it.entry).allowed && it.is_callable());
        Ok(ListToolsResult::with_all_items(from_json(mcp_tools.map(McpTool::describe).collect())?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mcp_tool = self.mcp_tools().find(|mcp_tool| mcp_tool.name() == request.name);
        let mcp_tool =
            mcp_tool.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool {:?}", request.name), None))?;
        let call = match mcp_tool.command_line(&request.arguments.unwrap_or_default()) {
            Ok(words) => words,
            Err(error) => return Ok(result(failed(error))),
        };
        if let Some(grant) = request.request_state.and_then(|handle| self.take(&handle, &call)) {
            return Ok(result(self.answered(&call, grant, &json!(request.input_responses)[QUESTION]).await));
        }
        let (text, grant) = match self.run(&call, None, !can_ask(&context)).await {
            Outcome::Asked(Confirmation { text, grant, .. }) if can_ask(&context) => (text, grant),
            outcome => return Ok(result(outcome)),
        };
        let form = json!({"type": "object", "required": [QUESTION], "properties": {
            QUESTION: {"type": "boolean", "title": "Yes, do it", "default": false},
        }});
        let question =
            ElicitRequest::new(from_json(json!({"mode": "form", "message": text, "requestedSchema": form}))?);
        if context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28) {
            let handle = format!("{:032x}", fastrand::u128(..));
            self.keep(Question { handle: handle.clone(), call, grant, asked: Instant::now() });
            let questions = [(QUESTION.to_owned(), InputRequest::Elicitation(question))].into();
            return Ok(InputRequiredResult::new(Some(questions), Some(handle)).into());
        }
        let asked =
            tokio::time::timeout(ANSWER_TIMEOUT, context.peer.send_request(ServerRequest::ElicitRequest(question)));
        let answer = asked.await.ok().and_then(Result::ok).filter(|_| !context.ct.is_cancelled());
        Ok(result(self.answered(&call, grant, &json!(answer)).await))
    }
}

/// A client that names no mode of elicitation has forms.
fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    let modes = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

fn failed(error: kit::Error) -> Outcome {
    Outcome::Ran(error.into())
}

fn result(outcome: Outcome) -> CallToolResponse {
    if let Outcome::Asked(Confirmation { text, .. }) = outcome {
        let error = Kind::NeedsConfirmation.error(format!("this client cannot ask the user. Nothing was sent\n{text}"));
        return result(failed(error.hint("tell the user to do it themselves, and do not try another way")));
    }
    let CommandResult { text, error, picture, .. } = outcome.ended();
    let mut content = vec![ContentBlock::text(text)];
    content.extend(picture.map(|(media_type, base64)| ContentBlock::image(base64, media_type)));
    if error.is_some() { CallToolResult::error(content) } else { CallToolResult::success(content) }.into()
}

fn from_json<T: DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value).map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_everyday_command_exists() {
        assert_eq!(Server::new(Env::at("/"), Vec::new()).wanted.len(), EVERYDAY.len());
    }
}

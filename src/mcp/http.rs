//! MCP over Streamable HTTP, on the daemon's listener. Each message stands alone, so there are no sessions to keep.

use std::io::BufRead;

use ::server::listener::client::KeyedClient;
use command::policy::Pattern;
use kit::env::Env;
use kit::{Kind, Result};
use rmcp::RoleServer;
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::OneshotTransport;
use serde_json::{Value, json};

use super::server::Server;
use super::stdio::{self, NOT_A_REQUEST, NOT_JSON};

const UNREACHABLE: i32 = -32000;

/// Answers one message for the caller of `env`. See [`server::listener::McpHandler`].
pub fn answer(env: &Env, tools: Option<&str>, body: &[u8]) -> Result<Option<Value>> {
    let wanted = tools.into_iter().flat_map(|list| list.split(',')).map(|text| Pattern::parse(text, tools::TOOLS));
    let wanted = wanted.collect::<Result<_, _>>().map_err(|problem| Kind::Usage.error(problem))?;
    let request = match (serde_json::from_slice(body), serde_json::from_slice::<Value>(body)) {
        (Ok(request @ ClientJsonRpcMessage::Request(_)), _) => request,
        (Ok(_), _) => return Ok(None),
        (_, Ok(value)) => {
            return Ok(Some(stdio::error(
                &value["id"],
                NOT_A_REQUEST,
                "that is not a valid JSON-RPC 2.0 message for MCP",
            )));
        }
        (_, Err(error)) => {
            return Ok(Some(stdio::error(&Value::Null, NOT_JSON, &format!("the body is not JSON: {error}"))));
        }
    };
    let (transport, mut answers) = OneshotTransport::<RoleServer>::new(request);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().thread_stack_size(8 << 20).build();
    let runtime = runtime.map_err(|error| Kind::Failed.error(format!("cannot answer: {error}")))?;
    runtime.block_on(async {
        let _service = rmcp::service::serve_directly(Server::new(env.clone(), wanted), transport, None);
        Ok(answers.recv().await.map(|answer| json!(answer)))
    })
}

/// Passes the messages on the standard input to the daemon, for a client that can start only local servers.
pub(super) fn relay(client: &KeyedClient, tools: &[String]) {
    let pass_on = |line: String| {
        let answer = match serde_json::from_str::<Value>(&line) {
            Ok(message) => client
                .mcp(&message, tools)
                .unwrap_or_else(|error| message.get("id").map(|id| stdio::error(id, UNREACHABLE, &error.message))),
            Err(error) => Some(stdio::error(&Value::Null, NOT_JSON, &format!("that line is not JSON: {error}"))),
        };
        // A client that has closed its end reads no more answers.
        let _ = answer.map(|answer| stdio::write(&answer));
    };
    std::thread::scope(|scope| {
        for line in std::io::stdin().lock().lines().map_while(std::io::Result::ok).filter(|it| !it.trim().is_empty()) {
            scope.spawn(move || pass_on(line));
        }
    });
}

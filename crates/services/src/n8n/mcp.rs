//! Starting a workflow through n8n's MCP endpoint, which answers with the execution's id.

use kit::secret::Secret;
use kit::{Kind, Result};
use net::{Client, Method, Response};
use serde_json::{Value, json};

use super::N8n;
use crate::reply;

pub const TOKEN_HINT: &str =
    "in n8n, switch on Settings > Instance-level MCP, and set its token as N8N_MCP_TOKEN, or `mcp_token` under [n8n]";

impl N8n {
    /// Fails if an MCP token is set that n8n does not take.
    pub fn check_mcp(&self) -> Result<()> {
        self.mcp_token.iter().try_for_each(|token| self.ask_mcp(token, "tools/list", json!({})).map(drop))
    }

    fn ask_mcp(&self, token: &Secret, method: &str, params: Value) -> Result<Response> {
        let client = Client::with_options(self.endpoint().clone(), self.terms.clone())
            .with_header("authorization", &format!("Bearer {}", token.expose()))?
            .with_header("accept", "application/json, text/event-stream")?;
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let reply = client.send(Method::POST, "/mcp-server/http", &request)?;
        if let 401 | 403 | 404 = reply.status {
            return Err(self.endpoint().unreachable("it refused the MCP token, or has MCP off").hint(TOKEN_HINT));
        }
        Ok(reply)
    }

    /// Calls the tool `execute_workflow`, once, and returns the execution's id.
    pub(super) fn execute(&self, token: &Secret, arguments: &Value) -> Result<String> {
        let mut reply =
            self.ask_mcp(token, "tools/call", json!({"name": "execute_workflow", "arguments": arguments}))?;
        if let Some(event) =
            reply.body.split(|byte| *byte == b'\n').filter_map(|it| it.strip_prefix(b"data:")).next_back()
        {
            reply.body = event.to_vec();
        }
        let answer: Value =
            reply::decode_write(self.endpoint(), &reply).map_err(|error| reply::without(token, error))?;

        // A refusal is a 200 too.
        let result = &answer["result"];
        let tool_error = (result["isError"] == true).then(|| result["content"][0]["text"].as_str()).flatten();
        let refusal =
            result["structuredContent"]["error"].as_str().or(tool_error).or(answer["error"]["message"].as_str());
        match (result["structuredContent"]["executionId"].as_str(), refusal) {
            (Some(id), _) => Ok(id.to_owned()),
            (None, Some(why)) => {
                Err(Kind::Failed
                    .error(format!("n8n did not start it: {}", reply::shortened(&self.without_secrets(why)))))
            }
            (None, None) => {
                Err(reply::as_unconfirmed(reply::wrong_service(self.endpoint(), "its reply names no execution")))
            }
        }
    }
}

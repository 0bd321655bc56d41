//! Anthropic's messages.
//!
//! A thinking block is signed together with all that came before it. So blocks go back unchanged within their turn,
//! during which the prompt only grows, and are left out of later turns.

use kit::Result;
use kit::secret::Secret;
use kit::settings::{Settings, SettingsTable};
use net::Client;
use serde_json::{Value, json};

use super::model::{
    Account, Cloud, Ending, LONGEST_ANSWER, Model, Reply, Request, WireFormat, append, parsed, text_of, valid_arguments,
};
use crate::config::Config;
use crate::conversation::{Call, Message, Role};

kit::settings_table! {
    /// Access to Anthropic's models. See [The assistant](../guide/assistant.md#settings).
    struct AnthropicSettings in "anthropic" {
        /// The API key.
        #[variables("ANTHROPIC_API_KEY")]
        #[read_by("agent-ctl")]
        api_key: Option<Secret>,
        /// The address of the API. The default is `https://api.anthropic.com`.
        #[variables("ANTHROPIC_BASE_URL")]
        #[read_by("agent-ctl")]
        url: Option<String>,
        /// A private CA, or the server's self-signed certificate.
        ca_file: Option<String>,
    }
}

const ANTHROPIC: Cloud = Cloud {
    name: "Anthropic",
    key_setting: AnthropicSettings::SCHEMA.setting("api_key"),
    usual_url: "https://api.anthropic.com",
    account: |settings| {
        let AnthropicSettings { api_key, url, ca_file } = settings.get()?;
        Ok(Account { api_key, url, ca_file })
    },
};
const VERSION: &str = "2026-10-21";
/// Where a block keeps its input while that arrives.
const PARTIAL: &str = "partial_json";

struct Messages {
    model: String,
}

pub(super) fn connect(settings: &Settings, config: &Config, name: &str) -> Result<Model> {
    let sign =
        |client: Client, key: &str| client.with_header("x-api-key", key)?.with_header("anthropic-version", VERSION);
    ANTHROPIC.connect(settings, config.timeout, sign, Messages { model: name.into() })
}

fn blocks(message: &Message) -> Vec<Value> {
    if message.role == Role::Tool {
        return vec![json!({"type": "tool_result", "tool_use_id": message.call, "content": message.content})];
    }
    if let Some(Value::Array(blocks)) = &message.native {
        return blocks.clone();
    }
    let text = (!message.content.trim().is_empty()).then(|| json!({"type": "text", "text": message.content}));
    let call =
        |call: &Call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": valid_arguments(call)});
    text.into_iter().chain(message.calls.iter().map(call)).collect()
}

impl WireFormat for Messages {
    fn path(&self) -> &'static str {
        "/v1/messages"
    }

    fn body(&self, request: Request) -> Value {
        let is_ours = |message: &Message| message.role == Role::Assistant;
        // The results of one answer's calls have to be in one message.
        let message = |run: &[Message]| {
            let content: Vec<_> = run.iter().flat_map(blocks).collect();
            json!({"role": if is_ours(&run[0]) { "assistant" } else { "user" }, "content": content})
        };
        let messages: Vec<_> = request.messages.chunk_by(|a, b| is_ours(a) == is_ours(b)).map(message).collect();
        let tools = request.tools.iter();
        let tools: Vec<_> = tools
            .map(|tool| json!({"name": tool.name, "description": tool.about, "input_schema": tool.schema()}))
            .collect();
        json!({
            "model": self.model, "max_tokens": LONGEST_ANSWER, "stream": true,
            "system": request.system, "tools": tools, "messages": messages,
        })
    }

    fn absorb(&self, mut event: Value, reply: &mut Reply) {
        let Value::Array(blocks) = reply.native.get_or_insert_with(|| json!([])) else { return };
        let (known, delta) = (blocks.len(), event["delta"].take());
        match text_of(&event["type"]) {
            "content_block_start" => blocks.extend(Some(event["content_block"].take()).filter(Value::is_object)),
            "content_block_delta" => {
                let Some(block) = blocks.last_mut() else { return };
                reply.text += text_of(&delta["text"]);
                for field in
                    ["text", "thinking", "signature", PARTIAL].into_iter().filter(|field| delta[field].is_string())
                {
                    append(&mut block[field], &delta[field]);
                }
            }
            _ => blocks.extend(event["content"].as_array().into_iter().flatten().filter(|it| it.is_object()).cloned()),
        }
        reply.text.extend(blocks[known..].iter().map(|block| text_of(&block["text"])));
        if let Some(reason) = delta["stop_reason"].as_str().or(event["stop_reason"].as_str()) {
            blocks.retain(|block| block["type"] != "text" || !text_of(&block["text"]).trim().is_empty());
            reply.calls = blocks.iter_mut().filter(|block| block["type"] == "tool_use").map(finish_call).collect();
            reply.ending = Some(match reason {
                "max_tokens" | "model_context_window_exceeded" => Ending::TooLong,
                "refusal" => Ending::Refused,
                _ => Ending::Whole,
            });
        }
    }
}

/// Gives a block the input that has arrived for it, and returns it as a call.
fn finish_call(block: &mut Value) -> Call {
    let partial = block.as_object_mut().and_then(|block| block.shift_remove(PARTIAL)).filter(|text| text != "");
    let arguments = partial.map_or_else(|| block["input"].take(), parsed);
    let call = Call { id: text_of(&block["id"]).into(), name: text_of(&block["name"]).into(), arguments };
    block["input"] = valid_arguments(&call);
    call
}

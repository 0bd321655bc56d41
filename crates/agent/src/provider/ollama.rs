//! Ollama's own chat route, and the check that a model runs in the home.

use kit::settings::Settings;
use kit::{Kind, Result};
use net::{Client, Endpoint};
use serde_json::{Value, json};
use services::ollama::{Ollama, WarmModel};

use super::model::{Ending, LONGEST_ANSWER, Model, Reply, Request, WireFormat, text_of, valid_arguments};
use super::openai;
use crate::config::Config;
use crate::conversation::{Call, Message, Role};

struct Chat {
    model: String,
    context: Option<u32>,
}

pub(super) fn connect(settings: &Settings, config: &Config, name: &str) -> Result<Model> {
    let ollama = Ollama::new(settings)?;
    let installed = ollama.find_local(name)?.ok_or_else(|| {
        let pull = kit::text::command_line(["ollama", "pull", name]);
        Kind::NotFound
            .error(format!("Ollama has no model {name}"))
            .candidates(ollama.installed().into_iter().flatten().take(8).map(|model| format!("ollama/{}", model.name)))
            .hint(format!("run `{pull}`, or set `local` under [models] in the settings file"))
    })?;
    // Asking for another context than that of a pinned model would reload it.
    let pinned = WarmModel::configured(settings)?.into_iter().find(|wish| wish.is_for(name));
    let context = pinned.map_or(Some(config.context), |wish| wish.num_ctx);
    // With this ending, Ollama itself refuses to forward, whatever has become of the name since the check.
    let chat = Chat { model: format!("{}:local", installed.name), context };
    Ok(Model::new(Client::new(Endpoint { timeout: config.timeout, ..ollama.endpoint().clone() }), chat))
}

impl WireFormat for Chat {
    fn path(&self) -> &'static str {
        "/api/chat"
    }

    fn body(&self, request: Request) -> Value {
        let message = |message: &Message| {
            let mut written = json!({"role": message.role, "content": message.content});
            let call = |call: &Call| json!({"id": call.id, "function": {"name": call.name, "arguments": valid_arguments(call)}});
            if !message.calls.is_empty() {
                written["tool_calls"] = message.calls.iter().map(call).collect();
            }
            if message.role == Role::Tool {
                let mut calls = request.messages.iter().flat_map(|earlier| &earlier.calls);
                written["tool_name"] =
                    calls.find(|call| Some(&call.id) == message.call.as_ref()).map(|call| &*call.name).into();
            }
            written
        };
        let messages = [json!({"role": "system", "content": request.system})].into_iter();
        let messages: Vec<_> = messages.chain(request.messages.iter().map(message)).collect();
        // Without `truncate`, Ollama would drop turns in silence.
        let mut body = json!({
            "model": self.model, "messages": messages, "tools": openai::tools(request.tools), "stream": true,
            "think": false, "truncate": false, "options": {"num_predict": LONGEST_ANSWER},
        });
        if let Some(context) = self.context {
            body["options"]["num_ctx"] = context.into();
        }
        body
    }

    fn absorb(&self, event: Value, reply: &mut Reply) {
        reply.text += text_of(&event["message"]["content"]);
        for call in event["message"]["tool_calls"].as_array().into_iter().flatten() {
            let (name, arguments) = (text_of(&call["function"]["name"]).into(), call["function"]["arguments"].clone());
            reply.calls.push(Call { id: text_of(&call["id"]).into(), name, arguments });
        }
        if event["done"] == true {
            reply.ending = Some(if event["done_reason"] == "length" { Ending::TooLong } else { Ending::Whole });
        }
    }
}

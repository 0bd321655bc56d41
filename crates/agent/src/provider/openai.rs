//! OpenAI's chat completions, which OpenClaw's gateway speaks too.

use kit::Result;
use kit::secret::Secret;
use kit::settings::{Settings, SettingsTable};
use net::{Client, Endpoint};
use serde_json::{Value, json};

use super::model::{
    Account, Cloud, Ending, LONGEST_ANSWER, Model, Reply, Request, WireFormat, append, text_of, valid_arguments,
};
use super::responses::Responses;
use crate::config::Config;
use crate::conversation::{Call, Message};
use crate::toolbox::Tool;

kit::settings_table! {
    /// Access to OpenAI's models. See [The assistant](../guide/assistant.md#settings).
    struct OpenAiSettings in "openai" {
        /// The API key.
        #[variables("OPENAI_API_KEY")]
        #[read_by("agent-ctl")]
        api_key: Option<Secret>,
        /// The address of the API. The default is `https://api.openai.com`.
        #[variables("OPENAI_BASE_URL")]
        #[read_by("agent-ctl")]
        url: Option<String>,
        /// A private CA, or the server's self-signed certificate.
        ca_file: Option<String>,
    }
}

const OPENAI: Cloud = Cloud {
    name: "OpenAI",
    key_setting: OpenAiSettings::SCHEMA.setting("api_key"),
    usual_url: "https://api.openai.com",
    account: |settings| {
        let OpenAiSettings { api_key, url, ca_file } = settings.get()?;
        Ok(Account { api_key, url, ca_file })
    },
};

/// The fields of a request besides its messages and tools.
struct Completions(Value);

/// How a model has to be asked for it to take tools.
#[derive(Debug, PartialEq)]
enum Route {
    Completions,
    /// These reason by default, and take tools in a chat completion only with that off. Older ones refuse the field.
    CompletionsWithoutReasoning,
    /// These cannot turn their reasoning off, or have no chat completions.
    Responses,
}

impl Route {
    fn of(model: &str) -> Self {
        // Any other name may be that of a compatible server's model.
        let Some(name) = model.strip_prefix("gpt-") else { return Self::Completions };
        let version = name.split('-').next().unwrap_or_default();
        let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
        let version: (u32, u32) = (major.parse().unwrap_or(0), minor.parse().unwrap_or(0));
        if version > (6, 0) || name.split('-').any(|part| ["astra", "pro", "codex"].contains(&part)) {
            Self::Responses
        } else if version >= (5, 6) {
            Self::CompletionsWithoutReasoning
        } else {
            Self::Completions
        }
    }
}

pub(super) fn connect(settings: &Settings, config: &Config, name: &str) -> Result<Model> {
    let mut fields = json!({"model": name, "store": false, "max_completion_tokens": LONGEST_ANSWER});
    match Route::of(name) {
        Route::Responses => return OPENAI.connect(settings, config.timeout, bearing, Responses { model: name.into() }),
        Route::CompletionsWithoutReasoning => fields["reasoning_effort"] = "none".into(),
        Route::Completions => {}
    }
    OPENAI.connect(settings, config.timeout, bearing, Completions(fields))
}

fn bearing(client: Client, key: &str) -> Result<Client> {
    client.with_header("authorization", &format!("Bearer {key}"))
}

/// OpenClaw's gateway, which takes whole turns.
#[derive(Clone)]
pub(crate) struct Gateway {
    pub endpoint: Endpoint,
    pub token: Secret,
}

impl Gateway {
    pub const TOKEN_HINT: &str = "set OPENCLAW_GATEWAY_TOKEN, or `openclaw_token` under [bridge]";

    /// One of its sessions, on a model that has been routed to.
    pub fn session(&self, config: &Config, session: &str, model: &str) -> Result<Model> {
        let client = Client::new(Endpoint { timeout: config.timeout, ..self.endpoint.clone() });
        let client = bearing(client, self.token.expose())?.with_header("x-openclaw-model", model)?;
        Ok(Model {
            key: Some(self.token.clone()),
            key_hint: Self::TOKEN_HINT.into(),
            is_repeatable: false,
            ..Model::new(client, Completions(json!({"model": "openclaw/main", "user": session})))
        })
    }
}

pub(super) fn tools(tools: &[Tool]) -> Value {
    let function = |tool: &Tool| json!({"name": tool.name, "description": tool.about, "parameters": tool.schema()});
    tools.iter().map(|tool| json!({"type": "function", "function": function(tool)})).collect()
}

fn message(message: &Message) -> Value {
    let mut written = json!({"role": message.role, "content": message.content});
    let call = |call: &Call| {
        let function = json!({"name": call.name, "arguments": valid_arguments(call).to_string()});
        json!({"id": call.id, "type": "function", "function": function})
    };
    if !message.calls.is_empty() {
        written["tool_calls"] = message.calls.iter().map(call).collect();
    }
    if let Some(id) = &message.call {
        written["tool_call_id"] = id.as_str().into();
    }
    written
}

impl WireFormat for Completions {
    fn path(&self) -> &'static str {
        "/v1/chat/completions"
    }

    fn body(&self, request: Request) -> Value {
        let mut body = self.0.clone();
        let system = json!({"role": "system", "content": request.system});
        body["messages"] = [system].into_iter().chain(request.messages.iter().map(message)).collect();
        body["stream"] = true.into();
        if !request.tools.is_empty() {
            body["tools"] = tools(request.tools);
        }
        body
    }

    fn absorb(&self, event: Value, reply: &mut Reply) {
        let choice = &event["choices"][0];
        let part = choice.get("delta").unwrap_or(&choice["message"]);
        reply.text.extend(["content", "refusal"].map(|field| text_of(&part[field])));
        for piece in part["tool_calls"].as_array().into_iter().flatten() {
            // The first piece of a call names its tool. Calls come one after the other.
            if let Some(name) = piece["function"]["name"].as_str().filter(|name| !name.is_empty()) {
                reply.calls.push(Call { id: text_of(&piece["id"]).into(), name: name.into(), arguments: "".into() });
            }
            let last = reply.calls.len().saturating_sub(1);
            let at = piece["index"].as_u64().filter(|_| piece["id"].is_null()).map_or(last, |at| at as usize);
            if let Some(call) = reply.calls.get_mut(at) {
                append(&mut call.arguments, &piece["function"]["arguments"]);
            }
        }
        reply.ending = reply.ending.or(choice["finish_reason"].as_str().map(|reason| match reason {
            "length" => Ending::TooLong,
            "content_filter" => Ending::Refused,
            _ => Ending::Whole,
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::Route;

    #[test]
    fn each_model_is_asked_in_a_way_that_takes_tools() {
        for (models, route) in [
            (["gpt-4o", "gpt-5.4-mini", "llama-pro"], Route::Completions),
            (["gpt-5.6", "gpt-5.6-terra", "gpt-6-luna"], Route::CompletionsWithoutReasoning),
            (["gpt-6-astra", "gpt-6.1-sol", "gpt-5-pro"], Route::Responses),
        ] {
            assert!(models.iter().all(|model| Route::of(model) == route), "{models:?}");
        }
    }
}

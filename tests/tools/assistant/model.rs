//! A scripted model behind each provider's protocol. A request that breaks the provider's rules fails the test.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::stand_in::{Reply, Request, StandIn};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Provider {
    Ollama,
    Anthropic,
    OpenAi,
}

pub const KEY: &str = "sk-the-test-key";

#[derive(Clone)]
pub enum Step {
    Say(String),
    /// Tools, each with its arguments as JSON text.
    Call(Vec<(String, String)>),
    /// The first half of the step's stream.
    Half(Box<Step>),
    Raw(Reply),
    /// The step, once something else has happened.
    After(Arc<dyn Fn() + Send + Sync>, Box<Step>),
}

pub fn say(text: &str) -> Step {
    Step::Say(text.into())
}

pub fn run(commands: &[&str]) -> Step {
    Step::Call(commands.iter().map(|command| ("run".into(), json!({"command": command}).to_string())).collect())
}

pub fn call(tool: &str, arguments: &str) -> Step {
    Step::Call(vec![(tool.into(), arguments.into())])
}

pub struct Model {
    pub server: StandIn,
    script: Arc<Mutex<VecDeque<Step>>>,
    faults: Arc<Mutex<Vec<String>>>,
}

impl Model {
    /// The local model of `home`.
    pub fn local(home: &mut Home) -> Self {
        Self::of(Provider::Ollama, home)
    }

    pub fn of(provider: Provider, home: &mut Home) -> Self {
        let model = Self { server: StandIn::start(), script: Arc::default(), faults: Arc::default() };
        let (script, faults, url) = (model.script.clone(), model.faults.clone(), model.server.url());
        let (route, prefix) = match provider {
            Provider::Ollama => ("POST /api/chat", "OLLAMA"),
            Provider::Anthropic => ("POST /v1/messages", "ANTHROPIC"),
            Provider::OpenAi => ("POST /v1/chat/completions", "OPENAI"),
        };
        match provider {
            Provider::Ollama => home.set("OLLAMA_HOST", url),
            _ => home.set(&format!("{prefix}_BASE_URL"), &format!("{url}/v1")).set(&format!("{prefix}_API_KEY"), KEY),
        };
        let tags = json!({"models": [{"name": "qwen3.5:35b-a3b"}, {"name": "other:latest"}, {"name": "far:latest", "remote_host": "https://ollama.com"}]});
        model.server.whenever("GET /api/tags", move |_| tags.clone().into());
        model.server.whenever(route, move |request| {
            let step = script.lock().unwrap().pop_front().ok_or("the script has ended".to_owned());
            provider.check(request).and(step).map(|step| provider.answer(step, &request.json())).unwrap_or_else(
                |fault| {
                    faults.lock().unwrap().push(fault);
                    Reply::new(400, "{}")
                },
            )
        });
        model
    }

    pub fn will(&self, steps: impl IntoIterator<Item = Step>) -> &Self {
        self.script.lock().unwrap().extend(steps);
        self
    }

    /// Has the local model give the same answer to every request.
    pub fn answers_everything(&self, text: &'static str) {
        let answer = move |request: &Request| Provider::Ollama.answer(say(text), &request.json());
        self.server.whenever("POST /api/chat", answer);
    }

    /// The bodies of the requests so far.
    pub fn asked(&self) -> Vec<Value> {
        self.server.requests("POST *").iter().map(Request::json).collect()
    }

    /// All that it has been sent.
    pub fn seen(&self) -> String {
        json!(self.asked()).to_string()
    }

    /// The last request.
    pub fn last(&self) -> String {
        self.asked().last().unwrap().to_string()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(*self.faults.lock().unwrap(), [""; 0]);
            assert_eq!(self.script.lock().unwrap().len(), 0, "steps are left in the script");
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn rule(holds: bool, what: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(what.into()) }
}

/// Anthropic binds a thinking block to all that came before it.
fn signature(body: &Value, messages: usize) -> String {
    let mut hasher = DefaultHasher::new();
    json!([body["system"], body["tools"], list(&body["messages"])[..messages]]).to_string().hash(&mut hasher);
    hasher.finish().to_string()
}

impl Provider {
    fn check(self, request: &Request) -> Result<(), String> {
        let body = request.json();
        let messages = list(&body["messages"]);
        rule(["temperature", "top_p", "top_k"].iter().all(|name| body.get(name).is_none()), "sampling is set")?;
        rule(messages.last().is_some_and(|last| last["role"] != "assistant"), "the assistant's turn is prefilled")?;
        match self {
            Self::Ollama => {
                rule(body["model"].as_str().unwrap().ends_with(":local"), "the model could be forwarded")?;
                rule(body["truncate"] == false, "turns could be dropped in silence")?;
            }
            Self::OpenAi => {
                rule(request.header("authorization") == Some(&format!("Bearer {KEY}")), "no key")?;
                rule(body["store"] == false && body.get("max_tokens").is_none(), "`store` or `max_tokens`")?;
                rule(body["reasoning_effort"] == "none", "tools need reasoning to be off")?;
                rule(body.get("tools") != Some(&json!([])), "the list of tools is empty")?;
            }
            Self::Anthropic => return Self::check_anthropic(request, &body),
        }
        let mut open = Vec::new();
        for message in messages {
            rule((message["role"] == "tool") != open.is_empty(), "calls and results do not pair up")?;
            let answered = open.pop().filter(|_| self == Self::OpenAi);
            rule(answered.is_none_or(|id| message["tool_call_id"] == id), "a result has another call's id")?;
            for call in list(&message["tool_calls"]).iter().rev() {
                let arguments = &call["function"]["arguments"];
                rule(if self == Self::OpenAi { arguments.is_string() } else { arguments.is_object() }, "arguments")?;
                open.push(call["id"].clone());
            }
        }
        rule(open.is_empty(), "a call has no result")
    }

    fn check_anthropic(request: &Request, body: &Value) -> Result<(), String> {
        rule(request.header("x-api-key") == Some(KEY) && request.header("anthropic-version").is_some(), "headers")?;
        rule(
            body["max_tokens"].is_u64() && list(&body["tools"]).iter().all(|it| it["input_schema"].is_object()),
            "fields",
        )?;
        let (mut open, mut ids): (Vec<Value>, Vec<Value>) = Default::default();
        for (n, message) in list(&body["messages"]).iter().enumerate() {
            let blocks = list(&message["content"]);
            rule(message["role"] == ["user", "assistant"][n % 2] && !blocks.is_empty(), "the roles do not alternate")?;
            let results = blocks.iter().map_while(|block| block.get("tool_use_id")).cloned();
            rule(results.eq(open.drain(..)), "the results do not come first, and in one message")?;
            for block in blocks {
                match block["type"].as_str().unwrap() {
                    "text" => rule(!block["text"].as_str().unwrap().trim().is_empty(), "a text is empty")?,
                    "thinking" => rule(block["signature"] == signature(body, n), "bound to a different conversation")?,
                    "tool_use" => {
                        rule(block["input"].is_object() && block.as_object().unwrap().len() == 4, "a call's fields")?;
                        rule(!ids.contains(&block["id"]), "a call's id is not unique")?;
                        ids.push(block["id"].clone());
                        open.push(block["id"].clone());
                    }
                    _ => {}
                }
            }
        }
        rule(open.is_empty(), "a call has no result")
    }

    fn answer(self, step: Step, body: &Value) -> Reply {
        let (text, calls) = match step {
            Step::Say(text) => (text, Vec::new()),
            Step::Call(calls) => (String::new(), calls),
            Step::Raw(reply) => return reply,
            Step::After(happen, step) => return (happen(), self.answer(*step, body)).1,
            Step::Half(step) => {
                let Reply::Http(status, headers, mut body) = self.answer(*step, body) else { unreachable!() };
                body.truncate(
                    body[..body.len() - 60].iter().rposition(|byte| *byte == b'\n').unwrap().min(body.len() * 2 / 3),
                );
                return Reply::Http(status, headers, body);
            }
        };
        let (words, round) = (text.split_inclusive(' '), list(&body["messages"]).len());
        let calls =
            calls.iter().enumerate().map(|(n, (name, arguments))| (n, format!("id_{round}_{n}"), name, arguments));
        let mut events = Vec::new();
        match self {
            Self::Ollama => {
                events.extend(
                    words.map(|word| json!({"message": {"role": "assistant", "content": word}, "done": false})),
                );
                events.extend(calls.map(|(_, id, name, arguments)| {
                    let arguments = serde_json::from_str(arguments).unwrap_or(json!(arguments));
                    json!({"message": {"tool_calls": [{"id": id, "function": {"name": name, "arguments": arguments}}]}})
                }));
                events.push(json!({"message": {"content": ""}, "done": true, "done_reason": "stop"}));
                return Reply::new(200, events.iter().map(|event| format!("{event}\n")).collect::<String>());
            }
            Self::OpenAi => {
                let delta = |delta| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
                events.extend(words.map(|word| delta(json!({"content": word}))));
                for (n, id, name, arguments) in calls {
                    events.push(delta(
                        json!({"tool_calls": [{"index": n, "id": id, "function": {"name": name, "arguments": ""}}]}),
                    ));
                    let piece = |piece| delta(json!({"tool_calls": [{"index": n, "function": {"arguments": piece}}]}));
                    events.extend(arguments.split_inclusive(':').map(piece));
                }
                events.push(json!({"choices": [{"delta": {}, "finish_reason": if text.is_empty() { "tool_calls" } else { "stop" }}]}));
            }
            Self::Anthropic => {
                let start = |block| json!({"type": "content_block_start", "content_block": block});
                let delta = |delta| json!({"type": "content_block_delta", "delta": delta});
                events.extend([
                    json!({"type": "message_start", "message": {"content": [], "stop_reason": null}}),
                    start(json!({"type": "thinking", "thinking": ""})),
                    delta(json!({"type": "thinking_delta", "thinking": "Hm."})),
                    delta(json!({"type": "signature_delta", "signature": signature(body, round)})),
                    json!({"type": "ping"}),
                    start(json!({"type": "text", "text": ""})),
                ]);
                events.extend(words.map(|word| delta(json!({"type": "text_delta", "text": word}))));
                for (_, id, name, arguments) in calls {
                    events.push(start(json!({"type": "tool_use", "id": id, "name": name, "input": {}})));
                    events.extend(arguments.split_inclusive(':').map(|piece| delta(json!({"partial_json": piece}))));
                }
                let reason = if text.is_empty() { "tool_use" } else { "end_turn" };
                events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}}));
            }
        }
        let last = if self == Self::OpenAi { "[DONE]" } else { r#"{"type":"message_stop"}"# };
        let data = events.iter().map(Value::to_string).chain([last.into()]).map(|data| format!("data: {data}\n\n"));
        Reply::new(200, data.collect::<String>()).header("content-type", "text/event-stream")
    }
}

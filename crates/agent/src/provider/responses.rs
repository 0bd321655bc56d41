//! OpenAI's Responses API, for the models that take no tools in a chat completion.
//!
//! Nothing is stored at OpenAI, so a model's reasoning comes to us encrypted and goes back with its calls' results.

use serde_json::{Value, json};

use super::model::{Ending, LONGEST_ANSWER, Reply, Request, WireFormat, text_of, valid_arguments};
use crate::conversation::{Call, Message, Role};
use crate::toolbox::Tool;

pub(super) struct Responses {
    pub model: String,
}

fn items(message: &Message) -> Vec<Value> {
    if message.role == Role::Tool {
        return vec![json!({"type": "function_call_output", "call_id": message.call, "output": message.content})];
    }
    if let Some(Value::Array(items)) = &message.native {
        return items.clone();
    }
    let text = (!message.content.is_empty()).then(|| json!({"role": message.role, "content": message.content}));
    let call = |call: &Call| {
        let arguments = valid_arguments(call).to_string();
        json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments})
    };
    text.into_iter().chain(message.calls.iter().map(call)).collect()
}

impl WireFormat for Responses {
    fn path(&self) -> &'static str {
        "/v1/responses"
    }

    fn body(&self, request: Request) -> Value {
        let tool = |tool: &Tool| {
            json!({
                "type": "function", "name": tool.name, "description": tool.about, "parameters": tool.schema(),
                "strict": false,
            })
        };
        json!({
            "model": self.model, "store": false, "stream": true, "max_output_tokens": LONGEST_ANSWER,
            "include": ["reasoning.encrypted_content"], "instructions": request.system,
            "tools": request.tools.iter().map(tool).collect::<Value>(),
            "input": request.messages.iter().flat_map(items).collect::<Value>(),
        })
    }

    fn absorb(&self, event: Value, reply: &mut Reply) {
        let response = match text_of(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => return reply.text += text_of(&event["delta"]),
            "response.completed" | "response.incomplete" => &event["response"],
            _ => return,
        };
        for item in response["output"].as_array().into_iter().flatten().filter(|item| item["type"] == "function_call") {
            let (id, name) = (text_of(&item["call_id"]).into(), text_of(&item["name"]).into());
            reply.calls.push(Call { id, name, arguments: item["arguments"].clone() });
        }
        reply.native = Some(response["output"].clone());
        reply.ending = Some(match response["incomplete_details"]["reason"].as_str() {
            None => Ending::Whole,
            Some("content_filter") => Ending::Refused,
            Some(_) => Ending::TooLong,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_read_and_goes_back_with_its_reasoning() {
        let output = json!([
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"},
            {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "run", "arguments": "{}"},
        ]);
        let (format, mut reply) = (Responses { model: "gpt-6-astra".into() }, Reply::default());
        format.absorb(json!({"type": "response.output_text.delta", "delta": "Wait."}), &mut reply);
        assert_eq!((reply.text.as_str(), reply.ending), ("Wait.", None));
        format.absorb(json!({"type": "response.completed", "response": {"output": output}}), &mut reply);
        assert_eq!((reply.calls[0].id.as_str(), reply.ending), ("call_1", Some(Ending::Whole)));

        let mut asked = Message::assistant(reply.text, reply.calls);
        asked.native = reply.native;
        let mut result: Message = serde_json::from_value(json!({"role": "tool", "content": "done"})).unwrap();
        result.call = Some("call_1".into());
        let body = format.body(Request { system: "Be brief.", messages: &[asked, result], tools: &[] });
        let answer = json!({"type": "function_call_output", "call_id": "call_1", "output": "done"});
        assert_eq!(body["input"], json!([output[0], output[1], answer]));
        assert_eq!(body["store"], false);
    }
}

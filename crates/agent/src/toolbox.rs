//! The tools that a model is offered, and what its calls of them mean.

use kit::{Kind, Result};
use serde_json::{Value, json};

use crate::Medium;
use crate::conversation::Call;

/// A tool with one argument, which is all that a small model gets right.
pub(crate) struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    argument: &'static str,
}

const RUN: Tool =
    Tool { name: "run", about: "Run one homeai command, such as: ha-ctl off \"bedroom lights\"", argument: "command" };
const LOAD_SKILL: Tool = Tool { name: "load_skill", about: "Read a skill, to learn its commands", argument: "name" };
const PICK_COLOUR: Tool = Tool {
    name: "pick_colour",
    about: "Show the user a colour picker for some lights, when they want another colour and have named none",
    argument: "lights",
};

impl Tool {
    /// Those that work in a medium.
    pub fn offered(medium: Medium) -> &'static [Self] {
        if matches!(medium, Medium::Chat(_)) { &[RUN, LOAD_SKILL, PICK_COLOUR] } else { &[RUN, LOAD_SKILL] }
    }

    /// The JSON Schema of its input.
    pub fn schema(&self) -> Value {
        json!({"type": "object", "properties": {self.argument: {"type": "string"}}, "required": [self.argument]})
    }
}

/// What a call asks for.
#[derive(Debug, PartialEq)]
pub(crate) enum Request {
    Run(Vec<String>),
    LoadSkill(String),
    PickColour(String),
}

impl Call {
    /// The call that runs `words`.
    pub(crate) fn running(words: &[String]) -> Result<Self> {
        let arguments = json!({RUN.argument: kit::text::command_line(words)});
        Ok(Self { id: Self::new_id()?, name: RUN.name.into(), arguments })
    }

    pub(crate) fn new_id() -> Result<String> {
        Ok(format!("call_{}", crate::util::random_hex()?))
    }

    /// The words of the command that it runs, if it does.
    pub fn command(&self) -> Option<Vec<String>> {
        if let Ok(Request::Run(words)) = self.request(Medium::Text) { Some(words) } else { None }
    }

    pub(crate) fn request(&self, medium: Medium) -> Result<Request> {
        let tools = Tool::offered(medium);
        let tool = tools.iter().find(|tool| tool.name == self.name).ok_or_else(|| {
            let names: Vec<_> = tools.iter().map(|tool| tool.name).collect();
            Kind::Usage.error(format!("there is no tool {:?}; the tools are {}", self.name, names.join(", ")))
        })?;
        let text = self.arguments[tool.argument].as_str().map(str::trim).filter(|text| !text.is_empty());
        let expected = || format!("{} takes one JSON object, {{\"{}\": TEXT}}", tool.name, tool.argument);
        let text = text.ok_or_else(|| Kind::Usage.error(expected()))?;
        match tool.name {
            name if name == RUN.name => words(text).map(Request::Run),
            name if name == LOAD_SKILL.name => Ok(Request::LoadSkill(text.into())),
            _ => Ok(Request::PickColour(text.into())),
        }
    }
}

/// Splits a command line and drops `--force`. Skills mention that option, but here only a person can confirm.
fn words(line: &str) -> Result<Vec<String>> {
    let mut words = kit::text::split_words(line)?;
    let is_operator = |word: &String| ["|", "||", "&&", ";", ">", ">>", "2>&1"].contains(&word.as_str());
    if words.iter().any(is_operator) {
        return Err(Kind::Usage.error("there is no shell").hint("run one command a call, with no pipe"));
    }
    let mut is_option = true;
    words.retain(|word| {
        is_option &= word != "--";
        !is_option || word != "--force"
    });
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(name: &str, arguments: Value) -> Result<Request> {
        Call { id: String::new(), name: name.into(), arguments }.request(Medium::Text)
    }

    #[test]
    fn a_model_cannot_force() {
        let words = ["ha-ctl", "unlock", "front door"].map(String::from).into();
        assert_eq!(request("run", json!({"command": "ha-ctl unlock --force 'front door'"})), Ok(Request::Run(words)));
    }

    #[test]
    fn a_malformed_call_is_an_error_that_says_how_to_mend_it() {
        for (name, arguments, says) in [
            ("exec", json!({"command": "ls"}), "the tools are run, load_skill"),
            ("pick_colour", json!({"lights": "lamp"}), "no tool"),
            ("run", json!("{\"command\": \"ha-ctl on"), "one JSON object"),
            ("run", json!({"command": ["ha-ctl"]}), "one JSON object"),
            ("run", json!({"command": "ha-ctl on a && ha-ctl on b"}), "no shell"),
            ("run", json!({"command": "ha-ctl on 'a"}), "quote"),
        ] {
            assert!(request(name, arguments).unwrap_err().message.contains(says), "{says}");
        }
    }
}

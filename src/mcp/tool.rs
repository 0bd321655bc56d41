//! A command as an MCP tool: its schema from clap's definition, and a call's arguments back as words.

use std::any::TypeId;

use clap::{Arg, ArgAction};
use command::{Effect, Entry, Parsed, Tool};
use kit::{Error, Kind, Result};
use language::names::closest;
use serde_json::{Map, Value, json};

/// Options that a model may not give, or would pay for in every tool and hardly use.
const HIDDEN_OPTIONS: &[&str] = &["force", "json", "help", "tz", "no-wait", "character-id"];

#[derive(Clone, Copy)]
pub(super) struct McpTool {
    pub tool: &'static Tool,
    pub entry: &'static Entry,
}

impl McpTool {
    /// Such as `ha_todo_add`.
    pub fn name(self) -> String {
        format!("{} {}", self.tool.short_name(), self.entry.name).replace([' ', '-'], "_")
    }

    /// Whether a model can give all that the command needs.
    pub fn is_callable(self) -> bool {
        self.entry.definition().get_arguments().all(|arg| !arg.is_required_set() || self.is_offered(arg))
    }

    fn is_offered(self, arg: &Arg) -> bool {
        let name = arg.get_long().unwrap_or_default();
        let is_path = command::takes_file(arg);
        !(arg.is_hide_set()
            || is_path
            || HIDDEN_OPTIONS.contains(&name)
            || name == "timeout" && self.entry.effect == Effect::Acts)
    }

    /// Its entry in `tools/list`.
    pub fn describe(self) -> Value {
        let command = self.entry.definition();
        let offered = || command.get_arguments().filter(|arg| self.is_offered(arg));
        let properties: Map<_, _> = offered().map(|arg| (key(arg), self.schema(arg))).collect();
        let mut input = json!({"type": "object", "properties": properties});
        let required: Vec<_> = offered().filter(|arg| arg.is_required_set()).map(key).collect();
        if !required.is_empty() {
            input["required"] = required.into();
        }
        // What a command takes as JSON is explained below its options.
        let formats = command.get_after_help().map(ToString::to_string).filter(|text| !text.starts_with("Example"));
        let about = command.get_about().map(|about| self.reworded(&about.to_string()));
        let description: Vec<_> = about.into_iter().chain(formats).collect();
        json!({
            "name": self.name(),
            "description": description.join("\n"),
            "inputSchema": input,
            "annotations": {"readOnlyHint": self.entry.effect == Effect::Reads},
        })
    }

    fn schema(self, arg: &Arg) -> Value {
        let mut schema = value_schema(arg);
        if key(arg) != "dry_run" {
            schema["description"] = self.reworded(&arg.get_help().map(ToString::to_string).unwrap_or_default()).into();
        }
        schema
    }

    /// A line of help for a model, which knows arguments and no flags or exit codes. Clauses about those are left out.
    fn reworded(self, help: &str) -> String {
        let is_for_a_shell = |clause: &str| {
            let mut words = clause.split([' ', '=', ',', ';', '.', ']']);
            words.any(|word| {
                ["exit", "exits", "`--`"].contains(&word.to_lowercase().as_str())
                    || word.strip_prefix("--").is_some_and(|name| HIDDEN_OPTIONS.contains(&name))
            })
        };
        let clauses = help.split_inclusive("; ").flat_map(|part| part.split_inclusive(". "));
        let kept: String = clauses.filter(|clause| !is_for_a_shell(clause)).collect();
        self.with_argument_names(&kept.trim_end_matches([' ', ';', '.']).replace(" after --", ""))
    }

    /// `text` with `all_day` for `--all-day`, and `limit` for `--limit <N>`.
    fn with_argument_names(self, text: &str) -> String {
        if !text.contains(['-', '<', '[']) {
            return text.to_owned();
        }
        let mut command = self.entry.definition();
        // An argument can be printed only once its command has been built.
        command.build();
        let mut text = text.to_owned();
        for arg in command.get_arguments() {
            text = text.replace(&arg.to_string(), &key(arg));
            if let Some(long) = arg.get_long() {
                text = text.replace(&format!("--{long}"), &key(arg));
            }
        }
        text
    }

    /// The command line that a call means, if that parses. Its help would be of no use to a model that has the schema.
    pub fn command_line(self, arguments: &Map<String, Value>) -> Result<Vec<String>> {
        let words = [vec![self.tool.name.to_owned()], self.words(arguments)?].concat();
        let reworded = |error: Error| Error { message: self.with_argument_names(&error.message), hint: None, ..error };
        match tools::TOOLS.parse(&words).map_err(reworded)? {
            Parsed::Run(_) => Ok(words),
            Parsed::Text(_) => Err(Kind::Usage.error("an argument is missing")),
        }
    }

    /// The words after the tool's name. A value is joined to its option or stands after `--`, so none is read as a flag.
    fn words(self, arguments: &Map<String, Value>) -> Result<Vec<String>> {
        let command = self.entry.definition();
        let offered: Vec<_> =
            command.get_arguments().filter(|arg| self.is_offered(arg)).map(|arg| (key(arg), arg)).collect();
        if let Some(unknown) = arguments.keys().find(|name| offered.iter().all(|(key, _)| key != *name)) {
            let keys: Vec<_> = offered.iter().map(|(key, _)| key.as_str()).collect();
            let valid = if keys.is_empty() { "none".to_owned() } else { keys.join(", ") };
            let error = Kind::Usage.error(format!("{} takes no argument {unknown:?}; it takes {valid}", self.name()));
            return Err(error.candidates(closest(unknown, keys)));
        }
        let (mut options, mut positionals) = (Vec::new(), vec!["--".to_owned()]);
        for (key, arg) in offered {
            let wrong = |expected: &str| Kind::Usage.error(format!("{key} must be {expected}"));
            match (arguments.get(&key).unwrap_or(&Value::Null), arg.get_long()) {
                (Value::Null, _) if arg.is_required_set() => return Err(wrong("given")),
                (Value::Null, _) => {}
                // Clients fill in what they mean to leave out. But a target that is left out may mean everything.
                (value, _) if is_blank(value) && !arg.is_required_set() && key != "target" => {}
                (value, Some(long)) if is_flag(arg) => {
                    options.extend(value.as_bool().ok_or_else(|| wrong("true or false"))?.then(|| format!("--{long}")));
                }
                (value, Some(long)) => options.extend(texts(value, arg).iter().map(|text| format!("--{long}={text}"))),
                (value, None) => positionals.extend(texts(value, arg)),
            }
        }
        Ok(self.entry.name.split(' ').map(Into::into).chain(options).chain(positionals).collect())
    }
}

fn key(arg: &Arg) -> String {
    arg.get_long().unwrap_or(arg.get_id().as_str()).replace('-', "_")
}

fn is_flag(arg: &Arg) -> bool {
    !arg.get_action().takes_values()
}

fn is_list(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::Append)
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        _ => false,
    }
}

fn value_schema(arg: &Arg) -> Value {
    let kind = arg.get_value_parser().type_id();
    let is_number = [TypeId::of::<usize>(), TypeId::of::<u64>(), TypeId::of::<u32>()].iter().any(|it| kind == *it);
    let mut schema = match () {
        () if is_flag(arg) => json!({"type": "boolean"}),
        () if is_list(arg) => json!({"type": "array", "items": {"type": "string"}}),
        () => json!({"type": if is_number { "integer" } else { "string" }}),
    };
    let values: Vec<_> = arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    if schema["type"] == "string" && !values.is_empty() {
        schema["enum"] = values.into();
    }
    schema
}

/// Models send a text for a list of one, a number for a text, and JSON as it is.
fn texts(value: &Value, arg: &Arg) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    value
        .as_array()
        .filter(|_| is_list(arg))
        .map_or_else(|| vec![text(value)], |items| items.iter().map(text).collect())
}

#[cfg(test)]
mod tests {
    use access::Consent;

    use super::*;

    #[test]
    fn no_description_cites_a_flag_or_an_exit_code() {
        for mcp_tool in tools::TOOLS.commands().map(|(tool, entry)| McpTool { tool, entry }) {
            let described = mcp_tool.describe();
            let text = described.to_string().to_lowercase();
            assert!(!text.contains("--") && !text.contains("exit"), "{described}");
            assert_ne!(described["description"], "");
        }
    }

    #[test]
    fn no_value_of_any_argument_becomes_a_flag() {
        let mut parsed = 0;
        for mcp_tool in tools::TOOLS.commands().map(|(tool, entry)| McpTool { tool, entry }) {
            let schema = mcp_tool.describe()["inputSchema"].take();
            let required = schema["required"].as_array().into_iter().flatten().map(|key| key.as_str().unwrap());
            for key in schema["properties"].as_object().unwrap().keys() {
                for value in
                    [json!("--force"), json!(["x", "--force"]), json!("x --force"), json!(["--json", "--force"])]
                {
                    let mut arguments: Map<_, _> = required.clone().map(|key| (key.to_owned(), json!("x"))).collect();
                    arguments.insert(key.clone(), value);
                    let words = mcp_tool.words(&arguments);
                    if let Ok(Parsed::Run(run)) =
                        words.and_then(|words| mcp_tool.tool.parse(mcp_tool.tool.name, &words))
                    {
                        assert!(run.options.consent == Consent::None && !run.wants_json(), "{} {key}", mcp_tool.name());
                        assert_eq!(run.entry.name, mcp_tool.entry.name);
                        parsed += 1;
                    }
                }
            }
            assert!(mcp_tool.words(json!({"force": true}).as_object().unwrap()).is_err());
        }
        assert!(parsed > 200, "{parsed}");
    }
}

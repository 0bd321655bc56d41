//! From YAML or JSON text to a value.
//!
//! Home Assistant reads YAML 1.1, in which `on` is true and `7:30` is 450. People who write those mean the text, so
//! they stay text here wherever a text is expected.

use std::collections::HashMap;

use kit::{Error, Kind, Result};
use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag};

/// The largest value, counted in bytes of text and with aliases expanded.
const LARGEST: usize = 4 << 20;
/// What each node counts for, besides its text.
const NODE_SIZE: usize = 32;
const DEEPEST: usize = 100;

/// Keys that take true or false.
const FLAGS: [&str; 9] = [
    "advanced",
    "continue_on_error",
    "continue_on_timeout",
    "enabled",
    "error",
    "hide_entity",
    "initial_state",
    "multiple",
    "required",
];
/// Keys that take a state or a word.
const WORDS: [&str; 8] = ["from", "id", "not_from", "not_to", "option", "payload", "state", "to"];

/// The value of a YAML or JSON text; null if it is empty. An error names the line.
pub fn read(text: &str) -> Result<Value> {
    let text = as_pasted(text);
    if text.len() > LARGEST {
        return Err(Kind::Usage.error("the text is too large: it has more than 4 MB"));
    }
    if let Ok(value @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(&text) {
        return Ok(value);
    }
    let mut reader = Reader { parser: Parser::new_from_str(&text), line: 1, anchors: HashMap::new(), size: 0 };
    let mut found = Value::Null;
    while let Some(event) = reader.next()? {
        match event {
            Event::DocumentStart { .. } if !found.is_null() => {
                let line = reader.line;
                if reader.next_node(Position::default())?.is_some_and(|more| !more.is_null()) {
                    return Err(at_line(line, "there is a second document; give one automation or script at a time"));
                }
            }
            event if event.is_node() => found = reader.node(event, Position::default())?,
            _ => {}
        }
    }
    Ok(found)
}

/// The text without what editors, browsers and chats add. Every line keeps its number.
fn as_pasted(text: &str) -> String {
    let text = kit::text::unix_lines(text.trim_start_matches('\u{feff}'));
    let is_fenced = text.trim_start().starts_with("```");
    let mut clean = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '\u{a0}']);
        if is_fenced && line.starts_with("```") {
            clean.push('\n');
        } else {
            clean.extend(line[..line.len() - content.len()].chars().map(|_| ' '));
            clean.push_str(content);
        }
    }
    clean
}

fn at_line(line: usize, problem: impl std::fmt::Display) -> Error {
    Kind::Usage.error(format!("line {line}: {problem}"))
}

/// Where a node stands.
#[derive(Clone, Copy, Default)]
struct Position<'k> {
    /// The key whose value it is, or whose list it is in.
    key: &'k str,
    parent_key: &'k str,
    depth: usize,
}

struct Reader<'t> {
    parser: Parser<'t, StrInput<'t>>,
    line: usize,
    /// The anchored values, each with its size.
    anchors: HashMap<usize, (Value, usize)>,
    size: usize,
}

impl<'t> Reader<'t> {
    fn next(&mut self) -> Result<Option<Event<'t>>> {
        match self.parser.next_event().transpose() {
            Ok(Some((event, span))) => {
                self.line = span.start.line();
                Ok(Some(event))
            }
            Ok(None) => Ok(None),
            Err(error) => Err(at_line(error.marker().line(), format_args!("this is not valid YAML: {}", error.info()))),
        }
    }

    /// The next node; `None` at the end of a list or a mapping.
    fn next_node(&mut self, position: Position<'_>) -> Result<Option<Value>> {
        while let Some(event) = self.next()? {
            match event {
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => break,
                event if event.is_node() => return self.node(event, position).map(Some),
                _ => {}
            }
        }
        Ok(None)
    }

    fn node(&mut self, event: Event<'t>, position: Position<'_>) -> Result<Value> {
        if position.depth > DEEPEST {
            return Err(at_line(self.line, "the text is nested too deeply"));
        }
        if let Some(tag) = event.tag().filter(|tag| !tag.is_yaml_core_schema()) {
            return Err(self.refused_tag(tag));
        }
        let (size_before, anchor) = (self.size, event.anchor_id());
        self.grow(NODE_SIZE)?;
        let value = match event {
            Event::Alias { anchor_id, .. } => {
                let known = self.anchors.get(&anchor_id).map(|(_, size)| *size);
                self.grow(known.ok_or_else(|| at_line(self.line, "an alias stands inside its own anchor"))?)?;
                let value = self.anchors[&anchor_id].0.clone();
                if position.depth + depth_of(&value) > DEEPEST {
                    return Err(at_line(self.line, "the text is nested too deeply"));
                }
                return Ok(value);
            }
            Event::Scalar { value, style, tag, .. } => {
                self.grow(value.len())?;
                let is_text = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                if matches!(style, ScalarStyle::Plain { .. }) && !is_text {
                    plain(&value, position)
                } else {
                    value.into()
                }
            }
            Event::SequenceStart { .. } => {
                let mut items = Vec::new();
                while let Some(item) = self.next_node(Position { depth: position.depth + 1, ..position })? {
                    items.push(item);
                }
                items.into()
            }
            _ => self.mapping(position)?,
        };
        if let Some(anchor) = anchor {
            let size = self.size - size_before;
            self.grow(size)?;
            self.anchors.insert(anchor, (value.clone(), size));
        }
        Ok(value)
    }

    fn mapping(&mut self, position: Position<'_>) -> Result<Value> {
        let (mut fields, mut merged) = (Map::new(), Vec::new());
        let depth = position.depth + 1;
        while let Some(event) = self.next()?.filter(|event| !matches!(event, Event::MappingEnd { .. })) {
            if !event.is_node() {
                continue;
            }
            let (line, is_merge) = (self.line, matches!(event.scalar(), Some(("<<", ScalarStyle::Plain { .. }))));
            let key = match self.node(event, Position { key: "state", parent_key: "", depth })? {
                Value::String(key) => key,
                Value::Object(_) | Value::Array(_) => return Err(at_line(line, "a template needs quotes around it")),
                other => {
                    let problem = format!("Home Assistant would store the key {other} as text; put it in quotes");
                    return Err(at_line(line, problem));
                }
            };
            let value = self.next_node(Position { key: &key, parent_key: position.key, depth })?.unwrap_or_default();
            match value {
                Value::Array(several) if is_merge => merged.extend(several),
                one if is_merge => merged.push(one),
                _ if fields.contains_key(&key) => {
                    return Err(at_line(line, format_args!("the key {key} is given twice")));
                }
                value => drop(fields.insert(key, value)),
            }
        }
        for other in merged {
            let Value::Object(other) = other else { return Err(at_line(self.line, "only a mapping can be merged")) };
            for (key, value) in other {
                fields.entry(key).or_insert(value);
            }
        }
        Ok(fields.into())
    }

    fn grow(&mut self, size: usize) -> Result<()> {
        self.size += size;
        if self.size > LARGEST {
            return Err(at_line(self.line, "the text is too large once its aliases are expanded"));
        }
        Ok(())
    }

    fn refused_tag(&self, tag: &Tag) -> Error {
        let hint = match tag.suffix() {
            "secret" => "keep an item with a secret in a package, and edit it by hand",
            "input" => "this is a blueprint; save an instance of it, with `use_blueprint`",
            _ => "write the value itself in its place",
        };
        at_line(self.line, format_args!("!{} cannot be saved through Home Assistant's API", tag.suffix())).hint(hint)
    }
}

fn depth_of(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth_of).max().unwrap_or(0),
        _ => 0,
    }
}

/// The value of a scalar without quotes.
fn plain(text: &str, Position { key, parent_key, .. }: Position<'_>) -> Value {
    let is_flag = FLAGS.contains(&key) || parent_key.ends_with("variables");
    let is_word = WORDS.contains(&key);
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        "on" | "On" | "ON" if is_flag && !is_word => true.into(),
        "off" | "Off" | "OFF" if is_flag && !is_word => false.into(),
        "yes" | "Yes" | "YES" if !is_word => true.into(),
        "no" | "No" | "NO" if !is_word => false.into(),
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

/// A decimal number. One with a leading zero is a code or part of a time.
fn number(text: &str) -> Option<Value> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let is_padded = digits.len() > 1 && digits.starts_with('0');
        return text.parse::<i64>().ok().filter(|_| !is_padded).map(Value::from);
    }
    if let Some(hexadecimal) = text.strip_prefix("0x") {
        return i64::from_str_radix(hexadecimal, 16).ok().map(Value::from);
    }
    let is_decimal = digits.contains('.') && digits.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    serde_json::Number::from_f64(text.parse().ok().filter(|_| is_decimal)?).map(Value::Number)
}

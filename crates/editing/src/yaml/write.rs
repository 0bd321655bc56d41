//! From a value to YAML that YAML 1.1 and 1.2 read alike, and that is safe to print.

use std::fmt::Write;

use serde_json::Value;

/// The words that some version of YAML takes for something other than text.
const RESERVED: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];

/// `value` as a block of YAML.
pub fn write(value: &Value) -> String {
    let mut text = String::new();
    block(value, 0, &mut text);
    text
}

/// Writes a value whose first line has been indented already.
fn block(value: &Value, indent: usize, text: &mut String) {
    let margin = " ".repeat(indent);
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (n, item) in items.iter().enumerate() {
                text.extend([if n == 0 { "" } else { &margin }, "- "]);
                block(item, indent + 2, text);
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            for (n, (key, value)) in fields.iter().enumerate() {
                text.extend([if n == 0 { "" } else { &margin }, &one_line(key), ":"]);
                let has_lines = value.as_array().is_some_and(|items| !items.is_empty())
                    || value.as_object().is_some_and(|fields| !fields.is_empty());
                text.extend(if has_lines { ["\n", &margin, "  "] } else { [" ", "", ""] });
                block(value, indent + 2, text);
            }
        }
        Value::String(lines) if fits_literal_block(lines) => {
            text.push_str(if lines.ends_with('\n') { "|\n" } else { "|-\n" });
            for line in lines.lines() {
                text.extend([if line.is_empty() { "" } else { &margin }, line, "\n"]);
            }
        }
        Value::String(line) => text.extend([&one_line(line), "\n"]),
        Value::Number(number) => text.extend([&number_text(number), "\n"]),
        other => text.extend([&other.to_string(), "\n"]),
    }
}

/// YAML 1.1 takes `1e21` for text.
fn number_text(number: &serde_json::Number) -> String {
    let text = number.to_string();
    let Some((mantissa, exponent)) = text.split_once('e') else { return text };
    let point = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['-', '+']) { "" } else { "+" };
    format!("{mantissa}{point}e{sign}{exponent}")
}

fn needs_escape(c: char) -> bool {
    kit::text::is_unsafe(c) || matches!(c, '\u{a0}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn fits_literal_block(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    text.contains('\n')
        && !text.contains(|c| c != '\n' && needs_escape(c))
        && body.starts_with(|c: char| !c.is_whitespace())
        && body.ends_with(|c: char| !c.is_whitespace())
}

fn one_line(text: &str) -> String {
    let is_safe = !text.contains(needs_escape);
    let is_plain = is_safe
        && text.starts_with(char::is_alphabetic)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !RESERVED.contains(&text.to_lowercase().as_str());
    if is_plain {
        return text.to_owned();
    }
    if is_safe && text.contains(['"', '\\']) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::new();
    for c in Value::from(text).to_string().chars() {
        if needs_escape(c) {
            let _ = write!(quoted, "\\u{:04x}", u32::from(c));
        } else {
            quoted.push(c);
        }
    }
    quoted
}

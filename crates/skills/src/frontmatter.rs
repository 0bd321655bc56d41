//! The YAML at the top of a Markdown file, as people write it.

use kit::{Kind, Result};
use serde_json::{Map, Value};

const LIMIT: usize = 64 << 10;
/// These keys must hold lists or tables. Plain text in their place would silently have no effect.
const STRUCTURED: [&str; 3] = ["metadata", "requires", "events"];

/// A Markdown file in its two parts.
#[derive(Debug, Default)]
pub(crate) struct MarkdownFile<'a> {
    pub fields: Map<String, Value>,
    pub yaml: &'a str,
    pub body: &'a str,
    /// Why a strict parser refuses the frontmatter, if it does.
    pub sloppiness: Option<String>,
}

/// Splits and parses a file. One without frontmatter has no fields.
pub(crate) fn parse(text: &str) -> Result<MarkdownFile<'_>> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
        return Ok(MarkdownFile { body: text, ..MarkdownFile::default() });
    };
    let length: usize = lines.take_while(|line| !matches!(line.trim_end(), "---" | "...")).map(str::len).sum();
    let (yaml, rest) = text[opening.len()..].split_at(length);
    if rest.is_empty() {
        return Err(Kind::Failed.error("the frontmatter has no closing `---` line"));
    }
    if yaml.len() > LIMIT {
        return Err(Kind::Failed.error(format!("the frontmatter is larger than {} KiB", LIMIT >> 10)));
    }
    let (fields, sloppiness) = match mapping(yaml) {
        Ok(fields) => (fields, None),
        Err(cause) => {
            let broken = || Kind::Failed.error(format!("the frontmatter does not parse: {cause}"));
            (key_by_key(yaml).ok_or_else(broken)?, Some(cause))
        }
    };
    Ok(MarkdownFile { fields, yaml, body: rest.split_once('\n').map_or("", |(_, body)| body).trim(), sloppiness })
}

/// A YAML or JSON mapping, or the parser's objection in one line.
pub(crate) fn mapping(yaml: &str) -> Result<Map<String, Value>, String> {
    match serde_saphyr::from_str(yaml) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(Value::Null) => Ok(Map::new()),
        Ok(_) => Err("expected lines of `key: value`".into()),
        Err(error) => Err(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").into()),
    }
}

/// Takes each top-level key alone, and as plain text where it is no YAML: `description: Use when: ...`.
fn key_by_key(yaml: &str) -> Option<Map<String, Value>> {
    let mut entries: Vec<String> = Vec::new();
    for line in yaml.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        if line.split_once(':').is_some_and(|(key, _)| is_key(key)) {
            entries.push(String::new());
        }
        *entries.last_mut()? += &(line.replace('\t', "  ") + "\n");
    }
    let mut fields = Map::new();
    for entry in entries {
        let (key, value) = entry.split_once(':')?;
        match mapping(&format!("{key}: {value}")) {
            Ok(parsed) => fields.extend(parsed),
            Err(_) if STRUCTURED.contains(&key) => return None,
            Err(_) => drop(fields.insert(key.into(), value.trim().into())),
        }
    }
    Some(fields)
}

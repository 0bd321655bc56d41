//! What a `SKILL.md` or a `HOOK.md` says.

use kit::{Kind, Result};
use serde_json::Value;

use crate::frontmatter;
use crate::requirements::Requirements;

/// The keys under `metadata` that runtimes read: ours, OpenClaw's, and its former names.
const RUNTIMES: [&str; 6] = ["homeai", "openclaw", "simpleclaw", "moltbot", "clawdbot", "clawdis"];

/// What a skill or a hook says of itself.
#[derive(Debug, Clone, Default)]
pub struct Manifest {
    /// The name that it gives itself, which may differ from its folder's.
    pub name: Option<String>,
    /// What it is for, on one line.
    pub description: String,
    /// Its version.
    pub version: Option<String>,
    /// The instructions under the frontmatter.
    pub body: String,
    /// The events that a hook listens to.
    pub(crate) events: Vec<String>,
    pub(crate) requirements: Requirements,
    /// The variable that takes the `api_key` setting.
    pub(crate) key_variable: Option<String>,
}

impl Manifest {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let page = frontmatter::parse(text)?;
        let top = Value::Object(page.fields);
        let metadata = unquoted(&top["metadata"])?;
        let own = unquoted(RUNTIMES.iter().find_map(|name| metadata.get(name)).unwrap_or(&Value::Null))?;
        let field = |key| own.get(key).or(metadata.get(key)).or(top.get(key)).unwrap_or(&Value::Null);
        let first_line = || page.body.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let description = line(&top["description"]).or_else(|| Some(first_line()?.trim().to_owned()));
        let requires = field("requires");
        let requirements = Requirements {
            programs: words(&requires["bins"]),
            any_program: words(&requires["anyBins"]),
            variables: words(&requires["env"]),
            systems: words(field("os")),
        };
        Ok(Self {
            name: line(&top["name"]),
            description: description.ok_or_else(|| Kind::Failed.error("it has no description"))?,
            version: line(field("version")),
            body: page.body.to_owned(),
            events: words(field("events")),
            requirements: if field("always") == true {
                Requirements { systems: requirements.systems, ..Requirements::default() }
            } else {
                requirements
            },
            key_variable: line(field("primaryEnv")),
        })
    }
}

/// The public format allows only text under `metadata`, so people put JSON in a string.
fn unquoted(value: &Value) -> Result<Value> {
    match value.as_str().filter(|text| text.trim_start().starts_with('{')) {
        Some(text) => frontmatter::mapping(text)
            .map(Value::Object)
            .map_err(|cause| Kind::Failed.error(format!("the metadata does not parse: {cause}"))),
        None => Ok(value.clone()),
    }
}

fn line(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    Some(text).filter(|text| !text.is_empty())
}

/// A list, or one text with commas.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::String(text) => text.split([',', ' ']).filter(|word| !word.is_empty()).map(Into::into).collect(),
        other => vec![other.to_string()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frontmatter_is_read_as_people_write_it() {
        let block = "metadata:\n  openclaw:\n    requires:\n      bins:\n        - jq";
        for yaml in [
            format!("description: \"Use when: asked\"\n{block}"),
            format!("description: Use when: asked\n{block}"),
            format!("description: >\n  Use when:\n  asked\n{}", block.replace("  ", "\t")),
            format!("description: old\n# note\ndescription:Use when: asked\nargument-hint: [a] [b]\n{block}"),
            "description: 'Use when: asked'\nmetadata: {\"clawdbot\":{\"requires\":{\"bins\":[\"jq\",],},}}".into(),
            "description: Use when: asked\nmetadata:\n  {\n    \"openclaw\": { \"requires\": { \"bins\": \"jq\" } }\n  }".into(),
            "description: Use when: asked\nmetadata:\n  openclaw: '{\"requires\":{\"bins\":[\"jq\"]}}'".into(),
        ] {
            let clean = format!("---\nname: x\n{yaml}\n---\n\nBody\n");
            for text in [format!("\u{feff}\n{}", clean.replace('\n', "\r\n")), clean] {
                let manifest = Manifest::parse(&text).unwrap();
                assert_eq!((&*manifest.description, &*manifest.body), ("Use when: asked", "Body"), "{text}");
                assert_eq!(manifest.requirements.programs, ["jq"], "{text}");
            }
        }
        assert_eq!(Manifest::parse("# Title\n\nDoes things.\n").unwrap().description, "Does things.");
    }

    #[test]
    fn what_cannot_be_read_names_its_cause() {
        for (text, cause) in [
            ("", "no description"),
            ("---\nname: x\n", "no closing"),
            ("---\njust words\n---\n", "key: value"),
            ("---\ndescription: x\nmetadata: {\"openclaw\": [\n---\n", "does not parse"),
            (&format!("---\nmetadata: {}\n---\n", "[".repeat(20_000)), "does not parse"),
            (&format!("---\ndescription: {}\n---\n", "a".repeat(70_000)), "larger than 64 KiB"),
        ] {
            let error = Manifest::parse(text).unwrap_err();
            assert!(error.message.contains(cause), "{error}");
        }
    }

    #[test]
    fn every_bundled_skill_is_fit_to_publish() {
        for (name, text) in crate::bundled() {
            assert_eq!(crate::validate::text(name, text), [], "{name}");
        }
    }
}

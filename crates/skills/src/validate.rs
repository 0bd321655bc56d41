//! Checking a skill against what we need to load it, and against the public Agent Skills format.

use std::path::Path;

use serde::Serialize;

use crate::{Manifest, SKILL_FILE, discovery, frontmatter};

const PUBLIC_KEYS: [&str; 6] = ["name", "description", "license", "compatibility", "allowed-tools", "metadata"];
const LENGTHS: [(&str, usize); 2] = [("description", 1024), ("compatibility", 500)];
pub(crate) const NAME_RULE: &str = "up to 64 lower-case letters, digits and single hyphens";

/// How bad a finding is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The skill does not load.
    Error,
    /// It loads here, but the public format does not allow it.
    Warning,
}

/// Something that is wrong with a skill.
#[derive(Debug, PartialEq, Serialize)]
pub struct SkillProblem {
    /// How bad it is.
    pub severity: Severity,
    /// What it is.
    pub message: String,
}

/// What is wrong with the skill in `folder`.
pub fn validate(folder: &Path) -> Vec<SkillProblem> {
    match discovery::read(folder, SKILL_FILE) {
        Ok(Some(page)) => text(&discovery::name_of(folder), &page),
        Ok(None) => error(format!("{} has no {SKILL_FILE}", folder.display())),
        Err(cause) => error(cause.message),
    }
}

pub(crate) fn is_name(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    name.chars().count() <= 64 && name.split('-').all(is_word)
}

pub(crate) fn text(folder: &str, text: &str) -> Vec<SkillProblem> {
    let page = match Manifest::parse(text).and_then(|_| frontmatter::parse(text)) {
        Ok(page) => page,
        Err(cause) => return error(cause.message),
    };
    let field = |key: &str| page.fields.get(key).and_then(|value| value.as_str()).filter(|text| !text.is_empty());
    let mut warnings = Vec::from_iter(page.sloppiness.iter().map(|cause| format!("it is not strict YAML: {cause}")));
    if !text.starts_with("---") {
        warnings.push("the file does not start with `---`".into());
    }
    warnings.extend(match field("name") {
        None => Some("the frontmatter has no name".into()),
        Some(name) if !is_name(name) => Some(format!("the name {name:?} is not {NAME_RULE}")),
        Some(name) if name != folder => Some(format!("the name {name:?} is not that of its folder, {folder:?}")),
        Some(_) => None,
    });
    warnings.extend(field("description").is_none().then(|| "the frontmatter has no description".into()));
    for (key, most) in LENGTHS.iter().filter(|(key, most)| field(key).is_some_and(|it| it.chars().count() > *most)) {
        warnings.push(format!("the {key} is longer than {most} characters"));
    }
    let unknown = page.fields.keys().filter(|key| !PUBLIC_KEYS.contains(&key.as_str()));
    warnings.extend(unknown.map(|key| format!("the key `{key}` belongs under `metadata`")));
    let is_flow = |line: &str| line.split_once(':').is_some_and(|(_, it)| it.trim_start().starts_with(['{', '[']));
    if page.yaml.lines().any(is_flow) {
        warnings.push("`{...}` and `[...]` have to be written as indented blocks".into());
    }
    warnings.into_iter().map(|message| SkillProblem { severity: Severity::Warning, message }).collect()
}

fn error(message: String) -> Vec<SkillProblem> {
    vec![SkillProblem { severity: Severity::Error, message }]
}

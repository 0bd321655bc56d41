//! An automation or script as somebody has written it, in any of the shapes that Home Assistant's files give it.

use hass::edit::with_current_keys;
use hass::guard::outline::texts;
use kit::{Error, Kind, Result};
use language::names::closest;
use serde_json::{Map, Value};

use crate::yaml;

/// The start of the comment in which `show` gives an item's version.
pub(crate) const VERSION_COMMENT: &str = "# version: ";

const COMMON_KEYS: [&str; 8] =
    ["alias", "description", "mode", "max", "max_exceeded", "variables", "trace", "use_blueprint"];
const AUTOMATION_KEYS: [&str; 7] =
    ["id", "triggers", "conditions", "actions", "trigger_variables", "initial_state", "hide_entity"];
const SCRIPT_KEYS: [&str; 3] = ["sequence", "fields", "icon"];
const MODES: [&str; 4] = ["single", "restart", "queued", "parallel"];

/// One automation or script, with today's keys.
#[derive(Debug, Clone)]
pub struct Draft {
    /// `automation` or `script`; `None` for an instance of a blueprint that could be either.
    pub domain: Option<&'static str>,
    /// Its id, if it gives one.
    pub id: Option<String>,
    /// Its configuration, without the id.
    pub config: Value,
    /// The version that it was shown at, if it came from `show`.
    pub version: Option<String>,
    text: String,
}

impl Draft {
    /// Reads YAML or JSON.
    pub fn parse(text: &str) -> Result<Self> {
        let (domain, key, config) = unwrapped(yaml::read(text)?, None)?;
        let mut config = with_current_keys(&config.into());
        let own_id = match config.as_object_mut().and_then(|fields| fields.shift_remove("id")) {
            None | Some(Value::Null) => None,
            Some(Value::String(id)) => Some(id),
            Some(Value::Number(id)) => Some(id.to_string()),
            Some(_) => return Err(Kind::Usage.error("the id must be a text")),
        };
        let has = |keys: &[&str]| keys.iter().any(|key| config.get(key).is_some());
        let domain = match domain {
            None if has(&["triggers", "actions"]) => Some("automation"),
            None if has(&["sequence", "fields"]) => Some("script"),
            known => known,
        };
        let comment = text.trim_start_matches('\u{feff}').lines().find_map(|line| line.strip_prefix(VERSION_COMMENT));
        let version = comment.and_then(|rest| rest.split_whitespace().next());
        let version = version.filter(|word| word.len() == 20 && word.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let draft = Self { domain, id: key.or(own_id), config, version: version.map(Into::into), text: text.into() };
        if let Some(tag) = texts(&draft.config).into_iter().find(|text| text.starts_with("!secret ")) {
            let error = Kind::Usage.error("!secret in a text would be saved as those very words");
            return Err(draft.locate(tag, error).hint("keep an item with a secret in a package, and edit it by hand"));
        }
        Ok(draft)
    }

    /// Fails unless its top level is that of an automation or script.
    pub(crate) fn check_keys(&self, domain: &str) -> Result<()> {
        let (own, required): (&[&str], &[&str]) = match domain {
            "script" => (&SCRIPT_KEYS, &["sequence"]),
            _ => (&AUTOMATION_KEYS, &["triggers", "actions"]),
        };
        let known = || own.iter().chain(&COMMON_KEYS).copied();
        let mut keys = self.config.as_object().into_iter().flat_map(Map::keys);
        if let Some(key) = keys.find(|key| known().all(|known| known != *key)) {
            let error = Kind::Usage.error(format!("{} has no key {key}", with_article(domain)));
            let hint = format!("its keys are {}", kit::text::some_of(known(), 20));
            return Err(self.locate(key, error).candidates(closest(key, known())).hint(hint));
        }
        if let Some(key) = required.iter().find(|key| self.config.get(key).is_none())
            && self.config.get("use_blueprint").is_none()
        {
            return Err(Kind::Usage.error(format!("{} needs `{key}`", with_article(domain))));
        }
        match self.config.get("mode") {
            Some(mode) if MODES.iter().all(|known| mode != known) => {
                Err(self.locate("mode", Kind::Usage.error(format!("there is no mode {mode}"))).candidates(MODES))
            }
            _ => Ok(()),
        }
    }

    /// `error`, with the first line that has `word`.
    pub(crate) fn locate(&self, word: &str, error: Error) -> Error {
        let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
        let has_word = |line: &str| {
            let stands_alone = |(at, _): (usize, &str)| {
                !line[..at].ends_with(is_in_word) && !line[at + word.len()..].starts_with(is_in_word)
            };
            !line.trim_start().starts_with('#') && line.match_indices(word).any(stands_alone)
        };
        match self.text.lines().position(has_word) {
            Some(index) if self.text.trim().contains('\n') => error.about(format!("line {}", index + 1)),
            _ => error,
        }
    }
}

fn with_article(domain: &str) -> &'static str {
    if domain == "script" { "a script" } else { "an automation" }
}

type Unwrapped = (Option<&'static str>, Option<String>, Map<String, Value>);

/// The item inside a list of one, under `automation:` or `script:`, or under a script's id.
fn unwrapped(value: Value, domain: Option<&'static str>) -> Result<Unwrapped> {
    let several = |count: usize| {
        Kind::Usage.error(format!("the text holds {count} items")).hint("give one automation or script at a time")
    };
    let fields = match value {
        Value::Array(mut items) if items.len() == 1 => return unwrapped(items.remove(0), domain),
        Value::Array(items) if !items.is_empty() => return Err(several(items.len())),
        Value::Object(fields) if !fields.is_empty() => fields,
        _ => {
            let hint = "an automation has `triggers` and `actions`, and a script has `sequence`";
            return Err(Kind::Usage.error("the text holds no automation or script").hint(hint));
        }
    };
    let is_script = |value: &Value| value.get("sequence").or(value.get("use_blueprint")).is_some();
    let is_item =
        ["trigger", "triggers", "action", "actions", "use_blueprint"].iter().any(|key| fields.contains_key(*key));
    if !is_item && fields.len() > 1 && fields.values().all(is_script) {
        return Err(several(fields.len()));
    }
    let Some((key, inner)) = fields.iter().next().filter(|_| fields.len() == 1 && !is_item) else {
        return Ok((domain, None, fields));
    };
    match (key.split(' ').next(), inner) {
        (Some("automation"), _) if domain.is_none() => unwrapped(inner.clone(), Some("automation")),
        (Some("script"), _) if domain.is_none() => unwrapped(inner.clone(), Some("script")),
        (_, Value::Object(script)) if key != "sequence" && is_script(inner) => {
            Ok((Some("script"), Some(key.clone()), script.clone()))
        }
        _ => Ok((domain, None, fields)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_shape_of_an_automation_is_the_same() {
        let expected = json!({"triggers": [{"trigger": "state", "to": "on"}], "actions": [{"action": "light.toggle"}]});
        for text in [
            "id: 17\ntrigger: [{platform: state, to: on}]\naction: [{service: light.toggle}]",
            "- id: '17'\n  triggers: [{trigger: state, to: 'on'}]\n  actions: [{action: light.toggle}]",
            "automation old:\n- id: 17\n  trigger: [{platform: state, to: on}]\n  action: [{service: light.toggle}]",
        ] {
            let draft = Draft::parse(text).unwrap();
            assert_eq!((draft.domain, draft.id.as_deref(), &draft.config), (Some("automation"), Some("17"), &expected));
        }
    }

    #[test]
    fn every_shape_of_a_script_is_the_same() {
        for text in ["chime: {sequence: []}", "script: {chime: {sequence: []}}", r#"{"id": "chime", "sequence": []}"#] {
            let draft = Draft::parse(text).unwrap();
            assert_eq!((draft.domain, draft.id.as_deref()), (Some("script"), Some("chime")));
            assert_eq!(draft.config, json!({"sequence": []}));
        }
    }

    #[test]
    fn what_is_not_one_item_is_refused() {
        for text in
            ["", "hello", "[]", "[{a: 1}, {b: 2}]", "a: {sequence: []}\nb: {sequence: []}", r#"{"a": "!secret b"}"#]
        {
            assert_eq!(Draft::parse(text).unwrap_err().kind, Kind::Usage, "{text}");
        }
        let error = Draft::parse("alias: a\ntrigers: []\nactions: []").unwrap().check_keys("automation").unwrap_err();
        assert_eq!(
            (error.message.as_str(), &error.candidates[0][..]),
            ("line 2: an automation has no key trigers", "triggers")
        );
    }
}

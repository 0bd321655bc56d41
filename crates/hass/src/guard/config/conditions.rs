//! Conditions that can be decided without knowing any state of the house, such as "triggered by".

use serde_json::Value;

use super::each;
use super::variables::Variables;

/// Whether all the conditions hold; `None` if that cannot be told.
pub(in crate::guard) fn all_hold(conditions: &[Value], variables: &Variables<'_>) -> Option<bool> {
    let answers = answers(conditions, variables);
    if answers.contains(&Some(false)) {
        return Some(false);
    }
    (!answers.contains(&None)).then_some(true)
}

fn any_holds(conditions: &[Value], variables: &Variables<'_>) -> Option<bool> {
    let answers = answers(conditions, variables);
    if answers.contains(&Some(true)) {
        return Some(true);
    }
    (!answers.contains(&None)).then_some(false)
}

/// A condition that is or may be disabled decides nothing.
fn answers(conditions: &[Value], variables: &Variables<'_>) -> Vec<Option<bool>> {
    let is_enabled = |condition: &Value| condition.get("enabled").is_none_or(|enabled| enabled == true);
    conditions.iter().map(|condition| holds(condition, variables).filter(|_| is_enabled(condition))).collect()
}

fn holds(condition: &Value, variables: &Variables<'_>) -> Option<bool> {
    if let Some(template) = condition.as_str() {
        return variables.holds(template);
    }
    let shorthand = ["and", "or", "not"].into_iter().find(|key| condition.get(key).is_some());
    let kind = shorthand.or_else(|| condition["condition"].as_str())?;
    let parts = each(condition, &[kind, "conditions"]);
    match kind {
        "and" => all_hold(parts, variables),
        "or" => any_holds(parts, variables),
        "not" => any_holds(parts, variables).map(|any| !any),
        "template" => variables.holds(condition["value_template"].as_str()?),
        "trigger" => {
            let id = variables.trigger_id()?;
            let text = |wanted: &Value| wanted.as_str().map_or_else(|| wanted.to_string(), str::to_owned);
            Some(each(condition, &["id"]).iter().any(|wanted| text(wanted) == id))
        }
        template if super::is_template(template) => variables.holds(template),
        _ => None,
    }
}

//! The two template forms that the house uses: `{{ name | default('text') }}` and
//! `{{ is_state('id', 'state') }}`.

use crate::json::{Fields, Map};
use crate::model::HomeState;

pub fn render(home: &HomeState, text: &str, variables: &Map) -> String {
    let parts = text.split_once("{{").and_then(|(before, rest)| Some((before, rest.split_once("}}")?)));
    let Some((before, (expression, after))) = parts else { return text.to_owned() };
    let quoted: Vec<_> = expression.split('\'').skip(1).step_by(2).collect();
    let name = expression.split(['|', '(']).next().unwrap_or_default().trim();
    let value = match (name, &quoted[..]) {
        ("is_state", [id, wanted]) => {
            if home.state(id).is_some_and(|state| state.state == *wanted) {
                "True"
            } else {
                "False"
            }
        }
        _ => variables.text(name).or(quoted.first().copied()).unwrap_or_default(),
    };
    format!("{before}{value}{}", render(home, after, variables))
}

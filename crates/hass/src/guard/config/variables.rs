//! What is known of the variables in one run of a script or automation.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::template::{self, Possible};
use super::{is_template, texts};
use crate::model::target;

/// Names that Home Assistant itself gives a value.
const BUILT_IN: [&str; 5] = ["context", "states", "this", "trigger", "wait"];

/// The variables that a run starts with. The default is that nothing is known of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(in crate::guard) struct Inputs {
    values: BTreeMap<String, Possible>,
    /// Whether no other variable is passed.
    is_complete: bool,
}

impl Inputs {
    /// Exactly these values. They are data, so a template among them stays text.
    pub fn exactly<'v>(values: impl IntoIterator<Item = (&'v String, &'v Value)>) -> Self {
        let values = values.into_iter().map(|(name, value)| (name.clone(), Some(vec![value.clone()])));
        Self { values: values.collect(), is_complete: true }
    }

    /// The inputs of an automation, whose `trigger` has at least these fields.
    pub fn of_trigger(trigger: Value) -> Self {
        Self { values: [("trigger".to_owned(), Some(vec![trigger]))].into(), is_complete: true }
    }
}

/// One place where a configuration gives a variable a value.
enum Assignment<'a> {
    Value(&'a Value),
    /// A loop over this list, which sets `repeat.item`.
    ForEach(&'a Value),
    /// A service's response, or a loop that counts.
    Unknown,
}

/// The variables of one run. The order of steps is ignored: a name may have any value that it is given anywhere.
pub(in crate::guard) struct Variables<'a> {
    config: &'a Value,
    inputs: &'a Inputs,
    assignments: OnceCell<HashMap<&'a str, Vec<Assignment<'a>>>>,
    resolved: RefCell<HashMap<String, Possible>>,
}

impl<'a> Variables<'a> {
    pub fn new(config: &'a Value, inputs: &'a Inputs) -> Self {
        Self { config, inputs, assignments: OnceCell::new(), resolved: RefCell::default() }
    }

    /// The texts that `text` can come to, as an id or in a list of them; `None` if it can be anything.
    /// Nobody writes a template that yields nothing, so one that seems to is taken to have been misread.
    pub fn texts_of(&self, text: &str) -> Option<Vec<String>> {
        let values = self.evaluate(&text.into())?;
        let found: Vec<String> = values.iter().flat_map(texts).map(str::to_owned).collect();
        let is_something = |text: &String| !text.is_empty() && !text.ends_with('.') && !text.ends_with("None");
        (!is_template(text) || found.iter().any(is_something)).then_some(found)
    }

    /// Whether a template condition holds; `None` if that cannot be told.
    pub fn holds(&self, source: &str) -> Option<bool> {
        template::holds(source, &|name| self.get(name))
    }

    /// The id of the trigger that began the run.
    pub fn trigger_id(&self) -> Option<String> {
        match &self.get("trigger")?[..] {
            [trigger] => trigger["id"].as_str().map(str::to_owned),
            _ => None,
        }
    }

    /// The inputs of a script that is called with these fields.
    pub fn pass<'v>(&self, fields: impl IntoIterator<Item = (&'v String, &'v Value)>) -> Inputs {
        let mut values = BTreeMap::new();
        for (name, value) in fields {
            let mut possible = self.evaluate(value).filter(|_| !values.contains_key(name));
            // Home Assistant may turn the text of a target into a list.
            if let Some(possible) = possible.as_mut().filter(|_| target::is_target_field(name)) {
                possible.extend(possible.clone().iter().map(|value| json!(target::items(value))));
            }
            values.insert(name.clone(), possible);
        }
        if values.keys().any(|name| is_template(name)) {
            return Inputs::default();
        }
        Inputs { values, is_complete: true }
    }

    fn evaluate(&self, value: &Value) -> Possible {
        match value {
            Value::String(text) if is_template(text) => template::render(text, &|name| self.get(name)),
            Value::Array(items) => template::lists(items.iter().map(|item| self.evaluate(item))),
            Value::Object(_) if texts(value).into_iter().any(is_template) => None,
            literal => Some(vec![literal.clone()]),
        }
    }

    fn get(&self, name: &str) -> Possible {
        if let Some(values) = self.resolved.borrow().get(name) {
            return values.clone();
        }
        // A variable that is made from itself finds this entry, and so counts as unknown.
        self.resolved.borrow_mut().insert(name.to_owned(), None);
        let values = self.resolve(name);
        self.resolved.borrow_mut().insert(name.to_owned(), values.clone());
        values
    }

    fn resolve(&self, name: &str) -> Possible {
        let mut values = match self.inputs.values.get(name) {
            Some(passed) => passed.clone()?,
            None if self.inputs.is_complete && !BUILT_IN.contains(&name) => vec![Value::Null],
            None => return None,
        };
        for assignment in self.assignments.get_or_init(|| assignments(self.config)).get(name).into_iter().flatten() {
            match assignment {
                Assignment::Value(value) => values.extend(self.evaluate(value)?),
                Assignment::ForEach(list) => {
                    for list in self.evaluate(list)?.iter().filter(|list| !list.is_null()) {
                        values.extend(list.as_array()?.iter().map(|item| json!({"item": item})));
                    }
                }
                Assignment::Unknown => return None,
            }
        }
        template::combine(&values, &[Value::Null], |value, _| Some(value.clone()))
    }
}

fn assignments(config: &Value) -> HashMap<&str, Vec<Assignment<'_>>> {
    let mut found: HashMap<_, Vec<_>> = HashMap::new();
    let mut open = vec![config];
    while let Some(node) = open.pop() {
        open.extend(node.as_array().into_iter().flatten());
        for (key, value) in node.as_object().into_iter().flatten() {
            open.push(value);
            match (key.as_str(), value) {
                ("variables" | "trigger_variables", Value::Object(variables)) => {
                    for (name, value) in variables {
                        found.entry(name.as_str()).or_default().push(Assignment::Value(value));
                    }
                }
                ("response_variable", Value::String(name)) => {
                    found.entry(name.as_str()).or_default().push(Assignment::Unknown);
                }
                ("repeat", Value::Object(repeat)) => {
                    let assignment = repeat.get("for_each").map_or(Assignment::Unknown, Assignment::ForEach);
                    found.entry("repeat").or_default().push(assignment);
                }
                _ => {}
            }
        }
    }
    found
}

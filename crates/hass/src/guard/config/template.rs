//! Works out which values a Jinja template can yield, without knowing any state of the house.
//!
//! The result is a short list of values, or `None` for "anything". Every construct that is not handled here yields
//! `None`, so a gap can only make the guard more cautious.

use minijinja::machinery::ast::{BinOpKind, CallArg, Expr, Stmt, UnaryOpKind};
use minijinja::machinery::parse;
use minijinja::value::ValueKind;
use serde_json::{Value, json};

/// The values that something can have, or `None` if it can have any. `Null` also stands for an undefined variable.
pub(super) type Possible = Option<Vec<Value>>;

/// More alternatives than this count as "anything", which bounds the work for one template.
const MOST_ALTERNATIVES: usize = 256;

/// The values that Home Assistant can make of `source`.
pub(super) fn render(source: &str, variable: &dyn Fn(&str) -> Possible) -> Possible {
    let Ok(Stmt::Template(template)) = parse(source, "template", Default::default()) else { return None };
    let mut evaluator = Evaluator { variable, assigned: Vec::new() };
    let outputs = match only_expression(&template.children) {
        Some(expression) => evaluator.value(expression)?,
        None => evaluator.output(&template.children)?,
    };
    outputs.into_iter().map(as_parsed).collect()
}

/// Whether a template condition holds; `None` if that depends on something unknown.
pub(super) fn holds(source: &str, variable: &dyn Fn(&str) -> Possible) -> Option<bool> {
    let Ok(Stmt::Template(template)) = parse(source, "template", Default::default()) else { return None };
    let evaluator = Evaluator { variable, assigned: Vec::new() };
    if only_expression(&template.children).is_some_and(|expression| evaluator.is_false(expression)) {
        return Some(false);
    }
    let is_true = |output: &Value| output.as_bool().or_else(|| Some(output.as_str()?.eq_ignore_ascii_case("true")));
    agreed(render(source, variable)?.iter().map(is_true))
}

/// Every result of `join` on one value from each side.
pub(super) fn combine(left: &[Value], right: &[Value], join: impl Fn(&Value, &Value) -> Option<Value>) -> Possible {
    let mut results = Vec::new();
    for (left, right) in left.iter().flat_map(|left| right.iter().map(move |right| (left, right))) {
        let result = join(left, right)?;
        if !results.contains(&result) {
            results.push(result);
        }
        if results.len() > MOST_ALTERNATIVES {
            return None;
        }
    }
    Some(results)
}

/// Every list that takes one value for each of `items`.
pub(super) fn lists(items: impl Iterator<Item = Possible>) -> Possible {
    let mut lists = vec![json!([])];
    for item in items {
        lists = combine(&lists, &item?, |list, item| {
            Some([&list.as_array()?[..], std::slice::from_ref(item)].concat().into())
        })?;
    }
    Some(lists)
}

fn only_expression<'t>(statements: &'t [Stmt<'t>]) -> Option<&'t Expr<'t>> {
    let is_blank = |statement: &&Stmt<'_>| matches!(statement, Stmt::EmitRaw(raw) if raw.raw.trim().is_empty());
    match statements.iter().filter(|statement| !is_blank(statement)).collect::<Vec<_>>()[..] {
        [Stmt::EmitExpr(emit)] => Some(&emit.expr),
        _ => None,
    }
}

/// Home Assistant reads a template's output as a Python literal. Only text that cannot be one is known to stay text.
fn as_parsed(output: Value) -> Option<Value> {
    let Value::String(text) = &output else { return Some(output) };
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c.is_ascii_whitespace() || "_.,-".contains(c);
    match text.trim() {
        "True" => Some(true.into()),
        "False" => Some(false.into()),
        "" => Some("".into()),
        "None" => Some(Value::Null),
        text if text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.chars().all(is_plain) => Some(text.into()),
        _ => None,
    }
}

/// The one answer that all alternatives give.
fn agreed(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let first = answers.next()??;
    answers.all(|answer| answer == Some(first)).then_some(first)
}

fn is_truthy(value: &Value) -> Option<bool> {
    match value {
        Value::Null => Some(false),
        Value::Bool(value) => Some(*value),
        Value::String(text) => Some(!text.is_empty()),
        Value::Array(items) => Some(!items.is_empty()),
        _ => None,
    }
}

fn equals(left: &Value, right: &Value) -> Option<bool> {
    match (left, right) {
        (Value::String(left), Value::String(right)) => Some(left == right),
        (Value::String(_), Value::Null) | (Value::Null, Value::String(_)) => Some(false),
        _ => None,
    }
}

fn contains(container: &Value, item: &Value) -> Option<bool> {
    match container {
        Value::String(text) => Some(text.contains(item.as_str()?)),
        Value::Array(items) => {
            let matches: Option<Vec<bool>> = items.iter().map(|other| equals(other, item)).collect();
            Some(matches?.contains(&true))
        }
        _ => None,
    }
}

fn member(value: &Value, key: &Value) -> Option<Value> {
    match (value, key) {
        (Value::Null, _) => Some(Value::Null),
        // Objects such as `trigger` are known only in part, so a missing field may be anything.
        (Value::Object(fields), Value::String(name)) => fields.get(name).cloned(),
        (Value::Array(items), index) => items.get(usize::try_from(index.as_u64()?).ok()?).cloned(),
        _ => None,
    }
}

/// A method, filter or test that takes text and one argument.
fn apply(name: &str, value: &Value, argument: &Value) -> Option<Value> {
    let text = value.as_str()?;
    let search = |pattern: String| Some(regex::Regex::new(&pattern).ok()?.is_match(text));
    let options = || match argument {
        Value::Array(items) => items.iter().map(Value::as_str).collect::<Option<Vec<_>>>(),
        one => Some(vec![one.as_str()?]),
    };
    Some(match name {
        "startswith" => options()?.iter().any(|start| text.starts_with(start)).into(),
        "endswith" => options()?.iter().any(|end| text.ends_with(end)).into(),
        "split" => text.split(argument.as_str().filter(|separator| !separator.is_empty())?).collect(),
        "match" | "regex_match" => search(format!("^(?:{})", argument.as_str()?))?.into(),
        "search" | "regex_search" => search(argument.as_str()?.to_owned())?.into(),
        "in" => contains(argument, value)?.into(),
        "eq" | "equalto" => equals(value, argument)?.into(),
        _ => return None,
    })
}

struct Evaluator<'a> {
    variable: &'a dyn Fn(&str) -> Possible,
    /// What `{% set %}` has assigned so far, the latest last.
    assigned: Vec<(String, Possible)>,
}

impl Evaluator<'_> {
    /// The texts that some statements can print.
    fn output(&mut self, statements: &[Stmt<'_>]) -> Possible {
        let mut outputs = vec![json!("")];
        for statement in statements {
            let printed = match statement {
                Stmt::EmitRaw(raw) => vec![raw.raw.into()],
                Stmt::EmitExpr(emit) => self.texts(&emit.expr)?,
                Stmt::IfCond(choice) => match self.truth(&choice.expr) {
                    Some(true) => self.output(&choice.true_body)?,
                    Some(false) => self.output(&choice.false_body)?,
                    None => [self.branch(&choice.true_body)?, self.branch(&choice.false_body)?].concat(),
                },
                Stmt::Set(set) => {
                    self.assign(&set.target, self.value(&set.expr))?;
                    continue;
                }
                _ => return None,
            };
            outputs = combine(&outputs, &printed, |start, end| Some([start.as_str()?, end.as_str()?].concat().into()))?;
        }
        Some(outputs)
    }

    /// The output of a branch that may not be taken. So whatever it assigns is unknown afterwards.
    fn branch(&mut self, statements: &[Stmt<'_>]) -> Possible {
        let assigned_before = self.assigned.len();
        let printed = self.output(statements);
        for (_, values) in &mut self.assigned[assigned_before..] {
            *values = None;
        }
        printed
    }

    /// Assigns to a name, or takes a list apart for several; `None` for any other target.
    fn assign(&mut self, target: &Expr<'_>, values: Possible) -> Option<()> {
        let names = match target {
            Expr::Var(name) => {
                self.assigned.push((name.id.to_owned(), values));
                return Some(());
            }
            Expr::List(list) => &list.items,
            Expr::Tuple(tuple) => &tuple.items,
            _ => return None,
        };
        for (index, name) in names.iter().enumerate() {
            self.assign(name, values.as_ref().and_then(|values| combine(values, &[index.into()], member)))?;
        }
        Some(())
    }

    /// The texts that an expression prints as.
    fn texts(&self, expression: &Expr<'_>) -> Possible {
        let mut texts = Vec::new();
        for value in self.value(expression)? {
            match value {
                Value::String(_) => texts.push(value),
                Value::Null => texts.extend([json!(""), json!("None")]),
                Value::Bool(value) => texts.push(if value { "True" } else { "False" }.into()),
                _ => return None,
            }
        }
        Some(texts)
    }

    fn truth(&self, expression: &Expr<'_>) -> Option<bool> {
        if self.is_false(expression) {
            return Some(false);
        }
        agreed(self.value(expression)?.iter().map(is_truthy))
    }

    /// Whether an expression is false for certain. One false operand of `and` is enough, whatever the other is.
    fn is_false(&self, expression: &Expr<'_>) -> bool {
        match expression {
            Expr::BinOp(both) if matches!(both.op, BinOpKind::ScAnd) => {
                self.is_false(&both.left) || self.is_false(&both.right)
            }
            Expr::BinOp(either) if matches!(either.op, BinOpKind::ScOr) => {
                self.is_false(&either.left) && self.is_false(&either.right)
            }
            _ => self.value(expression).is_some_and(|values| values.iter().all(|it| is_truthy(it) == Some(false))),
        }
    }

    fn value(&self, expression: &Expr<'_>) -> Possible {
        match expression {
            Expr::Const(constant) => Some(vec![match constant.value.kind() {
                ValueKind::String => constant.value.as_str()?.into(),
                ValueKind::Bool => constant.value.is_true().into(),
                ValueKind::Number => constant.value.as_i64()?.into(),
                _ => return None,
            }]),
            Expr::Var(name) => match self.assigned.iter().rfind(|(assigned, _)| assigned == name.id) {
                Some((_, values)) => values.clone(),
                None => (self.variable)(name.id),
            },
            Expr::List(list) => lists(list.items.iter().map(|item| self.value(item))),
            Expr::Tuple(tuple) => lists(tuple.items.iter().map(|item| self.value(item))),
            Expr::GetAttr(get) => combine(&self.value(&get.expr)?, &[get.name.into()], member),
            Expr::GetItem(get) => match self.value(&get.subscript_expr) {
                Some(keys) => combine(&self.value(&get.expr)?, &keys, member),
                None => self.items(&get.expr),
            },
            Expr::IfExpr(choice) => {
                let otherwise = || choice.false_expr.as_ref().map_or(Some(vec![Value::Null]), |it| self.value(it));
                match self.truth(&choice.test_expr) {
                    Some(true) => self.value(&choice.true_expr),
                    Some(false) => otherwise(),
                    None => Some([self.value(&choice.true_expr)?, otherwise()?].concat()),
                }
            }
            Expr::UnaryOp(not) if matches!(not.op, UnaryOpKind::Not) => {
                self.value(&not.expr)?.iter().map(|value| Some((!is_truthy(value)?).into())).collect()
            }
            Expr::BinOp(pair) => self.operation(pair.op, &pair.left, &pair.right),
            Expr::Call(call) => {
                let Expr::GetAttr(method) = &call.expr else { return None };
                self.function(method.name, &method.expr, &call.args)
            }
            Expr::Filter(filter) => self.function(filter.name, filter.expr.as_ref()?, &filter.args),
            Expr::Test(test) => self.function(test.name, &test.expr, &test.args),
            _ => None,
        }
    }

    fn operation(&self, operator: BinOpKind, left: &Expr<'_>, right: &Expr<'_>) -> Possible {
        let join = |left: &Value, right: &Value| Some([left.as_str()?, right.as_str()?].concat().into());
        if matches!(operator, BinOpKind::Concat) {
            return combine(&self.texts(left)?, &self.texts(right)?, join);
        }
        combine(&self.value(left)?, &self.value(right)?, |left, right| match operator {
            BinOpKind::Add => join(left, right),
            BinOpKind::Eq => Some(equals(left, right)?.into()),
            BinOpKind::Ne => Some((!equals(left, right)?).into()),
            BinOpKind::In => Some(contains(right, left)?.into()),
            BinOpKind::ScAnd => Some(if is_truthy(left)? { right } else { left }.clone()),
            BinOpKind::ScOr => Some(if is_truthy(left)? { left } else { right }.clone()),
            _ => None,
        })
    }

    /// A method, filter or test. Those that are handled mean the same in all three forms.
    fn function(&self, name: &str, subject: &Expr<'_>, arguments: &[CallArg<'_>]) -> Possible {
        let map = |change: fn(&str) -> String| {
            self.texts(subject)?.iter().map(|text| Some(change(text.as_str()?).into())).collect()
        };
        match (name, arguments) {
            ("default" | "d", [CallArg::Pos(fallback), ..]) => {
                let mut values = self.value(subject)?;
                if values.iter().any(|value| is_truthy(value) != Some(true)) {
                    values.extend(self.value(fallback)?);
                }
                Some(values)
            }
            ("trim" | "strip", []) => map(|text| text.trim().to_owned()),
            ("lower", []) => map(str::to_lowercase),
            ("string", []) => self.texts(subject),
            ("split", [CallArg::Pos(separator), CallArg::Pos(Expr::Const(most))]) => {
                let pieces = most.value.as_usize()?.checked_add(1)?;
                let split = |text: &Value, at: &Value| Some(text.as_str()?.splitn(pieces, at.as_str()?).collect());
                combine(&self.value(subject)?, &self.value(separator)?, split)
            }
            ("random" | "first" | "last", []) => self.items(subject),
            (_, [CallArg::Pos(argument)]) => {
                combine(&self.value(subject)?, &self.value(argument)?, |value, argument| apply(name, value, argument))
            }
            _ => None,
        }
    }

    /// Any one item of a list.
    fn items(&self, list: &Expr<'_>) -> Possible {
        let lists: Option<Vec<_>> = self.value(list)?.iter().map(|list| list.as_array().cloned()).collect();
        Some(lists?.concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variable(name: &str) -> Possible {
        match name {
            "trigger" => Some(vec![json!({"entity_id": "input_boolean.a", "id": "dusk"})]),
            "hostile" => Some(vec![json!(r"['\x6cock.door']")]),
            "unset" => Some(vec![Value::Null]),
            _ => None,
        }
    }

    #[test]
    fn a_template_yields_a_few_values_or_anything() {
        for (source, expected) in [
            ("{{ trigger.entity_id }}", json!(["input_boolean.a"])),
            ("light.{{ 'a' if is_state('x.y', 'on') else 'b' }}", json!(["light.a", "light.b"])),
            ("{% if trigger.id == 'dawn' %} script.a {% elif x %} script.b {% endif %}", json!(["script.b", ""])),
            ("{% set room = trigger.entity_id.split('.')[1] %}{{ 'fan.' ~ room }}", json!(["fan.a"])),
            ("{% set domain, name = trigger.entity_id.split('.', 1) %}{{ domain | lower }}", json!(["input_boolean"])),
            ("{{ unset | default('switch.a') }}", json!([null, "switch.a"])),
            ("{{ ['light.a', 'light.b'] | random }}", json!(["light.a", "light.b"])),
            ("{{ states('input_text.which') }}", json!(null)),
            ("light.{{ unknown }}", json!(null)),
            ("{{ trigger.to_state.state }}", json!(null)),
            ("{{ hostile }}", json!(null)),
            ("{% set a = 'x.a' %}{% if b %}{% set a = 'x.b' %}{% endif %}{{ a }}", json!(null)),
            ("{% for a in b %}light.a{% endfor %}", json!(null)),
            ("{{ broken", json!(null)),
        ] {
            assert_eq!(json!(render(source, &variable)), expected, "{source}");
        }
    }

    #[test]
    fn a_condition_is_decided_only_when_no_state_can_change_it() {
        for (source, expected) in [
            ("{{ trigger.entity_id.startswith('person.') }}", Some(false)),
            ("{{ trigger.entity_id.startswith(('person.', 'input_')) }}", Some(true)),
            ("{{ is_state('a.b', 'on') and trigger.entity_id is match('light') }}", Some(false)),
            ("{{ trigger.entity_id not in ['input_boolean.a'] }}", Some(false)),
            ("{{ 'boolean' in trigger['entity_id'] }}", Some(true)),
            ("{{ is_state('a.b', 'on') or trigger.id == 'dawn' }}", None),
            ("{{ not (is_state('a.b', 'on') and false) }}", None),
            ("{{ trigger.from_state is defined }}", None),
        ] {
            assert_eq!(holds(source, &variable), expected, "{source}");
        }
    }
}

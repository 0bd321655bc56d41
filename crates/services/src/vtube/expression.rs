//! Setting an expression so that it stays. Its hotkey would toggle it, so it is switched by its file.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use kit::{Kind, Result};
use language::names::{fold, spelt_alike};
use serde::Serialize;
use serde_json::json;

use super::{Expression, Hotkey, VtubeSession};
use crate::choice::{Named, choose};
use crate::reply;

/// Hotkeys that a state may stand for besides an expression's, as repeating them undoes nothing.
const REPEATABLE: &[&str] = &["TriggerAnimation", "ChangeIdleAnimation", "RemoveAllExpressions"];
/// How long after its fade a change gets to show.
const GRACE: Duration = Duration::from_millis(500);
const PAUSE: Duration = Duration::from_millis(100);

/// A character's states, such as `thinking`, each with a hotkey's id or name, or an expression's file or name.
pub type StateExpressions = BTreeMap<String, String>;

/// What to do with an expression.
#[derive(Debug, Clone, Copy)]
pub struct ExpressionChange {
    /// Whether it is to be on.
    pub active: bool,
    /// Whether the others stay as they are, instead of going off.
    pub keeps_others: bool,
    /// How long it takes to blend.
    pub fade: Duration,
}

/// What was seen of a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ExpressionOutcome {
    /// It was seen to happen.
    Changed,
    /// It was so already.
    Unchanged,
    /// A hotkey was triggered, and there is nothing to observe.
    Sent,
}

/// A change that was made.
#[derive(Debug, Serialize)]
pub struct ExpressionResult {
    /// The expression, or the hotkey that the state stands for.
    pub name: String,
    /// What was seen.
    pub outcome: ExpressionOutcome,
    /// The expressions that are on now.
    pub active: Vec<String>,
}

/// What a name can mean.
enum Meaning<'a> {
    State(&'a str, &'a str),
    Expression(&'a Expression),
}

impl Named for Meaning<'_> {
    fn id(&self) -> &str {
        match self {
            Self::State(state, _) => state,
            Self::Expression(expression) => &expression.file,
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::State(state, _) => state,
            Self::Expression(expression) => &expression.name,
        }
    }
}

impl Expression {
    /// Whether a state's target is this expression, by itself or by its hotkey.
    pub fn is(&self, target: &str, hotkeys: &[Hotkey]) -> bool {
        match hotkey(target, hotkeys) {
            Some(hotkey) => hotkey.action == "ToggleExpression" && hotkey.file == self.file,
            None => spelt_alike(target, &self.file) || spelt_alike(target, &self.name),
        }
    }
}

impl VtubeSession {
    /// Changes the expression that `text` means: one of `states`, else one of the model's.
    pub fn show(
        &mut self,
        text: &str,
        states: &StateExpressions,
        change: ExpressionChange,
    ) -> Result<ExpressionResult> {
        let before = self.expressions()?;
        let is_state = |name: &str| states.keys().any(|state| fold(state) == fold(name));
        let own = before.iter().filter(|expression| !is_state(&expression.name) || expression.file == text);
        let meanings = states.iter().map(|(state, target)| Meaning::State(state, target));
        let meanings: Vec<_> = meanings.chain(own.map(Meaning::Expression)).collect();
        let (state, target) =
            match choose(text, &meanings, "expression").map_err(|e| e.hint("vtube-ctl expressions"))? {
                Meaning::Expression(expression) => return self.switch(expression, &before, change),
                Meaning::State(state, target) => (state, target),
            };
        let hotkeys = self.hotkeys()?;
        if let Some(expression) = before.iter().find(|expression| expression.is(target, &hotkeys)) {
            return self.switch(expression, &before, change);
        }
        match hotkey(target, &hotkeys) {
            Some(hotkey) if change.active && REPEATABLE.contains(&hotkey.action.as_str()) => {
                self.press(hotkey)?;
                let after = self.expressions().map_err(reply::as_unconfirmed)?;
                Ok(ExpressionResult {
                    name: hotkey.name.clone(),
                    outcome: ExpressionOutcome::Sent,
                    active: active(&after),
                })
            }
            Some(hotkey) => Err(Kind::Usage
                .error(format!(
                    "{state:?} stands for a {} hotkey, which cannot be switched like an expression",
                    hotkey.action
                ))
                .hint(kit::text::command_line(["vtube-ctl", "trigger", &hotkey.id]))),
            None => Err(Kind::NotFound
                .error(format!("the character's {state:?} stands for {target:?}, which this model does not have"))
                .hint("put an id from `vtube-ctl hotkeys` in the character's live2d_expressions")),
        }
    }

    fn switch(
        &mut self,
        chosen: &Expression,
        before: &[Expression],
        change: ExpressionChange,
    ) -> Result<ExpressionResult> {
        let wanted = |expression: &Expression| match change {
            _ if expression.file == chosen.file => change.active,
            ExpressionChange { active: true, keeps_others: false, .. } => false,
            _ => expression.active,
        };
        let is_as_wanted = |all: &[Expression]| all.iter().all(|expression| expression.active == wanted(expression));
        // The chosen expression is set first, so that a refusal leaves the face as it was.
        let others = before.iter().filter(|other| other.file != chosen.file && other.active != wanted(other));
        for expression in [chosen].into_iter().chain(others) {
            let (file, fade) = (&expression.file, change.fade.as_secs_f64());
            let request = json!({"expressionFile": file, "active": wanted(expression), "fadeTime": fade});
            self.0.order("ExpressionActivation", request)?;
        }
        let deadline = Instant::now() + change.fade + GRACE;
        loop {
            let after = self.expressions().map_err(reply::as_unconfirmed)?;
            if is_as_wanted(&after) && after.iter().any(|expression| expression.file == chosen.file) {
                let outcome =
                    if is_as_wanted(before) { ExpressionOutcome::Unchanged } else { ExpressionOutcome::Changed };
                return Ok(ExpressionResult { name: chosen.name.clone(), outcome, active: active(&after) });
            }
            if Instant::now() >= deadline {
                let unseen = format!("VTube Studio took the change of {:?}, but does not show it", chosen.name);
                return Err(Kind::Unconfirmed.error(unseen).hint("vtube-ctl expressions"));
            }
            std::thread::sleep(PAUSE);
        }
    }
}

/// By id, else the first of that name, as VTube Studio itself reads it.
fn hotkey<'a>(target: &str, hotkeys: &'a [Hotkey]) -> Option<&'a Hotkey> {
    let by_name = || hotkeys.iter().find(|hotkey| spelt_alike(target, &hotkey.name));
    hotkeys.iter().find(|hotkey| hotkey.id == target).or_else(by_name)
}

fn active(expressions: &[Expression]) -> Vec<String> {
    expressions.iter().filter(|expression| expression.active).map(|expression| expression.name.clone()).collect()
}

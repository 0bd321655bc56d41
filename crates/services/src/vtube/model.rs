//! The loaded model: its hotkeys, expressions and tracking inputs.

use std::time::{Duration, Instant};

use kit::{Kind, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::socket::{MODEL_HINT, VtubeSocket};
use crate::choice::{Named, choose};

/// VTube Studio drops a value that it has not been sent for a second.
const RESEND: Duration = Duration::from_millis(250);

/// A connection that is logged in.
pub struct VtubeSession(pub(super) VtubeSocket);

/// Something that the model's owner has bound to a key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hotkey {
    /// Its id.
    #[serde(rename(deserialize = "hotkeyID"))]
    pub id: String,
    /// Its name, which may be empty or the same as another's.
    pub name: String,
    /// What it does, such as `ToggleExpression`.
    #[serde(rename = "type")]
    pub action: String,
    /// The file that it acts on, if any.
    #[serde(default)]
    pub file: String,
}

/// A face or pose of the model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Expression {
    /// Its file's name without the ending.
    pub name: String,
    /// Its file.
    pub file: String,
    /// Whether it is on.
    pub active: bool,
}

/// A value that face tracking feeds the model with.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TrackingInput {
    /// Its name, such as `MouthOpen`.
    pub name: String,
    /// Its value now.
    pub value: f64,
    /// The low end of its usual range.
    pub min: f64,
    /// The high end.
    pub max: f64,
}

/// A value to feed an input with.
#[derive(Debug, Clone, Copy)]
pub struct InputValue {
    /// The value.
    pub value: f64,
    /// Its share in the mix with face tracking, from 0 to 1.
    pub weight: f64,
    /// Whether it is added to the input's value, instead of replacing it.
    pub adds: bool,
    /// How long it is kept up.
    pub hold: Duration,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OfModel<T> {
    model_loaded: bool,
    #[serde(default)]
    model_name: String,
    #[serde(default = "Vec::new", alias = "availableHotkeys", alias = "expressions")]
    items: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Inputs {
    default_parameters: Vec<TrackingInput>,
    #[serde(default)]
    custom_parameters: Vec<TrackingInput>,
}

impl Hotkey {
    /// Whether a second trigger undoes the first.
    pub fn toggles(&self) -> bool {
        self.action.starts_with("Toggle") || self.action == "ScreenColorOverlay"
    }
}

impl Named for Hotkey {
    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.name
    }
}

impl Named for TrackingInput {
    fn id(&self) -> &str {
        &self.name
    }
}

impl VtubeSession {
    /// The name of the loaded model.
    pub fn model(&mut self) -> Result<Option<String>> {
        let model: OfModel<Value> = self.0.ask("CurrentModel", json!({}))?;
        Ok(model.model_loaded.then_some(model.model_name))
    }

    /// The model's hotkeys.
    pub fn hotkeys(&mut self) -> Result<Vec<Hotkey>> {
        self.list("HotkeysInCurrentModel")
    }

    /// The model's expressions.
    pub fn expressions(&mut self) -> Result<Vec<Expression>> {
        self.list("ExpressionState")
    }

    /// The tracking inputs: VTube Studio's own, then those of plugins.
    pub fn inputs(&mut self) -> Result<Vec<TrackingInput>> {
        let inputs: Inputs = self.0.ask("InputParameterList", json!({}))?;
        Ok([inputs.default_parameters, inputs.custom_parameters].concat())
    }

    /// Triggers the hotkey that `text` means. It goes by id, as VTube Studio would take the first of a name.
    pub fn trigger(&mut self, text: &str) -> Result<Hotkey> {
        let hotkeys = self.hotkeys()?;
        let hotkey = choose(text, &hotkeys, "hotkey").map_err(|error| error.hint("vtube-ctl hotkeys"))?;
        self.press(hotkey).map(|()| hotkey.clone())
    }

    /// Feeds the input that `text` means, and returns it as it was.
    pub fn push(&mut self, text: &str, push: InputValue) -> Result<TrackingInput> {
        let inputs = self.inputs()?;
        let hint = "`vtube-ctl params` lists them; the model's own Live2D ids cannot be set";
        let input = choose(text, &inputs, "tracking input").map_err(|error| error.hint(hint))?;
        let request = json!({
            "mode": if push.adds { "add" } else { "set" },
            "parameterValues": [{"id": input.name, "value": push.value, "weight": push.weight}],
        });
        let end = Instant::now() + push.hold;
        loop {
            self.0.order("InjectParameterData", request.clone())?;
            let left = end.saturating_duration_since(Instant::now());
            if left.is_zero() {
                return Ok(input.clone());
            }
            std::thread::sleep(left.min(RESEND));
        }
    }

    pub(super) fn press(&mut self, hotkey: &Hotkey) -> Result<()> {
        self.0.order("HotkeyTrigger", json!({"hotkeyID": hotkey.id}))
    }

    fn list<T: DeserializeOwned>(&mut self, request: &str) -> Result<Vec<T>> {
        let model: OfModel<T> = self.0.ask(request, json!({}))?;
        model
            .model_loaded
            .then_some(model.items)
            .ok_or_else(|| Kind::Failed.error("no model is loaded").hint(MODEL_HINT))
    }
}

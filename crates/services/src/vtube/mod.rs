//! VTube Studio's plugin API: hotkeys, expressions and tracking inputs.

mod client;
mod expression;
mod model;
mod settings;
mod socket;

pub use client::{VtubeClient, VtubeStatus};
pub use expression::{ExpressionChange, ExpressionOutcome, ExpressionResult, StateExpressions};
pub use model::{Expression, Hotkey, InputValue, TrackingInput, VtubeSession};

//! VTube Studio's plugin API: hotkeys, expressions and tracking inputs.

mod client;
mod expression;
mod model;
mod settings;
mod socket;

pub use client::{Access, Status};
pub use expression::{Change, Outcome, Shown, States};
pub use model::{Expression, Hotkey, Input, Push, Studio};

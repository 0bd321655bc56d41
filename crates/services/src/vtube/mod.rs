//! VTube Studio's plugin API: hotkeys, expressions and tracking inputs.

mod access;
mod expression;
mod model;
mod socket;

pub use access::{Access, Status};
pub use expression::{Change, Outcome, Shown, States};
pub use model::{Expression, Hotkey, Input, Push, Studio};

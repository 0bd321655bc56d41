//! What runs commands on behalf of others: the daemon with its jobs and channels, and a model's tool calls.

pub mod approvals;
pub mod daemon;
pub mod listener;
mod model_commands;
pub mod served;

pub use model_commands::ModelCommands;

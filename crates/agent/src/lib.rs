//! The household assistant: a thin loop between a person, a model and homeai's commands.
//!
//! A [`Channel`] hands what it hears to the [`Assistant`], which takes a turn. The commands of a turn are carried out
//! by a [`Runner`], under the policy and the guard. What needs confirmation ends the turn with a [`Question`], which
//! only the channel can answer: the model has no way to.

mod assistant;
pub mod bridge;
mod channel;
mod chores;
mod config;
mod conversation;
mod erase;
mod plain;
pub mod privacy;
mod prompt;
mod provider;
mod runner;
pub mod slack;
mod store;
mod toolbox;
mod turn;

pub use assistant::{Answer, Assistant, Question};
pub use channel::{Channel, Listener, Log, MayConfirm, Medium, Place, Quiet};
pub use conversation::{Conversation, Message, Role};
pub use erase::DeletedText;
pub use plain::command_line as plain_command;
pub use prompt::{character_for_cloud, recall};
pub use provider::ModelChoice;
pub use runner::{CommandRequest, CommandResult, Confirmation, Exact, Outcome, Runner};
pub use store::{ConversationStore, Id};

/// Fails if the values in the `[agent]` table are out of range.
pub fn check_settings(settings: &kit::settings::Settings) -> kit::Result<()> {
    config::Config::load(settings).map(drop)
}

/// Hexadecimal digits that nobody can guess.
fn random() -> kit::Result<String> {
    let number = getrandom::u64().map_err(|error| kit::Kind::Failed.error(format!("no random numbers: {error}")))?;
    Ok(format!("{number:016x}"))
}

/// The value behind a lock. No panic can leave ours half changed.
fn held<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

//! The household assistant: a thin loop between a person, a model and homeai's commands.
//!
//! A [`Channel`] passes each message to the [`Assistant`], which takes a turn. The commands of a turn are carried out
//! by a [`Runner`], under the policy and the guard. What needs confirmation ends the turn with a [`Question`], which
//! only the channel can answer: the model has no way to.

mod answer;
mod assistant;
pub mod channels;
mod config;
mod conversation;
mod english;
mod erase;
mod place;
pub mod privacy;
mod prompt;
mod provider;
mod replies;
mod runner;
mod store;
mod task_files;
mod toolbox;
mod turn;
mod util;

pub use answer::{Answer, Question};
pub use assistant::Assistant;
pub use channels::{Channel, Log};
pub use conversation::{Conversation, Message, Role};
pub use erase::DeletedText;
pub use place::{Listener, MayConfirm, Medium, Place, SilentListener};
pub use prompt::{character_for_cloud, recall};
pub use provider::ModelChoice;
pub use runner::{CommandRequest, CommandResult, Confirmation, Outcome, Runner};
pub use store::{ConversationStore, Id};

/// Fails if the values in the `[agent]` table are out of range.
pub fn check_settings(settings: &kit::settings::Settings) -> kit::Result<()> {
    config::Config::load(settings).map(drop)
}

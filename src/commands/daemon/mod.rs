//! `homeai daemon` and the commands that manage it.

mod install;
mod run;
mod status;
mod stop;
mod uninstall;

pub use install::Install;
pub use run::Daemon;
pub use status::Status;
pub use stop::Stop;
pub use uninstall::Uninstall;

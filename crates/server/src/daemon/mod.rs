//! The process that works through reminders and jobs: running it, finding it, and starting it when needed.

pub(crate) mod alert;
mod control;
pub mod fade;
mod files;
pub mod hosting;
mod keep_warm;
mod needs;
mod runner;
mod serve;
mod service;
pub(crate) mod settings;

pub use alert::report_failure;
pub use control::{
    check_environment, ensure_running, note_if_not_running, restart, stop_if_running_from, will_autostart,
};
pub use files::{DaemonFiles, Running};
pub use needs::save_variables;
pub use runner::{JobRunner, announcement, run_job};
pub use serve::{serve, stop_on_signals};
pub use service::Service;

//! The engine that delivers reminders and runs jobs when they are due.
//!
//! Any number of engines may work on one data folder. A reminder is marked after it has been spoken, under a
//! lock, so a crash can repeat it and never lose it. A job is marked before it runs, so a crash can lose one
//! run and never repeat it. The engine has no clock: it is told the time.

mod claim;
mod failures;
mod finished;
mod jobs;
mod limits;
mod order;
mod reminders;
mod runner;
mod state;
#[cfg(test)]
mod tests;
mod timetable;

pub use runner::{Executor, JobAttempt, RunError};
pub use state::{Engine, EngineEvent};

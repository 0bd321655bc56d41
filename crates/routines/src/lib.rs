//! Routines: stored lists of commands and delays.
//!
//! [`Routines`] reads the files. A [`Program`] is a routine with the routines that it calls expanded. A [`Run`] puts all
//! of it before the guard, takes the steps in order, and returns a [`RunReport`].

mod name;
mod program;
mod report;
mod run;
mod step;
mod store;

pub use name::RoutineName;
pub use program::{Program, problems};
pub use report::{RunReport, failure, record_interruptions};
pub use run::Run;
pub use step::Step;
pub use store::{Routine, Routines, Stored};

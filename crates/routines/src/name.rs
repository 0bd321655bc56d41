//! The argument that names a routine.

use clap::Args;
use command::{Invocation, Trait};

/// The name of a routine, which may be typed as several words.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct RoutineName {
    /// The routine's name
    #[arg(required = true)]
    name: Vec<String>,
}

impl RoutineName {
    /// The name of the routine that a command runs, if it runs one.
    pub fn run_by(command: &Invocation) -> Option<String> {
        command.arguments::<Self>(Trait::RunsRoutine).map(|name| name.text())
    }

    /// The words, joined.
    pub fn text(&self) -> String {
        self.name.join(" ")
    }
}

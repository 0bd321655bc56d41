//! The arguments of `routine-ctl run`, which a routine's steps may hold too.

use clap::Args;

/// Run a routine, after the guard has checked all of it
#[derive(Args)]
pub(super) struct Run {
    /// Its name
    #[arg(required = true)]
    name: Vec<String>,
    /// Check it, then let it run on by itself; `show` tells how it went
    #[arg(long)]
    pub detach: bool,
    /// Keep the report for `show` and read the grant from stdin, as the detached process does
    #[arg(long, hide = true)]
    pub keep_report: bool,
}

impl Run {
    pub fn name(&self) -> String {
        self.name.join(" ")
    }
}

use access::Caller;
use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Report, View};
use serde::Serialize;

use super::details::Details;
use super::jobs::{JobAccess, file, find, find_invalid};

/// Remove a job, or stop a fade
#[derive(Args)]
pub(super) struct Remove {
    /// Its id or name
    job: String,
}

#[derive(Serialize)]
pub(super) struct Removed {
    id: String,
    command: String,
}

impl Command for Remove {
    const NAME: &str = "remove";
    const EFFECT: Effect = Effect::Writes;
    type Output = Removed;

    fn run(self, context: &mut Context) -> Result<Removed> {
        let access = JobAccess::of(context)?;
        file(context).update(|entries| {
            let (at, details, author) = match find(entries, &self.job, &access) {
                Ok((at, job)) => (at, Details::of(&job, None, context), job.caller),
                Err(error) => {
                    let entry = find_invalid(entries, &self.job, &access).ok_or(error)?;
                    (entry.at, Details::of_invalid(&entry, context), Caller::default())
                }
            };
            access.check_change(&author)?;
            entries.remove(&[at]);
            Ok(Removed { id: details.id, command: details.command })
        })
    }
}

impl Report for Removed {
    fn view(&self) -> View {
        View::Text(format!("Removed {}: {}", self.id, self.command))
    }
}

use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;

use super::reminder::{Row, file, find, zone_for};

/// Cancel a reminder, with all its repeats
#[derive(Args)]
pub(super) struct CancelReminder {
    /// Its id, or its whole text
    reminder: String,
}

impl Command for CancelReminder {
    const NAME: &str = "cancel-reminder";
    const EFFECT: Effect = Effect::Writes;
    type Output = Row;

    fn run(self, context: &mut Context) -> Result<Row> {
        let reminder = file(context).update(|entries| {
            let (at, reminder) = find(entries, &self.reminder)?;
            entries.remove(&[at]);
            Ok(reminder)
        })?;
        Ok(Row::of(&reminder, zone_for([&reminder].into_iter(), context)).cancelled())
    }
}

use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use command::{Command, Context, Effect, ZoneOption, timing};
use hass::speech::{self, Speech};
use kit::{Kind, Result};
use schedule::recurrence::Recurrence;
use schedule::reminder::Reminder;
use server::daemon::DaemonFiles;

use super::reminder::{Row, file};

/// This keeps one key from filling the file that the daemon reads for every reminder.
const MOST_REMINDERS_OF_KEY: usize = 64;

/// Set a spoken reminder, once or repeating
#[derive(Args)]
#[command(after_help = "Examples:
  calendar-ctl remind \"Check the oven\" --at \"in 30 minutes\"
  calendar-ctl remind \"Take the pills\" --at \"every weekday at 7:30am\"")]
pub(super) struct Remind {
    /// What to say
    #[arg(required = true)]
    text: Vec<String>,
    /// When, or how it repeats
    #[arg(long, value_name = "WHEN")]
    at: String,
    /// Make it a timer with this label, which `ha-ctl do` can cancel and ask about
    #[arg(long, value_name = "LABEL")]
    timer: Option<String>,
    #[command(flatten)]
    zone: ZoneOption,
}

impl Command for Remind {
    const NAME: &str = "remind";
    const EFFECT: Effect = Effect::Writes;
    type Output = Row;

    fn run(self, context: &mut Context) -> Result<Row> {
        let text = self.text.join(" ");
        speech::check(&text)?;
        let zone = self.zone.resolve_for(&self.at, context)?;
        let now = context.now_in(zone);
        let when = timing::spoken(&self.at, now, context)?;
        let is_once = matches!(when, Recurrence::Once { .. });
        let mut reminder = Reminder::new(&text, timing::first_run(&when, now)?, (!is_once).then_some(when));
        reminder.key = context.caller().key().map(str::to_owned);
        reminder.satellite = context.caller().satellite().map(str::to_owned);
        reminder.timer = self.timer;
        check_route(context)?;
        file(context).update(|entries| {
            let is_of_same_key = |other: &Reminder| other.key == reminder.key && !other.fired;
            if reminder.key.is_some() && entries.search("", is_of_same_key).len() >= MOST_REMINDERS_OF_KEY {
                let error =
                    Kind::Blocked.error(format!("blocked: a key has at most {MOST_REMINDERS_OF_KEY} reminders"));
                return Err(error.hint("cancel one; see `calendar-ctl reminders`"));
            }
            entries.push(&reminder)
        })?;
        server::daemon::ensure_running(context);
        Ok(Row::of(&reminder, now.timezone()))
    }

    fn validate_job(self, first_run: DateTime<Tz>, context: &mut Context) -> Result<()> {
        speech::check(&self.text.join(" "))?;
        timing::spoken(&self.at, first_run, context)
            .map(drop)
            .map_err(|error| error.about("the reminder's --at, when the job runs"))
    }
}

/// A reminder that nothing could speak is refused now, and not lost later.
fn check_route(context: &mut Context) -> Result<()> {
    if Speech::load(context.settings()?)?.bridge()?.is_some() {
        return server::daemon::check_environment(context, &[]);
    }
    let is_ours_to_run = server::daemon::will_autostart(context) && DaemonFiles::of(&context.env).running().is_none();
    if let Some(error) = context.house().err().filter(|_| is_ours_to_run) {
        return Err(error
            .about("nothing could speak this reminder")
            .hint("run `ha-ctl config init`, or set `url` under [speech]"));
    }
    server::daemon::check_environment(context, &["ha-ctl"])
}

//! The engine on a clock that the test turns.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use chrono_tz::Europe::Berlin;

use super::limits::MAX_CONCURRENT;
use super::*;
use crate::entries::EntryFile;
use crate::failure::FailureLog;
use crate::history::{JobHistory, RunStatus};
use crate::job::PAUSED_UNTIL;
use crate::job::{Checkpoint, Job};
use crate::recurrence::Recurrence;
use crate::reminder::Reminder;
use chrono::{DateTime, TimeDelta};
use chrono_tz::Tz;
use kit::{Kind, Result};
use std::sync::Arc;
use std::time::Duration;

#[derive(Default)]
struct Recorder {
    done: Mutex<Vec<String>>,
    cannot_speak: Mutex<Option<Kind>>,
    cannot_notify: AtomicBool,
    /// While it is set, jobs send nothing and no alert gets through.
    is_house_down: AtomicBool,
    alerts: Mutex<Vec<String>>,
    /// A job named `slow` waits for this.
    gate: Mutex<()>,
}

impl Executor for Recorder {
    fn speak(&self, text: &str, _satellite: Option<&str>) -> Result<()> {
        self.done.lock().unwrap().push(text.into());
        self.cannot_speak.lock().unwrap().map_or(Ok(()), |kind| Err(kind.error("no speaker")))
    }

    fn notify(&self, text: &str) -> Result<()> {
        self.done.lock().unwrap().push(format!("notified {text}"));
        if self.cannot_notify.load(Ordering::SeqCst) { Err(Kind::Unreachable.error("no house")) } else { Ok(()) }
    }

    fn alert(&self, text: &str) -> Result<()> {
        if self.is_house_down.load(Ordering::SeqCst) {
            return Err(Kind::Unreachable.error("no house"));
        }
        self.alerts.lock().unwrap().push(text.into());
        Ok(())
    }

    fn run(&self, job: &Job, attempt: &JobAttempt) -> Result<Option<String>, Box<RunError>> {
        if self.is_house_down.load(Ordering::SeqCst) {
            let retry_from = Some(Checkpoint { time: attempt.due, steps_done: Vec::new() });
            return Err(Box::new(RunError {
                error: Kind::Unreachable.error("no house"),
                is_private: false,
                retry_from,
            }));
        }
        if job.command[0] == "jam" {
            return Err(Kind::Unconfirmed.error("jammed").into());
        }
        drop((job.command[0] == "slow").then(|| self.gate.lock()));
        self.done.lock().unwrap().push(job.command[0].clone());
        Ok(Some(String::new()))
    }

    fn zone(&self) -> Result<Tz> {
        Ok(Berlin)
    }

    fn describe(&self, job: &Job) -> String {
        job.command.join(" ")
    }

    fn label(&self, job: &Job) -> String {
        self.describe(job)
    }
}

struct World {
    data: tempfile::TempDir,
    runner: Arc<Recorder>,
    engine: Engine,
}

/// A wall time in Berlin.
fn at(wall: &str) -> DateTime<Tz> {
    language::times::at_wall_time(Berlin, format!("{wall}:00").parse().unwrap())
}

impl World {
    fn new() -> Self {
        let (data, runner) = (tempfile::tempdir().unwrap(), Arc::<Recorder>::default());
        Self { engine: Engine::new(data.path(), runner.clone(), TimeDelta::seconds(2)), data, runner }
    }

    fn file<T: crate::entries::StoredEntry>(&self) -> EntryFile<T> {
        EntryFile::in_folder(self.data.path())
    }

    fn remind(&self, text: &str, now: &str, when: &str) {
        let repeat = Recurrence::spoken(when, at(now)).unwrap();
        let due = repeat.as_ref().map_or_else(
            || at(when),
            |repeat| repeat.next_after(at(now).to_utc(), Berlin).unwrap().with_timezone(&Berlin),
        );
        self.file().update(|entries| entries.push(&Reminder::new(text, due, repeat))).unwrap();
    }

    fn schedule(&self, name: &str, now: &str, cron: &str) {
        self.file()
            .update(|entries| entries.push(&Job::new(Recurrence::cron(cron).unwrap(), vec![name.into()], at(now))))
            .unwrap();
    }

    fn reminders(&self) -> Vec<Reminder> {
        self.file().read().unwrap().all().0.into_iter().map(|(_, reminder)| reminder).collect()
    }

    fn history(&self) -> Vec<(RunStatus, String)> {
        JobHistory::in_folder(self.data.path()).newest_first().map(|record| (record.status, record.detail)).collect()
    }

    fn alerts(&self) -> Vec<String> {
        std::mem::take(&mut self.runner.alerts.lock().unwrap())
    }

    /// Everything that is done at one moment.
    fn at(&mut self, now: DateTime<Tz>) -> Vec<String> {
        self.engine.turn(now.to_utc());
        while self.engine.is_busy() {
            self.engine.wait(Duration::from_secs(30));
            self.engine.turn(now.to_utc());
        }
        self.engine.turn(now.to_utc());
        self.engine.turn(now.to_utc());
        std::mem::take(&mut self.runner.done.lock().unwrap())
    }

    fn live(&mut self, from: &str, until: &str) -> Vec<DateTime<Tz>> {
        self.actions(from, until).into_iter().map(|(time, _)| time).collect()
    }

    /// Lets time pass as it does for a daemon, and returns what was done when.
    fn actions(&mut self, from: &str, until: &str) -> Vec<(DateTime<Tz>, String)> {
        let (mut now, mut times) = (at(from), Vec::new());
        while now < at(until) {
            times.extend(self.at(now).into_iter().map(|deed| (now, deed)));
            now = self.engine.next_due().map_or(at(until), |next| next.with_timezone(&Berlin));
        }
        times
    }
}

fn walls(times: &[DateTime<Tz>]) -> Vec<String> {
    times.iter().map(|time| time.format("%d %H:%M%:::z").to_string()).collect()
}

#[test]
fn a_reminder_is_spoken_once_on_time_and_cleared_a_day_later() {
    let mut world = World::new();
    assert!(world.at(at("2027-01-04T08:00")).is_empty());
    world.remind("Oven", "2027-01-04T08:00", "2027-01-04T09:00");
    assert!(world.at(at("2027-01-04T08:59")).is_empty());
    assert_eq!(world.at(at("2027-01-04T09:00")), ["Reminder: Oven"]);
    assert!(world.at(at("2027-01-05T08:59")).is_empty() && world.reminders()[0].fired);
    assert!(world.at(at("2027-01-05T09:00")).is_empty() && world.reminders().is_empty());
}

#[test]
fn repeats_come_once_a_day_through_both_clock_changes() {
    for (from, until, expected) in [
        ("2027-03-27T00:00", "2027-03-30T00:00", ["27 02:30+01", "28 03:30+02", "29 02:30+02"]),
        ("2027-10-30T00:00", "2027-11-02T00:00", ["30 02:30+02", "31 02:30+02", "01 02:30+01"]),
    ] {
        let mut world = World::new();
        world.remind("Pills", from, "every day at 2:30am");
        assert_eq!(walls(&world.live(from, until)), expected);

        let mut world = World::new();
        world.schedule("blinds", from, "30 2 * * *");
        assert_eq!(world.live(from, until).len(), 3);
    }
}

#[test]
fn a_monthly_reminder_finds_the_end_of_every_month() {
    let mut world = World::new();
    world.remind("Rent", "2028-01-01T00:00", "every month on the 31st at 9am");
    assert_eq!(
        walls(&world.live("2028-01-01T00:00", "2028-05-01T00:00")),
        ["31 09:00+01", "29 09:00+01", "31 09:00+02", "30 09:00+02"]
    );
}

#[test]
fn after_a_week_away_a_reminder_is_late_and_a_device_action_is_skipped() {
    let mut world = World::new();
    world.remind("Pills", "2027-01-04T00:00", "every day at 7:30am");
    world.schedule("blinds", "2027-01-04T00:00", "0 7 * * *");
    assert_eq!(world.at(at("2027-01-11T00:00")), ["Reminder, 6 days late: Pills"]);
    assert_eq!(
        world.history(),
        [(RunStatus::Skipped, "missed while nothing was running, like every run since Mon 4 Jan 07:00 CET".into())]
    );
    assert_eq!(walls(&world.live("2027-01-11T00:00", "2027-01-12T00:00")), ["11 07:00+01", "11 07:30+01"]);
    // Within the grace, it still runs.
    assert_eq!(world.at(at("2027-01-12T07:02")), ["blinds"]);
}

#[test]
fn a_clock_that_jumps_repeats_nothing_and_stops_nothing() {
    let mut world = World::new();
    world.schedule("blinds", "2027-01-04T00:00", "0 7 * * *");
    assert_eq!(world.at(at("2027-01-04T07:00")), ["blinds"]);
    assert!(world.live("2027-01-04T05:00", "2027-01-04T23:00").is_empty());

    assert!(world.at(at("2036-01-01T12:00")).is_empty());
    assert_eq!(walls(&world.live("2027-01-05T00:00", "2027-01-07T00:00")), ["05 07:00+01", "06 07:00+01"]);
}

#[test]
fn failed_speech_is_retried_for_ten_minutes_and_then_left_as_a_notification() {
    for cannot_notify in [false, true] {
        let mut world = World::new();
        *world.runner.cannot_speak.lock().unwrap() = Some(Kind::Failed);
        world.runner.cannot_notify.store(cannot_notify, Ordering::SeqCst);
        world.remind("Oven", "2027-01-04T08:00", "2027-01-04T09:00");
        let tries = world.live("2027-01-04T09:00", "2027-01-04T12:00");
        let seconds: Vec<_> = tries.iter().map(|time| (*time - tries[0]).num_seconds()).collect();
        assert_eq!(seconds, [0, 1, 2, 4, 8, 16, 32, 64, 124, 184, 244, 304, 364, 424, 484, 544, 604, 604]);

        let reminder = world.reminders().remove(0);
        assert_eq!((reminder.fired, reminder.failed), (!cannot_notify, cannot_notify));
        assert!(reminder.error.unwrap().contains("no speaker"));
        world.at(at("2027-06-01T00:00"));
        assert_eq!(world.reminders().len(), usize::from(cannot_notify));
    }
}

#[test]
fn speech_that_left_unanswered_is_not_sent_again() {
    let mut world = World::new();
    *world.runner.cannot_speak.lock().unwrap() = Some(Kind::Unconfirmed);
    world.remind("Oven", "2027-01-04T08:00", "2027-01-04T09:00");
    assert_eq!(world.at(at("2027-01-04T09:00")), ["Reminder: Oven", "notified Reminder: Oven"]);
}

#[test]
fn paused_jobs_are_skipped_and_recorded() {
    let mut world = World::new();
    world.schedule("dim", "2027-01-04T00:00", "0 21 * * *");
    let pause = |entries: &mut crate::entries::Entries<Job>| {
        entries.set_head(PAUSED_UNTIL, serde_json::json!(at("2027-01-06T09:00")));
        Ok(())
    };
    world.file().update(pause).unwrap();
    assert_eq!(walls(&world.live("2027-01-04T00:00", "2027-01-07T00:00")), ["06 21:00+01"]);
    assert_eq!(world.history()[1], (RunStatus::Skipped, "paused until Wed 6 Jan 09:00 CET".into()));
}

#[test]
fn a_slow_job_delays_no_other_and_never_overlaps_itself_in_any_engine() {
    let mut world = World::new();
    let mut second = Engine::new(world.data.path(), world.runner.clone(), TimeDelta::seconds(2));
    world.schedule("slow", "2027-01-04T00:00", "* * * * *");
    world.schedule("quick", "2027-01-04T00:00", "2 0 * * *");
    let runner = world.runner.clone();
    let gate = runner.gate.lock().unwrap();
    second.turn(at("2027-01-04T00:01").to_utc());
    assert!(world.at(at("2027-01-04T00:01")).is_empty());
    assert_eq!(world.at(at("2027-01-04T00:02")), ["quick"]);
    drop(gate);
    while second.is_busy() {
        second.wait(Duration::from_secs(30));
    }
    assert_eq!(*runner.done.lock().unwrap(), ["slow"]);
    assert!(world.history().contains(&(RunStatus::Skipped, "its last run had not ended".into())));
}

#[test]
fn another_programs_entries_are_delivered_and_kept_as_written() {
    let mut world = World::new();
    let (path, odd) = (world.data.path().join("reminders.json"), r#"{"note":   "no reminder"}"#);
    std::fs::write(
        &path,
        format!(r#"[{odd}, {{"id": 7, "text": "Bins", "due_at": "2027-01-04 09:00", "by": "dashboard"}}]"#),
    )
    .unwrap();
    assert!(matches!(&world.engine.turn(at("2027-01-04T08:00").to_utc())[..], [EngineEvent::Trouble(_)]));
    assert_eq!(world.at(at("2027-01-04T09:00")), ["Reminder: Bins"]);
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(
        text.starts_with('[') && [odd, r#""id":7"#, r#""by":"dashboard""#].iter().all(|kept| text.contains(kept)),
        "{text}"
    );

    std::fs::write(&path, "[{").unwrap();
    assert!(world.at(at("2027-02-01T00:00")).is_empty());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "[{");
}

#[test]
fn a_leap_year_with_both_clock_changes_and_two_outages() {
    let (mut world, start) = (World::new(), "2028-01-01T00:00");
    for (text, when) in [
        ("Pills", "every sunday at 2:30am"),
        ("Rent", "the last day of every month"),
        ("Filter", "every 3 months on the 5th"),
        ("Leap", "every Feb 29"),
        ("Ferry", "2028-08-10T12:00"),
    ] {
        world.remind(text, start, when);
    }
    world.schedule("blinds", start, "30 2 * * *");
    let sunset = Recurrence::sun("every friday at sunset", 52.52, 13.4, 34.0).unwrap().unwrap();
    world.file().update(|entries| entries.push(&Job::new(sunset, vec!["porch".into()], at(start)))).unwrap();

    // Down for the two weeks from Monday 7 August, and through the night of the change in October.
    let mut log = Vec::new();
    for (from, until) in [
        (start, "2028-08-07T00:00"),
        ("2028-08-21T00:00", "2028-10-28T23:00"),
        ("2028-10-29T07:30", "2029-01-01T00:00"),
    ] {
        world.engine = Engine::new(world.data.path(), world.runner.clone(), TimeDelta::seconds(2));
        log.extend(world.actions(from, until));
    }
    let times = |deed: &str| log.iter().filter(|it| it.1 == deed).map(|it| it.0).collect::<Vec<_>>();
    let shown = |deed, format| times(deed).iter().map(|time| time.format(format).to_string()).collect::<Vec<_>>();

    let mut days = shown("blinds", "%F");
    days.dedup();
    assert_eq!([times("blinds").len(), days.len()], [366 - 14 - 1; 2]);
    assert_eq!(times("Reminder: Pills").len(), 53 - 2 - 1);
    assert_eq!(shown("Reminder: Rent", "%d").join(" "), "31 29 31 30 31 30 31 31 30 31 30 31");
    assert_eq!(shown("Reminder: Filter", "%m-%d"), ["01-05", "04-05", "07-05", "10-05"]);
    assert_eq!(shown("Reminder: Leap", "%F"), ["2028-02-29"]);
    let mut late: Vec<_> = log.iter().map(|(_, deed)| deed).filter(|deed| deed.contains("late")).collect();
    late.sort();
    assert_eq!(
        late,
        ["Reminder, 10 days late: Ferry", "Reminder, 6 hours late: Pills", "Reminder, 7 days late: Pills"]
    );

    // Berlin's sun sets between 15:52 and 21:34.
    let sunsets = shown("porch", "%a %R");
    assert_eq!(sunsets.len(), 52 - 2);
    assert!(
        sunsets.iter().min().unwrap().starts_with("Fri 15:5") && sunsets.iter().max().unwrap().starts_with("Fri 21:3")
    );

    let count = |status| world.history().iter().filter(|(own, _)| *own == status).count();
    assert_eq!([count(RunStatus::Done), count(RunStatus::Skipped), world.history().len()], [351 + 50, 3, 404]);
    assert_eq!(world.reminders().len(), 4);
    assert!(kit::store::list(&world.data.path().join(".running")).unwrap().is_empty());
}

#[test]
fn an_ending_that_the_file_did_not_take_is_not_lost() {
    for is_restarted in [false, true] {
        let (mut world, due) = (World::new(), at("2027-01-04T07:00"));
        let mut job = Job::new(Recurrence::once(due), vec!["slow".into()], at("2027-01-04T00:00"));
        job.delete_after_run = true;
        world.file().update(|entries| entries.push(&job)).unwrap();
        let (runner, path) = (world.runner.clone(), world.data.path().join("jobs.json"));
        let gate = runner.gate.lock().unwrap();
        world.engine.turn(due.to_utc());
        let started = std::fs::read(&path).unwrap();
        std::fs::write(&path, "[{").unwrap();
        drop(gate);
        assert_eq!(world.at(due), ["slow"]);

        std::fs::write(&path, started).unwrap();
        if is_restarted {
            world.engine = Engine::new(world.data.path(), runner.clone(), TimeDelta::seconds(2));
        }
        assert!(world.at(due).is_empty() && world.file::<Job>().read().unwrap().all().0.is_empty());
        assert_eq!(world.history(), [(RunStatus::Done, String::new())]);
    }
}

#[test]
fn a_run_that_sent_nothing_is_tried_again_even_by_another_engine() {
    let mut world = World::new();
    world.schedule("lock", "2027-01-04T00:00", "0 23 * * *");
    world.runner.is_house_down.store(true, Ordering::SeqCst);
    assert!(world.live("2027-01-04T23:00", "2027-01-04T23:05").is_empty());
    world.runner.is_house_down.store(false, Ordering::SeqCst);
    world.engine = Engine::new(world.data.path(), world.runner.clone(), TimeDelta::seconds(2));
    assert_eq!(walls(&world.live("2027-01-04T23:05", "2027-01-05T12:00")), ["04 23:05+01"]);
    assert_eq!(
        world.history(),
        [(RunStatus::Done, String::new()), (RunStatus::Failed, "to be tried again: no house".into())]
    );
    assert!(world.alerts().is_empty());
}

#[test]
fn after_ten_minutes_it_is_given_up_and_the_owner_is_told_when_the_house_is_back() {
    let mut world = World::new();
    world.schedule("lock", "2027-01-04T00:00", "0 23 * * *");
    world.runner.is_house_down.store(true, Ordering::SeqCst);
    world.live("2027-01-04T23:00", "2027-01-04T23:30");
    world.runner.is_house_down.store(false, Ordering::SeqCst);
    assert!(world.at(at("2027-01-04T23:30")).is_empty());
    assert_eq!(world.alerts(), [r#"The job "lock" failed: no house"#]);
}

#[test]
fn a_job_that_fails_every_minute_is_never_retried_and_makes_one_alert_in_six_hours() {
    let mut world = World::new();
    world.schedule("jam", "2027-01-04T00:00", "* 0,6 * * *");
    world.live("2027-01-04T00:01", "2027-01-04T00:11");
    assert_eq!(world.alerts(), [r#"The job "jam" failed: jammed"#]);
    assert_eq!(FailureLog::in_folder(world.data.path()).list().unwrap()[0].count, 10);
    world.live("2027-01-04T06:00", "2027-01-04T06:05");
    assert_eq!(world.alerts().len(), 1);
}

#[test]
fn missed_jobs_and_unspoken_reminders_are_reported_without_the_reminders_text() {
    let mut world = World::new();
    world.schedule("blinds", "2027-01-04T00:00", "0 7 * * *");
    world.at(at("2027-01-04T08:00"));
    assert_eq!(world.alerts(), [r#"The job "blinds" failed: missed while nothing was running"#]);

    *world.runner.cannot_speak.lock().unwrap() = Some(Kind::Unconfirmed);
    world.remind("Oven", "2027-01-04T08:00", "2027-01-04T09:00");
    world.at(at("2027-01-04T09:00"));
    let alerts = world.alerts();
    assert!(alerts.len() == 1 && alerts[0].contains("no speaker") && !alerts[0].contains("Oven"), "{alerts:?}");
}

#[test]
fn jobs_that_wait_for_a_thread_are_not_missed() {
    let mut world = World::new();
    (0..MAX_CONCURRENT + 2).for_each(|_| world.schedule("slow", "2027-01-04T00:00", "0 7 * * *"));
    let runner = world.runner.clone();
    let gate = runner.gate.lock().unwrap();
    for minute in 0..5 {
        world.engine.turn(at(&format!("2027-01-04T07:0{minute}")).to_utc());
        assert!(world.engine.has_backlog());
    }
    drop(gate);
    assert_eq!(world.at(at("2027-01-04T07:05")).len(), MAX_CONCURRENT + 2);
}

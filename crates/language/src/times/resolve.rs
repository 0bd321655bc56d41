//! Places a phrase in time: lists its readings, and answers only if there is exactly one.

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveTime, TimeDelta, TimeZone, Weekday};
use chrono_tz::Tz;
use kit::{Error, Result};

use super::clock::{AM_OR_PM, START_OR_END, times_of_day};
use super::day::Day;
use super::errors::{ambiguous_time, invalid_time};
use super::meanings::{DayPart, ShiftKind, WeekQualifier};
use super::moment::{ParsedTime, TimeDirection, at_wall_time};
use super::month_day::nth_weekday_from;
use super::phrase::{Shift, TimePhrase};
use super::span::Span;

pub fn resolve(phrase: &TimePhrase, now: DateTime<Tz>, direction: TimeDirection) -> Result<ParsedTime> {
    let scene = Resolver { phrase, now, today: now.date_naive(), direction };
    scene.check_pieces()?;
    match phrase.shift {
        Some(shift) if shift.way != ShiftKind::FromDay && !phrase.names_time() => scene.counted_from_now(shift),
        _ => scene.on_the_calendar(),
    }
}

/// A moment that the text fixes, if it lies the way that the caller looks.
pub fn exactly(at: DateTime<Tz>, now: DateTime<Tz>, direction: TimeDirection) -> Result<ParsedTime> {
    let (side, hint) = match direction {
        TimeDirection::Ahead if at <= now => ("is not in the future", "give a later time, such as \"in 5 minutes\""),
        TimeDirection::Back if at > now => ("is in the future", "give an earlier time, such as \"2 hours ago\""),
        _ => return Ok(ParsedTime { at, has_clock_time: true }),
    };
    Err(invalid_time(format!("{} {side}; it is now {}", at.format("%F %R"), now.format("%F %R %Z"))).hint(hint))
}

struct Resolver<'a> {
    phrase: &'a TimePhrase,
    now: DateTime<Tz>,
    today: NaiveDate,
    direction: TimeDirection,
}

/// Dates of which the nearest is meant.
struct Dates {
    all: Vec<NaiveDate>,
    /// The text fixed the day, so it is meant even if it lies the wrong way.
    fixed: bool,
}

impl Dates {
    fn one(date: NaiveDate) -> Self {
        Self { all: vec![date], fixed: true }
    }
}

impl Resolver<'_> {
    fn check_pieces(&self) -> Result<()> {
        let phrase = self.phrase;
        let shift_fits = phrase.shift.is_none_or(|Shift { span, way }| {
            let whole_days = span.elapsed == 0 && !span.is_elapsed();
            phrase.names_day() == (way == ShiftKind::FromDay)
                && (whole_days || !phrase.names_day() && !phrase.names_time())
        });
        let same_time_fits =
            !phrase.keeps_time || !phrase.names_time() && (phrase.names_day() || phrase.shift.is_some());
        if !shift_fits || !same_time_fits {
            Err(invalid_time("its parts do not add up to one time"))
        } else if phrase.needs_clock && phrase.clock.is_none() {
            Err(invalid_time("\"early\" and \"late\" do not say which hour"))
        } else if phrase.is_bare_number && self.direction == TimeDirection::Back {
            Err(invalid_time("a number alone may be an hour or an amount")
                .hint("say it like 2h, \"2 days ago\" or 2pm"))
        } else if phrase.clock.is_some_and(|clock| clock.may_be_range) && self.direction == TimeDirection::Either {
            Err(invalid_time("that may be one time or a start and an end").hint("give one time, such as 5:55pm"))
        } else {
            Ok(())
        }
    }

    fn goes_back(&self, way: ShiftKind) -> bool {
        way == ShiftKind::Earlier || way == ShiftKind::Unsaid && self.direction == TimeDirection::Back
    }

    fn counted_from_now(&self, Shift { span, way }: Shift) -> Result<ParsedTime> {
        let back = self.goes_back(way);
        let start = if span.is_elapsed() {
            self.now
        } else {
            at_wall_time(self.now.timezone(), moved(self.today, span, back).and_time(self.now.time()))
        };
        let elapsed = TimeDelta::seconds(span.elapsed.into());
        let when = exactly(if back { start - elapsed } else { start + elapsed }, self.now, self.direction)?;
        Ok(ParsedTime { has_clock_time: span.elapsed > 0 || span.is_elapsed() || self.phrase.keeps_time, ..when })
    }

    fn on_the_calendar(&self) -> Result<ParsedTime> {
        let phrase = self.phrase;
        let (times, doubt_of_time) = self.times()?;
        let (days, doubt_of_day) = self.days(&times);
        let doubt = doubt_of_day.or(doubt_of_time);
        let mut readings: Vec<_> = match doubt {
            None => days.iter().filter_map(|dates| self.nearest(dates, &times)).collect(),
            Some(_) => {
                days.iter().flat_map(|dates| times.iter().filter_map(|time| self.nearest(dates, &[*time]))).collect()
            }
        };
        readings.sort();
        readings.dedup();
        if let Some(why) = doubt {
            return Err(self.offer(why, &readings));
        }
        let at = *readings.first().ok_or_else(|| invalid_time("there is no such date"))?;
        self.check_weekday(at, &days, &times)?;
        self.check_repeated_hour(at, &times)?;
        let when = exactly(at, self.now, self.direction)?;
        Ok(ParsedTime { has_clock_time: phrase.names_time() || phrase.keeps_time, ..when })
    }

    /// The times of day that may be meant, and why they cannot be chosen between, if so.
    fn times(&self) -> Result<(Vec<TimeDelta>, Option<&'static str>)> {
        let TimePhrase { clock, part, day, .. } = *self.phrase;
        let has_day = self.phrase.names_day() || self.phrase.shift.is_some();
        if self.phrase.keeps_time {
            return Ok((vec![self.now.time() - NaiveTime::MIN], None));
        }
        if clock.is_none() && self.direction == TimeDirection::Back {
            return Ok((vec![part.map_or(TimeDelta::zero(), DayPart::start)], None));
        }
        let times = times_of_day(clock, part)?;
        if has_day && part.is_none() && clock.is_some_and(|clock| clock.is_midnight) {
            let (start, end) = (times[0], times[0] + TimeDelta::days(1));
            return Ok(match (day, self.direction) {
                (Some(Day::FromToday(0)), TimeDirection::Back) => (vec![start], None),
                (Some(Day::FromToday(0)), _) => (vec![end], None),
                _ => (vec![start, end], Some(START_OR_END)),
            });
        }
        let doubt = (times.len() > 1 && (has_day || part.is_some())).then_some(AM_OR_PM);
        Ok((times, doubt))
    }

    /// The days that may be meant, and why they cannot be chosen between, if so.
    fn days(&self, times: &[TimeDelta]) -> (Vec<Dates>, Option<&'static str>) {
        let around = |reach: i64| (-reach..=reach).map(|days| self.today + TimeDelta::days(days));
        let of_day = |day: Day| {
            let mut all = day.dates(self.today);
            if let Some((nth, weekday)) = self.phrase.weekday_step {
                all = all.into_iter().map(|date| nth_weekday_from(date, nth, weekday)).collect();
            }
            // With no month, "friday the 13th" is the next day that is both.
            if let (Day::Date { month: None, .. }, Some((_, weekday))) = (day, self.phrase.weekday) {
                all.retain(|date| date.weekday() == weekday);
            }
            Dates { all, fixed: day.is_fixed() }
        };
        let after_midnight = self.phrase.part.is_some() && times.iter().all(|time| time.num_days() > 0);
        let (days, doubt) = match (self.phrase.day, self.phrase.weekday) {
            (Some(Day::Slashed { year, numbers: [a, b] }), _) => {
                let orders = [(a, b), (b, a)].map(|(month, day)| of_day(Day::Date { year, month: Some(month), day }));
                (orders.into(), Some("countries differ on the order of day and month"))
            }
            // In the small hours, "tonight at 3" is in the night that began yesterday.
            (Some(Day::FromToday(0)), _) if after_midnight && self.phrase.weekday_step.is_none() => {
                (vec![Dates { all: around(1).collect(), fixed: false }], None)
            }
            (Some(day), _) => (vec![of_day(day)], None),
            (None, Some((which, weekday))) => self.weekdays(which, weekday),
            (None, None) if self.phrase.shift.is_some() => (vec![Dates::one(self.today)], None),
            (None, None) => (vec![Dates { all: around(2).collect(), fixed: false }], None),
        };
        let Some(Shift { span, way }) = self.phrase.shift else { return (days, doubt) };
        let shifted = |dates: Dates| {
            let from = dates.all.into_iter().find(|date| dates.fixed || *date >= self.today)?;
            Some(Dates::one(moved(from, span, self.goes_back(way))))
        };
        (days.into_iter().filter_map(shifted).collect(), doubt)
    }

    fn weekdays(&self, which: WeekQualifier, weekday: Weekday) -> (Vec<Dates>, Option<&'static str>) {
        let week = TimeDelta::weeks(1);
        let latest = self.today - TimeDelta::days(self.today.weekday().days_since(weekday).into());
        let (coming, past) = (latest + week, if latest == self.today { latest - week } else { latest });
        let either = |a, b| (vec![Dates::one(a), Dates::one(b)], Some("people mean different weeks by that"));
        let dates = match which {
            WeekQualifier::Next => return either(coming, coming + week),
            WeekQualifier::Last if past.iso_week() == self.today.iso_week() => return either(past - week, past),
            WeekQualifier::Last => Dates::one(past),
            WeekQualifier::Coming => Dates::one(coming),
            WeekQualifier::This if latest == self.today => Dates::one(latest),
            WeekQualifier::This | WeekQualifier::Nearest => {
                Dates { all: vec![latest - week, latest, coming], fixed: false }
            }
        };
        (vec![dates], None)
    }

    fn at(&self, date: NaiveDate, time: TimeDelta) -> DateTime<Tz> {
        at_wall_time(self.now.timezone(), date.and_time(NaiveTime::MIN) + time)
    }

    fn nearest(&self, dates: &Dates, times: &[TimeDelta]) -> Option<DateTime<Tz>> {
        let moments = dates.all.iter().flat_map(|date| times.iter().map(|time| self.at(*date, *time)));
        // An event on today's date is not one for next year.
        let today_counts =
            self.direction == TimeDirection::Either && self.phrase.day.is_some() && self.phrase.part.is_none();
        match self.direction {
            _ if dates.fixed => moments.min(),
            TimeDirection::Back => moments.filter(|at| *at <= self.now).max(),
            _ => moments.filter(|at| *at > self.now || today_counts && at.date_naive() == self.today).min(),
        }
    }

    /// Refuses a weekday that contradicts the date beside it.
    fn check_weekday(&self, at: DateTime<Tz>, days: &[Dates], times: &[TimeDelta]) -> Result<()> {
        let (Some(_), Some((_, said))) = (self.phrase.day, self.phrase.weekday) else { return Ok(()) };
        let mut dates = days.iter().flat_map(|dates| &dates.all);
        match dates.find(|date| self.at(**date, times[0]) == at) {
            Some(date) if date.weekday() != said => {
                let ahead = i64::from((said.days_since(date.weekday()) + 3) % 7) - 3;
                let on_weekday = self.at(*date + TimeDelta::days(ahead), times[0]);
                Err(self.offer(&date.format("%-d %B %Y is a %A").to_string(), &[at, on_weekday]))
            }
            _ => Ok(()),
        }
    }

    /// Between the two passes of a repeated time, "the first" and "the next" disagree.
    fn check_repeated_hour(&self, at: DateTime<Tz>, times: &[TimeDelta]) -> Result<()> {
        if self.direction == TimeDirection::Back || self.phrase.names_day() || self.phrase.shift.is_some() {
            return Ok(());
        }
        let walls = times.iter().map(|time| self.today.and_time(NaiveTime::MIN + *time));
        let mut second_passes = walls.filter_map(|wall| self.now.timezone().from_local_datetime(&wall).latest());
        match second_passes.find(|again| self.now < *again && *again < at) {
            Some(again) => Err(ambiguous_time(
                "the clocks go back, so that time comes again",
                [again, at].map(|at| at.to_rfc3339()),
            )),
            None => Ok(()),
        }
    }

    fn offer(&self, why: &str, readings: &[DateTime<Tz>]) -> Error {
        let format = if self.phrase.names_time() || self.phrase.keeps_time { "%a %F %R" } else { "%a %F" };
        let possible = readings.iter().filter(|at| exactly(**at, self.now, self.direction).is_ok());
        ambiguous_time(why, possible.map(|at| at.format(format).to_string()))
    }
}

/// The date so many months and days away. A day that the month lacks becomes its last.
fn moved(date: NaiveDate, span: Span, back: bool) -> NaiveDate {
    let (months, days) = (Months::new(span.months), TimeDelta::days(span.days.into()));
    if back { date - months - days } else { date + months + days }
}

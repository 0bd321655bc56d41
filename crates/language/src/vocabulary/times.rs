//! The words for times, lengths of time and repeats.

use chrono::{Weekday, WeekdaySet};

use super::Terms;
use crate::times::meanings::{
    DayInMonth, DayPart, Holiday, ShiftKind, SunEvent, Unit, WEEKEND, WORKING_DAYS, WeekQualifier,
};

// Splitting a text

/// Abbreviations whose dot does not end a word.
pub const DOTTED_ABBREVIATIONS: &[(&str, &str)] = &[("a.m", "am"), ("p.m", "pm")];

/// Further words after which a dash is a sign, besides the weekdays and the sun events.
pub const BEFORE_DASH: Terms = &["sundays", "suns"];

/// What may stand before an ISO 8601 time, with its space.
pub const BEFORE_INSTANT: Terms = &["at ", "on "];

// Days

/// Days that are counted from today.
#[rustfmt::skip]
pub const NEAR_DAYS: &[(Terms, i64)] = &[
    (&["today", "later today"], 0),
    (&["tomorrow", "tmrw", "tmr", "tommorow", "tomorow", "tommorrow", "the next day", "next day", "the following day"], 1),
    (&["yesterday"], -1),
    (&["the day after tomorrow", "day after tomorrow", "the day after tmr", "day after tmr"], 2),
    (&["the day before yesterday", "day before yesterday"], -2),
];

/// What may stand before a weekday.
#[rustfmt::skip]
pub const WEEK_QUALIFIERS: &[(Terms, WeekQualifier)] = &[
    (&["this coming", "the coming", "coming", "this upcoming", "the upcoming", "upcoming"], WeekQualifier::Coming),
    (&["this"], WeekQualifier::This),
    (&["next"], WeekQualifier::Next),
    (&["last"], WeekQualifier::Last),
];

/// The days of the week.
#[rustfmt::skip]
pub const WEEKDAYS: &[(Terms, Weekday)] = &[
    (&["monday", "mon"], Weekday::Mon),
    (&["tuesday", "tue", "tues"], Weekday::Tue),
    (&["wednesday", "wed", "weds"], Weekday::Wed),
    (&["thursday", "thu", "thur", "thurs"], Weekday::Thu),
    (&["friday", "fri"], Weekday::Fri),
    (&["saturday", "sat"], Weekday::Sat),
    (&["sunday", "sun"], Weekday::Sun),
];

/// The months.
#[rustfmt::skip]
pub const MONTHS: &[(Terms, u32)] = &[
    (&["january", "jan"], 1), (&["february", "feb"], 2), (&["march", "mar"], 3),
    (&["april", "apr"], 4), (&["may"], 5), (&["june", "jun"], 6),
    (&["july", "jul"], 7), (&["august", "aug"], 8), (&["september", "sep", "sept"], 9),
    (&["october", "oct"], 10), (&["november", "nov"], 11), (&["december", "dec"], 12),
];

/// The article before the day of a month.
pub const THE: Terms = &["the"];

/// As in "the 3rd of May" and "a quarter of an hour".
pub const OF: Terms = &["of"];

/// As in "the third day of May" and "Christmas day".
pub const DAY: Terms = &["day"];

/// As in "tuesday next week".
pub const WEEK: Terms = &["week"];

/// As in "the 20th of next month".
pub const MONTH: Terms = &["month"];

/// As in "May 5 next year".
pub const YEAR: Terms = &["year"];

/// What stands before a week, a month or a year, and how many of them from now that is.
pub const PERIODS_FROM_NOW: &[(Terms, i32)] =
    &[(&["this", "current"], 0), (&["next", "following", "coming"], 1), (&["last", "previous"], -1)];

/// As in "tuesday of next week".
pub const BEFORE_PERIOD_OF_DAY: Terms = &["of", "in"];

/// As in "next week on tuesday".
pub const BEFORE_DAY_IN_PERIOD: Terms = &["on", "-"];

/// As in "the last friday" and "the second to last day".
pub const FROM_THE_END: Terms = &["last", "to last"];

/// How a year in words begins.
pub const TWO_THOUSAND: Terms = &["two thousand and", "two thousand"];

/// As in "the monday closest to May 5".
pub const CLOSEST: Terms = &["closest", "nearest"];

/// What follows that word.
pub const CLOSEST_TO: Terms = &["to"];

/// As in "the friday before Christmas", with the way that it counts.
pub const SIDES: &[(Terms, i32)] = &[(&["before"], -1), (&["after"], 1)];

/// What may stand before a holiday.
pub const BEFORE_HOLIDAY: Terms = &["at", "the"];

/// Holidays, each before those whose name is the start of its own. Days such as Mother's Day, whose date differs from
/// country to country, are left out. Thanksgiving and the days named after it are those of the United States.
#[rustfmt::skip]
pub const HOLIDAYS: &[(Terms, Holiday)] = {
    use DayInMonth::Number;
    use Holiday::{AfterEaster, AfterThanksgiving, On};
    &[
        (&["new years eve", "new year eve"], On(12, Number(31))),
        (&["new years", "new year"], On(1, Number(1))),
        (&["martin luther king day", "mlk day"], On(1, DayInMonth::Weekday(3, Weekday::Mon))),
        (&["groundhog day"], On(2, Number(2))),
        (&["valentines", "st valentines", "saint valentines"], On(2, Number(14))),
        (&["st patricks", "saint patricks", "st patrick", "saint patrick"], On(3, Number(17))),
        (&["april fools"], On(4, Number(1))),
        (&["earth day"], On(4, Number(22))),
        (&["st georges day", "saint georges day"], On(4, Number(23))),
        (&["international workers day"], On(5, Number(1))),
        (&["memorial day"], On(5, DayInMonth::Weekday(-1, Weekday::Mon))),
        (&["juneteenth"], On(6, Number(19))),
        (&["labor day"], On(9, DayInMonth::Weekday(1, Weekday::Mon))),
        (&["halloween"], On(10, Number(31))),
        (&["all saints"], On(11, Number(1))),
        (&["veterans day"], On(11, Number(11))),
        (&["christmas eve", "xmas eve"], On(12, Number(24))),
        (&["christmas", "xmas"], On(12, Number(25))),
        (&["boxing day"], On(12, Number(26))),
        (&["shrove tuesday", "mardi gras"], AfterEaster(-47)),
        (&["ash wednesday"], AfterEaster(-46)),
        (&["palm sunday"], AfterEaster(-7)),
        (&["maundy thursday"], AfterEaster(-3)),
        (&["good friday"], AfterEaster(-2)),
        (&["easter monday"], AfterEaster(1)),
        (&["easter sunday", "easter"], AfterEaster(0)),
        (&["ascension day"], AfterEaster(39)),
        (&["pentecost", "whit sunday"], AfterEaster(49)),
        (&["thanksgiving"], AfterThanksgiving(0)),
        (&["black friday"], AfterThanksgiving(1)),
        (&["cyber monday"], AfterThanksgiving(4)),
    ]
};

// Times of day

/// As in "quarter to six".
pub const QUARTER_HOUR: Terms = &["a quarter", "quarter"];

/// As in "three quarters past six".
pub const THREE_QUARTERS: Terms = &["three quarters", "3 quarters"];

/// As in "half past six".
pub const HALF_HOUR: Terms = &["half"];

/// What may follow that "half".
pub const AFTER_HALF_HOUR: Terms = &["past"];

/// As in "ten minutes past six".
pub const CLOCK_MINUTES: Terms = &["minutes", "minute", "mins", "min"];

/// As in "ten past six".
pub const PAST_THE_HOUR: Terms = &["past", "after"];

/// As in "ten to six".
pub const TO_THE_HOUR: Terms = &["to", "till", "til", "before"];

/// The middle of the day.
pub const NOON: Terms = &["noon", "noonish", "midday", "mid day"];

/// The start or the end of the day.
pub const MIDNIGHT: Terms =
    &["midnight", "mid night", "12 midnight", "12 oclock midnight", "twelve midnight", "12:00 midnight"];

/// What marks a number as an hour.
pub const OCLOCK: Terms = &["oclock", "o clock"];

/// Before noon.
pub const AM: Terms = &["am", "a m", "in the am"];

/// After noon.
pub const PM: Terms = &["pm", "p m", "in the pm"];

/// As in "9a" and "5:30p", with the hours that each adds.
pub const HALF_OF_DAY_LETTERS: &[(Terms, u32)] = &[(&["a"], 0), (&["p"], 12)];

/// As in "12 noon" and "1 o'clock lunchtime".
pub const AROUND_NOON: Terms = &["noon", "midday", "lunchtime", "at lunchtime", "at noon"];

/// As in "1 o'clock midnight".
pub const AROUND_MIDNIGHT: Terms = &["midnight"];

/// As in "1730 hours".
pub const MILITARY_HOURS: Terms = &["hours", "hrs"];

/// As in "eighteen hundred".
pub const MILITARY_HUNDRED: Terms = &["hundred hours", "hundred"];

/// As in "at 18h30".
pub const HOUR_SEPARATOR: Terms = &["h"];

/// As in "seven oh five".
pub const LEADING_ZERO: Terms = &["oh", "o", "zero"];

/// The parts of a day.
#[rustfmt::skip]
pub const DAY_PARTS: &[(Terms, DayPart)] = &[
    (&["morning"], DayPart::Morning), (&["afternoon"], DayPart::Afternoon),
    (&["evening"], DayPart::Evening), (&["night"], DayPart::Night),
];

// Lengths of time

/// Fractions of a unit.
#[rustfmt::skip]
pub const FRACTIONS: &[(Terms, f64)] = &[
    (&["half", "a half", "an half", "one half", "1/2", "½"], 0.5),
    (&["quarter", "a quarter", "one quarter", "1/4", "¼"], 0.25),
    (&["three quarters", "3 quarters", "3/4", "¾"], 0.75),
];

/// The units of time.
#[rustfmt::skip]
pub const UNITS: &[(Terms, Unit)] = &[
    (&["s", "sec", "secs", "second", "seconds", "\""], Unit::Seconds(1)),
    (&["m", "min", "mins", "minute", "minutes"], Unit::Seconds(60)),
    (&["h", "hr", "hrs", "hour", "hours"], Unit::Seconds(3600)),
    (&["d", "day", "days"], Unit::Days(1)),
    (&["w", "wk", "wks", "week", "weeks"], Unit::Days(7)),
    (&["fortnight", "fortnights"], Unit::Days(14)),
    (&["month", "months"], Unit::Months(1)),
    (&["y", "yr", "yrs", "year", "years"], Unit::Months(12)),
];

/// As in "an hour and ten minutes".
pub const AND: Terms = &["and"];

/// As in "every hour and a half".
pub const AND_A_HALF: Terms = &["and a half"];

/// The article that counts as one, as in "an hour".
pub const ONE: Terms = &["a", "an"];

/// Two.
pub const A_COUPLE: Terms = &["a couple of", "a couple", "couple of"];

/// As in "a hundred and twenty seconds".
pub const HUNDRED: Terms = &["hundred and", "hundred"];

/// What may stand before a length of time.
pub const BEFORE_DURATION: Terms = &["for", "in"];

/// The ending of a figure that may be a time of day or a length of time: `15h`.
pub const HOURS_SUFFIX: &str = "h";

// Whole phrases

/// As in "two days from now".
pub const LATER: Terms = &["from now", "from right now", "later", "hence"];

/// What follows a length of time and says which way it goes.
#[rustfmt::skip]
pub const AFTER_SPAN: &[(Terms, ShiftKind)] = &[
    (LATER, ShiftKind::Later),
    (&["ago"], ShiftKind::Earlier),
    (&["from", "after", "on"], ShiftKind::FromDay),
];

/// The days that weeks count from without a "from", as in "a week tomorrow".
pub const AFTER_WEEKS: Terms = &["today", "tomorrow"];

/// What may start any phrase.
pub const SINCE: Terms = &["since"];

/// The present moment.
pub const NOW: Terms = &["now", "right now"];

/// As in "the last two hours".
pub const THE_LAST: Terms = &["the last", "the past", "last", "past"];

/// As in "in two hours".
pub const IN: Terms = &["in", "after", "+"];

/// As in "in about two hours".
pub const SPAN_FILLERS: Terms = &["about", "around", "exactly", "another"];

/// As in "in two hours' time".
pub const FROM_NOW: Terms = &["time", "from now"];

/// As in "in a week from friday".
pub const FROM: Terms = &["from"];

/// What may stand before a day.
pub const ON: Terms = &["on"];

/// What stands between the date and the time in ISO 8601.
pub const ISO_TIME_SEPARATOR: Terms = &["t"];

/// The night that begins today.
pub const TONIGHT: Terms = &["tonight", "tonite", "later tonight"];

/// The night that began yesterday.
pub const LAST_NIGHT: Terms = &["last night"];

/// As in "this evening".
pub const THIS_PART: Terms = &["this", "later this"];

/// As in "in the evening".
pub const BEFORE_PART: Terms = &["in the", "on the", "the", "at"];

/// As in "early morning".
pub const EARLY_OR_LATE: Terms = &["early in the", "late in the", "late at", "early", "late"];

/// As in "for 9am".
pub const FOR: Terms = &["for"];

/// As in "at the same time" and "at sunset".
pub const AT: Terms = &["at"];

/// As in "this time tomorrow".
pub const SAME_TIME: Terms = &["this time", "the same time", "same time"];

/// What marks the next number as a time of day.
pub const BEFORE_CLOCK: Terms = &["at", "@", "by"];

/// As in "around six".
pub const CLOCK_FILLERS: Terms = &["around", "about", "exactly", "approximately", "roughly"];

/// As in "six sharp".
pub const AFTER_CLOCK: Terms = &["sharp", "ish", "- ish", "approximately", "exactly"];

// Repeats

/// Single words that say how often.
#[rustfmt::skip]
pub const ADVERBS: &[(Terms, Unit)] = &[
    (&["hourly"], Unit::Seconds(3600)),
    (&["daily", "everyday"], Unit::Days(1)),
    (&["weekly"], Unit::Days(7)),
    (&["fortnightly"], Unit::Days(14)),
    (&["monthly"], Unit::Months(1)),
    (&["quarterly"], Unit::Months(3)),
    (&["yearly", "annually"], Unit::Months(12)),
];

/// Several days of the week, in the singular.
pub const DAY_GROUPS: &[(Terms, WeekdaySet)] = &[(&["weekday", "workday"], WORKING_DAYS), (&["weekend"], WEEKEND)];

/// What makes a plural of a day.
pub const PLURAL_ENDING: &str = "s";

/// The ending of days that imply a repeat, as in "mondays".
pub const PLURAL_DAY_ENDING: &str = "days";

/// The endings that make a part of the day a repeat: "mornings", "nightly".
pub const REPEATED_PART_ENDINGS: Terms = &["s", "ly"];

/// As in "the 1st of the month".
pub const OF_THE_MONTH: Terms = &["of the month"];

/// As in "every week" and "the 1st of every month".
pub const BEFORE_PERIOD: Terms = &["every", "each", "of every", "of each"];

/// As in "every other week".
pub const OTHER: Terms = &["other"];

/// Words that show that a text is a repeat.
pub const REPEAT_MARKERS: Terms = &["every", "each", "weekends"];

/// As in "monday and thursday".
pub const BETWEEN_WEEKDAYS: Terms = &["and", "&", "/"];

/// As in "on mondays" and "at weekends".
pub const BEFORE_WEEKDAYS: Terms = &["on", "at"];

/// As in "monday to friday".
pub const WEEKDAY_RANGE: Terms = &["to", "through", "thru", "-", "–"];

/// Every three months.
pub const EVERY_QUARTER: Terms = &["every quarter"];

/// As in "the first monday".
pub const BEFORE_NTH_WEEKDAY: Terms = &["on the", "the", "every", "each"];

/// As in "the last friday".
pub const LAST: Terms = &["last"];

/// As in "every day except sunday".
pub const EXCEPT: Terms = &["except for", "except", "but not", "but"];

/// The last day of a month.
pub const LAST_DAY: Terms = &["on the last day", "the last day", "last day"];

/// As in "in the mornings".
pub const BEFORE_REPEATED_PART: Terms = &["in the"];

/// As in "every friday".
pub const EVERY: Terms = &["every", "each"];

// The sun

/// Sunrise and sunset.
pub const SUN_EVENTS: &[(Terms, SunEvent)] =
    &[(&["sunrise", "sunup"], SunEvent::Sunrise), (&["sunset", "sundown"], SunEvent::Sunset)];

/// As in "an hour before sunset", with the sign of the offset.
pub const OFFSET_BEFORE_SUN: &[(Terms, i32)] = &[(&["before"], -1), (&["after"], 1)];

/// As in "sunset minus 30m", with the sign of the offset.
pub const OFFSET_AFTER_SUN: &[(Terms, i32)] = &[(&["-", "−", "minus"], -1), (&["+", "plus"], 1)];

/// As in "every day at sunset".
pub const EVERY_DAY: Terms = &["every day", "each day", "everyday", "daily"];

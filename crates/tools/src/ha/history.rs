use chrono::{DateTime, TimeDelta, Utc};
use clap::Args;
use command::time::{self, Timestamp};
use command::view::{cut, state_cell};
use command::{Command, Context, Effect, ZoneOption};
use hass::history::Point;
use kit::{Kind, Result};
use output::{Cell, Report, Table, View};
use serde::Serialize;

const MOST_ENTITIES: usize = 50;

/// The shortest time for which the recorder can be set to keep states.
const ALWAYS_KEPT: TimeDelta = TimeDelta::days(1);

/// A shorter gap at the start of a history holds no whole statistic.
const MARGIN: TimeDelta = TimeDelta::hours(1);

const SPARK_WIDTH: usize = 48;

/// Show past states. Numbers get a sparkline with their minimum, mean and maximum
#[derive(Args)]
pub(super) struct History {
    /// Entity ids or a name
    #[arg(required = true)]
    target: Vec<String>,
    /// From when, such as 2h, yesterday or "monday 9am"
    #[arg(long, default_value = "24h", value_name = "WHEN")]
    since: String,
    /// Only the latest N rows
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Past {
    rows: Vec<Row>,
    #[serde(skip)]
    now: DateTime<Utc>,
}

#[derive(Serialize)]
struct Row {
    entity_id: String,
    time: Timestamp,
    state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    /// `statistics` for a row that sums up an hour or a day, and is no recorded state.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'static str>,
}

impl Command for History {
    const NAME: &str = "history";
    const EFFECT: Effect = Effect::Reads;
    type Output = Past;

    fn run(self, context: &mut Context) -> Result<Past> {
        let zone = self.zone.resolve(context)?;
        let since = time::since(&self.since, context.now_in(zone))?;
        let may_be_purged = context.env.now() - since > ALWAYS_KEPT + MARGIN;
        let (mut rows, notes) = context.with_facts(|facts| {
            let targets = facts.find_all(&self.target, &[])?;
            if targets.len() > MOST_ENTITIES {
                return Err(
                    Kind::Usage.error(format!("that is {} entities; name at most {MOST_ENTITIES}", targets.len()))
                );
            }
            let (mut rows, mut notes) = (Vec::new(), Vec::new());
            let states = targets.iter().filter_map(|target| facts.state(&target.id));
            let histories: Vec<_> = states.map(|state| (state, facts.history(&state.entity_id, since))).collect();
            facts.complete()?;
            for (state, recorded) in histories {
                let row = |point: Point, source| Row {
                    entity_id: state.entity_id.clone(),
                    time: Timestamp::new(point.time, zone),
                    state: point.state,
                    unit: state.unit().map(str::to_owned),
                    source,
                };
                if let Some(first) = recorded.first().filter(|first| may_be_purged && first.time - since > MARGIN) {
                    let is_sensor = state.domain() == "sensor";
                    let older =
                        if is_sensor { facts.statistics(&state.entity_id, since, first.time) } else { Vec::new() };
                    let rest = if older.is_empty() { "" } else { "; the earlier rows are long-term statistics" };
                    let start = Timestamp::new(first.time, zone).spelt_out();
                    notes.push(format!("the recorder has no states of {} before {start}{rest}", state.entity_id));
                    rows.extend(older.into_iter().map(|point| row(point, Some("statistics"))));
                }
                rows.extend(recorded.into_iter().map(|point| row(point, None)));
            }
            Ok((rows, notes))
        })?;
        context.note_all(notes);
        rows.sort_by_key(|row| std::cmp::Reverse(row.time));
        cut(&mut rows, self.limit, context);
        rows.reverse();
        Ok(Past { rows, now: context.env.now() })
    }
}

impl Report for Past {
    fn view(&self) -> View {
        let table = |rows: &mut dyn Iterator<Item = &Row>| {
            let cells = |row: &Row| [row.time.cell(), Cell::from(&row.entity_id), state_cell(&row.state)];
            if self.rows.iter().any(|row| row.source.is_some()) {
                let with_source = |row: &Row| {
                    let [time, entity, state] = cells(row);
                    [time, entity, state, row.source.unwrap_or_default().into()]
                };
                return Table::new(["Since", "Entity", "State", "Source"], rows.map(with_source)).listing().into();
            }
            View::from(Table::new(["Since", "Entity", "State"], rows.map(cells)).listing())
        };
        let mut entities: Vec<_> = self.rows.iter().map(|row| &row.entity_id).collect();
        entities.sort();
        entities.dedup();
        let mut views = Vec::new();
        entities.retain(|entity| {
            let rows: Vec<_> = self.rows.iter().filter(|row| row.entity_id == **entity).collect();
            chart(&rows, self.now).map(|chart| views.push(View::Text(chart))).is_none()
        });
        views.push(table(&mut self.rows.iter().filter(|row| entities.contains(&&row.entity_id))));
        View::Either { for_people: Box::new(View::Stack(views)), for_scripts: Box::new(table(&mut self.rows.iter())) }
    }
}

/// The lines that sum up one entity's rows; `None` unless they are numbers.
fn chart(rows: &[&Row], now: DateTime<Utc>) -> Option<String> {
    let is_gap = |row: &Row| ["unavailable", "unknown"].contains(&row.state.as_str());
    let value = |row: &Row| row.state.parse::<f64>().ok().filter(|value| value.is_finite());
    let (first, last) = (rows.first()?, rows.last()?);
    let seconds = |time: DateTime<Utc>| (time - first.time.0.to_utc()).as_seconds_f64();
    let points = rows
        .iter()
        .map(|row| (is_gap(row) || value(row).is_some()).then(|| (seconds(row.time.0.to_utc()), value(row))));
    let summary = Summary::of(&points.collect::<Option<Vec<_>>>()?, seconds(now))?;
    let unit = first.unit.as_ref().map(|unit| format!(" {unit}")).unwrap_or_default();
    let Summary { line, least, mean, most } = summary;
    let (entity, since, mean) = (&first.entity_id, first.time.spelt_out(), (mean * 100.0).round() / 100.0);
    Some(format!(
        "{entity} since {since}\n{line}\nmin {least}{unit}  mean {mean}{unit}  max {most}{unit}  now {}{unit}",
        last.state
    ))
}

#[derive(Debug, PartialEq)]
struct Summary {
    line: String,
    least: f64,
    /// By time, not by rows: a sensor that flaps for a minute must not outweigh a steady day.
    mean: f64,
    most: f64,
}

impl Summary {
    /// `points` are seconds from the start, and a value or a gap; the last lasts until `end`.
    fn of(points: &[(f64, Option<f64>)], end: f64) -> Option<Self> {
        let end = end.max(points.last()?.0 + 1e-3);
        let ends = points.iter().skip(1).map(|(start, _)| *start).chain([end]);
        let spans: Vec<_> =
            points.iter().zip(ends).filter_map(|((start, value), end)| Some((*start, end, (*value)?))).collect();
        let mean_of = |from: f64, to: f64| {
            let shares = spans.iter().map(|(start, end, value)| ((end.min(to) - start.max(from)).max(0.0), value));
            let (time, sum) =
                shares.fold((0.0, 0.0), |(time, sum), (share, value)| (time + share, sum + share * value));
            (time > 0.0).then(|| sum / time)
        };
        let values = || spans.iter().map(|(.., value)| *value);
        let (least, most) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
        let step = end / SPARK_WIDTH as f64;
        let bar = |n: usize| {
            let height =
                |value: f64| if most > least { ((value - least) / (most - least) * 7.0).round() as usize } else { 3 };
            mean_of(n as f64 * step, (n + 1) as f64 * step)
                .and_then(|value| "▁▂▃▄▅▆▇█".chars().nth(height(value)))
                .unwrap_or(' ')
        };
        Some(Self { line: (0..SPARK_WIDTH).map(bar).collect(), least, mean: mean_of(0.0, end)?, most })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_goes_by_time_and_gaps_stay_blank() {
        let summary = Summary::of(&[(0.0, Some(10.0)), (24.0, None), (40.0, Some(50.0))], 48.0);
        let line = ["▁".repeat(24), " ".repeat(16), "█".repeat(8)].concat();
        assert_eq!(summary, Some(Summary { line, least: 10.0, mean: 20.0, most: 50.0 }));
        assert_eq!(Summary::of(&[(0.0, None)], 48.0), None);
    }
}

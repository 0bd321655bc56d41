use chrono::{DateTime, TimeDelta, Utc};
use clap::Args;
use command::time::{self, Timestamp};
use command::{Command, Context, Effect, Trait, ZoneOption};
use editing::energy::{self, Meter};
use kit::{Kind, Result};
use output::{Cell, Report, Table, View, word};
use serde::Serialize;

/// The most bars that a chart has.
const CHART_WIDTH: i64 = 31;

/// Show energy use, production and cost, by source and by device
#[derive(Args)]
pub(super) struct Energy {
    /// From when, such as yesterday, 7d or "1 march"
    #[arg(long, default_value = "today", value_name = "WHEN")]
    since: String,
    /// Until when [default: now]
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct EnergyReport {
    since: Timestamp,
    until: Timestamp,
    #[serde(flatten)]
    energy: energy::Energy,
}

impl Command for Energy {
    const NAME: &str = "energy";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = EnergyReport;

    fn run(self, context: &mut Context) -> Result<EnergyReport> {
        let zone = self.zone.resolve(context)?;
        let now = context.now_in(zone);
        let since = time::since(&self.since, now)?;
        let until =
            self.until.map_or(Ok(now), |text| time::past(&text, now).map_err(|error| error.about("--until")))?.to_utc();
        if until < since {
            return Err(Kind::Usage.error("--until must be later than --since"));
        }
        let energy = context.with_facts(|facts| energy::energy(facts, since, until))?;
        if !energy.is_set_up {
            context.note("the energy dashboard is not set up, so every energy meter is listed as a device");
        }
        if energy.sources.iter().chain(&energy.devices).all(|meter| meter.total.is_none()) {
            context.note("there are no statistics for that time; Home Assistant compiles them after each full hour");
        }
        Ok(EnergyReport { since: Timestamp::new(since, zone), until: Timestamp::new(until, zone), energy })
    }
}

impl EnergyReport {
    /// The time that one bar stands for: whole hours, or whole days.
    fn step(&self) -> TimeDelta {
        let hours = ((self.until.0 - self.since.0).num_hours() + CHART_WIDTH) / CHART_WIDTH;
        if hours <= 3 { TimeDelta::hours(hours) } else { TimeDelta::days((hours + 23) / 24) }
    }

    fn chart(&self, meter: &Meter) -> String {
        let bar_of = |time: DateTime<Utc>| {
            ((time - self.since.0.to_utc()).num_seconds() / self.step().num_seconds()).max(0) as usize
        };
        let mut sums = vec![None::<f64>; bar_of(self.until.0.to_utc() - TimeDelta::seconds(1)) + 1];
        for (start, amount) in &meter.amounts {
            if let Some(sum) = sums.get_mut(bar_of(*start)) {
                *sum = Some(sum.unwrap_or_default() + amount);
            }
        }
        let most = sums.iter().flatten().fold(f64::MIN_POSITIVE, |most, sum| most.max(*sum));
        let bar = |sum: &Option<f64>| "▁▂▃▄▅▆▇█".chars().nth((((*sum)? / most) * 7.0).round() as usize);
        sums.iter().map(|sum| bar(sum).unwrap_or('·')).collect()
    }
}

impl Report for EnergyReport {
    fn view(&self) -> View {
        let energy = &self.energy;
        let amount = |value: Option<f64>, unit: &str| {
            value.map_or_else(Cell::default, |value| {
                Cell::from(format!("{value} {unit}")).for_people(format!("{value:.2} {unit}"))
            })
        };
        let cost = |value: Option<f64>| amount(value, &energy.currency);
        let table = |has_charts: bool| {
            let row = |meter: &Meter| {
                let chart = if has_charts && meter.total.is_some() { self.chart(meter) } else { String::new() };
                let name = Cell::from(&meter.id).for_people(&meter.name);
                [word(meter.kind).into(), name, amount(meter.total, &meter.unit), cost(meter.cost), chart.into()]
            };
            let total = ["total".into(), "use".into(), amount(energy.used, "kWh"), cost(energy.cost), Cell::default()];
            let rows = energy.sources.iter().map(row).chain((!energy.sources.is_empty()).then_some(total));
            View::from(Table::new(
                ["Kind", "Meter", "Amount", "Cost", "Chart"],
                rows.chain(energy.devices.iter().map(row)),
            ))
        };
        let step = kit::text::roughly(self.step().to_std().unwrap_or_default()).replace("60 min", "1 h");
        let title = format!(
            "From {} to {}. Each bar is {step}.",
            self.since.spelt_out(),
            self.until.0.format("%a %-d %b %H:%M")
        );
        let for_people = Box::new(View::Stack(vec![View::Text(title), table(true)]));
        View::Either { for_people, for_scripts: Box::new(table(false)) }
    }
}

//! Use, production and cost, from the long-term statistics that the energy dashboard is set up with.

use std::collections::HashMap;

use chrono::{DateTime, TimeDelta, Utc};
use hass::Facts;
use hass::edit::Read;
use hass::guard::outline::each;
use kit::{Kind, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::backtest::timeline::instant;

/// The longest time for which statistics are read hour by hour.
const LONGEST_BY_HOUR: TimeDelta = TimeDelta::days(92);

/// What a meter measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Flow {
    /// Electricity from the grid.
    Grid,
    /// Electricity into the grid.
    GridReturn,
    /// Electricity from the sun.
    Solar,
    /// Electricity from a battery.
    BatteryOut,
    /// Electricity into a battery.
    BatteryIn,
    /// Gas.
    Gas,
    /// Water.
    Water,
    /// What one device uses.
    Device,
}

/// One meter over the period.
#[derive(Debug, Clone, Serialize)]
pub struct Meter {
    /// What it measures.
    pub kind: Flow,
    /// The id of its statistic, which is usually an entity's.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// How much; `None` if it has no statistics for the period.
    pub total: Option<f64>,
    /// The unit of `total`. Energy is in kWh.
    pub unit: String,
    /// What it cost. What was earned is below zero.
    pub cost: Option<f64>,
    /// The amount of each hour or day, by its start.
    #[serde(skip)]
    pub amounts: Vec<(DateTime<Utc>, f64)>,
}

/// A period's energy.
#[derive(Debug, Clone, Serialize)]
pub struct Energy {
    /// The electricity that the house used, in kWh: what came from the grid, the sun and batteries, less what went back.
    #[serde(rename = "use")]
    pub used: Option<f64>,
    /// The electricity that it produced, in kWh.
    pub production: Option<f64>,
    /// The cost of all sources, less what was earned.
    pub cost: Option<f64>,
    /// The house's currency.
    pub currency: String,
    /// The grid, the sun, batteries, gas and water.
    pub sources: Vec<Meter>,
    /// Single devices, the hungriest first.
    pub devices: Vec<Meter>,
    /// Whether the energy dashboard says which meter is which. If not, every energy meter counts as a device.
    #[serde(skip)]
    pub is_set_up: bool,
}

#[derive(Deserialize)]
struct Row {
    /// In milliseconds.
    start: f64,
    /// `sum` is a running total, so this is the period's own amount.
    change: Option<f64>,
}

/// A meter as the dashboard's settings give it.
struct Wanted<'a> {
    kind: Flow,
    id: &'a str,
    name: Option<&'a str>,
    cost_id: Option<&'a str>,
    price: Option<f64>,
}

/// The energy from `since` until `until`.
pub fn energy(facts: &Facts, since: DateTime<Utc>, until: DateTime<Utc>) -> Result<Energy> {
    let preferences = facts.query::<Value>(Read::EnergyPreferences, Value::Null)?.unwrap_or(&Value::Null);
    let cost_sensors = &facts.query::<Value>(Read::EnergyInfo, Value::Null)?.unwrap_or(&Value::Null)["cost_sensors"];
    let known = facts.query::<Vec<Value>>(Read::StatisticIds, json!({"statistic_type": "sum"}))?;
    let (known, about) = (known.map_or(&[][..], Vec::as_slice), facts.about());
    facts.complete()?;

    let mut wanted = meters(preferences, cost_sensors);
    let is_set_up = !wanted.is_empty();
    if !is_set_up {
        let ids = known.iter().filter(|it| it["unit_class"] == "energy").filter_map(|it| it["statistic_id"].as_str());
        wanted.extend(ids.map(|id| Wanted { kind: Flow::Device, id, name: None, cost_id: None, price: None }));
    }
    if wanted.is_empty() {
        let hint = "add its meters in Home Assistant, under Settings > Dashboards > Energy";
        return Err(Kind::NotFound.error("the house has no energy statistics").hint(hint));
    }
    let ids: Vec<_> = wanted.iter().flat_map(|meter| [meter.id].into_iter().chain(meter.cost_id)).collect();
    let period = if until - since > LONGEST_BY_HOUR { "day" } else { "hour" };
    let fields = json!({
        "start_time": since, "end_time": until, "statistic_ids": ids, "period": period, "types": ["change"],
        "units": {"energy": "kWh"},
    });
    let rows = facts.query::<HashMap<String, Vec<Row>>>(Read::Statistics, fields)?;
    let amounts = |id: &str| -> Vec<_> {
        let rows = rows.and_then(|all| all.get(id)).into_iter().flatten();
        rows.filter_map(|row| Some((instant(row.start / 1e3), row.change?))).collect()
    };
    let total = |id: &str| amounts(id).into_iter().map(|(_, amount)| amount).reduce(|a, b| a + b);

    let meter = |wanted: &Wanted<'_>| {
        let about = known.iter().find(|about| about["statistic_id"] == wanted.id).unwrap_or(&Value::Null);
        let unit =
            if about["unit_class"] == "energy" { Some("kWh") } else { about["display_unit_of_measurement"].as_str() };
        let name = wanted.name.or(facts.state(wanted.id).map(hass::State::name)).or(about["name"].as_str());
        let cost = wanted.cost_id.and_then(total).or_else(|| Some(wanted.price? * total(wanted.id)?));
        Meter {
            kind: wanted.kind,
            id: wanted.id.to_owned(),
            name: name.unwrap_or(wanted.id).to_owned(),
            total: total(wanted.id).map(rounded),
            unit: unit.unwrap_or_default().to_owned(),
            cost: cost.map(|cost| rounded(if wanted.kind == Flow::GridReturn { -cost } else { cost })),
            amounts: amounts(wanted.id),
        }
    };
    let (mut devices, sources): (Vec<_>, Vec<_>) =
        wanted.iter().map(meter).partition(|meter| meter.kind == Flow::Device);
    devices.sort_by(|a, b| b.total.unwrap_or_default().total_cmp(&a.total.unwrap_or_default()));
    let sum =
        |amount: &dyn Fn(&Meter) -> Option<f64>| sources.iter().filter_map(amount).reduce(|a, b| a + b).map(rounded);
    Ok(Energy {
        used: sum(&|meter| match meter.kind {
            Flow::Grid | Flow::Solar | Flow::BatteryOut => meter.total,
            Flow::GridReturn | Flow::BatteryIn => meter.total.map(|total| -total),
            _ => None,
        }),
        production: sum(&|meter| meter.total.filter(|_| meter.kind == Flow::Solar)),
        cost: sum(&|meter| meter.cost),
        currency: about.map(|about| about.currency.clone()).unwrap_or_default(),
        sources,
        devices,
        is_set_up,
    })
}

fn rounded(amount: f64) -> f64 {
    (amount * 1e3).round() / 1e3 + 0.0
}

fn meters<'a>(preferences: &'a Value, cost_sensors: &'a Value) -> Vec<Wanted<'a>> {
    let mut all = Vec::new();
    let mut add = |kind: Flow, part: &'a Value, [id, cost, price]: [&str; 3]| {
        let Some(id) = part[id].as_str() else { return };
        // Given a price, the server keeps the cost in a sensor of its own.
        let cost_id = part[cost].as_str().or(cost_sensors[id].as_str());
        all.push(Wanted { kind, id, name: part["name"].as_str(), cost_id, price: part[price].as_f64() });
    };
    const FROM: [&str; 3] = ["stat_energy_from", "stat_cost", "number_energy_price"];
    const TO: [&str; 3] = ["stat_energy_to", "stat_compensation", "number_energy_price_export"];
    for source in each(preferences, &["energy_sources"]) {
        match source["type"].as_str().unwrap_or_default() {
            "grid" => {
                add(Flow::Grid, source, FROM);
                add(Flow::GridReturn, source, TO);
                // Older releases list a grid's meters apart.
                each(source, &["flow_from"]).iter().for_each(|flow| add(Flow::Grid, flow, FROM));
                each(source, &["flow_to"]).iter().for_each(|flow| add(Flow::GridReturn, flow, [TO[0], TO[1], FROM[2]]));
            }
            "battery" => {
                add(Flow::BatteryOut, source, FROM);
                add(Flow::BatteryIn, source, TO);
            }
            "solar" => add(Flow::Solar, source, FROM),
            "gas" => add(Flow::Gas, source, FROM),
            "water" => add(Flow::Water, source, FROM),
            _ => {}
        }
    }
    for device in
        ["device_consumption", "device_consumption_water"].into_iter().flat_map(|key| each(preferences, &[key]))
    {
        add(Flow::Device, device, ["stat_consumption", "", ""]);
    }
    all
}

use chrono_tz::Tz;
use clap::Args;
use command::time::Timestamp;
use command::view::cut;
use command::{Command, Context, Effect, ZoneOption};
use hass::weather::{self, Current, Forecast, Period, in_words};
use kit::Result;
use output::{Cell, Report, Table, View, word};
use serde::Serialize;

/// Show the weather now, and the forecast
#[derive(Args)]
pub(super) struct Weather {
    /// A weather entity, if the house has several
    name: Option<String>,
    /// Forecast hour by hour
    #[arg(long)]
    hourly: bool,
    /// How many days or hours
    #[arg(long, value_name = "N", default_value_t = 12)]
    limit: usize,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct WeatherReport {
    #[serde(flatten)]
    now: Current,
    period: Option<Period>,
    forecast: Vec<Forecast>,
    #[serde(skip)]
    zone: Tz,
}

impl Command for Weather {
    const NAME: &str = "weather";
    const EFFECT: Effect = Effect::Reads;
    type Output = WeatherReport;

    fn run(self, context: &mut Context) -> Result<WeatherReport> {
        let zone = self.zone.resolve(context)?;
        let wanted = if self.hourly { Period::Hourly } else { Period::Daily };
        let mut report = context.with_facts(|facts| {
            let entity = weather::find(facts, self.name.as_deref())?;
            let period = wanted.or_nearest(entity);
            let forecast = match period {
                Some(period) => weather::forecast(facts, entity, period)?.to_vec(),
                None => Vec::new(),
            };
            Ok(WeatherReport { now: weather::current(entity), period, forecast, zone })
        })?;
        if report.period != Some(wanted) {
            context.note(format!("{} has no {} forecast", report.now.entity_id, word(wanted)));
        }
        cut(&mut report.forecast, Some(self.limit), context);
        for entry in &mut report.forecast {
            entry.datetime = entry.datetime.with_timezone(&zone).fixed_offset();
        }
        Ok(report)
    }
}

fn amount(value: Option<f64>, unit: &str) -> String {
    value.map(|value| format!("{value} {unit}").trim_end().to_owned()).unwrap_or_default()
}

impl WeatherReport {
    fn cells(&self, entry: &Forecast) -> [Cell; 7] {
        let (now, time) = (&self.now, Timestamp::new(entry.datetime, self.zone));
        let format = if self.period == Some(Period::Daily) { "%a %-d %b" } else { "%a %H:%M" };
        [
            Cell::from(time.exact()).for_people(time.0.format(format).to_string()),
            in_words(entry.condition.as_deref().unwrap_or_default()).into(),
            amount(entry.temperature, &now.temperature_unit).into(),
            amount(entry.templow, &now.temperature_unit).into(),
            amount(entry.precipitation, &now.precipitation_unit).into(),
            amount(entry.precipitation_probability, "%").into(),
            amount(entry.wind_speed, &now.wind_speed_unit).into(),
        ]
    }
}

impl Report for WeatherReport {
    fn view(&self) -> View {
        let now = &self.now;
        let mut first: [Cell; 7] = Default::default();
        (first[0], first[1]) = ("now".into(), in_words(&now.condition).into());
        first[2] = amount(now.temperature, &now.temperature_unit).into();
        first[6] = amount(now.wind_speed, &now.wind_speed_unit).into();
        let rows = [first].into_iter().chain(self.forecast.iter().map(|entry| self.cells(entry)));
        Table::new(["When", "Weather", "Temperature", "Low", "Rain", "Chance", "Wind"], rows).into()
    }
}

use std::ops::RangeInclusive;
use std::time::Duration;

use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use kit::text::roughly;
use output::{Cell, Report, Table, View, word};
use serde::Serialize;
use services::vtube::{ExpressionOutcome, InputValue, TrackingInput};

use super::shared::studio;

/// Hold a tracking input at a value for a while. Face tracking then takes over again
#[derive(Args)]
pub(super) struct Param {
    /// The input, such as MouthOpen
    name: String,
    /// Its value
    #[arg(allow_negative_numbers = true, value_parser = within(-1e6..=1e6))]
    value: f64,
    /// How long to hold the value. The command runs for that long
    #[arg(long, alias = "for", value_name = "TIME", default_value = "2s", value_parser = kit::text::parse_duration)]
    hold: Duration,
    /// The value's weight against face tracking, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 1.0, value_parser = within(0.0..=1.0))]
    weight: f64,
    /// Add it to the input's value, instead of replacing that
    #[arg(long, conflicts_with = "weight")]
    add: bool,
}

#[derive(Serialize)]
pub(super) struct ParamValue {
    name: String,
    value: f64,
    seconds: f64,
    outcome: ExpressionOutcome,
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

impl Command for Param {
    const NAME: &str = "param";
    const EFFECT: Effect = Effect::Writes;
    type Output = ParamValue;

    fn run(self, context: &mut Context) -> Result<ParamValue> {
        let push = InputValue { value: self.value, weight: self.weight, adds: self.add, hold: self.hold };
        let TrackingInput { name, min, max, .. } = studio(context)?.push(&self.name, push)?;
        if !self.add && !(min..=max).contains(&self.value) {
            context.note(format!("{name} usually runs from {min} to {max}, and the model may go no further"));
        }
        Ok(ParamValue { name, value: self.value, seconds: self.hold.as_secs_f64(), outcome: ExpressionOutcome::Sent })
    }
}

impl Report for ParamValue {
    fn view(&self) -> View {
        let held = roughly(Duration::from_secs_f64(self.seconds));
        let row = [&self.name, &self.value.to_string(), &held, &word(self.outcome)].map(Cell::from);
        Table::new(["Name", "Value", "Held for", "Outcome"], [row]).into()
    }
}

use clap::Args;
use hass::request::{self, Params};
use kit::{Kind, Result};

use command::view::Results;
use command::{Command, Context, Effect};

/// Call any service, and print its response
#[derive(Args)]
#[command(after_help = "Examples:
  ha-ctl call light.turn_on area_id=kitchen rgb_color=255,0,0
  ha-ctl call weather.get_forecasts entity_id=weather.demo_weather_south type=daily
  ha-ctl call script.turn_on --json '{\"entity_id\": \"script.bedtime\"}'")]
pub(super) struct Call {
    /// The service, such as light.turn_on
    service: String,
    /// Its target and its fields
    #[arg(value_name = "KEY=VALUE")]
    fields: Vec<String>,
    /// More fields, as a JSON object; --json OBJECT does the same
    #[arg(long, value_name = "JSON")]
    data: Option<String>,
}

impl Command for Call {
    const NAME: &str = "call";
    const EFFECT: Effect = Effect::Acts;
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let (mut params, others) = Params::split(&self.fields)?;
        if !others.is_empty() {
            let hint = kit::text::command_line(["ha-ctl", "services", &self.service]);
            return Err(Kind::Usage.error("each field is written key=value, as in entity_id=light.porch").hint(hint));
        }
        self.data.iter().try_for_each(|payload| params.add_json(payload))?;
        context.act(|facts| request::call(facts, &self.service, &params)).map(Results)
    }

    fn respell(arguments: &mut Vec<String>) {
        for n in 0..arguments.len() {
            let has_payload = arguments.get(n + 1).is_some_and(|next| next.trim_start().starts_with(['{', '[']));
            if arguments[n] == "--json" && has_payload || arguments[n].starts_with("--json=") {
                arguments[n].replace_range(.."--json".len(), "--data");
            }
        }
    }
}

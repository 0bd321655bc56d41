use clap::Args;
use hass::request;
use kit::Result;

use command::view::Results;
use command::{Command, Context, Effect};

/// Set brightness, colour, temperature, position, speed, volume, a number or an option
#[derive(Args)]
#[command(after_help = "Examples:
  ha-ctl set \"bed light\" brightness_pct=80 color=\"warm white\"
  ha-ctl set \"bedroom lights\" brightness_pct=+10
  ha-ctl set climate.hvac temperature=21 hvac_mode=heat
  ha-ctl set \"ceiling fan\" 50%")]
pub(super) struct Set {
    /// Entity ids or a name, then key=value pairs or a single value; +N and -N are relative
    #[arg(required = true, value_name = "TARGET", allow_negative_numbers = true)]
    target: Vec<String>,
}

impl Command for Set {
    const NAME: &str = "set";
    const EFFECT: Effect = Effect::Acts;
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let (params, words) = super::verbs::split(&self.target)?;
        context.act(|facts| request::set(facts, &words, &params)).map(Results)
    }
}

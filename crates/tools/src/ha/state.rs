use clap::Args;
use hass::Origin;
use kit::Result;
use output::{Report, View};
use serde::Serialize;

use command::{Command, Context, Effect};

/// Print an entity's state and attributes as JSON. A plural or an area gives an array
#[derive(Args)]
pub(super) struct State {
    /// Entity ids or a name
    #[arg(required = true)]
    target: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum States {
    One(hass::State),
    Several(Vec<hass::State>),
}

impl Command for State {
    const NAME: &str = "state";
    const EFFECT: Effect = Effect::Reads;
    type Output = States;

    fn run(self, context: &mut Context) -> Result<States> {
        if let [word] = &self.target[..]
            && let Some(id) = hass::id::normalise(word)
            && let Some(state) = context.house()?.state(&id)?
        {
            return Ok(States::One(state));
        }
        context.with_facts(|facts| {
            let targets = facts.find_all(&self.target, &[])?;
            let mut states: Vec<_> =
                targets.iter().filter_map(|target| Some(facts.shown(facts.state(&target.id)?).into_owned())).collect();
            let is_one = states.len() == 1 && targets[0].origin == Origin::Named;
            Ok(if is_one { States::One(states.remove(0)) } else { States::Several(states) })
        })
    }
}

impl Report for States {
    fn view(&self) -> View {
        View::Json
    }

    fn spoken(&self) -> Option<Vec<String>> {
        let states = match self {
            Self::One(state) => std::slice::from_ref(state),
            Self::Several(states) => states,
        };
        Some(states.iter().map(|state| format!("{} is {}", state.name(), state.reading().replace('_', " "))).collect())
    }
}

use std::cell::RefCell;

use access::Consent;
use clap::{ArgGroup, Args};
use command::view::Results;
use command::{Command, Context, Effect};
use hass::State;
use hass::scenes::{self, SceneContents};
use kit::Result;

use super::reload::await_reload;
use super::shared::{exists, parse_json};

/// Save a scene in Home Assistant, from a list of states or from a room as it is now
#[derive(Args)]
#[command(group = ArgGroup::new("contents").required(true), after_help = "Examples:
  routine-ctl create-scene cozy --entities '[{\"entity_id\":\"light.lamp\",\"state\":\"on\",\"brightness\":80}]'
  routine-ctl create-scene \"Film night\" --capture \"living room\"")]
pub(super) struct CreateScene {
    /// Its name. Replacing a scene of that name needs --force
    name: String,
    /// The states, as a JSON list of {"entity_id", "state", ...}
    #[arg(long, group = "contents", value_name = "JSON")]
    entities: Option<String>,
    /// Save the current states of this area, these entity ids or this name
    #[arg(long, visible_alias = "area", group = "contents", num_args = 1.., value_name = "TARGET")]
    capture: Vec<String>,
}

impl Command for CreateScene {
    const NAME: &str = "create-scene";
    const EFFECT: Effect = Effect::Acts;
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let contents = match &self.entities {
            Some(text) => SceneContents::Given(parse_json("--entities", text)?),
            None => SceneContents::Captured(self.capture),
        };
        let refusal =
            (context.options.consent != Consent::Force).then(|| exists(&format!("the scene {:?}", self.name), context));
        let old = RefCell::new(None);
        let mut acted = context.act(|facts| {
            let intent = scenes::save(facts, &self.name, &contents)?;
            old.replace(scenes::with_name(facts, &self.name).cloned());
            refusal.clone().filter(|_| old.borrow().is_some()).map_or(Ok(intent), Err)
        })?;
        let old = old.take().map(|old: State| old.last_updated);
        let is_loaded = |scene: &&State| scene.is_available() && Some(scene.last_updated) != old;
        let saved =
            await_reload(context, &mut acted, |facts| scenes::with_name(facts, &self.name).filter(is_loaded).cloned());
        for (row, scene) in acted.results.iter_mut().zip(saved) {
            (row.entity_id, row.name) = (Some(scene.entity_id.clone()), scene.name().to_owned());
            row.detail = format!("saved, with {}", kit::text::some_of(scene.list("entity_id"), 6));
        }
        Ok(Results(acted))
    }
}

//! Saving and deleting scenes.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use access::Consent;
use clap::{ArgGroup, Args};
use hass::scenes::{self, SceneContents};
use hass::write::{Outcome, Wait, WriteReport};
use hass::{Facts, State};
use kit::{Kind, Result};
use language::names::closest;

use command::view::Results;
use command::{Command, Context, Effect, Trait};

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
    /// An area, or ids or a name, to keep as they are now
    #[arg(long, visible_alias = "area", group = "contents", num_args = 1.., value_name = "TARGET")]
    capture: Vec<String>,
}

impl Command for CreateScene {
    const NAME: &str = "create-scene";
    const EFFECT: Effect = Effect::Acts;
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let contents = match &self.entities {
            Some(text) => SceneContents::Given(super::parse_json("--entities", text)?),
            None => SceneContents::Captured(self.capture),
        };
        let refusal = (context.options.consent != Consent::Force)
            .then(|| super::exists(&format!("the scene {:?}", self.name), context));
        let old = RefCell::new(None);
        let mut acted = context.act(|facts| {
            let intent = scenes::save(facts, &self.name, &contents)?;
            old.replace(scenes::with_name(facts, &self.name).cloned());
            refusal.clone().filter(|_| old.borrow().is_some()).map_or(Ok(intent), Err)
        })?;
        let old = old.take().map(|old: State| old.last_updated);
        let is_loaded = |scene: &&State| scene.is_available() && Some(scene.last_updated) != old;
        let saved =
            confirm(context, &mut acted, |facts| scenes::with_name(facts, &self.name).filter(is_loaded).cloned());
        for (row, scene) in acted.results.iter_mut().zip(saved) {
            (row.entity_id, row.name) = (Some(scene.entity_id.clone()), scene.name().to_owned());
            row.detail = format!("saved, with {}", kit::text::some_of(scene.list("entity_id"), 6));
        }
        Ok(Results(acted))
    }
}

/// Delete a scene that is saved in Home Assistant
#[derive(Args)]
pub(super) struct DeleteScene {
    /// Its id or its whole name
    name: String,
}

impl Command for DeleteScene {
    const NAME: &str = "delete-scene";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::AimsAtTheMoment];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let mut acted = context.act(|facts| {
            let all = facts.states(&["scene"]);
            let by_id = all.iter().copied().find(|scene| scene.entity_id == self.name.trim().to_lowercase());
            // Deleting cannot be undone, so a name is never completed or corrected.
            let scene = by_id.or_else(|| scenes::with_name(facts, &self.name)).ok_or_else(|| {
                let meant = closest(&self.name, all.iter().map(|scene| scene.name()));
                Kind::NotFound
                    .error(format!("there is no scene {:?}", self.name))
                    .candidates(meant)
                    .hint("routine-ctl list-scenes")
            })?;
            scenes::delete(facts, scene)
        })?;
        let id = acted.results.first().map(|row| row.subject().to_owned()).unwrap_or_default();
        if confirm(context, &mut acted, |facts| {
            facts.state(&id).is_none_or(|scene| !scene.is_available()).then_some(())
        })
        .is_some()
        {
            acted.results.iter_mut().for_each(|row| (row.after, row.detail) = (None, "deleted".into()));
        }
        Ok(Results(acted))
    }
}

/// The server answers before it has reloaded its scenes, and answers the same if it never loads that file.
fn confirm<T>(context: &mut Context, acted: &mut WriteReport, look: impl Fn(&Facts) -> Option<T>) -> Option<T> {
    let patience = match context.options.wait {
        Wait::For(time) if acted.was_sent() => time,
        Wait::Usual if acted.was_sent() => Duration::from_secs(6),
        _ => return None,
    };
    let seen = context.house().and_then(|house| house.wait_until(Instant::now() + patience, look)).ok().flatten();
    match seen {
        Some(_) => acted.settle(Outcome::Changed, ""),
        None => acted.settle(
            Outcome::Unconfirmed,
            "scenes.yaml is written, but was not loaded; configuration.yaml needs `scene: !include scenes.yaml`",
        ),
    }
    seen
}

//! `music-ctl`: the house's media players.

mod controls;
mod group;
mod play;
mod players;

use clap::Args;
use hass::media::{self, RecentlyPaused, Requirement};
use hass::request::{self, Params};
use hass::{Facts, Intent, Service, State, Target};
use kit::{Error, Kind, Result};
use serde_json::Value;

use command::view::Results;
use command::{Context, Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "music-ctl",
    aliases: &[],
    about: "Play music on Home Assistant's players",
    group: "home",
    topic: Some(modes::Category::Music),
    traits: &[Trait::AimsAtTheMoment],
    groups: &[],
    commands: &[
        entry::<players::Players>(),
        entry::<players::NowPlaying>(),
        entry::<play::Play>(),
        entry::<play::Search>(),
        entry::<controls::Pause>(),
        entry::<controls::Stop>(),
        entry::<controls::Next>(),
        entry::<controls::Prev>(),
        entry::<controls::Volume>(),
        entry::<controls::Mute>(),
        entry::<controls::Shuffle>(),
        entry::<controls::Repeat>(),
        entry::<group::Group>(),
        entry::<group::Ungroup>(),
    ],
};

// The `--player` option.
#[derive(Args)]
struct Player {
    /// A player's id or name, or an area [default: the active player]
    #[arg(long)]
    player: Option<String>,
}

impl Player {
    /// The players that are meant for a service of `media_player`.
    fn for_service(&self, facts: &Facts, service: &Service) -> Result<Vec<Target>> {
        let description = facts.services().and_then(|all| all.describe(service)).unwrap_or_default();
        let ability = format!("do {}", service.name);
        let requirement = Requirement { ability: &ability, is_able: &|player: &State| description.suits(player) };
        media::players(facts, self.player.as_deref(), &requirement)
    }

    fn call(&self, context: &mut Context, service: &str, params: &Params) -> Result<Results> {
        let service = Service::new("media_player", service);
        let silenced = if self.player.is_none() {
            RecentlyPaused::by(&service, context.house()?)?
        } else {
            RecentlyPaused::default()
        };
        act(context, |facts| {
            // Asked in any case, so that it travels with the states.
            let chosen = self.for_service(facts, &service);
            request::call_on(facts, &service, silenced.if_still_silent(facts).map_or(chosen, Ok)?, params)
        })
    }

    fn call_with(&self, context: &mut Context, service: &str, data: Value) -> Result<Results> {
        self.call(context, service, &Params::json(data))
    }
}

/// Sends a request to players.
fn act(context: &mut Context, request: impl Fn(&Facts) -> Result<Intent>) -> Result<Results> {
    context.act(request).map(Results).map_err(as_failure)
}

/// The command line was fine if the player merely lacks the feature.
fn as_failure(error: Error) -> Error {
    if error.is(kit::Cause::Unsupported) {
        Error { kind: Kind::Failed, ..error }.hint("music-ctl players")
    } else {
        error
    }
}

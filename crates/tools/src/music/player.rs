//! The `--player` option, and sending a request to the player that it selects.

use clap::Args;
use command::Context;
use command::view::Results;
use hass::media::{self, RecentlyPaused, Requirement};
use hass::request::{self, Params};
use hass::{Facts, Intent, Service, State, Target, the_one};
use kit::{Error, Kind, Result};
use serde_json::Value;

// The `--player` option.
#[derive(Args)]
pub(super) struct Player {
    /// A player's id or name, or an area [default: the active player]
    #[arg(long)]
    pub player: Option<String>,
}

impl Player {
    /// The players that are meant for a service of `media_player`.
    pub fn for_service(&self, facts: &Facts, service: &Service) -> Result<Vec<Target>> {
        let description = facts.services().and_then(|all| all.describe(service)).unwrap_or_default();
        let ability = format!("do {}", service.name);
        let requirement = Requirement { ability: &ability, is_able: &|player: &State| description.suits(player) };
        media::players(facts, self.player.as_deref(), &requirement)
    }

    pub fn call(&self, context: &mut Context, service: &str, params: &Params) -> Result<Results> {
        let service = Service::new("media_player", service);
        let silenced = if self.player.is_none() {
            RecentlyPaused::by(&service, context.house()?)?
        } else {
            RecentlyPaused::default()
        };
        act(context, |facts| {
            // This is always evaluated, so that its facts are fetched in the same round trip as the states.
            let chosen = self.for_service(facts, &service);
            request::call_on(facts, &service, silenced.if_still_silent(facts).map_or(chosen, Ok)?, params)
        })
    }

    pub fn call_with(&self, context: &mut Context, service: &str, data: Value) -> Result<Results> {
        self.call(context, service, &Params::json(data))
    }

    /// The one player that is meant. If several fit, one that `is_able` is preferred.
    pub fn one(&self, facts: &Facts, ability: &str, is_able: &dyn Fn(&State) -> bool) -> Result<Target> {
        let mut found = media::players(facts, self.player.as_deref(), &Requirement { ability, is_able })?;
        language::names::prefer(&mut found, |target| facts.state(&target.id).is_some_and(is_able));
        the_one(found, "player there", "--player")
    }

    /// Searches on `target`, and then on its twin, because each of a speaker's entities has a library of its own.
    /// A player that was named by its id is the only one tried.
    pub fn or_on_twin<T>(&self, facts: &Facts, target: Target, search: impl Fn(Target) -> Result<T>) -> Result<T> {
        let found = search(target.clone());
        let is_by_id = self.player.as_deref().and_then(hass::id::normalise).is_some();
        if is_by_id || !found.as_ref().is_err_and(|error| error.kind == Kind::NotFound) {
            return found;
        }
        facts.complete()?;
        match media::twin(facts, &target.id) {
            Some(twin) => search(Target { id: twin.entity_id.clone(), ..target }).or(found),
            None => found,
        }
    }
}

/// Sends a request to players.
pub(super) fn act(context: &mut Context, request: impl Fn(&Facts) -> Result<Intent>) -> Result<Results> {
    context.act(request).map(Results).map_err(as_failure)
}

/// The command line was fine if the player merely lacks the feature.
pub(super) fn as_failure(error: Error) -> Error {
    if error.is(kit::Cause::Unsupported) {
        Error { kind: Kind::Failed, ..error }.hint("music-ctl players")
    } else {
        error
    }
}

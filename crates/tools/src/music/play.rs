use clap::Args;
use hass::media::{self, Hit, Requirement};
use hass::write::Outcome;
use hass::{Facts, State, Target, the_one};
use kit::{Kind, Result};
use output::{Cell, Report, Table, View};
use serde::Serialize;
use serde_json::json;

use super::{Player, act};
use command::view::{Results, cut};
use command::{Command, Context, Effect};

/// Search and play; with no words, resume
#[derive(Args)]
#[command(after_help = "Examples:\n  music-ctl play jazz\n  music-ctl play spotify:playlist:37i9 --player kitchen")]
pub(super) struct Play {
    /// Words to search for, or a URI
    query: Vec<String>,
    #[command(flatten)]
    player: Player,
}

impl Command for Play {
    const NAME: &str = "play";
    const EFFECT: Effect = Effect::Acts;
    const PERFORMS: &[&str] = &["media_player.play_media"];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let query = self.query.join(" ");
        if query.trim().is_empty() {
            return self.player.call_with(context, "media_play", json!({}));
        }
        let ability = if query.contains("://") { "play a URI" } else { "search" };
        let request = |facts: &Facts| {
            let target = self.player.one(facts, ability, &|player| media::can_play(player, &query))?;
            self.player.or_on_twin(facts, target, |target| media::play(facts, target, &query))
        };
        context.in_one_go(|context| {
            let mut loaded = act(context, request)?;
            // Some players take the new media and stay paused.
            for row in &mut loaded.0.results {
                if matches!(row.outcome, Outcome::Changed | Outcome::Unchanged)
                    && row.after.as_deref() == Some("paused")
                {
                    let resumed =
                        Player { player: row.entity_id.clone() }.call_with(context, "media_play", json!({}))?;
                    let Some(now) = resumed.0.results.into_iter().next() else { continue };
                    row.after = now.after;
                    if now.outcome != Outcome::Unchanged {
                        row.outcome = now.outcome;
                    }
                    if !matches!(now.outcome, Outcome::Changed | Outcome::Unchanged) {
                        row.detail = now.detail;
                    }
                }
            }
            Ok(loaded)
        })
    }
}

impl Player {
    /// The one player that is meant, of those that are `able` where there is a choice.
    fn one(&self, facts: &Facts, ability: &str, is_able: &dyn Fn(&State) -> bool) -> Result<Target> {
        let mut found = media::players(facts, self.player.as_deref(), &Requirement { ability, is_able })?;
        language::names::prefer(&mut found, |target| facts.state(&target.id).is_some_and(is_able));
        the_one(found, "player there", "--player")
    }

    /// Searches on `target`, and then on its twin, because each of a speaker's entities has a library of its own.
    /// A player that was named by its id is the only one tried.
    fn or_on_twin<T>(&self, facts: &Facts, target: Target, search: impl Fn(Target) -> Result<T>) -> Result<T> {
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

/// Show what a search finds, without playing it
#[derive(Args)]
pub(super) struct Search {
    /// Words to search for
    #[arg(required = true)]
    query: Vec<String>,
    /// At most this many
    #[arg(long, default_value = "10", value_name = "N")]
    limit: usize,
    #[command(flatten)]
    player: Player,
}

#[derive(Serialize)]
pub(super) struct Hits(Vec<Hit>);

impl Command for Search {
    const NAME: &str = "search";
    const EFFECT: Effect = Effect::Reads;
    type Output = Hits;

    fn run(self, context: &mut Context) -> Result<Hits> {
        let query = self.query.join(" ");
        let mut hits = context.survey(|facts| {
            let player = self.player.one(facts, "search", &media::can_search)?;
            self.player.or_on_twin(facts, player, |target| {
                facts.state(&target.id).map_or(Ok(Vec::new()), |player| media::search(facts, player, &query))
            })
        })?;
        cut(&mut hits, Some(self.limit), context);
        Ok(Hits(hits))
    }
}

impl Report for Hits {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|hit| [&hit.title, &hit.media_class, &hit.media_content_id].map(Cell::from));
        Table::new(["Title", "Kind", "Id"], rows).into()
    }
}

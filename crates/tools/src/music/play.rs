use clap::Args;
use command::view::Results;
use command::{Command, Context, Effect};
use hass::Facts;
use hass::media;
use hass::write::Outcome;
use kit::Result;
use serde_json::json;

use super::player::{Player, act};

/// Search for music and play it. Without a query, resume playback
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

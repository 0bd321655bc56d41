use clap::Args;
use command::view::cut;
use command::{Command, Context, Effect};
use hass::media::{self, Hit};
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;

use super::player::Player;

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
        let mut hits = context.with_facts(|facts| {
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

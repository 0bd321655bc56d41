use clap::Args;
use command::view::Results;
use command::{Command, Context, Effect, Trait};
use hass::todo;
use hass::write::{self, Mode, Outcome, WriteReport};
use hass::{Facts, Target, the_one};
use kit::Result;

use super::todo_item::ItemArguments;

/// Add an item to a list, unless the list already has it as an open item
#[derive(Args)]
pub(super) struct Add {
    #[command(flatten)]
    entry: ItemArguments,
}

impl Command for Add {
    const NAME: &str = "todo add";
    const EFFECT: Effect = Effect::Acts;
    const PERFORMS: &[&str] = &["todo.add_item"];
    const TRAITS: &[Trait] = &[Trait::TargetMayChange];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let read = |facts: &Facts| -> Result<(Target, String)> {
            let (lists, item) = self.entry.read(facts)?;
            Ok((the_one(lists, "to-do list", "--list")?, item))
        };
        let unchanged = |facts: &Facts| {
            // The services are requested now, so that adding the item needs no extra round trip.
            facts.services();
            let (list, text) = read(facts)?;
            let Some(item) = todo::open_item(facts, &list.id, &text) else { return Ok(None) };
            let detail = format!("{} is on the list already", item.summary);
            Ok(facts.state(&list.id).map(|state| write::Row::unmoved(state, Outcome::Unchanged, detail)))
        };
        let mode = context.options.mode;
        // Two commands at once must not both find that the item is missing.
        let lock_path = context.env.data_dir().join("todo-add");
        let _lock = (mode == Mode::Send).then(|| kit::store::lock(&lock_path)).transpose()?;
        context.in_one_go(|context| {
            // A check is for a later run, by which time the list may have changed.
            if mode != Mode::Check
                && let Some(row) = context.with_facts(unchanged)?
            {
                let mut acted = WriteReport::default();
                acted.results.push(row);
                return Ok(Results(acted));
            }
            context.act(|facts| read(facts).and_then(|(list, item)| todo::add(facts, list, &item))).map(Results)
        })
    }
}

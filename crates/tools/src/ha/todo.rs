use clap::Args;
use hass::todo::{self, Item};
use hass::write::{self, Mode, Outcome, WriteReport};
use hass::{Facts, Target, the_one};
use kit::{Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

use command::view::Results;
use command::{Command, Context, Effect, Trait};

/// Show the open items of one list, or of all
#[derive(Args)]
pub(super) struct List {
    /// The list
    #[arg(conflicts_with = "list")]
    name: Option<String>,
    /// The list, as for `add` and `done`
    #[arg(long)]
    list: Option<String>,
    /// Also the items that are done
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
pub(super) struct Items(Vec<Row>);

#[derive(Serialize)]
struct Row {
    list: String,
    #[serde(flatten)]
    item: Item,
}

impl Command for List {
    const NAME: &str = "todo list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Items;

    fn run(self, context: &mut Context) -> Result<Items> {
        let (rows, notes) = context.survey(|facts| {
            let (mut rows, mut notes) = (Vec::new(), Vec::new());
            let lists = facts.find_in("todo", self.name.as_deref().or(self.list.as_deref()))?;
            for list in &lists {
                match todo::items(facts, &list.id) {
                    Ok(items) => {
                        let shown = items.iter().filter(|item| self.all || item.is_open());
                        rows.extend(shown.map(|item| Row { list: list.id.clone(), item: item.clone() }));
                    }
                    Err(error) if lists.len() > 1 => notes.push(error.message),
                    Err(error) => return Err(error),
                }
            }
            Ok((rows, notes))
        })?;
        context.note_all(notes);
        Ok(Items(rows))
    }
}

impl Report for Items {
    fn view(&self) -> View {
        let cells = |Row { list, item }: &Row| {
            let status = if item.is_open() { Cell::default() } else { Cell::from("done").tone(Tone::Quiet) };
            [Cell::from(list), Cell::from(&item.summary), Cell::from(item.due.as_deref().unwrap_or_default()), status]
        };
        Table::new(["List", "Item", "Due", ""], self.0.iter().map(cells)).listing().or_say("nothing is open").into()
    }

    fn spoken(&self) -> Option<Vec<String>> {
        (!self.0.is_empty()).then(|| self.0.iter().map(|row| row.item.summary.clone()).collect())
    }
}

// The arguments of `add` and `done`.
#[derive(Args)]
struct Entry {
    /// The item, after the name of its list if there are several
    #[arg(required = true, value_name = "[LIST] ITEM")]
    words: Vec<String>,
    /// The list, if the house has several
    #[arg(long)]
    list: Option<String>,
}

impl Entry {
    /// The lists that are meant, and the item. The first of several words is a list only if one has just that name.
    fn read(&self, facts: &Facts) -> Result<(Vec<Target>, String)> {
        let (first, rest) = self.words.split_at(1);
        let named = (self.list.is_none() && !rest.is_empty()).then(|| facts.find_in("todo", Some(&first[0])));
        let is_quoted = matches!(rest, [item] if item.contains(' '));
        let (lists, words) = match named {
            Some(Ok(lists)) if is_quoted || lists.iter().all(|list| list.guessed_from.is_none()) => (lists, rest),
            Some(Err(error)) if is_quoted || error.kind != Kind::NotFound => return Err(error),
            _ => (facts.find_in("todo", self.list.as_deref())?, &self.words[..]),
        };
        let item = Some(words.join(" ").trim().to_owned()).filter(|item| !item.is_empty());
        Ok((lists, item.ok_or_else(|| Kind::Usage.error("the item is empty"))?))
    }
}

/// Add an item to a list, unless it is open there already
#[derive(Args)]
pub(super) struct Add {
    #[command(flatten)]
    entry: Entry,
}

impl Command for Add {
    const NAME: &str = "todo add";
    const EFFECT: Effect = Effect::Acts;
    const PERFORMS: &[&str] = &["todo.add_item"];
    const TRAITS: &[Trait] = &[Trait::AimsAtTheMoment];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let read = |facts: &Facts| -> Result<(Target, String)> {
            let (lists, item) = self.entry.read(facts)?;
            Ok((the_one(lists, "to-do list", "--list")?, item))
        };
        let unchanged = |facts: &Facts| {
            // Asked now, so that adding needs no round trip of its own for it.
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
                && let Some(row) = context.survey(unchanged)?
            {
                let mut acted = WriteReport::default();
                acted.results.push(row);
                return Ok(Results(acted));
            }
            context.act(|facts| read(facts).and_then(|(list, item)| todo::add(facts, list, &item))).map(Results)
        })
    }
}

/// Tick an item off
#[derive(Args)]
pub(super) struct Done {
    #[command(flatten)]
    entry: Entry,
}

impl Command for Done {
    const NAME: &str = "todo done";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::AimsAtTheMoment];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        context
            .act(|facts| self.entry.read(facts).and_then(|(lists, item)| todo::done(facts, lists, &item)))
            .map(Results)
    }
}

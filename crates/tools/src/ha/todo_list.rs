use clap::Args;
use command::{Command, Context, Effect};
use hass::todo::{self, Item};
use kit::Result;
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

/// Show the open items of one to-do list, or of all lists
#[derive(Args)]
pub(super) struct List {
    /// The list
    #[arg(conflicts_with = "list")]
    name: Option<String>,
    /// The list, given as an option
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
        let (rows, notes) = context.with_facts(|facts| {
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

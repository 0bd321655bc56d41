use clap::Args;
use kit::Result;
use kit::output::{Report, View};
use memory::{Item, Origin};
use serde::Serialize;

use super::options::{self, Which};
use super::view;
use crate::{Command, Context, Effect};

/// List the memories, oldest first
#[derive(Args)]
pub(super) struct List {
    #[command(flatten)]
    which: Which,
    /// Only this category
    #[arg(long, value_parser = options::category)]
    category: Option<String>,
    /// Only the last N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Listed(Vec<Item>);

impl Command for List {
    const NAME: &str = "list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listed;

    fn run(self, context: &mut Context) -> Result<Listed> {
        let mut items = self.which.whose.with(context, |library| library.list(self.which.scope))?;
        if self.category.is_some() {
            items.retain(|item| matches!(&item.origin, Origin::Memory { category, .. } if *category == self.category));
        }
        let cut = items.len().saturating_sub(self.limit.unwrap_or(usize::MAX));
        if cut > 0 {
            context.note(format!("{} not shown", kit::text::count(cut, "older memory")));
        }
        Ok(Listed(items.split_off(cut)))
    }
}

impl Report for Listed {
    fn view(&self) -> View {
        view::table(&self.0).listing().or_say("there are no memories").into()
    }
}

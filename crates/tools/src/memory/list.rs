use std::collections::BTreeSet;

use clap::Args;
use kit::{Kind, Result};
use memory::{Item, Origin};
use output::{Report, View};
use serde::Serialize;

use super::options::{self, ScopeOptions};
use super::view;
use command::{Command, Context, Effect};

/// List the memories, oldest first
#[derive(Args)]
pub(super) struct List {
    #[command(flatten)]
    filter: ScopeOptions,
    /// Only this category
    #[arg(long, value_parser = options::category)]
    category: Option<String>,
    /// Only the last N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Listed {
    items: Vec<Item>,
    #[serde(skip)]
    withheld: usize,
}

impl Command for List {
    const NAME: &str = "list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listed;

    fn run(self, context: &mut Context) -> Result<Listed> {
        let ScopeOptions { scope, character } = self.filter;
        let (mut items, withheld) = character
            .with(context, |memories| Ok((memories.list(scope)?, options::note_missing_rows(memories, scope)?)))?;
        if let Some(wanted) = &self.category {
            check_category(wanted, &items)?;
            items.retain(|item| matches!(&item.origin, Origin::Memory { category, .. } if category.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(wanted))));
        }
        let cut = items.len().saturating_sub(self.limit.unwrap_or(usize::MAX));
        if cut > 0 {
            context.note(format!("{} not shown", kit::text::count(cut, "older memory")));
        }
        Ok(Listed { items: items.split_off(cut), withheld })
    }
}

/// A category is any word, so one that no memory has and that is not a usual one is most likely mistyped.
fn check_category(wanted: &str, items: &[Item]) -> Result<()> {
    let mut known = BTreeSet::from(memory::EVERYDAY_CATEGORIES);
    for item in items {
        if let Origin::Memory { category: Some(category), .. } = &item.origin {
            known.insert(category);
        }
    }
    if known.iter().any(|category| category.eq_ignore_ascii_case(wanted)) {
        return Ok(());
    }
    Err(Kind::NotFound.error(format!("none of these memories has the category {wanted:?}")).candidates(known))
}

impl Report for Listed {
    fn view(&self) -> View {
        let empty = if self.withheld > 0 { "no memory can be shown to this caller" } else { "there are no memories" };
        view::table(&self.items).listing().or_say(empty).into()
    }
}

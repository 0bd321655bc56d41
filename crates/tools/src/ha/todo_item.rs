//! The arguments that name an item and its list.

use clap::Args;
use hass::{Facts, Target};
use kit::{Kind, Result};

// The arguments of `add` and `done`.
#[derive(Args)]
pub(super) struct ItemArguments {
    /// The item. If the house has several lists, put the list's name first
    #[arg(required = true, value_name = "[LIST] ITEM")]
    words: Vec<String>,
    /// The list, if the house has several
    #[arg(long)]
    pub list: Option<String>,
}

impl ItemArguments {
    /// The lists that are meant, and the item. The first of several words is a list only if one has just that name.
    pub fn read(&self, facts: &Facts) -> Result<(Vec<Target>, String)> {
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

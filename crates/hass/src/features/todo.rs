//! To-do lists.

use kit::{Kind, Result};
use language::names::{Pick, fold, pick, spelt_alike};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::request::{self, Params};
use crate::{Facts, Intent, Service, Target};

/// One item of a list.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    /// What it says.
    pub summary: String,
    /// `needs_action` or `completed`.
    pub status: String,
    /// When it is due.
    pub due: Option<String>,
    /// The list's own id for it.
    pub uid: Option<String>,
}

#[derive(Deserialize)]
struct Items {
    items: Vec<Item>,
}

impl Item {
    /// Whether it is still to be done.
    pub fn is_open(&self) -> bool {
        self.status != "completed"
    }
}

/// The items of a list.
pub fn items<'a>(facts: &'a Facts, list: &str) -> Result<&'a [Item]> {
    Ok(facts
        .response::<Items>(&Service::new("todo", "get_items"), list, json!({}))?
        .map_or(&[], |answer| &answer.items))
}

/// The open item that says `text`, in any case of letters.
pub fn open_item<'a>(facts: &'a Facts, list: &str, text: &str) -> Option<&'a Item> {
    // A list that cannot be read is left to fail when it is written to.
    items(facts, list).ok()?.iter().find(|item| item.is_open() && spelt_alike(&item.summary, text))
}

/// The request that adds an item.
pub fn add(facts: &Facts, list: Target, text: &str) -> Result<Intent> {
    let intent =
        request::call_on(facts, &Service::new("todo", "add_item"), vec![list], &Params::json(json!({"item": text})))?;
    Ok(Intent { via: Some(text.into()), ..intent })
}

/// The request that ticks off the open item that `text` names, on whichever of `lists` it is.
pub fn done(facts: &Facts, lists: Vec<Target>, text: &str) -> Result<Intent> {
    facts.services();
    let all: Vec<_> = lists.iter().map(|list| Ok((list, items(facts, &list.id)?))).collect::<Result<_>>()?;
    // Saying it twice must not tick off "Oat milk" after "Milk".
    let named = |item: &&Item| fold(&item.summary) == fold(text);
    let mut same = all.iter().flat_map(|(list, items)| items.iter().filter(named).map(move |item| (list, item)));
    if !same.clone().any(|(_, item)| item.is_open())
        && let Some((_, item)) = same.next()
    {
        return Err(Kind::NotFound.error(format!("{:?} is done already", item.summary)).hint("ha-ctl todo list"));
    }
    let open: Vec<_> = all
        .into_iter()
        .flat_map(|(list, items)| items.iter().filter(|item| item.is_open()).map(move |item| (list, item)))
        .collect();
    let refusal = |problem: &str, items: &[&(&Target, &Item)]| {
        let error = Kind::NotFound.error(format!("{text:?} {problem}")).hint("ha-ctl todo list");
        Err(error.candidates(items.iter().take(12).map(|(_, item)| &item.summary)))
    };
    let (list, item) = match pick(text, &open, |(_, item)| vec![&item.summary]) {
        Pick::One { item, .. } => item,
        // The same thing twice on one list: either will do.
        Pick::Several(all)
            if all.iter().all(|(list, item)| *list == all[0].0 && fold(&item.summary) == fold(&all[0].1.summary)) =>
        {
            all[0]
        }
        Pick::Several(all) => return refusal("fits several open items", &all),
        Pick::None => return refusal("is no open item", &open.iter().collect::<Vec<_>>()),
    };
    let data = json!({"item": item.uid.as_ref().unwrap_or(&item.summary), "status": "completed"});
    let intent =
        request::call_on(facts, &Service::new("todo", "update_item"), vec![(*list).clone()], &Params::json(data))?;
    Ok(Intent { via: Some(item.summary.clone()), ..intent })
}

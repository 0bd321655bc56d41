//! To-do lists. A list's state is the number of its open items.

use serde_json::{Value, json};

use super::call::ServiceCall;
use crate::error::{ApiError, Result};
use crate::json::{Fields, Map, object};
use crate::model::{Context, HomeState, Patch, ids};

/// Each service field, with the key of an item that it sets.
const EDITS: [(&str, &str); 5] = [
    ("rename", "summary"),
    ("status", "status"),
    ("description", "description"),
    ("due_date", "due"),
    ("due_datetime", "due"),
];

pub fn seed(home: &mut HomeState, id: &str, summaries: &[String]) {
    if !summaries.is_empty() {
        home.todo_lists.insert(id.to_owned(), summaries.iter().map(|text| new_item(text)).collect());
        recount(home, id, &Context::anonymous());
    }
}

pub(super) fn serve(home: &mut HomeState, id: &str, call: &ServiceCall) -> Result<Value> {
    let (items, data) = (home.todo_lists.entry(id.to_owned()).or_default(), &call.data);
    let name = data.text("item").unwrap_or_default();
    match &*call.service {
        "get_items" => {
            let wanted = data.texts("status");
            let is_wanted = |item: &&Map| wanted.is_empty() || wanted.iter().any(|s| item["status"] == *s);
            return Ok(json!({"items": items.iter().filter(is_wanted).collect::<Vec<_>>()}));
        }
        "add_item" => items.push(edited(new_item(name), data)),
        "update_item" => {
            let index = position(items, name)?;
            items[index] = edited(items[index].clone(), data);
        }
        "remove_item" => {
            let names = data.texts("item").into_iter();
            let gone = names.map(|name| Ok(items[position(items, name)?].clone()));
            let gone: Vec<_> = gone.collect::<Result<_>>()?;
            items.retain(|item| !gone.contains(item));
        }
        _ => items.retain(is_open),
    }
    recount(home, id, call.context());
    Ok(Value::Null)
}

fn new_item(summary: &str) -> Map {
    object(json!({"summary": summary, "uid": ids::fresh(), "status": "needs_action"}))
}

fn edited(mut item: Map, data: &Map) -> Map {
    item.extend(EDITS.iter().filter_map(|&(field, key)| Some((key.into(), data.field(field)?.clone()))));
    item
}

fn is_open(item: &Map) -> bool {
    item["status"] == "needs_action"
}

/// Finds an item by its uid or its summary.
fn position(items: &[Map], name: &str) -> Result<usize> {
    let found = items.iter().position(|item| item["uid"] == name || item["summary"] == name);
    found.ok_or_else(|| ApiError::Validation("item_not_found", format!("Unable to find to-do list item: {name}")))
}

fn recount(home: &mut HomeState, id: &str, context: &Context) {
    let open = home.todo_lists.get(id).into_iter().flatten().filter(|item| is_open(item)).count();
    home.update(id, Patch::state(open.to_string()), context);
}

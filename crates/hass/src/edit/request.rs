//! An edit as the request that the guard gets.

use std::sync::Arc;

use serde_json::{Map, json};

use super::changes::{Changes, digest};
use crate::model::call::Transport;
use crate::{Call, Intent, Service};

/// The request that makes `changes`. `undoes` is the run that they take back.
///
/// The log, the hooks and a grant see the summary and a hash, and never the documents, which may hold codes.
pub fn intent(changes: &Changes, undoes: Option<&str>) -> Intent {
    let name = match changes.edits.last() {
        _ if changes.is_undo => "undo",
        _ if changes.rename.is_some() => "rename",
        Some(edit) if edit.after.is_none() => "delete",
        _ => "save",
    };
    let data = [("summary".to_owned(), json!(changes.summary)), ("digest".to_owned(), json!(digest(json!(changes))))];
    let transport = Transport::Edit(Arc::new(changes.clone()));
    let call = Call { transport, ..Call::new(Service::new("edit", name), Map::from_iter(data)) };
    Intent { undoes: undoes.map(str::to_owned), ..call.into() }
}

//! Workflows, and finding one by its name or id.

use kit::{Kind, Result};
use language::names::{Pick, closest, pick, prefer};
use net::escape;
use serde::Deserialize;
use serde_json::Value;

use super::N8n;
use crate::MOST_ROWS;

/// A workflow.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Workflow {
    /// Its id.
    pub id: String,
    /// Its name, which another may have too.
    pub name: String,
    /// Whether it is published, which n8n 1 calls active.
    pub active: bool,
    /// Whether it has been put away.
    #[serde(default)]
    pub is_archived: bool,
    #[serde(default)]
    pub(super) settings: Value,
    /// The draft; in n8n 1, the only version.
    #[serde(default)]
    nodes: Vec<WorkflowNode>,
    active_version: Option<Version>,
}

#[derive(Debug, Deserialize)]
struct Version {
    nodes: Vec<WorkflowNode>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorkflowNode {
    pub name: String,
    r#type: String,
    #[serde(default)]
    disabled: bool,
    pub webhook_id: Option<String>,
    #[serde(default)]
    pub parameters: Parameters,
}

/// The parameters of a webhook. One at its default is left out, and other nodes use the same names for other things.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Parameters {
    pub path: Value,
    pub http_method: Value,
    pub multiple_methods: Value,
    pub authentication: Value,
    pub response_mode: Value,
    pub options: Value,
}

impl Workflow {
    /// The nodes of one type that would run: the published ones, if there are any.
    pub(super) fn nodes_of(&self, kind: &str) -> Vec<&WorkflowNode> {
        let nodes = self.active_version.as_ref().map_or(&self.nodes, |version| &version.nodes);
        nodes
            .iter()
            .filter(|node| !node.disabled && node.r#type.strip_prefix("n8n-nodes-base.") == Some(kind))
            .collect()
    }
}

impl N8n {
    /// Every workflow, by name, with the archived ones.
    pub fn workflows(&self) -> Result<Vec<Workflow>> {
        let mut all: Vec<Workflow> = self.pages("/workflows?excludePinnedData=true&", "workflow:list", MOST_ROWS)?.rows;
        all.sort_by_cached_key(|workflow| workflow.name.to_lowercase());
        Ok(all)
    }

    /// The workflow with this id, if it still exists.
    pub fn workflow(&self, id: &str) -> Result<Option<Workflow>> {
        let reply = self.get(&format!("/workflows/{}?excludePinnedData=true", escape(id)), "workflow:read")?;
        reply.map(|reply| self.decode(&reply)).transpose()
    }
}

/// The workflow that has `text` as its id, or that it clearly names.
pub fn find<'a>(text: &str, all: &'a [Workflow]) -> Result<&'a Workflow> {
    if let Some(workflow) = all.iter().find(|workflow| workflow.id == text.trim()) {
        return Ok(workflow);
    }
    let by_name = |text| pick(text, all, |workflow| vec![&workflow.name]);
    let text = if matches!(by_name(text), Pick::None) { text.trim().trim_end_matches(" workflow") } else { text };
    let mut fits = match by_name(text) {
        Pick::One { item, .. } => vec![item],
        Pick::Several(several) => several,
        Pick::None => Vec::new(),
    };
    prefer(&mut fits, |workflow| !workflow.is_archived);
    prefer(&mut fits, |workflow| workflow.active);
    let error = match fits[..] {
        [workflow] => return crate::choice::require_enough(text, &workflow.name).map(|()| workflow),
        [] => Kind::NotFound
            .error(format!("there is no workflow {text:?}"))
            .candidates(closest(text, all.iter().map(|workflow| &*workflow.name))),
        _ => {
            let has_twin = |one: &Workflow| fits.iter().filter(|other| other.name == one.name).count() > 1;
            let typed = fits.iter().map(|workflow| if has_twin(workflow) { &workflow.id } else { &workflow.name });
            Kind::NotFound.error(format!("{text:?} fits several workflows")).candidates(typed)
        }
    };
    Err(error.hint("workflow-ctl list"))
}

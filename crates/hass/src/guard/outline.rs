//! The guard's reading of a script or automation, for the code that checks, explains and searches them.

use serde_json::{Map, Value};

use super::config::steps::{self, Step};
use super::config::variables::{Inputs, Variables};
use crate::{Facts, Service};

pub use super::config::{each, is_template, texts};

/// A step that calls a service.
pub struct ServiceStep<'a> {
    /// The step as it is written.
    pub written: &'a Value,
    /// The service; `None` if a template decides it.
    pub service: Option<Service>,
    /// The entities that it is aimed at, as far as they are known.
    pub entities: Vec<String>,
    /// Its fields, apart from the target; `None` if they are one template.
    pub data: Option<Map<String, Value>>,
    indirect: crate::model::target::TargetFields,
}

impl ServiceStep<'_> {
    /// The areas, floors, labels and devices of its target that the house does not have, each with its kind.
    pub fn missing_places<'f>(&self, facts: &'f Facts) -> Vec<(&'static str, &'f str)> {
        let Some(found) = facts.expand(&self.indirect) else { return Vec::new() };
        let kinds = ["area", "floor", "label", "device"];
        let missing = [&found.missing_areas, &found.missing_floors, &found.missing_labels, &found.missing_devices];
        kinds.into_iter().zip(missing).flat_map(|(kind, ids)| ids.iter().map(move |id| (kind, id.as_str()))).collect()
    }
}

/// Every call that a run of `config` could make.
pub fn service_steps(config: &Value) -> Vec<ServiceStep<'_>> {
    let inputs = Inputs::default();
    let mut found = Vec::new();
    for (step, written) in steps::of(config, &Variables::new(config, &inputs)) {
        if let Step::Call(call) = step {
            found.push(ServiceStep {
                written,
                service: Service::parse(call.action),
                entities: call.target.entities.clone(),
                data: (!call.data_is_open).then_some(call.data),
                indirect: call.target,
            });
        }
    }
    found
}

/// The enabled triggers of an automation, each with its id.
pub fn triggers(config: &Value) -> Vec<(String, &Value)> {
    super::config::triggers::of(each(config, &["triggers", "trigger"])).map(|it| (it.id(), it.config)).collect()
}

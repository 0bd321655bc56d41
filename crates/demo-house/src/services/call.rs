//! A service call, and what it passes on to the calls that it causes.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::error::Result;
use crate::json::Fields;
use crate::json::{Map, object};
use crate::model::{Context, SharedHome, User, ids};
use crate::model::{Entity, HomeState};

#[derive(Clone)]
pub struct ServiceCall {
    pub(super) domain: String,
    pub(super) service: String,
    /// Target and parameters, side by side.
    pub(super) data: Map,
    pub(super) origin: CallOrigin,
    pub(super) wants_response: bool,
}

/// What a call passes on to the calls that it causes.
#[derive(Clone)]
pub(super) struct CallOrigin {
    pub(super) context: Context,
    pub(super) is_admin: bool,
    pub(super) depth: u8,
}

impl CallOrigin {
    /// A call of `action`, which is `domain.service`.
    pub(super) fn call(&self, action: &str, data: Value) -> ServiceCall {
        ServiceCall {
            domain: ids::domain(action).to_owned(),
            service: ids::object_id(action).to_owned(),
            data: object(data),
            origin: Self { depth: self.depth + 1, ..self.clone() },
            wants_response: false,
        }
    }
}

impl ServiceCall {
    pub fn by_user(user: &User, domain: &str, service: &str, data: Map, wants_response: bool) -> Self {
        let (domain, service) = (domain.to_lowercase(), service.to_lowercase());
        let cause = object(json!({
            "context_user_id": user.id,
            "context_domain": domain,
            "context_service": service,
            "context_event_type": "call_service",
        }));
        let context = Context { user_id: Some(user.id.clone()), cause: Arc::new(cause), ..Context::anonymous() };
        let origin = CallOrigin { context, is_admin: user.is_admin, depth: 0 };
        Self { domain, service, data, origin, wants_response }
    }

    pub fn context(&self) -> &Context {
        &self.origin.context
    }

    pub(super) fn action(&self) -> String {
        format!("{}.{}", self.domain, self.service)
    }
}

/// Runs calls side by side. All of them finish, and the first failure is reported.
pub(super) async fn run_all(shared: &SharedHome, calls: Vec<ServiceCall>) -> Result<Value> {
    let outcomes = futures_util::future::join_all(calls.into_iter().map(|call| call.run(shared))).await;
    outcomes.into_iter().try_for_each(|outcome| outcome.map(drop)).map(|()| Value::Null)
}

/// An automation acts under a context of its own, and with no user's limits.
pub(super) fn automation_origin(home: &HomeState, id: &str, parent: &CallOrigin, trigger: Option<&str>) -> CallOrigin {
    let mut cause = object(json!({
        "context_event_type": "automation_triggered",
        "context_domain": "automation",
        "context_name": home.entities.get(id).map(Entity::name),
        "context_entity_id": id,
        "context_message": "triggered",
    }));
    if let Some(entity_id) = trigger {
        cause["context_message"] = json!(format!("triggered by state of {entity_id}"));
        cause.insert("context_source".into(), json!(format!("state of {entity_id}")));
    }
    cause.extend(parent.context.cause.pick(&["context_user_id"]));
    let parent_id = Some(parent.context.id.clone());
    let context = Context { parent_id, cause: Arc::new(cause), ..Context::anonymous() };
    CallOrigin { context, is_admin: true, depth: parent.depth }
}

//! Service calls: checked against the catalogue, then handed to the house or to each entity.

mod assist;
pub mod automation;
pub mod calendar;
pub mod catalogue;
mod entities;
mod household;
mod recurrence;
pub mod scene;
mod schema;
mod script;
mod steps;
mod template;
pub mod todo;
mod weather;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use crate::fault::{Fault, Result};
use crate::json::{Map, object};
use crate::model::{Context, Hub, User, ids};

/// Calls nested deeper than this come from a group or script that contains itself.
const DEPTH_LIMIT: u8 = 16;

#[derive(Clone)]
pub struct Call {
    domain: String,
    service: String,
    /// Target and parameters, side by side.
    data: Map,
    origin: Origin,
    wants_response: bool,
}

/// What a call passes on to the calls that it causes.
#[derive(Clone)]
struct Origin {
    context: Context,
    is_admin: bool,
    depth: u8,
}

impl Origin {
    /// A call of `action`, which is `domain.service`.
    fn call(&self, action: &str, data: Value) -> Call {
        Call {
            domain: ids::domain(action).to_owned(),
            service: ids::object_id(action).to_owned(),
            data: object(data),
            origin: Self { depth: self.depth + 1, ..self.clone() },
            wants_response: false,
        }
    }
}

impl Call {
    pub fn by_user(user: &User, domain: &str, service: &str, data: Map, wants_response: bool) -> Self {
        let (domain, service) = (domain.to_lowercase(), service.to_lowercase());
        let cause = object(json!({
            "context_user_id": user.id,
            "context_domain": domain,
            "context_service": service,
            "context_event_type": "call_service",
        }));
        let context = Context { user_id: Some(user.id.clone()), cause: Arc::new(cause), ..Context::anonymous() };
        let origin = Origin { context, is_admin: user.is_admin, depth: 0 };
        Self { domain, service, data, origin, wants_response }
    }

    pub fn context(&self) -> &Context {
        &self.origin.context
    }

    /// Carries the call out, and gives its response, if the service has one.
    /// Boxed, because groups, scenes and scripts make calls of their own.
    pub fn run(mut self, hub: &Hub) -> BoxFuture<'_, Result<Value>> {
        Box::pin(async move {
            if self.origin.depth > DEPTH_LIMIT {
                return Err(Fault::Other("home_assistant_error", "Recursion detected".into()));
            }
            let spec = catalogue::find(&hub.world(), &self.domain, &self.service)?;
            let event = json!({"domain": self.domain, "service": self.service, "service_data": self.data});
            schema::check(&spec, &mut self)?;
            hub.world().fire("call_service", || event.clone(), self.context());
            match (&*self.domain, &*self.service) {
                ("conversation", _) => assist::process(hub, &self).await,
                ("homeassistant", _) => household::forward(hub, &self).await,
                ("scene", "apply") => scene::apply(hub, &self.data["entities"], &self.origin).await,
                _ if spec.get("target").is_some() => entities::call_each(hub, &self, &spec).await,
                ("script", _) => script::call_by_name(hub, &self).await,
                _ => household::manage(&mut hub.world(), &self).map(|()| Value::Null),
            }
        })
    }

    fn action(&self) -> String {
        format!("{}.{}", self.domain, self.service)
    }
}

/// Runs calls side by side. All of them finish, and the first failure is reported.
async fn run_all(hub: &Hub, calls: Vec<Call>) -> Result<Value> {
    let outcomes = futures_util::future::join_all(calls.into_iter().map(|call| call.run(hub))).await;
    outcomes.into_iter().try_for_each(|outcome| outcome.map(drop)).map(|()| Value::Null)
}

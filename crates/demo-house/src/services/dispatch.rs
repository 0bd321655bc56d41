//! Handing a service call to the code that carries it out.

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::call::ServiceCall;
use super::{assist, catalogue, entities, household, scene, schema, script};
use crate::error::{ApiError, Result};
use crate::model::SharedHome;

/// Calls nested deeper than this come from a group or script that contains itself.
const DEPTH_LIMIT: u8 = 16;

impl ServiceCall {
    /// Carries the call out, and gives its response, if the service has one.
    /// Boxed, because groups, scenes and scripts make calls of their own.
    pub fn run(mut self, shared: &SharedHome) -> BoxFuture<'_, Result<Value>> {
        Box::pin(async move {
            if self.origin.depth > DEPTH_LIMIT {
                return Err(ApiError::Other("home_assistant_error", "Recursion detected".into()));
            }
            let spec = catalogue::find(&shared.lock(), &self.domain, &self.service)?;
            let event = json!({"domain": self.domain, "service": self.service, "service_data": self.data});
            schema::check(&spec, &mut self)?;
            shared.lock().fire("call_service", || event.clone(), self.context());
            match (&*self.domain, &*self.service) {
                ("conversation", _) => assist::process(shared, &self).await,
                ("homeassistant", _) => household::forward(shared, &self).await,
                ("scene", "apply") => scene::apply(shared, &self.data["entities"], &self.origin).await,
                _ if spec.get("target").is_some() => entities::call_each(shared, &self, &spec).await,
                ("script", _) => script::call_by_name(shared, &self).await,
                _ => household::manage(&mut shared.lock(), &self).map(|()| Value::Null),
            }
        })
    }
}

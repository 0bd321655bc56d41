//! What a long-lived process keeps between commands, such as the daemon's mirror of the house.

use std::any::Any;
use std::sync::Arc;

/// At most one value of each type. A command's own process has none.
#[derive(Clone, Default)]
pub struct Resources(Vec<Arc<dyn Any + Send + Sync>>);

impl Resources {
    /// The same resources and one more.
    #[must_use]
    pub fn with<T: Any + Send + Sync>(mut self, resource: Arc<T>) -> Self {
        self.0.push(resource);
        self
    }

    /// The resource of this type, if the process keeps one.
    pub fn get<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.0.iter().find_map(|resource| resource.clone().downcast().ok())
    }
}

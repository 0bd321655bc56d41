//! Whether the home lab's services are up. Each is asked in its own protocol, and all at once.

mod probes;
mod service;
mod service_list;
mod settings;

pub use service::{Health, HealthStatus, MonitoredService, failure};
pub use service_list::ServiceList;
pub(crate) use settings::MonitorSettings;

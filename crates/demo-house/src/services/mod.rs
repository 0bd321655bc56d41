//! Service calls: checked against the catalogue, then handed to the house or to each entity.

mod assist;
pub mod automation;
pub mod calendar;
mod call;
pub mod catalogue;
mod dispatch;
mod entities;
mod household;
pub mod scene;
mod schema;
mod script;
mod steps;
mod template;
pub mod todo;
mod weather;

pub use call::ServiceCall;

//! Planning to edit, create and delete entities' entries, devices, areas, floors, labels and helpers.

mod fields;
mod helpers;
mod lookup;
mod plan;

pub use fields::Assignment;
pub use lookup::{Subject, entity, not_in_registry};
pub use plan::{create, delete, edit};

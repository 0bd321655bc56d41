//! `homeai hooks`.

mod check;
mod disable;
mod enable;
mod info;
mod list;
mod shared;

pub use check::Check;
pub use disable::Disable;
pub use enable::Enable;
pub use info::Info;
pub use list::List;

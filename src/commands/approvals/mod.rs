//! `homeai approvals`: the requests that agents have made of the owner.

mod answer;
mod list;
mod show;
mod test;
mod view;

pub use answer::{Approve, Deny};
pub use list::List;
pub use show::Show;
pub use test::Test;

//! The commands of `homeai` that belong to no tool, apart from set-up and MCP.

pub mod approvals;
pub mod completions;
pub mod daemon;
pub mod hooks;
pub mod key;
pub mod policy;
pub mod turn;

//! What callers other than the owner may do: the policy, and MCP.

mod callers;
mod mcp;
mod policy;
mod scope;

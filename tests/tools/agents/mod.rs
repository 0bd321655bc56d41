//! What callers other than the owner may do: the policy, and MCP.

mod mcp;
mod policy;

//! The one binary behind every tool.

fn main() {}

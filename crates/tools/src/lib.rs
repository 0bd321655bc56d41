//! The command-line tools, one folder each.

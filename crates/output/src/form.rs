//! The forms that output can take.

use serde::{Deserialize, Serialize};

/// Who or what reads the output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// A person at a terminal.
    Terminal {
        /// Whether colours are welcome.
        colour: bool,
        /// How many columns it has, if it tells.
        width: Option<u16>,
    },
    /// A script: tab-separated rows without a header.
    Pipe,
    /// A listener: each row as a phrase, in the friendlier wording of a terminal.
    Words,
    /// A program that asked for `--json`.
    Json,
}

/// Output that is ready to be written.
#[derive(Debug, Default, PartialEq)]
pub struct Rendered {
    /// The data, for stdout.
    pub text: String,
    /// What has to be said about it, for stderr: that there is none, or that some is missing.
    pub notes: Vec<String>,
}

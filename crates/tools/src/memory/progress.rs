//! Progress on stderr, for a person who is watching.

use indicatif::{ProgressBar, ProgressStyle};

use command::Context;

/// A bar that appears with its first step and goes when it is dropped. `count` is indicatif's template for its numbers.
pub(super) fn bar(context: &Context, title: &'static str, count: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{prefix}} {{wide_bar}} {count}, {{eta}} left"));
    context.console.progress_bar().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())).with_prefix(title)
}

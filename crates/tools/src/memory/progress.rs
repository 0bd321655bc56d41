//! Progress on stderr, for a person who is watching.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use command::Context;

/// A bar that appears with its first step and goes when it is dropped. `count` is indicatif's template for its numbers.
pub(super) fn bar(context: &Context, title: &'static str, count: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{prefix}} {{wide_bar}} {count}, {{eta}} left"));
    match style {
        Ok(style) if context.console.is_watched() => {
            ProgressBar::no_length().with_style(style).with_prefix(title).with_finish(ProgressFinish::AndClear)
        }
        _ => ProgressBar::hidden(),
    }
}

//! One value in a table, and its colour.

use comfy_table::{Attribute, Color};
use kit::text::printable;

use crate::form::Form;

/// What a piece of text means to the reader, which decides its colour.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    /// Nothing special.
    #[default]
    Plain,
    /// On, done, healthy.
    Good,
    /// Worth a look.
    Warning,
    /// Failed.
    Bad,
    /// Of little interest.
    Quiet,
}

impl Tone {
    /// `text` in this tone's colour, if the form has colours.
    pub fn paint(self, text: &str, form: Form) -> String {
        let code = match self {
            Self::Plain => 0,
            Self::Good => 32,
            Self::Warning => 33,
            Self::Bad => 31,
            Self::Quiet => 2,
        };
        if matches!(form, Form::Terminal { colour: true, .. }) {
            format!("\x1b[{code}m{text}\x1b[0m")
        } else {
            text.to_owned()
        }
    }
}

/// A cell, borrowed from its table.
#[derive(Clone, Copy)]
pub(super) struct CellRef<'a> {
    pub text: &'a str,
    pub shown: &'a str,
    pub tone: Tone,
}

impl CellRef<'_> {
    /// Whether it is a single word, or a short wording of one, as a time is of its timestamp.
    pub fn is_one_value(&self) -> bool {
        const SHORT: usize = 32;
        !self.shown.contains(' ') || !self.text.contains(' ') && self.shown.len() <= SHORT
    }

    pub(super) fn styled(&self) -> comfy_table::Cell {
        let cell = comfy_table::Cell::new(printable(self.shown));
        match self.tone {
            Tone::Plain => cell,
            Tone::Good => cell.fg(Color::DarkGreen),
            Tone::Warning => cell.fg(Color::DarkYellow),
            Tone::Bad => cell.fg(Color::DarkRed),
            Tone::Quiet => cell.add_attribute(Attribute::Dim),
        }
    }
}

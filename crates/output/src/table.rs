//! Tables: aligned and coloured on a terminal, tab-separated in a pipe.

use comfy_table::{Attribute, ColumnConstraint, ContentArrangement, presets};

use super::cell::{CellRef, Tone};
use super::form::{Form, Rendered};
use super::narrow;
use kit::text::{count, printable};

/// One value in a table.
#[derive(Debug, Clone, Default)]
pub struct Cell {
    text: String,
    for_people: Option<String>,
    tone: Tone,
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Cell {
    /// Colours the cell on a terminal.
    #[must_use]
    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    /// Gives a friendlier text for a terminal, such as a value with its unit. A pipe keeps the exact one.
    #[must_use]
    pub fn for_people(self, text: impl Into<String>) -> Self {
        Self { for_people: Some(text.into()), ..self }
    }
}

/// The cells of a table, row after row. Their texts share one buffer, as a listing has tens of thousands.
#[derive(Debug, Clone, Default)]
struct Cells {
    texts: String,
    /// For each cell, where its text ends, where the wording for people behind it does if it has one, and its tone.
    marks: Vec<(usize, Option<usize>, Tone)>,
}

impl FromIterator<Cell> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut texts = String::new();
        let mut append = |text: String| {
            texts += &text;
            texts.len()
        };
        let marks = cells.into_iter().map(|cell| (append(cell.text), cell.for_people.map(&mut append), cell.tone));
        Self { marks: marks.collect(), texts }
    }
}

impl Cells {
    fn iter(&self) -> impl Iterator<Item = CellRef<'_>> {
        self.marks.iter().scan(0, |start, &(middle, end, tone)| {
            let text = &self.texts[std::mem::replace(start, end.unwrap_or(middle))..middle];
            Some(CellRef { text, shown: end.map_or(text, |end| &self.texts[middle..end]), tone })
        })
    }
}

/// Rows under a header.
#[derive(Debug, Clone, Default)]
pub struct Table {
    header: Vec<&'static str>,
    width: usize,
    cells: Cells,
    listing: bool,
    when_empty: Option<String>,
}

impl Table {
    /// A table. On a terminal, a column that is empty in every row is left out.
    pub fn new<const N: usize>(header: [&'static str; N], rows: impl IntoIterator<Item = [Cell; N]>) -> Self {
        Self { header: header.into(), width: N, cells: rows.into_iter().flatten().collect(), ..Self::default() }
    }

    /// Names beside their values, without a header.
    pub fn fields(fields: impl IntoIterator<Item = (impl Into<String>, impl Into<Cell>)>) -> Self {
        let rows = fields.into_iter().map(|(name, value)| [Cell::from(name).tone(Tone::Quiet), value.into()]);
        Self { width: 2, cells: rows.flatten().collect(), ..Self::default() }
    }

    /// Marks a table that can grow long, and may be cut for a reader that pays per token.
    #[must_use]
    pub fn listing(self) -> Self {
        Self { listing: true, ..self }
    }

    /// What to say, on stderr, if there are no rows.
    #[must_use]
    pub fn or_say(self, note: impl Into<String>) -> Self {
        Self { when_empty: Some(note.into()), ..self }
    }

    pub(super) fn render(mut self, form: Form, row_limit: Option<usize>, out: &mut Rendered) {
        let rows = self.cells.marks.len().checked_div(self.width).unwrap_or(0);
        if let Some(limit) = row_limit.filter(|limit| self.listing && rows > *limit) {
            let missing = count(rows - limit, "more row");
            out.notes.push(format!("{missing} not shown; narrow the request, or add --json for all"));
            self.cells.marks.truncate(limit * self.width);
        }
        match form {
            _ if self.cells.marks.is_empty() => out.notes.extend(self.when_empty),
            Form::Terminal { colour, width } => out.text += &self.aligned(colour, width),
            Form::Words => {
                for row in self.cells.iter().collect::<Vec<_>>().chunks(self.width) {
                    let parts = row.iter().filter(|cell| !cell.shown.is_empty()).map(|cell| printable(cell.shown));
                    out.text += &(parts.collect::<Vec<_>>().join(", ") + "\n");
                }
            }
            Form::Pipe | Form::Json => {
                for (cell, column) in self.cells.iter().zip((1..=self.width).cycle()) {
                    out.text += &printable(cell.text);
                    out.text.push(if column < self.width { '\t' } else { '\n' });
                }
            }
        }
    }

    pub(super) fn aligned(&self, colour: bool, width: Option<u16>) -> String {
        let cells: Vec<_> = self.cells.iter().collect();
        let rows = || cells.chunks(self.width);
        let used = |column: &usize| rows().any(|row| !row[*column].shown.is_empty());
        let columns: Vec<usize> = (0..self.width).filter(used).collect();
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic).style_text_only();
        let grid: Vec<Vec<_>> = rows().map(|row| columns.iter().map(|n| row[*n]).collect()).collect();
        let titles: Vec<_> = columns.iter().filter_map(|n| Some(self.header.get(*n)?.to_uppercase())).collect();
        if let Some(folded) = width.and_then(|width| narrow::fold(&titles, &grid, width.into(), colour)) {
            return folded;
        }
        if colour {
            table.enforce_styling();
        } else {
            table.force_no_tty();
        }
        table.set_width(width.unwrap_or(u16::MAX));
        if !self.header.is_empty() {
            let title =
                |n: &usize| comfy_table::Cell::new(self.header[*n].to_uppercase()).add_attribute(Attribute::Bold);
            table.set_header(columns.iter().map(title));
        }
        table.add_rows(rows().map(|row| columns.iter().map(|n| row[*n].styled())));
        for (column, n) in table.column_iter_mut().zip(&columns) {
            column.set_padding((0, if Some(n) == columns.last() { 0 } else { 2 }));
            // Ids, numbers and times are copied and compared, so only prose is wrapped.
            if rows().all(|row| row[*n].is_one_value()) {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
        table.trim_fmt() + "\n"
    }
}

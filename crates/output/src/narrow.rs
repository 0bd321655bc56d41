//! A table on a terminal that is too narrow for its columns.

use unicode_width::UnicodeWidthStr;

use super::cell::{CellRef, Tone};
use super::form::Form;
use kit::text::printable;

/// Prose that is wrapped any narrower cannot be read.
const NARROWEST_PROSE: usize = 20;
const GAP: usize = 2;
const INDENT: usize = 4;

/// The columns that fit, with the rest of each row below them; `None` if wrapping prose in its column is enough.
pub(super) fn fold(titles: &[String], rows: &[Vec<CellRef>], width: usize, colour: bool) -> Option<String> {
    let widest = |n: usize| rows.iter().map(|row| row[n].shown.width()).chain(titles.get(n).map(|it| it.width())).max();
    let widths: Vec<_> = (0..rows.first()?.len()).map(widest).collect::<Option<_>>()?;
    let is_prose = |n: usize| !rows.iter().all(|row| row[n].is_one_value());
    let least = widths.iter().enumerate().map(|(n, full)| if is_prose(n) { NARROWEST_PROSE.min(*full) } else { *full });
    if least.map(|least| least + GAP).sum::<usize>() <= width + GAP {
        return None;
    }
    let beside =
        (1..widths.len()).rfind(|n| widths[..*n].iter().map(|it| it + GAP).sum::<usize>() <= width).unwrap_or(1);
    let lay_out = |cells: Vec<(&str, Tone)>| {
        let paint = |text: &str, tone: Tone| tone.paint(&printable(text), Form::Terminal { colour, width: None });
        let padded =
            |((text, tone), full): (&(&str, Tone), &usize)| paint(text, *tone) + &" ".repeat(full + GAP - text.width());
        let mut text = cells[..beside].iter().zip(&widths).map(padded).collect::<String>().trim_end().to_owned();
        let mut column = width;
        for (cell, tone) in &cells[beside..] {
            for (n, word) in cell.split_whitespace().enumerate() {
                // A cell that could stand on one line begins a new one rather than be broken.
                let (gap, needed) = if n == 0 { (GAP, cell.width()) } else { (1, word.width()) };
                let is_new_line = column + gap + needed > width;
                text += &if is_new_line { format!("\n{:INDENT$}", "") } else { " ".repeat(gap) };
                column = if is_new_line { INDENT } else { column + gap } + word.width();
                text += &paint(word, *tone);
            }
        }
        text + "\n"
    };
    let head = (!titles.is_empty()).then(|| titles.iter().map(|title| (title.as_str(), Tone::Quiet)).collect());
    let body = rows.iter().map(|row| row.iter().map(|cell| (cell.shown, cell.tone)).collect());
    Some(head.into_iter().chain(body).map(lay_out).collect())
}

#[cfg(test)]
mod tests {
    use crate::{Cell, Table};

    #[test]
    fn what_does_not_fit_beside_a_row_goes_below_it() {
        let rows = [
            ["sensor.a_very_long_name_of_a_sensor", "12", "A very long name of a sensor, with even more"],
            ["sensor.b", "on", ""],
        ];
        let table = Table::new(["Entity", "State", "Name"], rows.map(|row| row.map(Cell::from)));
        let folded = "ENTITY                               STATE\n    NAME\nsensor.a_very_long_name_of_a_sensor  12\n    \
                      A very long name of a sensor, with even\n    more\nsensor.b                             on\n";
        assert_eq!(table.aligned(false, Some(45)), folded);
        assert_eq!(table.aligned(false, Some(70)).lines().count(), 4);
    }
}

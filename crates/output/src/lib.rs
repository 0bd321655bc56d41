//! A command's value in its three forms: a table for a terminal, plain rows for a pipe, and JSON.
//!
//! Everything here returns text; only the binary writes it anywhere.

mod cell;
mod form;
mod narrow;
mod table;
mod wrap;

pub use cell::Tone;
pub use form::{Form, Rendered};
use serde::Serialize;
pub use table::{Cell, Table};

use kit::text::{is_unsafe, printable};
use kit::{Error, Kind, Result};

/// The value of a command. Its serialised form is what `--json` prints.
pub trait Report: Serialize {
    /// The value for a terminal or a pipe.
    fn view(&self) -> View;

    /// The phrases for a listener, where the view's rows are not fit to be spoken.
    fn spoken(&self) -> Option<Vec<String>> {
        None
    }

    /// The error to end with after showing the value, when the work was done only in part.
    fn failure(&self) -> Option<Error> {
        None
    }
}

/// How a value looks when JSON was not asked for.
#[derive(Debug, Clone)]
pub enum View {
    /// Rows and columns.
    Table(Table),
    /// Lines of text.
    Text(String),
    /// The value's JSON after all.
    Json,
    /// Several views, one under the other.
    Stack(Vec<View>),
    /// One view on a terminal and another in a pipe.
    Either {
        /// For a terminal.
        for_people: Box<View>,
        /// For a pipe.
        for_scripts: Box<View>,
    },
}

impl From<Table> for View {
    fn from(table: Table) -> Self {
        Self::Table(table)
    }
}

/// A [`Report`] of any type.
pub trait AnyReport {
    /// The value as JSON text, indented or on one line.
    fn json(&self, indented: bool) -> Result<String>;
    /// See [`Report::view`].
    fn view(&self) -> View;
    /// See [`Report::spoken`].
    fn spoken(&self) -> Option<Vec<String>>;
    /// See [`Report::failure`].
    fn failure(&self) -> Option<Error>;
}

impl<R: Report> AnyReport for R {
    fn json(&self, indented: bool) -> Result<String> {
        json(self, indented)
    }

    fn view(&self) -> View {
        Report::view(self)
    }

    fn spoken(&self) -> Option<Vec<String>> {
        Report::spoken(self)
    }

    fn failure(&self) -> Option<Error> {
        Report::failure(self)
    }
}

/// Renders a value. Under a `row_limit`, tables marked [`Table::listing`] are cut, with a note.
pub fn render(report: &dyn AnyReport, form: Form, row_limit: Option<usize>) -> Result<Rendered> {
    let mut out = Rendered::default();
    let mut views = vec![match form {
        Form::Json => View::Json,
        Form::Words => report.spoken().map_or_else(|| report.view(), |phrases| View::Text(phrases.join("\n"))),
        _ => report.view(),
    }];
    while let Some(view) = views.pop() {
        match view {
            View::Table(table) => table.render(form, row_limit, &mut out),
            View::Text(text) => out.text.extend(text.lines().map(|line| printable(line) + "\n")),
            View::Json => {
                let mut json = report.json(matches!(form, Form::Terminal { .. }))? + "\n";
                json.insert_str(0, &out.text);
                out.text = json;
            }
            View::Either { for_people, for_scripts } => {
                views.push(*if form == Form::Pipe { for_scripts } else { for_people })
            }
            View::Stack(parts) => views.extend(parts.into_iter().rev()),
        }
    }
    Ok(out)
}

/// Renders remarks, and the error if there is one, for stderr. With an error, the JSON form is one value.
pub fn render_remarks(notes: &[String], error: Option<&Error>, form: Form) -> String {
    if let (Some(error), Form::Json) = (error, form) {
        let mut value = serde_json::json!({ "error": error });
        if !notes.is_empty() {
            value["notes"] = notes.into();
        }
        return json(&value, false).unwrap_or_default() + "\n";
    }
    let width = if let Form::Terminal { width: Some(width), .. } = form { width.into() } else { usize::MAX };
    let line = |label: &str, tone: Tone, text: &str| {
        let wrapped =
            |(n, line)| wrap::lines(&printable(line), if n == 0 { label.len() + 1 } else { wrap::INDENT }, width);
        let lines: Vec<_> = text.lines().enumerate().flat_map(wrapped).collect();
        format!("{} {}\n", tone.paint(label, form), lines.join("\n  "))
    };
    let mut text: String = notes.iter().map(|note| line("note:", Tone::Warning, note)).collect();
    if let Some(error) = error {
        text += &line("error:", Tone::Bad, &error.message);
        if error.candidates.iter().any(|candidate| !error.message.contains(&format!("{candidate} "))) {
            text += &line("did you mean:", Tone::Quiet, &error.candidates.join(", "));
        }
        text.extend(error.hint.iter().map(|hint| line("hint:", Tone::Quiet, hint)));
    }
    text
}

/// A value as JSON in which no character can act on a terminal.
pub fn json(value: &(impl Serialize + ?Sized), indented: bool) -> Result<String> {
    // Going through a `Value` indents embedded raw JSON too.
    let text = if indented {
        serde_json::to_value(value).map(|value| format!("{value:#}"))
    } else {
        serde_json::to_string(value)
    };
    let text = text.map_err(|error| Kind::Failed.error(format!("cannot write JSON: {error}")))?;
    // Serde escapes everything below the space; the rest can only stand inside a string.
    let starts = text.bytes().enumerate().filter(|(_, byte)| matches!(byte, 0x7f | 0xc2 | 0xe2));
    let (mut safe, mut done) = (String::new(), 0);
    for (at, c) in starts.filter_map(|(at, _)| Some((at, text[at..].chars().next().filter(|c| is_unsafe(*c))?))) {
        safe += &text[done..at];
        safe += &format!("\\u{:04x}", u32::from(c));
        done = at + c.len_utf8();
    }
    Ok(if done == 0 { text } else { safe + &text[done..] })
}

/// The name that an enum's variant has in JSON.
pub fn word(variant: impl Serialize) -> String {
    json(&variant, false).unwrap_or_default().trim_matches('"').to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[derive(Serialize)]
    struct Names(Vec<String>);

    impl Report for Names {
        fn view(&self) -> View {
            let rows = self.0.iter().map(|name| [Cell::from(name), Cell::from("on").tone(Tone::Good)]);
            Table::new(["Name", "State"], rows).listing().or_say("no names").into()
        }
    }

    fn shown(names: &[&str], form: Form, limit: Option<usize>) -> Rendered {
        render(&Names(names.iter().map(|name| name.to_string()).collect()), form, limit).unwrap()
    }

    #[test]
    fn three_forms() {
        assert_eq!(shown(&["a b", "c"], Form::Pipe, None).text, "a b\ton\nc\ton\n");
        assert_eq!(shown(&["a b"], Form::Json, None).text, "[\"a b\"]\n");
        assert_eq!(
            shown(&["a b"], Form::Terminal { colour: false, width: None }, None).text,
            "NAME  STATE\na b   on\n"
        );
        assert!(shown(&["a b"], Form::Terminal { colour: true, width: None }, None).text.contains('\u{1b}'));
    }

    #[test]
    fn what_is_cut_or_absent_is_said() {
        let cut = shown(&["a", "b", "c"], Form::Pipe, Some(1));
        assert_eq!(cut.text, "a\ton\n");
        assert!(cut.notes[0].starts_with("2 more rows"));
        assert_eq!(shown(&["a", "b"], Form::Json, Some(1)).text, "[\"a\",\"b\"]\n");
        assert_eq!(shown(&[], Form::Pipe, None), Rendered { text: String::new(), notes: vec!["no names".into()] });
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn text_stays_text(name in "[\\x00-\\xa0\u{202e}é]{0,20}") {
            let row = shown(&[&name], Form::Pipe, None).text;
            prop_assert_eq!(row.chars().filter(|c| is_unsafe(*c)).collect::<String>(), "\t\n");
            let json = shown(&[&name], Form::Json, None).text;
            prop_assert!(!json.trim_end().chars().any(is_unsafe));
            prop_assert_eq!(serde_json::from_str::<Vec<String>>(&json).unwrap(), [name]);
        }
    }
}

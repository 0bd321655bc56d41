//! Turning Markdown into text for a speech engine.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// The words of a Markdown text without its marks, for a speech engine. Each heading, paragraph, list item and table row
/// gets a line of its own. A link is read as its label.
pub fn spoken(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut words = String::new();
    // The number of the next item in each open list, or `None` for a list with bullets.
    let mut lists: Vec<Option<u64>> = Vec::new();
    for (event, source) in Parser::new_ext(markdown, options).into_offset_iter() {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) => words.push_str(&text),
            Event::InlineHtml(tag) if tag.starts_with("<br") => words.push(' '),
            // A placeholder such as `<name>` parses as HTML, so opening tags keep their word.
            Event::InlineHtml(tag) if !tag.starts_with("</") && !is_closed(&tag, &markdown[source.end..]) => {
                words.push_str(tag.trim_matches(['<', '>']));
            }
            Event::Start(Tag::List(first)) => {
                lists.push(first);
                words.push('\n');
            }
            Event::End(TagEnd::List(_)) => _ = lists.pop(),
            // The number may be the whole answer, as in "21. That is the usual setting."
            Event::Start(Tag::Item) => {
                if let Some(Some(number)) = lists.last_mut() {
                    words.push_str(&format!("{number}. "));
                    *number += 1;
                }
            }
            // The stars in `2*3*4` parse as emphasis, but they are arithmetic.
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if markdown[..source.start].ends_with(|c: char| c.is_ascii_digit()) =>
            {
                words.push('*');
            }
            Event::End(TagEnd::TableCell) => words.push_str(", "),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                words.truncate(words.trim_end_matches([',', ' ']).len());
                words.push('\n');
            }
            Event::SoftBreak
            | Event::HardBreak
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::CodeBlock) => words.push('\n'),
            _ => {}
        }
    }
    let lines: Vec<_> = words.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.join("\n")
}

/// Whether the HTML element that `tag` opens is closed in `rest`.
fn is_closed(tag: &str, rest: &str) -> bool {
    let name = tag.trim_start_matches('<').split([' ', '>']).next().unwrap_or_default();
    rest.contains(&format!("</{name}>"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_spoken_without_its_marks() {
        for (markdown, words) in [
            (
                "## This week\n- The bins go out on **Monday**\n  * and _glass_",
                "This week\nThe bins go out on Monday\nand glass",
            ),
            ("> See [the menu](https://a.example) or `light.bed_lamp`\n\n---", "See the menu or light.bed_lamp"),
            ("| Room | Heat |\n|---|---|\n| Hall | 21 |", "Room, Heat\nHall, 21"),
            ("- [x] <b>Milk</b>\n\n```sh\nha-ctl on\n```", "Milk\nha-ctl on"),
            ("Call <name> today", "Call name today"),
        ] {
            assert_eq!(spoken(markdown), words);
        }
    }

    #[test]
    fn plain_text_is_spoken_as_it_is() {
        for text in [
            "-5 degrees & falling, 3 < 4",
            "2*3*4 is 24, as is 4 * 6",
            "21. That is usual.",
            "42.",
            "#1 is bed_lamp_2\nBye",
        ] {
            assert_eq!(spoken(text), text);
        }
    }
}

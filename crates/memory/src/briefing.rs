//! The block of memory that an agent is given for one turn.

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeZone};
use kit::Result;
use serde::Serialize;

use crate::{Item, MemoryStore, Note, Origin, note, passages};

const MOST_HITS: usize = 10;
/// The notes that every turn gets, with their titles.
const ALWAYS_INCLUDED: [(Note, &str); 3] =
    [(Note::Soul, "Who you are"), (Note::User, "About the user"), (Note::Memory, "Long-term notes")];
const RECALLED: &str = "Memories that may bear on this";

/// What an agent should know for a turn.
#[derive(Debug, Serialize)]
pub struct Briefing {
    /// Markdown, with each recalled memory on one line; empty if there is nothing to know.
    pub context: String,
    /// How many memories and passages did not fit.
    pub left_out: usize,
}

impl MemoryStore {
    /// The standing notes and what `request` brings to mind, in at most `budget` characters. Dates are those
    /// in `zone`.
    pub fn brief(&mut self, request: &str, budget: usize, zone: &impl TimeZone) -> Result<Briefing> {
        let hits = self.search(request, None, MOST_HITS)?;
        let mut sections = Vec::new();
        for (note, title) in ALWAYS_INCLUDED {
            let page = self.workspace().read(Ok(note))?;
            let mut items = passages::split(&page.file, &page.content);
            items.retain(|item| self.audience.may_see(item));
            // A reader elsewhere gets only the passages that were checked.
            let whole = (self.audience.is_local() && !items.is_empty()).then(|| nested(&page.content));
            sections.push(Section {
                title,
                whole,
                lines: items.iter().map(|item| Line::new(item, None)).collect(),
                ..Section::default()
            });
        }
        let (mut recalled, mut places) = (Section { title: RECALLED, ..Section::default() }, Vec::new());
        let hits: Vec<_> = hits.into_iter().map(|hit| hit.item).collect();
        for item in &hits {
            let plain = Line::new(item, None).text;
            let place_in = |(at, section): (usize, &Section)| {
                Some((at, section.lines.iter().position(|line| line.text == plain)?))
            };
            places.push(sections.iter().enumerate().find_map(place_in).unwrap_or_else(|| {
                recalled.lines.push(Line::new(item, date(item, &hits, zone).filter(|_| self.audience.is_local())));
                (ALWAYS_INCLUDED.len(), recalled.lines.len() - 1)
            }));
        }
        sections.push(recalled);

        // Room goes to the best hit, to whole notes, to the other hits up to half of what is left, and then to the rest.
        let mut room = budget;
        places.iter().take(1).for_each(|&(at, line)| sections[at].take(line, 0, &mut room));
        sections.iter_mut().for_each(|section| section.take_whole(&mut room));
        let spare = room / 2;
        places.iter().for_each(|&(at, line)| sections[at].take(line, spare, &mut room));
        for section in &mut sections {
            (0..section.lines.len()).for_each(|line| section.take(line, 0, &mut room));
        }
        let left_out = sections.iter().flat_map(|section| &section.lines).filter(|line| !line.is_taken).count();
        let context: String = sections.iter().filter(|section| section.length > 0).map(Section::text).collect();
        Ok(Briefing { context: context.trim().into(), left_out })
    }
}

/// The day of a log's line or a memory. Memories that share their day with another hit get their time as well.
fn date(item: &Item, hits: &[Item], zone: &impl TimeZone) -> Option<String> {
    let own = day(item, zone)?;
    let is_shared = hits.iter().filter(|hit| day(hit, zone) == Some(own)).count() > 1;
    match stored_at(item, zone) {
        Some(time) if is_shared => Some(time.format("%F %T").to_string()),
        _ => Some(own.to_string()),
    }
}

fn day(item: &Item, zone: &impl TimeZone) -> Option<NaiveDate> {
    match &item.origin {
        Origin::Note { file, .. } => note::day_of(file),
        Origin::Memory { created_at, .. } => match stored_at(item, zone) {
            Some(time) => Some(time.date()),
            None => created_at.as_deref()?.get(.."2027-03-18".len())?.parse().ok(),
        },
    }
}

/// What the clocks in `zone` showed when a memory was stored. Another program's time with no offset is taken as it is.
fn stored_at(item: &Item, zone: &impl TimeZone) -> Option<NaiveDateTime> {
    let Origin::Memory { created_at: Some(stamp), .. } = &item.origin else { return None };
    match DateTime::parse_from_rfc3339(stamp) {
        Ok(time) => Some(time.with_timezone(zone).naive_local()),
        Err(_) => stamp.parse().ok(),
    }
}

/// A note as it was written, with its headings moved below the level of the block's titles.
fn nested(note: &str) -> String {
    let mut is_code = false;
    let nest = |line: &str| {
        let text = line.trim_start();
        is_code ^= passages::is_fence(text);
        let lead = if !is_code && passages::title_of(text).is_some() { "##" } else { &line[..line.len() - text.len()] };
        format!("{}{}\n", lead.replace(|c| !matches!(c, '#' | '\t'), " "), kit::text::printable(text))
    };
    note.trim().lines().map(nest).collect()
}

struct Line {
    text: String,
    is_taken: bool,
}

impl Line {
    /// An item becomes one line, so that it cannot pose as a title.
    fn new(item: &Item, date: Option<String>) -> Self {
        let text = format!("- {}{}", date.map(|date| format!("[{date}] ")).unwrap_or_default(), item.text());
        Self { text: format!("{}\n", kit::text::printable(&text)), is_taken: false }
    }
}

#[derive(Default)]
struct Section {
    title: &'static str,
    lines: Vec<Line>,
    /// What is printed in place of the lines, if it fits.
    whole: Option<String>,
    /// How many characters it takes up so far.
    length: usize,
}

impl Section {
    fn heading(&self) -> String {
        format!("\n## {}\n", self.title)
    }

    /// Takes in a line, if it fits into `room` with some to `spare`.
    fn take(&mut self, at: usize, spare: usize, room: &mut usize) {
        let heading = if self.length == 0 { self.heading().len() } else { 0 };
        let line = &mut self.lines[at];
        let length = heading + line.text.chars().count();
        if !line.is_taken && length + spare <= *room {
            line.is_taken = true;
            self.length += length;
            *room -= length;
        }
    }

    fn take_whole(&mut self, room: &mut usize) {
        let length = self.whole.as_ref().map(|whole| self.heading().len() + whole.chars().count());
        match length.filter(|length| *length <= *room + self.length) {
            Some(length) => {
                (*room, self.length) = (*room + self.length - length, length);
                self.lines.iter_mut().for_each(|line| line.is_taken = true);
            }
            None => self.whole = None,
        }
    }

    fn text(&self) -> String {
        let taken = || self.lines.iter().filter(|line| line.is_taken).map(|line| line.text.as_str()).collect();
        self.heading() + self.whole.clone().unwrap_or_else(taken).as_str()
    }
}

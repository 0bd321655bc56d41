//! The block of memory that an agent is given for one turn.

use std::collections::HashSet;

use kit::Result;
use serde::Serialize;

use crate::{Item, Library, Note, passages};

const MOST_HITS: usize = 10;
/// The notes that every turn gets, with their titles.
const STANDING: [(Note, &str); 3] =
    [(Note::Soul, "Who you are"), (Note::User, "About the user"), (Note::Memory, "Long-term notes")];
const RECALLED: &str = "Memories that may bear on this";

/// What an agent should know for a turn.
#[derive(Debug, Serialize)]
pub struct Briefing {
    /// Markdown, with each memory on one line; empty if there is nothing to know.
    pub context: String,
    /// How many memories and passages did not fit.
    pub left_out: usize,
}

impl Library {
    /// The standing notes and what `request` brings to mind, in at most `budget` characters.
    pub fn brief(&mut self, request: &str, budget: usize) -> Result<Briefing> {
        let hits = self.search(request, None, MOST_HITS)?;
        let mut sections = Vec::new();
        for (note, title) in STANDING {
            let page = self.workspace().read(Ok(note))?;
            let mut passages = passages::split(&page.file, &page.content);
            passages.retain(|item| self.audience.may_see(item));
            sections.push(Section::new(title, passages));
        }
        sections.push(Section::new(RECALLED, hits.into_iter().map(|hit| hit.item).collect()));

        // The best hit comes first, and the others have half of the room before the standing notes get theirs.
        let (mut room, mut shown) = (budget, HashSet::new());
        let recalled = STANDING.len();
        sections[recalled].fill(1, 0, &mut room, &mut shown);
        sections[recalled].fill(usize::MAX, budget / 2, &mut room, &mut shown);
        sections.iter_mut().for_each(|section| section.fill(usize::MAX, 0, &mut room, &mut shown));
        let waiting = sections.iter().flat_map(|section| &section.waiting).filter(|line| !shown.contains(*line));
        let left_out = waiting.collect::<HashSet<_>>().len();
        let context: String = sections.into_iter().map(|section| section.text).collect();
        Ok(Briefing { context: context.trim().into(), left_out })
    }
}

struct Section {
    title: &'static str,
    waiting: Vec<String>,
    text: String,
}

impl Section {
    /// Each item becomes one line, so that none can pose as a title.
    fn new(title: &'static str, items: Vec<Item>) -> Self {
        let line = |item: &Item| format!("- {}\n", kit::text::printable(&item.text()));
        Self { title, waiting: items.iter().map(line).collect(), text: String::new() }
    }

    /// Takes in those of the first `most` lines that are not `shown` yet and fit into `room` with some to `spare`.
    fn fill(&mut self, most: usize, spare: usize, room: &mut usize, shown: &mut HashSet<String>) {
        for line in self.waiting.iter().take(most) {
            let title = if self.text.is_empty() { format!("\n## {}\n", self.title) } else { String::new() };
            let length = title.len() + line.chars().count();
            if length + spare <= *room && shown.insert(line.clone()) {
                self.text.extend([title.as_str(), line]);
                *room -= length;
            }
        }
    }
}

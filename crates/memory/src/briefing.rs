//! The block of memory that an agent is given for one turn.

use std::collections::HashSet;

use kit::Result;
use serde::Serialize;

use crate::{Item, Library, Note, Origin, Scope, passages};

const MOST_HITS: usize = 10;
/// The notes that every turn gets, with their titles.
const STANDING: [(Note, &str); 3] =
    [(Note::Soul, "Who you are"), (Note::User, "About the user"), (Note::Memory, "Long-term notes")];
const RECALLED: &str = "Memories that may bear on this";
/// Any other category may stand for something sensitive.
const EVERYDAY: [&str; 3] = ["preference", "fact", "routine"];

/// Who is going to read a briefing.
#[derive(Clone, Copy)]
pub enum Audience<'a> {
    /// A model in the home, which may see everything.
    Local,
    /// A model elsewhere. It gets only `SOUL.md` and general memories of the everyday categories, and of those only the
    /// texts that the function lets pass.
    Cloud(&'a dyn Fn(&str) -> bool),
}

/// What an agent should know for a turn.
#[derive(Debug, Serialize)]
pub struct Briefing {
    /// Markdown, with each memory on one line; empty if there is nothing to know.
    pub context: String,
    /// How many memories and passages did not fit.
    pub left_out: usize,
}

impl Audience<'_> {
    fn may_see(self, item: &Item) -> bool {
        let Self::Cloud(may_leave) = self else { return true };
        let is_shareable = match &item.origin {
            Origin::Memory { scope, category, .. } => {
                *scope == Scope::General && category.as_deref().is_none_or(|category| EVERYDAY.contains(&category))
            }
            Origin::Note { file, .. } => *file == Note::Soul.file(),
        };
        is_shareable && may_leave(&item.text())
    }
}

impl Library {
    /// The standing notes and what `request` brings to mind, in at most `budget` characters.
    pub fn brief(&mut self, request: &str, budget: usize, audience: Audience) -> Result<Briefing> {
        let scope = matches!(audience, Audience::Cloud(_)).then_some(Scope::General);
        let hits = self.search(request, scope, MOST_HITS)?;
        let mut sections = Vec::new();
        for (note, title) in STANDING {
            let page = self.get(Ok(note))?;
            sections.push(Section::new(title, passages::split(&page.file, &page.content), audience));
        }
        sections.push(Section::new(RECALLED, hits.into_iter().map(|hit| hit.item).collect(), audience));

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
    fn new(title: &'static str, items: Vec<Item>, audience: Audience) -> Self {
        let line = |item: &Item| format!("- {}\n", kit::text::printable(&item.text()));
        Self {
            title,
            waiting: items.iter().filter(|item| audience.may_see(item)).map(line).collect(),
            text: String::new(),
        }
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

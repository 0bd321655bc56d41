//! The stored conversations.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::Duration;

use agent::{Conversation, ConversationStore, Id, Role};
use clap::Args;
use kit::Result;
use kit::text::{count, parse_duration};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

use command::nested::shown;
use command::time::Timestamp;
use command::view::cut;
use command::{Command, Context, Done, Effect, ZoneOption};
use output::word;

/// All that can be read, the latest first.
fn all(context: &mut Context) -> Result<Vec<Conversation>> {
    let (store, mut all) = (ConversationStore::new(&context.env), Vec::new());
    for id in store.ids()? {
        all.extend(store.read(&id).map_err(|error| context.note(error.message)).unwrap_or_default());
    }
    all.sort_by_key(|conversation| Reverse(conversation.updated_at));
    Ok(all)
}

/// List the conversations, the latest first
#[derive(Args)]
pub(super) struct List {
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
pub(super) struct Listing(Vec<Row>);

#[derive(Serialize)]
struct Row {
    id: String,
    updated_at: Option<Timestamp>,
    turns: usize,
    title: String,
}

impl Command for List {
    const NAME: &str = "list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    fn run(self, context: &mut Context) -> Result<Listing> {
        super::checks::may_read_conversations(context)?;
        let mut all = all(context)?;
        cut(&mut all, self.limit, context);
        let zone = if all.is_empty() { chrono_tz::UTC } else { self.zone.for_showing(context) };
        let row = |it: Conversation| {
            let (updated_at, turns) = (it.updated_at.map(|time| Timestamp::new(time, zone)), it.turns().count());
            Row { id: it.id, updated_at, turns, title: it.title }
        };
        Ok(Listing(all.into_iter().map(row).collect()))
    }
}

impl Report for Listing {
    fn view(&self) -> View {
        let cells = |row: &Row| {
            let updated = row.updated_at.map(Timestamp::cell).unwrap_or_default();
            [(&row.id).into(), updated, row.turns.to_string().into(), (&row.title).into()]
        };
        let table = Table::new(["Conversation", "Last", "Turns", "Began with"], self.0.iter().map(cells));
        table.listing().or_say("there are no conversations").into()
    }
}

/// Show what was said and run in a conversation
#[derive(Args)]
pub(super) struct Show {
    /// Its name
    #[arg(default_value = Id::MAIN)]
    conversation: Id,
}

#[derive(Serialize)]
pub(super) struct Lines(Vec<Line>);

#[derive(Serialize)]
struct Line {
    role: Role,
    content: String,
}

impl Command for Show {
    const NAME: &str = "show";
    const EFFECT: Effect = Effect::Reads;
    type Output = Lines;

    fn run(self, context: &mut Context) -> Result<Lines> {
        super::checks::may_read_conversations(context)?;
        let (messages, mut lines) =
            (ConversationStore::new(&context.env).find(&self.conversation)?.messages, Vec::new());
        let not_run: HashSet<_> = messages.iter().filter(|it| it.not_run).filter_map(|it| it.call.as_ref()).collect();
        for message in &messages {
            if message.role != Role::Tool && !message.content.trim().is_empty() {
                lines.push(Line { role: message.role.clone(), content: message.content.clone() });
            }
            lines.extend(message.calls.iter().filter_map(|call| {
                let (line, remark) =
                    (shown(&call.command()?), if not_run.contains(&call.id) { " (not run)" } else { "" });
                Some(Line { role: Role::Tool, content: line + remark })
            }));
        }
        Ok(Lines(lines))
    }
}

impl Report for Lines {
    fn view(&self) -> View {
        let cells = |line: &Line| {
            let tone = if line.role == Role::Tool { Tone::Quiet } else { Tone::Plain };
            [Cell::from(word(&line.role)).tone(Tone::Quiet), Cell::from(&line.content).tone(tone)]
        };
        Table::new(["From", "Text"], self.0.iter().map(cells)).into()
    }
}

/// Delete conversations. What they have put into memory stays there
#[derive(Args)]
#[group(required = true, multiple = false)]
pub(super) struct Delete {
    /// Their names
    conversations: Vec<Id>,
    /// All in which nothing has been said for this long, such as 30d
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    older_than: Option<Duration>,
}

impl Command for Delete {
    const NAME: &str = "delete";
    const EFFECT: Effect = Effect::Writes;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        super::checks::may_read_conversations(context)?;
        let store = ConversationStore::new(&context.env);
        let mut deleted = self.conversations.iter().collect::<HashSet<_>>().len();
        store.delete(&self.conversations)?;
        if let Some(time) = self.older_than.map(|age| context.env.now() - age) {
            for old in all(context)?.iter().filter(|it| it.updated_at.is_some_and(|last| last < time)) {
                deleted += usize::from(store.delete_if_older(&old.id.parse()?, time)?);
            }
        }
        Ok(Done::new(format!("Deleted {}", count(deleted, "conversation"))))
    }
}

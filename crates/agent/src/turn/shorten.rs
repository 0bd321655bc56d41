//! Keeping a conversation short. Facts worth keeping are saved as memories, and older turns move to another file.

use kit::{Kind, Result};

use super::Turn;
use crate::conversation::size;
use crate::provider::{Ending, Model, Progress, Request};
use crate::{CommandRequest, Conversation, Id, Listener, Medium, Message};

const TASK: &str = "You are given the older part of a conversation, which is about to be put away. List what is worth \
remembering in later ones: facts about the user and the home, preferences, decisions and things left open. Write one \
short sentence a line, each making sense alone. Leave out passwords, codes, small talk and the passing states of \
devices. If there is nothing, write NOTHING.";
/// The start of the message that summarises the older turns.
const NOTES: &str = "(Notes on the earlier part of this conversation)";
const MOST_FACTS: usize = 12;
const LONGEST_FACT: usize = 300;
/// How many plain commands a conversation gathers before the older half is set aside.
const MOST_COMMANDS: usize = 200;

/// A listener who is not shown the notes, and can still stop the turn.
struct StopOnly<'a>(&'a mut dyn Listener);

impl Listener for StopOnly<'_> {
    fn wants_to_stop(&mut self) -> bool {
        self.0.wants_to_stop()
    }
}

impl Turn<'_> {
    /// If more has been said than `model` can be sent, sets the older part aside. It reads only turns that it may see.
    pub(super) fn shorten(&mut self, model: &Model) -> Result<()> {
        let (budget, conversation) = (self.config.history(), &self.stored.conversation);
        let visible: Vec<_> =
            conversation.turns().enumerate().filter(|(_, turn)| self.visibility.may_see(turn)).collect();
        let mut left: usize = visible.iter().map(|(_, turn)| size(turn)).sum();
        if left <= budget {
            return Ok(());
        }
        // The model's context bounds one step. What is left over goes at the next turn.
        let (mut older, mut text) = (Vec::new(), String::new());
        for (number, turn) in visible {
            if left <= budget / 2 || text.len() > budget {
                break;
            }
            left -= size(turn);
            older.push(number);
            let lines = Conversation::transcript(turn.iter().filter(|message| !message.content.starts_with(NOTES)));
            text.extend(lines.iter().map(|line| format!("{}\n", &line[..line.floor_char_boundary(budget / 2)])));
        }
        let is_older = |number| older.binary_search(&number).is_ok();
        // Nobody has said anything in a job's own conversation.
        if self.place.medium == Medium::Unattended && self.answer.conversation != Id::MAIN {
            return self.stored.set_aside(is_older, Vec::new());
        }
        let request = Request { system: TASK, messages: &[Message::user(&text, self.visibility.clone())], tools: &[] };
        let mut progress =
            Progress { listener: &mut StopOnly(self.progress.listener), deadline: self.progress.deadline };
        let Some(reply) = model.ask(request, &mut progress)? else { return Ok(()) };
        let reply = Some(reply).filter(|reply| reply.ending == Some(Ending::Whole) && !reply.text.trim().is_empty());
        let facts = facts(&reply.ok_or_else(|| Kind::Failed.error("the model wrote no notes on it"))?.text);
        for fact in &facts {
            let add = CommandRequest::of(&["memory-ctl", "add", "personal", "--", fact]);
            // The conversation is shortened even if the policy forbids the assistant to store memories.
            let failure = self.runner.run(self.settings.env(), &add).ended().error;
            if let Some(error) = failure.filter(|error| error.kind != Kind::Blocked) {
                return Err(error);
            }
        }
        let notes = (!facts.is_empty())
            .then(|| Message::user(&format!("{NOTES}\n{}", facts.join("\n")), self.visibility.clone()));
        self.stored.set_aside(is_older, notes.into_iter().collect())?;
        self.save()
    }

    /// Plain commands hold nothing worth keeping, and may never be followed by a turn with a model.
    pub(super) fn drop_old_commands(&mut self) -> Result<()> {
        let is_plain = |turn: &[Message]| turn[0].turn.as_ref().is_some_and(|visibility| visibility.model.is_none());
        let plain = self.stored.conversation.turns().enumerate().filter(|(_, turn)| is_plain(turn));
        let plain: Vec<_> = plain.map(|(number, _)| number).collect();
        if plain.len() < MOST_COMMANDS {
            return Ok(());
        }
        self.stored.conversation.messages.append(&mut self.messages);
        self.stored.set_aside(|number| plain[..plain.len() - MOST_COMMANDS / 2].contains(&number), Vec::new())
    }
}

fn facts(text: &str) -> Vec<String> {
    let lines = text.lines().map(|line| line.trim_start_matches(['-', '*', '•', ' ']).trim());
    let is_fact = |line: &&str| line.contains(' ') && !line.ends_with(':');
    lines.filter(is_fact).take(MOST_FACTS).map(|line| line.chars().take(LONGEST_FACT).collect()).collect()
}

//! The assistant as channels see it. It starts turns, keeps the open questions, and tells the hooks.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use kit::env::Env;
use kit::settings::Settings;
use kit::{Error, Kind, Result};
use skills::hooks::{HookEvent, Hooks};

use crate::provider::Gateway;
use crate::turn::{PendingTurn, Turn};
use crate::util::lock;
use crate::{Answer, CommandRequest, CommandResult, Conversation, ConversationStore, Id, Listener, Place, Runner};

/// The longest message, in bytes.
const LONGEST_MESSAGE: usize = 32 << 10;
/// How long an expired question is kept, so that a late yes is not taken for a new message.
const KEEP_EXPIRED_FOR: Duration = Duration::from_secs(3600);
/// How many lines of a conversation the hook `session-memory` keeps, and how much of each.
const LAST_LINES: (usize, usize) = (15, 500);

/// The assistant of one home. It reads the settings afresh for every turn.
pub struct Assistant {
    pub(crate) env: Env,
    pub(crate) runner: Box<dyn Runner>,
    /// The turns that wait for a yes. They are kept only in this process, where no command can reach them.
    questions: Mutex<HashMap<Id, PendingTurn>>,
    /// For each conversation with a turn under way, the flag that stops it.
    stops: Mutex<HashMap<Id, Weak<AtomicBool>>>,
}

/// A listener who can also be stopped from elsewhere.
struct Stoppable<'a>(&'a mut dyn Listener, Arc<AtomicBool>);

impl Listener for Stoppable<'_> {
    fn text(&mut self, piece: &str) -> bool {
        self.0.text(piece)
    }

    fn command(&mut self, line: &str) {
        self.0.command(line);
    }

    fn wants_to_stop(&mut self) -> bool {
        self.1.load(Ordering::Relaxed) || self.0.wants_to_stop()
    }
}

impl Assistant {
    /// An assistant whose commands `runner` carries out.
    pub fn new(env: Env, runner: impl Runner + 'static) -> Self {
        Self { env, runner: Box::new(runner), questions: Mutex::default(), stops: Mutex::default() }
    }

    /// Answers a message, and drops any open question of its conversation. An error means that nothing was done.
    pub fn hear(&self, place: &Place, text: &str, listener: &mut dyn Listener) -> Result<Answer> {
        self.hear_through(None, place, text, listener)
    }

    /// Like [`hear`](Self::hear), but anything other than a plain command goes to `gateway`, if there is one.
    pub(crate) fn hear_through(
        &self,
        gateway: Option<&Gateway>,
        place: &Place,
        text: &str,
        listener: &mut dyn Listener,
    ) -> Result<Answer> {
        match text.trim() {
            "" => Err(Kind::Usage.error("the message is empty")),
            long if long.len() > LONGEST_MESSAGE => {
                Err(Kind::Usage.error(format!("the message is longer than {} KiB", LONGEST_MESSAGE >> 10)))
            }
            "/new" => self.restart_conversation(place, HookEvent::New),
            "/reset" => self.restart_conversation(place, HookEvent::Reset),
            "/stop" => self.stop(place),
            text => self.take_turn(place, listener, |turn| turn.answer(text, gateway)),
        }
    }

    /// The token of the question that was last asked in a place, though it may have expired.
    pub fn open_question(&self, place: &Place) -> Option<String> {
        let questions = lock(&self.questions);
        questions.get(&place.conversation).filter(|question| question.is_for(place)).map(|it| it.token.clone())
    }

    /// Whether a yes in this place would still count.
    pub(crate) fn awaits_reply(&self, place: &Place) -> bool {
        lock(&self.questions)
            .get(&place.conversation)
            .is_some_and(|it| it.is_for(place) && it.grant.is_valid_at(self.env.now()))
    }

    /// Takes a person's reply to a question. It counts once, in time, and only for what they were asked about.
    pub fn decide(&self, place: &Place, token: &str, is_yes: bool, listener: &mut dyn Listener) -> Result<Answer> {
        let question = match lock(&self.questions).entry(place.conversation.clone()) {
            Entry::Occupied(open) if open.get().is_for(place) && open.get().token == token => Some(open.remove()),
            _ => None,
        };
        match question.filter(|question| question.grant.is_valid_at(self.env.now())) {
            Some(question) => self.take_turn(place, listener, |turn| turn.resume(question, is_yes)),
            None => Err(Kind::NotFound.error("that question is no longer open, so nothing was done; ask again")),
        }
    }

    pub(crate) fn take_turn(
        &self,
        place: &Place,
        listener: &mut dyn Listener,
        work: impl FnOnce(&mut Turn) -> Result<()>,
    ) -> Result<Answer> {
        let mut listener = Stoppable(listener, self.stop_flag(&place.conversation));
        let mut turn = Turn::open(&self.env, &*self.runner, place, &mut listener)?;
        let is_here = |id: &Id, pending: &PendingTurn| {
            *id == place.conversation || pending.satellite.is_some() && pending.satellite == place.satellite
        };
        lock(&self.questions).retain(|id, pending| {
            !is_here(id, pending) && pending.grant.is_valid_at(self.env.now() - KEEP_EXPIRED_FOR)
        });
        let outcome = work(&mut turn);
        Ok(turn.close(outcome, |question| {
            lock(&self.questions).insert(place.conversation.clone(), question);
        }))
    }

    fn stop_flag(&self, conversation: &Id) -> Arc<AtomicBool> {
        let mut stops = lock(&self.stops);
        stops.retain(|_, flag| flag.strong_count() > 0);
        let flag = stops.get(conversation).and_then(Weak::upgrade).unwrap_or_default();
        stops.insert(conversation.clone(), Arc::downgrade(&flag));
        flag
    }

    fn stop(&self, place: &Place) -> Result<Answer> {
        let flag = lock(&self.stops).remove(&place.conversation).and_then(|flag| flag.upgrade());
        if let Some(flag) = &flag {
            flag.store(true, Ordering::Relaxed);
        }
        let had_question = lock(&self.questions).remove(&place.conversation).is_some();
        let text = if flag.is_some() || had_question { "Stopping." } else { "Nothing is under way." };
        Ok(Answer { notes: self.tell(HookEvent::Stop, place)?, ..Answer::saying(place, text) })
    }

    /// Starts the conversation afresh. Its earlier turns are kept under another name.
    pub(crate) fn restart_conversation(&self, place: &Place, event: HookEvent) -> Result<Answer> {
        let mut notes = self.tell(event, place)?;
        let mut open = ConversationStore::new(&self.env).open(&place.conversation)?;
        lock(&self.questions).remove(&place.conversation);
        if self.hooks()?.is_on("session-memory") {
            notes.extend(self.log_last_lines(&open.conversation).map(|error| format!("session-memory: {error}")));
        }
        open.set_aside(|_| true, Vec::new())?;
        Ok(Answer { notes, ..Answer::saying(place, "This is a new conversation.") })
    }

    fn log_last_lines(&self, conversation: &Conversation) -> Option<Error> {
        let (lines, (most, longest)) = (Conversation::transcript(&conversation.messages), LAST_LINES);
        let item = |line: &String| format!("- {}\n", line.chars().take(longest).collect::<String>());
        let last: String = lines[lines.len().saturating_sub(most)..].iter().map(item).collect();
        if last.is_empty() { None } else { self.run(&self.env, &["memory-ctl", "write", "today", "--", &last]).error }
    }

    /// Runs a command that no model has written.
    pub(crate) fn run(&self, env: &Env, words: &[&str]) -> CommandResult {
        self.runner.run(env, &CommandRequest::of(words)).ended()
    }

    pub(crate) fn hooks(&self) -> Result<Hooks> {
        Hooks::enabled(&Settings::load(self.env.clone())?)
    }

    /// Tells the hooks of something in a conversation, and returns what they say.
    pub(crate) fn tell(&self, event: HookEvent, place: &Place) -> Result<Vec<String>> {
        Ok(self.hooks()?.tell(&self.env, event, place.hook_details()))
    }
}

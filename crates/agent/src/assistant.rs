//! What every channel talks to: it takes turns, keeps the open questions, and tells the hooks.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use access::Caller;
use kit::env::Env;
use kit::settings::Settings;
use kit::{Error, Kind, Result};
use serde::Serialize;
use serde_json::json;
use skills::hooks::{Event, Hooks};

use crate::provider::Gateway;
use crate::turn::{Held, Turn};
use crate::{CommandRequest, CommandResult, Conversation, ConversationStore, Id, Listener, Place, Runner, held};

/// The agent whose policy holds, unless another is named.
const AGENT: &str = "assistant";
/// The longest message, in bytes.
const LONGEST_MESSAGE: usize = 32 << 10;
/// For how long a late yes is told that it is late, and not taken for a new message.
const REMEMBERED: Duration = Duration::from_secs(3600);
/// How many lines of a conversation the hook `session-memory` keeps, and how much of each.
const LAST_LINES: (usize, usize) = (15, 500);

/// The assistant of one home. It reads the settings afresh for every turn.
pub struct Assistant {
    pub(crate) env: Env,
    pub(crate) runner: Box<dyn Runner>,
    /// Kept in this process alone, where no command can reach them.
    questions: Mutex<HashMap<Id, Held>>,
    /// For each conversation with a turn under way, the flag that stops it.
    stops: Mutex<HashMap<Id, Weak<AtomicBool>>>,
}

/// How a turn ended.
#[derive(Debug, Default, Serialize)]
pub struct Answer {
    /// What the assistant says. After a failure, it is what had been done by then.
    #[serde(rename = "answer")]
    pub text: String,
    /// The conversation.
    pub conversation: String,
    /// The model that answered; `None` if it took none.
    pub model: Option<String>,
    /// The commands that ran, without codes.
    pub commands: Vec<String>,
    /// Whether the listener has shown the text already.
    #[serde(skip)]
    pub is_shown: bool,
    /// What the person has to agree to before the turn goes on.
    #[serde(skip)]
    pub question: Option<Question>,
    /// The lights to show the colour picker for.
    #[serde(skip)]
    pub palette: Option<String>,
    /// Why the turn did not come to its end.
    #[serde(skip)]
    pub failure: Option<Error>,
    /// What the owner should know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// A request for confirmation, in our words and not the model's.
#[derive(Debug, Clone)]
pub struct Question {
    /// What [`Assistant::decide`] has to be given.
    pub token: String,
    /// The question.
    pub text: String,
}

impl Answer {
    pub(crate) fn saying(place: &Place, text: &str) -> Self {
        Self { text: text.into(), conversation: place.conversation.to_string(), ..Self::default() }
    }

    /// All that a person has to be told, for a channel that has no other place for failures.
    pub fn in_full(&self) -> String {
        let failure = self.failure.as_ref().map(|error| format!("That did not work: {error}."));
        let question = self.question.as_ref().map(|question| question.text.clone());
        let parts = [self.text.clone()].into_iter().chain(failure).chain(question);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self { failure: Some(error), ..Self::default() }
    }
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

    fn has_had_enough(&mut self) -> bool {
        self.1.load(Ordering::Relaxed) || self.0.has_had_enough()
    }
}

impl Assistant {
    /// An assistant whose commands `runner` carries out.
    pub fn new(env: Env, runner: impl Runner + 'static) -> Self {
        Self { env, runner: Box::new(runner), questions: Mutex::default(), stops: Mutex::default() }
    }

    /// Answers a message, which lets any open question of its conversation lapse. An error means that nothing was done.
    pub fn hear(&self, place: &Place, text: &str, listener: &mut dyn Listener) -> Result<Answer> {
        self.hear_through(None, place, text, listener)
    }

    /// Like [`hear`](Self::hear), but what is no plain command goes to `gateway`, if there is one.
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
            "/new" => self.begin_anew(place, Event::New),
            "/reset" => self.begin_anew(place, Event::Reset),
            "/stop" => self.stop(place),
            text => self.take_turn(place, listener, |turn| turn.answer(text, gateway)),
        }
    }

    /// The token of the question that was last asked in a place, though it may have expired.
    pub fn open_question(&self, place: &Place) -> Option<String> {
        let questions = held(&self.questions);
        questions.get(&place.conversation).filter(|question| question.is_for(place)).map(|it| it.token.clone())
    }

    /// Whether a yes in this place would still count.
    pub(crate) fn awaits_reply(&self, place: &Place) -> bool {
        held(&self.questions)
            .get(&place.conversation)
            .is_some_and(|it| it.is_for(place) && it.terms.is_valid_at(self.env.now()))
    }

    /// Takes a person's reply to a question. It counts once, in time, and only for what they were asked about.
    pub fn decide(&self, place: &Place, token: &str, is_yes: bool, listener: &mut dyn Listener) -> Result<Answer> {
        let question = match held(&self.questions).entry(place.conversation.clone()) {
            Entry::Occupied(open) if open.get().is_for(place) && open.get().token == token => Some(open.remove()),
            _ => None,
        };
        match question.filter(|question| question.terms.is_valid_at(self.env.now())) {
            Some(question) => self.take_turn(place, listener, |turn| turn.resume(question, is_yes)),
            None => Err(Kind::NotFound.error("that question is no longer open, so nothing was done; ask again")),
        }
    }

    /// The caller of a channel whose settings name the agent `own`.
    pub(crate) fn caller(&self, own: Option<&str>) -> Caller {
        self.env.caller().or_agent(own.unwrap_or(AGENT))
    }

    pub(crate) fn take_turn(
        &self,
        place: &Place,
        listener: &mut dyn Listener,
        work: impl FnOnce(&mut Turn) -> Result<()>,
    ) -> Result<Answer> {
        let mut listener = Stoppable(listener, self.stop_flag(&place.conversation));
        let mut turn = Turn::open(self, place, &mut listener)?;
        let is_here = |id: &Id, held: &Held| {
            *id == place.conversation || held.satellite.is_some() && held.satellite == place.satellite
        };
        held(&self.questions)
            .retain(|id, held| !is_here(id, held) && held.terms.is_valid_at(self.env.now() - REMEMBERED));
        let outcome = work(&mut turn);
        Ok(turn.close(outcome, |question| {
            held(&self.questions).insert(place.conversation.clone(), question);
        }))
    }

    fn stop_flag(&self, conversation: &Id) -> Arc<AtomicBool> {
        let mut stops = held(&self.stops);
        stops.retain(|_, flag| flag.strong_count() > 0);
        let flag = stops.get(conversation).and_then(Weak::upgrade).unwrap_or_default();
        stops.insert(conversation.clone(), Arc::downgrade(&flag));
        flag
    }

    fn stop(&self, place: &Place) -> Result<Answer> {
        let flag = held(&self.stops).remove(&place.conversation).and_then(|flag| flag.upgrade());
        if let Some(flag) = &flag {
            flag.store(true, Ordering::Relaxed);
        }
        let had_question = held(&self.questions).remove(&place.conversation).is_some();
        let text = if flag.is_some() || had_question { "Stopping." } else { "Nothing is under way." };
        Ok(Answer { notes: self.tell(Event::Stop, place)?, ..Answer::saying(place, text) })
    }

    /// The turns so far stay on the shelf, under another name.
    pub(crate) fn begin_anew(&self, place: &Place, event: Event) -> Result<Answer> {
        let mut notes = self.tell(event, place)?;
        let mut open = ConversationStore::new(&self.env).open(&place.conversation)?;
        held(&self.questions).remove(&place.conversation);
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

    /// Runs a command of our own making.
    pub(crate) fn run(&self, env: &Env, words: &[&str]) -> CommandResult {
        self.runner.run(env, &CommandRequest::of(words)).ended()
    }

    pub(crate) fn hooks(&self) -> Result<Hooks> {
        Hooks::enabled(&Settings::load(self.env.clone())?)
    }

    /// Tells the hooks of something in a conversation, and returns what they say.
    pub(crate) fn tell(&self, event: Event, place: &Place) -> Result<Vec<String>> {
        Ok(self.hooks()?.tell(
            &self.env,
            event,
            json!({"sessionId": place.conversation.to_string(), "medium": place.medium}),
        ))
    }
}

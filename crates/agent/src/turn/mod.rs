//! One turn: from a message to its answer.

mod calls;
mod rounds;
mod shorten;

use std::time::Instant;

use access::{Grant, TurnKind};
use characters::{Character, CharacterStore};
use kit::env::Env;
use kit::settings::Settings;
use kit::{Kind, Result};
use skills::hooks::{HookEvent, Hooks};

use crate::config::Config;
use crate::conversation::{Call, Visibility};
use crate::place::DEFAULT_AGENT;
use crate::provider::{Gateway, Progress};
use crate::replies;
use crate::store::LockedConversation;
use crate::{Answer, CommandRequest, ConversationStore, Listener, MayConfirm, Medium, Message, Outcome, Place, Runner};

/// A turn that is under way. It holds its conversation's lock.
pub(crate) struct Turn<'a> {
    runner: &'a dyn Runner,
    place: &'a Place,
    /// Their environment names the caller of the turn's commands, without the model.
    settings: Settings,
    config: Config,
    hooks: Hooks,
    character: Character,
    stored: LockedConversation,
    progress: Progress<'a>,
    /// What the person asked for, by which the turn is routed.
    request: String,
    visibility: Visibility,
    messages: Vec<Message>,
    /// The environment of the model that wrote the running calls. Its policy applies even after another model takes over.
    author: Env,
    done: Vec<CompletedWrite>,
    /// The writes of this turn so far, which must not be repeated.
    call_history: Vec<String>,
    answer: Answer,
    pending: Option<PendingTurn>,
}

/// A command that may have changed something.
struct CompletedWrite {
    /// How it went, for a person who has not been told yet.
    said: String,
    is_silent: bool,
}

/// The rest of a turn that waits for a person's yes.
pub(crate) struct PendingTurn {
    /// What the reply has to come with.
    pub token: String,
    /// Where the question was heard.
    pub satellite: Option<String>,
    /// The call that needs the yes, and those after it.
    calls: Vec<Call>,
    /// What a yes covers, and until when it counts.
    pub grant: Grant,
    request: String,
    visibility: Visibility,
    author: Env,
    done: Vec<CompletedWrite>,
    call_history: Vec<String>,
}

impl PendingTurn {
    /// Whether its question can be answered from a place in its conversation.
    pub fn is_for(&self, place: &Place) -> bool {
        place.may_confirm != MayConfirm::Nothing && self.satellite == place.satellite
    }
}

impl<'a> Turn<'a> {
    /// Waits until no other turn is under way in the conversation.
    pub fn open(outer: &Env, runner: &'a dyn Runner, place: &'a Place, listener: &'a mut dyn Listener) -> Result<Self> {
        let kind = if place.medium == Medium::Unattended { TurnKind::Unattended } else { TurnKind::Attended };
        let caller = outer
            .caller()
            .or_agent(place.agent.as_deref().unwrap_or(DEFAULT_AGENT))
            .in_turn(kind, place.satellite.as_deref());
        let env = outer.for_caller(if place.is_shared { caller.for_group() } else { caller });
        let stored = ConversationStore::new(&env).open(&place.conversation)?;
        let (character, settings) = (CharacterStore::new(&env).active(env.caller().satellite())?, Settings::load(env)?);
        let (config, hooks) = (Config::load(&settings)?, Hooks::enabled(&settings)?);
        let shared = settings.env().caller().is_outsider();
        let mut answer = Answer { conversation: place.conversation.to_string(), ..Answer::default() };
        if stored.conversation.messages.is_empty() && !hooks.is_empty() {
            answer.notes = hooks.tell(outer, HookEvent::Bootstrap, place.hook_details());
        }
        Ok(Self {
            visibility: Visibility { character: Some(character.id.to_string()), shared, ..Visibility::default() },
            progress: Progress { listener, deadline: Instant::now() + config.timeout },
            request: String::new(),
            messages: Vec::new(),
            author: settings.env().clone(),
            done: Vec::new(),
            call_history: Vec::new(),
            pending: None,
            runner,
            place,
            settings,
            config,
            hooks,
            character,
            stored,
            answer,
        })
    }

    /// Answers a message: as a plain command if it is one, else through a model or `gateway`.
    pub fn answer(&mut self, text: &str, gateway: Option<&Gateway>) -> Result<()> {
        self.begin(text, text);
        if self.config.plain_commands && self.answer_without_model(text)? {
            return Ok(());
        }
        self.route()?;
        match gateway {
            Some(gateway) => self.hand_over(gateway),
            None => self.run_rounds(),
        }
    }

    /// Runs a command that a person chose on a screen. `text` stands for it in the conversation.
    pub fn carry_out(&mut self, text: &str, request: CommandRequest) -> Result<()> {
        self.begin(text, text);
        self.run_directly(&request).map(drop)
    }

    /// Goes on with a turn that waited for a yes or a no.
    pub fn resume(&mut self, pending: PendingTurn, is_yes: bool) -> Result<()> {
        self.begin(if is_yes { "Yes." } else { "No." }, &pending.request);
        (self.visibility, self.author, self.call_history) = (pending.visibility, pending.author, pending.call_history);
        if !is_yes {
            self.answer.text = "All right, I have not done that.".into();
            self.messages.push(Message::assistant(&self.answer.text, Vec::new()));
            return Ok(());
        }
        self.done = pending.done;
        let calls = pending.calls.into_iter().map(|call| Ok(Call { id: Call::new_id()?, ..call }));
        let message = Message::assistant("", calls.collect::<Result<_>>()?);
        if self.run_calls(message, Some(pending.grant))? && self.visibility.model.is_some() {
            self.run_rounds()?;
        }
        Ok(())
    }

    /// Drops the answer. A turn that did nothing and repeats the previous answer is not stored either.
    pub fn discard_answer(&mut self) -> Result<()> {
        let (said, before) = self.last_words();
        let is_known = said == before;
        self.answer.text.clear();
        if !self.done.is_empty() || !is_known {
            return Ok(());
        }
        self.messages.clear();
        self.stored.save(&[])
    }

    /// Takes a word out of the answer.
    pub fn omit(&mut self, word: &str) {
        self.answer.text = self.answer.text.replace(word, "").trim().into();
    }

    /// The answer so far, and what the last turn ended with.
    pub fn last_words(&self) -> (&str, &str) {
        (&self.answer.text, self.stored.conversation.messages.last().map_or("", |last| &last.content))
    }

    fn begin(&mut self, text: &str, request: &str) {
        self.request = request.into();
        self.messages = vec![Message::user(text, self.visibility.clone())];
    }

    /// Carries out or answers a message that needs no model. Returns whether it was one.
    fn answer_without_model(&mut self, text: &str) -> Result<bool> {
        if replies::asks_for_privacy(text) {
            return self.run_directly(&CommandRequest::of(&["mode-ctl", "private"]));
        }
        let language = self.place.language.iter().map(|language| format!("--language={language}"));
        let words = ["ha-ctl".into(), "do".into()].into_iter().chain(language).chain(["--".into(), text.into()]);
        if self.run_directly(&CommandRequest { words: words.collect(), is_tentative: true, ..Default::default() })? {
            return Ok(true);
        }
        let lights = replies::asks_for_colour_picker(text).filter(|_| matches!(self.place.medium, Medium::Chat(_)));
        Ok(lights.is_some_and(|lights| self.offer_colour_picker(&lights).error.is_none()))
    }

    /// Runs a command that no model has written. Returns whether it was understood.
    fn run_directly(&mut self, request: &CommandRequest) -> Result<bool> {
        let asks_owner = self.place.may_confirm != MayConfirm::Anything;
        let outcome = self.runner.run(self.settings.env(), &CommandRequest { asks_owner, ..request.clone() });
        if let Outcome::NotUnderstood(reason) = outcome {
            self.answer.not_understood = Some(reason);
            return Ok(false);
        }
        let call = Call::running(&request.words)?;
        self.messages.push(Message::assistant("", vec![call.clone()]));
        self.record_outcome(&[call], &request.words, outcome).map(|_| true)
    }

    fn save(&mut self) -> Result<()> {
        let Some(first) = self.messages.first_mut() else { return Ok(()) };
        first.turn = Some(self.visibility.clone());
        self.stored.save(&self.messages)
    }

    /// Stores the turn, however it ended. If the model gave no final answer, the answer lists what was done.
    /// `keep` gets what waits for a yes, before the next turn can begin.
    pub fn close(mut self, outcome: Result<()>, keep: impl FnOnce(PendingTurn)) -> Answer {
        self.answer.failure = outcome.err().or(self.answer.failure.take());
        let has_answered = self.messages.last().is_none_or(Message::is_answer);
        if !has_answered {
            let said = self.done.iter().map(|done| done.said.trim()).chain([self.answer.text.as_str()]);
            self.answer.text = said.filter(|said| !said.is_empty()).collect::<Vec<_>>().join(" ");
            self.answer.is_shown = false;
        }
        if !has_answered && !self.answer.text.is_empty() && !self.visibility.cloud {
            self.messages.push(Message::assistant(&self.answer.text, Vec::new()));
        }
        let saved = self.save().and_then(|()| self.drop_old_commands());
        let mut failure = self.answer.failure.take().or(saved.err());
        if let Some(error) = failure.as_mut().filter(|error| error.kind != Kind::NeedsConfirmation)
            && self.visibility.model.is_some()
            && !self.done.is_empty()
        {
            // A caller who takes it for a failure to connect would try again.
            error.kind = Kind::Failed;
            error.hint = Some("part of it has been carried out, so check before asking again".into());
        }
        if let Some(pending) = self.pending {
            keep(pending);
        }
        Answer { failure, model: self.visibility.model, ..self.answer }
    }
}

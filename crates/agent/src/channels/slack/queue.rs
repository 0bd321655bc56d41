//! The queue of events. Each is handled once, and those of one conversation are handled in order.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use kit::{Kind, Result, store};
use serde_json::json;

use super::event::{Action, Event};
use super::settings::SlackSettings;
use super::{Api, markup};
use crate::english::COLOURS;
use crate::util::lock;
use crate::{Answer, Assistant, CommandRequest, Id, Log, MayConfirm, Medium, Place, SilentListener};

/// How many events are remembered, to recognise a repeated delivery. Slack stops redelivering after about five minutes.
const SEEN_EVENTS_KEPT: usize = 1000;
/// How many events are under way or waiting at most.
const MOST_WAITING: usize = 64;
/// How long turns get to finish when we are told to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

pub(super) struct EventQueue {
    assistant: Arc<Assistant>,
    api: Api,
    table: SlackSettings,
    log: Log,
    /// Pending events for each conversation that has a worker thread.
    queues: Mutex<HashMap<Id, VecDeque<Event>>>,
}

impl EventQueue {
    pub fn new(assistant: Arc<Assistant>, api: Api, table: SlackSettings, log: Log) -> Self {
        Self { assistant, api, table, log, queues: Mutex::default() }
    }

    /// Queues an event, and returns at once.
    pub fn push(self: Arc<Self>, event: Event) {
        if !self.table.users.contains(&event.user) {
            return (self.log)(&format!("ignored {}, who is not in `users` under [slack]", event.user));
        }
        let conversation = match self.place(&event).and_then(|place| Ok((place, self.is_new(&event)?))) {
            Ok((place, true)) => place.conversation,
            Ok((_, false)) => return,
            Err(error) => return (self.log)(&format!("ignored a message: {error}")),
        };
        let mut queues = lock(&self.queues);
        let worker = self.clone();
        if queues.values().map(|queue| queue.len() + 1).sum::<usize>() >= MOST_WAITING {
            (self.log)("ignored a message, as too many are waiting");
        } else if event.action == Action::Said("/stop".into()) {
            std::thread::spawn(move || worker.handle(&event));
        } else if let Some(queue) = queues.get_mut(&conversation) {
            queue.push_back(event);
        } else {
            queues.insert(conversation.clone(), [event].into());
            std::thread::spawn(move || {
                while let Some(event) = worker.next(&conversation) {
                    worker.handle(&event);
                }
            });
        }
    }

    /// Waits a little for the turns that are under way.
    pub fn finish(&self) {
        let deadline = Instant::now() + SHUTDOWN_GRACE;
        while !lock(&self.queues).is_empty() && Instant::now() < deadline {
            std::thread::sleep(SHUTDOWN_GRACE / 100);
        }
    }

    /// An event is marked before it is acted on, and the mark outlasts a restart.
    fn is_new(&self, event: &Event) -> Result<bool> {
        store::update(&self.assistant.env.data_dir().join("slack-seen.json"), |seen: &mut Vec<String>| {
            let is_new = !seen.contains(&event.key);
            seen.extend(is_new.then(|| event.key.clone()));
            seen.drain(..seen.len().saturating_sub(SEEN_EVENTS_KEPT));
            Ok(is_new)
        })
    }

    fn next(&self, conversation: &Id) -> Option<Event> {
        let mut queues = lock(&self.queues);
        let event = queues.get_mut(conversation)?.pop_front();
        if event.is_none() {
            queues.remove(conversation);
        }
        event
    }

    fn place(&self, event: &Event) -> Result<Place> {
        let key = [&event.channel].into_iter().chain(&event.thread).cloned().collect::<Vec<_>>().join("-");
        let confirmers = &self.table.confirmers;
        // In a channel, somebody else may be the one to confirm.
        let can_confirm = if event.is_direct { confirmers.contains(&event.user) } else { !confirmers.is_empty() };
        Ok(Place {
            is_shared: !event.is_direct,
            may_confirm: if can_confirm { MayConfirm::Anything } else { MayConfirm::Nothing },
            agent: self.table.agent.clone(),
            ..Place::new(Id::of("slack", &key)?, Medium::Chat("slack"))
        })
    }

    fn handle(&self, event: &Event) {
        let answer = self.answer(event).unwrap_or_else(Answer::from);
        answer.notes.iter().for_each(|note| (self.log)(note));
        if let Err(error) = self.show(event, answer) {
            (self.log)(&format!("an answer could not be posted: {error}"));
        }
    }

    fn answer(&self, event: &Event) -> Result<Answer> {
        let place = self.place(event)?;
        match &event.action {
            Action::Said(text) => self.assistant.hear(&place, text, &mut SilentListener),
            Action::Chose { lights, colour } if COLOURS.contains(&colour.as_str()) => {
                let request = CommandRequest::of(&["ha-ctl", "set", "--", lights, &format!("color={colour}")]);
                let text = format!("Set {lights} to {colour}.");
                self.assistant.take_turn(&place, &mut SilentListener, |turn| turn.carry_out(&text, request))
            }
            Action::Chose { .. } => Err(Kind::Usage.error("that is none of the picker's colours")),
            Action::Decided { .. } if !self.table.confirmers.contains(&event.user) => {
                Err(Kind::Blocked.error("only those in `confirmers` under [slack] can answer that question"))
            }
            Action::Decided { token, is_yes, ts, question } => {
                let answer = self.assistant.decide(&place, token, *is_yes, &mut SilentListener);
                let verdict = format!("<@{}> said {}.", event.user, if *is_yes { "yes" } else { "no" });
                let text = format!("{question}\n{}", if answer.is_ok() { &verdict } else { "This is no longer open." });
                let without_buttons = json!({"channel": event.channel, "ts": ts, "text": text, "blocks": []});
                if let Err(error) = self.api.call("chat.update", &without_buttons) {
                    (self.log)(&error.message);
                }
                answer
            }
        }
    }

    fn show(&self, event: &Event, mut answer: Answer) -> Result<()> {
        let post = |text: &str, blocks| self.api.post_in(&event.channel, event.thread.as_deref(), text, blocks);
        if let Some(error) = answer.failure.as_mut().filter(|error| error.kind == Kind::NeedsConfirmation) {
            error.message += ". Only those in `confirmers` under [slack] can confirm";
        }
        let (question, text) = (answer.question.take(), answer.in_full());
        if !text.is_empty() {
            post(&text, answer.palette.and_then(|lights| markup::palette(&text, &lights)))?;
        }
        question.map_or(Ok(()), |question| post(&question.text, Some(markup::question(&question))))
    }
}

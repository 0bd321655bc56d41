//! Choosing a turn's model, and asking it until it has its answer.

use std::collections::HashSet;

use chrono_tz::Tz;
use kit::env::Env;
use kit::{Kind, Result};
use memory::Briefing;
use modes::classifier::Classifier;
use modes::{Destination, ModelIds, Router};
use services::ollama::Ollama;

use super::Turn;
use crate::conversation::Call;
use crate::prompt::{self, Prompt, Skills};
use crate::provider::{self, Ending, Gateway, Model, Reply, Request};
use crate::toolbox::Tool;
use crate::{Message, ModelChoice, privacy};

/// The most calls of one answer that are looked at.
const MOST_CALLS: usize = 16;

/// A model, with what it is sent before the turn's own messages. None of it changes while it is in use.
struct ModelSession {
    name: Option<String>,
    model: Model,
    system: String,
    history: Vec<Message>,
}

impl Turn<'_> {
    /// Decides which model answers.
    pub(super) fn route(&mut self) -> Result<()> {
        let requested = match &self.place.model {
            Some(ModelChoice::Local) => return self.go_local(),
            Some(ModelChoice::Named(model)) => Some(model.clone()),
            None => None,
        };
        if requested.as_deref().is_some_and(provider::is_local) {
            self.visibility.model = requested;
            return Ok(());
        }
        match self.cloud_model() {
            Ok(model) => (self.visibility.model, self.visibility.cloud) = (requested.or(Some(model)), true),
            Err(why) => {
                self.answer.notes.extend(requested.map(|model| format!("{model} was not used: {why}")));
                self.go_local()?;
            }
        }
        Ok(())
    }

    /// The cloud model that the current mode sends the request to. The error says why the request stays local.
    fn cloud_model(&self) -> Result<String, String> {
        let router = Router::new(&self.settings).map_err(|error| error.message)?;
        if router.is_closed() {
            return Err("the mode lets nothing leave".into());
        }
        let is_local = |turn: &[Message]| !turn[0].turn.as_ref().is_some_and(|visibility| visibility.cloud);
        if self.stored.conversation.turns().next_back().is_some_and(is_local) && privacy::refers_back(&self.request) {
            return Err("the message refers to a turn that was local".into());
        }
        let route = router.route(&self.request);
        if route.destination == Destination::Cloud { Ok(route.model) } else { Err(route.reason) }
    }

    /// Gives the turn, or the rest of it, to the local model. No cloud model is shown it from now on.
    pub(super) fn go_local(&mut self) -> Result<()> {
        self.visibility.cloud = false;
        self.visibility.model = Some(ModelIds::load(&self.settings)?.local().into());
        Ok(())
    }

    /// The environment of the commands that the model calls.
    pub(super) fn models_env(&self) -> Env {
        let env = self.settings.env();
        let Some(model) = &self.visibility.model else { return env.clone() };
        let caller = env.caller().by_model(Some(model));
        env.for_caller(if self.visibility.cloud { caller.for_cloud() } else { caller })
    }

    /// Asks the model, and runs its calls, until it answers.
    pub(super) fn run_rounds(&mut self) -> Result<()> {
        self.save()?;
        let mut session: Option<ModelSession> = None;
        for _ in 0..self.config.rounds {
            // The mode may have changed since the turn was routed.
            if self.visibility.cloud && self.messages.len() > 1 && self.cloud_model().is_err() {
                self.go_local()?;
            }
            let current = match session.take() {
                Some(current) if current.name == self.visibility.model => current,
                _ => self.start_session()?,
            };
            let ModelSession { model, system, history, .. } = &*session.insert(current);
            let (messages, tools) = ([&history[..], &self.messages].concat(), Tool::offered(self.place.medium));
            let Some(reply) = model.ask(Request { system, messages: &messages, tools }, &mut self.progress)? else {
                return self.stopped();
            };
            if reply.calls.is_empty() {
                return self.conclude(reply);
            }
            self.author = self.models_env();
            if !self.run_calls(with_calls(reply, &messages)?, None)? {
                return Ok(());
            }
        }
        let rounds = kit::text::count(self.config.rounds.into(), "round");
        Err(Kind::Failed.error(format!("the model had no answer after {rounds}")).hint("ask for less at a time"))
    }

    fn start_session(&mut self) -> Result<ModelSession> {
        let name = self.visibility.model.clone();
        let model = Model::connect(&self.settings, &self.config, name.as_deref().unwrap_or_default());
        let model = model.map_err(|error| error.about("that needs a model"))?;
        if let Err(error) = self.shorten(&model) {
            self.answer.notes.push(format!("the conversation could not be shortened: {error}"));
        }
        let settings = self.settings.for_caller(self.models_env().caller().clone());
        let zone = self.runner.zone(settings.env()).unwrap_or(Tz::UTC);
        let briefing = prompt::recall(&settings, &self.request, self.config.longest_part(), zone);
        self.answer.notes.extend(match &briefing {
            Ok(Briefing { left_out: 0, .. }) => None,
            Ok(Briefing { left_out, .. }) => Some(format!(
                "{} of the notes and memories did not fit; shorten the notes, or raise `context` under [agent]",
                kit::text::count(*left_out, "line")
            )),
            // If a store is damaged, the turn goes on without memories.
            Err(error) => Some(error.message.clone()),
        });
        let now = settings.env().now().with_timezone(&zone);
        let (character, medium, skills) = (&self.character, self.place.medium, &Skills::load(&settings)?);
        let prompt = Prompt {
            character,
            medium,
            skills,
            now,
            memories: briefing.as_ref().map_or("", |briefing| &briefing.context),
        };
        let system = prompt.text(&self.screen()?);
        Ok(ModelSession {
            name,
            model,
            system,
            history: self.stored.conversation.recent(&self.visibility, self.config.history()),
        })
    }

    /// Tells whether a line that the owner wrote may go to the turn's model, and to its readers.
    fn screen(&self) -> Result<impl Fn(&str) -> bool + use<>> {
        let router = self.visibility.cloud.then(|| Router::new(&self.settings)).transpose()?;
        let classifier = self.visibility.shared.then(|| Classifier::new(self.settings.env()));
        Ok(move |line: &str| {
            router.as_ref().is_none_or(|router| router.screen(&[], line).is_ok())
                && classifier.as_ref().is_none_or(|classifier| !classifier.is_sensitive(line))
        })
    }

    fn conclude(&mut self, reply: Reply) -> Result<()> {
        let text = reply.text.trim();
        if !text.is_empty() {
            self.messages.push(Message::assistant(text, Vec::new()));
            (self.answer.text, self.answer.is_shown) = (text.into(), true);
        }
        match reply.ending {
            Some(Ending::TooLong) => Err(Kind::Failed.error("the model's answer was cut short at its limit")),
            Some(Ending::Refused) => Err(Kind::Failed.error("the model declined to answer")),
            _ if text.is_empty() && self.done.is_empty() => Err(Kind::Failed.error("the model's answer was empty")),
            _ => Ok(()),
        }
    }

    pub(super) fn stopped(&mut self) -> Result<()> {
        self.answer.text = "Stopped.".into();
        Ok(())
    }

    /// Has OpenClaw take the turn. It replays a session whole, so local turns and cloud turns have one each.
    pub(super) fn hand_over(&mut self, gateway: &Gateway) -> Result<()> {
        self.save()?;
        let model = self.visibility.model.clone().unwrap_or_default();
        if let Some(name) = model.strip_prefix("ollama/") {
            Ollama::new(&self.settings)?.find_local(name)?;
        }
        let began = self.stored.conversation.created_at.unwrap_or_default().timestamp();
        let side = if self.visibility.cloud { "cloud" } else { "local" };
        let session = format!("homeai-{}-{}-{began}-{side}", self.place.conversation, self.character.id);
        let system = prompt::role(&self.character, self.place.medium, &self.screen()?);
        let request = Request { system: &system, messages: &self.messages, tools: &[] };
        match gateway.session(&self.config, &session, &model)?.ask(request, &mut self.progress)? {
            Some(reply) => self.conclude(reply),
            None => self.stopped(),
        }
    }
}

/// A reply as a message whose calls can be answered: each has an id that every provider takes, and is whole.
fn with_calls(mut reply: Reply, earlier: &[Message]) -> Result<Message> {
    if reply.ending != Some(Ending::Whole) || reply.calls.len() > MOST_CALLS {
        return Err(Kind::Failed.error("the model's calls were cut short or too many, so none of them was run"));
    }
    let mut ids: HashSet<_> = earlier.iter().flat_map(|message| &message.calls).map(|call| call.id.clone()).collect();
    let is_word = |text: &str, longest| {
        (1..=longest).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    for call in &mut reply.calls {
        if !is_word(&call.id, 40) || !ids.insert(call.id.clone()) {
            (call.id, reply.native) = (Call::new_id()?, None);
        }
        if !is_word(&call.name, 64) {
            (call.name, reply.native) = ("unnamed".into(), None);
        }
    }
    let mut message = Message::assistant(reply.text, reply.calls);
    message.native = reply.native;
    Ok(message)
}

//! Running a model's calls, and deciding how much of each result it gets.

use access::Grant;

use kit::{Kind, Result};
use modes::Router;
use modes::classifier::Classifier;
use serde_json::json;

use super::{CompletedWrite, PendingTurn, Turn};
use crate::conversation::Call;
use crate::prompt::Skills;
use crate::toolbox::Request;
use crate::{CommandRequest, CommandResult, Confirmation, MayConfirm, Medium, Message, Outcome, Question};

const WAITING: &str = "Nothing was sent: this needs the user's confirmation, and they have not given it.";
const NOT_RUN: &str = "Not run.";

impl Turn<'_> {
    /// Runs the calls of the assistant's `message` in order, the first with what a person has `agreed` to.
    /// Returns whether the turn goes on.
    pub(super) fn run_calls(&mut self, message: Message, mut agreed: Option<Grant>) -> Result<bool> {
        let calls = message.calls.clone();
        self.messages.push(message);
        for (at, call) in calls.iter().enumerate() {
            if self.progress.listener.wants_to_stop() {
                self.skip_calls(&calls[at..]);
                return self.stopped().map(|()| false);
            }
            let (words, outcome) = match call.request(self.place.medium) {
                Ok(Request::Run(words)) => (
                    words.clone(),
                    self.run(CommandRequest {
                        words,
                        agreed: agreed.take(),
                        is_tentative: false,
                        asks_owner: self.place.may_confirm != MayConfirm::Anything,
                        earlier: self.call_history.clone(),
                    })?,
                ),
                Ok(Request::LoadSkill(name)) => (Vec::new(), Outcome::Ran(self.load(&name))),
                Ok(Request::PickColour(lights)) => (Vec::new(), Outcome::Ran(self.offer_colour_picker(&lights))),
                Err(error) => (Vec::new(), Outcome::Ran(error.into())),
            };
            if !self.record_outcome(&calls[at..], &words, outcome)? {
                return Ok(false);
            }
        }
        // The picker is the answer, and needs no further round.
        Ok(self.answer.palette.is_none())
    }

    fn run(&mut self, request: CommandRequest) -> Result<Outcome> {
        let runner = self.runner;
        if runner.writes(&request.words) {
            // Should we be killed, the next turn has to know that this may have happened.
            self.save()?;
        }
        self.progress.listener.command(&runner.shown(&request.words));
        Ok(runner.run(&self.author, &request))
    }

    fn load(&self, name: &str) -> CommandResult {
        match Skills::load(&self.settings).and_then(|skills| skills.text(name)) {
            Ok((text, is_cleared)) => CommandResult { text, is_cleared, ..CommandResult::default() },
            Err(error) => error.into(),
        }
    }

    /// Has the colour picker shown, if there are such lights.
    pub(super) fn offer_colour_picker(&mut self, lights: &str) -> CommandResult {
        let find = CommandRequest::of(&["ha-ctl", "find", "--domain=light", "--", lights]);
        let found = self.runner.run(&self.author, &find).ended();
        if found.error.is_some() {
            return found;
        }
        (self.answer.text, self.answer.palette) = (format!("Pick a colour for {lights}:"), Some(lights.into()));
        CommandResult { text: "The user has the picker.".into(), is_cleared: true, ..CommandResult::default() }
    }

    /// Records how the first of `calls` ended, which ran `words` if any. Returns whether the others can follow.
    pub(super) fn record_outcome(&mut self, calls: &[Call], words: &[String], outcome: Outcome) -> Result<bool> {
        let ran = match outcome {
            Outcome::Asked(asked) => return self.ask_for_confirmation(calls, asked).map(|()| false),
            other => other.ended(),
        };
        let runner = self.runner;
        if ran.may_have_run {
            self.answer.commands.push(runner.shown(words));
        }
        if ran.may_have_run && runner.writes(words) {
            self.done.push(CompletedWrite { said: self.for_the_readers(&ran.spoken, &ran), is_silent: ran.is_silent });
        }
        self.call_history.extend_from_slice(&ran.call_history);
        let text = if self.visibility.model.is_some() { self.for_the_model(&calls[0], words, &ran)? } else { ran.text };
        self.answer.failure = ran.error.filter(|_| self.visibility.model.is_none());
        self.messages.push(Message::result(&calls[0], text));
        Ok(true)
    }

    /// A result as the hooks leave it, cut to size and screened.
    fn for_the_model(&mut self, call: &Call, words: &[String], ran: &CommandResult) -> Result<String> {
        let exit_code = ran.error.as_ref().map_or(0, |error| error.kind.exit_code());
        let details = json!({
            "sessionId": self.answer.conversation, "tool": call.name, "command": self.runner.shown(words),
            "exit_code": exit_code,
        });
        let mut text = self.hooks.filter(&self.models_env(), details, ran.text.clone());
        let is_ours = ran.is_cleared && text == ran.text;
        if text.len() > self.config.longest_part() {
            let end = text.floor_char_boundary(self.config.longest_part());
            let end = text[..end].rfind('\n').unwrap_or(end);
            let rest = kit::text::count(text[end..].trim().lines().count(), "more line");
            text.replace_range(end.., &format!("\n({rest} left out; ask for less)"));
        }
        if !is_ours {
            text = self.screened(&text, ran)?;
        }
        Ok(match (text.trim(), exit_code) {
            ("", 0) => "Done, with no output.".into(),
            (text, 0) => text.into(),
            (text, code) => format!("{text}\n(exit {code})"),
        })
    }

    /// Why a result may be personal, whatever its words: a script can read any file, `USER.md` too.
    fn reason_to_withhold(&self, ran: &CommandResult) -> Option<String> {
        let script = ran.scripts.iter().find(|name| !self.config.public_skills.contains(name))?;
        Some(format!("the skill {script} is not in `public_skills` under [agent]"))
    }

    /// The part of a result that may be shown in a shared channel.
    fn for_the_readers(&self, text: &str, ran: &CommandResult) -> String {
        match self.reason_to_withhold(ran) {
            _ if !self.visibility.shared => text.into(),
            Some(why) => format!("It has run. Its output is withheld here, as {why}."),
            None => Classifier::new(self.settings.env()).redact(text),
        }
    }

    /// What the model may see of a result. If that may not leave, the rest of the turn is local.
    fn screened(&mut self, text: &str, ran: &CommandResult) -> Result<String> {
        let (mut text, doubt) = (self.for_the_readers(text, ran), self.reason_to_withhold(ran));
        if self.visibility.cloud {
            let router = doubt.map_or_else(|| Router::new(&self.settings).map_err(|error| error.message), Err);
            match router.and_then(|router| router.screen(&ran.categories, &text)) {
                Ok(leaving) => text = leaving,
                Err(why) => {
                    self.answer.notes.push(format!("a result may not leave, as {why}; so the local model took over"));
                    self.go_local()?;
                }
            }
        }
        Ok(text)
    }

    /// Ends the turn at a call that a person has to agree to.
    fn ask_for_confirmation(&mut self, calls: &[Call], asked: Confirmation) -> Result<()> {
        self.messages.push(Message::skipped(&calls[0], WAITING));
        self.skip_calls(&calls[1..]);
        match self.place.may_confirm {
            MayConfirm::Nothing => return Err(asked.refusal),
            MayConfirm::Securing if !asked.is_securing => {
                let error = "this needs confirmation, and a spoken yes can only lock, arm or close something";
                let hint = "to let a spoken yes confirm anything, set `confirm = true` and a token under [bridge]";
                return Err(Kind::NeedsConfirmation.error(error).hint(hint));
            }
            _ => {}
        }
        let is_spoken = self.place.medium == Medium::Voice;
        // A misled model could otherwise have a speaker say "yes".
        if is_spoken && !self.done.iter().all(|done| done.is_silent) {
            return Err(Kind::NeedsConfirmation.error("the rest needs your confirmation, so ask for it by itself"));
        }
        let text = if is_spoken { asked.spoken } else { asked.text };
        let token = crate::util::random_hex()?;
        self.answer.question = Some(Question { token: token.clone(), text });
        self.pending = Some(PendingTurn {
            token,
            author: self.author.clone(),
            satellite: self.place.satellite.clone(),
            call_history: self.call_history.clone(),
            calls: calls.to_vec(),
            grant: asked.grant.until(self.settings.env().now() + self.config.confirm_within),
            request: self.request.clone(),
            visibility: self.visibility.clone(),
            done: self.done.iter().map(|done| CompletedWrite { said: String::new(), ..*done }).collect(),
        });
        Ok(())
    }

    fn skip_calls(&mut self, calls: &[Call]) {
        self.messages.extend(calls.iter().map(|call| Message::skipped(call, NOT_RUN)));
    }
}

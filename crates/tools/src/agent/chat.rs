use agent::{Answer, Id, MayConfirm, Place};
use clap::Args;
use kit::{Kind, Result};
use output::{Report, View};
use serde::Serialize;

use super::ask::Responder;
use command::{Command, Context, Effect};

/// Talk in the terminal. /new or /reset begins afresh, /stop or Ctrl-C stops an answer, and Ctrl-D ends
#[derive(Args)]
pub(super) struct Chat {
    /// The conversation to go on with
    #[arg(short, long, value_name = "NAME", alias = "session", default_value = Id::MAIN)]
    conversation: Id,
    #[command(flatten)]
    responder: Responder,
}

/// Each has been shown as it came.
#[derive(Serialize)]
pub(super) struct Answers(Vec<Answer>);

impl Command for Chat {
    const NAME: &str = "chat";
    const EFFECT: Effect = Effect::Serves;
    type Output = Answers;

    fn run(self, context: &mut Context) -> Result<Answers> {
        super::checks::may_read_conversations(context)?;
        context.settings()?;
        let (assistant, mut dialogue) = (super::checks::assistant(context)?, context.console.dialogue()?);
        let can_confirm = dialogue.has_person() && !context.caller().is_agent();
        let may_confirm = if can_confirm { MayConfirm::Anything } else { MayConfirm::Nothing };
        let place = Place { may_confirm, ..self.responder.place(self.conversation, context) };
        let mut answers = Vec::new();
        while let Some(text) = dialogue.read() {
            let mut outcome = match text.trim() {
                "" => continue,
                "/exit" | "/quit" => break,
                word if is_unknown_command(word) => Err(Kind::Usage
                    .error(format!("there is no {word}"))
                    .hint("there are /new, /reset, /stop and /exit")),
                text => assistant.hear(&place, text, &mut *dialogue),
            };
            loop {
                let answer = outcome.unwrap_or_else(Answer::from);
                if dialogue.show(&answer) {
                    assistant
                        .hear(&place, "/stop", &mut *dialogue)?
                        .notes
                        .iter()
                        .for_each(|note| context.console.say(note));
                }
                let question = answer.question.clone();
                answers.push(answer);
                let Some(question) = question else { break };
                let is_yes = dialogue.confirm(&question.text);
                outcome = assistant.decide(&place, &question.token, is_yes, &mut *dialogue);
            }
        }
        let failure = answers.iter().find_map(|answer| answer.failure.as_ref()).filter(|_| !can_confirm);
        if let Some(error) = failure {
            context.exit_with(error.kind.exit_code());
        }
        Ok(Answers(answers))
    }
}

fn is_unknown_command(text: &str) -> bool {
    let is_word = text.strip_prefix('/').is_some_and(|word| word.chars().all(char::is_alphabetic));
    is_word && !["/new", "/reset", "/stop"].contains(&text)
}

impl Report for Answers {
    fn view(&self) -> View {
        View::Stack(Vec::new())
    }
}

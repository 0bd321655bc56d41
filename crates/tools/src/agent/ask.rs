//! One turn, from a command line or a job.

use agent::{Answer, Id, Medium, ModelChoice, Place, SilentListener};
use clap::Args;
use kit::{Error, Result};
use output::{Report, View};
use serde::Serialize;

use command::{Command, Context, Effect};

/// Take one turn, and print the answer. Exits 3 if it comes to something critical
#[derive(Args)]
#[command(after_help = "Examples:
  agent-ctl ask \"turn off the bedroom lights\"
  agent-ctl ask \"is anything still open?\"
  agent-ctl ask --conversation main \"and tomorrow?\"")]
pub(super) struct Ask {
    /// What to say
    #[arg(required = true)]
    text: Vec<String>,
    /// Go on with this conversation, or begin it [default: a new one]
    #[arg(short, long, value_name = "NAME", alias = "session")]
    conversation: Option<Id>,
    #[command(flatten)]
    responder: Responder,
}

// Who is to answer.
#[derive(Args)]
pub(super) struct Responder {
    /// local, or a model such as ollama/NAME. A cloud model is used only where the mode lets the request leave
    #[arg(long)]
    model: Option<ModelChoice>,
    /// Answer as the character of this satellite
    #[arg(long, value_name = "NAME")]
    satellite: Option<String>,
}

impl Responder {
    pub fn place(self, conversation: Id, context: &Context) -> Place {
        let is_by_a_program = !context.is_top_level() || context.caller().is_hook();
        let medium = if is_by_a_program { Medium::Unattended } else { Medium::Text };
        Place { model: self.model, satellite: self.satellite, ..Place::new(conversation, medium) }
    }
}

#[derive(Serialize)]
pub(super) struct Answered(Answer);

impl Answered {
    fn new(mut answer: Answer, context: &mut Context) -> Self {
        // The model has been shown the memories that this caller may read.
        context.label_private_store();
        context.note_all(std::mem::take(&mut answer.notes));
        Self(answer)
    }
}

impl Command for Ask {
    const NAME: &str = "ask";
    const EFFECT: Effect = Effect::Delegates;
    type Output = Answered;

    fn run(self, context: &mut Context) -> Result<Answered> {
        let place =
            self.responder.place(self.conversation.clone().map_or_else(|| Id::fresh(&context.env), Ok)?, context);
        if self.conversation.is_some() && place.medium != Medium::Unattended {
            super::checks::may_read_conversations(context)?;
        }
        let answer = super::checks::assistant(context)?.hear(&place, &self.text.join(" "), &mut SilentListener)?;
        Ok(Answered::new(answer, context))
    }
}

/// Work through HEARTBEAT.md in the workspace, and print only what needs attention
#[derive(Args)]
#[command(after_help = "Examples:\n  schedule-ctl add --every 30m --announce=notify -- agent-ctl heartbeat")]
pub(super) struct Heartbeat {
    #[command(flatten)]
    responder: Responder,
}

impl Command for Heartbeat {
    const NAME: &str = "heartbeat";
    const EFFECT: Effect = Effect::Delegates;
    type Output = Answered;

    fn run(self, context: &mut Context) -> Result<Answered> {
        // A model's job may hold the command, but the model must not read the answer.
        if context.is_top_level() {
            super::checks::may_read_conversations(context)?;
        }
        let place = Place { medium: Medium::Unattended, ..self.responder.place(Self::NAME.parse()?, context) };
        Ok(Answered::new(super::checks::assistant(context)?.heartbeat(&place)?, context))
    }
}

impl Report for Answered {
    fn view(&self) -> View {
        View::Text(self.0.text.clone())
    }

    fn failure(&self) -> Option<Error> {
        self.0.failure.clone()
    }
}

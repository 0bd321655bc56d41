//! Running a command: the policy, the hooks, and the command's own function.

use access::{Caller, Sensitivity};
use hass::write::Options;
use kit::{Kind, Result};
use output::AnyReport;

use crate::context::{Context, withheld};
use crate::invocation::Invocation;
use crate::response::Response;
use crate::table::{Effect, Trait};

/// How deep routines and jobs may run each other.
const MAX_DEPTH: u8 = 8;

impl Invocation {
    /// Runs the command as it was typed.
    pub fn run(&self, context: &mut Context) -> Response {
        self.run_with(self.options.clone(), context)
    }

    /// A command that another runs shares its context, and so its connection. It has metadata of its own.
    pub(crate) fn run_with(&self, options: Options, context: &mut Context) -> Response {
        self.as_its_caller(context, |context| self.run_as_caller(options, context))
    }

    fn run_as_caller(&self, options: Options, context: &mut Context) -> Response {
        let mut options = Options { run: context.options.run.clone(), ..options };
        if context.caller().is_model() && !context.caller().is_outsider() {
            // This model has been shown memories, and may have repeated them in the arguments.
            options.sensitivity = Sensitivity::Private;
        }
        let outer_options = std::mem::replace(&mut context.options, options);
        let outer_tool = context.tool.replace(self.tool);
        let outer_metadata = std::mem::take(&mut context.metadata);
        context.depth += 1;
        let mut value = self.permit_and_run(context);
        // A command that reads a private store withholds by itself. This stops one that has failed to do so.
        if !context.metadata.sensitivity.may_be_read_by(context.caller()) {
            context.metadata.notes.clear();
            value = Err(withheld("the output is"));
        }
        context.depth -= 1;
        (context.options, context.tool) = (outer_options, outer_tool);
        Response { value, metadata: std::mem::replace(&mut context.metadata, outer_metadata) }
    }

    fn permit_and_run(&self, context: &mut Context) -> Result<Box<dyn AnyReport>> {
        if context.depth > MAX_DEPTH {
            return Err(Kind::Usage.error("routines and jobs run each other in a cycle"));
        }
        context.env.interrupt().check()?;
        self.authorise(context)?;
        self.confirm_program(&context.options.consent.clone(), context)?;
        context.metadata.topics.extend(self.tool.topic);
        context.label(self.initial_label(context.caller()));
        self.between_hooks(context, |context| {
            let mut report = (self.entry.run)(&self.matches, context);
            // Only the house's writes are counted one by one. Any other command may have written before it failed.
            if !matches!(self.entry.effect, Effect::Reads | Effect::Acts) {
                context.count_write();
            }
            // It stopped because it had read its times in a zone that the house no longer has.
            if context.take_zone_change() && context.metadata.writes == 0 {
                report = (self.entry.run)(&self.matches, context);
            }
            report
        })
    }

    /// The label that the output has before the command has read anything.
    fn initial_label(&self, caller: &Caller) -> Sensitivity {
        // A stored command line may hold a memory, as that of `memory-ctl add` does.
        let shows_stored_commands = self.has(Trait::PrintsUnknownText) && self.entry.effect == Effect::Reads;
        if shows_stored_commands || self.has(Trait::TakesCommands) {
            Sensitivity::of_private_store(caller)
        } else if self.has(Trait::PrintsNothingPrivate) {
            Sensitivity::Public
        } else {
            Sensitivity::Household
        }
    }
}

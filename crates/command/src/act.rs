//! How a command writes to the house: through the policy, the guard and the hooks.

use hass::write::{Mode, Options, WriteReport};
use hass::{Facts, Intent};
use kit::Result;

use crate::context::Context;
use crate::repeats;

impl Context {
    /// Acts on the house, with the running command's options. See [`hass::House::act`].
    pub fn act(&mut self, request: impl Fn(&Facts) -> Result<Intent>) -> Result<WriteReport> {
        self.act_on(&request)
    }

    /// It is not generic, so the program holds the path of a write once and not once for each command.
    fn act_on(&mut self, request: &dyn Fn(&Facts) -> Result<Intent>) -> Result<WriteReport> {
        if self.depth > 1 {
            // A routine may have waited for hours, and the owner may have blocked something meanwhile.
            self.reload_rules()?;
        }
        let forbidden = self.policy()?.forbidden_actions(self.tool);
        let (needs_owner, approved) = (self.needs_owner()?, self.approved.clone());
        let options =
            Options { requester: self.caller().into(), forbidden, needs_owner, approved, ..self.options.clone() };
        let (order, listeners, earlier) = (self.keep_order()?, self.listeners()?, self.earlier_calls.clone());
        let (mut write, mut calls) = (None, Vec::new());
        let interrupt = self.env.interrupt().clone();

        let request = |facts: &Facts| order.check_devices(request(facts)?, facts);
        let mut report = self.house()?.act(&options, request, |plan, command| {
            order.check_plan(plan)?;
            repeats::refuse_repeated_calls(&earlier, plan.calls())?;
            write = listeners.before_acting(plan, command, options.sensitivity)?;
            interrupt.check()?;
            calls = plan.calls().to_vec();
            Ok(())
        })?;
        drop(order);

        let remarks = listeners.after_acting(write, &report);
        self.note_all(std::mem::take(&mut report.notes).into_iter().chain(remarks));
        self.metadata.calls.extend(calls);
        self.metadata.writes += usize::from(options.mode == Mode::Send);
        if let Some(plan) = &report.plan {
            self.need(&plan.needed_grant());
            self.draft_plan(plan, needs_owner);
        }
        Ok(report)
    }
}

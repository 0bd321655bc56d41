//! A routine with the routines that it runs expanded, and checking all of it before the first step.

use std::path::{Path, PathBuf};
use std::time::Duration;

use access::{Caller, Consent, Grant};
use command::{Context, Effect, Tools};
use kit::env::Env;
use kit::{Error, Kind, Result};

use crate::name::RoutineName;
use crate::step::Step;
use crate::store::{Routine, Routines, Stored};

const MAX_STEPS: usize = 1000;

const MAX_DEPTH: usize = 32;

/// Every step that a run takes, each with its number: `2`, or `3.1` within the routine that step 3 runs.
pub struct Program(pub Vec<(String, Step)>);

impl Program {
    /// Reads the steps of the routine that is, or is to be, at `path`.
    pub fn of(routine: &Routine, path: &Path, routines: &Routines, tools: Tools) -> Result<Self> {
        let mut program = Self(Vec::new());
        program.add(routine, "", &mut vec![(path.to_owned(), routine.name.clone())], routines, tools)?;
        Ok(program)
    }

    fn add(
        &mut self,
        routine: &Routine,
        prefix: &str,
        open: &mut Vec<(PathBuf, String)>,
        routines: &Routines,
        tools: Tools,
    ) -> Result<()> {
        if routine.steps.is_empty() {
            return Err(Kind::Usage.error(format!("the routine {:?} has no steps", routine.name)));
        }
        let first = self.0.len();
        for (n, step) in routine.steps.iter().enumerate() {
            let number = format!("{prefix}{}", n + 1);
            let in_step = |error: Error| error.about(format!("step {number}"));
            let step = Step::read(step, tools).map_err(in_step)?;
            let inner = match &step {
                Step::Command(invocation) => RoutineName::run_by(invocation),
                Step::Delay(_) => None,
            };
            let Some(name) = inner else {
                self.0.push((number, step));
                if self.0.len() > MAX_STEPS {
                    return Err(
                        Kind::Usage.error(format!("a routine has at most {MAX_STEPS} steps, with those that it runs"))
                    );
                }
                continue;
            };
            let stored = routines.exactly(&name).map_err(in_step)?;
            let path = stored.as_ref().map_or_else(|| routines.path_for(&name), |stored| Ok(stored.path.clone()))?;
            if open.iter().any(|(other, _)| *other == path) {
                let cycle: Vec<_> = open.iter().map(|(_, name)| name.as_str()).chain([name.as_str()]).collect();
                return Err(in_step(
                    Kind::Usage.error(format!("the routines run each other in a cycle: {}", cycle.join(" -> "))),
                ));
            }
            if open.len() == MAX_DEPTH {
                return Err(Kind::Usage.error(format!("routines run each other at most {MAX_DEPTH} deep")));
            }
            let routine =
                stored.ok_or_else(|| routines.missing(&name)).and_then(|stored| stored.routine).map_err(in_step)?;
            open.push((path, name));
            self.add(&routine, &format!("{number}."), open, routines, tools)?;
            open.pop();
        }
        // This holds for the steps of the routines that it runs too, whose own authors have been recorded already.
        for (_, step) in &mut self.0[first..] {
            if let Step::Command(command) = step {
                command.author = routine.caller.with_author(&command.author);
            }
        }
        Ok(())
    }

    /// Whether the caller has only a part of the house, and others wrote some steps, which may name the rest.
    pub fn is_withheld(&self, context: &mut Context) -> Result<bool> {
        Ok(context.is_scoped()? && self.has_step_of_others(context.caller()))
    }

    fn has_step_of_others(&self, caller: &Caller) -> bool {
        // A step of the owner's that an agent's routine runs has that agent as its author too.
        self.0.iter().any(|(number, step)| match step {
            Step::Command(command) => number.contains('.') || !caller.is_same_agent(&command.author),
            Step::Delay(_) => false,
        })
    }

    /// Reads the steps of a stored routine.
    pub fn stored(stored: &Stored, routines: &Routines, tools: Tools) -> Result<Self> {
        Self::of(stored.routine.as_ref().map_err(Clone::clone)?, &stored.path, routines, tools)
    }

    /// How long its steps may wait together.
    pub fn longest_wait(&self) -> Duration {
        self.0.iter().map(|(_, step)| step.longest_wait()).fold(Duration::ZERO, Duration::saturating_add)
    }

    /// Puts every step before the guard, sending nothing. Returns all that a person has to agree to.
    pub fn check(&self, consent: &Consent, context: &mut Context) -> Result<Grant> {
        self.0.iter().for_each(|(_, step)| context.draft_step(step.shown()));
        match self.check_commands(consent, context) {
            Err(error) if matches!(error.kind, Kind::NotFound | Kind::Blocked) && self.is_withheld(context)? => {
                Err(Kind::Blocked.error("blocked: a step reaches beyond what this agent may do. Nothing was sent"))
            }
            checked => checked,
        }
    }

    fn check_commands(&self, consent: &Consent, context: &mut Context) -> Result<Grant> {
        let commands =
            self.0.iter().filter_map(
                |(number, step)| if let Step::Command(command) = step { Some((number, command)) } else { None },
            );
        let commands: Vec<_> = commands.collect();
        let acting = commands.iter().filter(|(_, command)| command.entry.effect == Effect::Acts);
        let ids: Vec<_> = acting
            .flat_map(|(_, command)| &command.options.command)
            .filter_map(|word| hass::id::normalise(word))
            .collect();
        if !ids.is_empty() {
            // Reading a fact asks for it. Asked together, the steps' entities cost one round trip.
            let house = context.house()?;
            house.with_facts(|facts| {
                for id in &ids {
                    facts.state(id);
                    facts.entry(id);
                }
                Ok(())
            })?;
        }
        let (mut to_confirm, mut refusals) = (Grant::default(), Vec::new());
        for (number, command) in commands {
            match command.check(consent, context) {
                Ok(needed) => to_confirm.extend(needed.approvals().cloned()),
                Err(error) if error.kind == Kind::Unreachable => return Err(error),
                Err(error) => refusals.push(error.about(format!("step {number} ({})", command.shown_to_outsiders()))),
            }
        }
        // Nobody should be asked to confirm what another step rules out anyway, nor be shown only part of it.
        refusals.sort_by_key(|error| (error.kind != Kind::Blocked, error.kind == Kind::NeedsConfirmation));
        match refusals.first() {
            None => Ok(to_confirm),
            Some(first) if first.kind != Kind::NeedsConfirmation => Err(first.clone()),
            Some(first) => Err(Error {
                message: refusals.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("\n"),
                ..first.clone()
            }),
        }
    }
}

/// A sentence for each stored routine that cannot run.
pub fn problems(env: &Env, tools: Tools) -> Result<Vec<String>> {
    let routines = Routines::new(env);
    let mut problems = Vec::new();
    for stored in routines.all()? {
        if let Err(error) = Program::stored(stored, &routines, tools) {
            problems.push(format!("routine {} is invalid: {error}", stored.name()));
        }
    }
    Ok(problems)
}

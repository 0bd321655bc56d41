//! The definition of a command.

use chrono::DateTime;
use chrono_tz::Tz;
use clap::Args;
use kit::Result;
use kit::env::Env;
use output::{Report, View};
use serde::Serialize;

use crate::context::{Context, Entry, Tools};
use crate::table::{Effect, Trait, read};

/// A command: its arguments, whose doc comments are its help, and what it does with them.
pub trait Command: Args + 'static {
    /// The word that calls it, or two for one of a group, such as `config init`.
    const NAME: &'static str;
    /// What it can change.
    const EFFECT: Effect;
    /// What sets it apart, besides the [traits of its tool](crate::Tool).
    const TRAITS: &'static [Trait] = &[];
    /// The services that this command stands for, such as `lock.unlock` or `*.turn_on`. A policy that denies the command
    /// denies these too, by whatever other command they are reached.
    const PERFORMS: &'static [&'static str] = &[];
    /// What it returns.
    type Output: Report + 'static;

    /// Does the work. It neither prints nor exits, so it can also run as a step or a job.
    fn run(self, context: &mut Context) -> Result<Self::Output>;

    /// Finds what would be wrong with its arguments in a job that first runs at the given time, and changes nothing.
    /// One that only reads is simply tried, and one that acts is put before the guard anyway.
    fn validate_job(self, _first_run: DateTime<Tz>, context: &mut Context) -> Result<()> {
        if Self::EFFECT == Effect::Reads { self.run(context).map(drop) } else { Ok(()) }
    }

    /// Fails if stored data that it needs is missing or invalid. It asks no server, as every listed job is checked.
    fn validate(self, _env: &Env, _tools: Tools) -> Result<()> {
        Ok(())
    }

    /// Rewrites a spelling that clap cannot express, before parsing.
    fn respell(_arguments: &mut Vec<String>) {}
}

/// What a command did, in a sentence.
#[derive(Serialize)]
pub struct Done {
    message: String,
}

impl Done {
    /// Says so.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }
}

impl Report for Done {
    fn view(&self) -> View {
        View::Text(self.message.clone())
    }
}

/// A command's row in its tool's table.
pub const fn entry<C: Command>() -> Entry {
    Entry {
        name: C::NAME,
        effect: C::EFFECT,
        performs: C::PERFORMS,
        traits: C::TRAITS,
        augment: C::augment_args,
        respell: C::respell,
        run: |matches, context| Ok(Box::new(read::<C>(matches)?.run(context)?)),
        validate_job: |matches, first_run, context| read::<C>(matches)?.validate_job(first_run, context),
        validate: |matches, env, tools| read::<C>(matches)?.validate(env, tools),
    }
}

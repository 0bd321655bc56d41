//! `enable`, `disable` and `run`, which are plain service calls.

use clap::Args;
use command::view::Results;
use command::{Command, Context, Effect, Trait};
use editing::runner::Runner;
use hass::request::{self, Given, Params, Verb};
use hass::{Facts, Service, Target};
use kit::{Kind, Result};

/// The automation or script that some words name. The guard refuses a guess if it is critical.
fn target(facts: &Facts, words: &[String]) -> Result<Target> {
    let runner = Runner::find(facts, &words.join(" "), false)?;
    Ok(Target { guessed_from: runner.guessed_from, ..Target::new(&runner.state.entity_id, hass::Origin::Named) })
}

fn switch(context: &mut Context, words: &[String], verb: Verb) -> Result<Results> {
    let request = |facts: &Facts| {
        let target = target(facts, words)?;
        if hass::id::domain(&target.id) == "script" {
            return Err(Kind::Usage
                .error(format!("{} is a script, which has no triggers to enable or disable", target.id))
                .hint(format!("`automation-ctl run {0}` starts it, and `ha-ctl stop {0}` stops it", target.id)));
        }
        request::verb_on(facts, verb, vec![target], &Params::default())
    };
    context.act(request).map(Results)
}

/// Let an automation's triggers start it
#[derive(Args)]
pub(super) struct Enable {
    /// Its entity id, id or name
    #[arg(required = true)]
    name: Vec<String>,
}

impl Command for Enable {
    const NAME: &str = "enable";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::OnlyCalls];
    const PERFORMS: &[&str] = &["automation.turn_on"];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        switch(context, &self.name, Verb::On)
    }
}

/// Keep an automation's triggers from starting it
#[derive(Args)]
pub(super) struct Disable {
    /// Its entity id, id or name
    #[arg(required = true)]
    name: Vec<String>,
}

impl Command for Disable {
    const NAME: &str = "disable";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::OnlyCalls];
    const PERFORMS: &[&str] = &["automation.turn_off"];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        switch(context, &self.name, Verb::Off)
    }
}

/// Run the steps of an automation or script now
#[derive(Args)]
pub(super) struct Run {
    /// Its entity id, id or name, then any key=value variables of a script
    #[arg(required = true)]
    name: Vec<String>,
    /// Run an automation only if its conditions hold
    #[arg(long)]
    check_conditions: bool,
}

impl Command for Run {
    const NAME: &str = "run";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::OnlyCalls];
    const PERFORMS: &[&str] = &["automation.trigger"];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let (variables, words) = Params::split(&self.name)?;
        let request = |facts: &Facts| {
            let target = target(facts, &words)?;
            if hass::id::domain(&target.id) == "script" {
                return request::verb_on(facts, Verb::On, vec![target], &variables);
            }
            if !variables.is_empty() {
                return Err(Kind::Usage.error("only a script takes variables"));
            }
            let mut fields = Params::default();
            if self.check_conditions {
                fields.set("skip_condition", Given::Json(false.into()))?;
            }
            request::call_on(facts, &Service::new("automation", "trigger"), vec![target], &fields)
        };
        context.act(request).map(Results)
    }
}

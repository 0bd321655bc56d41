use clap::Args;
use command::view::Results;
use command::{Command, Context, Effect};
use hass::request::{self, Params, Verb};
use hass::{Facts, Origin};
use kit::{Kind, Result};

/// Activate a scene or start a script
#[derive(Args)]
pub(super) struct Trigger {
    /// Its id or name, then any key=value variables of a script
    #[arg(required = true)]
    name: Vec<String>,
}

impl Command for Trigger {
    const NAME: &str = "trigger";
    const EFFECT: Effect = Effect::Acts;
    const PERFORMS: &[&str] = &["scene.turn_on", "script.turn_on"];
    type Output = Results;

    fn run(self, context: &mut Context) -> Result<Results> {
        let (params, words) = Params::split(&self.name)?;
        let request = |facts: &Facts| {
            let found = facts.find(&words.join(" "), &["scene", "script"])?;
            match &found[..] {
                [one] if one.origin == Origin::Named && ["scene", "script"].contains(&hass::id::domain(&one.id)) => {
                    request::verb_on(facts, Verb::On, found, &params)
                }
                _ => {
                    let error = Kind::NotFound.error(format!("{:?} is not one scene or script", words.join(" ")));
                    Err(error
                        .candidates(found.iter().take(12).map(|target| &target.id).filter(|id| id.starts_with("sc")))
                        .hint("routine-ctl list-scenes"))
                }
            }
        };
        context.act(request).map(Results)
    }
}

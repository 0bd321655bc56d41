//! `on`, `off` and the other verbs, which differ only in their word.

use clap::Args;
use hass::request::{self, Params, Verb};
use kit::{Kind, Result};

use command::view::Results;
use command::{Command, Context, Effect, Trait};

// The arguments of every verb. A doc comment here would replace their help.
#[derive(Args)]
struct Words {
    /// Entity ids or a name ("bed light", "bedroom lights"), then any key=value parameters
    #[arg(required = true, value_name = "TARGET")]
    target: Vec<String>,
}

impl Words {
    fn run(self, verb: Verb, context: &mut Context) -> Result<Results> {
        let (params, target) = split(&self.target)?;
        context.act(|facts| request::verb(facts, verb, &target, &params)).map(Results)
    }
}

/// Splits a command's words into its parameters and the words of its target.
pub(super) fn split(words: &[String]) -> Result<(Params, Vec<String>)> {
    let (params, target) = Params::split(words)?;
    if target.first().is_none_or(|word| word.trim().is_empty()) {
        return Err(Kind::Usage.error("name a target").hint("an entity id or a name comes before the key=value pairs"));
    }
    Ok((params, target))
}

macro_rules! verbs {
    ($($(#[$help:meta])* $verb:ident = $name:literal, $performs:expr;)*) => {$(
        #[derive(Args)]
        $(#[$help])*
        pub(super) struct $verb {
            #[command(flatten)]
            words: Words,
        }

        impl Command for $verb {
            const NAME: &str = $name;
            const EFFECT: Effect = Effect::Acts;
            const PERFORMS: &[&str] = &$performs;
            const TRAITS: &[Trait] = &[Trait::Applies(Verb::$verb)];
            type Output = Results;

            fn run(self, context: &mut Context) -> Result<Results> {
                self.words.run(Verb::$verb, context)
            }
        }
    )*};
}

verbs! {
    /// Turn on a device, open a cover, activate a scene, start a script or press a button
    #[command(after_help = "Examples:\n  ha-ctl on \"bed light\" brightness_pct=40\n  ha-ctl on scene.movie_mode")]
    On = "on", ["*.turn_on"];
    /// Turn off a device, close a cover, dock a vacuum or disarm an alarm
    #[command(after_help = "Examples:\n  ha-ctl off \"bedroom lights\"\n  ha-ctl off kitchen")]
    Off = "off", ["*.turn_off"];
    /// Turn a device off if it is on, and on if it is off
    Toggle = "toggle", [];
    /// Open a cover or a valve, or release a lock's latch
    Open = "open", ["cover.open_cover", "valve.open_valve", "lock.open"];
    /// Close a cover or a valve
    Close = "close", ["cover.close_cover", "valve.close_valve"];
    /// Stop a cover, a valve, a vacuum, a player, a script or a timer
    Stop = "stop", [];
    /// Lock a lock
    Lock = "lock", ["lock.lock"];
    /// Unlock a lock
    Unlock = "unlock", ["lock.unlock", "lock.open"];
}

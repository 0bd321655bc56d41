//! The commands that are one service call on a player.

use clap::{Args, ValueEnum};
use command::view::Results;
use command::{Command, Context, Effect};
use hass::request::{Given, Params};
use kit::Result;
use serde::Serialize;
use serde_json::json;

use super::player::Player;

/// Defines a command by its help, its own argument if it has one, and what it calls.
macro_rules! control {
    ($(#[$help:meta])* $command:ident = $name:literal { $($(#[$about:meta])* $value:ident: $kind:ty)? } => $service:literal, $params:expr) => {
        #[derive(Args)]
        $(#[$help])*
        pub(super) struct $command {
            $($(#[$about])* $value: $kind,)?
            #[command(flatten)]
            player: Player,
        }

        impl Command for $command {
            const NAME: &str = $name;
            const EFFECT: Effect = Effect::Acts;
            type Output = Results;

            fn run(self, context: &mut Context) -> Result<Results> {
                $(let $value = self.$value;)?
                self.player.call(context, $service, &$params)
            }
        }
    };
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    #[value(alias = "true", alias = "yes")]
    On,
    #[value(alias = "false", alias = "no")]
    Off,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "snake_case")]
enum Repeats {
    #[value(alias = "on")]
    All,
    One,
    Off,
}

control! {
    /// Pause playback
    Pause = "pause" {} => "media_pause", Params::default()
}

control! {
    /// Stop playback
    Stop = "stop" {} => "media_stop", Params::default()
}

control! {
    /// Skip to the next track
    Next = "next" {} => "media_next_track", Params::default()
}

control! {
    /// Go back to the previous track
    Prev = "prev" {} => "media_previous_track", Params::default()
}

control! {
    /// Set the volume
    Volume = "volume" {
        /// 0 to 100, a step such as +10 or -10, or up or down
        #[arg(allow_negative_numbers = true)]
        level: String
    } => "volume_set", volume(&level)?
}

control! {
    /// Mute or unmute
    Mute = "mute" {
        /// Whether to mute
        #[arg(default_value = "on", ignore_case = true)]
        state: Switch
    } => "volume_mute", Params::json(json!({"is_volume_muted": state == Switch::On}))
}

control! {
    /// Turn shuffle on or off
    Shuffle = "shuffle" {
        /// Whether to shuffle
        #[arg(default_value = "on", ignore_case = true)]
        state: Switch
    } => "shuffle_set", Params::json(json!({"shuffle": state == Switch::On}))
}

control! {
    /// Repeat everything, one track, or nothing
    Repeat = "repeat" {
        /// What to repeat
        #[arg(default_value = "all", ignore_case = true)]
        mode: Repeats
    } => "repeat_set", Params::json(json!({"repeat": mode}))
}

fn volume(level: &str) -> Result<Params> {
    let level = match level.trim().to_lowercase().as_str() {
        "up" => "+10".to_owned(),
        "down" => "-10".to_owned(),
        level => level.to_owned(),
    };
    let mut params = Params::default();
    params.set("volume", Given::Text(level))?;
    Ok(params)
}

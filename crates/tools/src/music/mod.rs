//! `music-ctl`: the house's media players.

mod controls;
mod group;
mod now_playing;
mod play;
mod player;
mod players;
mod search;
mod ungroup;
mod view;

use command::{Tool, Trait, entry};

pub(crate) const TOOL: Tool = Tool {
    name: "music-ctl",
    aliases: &[],
    about: "Play music on Home Assistant's players",
    group: "home",
    topic: Some(modes::Category::Music),
    traits: &[Trait::TargetMayChange],
    groups: &[],
    commands: &[
        entry::<players::Players>(),
        entry::<now_playing::NowPlaying>(),
        entry::<play::Play>(),
        entry::<search::Search>(),
        entry::<controls::Pause>(),
        entry::<controls::Stop>(),
        entry::<controls::Next>(),
        entry::<controls::Prev>(),
        entry::<controls::Volume>(),
        entry::<controls::Mute>(),
        entry::<controls::Shuffle>(),
        entry::<controls::Repeat>(),
        entry::<group::Group>(),
        entry::<ungroup::Ungroup>(),
    ],
};

//! `music-ctl`.

use demo_house::House;
use serde_json::json;

use crate::support::Home;

/// The players that play when the house starts, apart from the walkman.
const OTHERS: [&str; 5] = [
    "media_player.living_room",
    "media_player.lounge_room",
    "media_player.kitchen",
    "media_player.bedroom",
    "media_player.group",
];

/// A home in which only the walkman plays.
fn home() -> Home {
    let home = Home::new();
    home.call("media_player.media_pause", json!({"entity_id": OTHERS}));
    home.call("media_player.media_pause", json!({"entity_id": "media_player.jukebox"}));
    home.call("media_player.media_play", json!({"entity_id": "media_player.walkman"}));
    home
}

#[test]
fn a_search_plays_and_the_controls_follow_that_player() {
    let home = Home::new();
    home.ok("music-ctl players").prints("media_player.jukebox");
    home.ok("music-ctl search jazz --player jukebox").prints("track");
    home.ok("music-ctl play jazz --player jukebox").prints("playing");
    let playing = home.ok("music-ctl now-playing --json").json();
    assert_eq!(playing["entity_id"], "media_player.jukebox");

    home.refused("music-ctl play zzqx", 5).says("nothing was found");
    home.refused("music-ctl play rock --player media_player.walkman", 1).says("cannot search");
    assert_eq!(home.ok("music-ctl now-playing --json").json(), playing);
    home.ok("music-ctl play https://radio.example/live.mp3 --player jukebox");
    assert_eq!(home.attribute("media_player.jukebox", "media_content_id"), "https://radio.example/live.mp3");
}

#[test]
fn every_control_is_verified() {
    let home = home();
    let walkman = |name| home.attribute("media_player.walkman", name);
    home.call("media_player.volume_set", json!({"entity_id": "media_player.walkman", "volume_level": 0.99}));
    // An area means its player, which then is the active one.
    home.ok("music-ctl volume 50 --player study");
    for line in
        ["volume +10", "volume -5", "next", "prev", "shuffle on", "repeat one", "mute", "mute off", "pause", "play"]
    {
        assert_eq!(home.ok(&format!("music-ctl {line}")).outcomes(), ["media_player.walkman changed"], "{line}");
    }
    assert_eq!(
        [walkman("volume_level"), walkman("shuffle"), walkman("repeat")],
        [json!(0.55), json!(true), json!("one")]
    );
    for line in ["shuffle off", "repeat off", "stop", "play --player walkman"] {
        home.ok(&format!("music-ctl {line}"));
    }
    home.refused("music-ctl volume 150", 2);
    home.refused("music-ctl pause --player light.porch", 2);
    home.configure("[safety]\nblocked_entities = ['media_player.walkman']");
    home.refused("music-ctl pause --player walkman", 4);
}

#[test]
fn rooms_are_grouped_and_a_blocked_one_is_not() {
    let home = Home::new();
    home.turn("on", &["media_player.kitchen"]);
    home.ok("music-ctl group kitchen --player walkman").prints("changed");
    assert_eq!(
        home.attribute("media_player.walkman", "group_members"),
        json!(["media_player.walkman", "media_player.kitchen"])
    );
    home.ok("music-ctl ungroup walkman").prints("changed");
    home.configure("[safety]\nblocked_entities = ['media_player.kitchen']");
    home.refused("music-ctl group kitchen --player walkman", 4);
}

#[test]
fn a_repeated_stop_stays_in_its_room() {
    let home = home();
    home.ok("music-ctl play jazz --player jukebox");
    assert_eq!(home.ok("music-ctl stop --player walkman").outcomes(), ["media_player.walkman changed"]);
    home.call("media_player.media_next_track", json!({"entity_id": "media_player.jukebox"}));
    assert_eq!(home.ok("music-ctl stop").outcomes(), ["media_player.walkman unchanged"]);
    assert_eq!(home.ok("music-ctl play").outcomes(), ["media_player.walkman changed"]);
    home.ok("music-ctl stop --player walkman");
    for service in ["media_player.media_pause", "media_player.media_play"] {
        home.call(service, json!({"entity_id": "media_player.jukebox"}));
    }
    assert_eq!(home.ok("music-ctl stop").outcomes(), ["media_player.jukebox changed"]);
    home.ok("music-ctl play --player walkman");
}

#[test]
fn a_speaker_and_its_music_assistant_twin_are_one_player() {
    let player = |id: &str, platform: &str, attributes| json!({"entity_id": id, "name": "Dining Room", "platform": platform, "state": "playing", "attributes": attributes});
    let entities = [
        player("media_player.dining_room", "sonos", json!({"supported_features": 16385})),
        player(
            "media_player.dining_room_2",
            "music_assistant",
            json!({"supported_features": 16385, "mass_player_type": "player"}),
        ),
    ];
    let home = Home::with_house(House::from_json(&json!({"areas": [], "entities": entities}).to_string()).unwrap());
    for line in ["pause --dry-run", "pause --player 'dining room' --dry-run"] {
        home.ok(&format!("music-ctl {line}")).prints("media_player.dining_room_2");
    }
    assert_eq!(home.ok("music-ctl pause --player media_player.dining_room").column(0), ["media_player.dining_room"]);
    assert_eq!(home.ok("ha-ctl find 'dining room'").column(0), ["media_player.dining_room"]);
}

#[test]
fn no_player_is_chosen_while_several_play() {
    let home = home();
    home.ok("music-ctl play https://radio.example/first.mp3 --player jukebox");
    for line in ["volume 0", "pause", "stop"] {
        home.refused(&format!("music-ctl {line}"), 5).says("media_player.walkman").says("media_player.jukebox");
    }
    home.ok("music-ctl now-playing").says("also playing");
    home.ok("music-ctl pause --player walkman");
    assert_eq!(home.ok("music-ctl pause").outcomes(), ["media_player.walkman unchanged"]);
    assert_eq!(home.ok("music-ctl play").outcomes(), ["media_player.walkman changed"]);
    home.call("media_player.media_pause", json!({"entity_id": "media_player.bedroom"}));
    home.ok("music-ctl play https://radio.example/other.mp3 --player media_player.bedroom");
    assert_eq!(home.state("media_player.bedroom"), "playing");
    home.refused("music-ctl volume 150 --player walkman", 2).says("0 to 100");
    home.refused("music-ctl volume 1.0 --player walkman", 2).says("1% or 100%");
}

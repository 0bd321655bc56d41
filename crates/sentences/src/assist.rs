//! Languages other than English. Home Assistant's own sentences give the intent and its slots, and run nothing. The
//! devices are found here, so that the caller's scope, the guard and verification apply as to any command.

use hass::assist::Recognised;
use hass::names::Entity;
use hass::request::Verb;
use hass::{Origin, State, Target, media};
use kit::Result;
use language::names::fold;
use language::vocabulary::replies::Replies;

use crate::finder::{self, Finder};
use crate::meaning::{ClockQuestion, Meaning, Reminder, Understood};
use crate::steps::{self, Action, Step};
use crate::wording::Wording;

/// The slots that say which devices are meant.
const TARGET_SLOTS: [&str; 5] = ["name", "area", "floor", "domain", "device_class"];
const SWITCHED: &[&str] = &[
    "light",
    "switch",
    "fan",
    "input_boolean",
    "media_player",
    "climate",
    "humidifier",
    "water_heater",
    "cover",
    "valve",
    "lock",
    "scene",
    "script",
    "vacuum",
    "siren",
];
const PLAYERS: &[&str] = &["media_player"];
/// How far the volume moves if the sentence does not say, in percent.
const VOLUME_STEP: u8 = 10;

/// The intents that are carried out: the domains that each is about, and the further slots that are understood.
#[rustfmt::skip]
const INTENTS: &[(&str, &[&str], &[&str])] = &[
    ("HassTurnOn", SWITCHED, &[]),
    ("HassTurnOff", SWITCHED, &[]),
    ("HassLightSet", &["light"], &["brightness", "color", "temperature"]),
    ("HassSetPosition", &["cover", "valve"], &["position"]),
    ("HassStopMoving", &["cover", "valve"], &[]),
    ("HassFanSetSpeed", &["fan"], &["percentage"]),
    ("HassClimateSetTemperature", &["climate"], &["temperature"]),
    ("HassClimateSetFanMode", &["climate"], &["fan_mode"]),
    ("HassMediaPause", PLAYERS, &[]),
    ("HassMediaUnpause", PLAYERS, &[]),
    ("HassMediaNext", PLAYERS, &[]),
    ("HassMediaPrevious", PLAYERS, &[]),
    ("HassMediaPlayerMute", PLAYERS, &[]),
    ("HassMediaPlayerUnmute", PLAYERS, &[]),
    ("HassSetVolume", PLAYERS, &["volume_level"]),
    ("HassSetVolumeRelative", PLAYERS, &["volume_step"]),
    ("HassVacuumStart", &["vacuum"], &[]),
    ("HassVacuumReturnToBase", &["vacuum"], &[]),
    ("HassLawnMowerStartMowing", &["lawn_mower"], &[]),
    ("HassLawnMowerDock", &["lawn_mower"], &[]),
    ("HassListAddItem", &["todo"], &["item"]),
    ("HassListCompleteItem", &["todo"], &["item"]),
    ("HassShoppingListAddItem", &["todo"], &["item"]),
    ("HassShoppingListCompleteItem", &["todo"], &["item"]),
    ("HassGetState", &[], &["state"]),
    ("HassClimateGetTemperature", &["climate"], &[]),
    ("HassGetWeather", &["weather"], &[]),
    ("HassGetCurrentTime", &[], &[]),
    ("HassGetCurrentDate", &[], &[]),
    ("HassStartTimer", &[], &["hours", "minutes", "seconds"]),
    ("HassCancelTimer", &[], &[]),
    ("HassCancelAllTimers", &[], &[]),
    ("HassTimerStatus", &[], &[]),
];

/// What `text` means in `language`. It is `None` if Home Assistant has no such sentence, or one that is not carried out here.
pub fn understand(finder: &Finder, text: &str, language: &str) -> Result<Option<Understood>> {
    let recognised = hass::assist::recognise(finder.facts, text, language)?;
    let Some(recognised) = recognised.filter(|it| it.is_complete() || it.lacks_only_room()) else { return Ok(None) };
    let Some((_, domains, slots)) = INTENTS.iter().find(|(name, ..)| *name == recognised.intent()) else {
        return Ok(None);
    };
    if !recognised.slots().all(|slot| TARGET_SLOTS.contains(&slot) || slots.contains(&slot)) {
        return Ok(None);
    }
    let reader = Reader { finder, recognised, text, replies: Replies::of(language) };
    if let Some(meaning) = reader.without_devices() {
        return Ok(Some(Understood { meaning, wording: Wording::fetch(finder.facts, language, &[]) }));
    }

    let said_domains = recognised.texts("domain");
    let domains = if said_domains.is_empty() { domains.to_vec() } else { said_domains };
    let is_question = recognised.intent().contains("Get");
    if !is_question {
        finder.facts.services();
    }
    let targets = reader.targets(&domains)?;
    let states = finder.states(&targets);
    let mut found_domains: Vec<_> = states.iter().map(|state| state.domain()).collect();
    found_domains.sort_unstable();
    found_domains.dedup();
    let wording = Wording::fetch(finder.facts, language, &found_domains);
    if is_question {
        let meaning = Meaning::about_states(reader.answer(&states, &wording), &states);
        return Ok(Some(Understood { meaning, wording }));
    }
    let steps: Option<Vec<Step>> = targets.into_iter().map(|it| Some((it.clone(), reader.action(&it)?))).collect();
    steps.map(|steps| Ok(Understood { meaning: steps::write(finder.facts, &steps)?, wording })).transpose()
}

struct Reader<'a> {
    finder: &'a Finder<'a>,
    recognised: &'a Recognised,
    text: &'a str,
    replies: &'static Replies,
}

impl Reader<'_> {
    fn without_devices(&self) -> Option<Meaning> {
        let label = self.recognised.text("name");
        Some(match self.recognised.intent() {
            "HassGetCurrentTime" => Meaning::Clock(ClockQuestion::Time),
            "HassGetCurrentDate" => Meaning::Clock(ClockQuestion::Date),
            "HassCancelTimer" => Meaning::CancelTimer { label, all: false },
            "HassCancelAllTimers" => Meaning::CancelTimer { label: None, all: true },
            "HassTimerStatus" => Meaning::TimeLeft,
            "HassStartTimer" => {
                let part = |slot| self.recognised.text(slot).and_then(|it| it.parse::<f64>().ok()).unwrap_or_default();
                let seconds = part("hours") * 3600.0 + part("minutes") * 60.0 + part("seconds");
                let label = label.unwrap_or_default();
                let text = format!("{} {label}", self.replies.timer_done).trim_end().to_owned();
                Meaning::Remind(Reminder { text, at: format!("in {seconds} seconds"), timer: Some(label) })
            }
            _ => return None,
        })
    }

    fn targets(&self, domains: &[&str]) -> Result<Vec<Target>> {
        let (finder, recognised) = (self.finder, self.recognised);
        let (name, place) = (recognised.text("name"), recognised.text("area").or(recognised.text("floor")));
        if domains == PLAYERS && name.is_none() && place.is_none() {
            let is_paused = |player: &State| player.state == "paused";
            return finder.player(if recognised.intent() == "HassMediaUnpause" {
                is_paused
            } else {
                media::is_playing
            });
        }
        let directory = finder.facts.directory(domains)?;
        let mut found: Vec<&Entity> = directory.entities.iter().collect();
        if let Some(place) = &place {
            let areas = directory.place(place)?;
            found.retain(|entity| areas.iter().any(|area| entity.area_id.as_ref() == Some(&area.id)));
        }
        let classes = recognised.texts("device_class");
        found.retain(|it| {
            classes.is_empty() || it.device_class.as_deref().is_some_and(|class| classes.contains(&class))
        });
        let refuse = |phrase: &str, entities: &[&Entity]| Err(finder::with_candidates(phrase.to_owned(), entities));
        match &name {
            Some(name) => {
                let name = fold(name);
                found.retain(|entity| entity.aliases.iter().chain([&entity.name]).any(|own| fold(own) == name));
                // Home Assistant knows which domain the sentence's verb is for.
                language::names::prefer(&mut found, |entity| recognised.has_target(&entity.id));
            }
            // A group would reach past the place, or repeat its members.
            None => found.retain(|entity| !entity.secondary && entity.members.is_empty()),
        }
        let is_switching = recognised.intent().starts_with("HassTurn");
        if name.is_none() && is_switching && recognised.texts("domain").is_empty() {
            return refuse(self.replies.not_understood, &[]);
        }
        if recognised.intent().starts_with("HassShoppingList") {
            language::names::prefer(&mut found, |entity| entity.id == "todo.shopping_list");
        }

        let takes_one = name.is_some()
            || ["todo", "vacuum", "lawn_mower"].iter().any(|domain| domains == [*domain])
            || domains == ["climate"] && place.is_none();
        let is_for_room = place.is_none() && (takes_one || !recognised.is_complete());
        let is_in_room = is_for_room && found.iter().any(|entity| finder.is_in_room(entity));
        found.retain(|entity| !is_in_room || finder.is_in_room(entity));
        match found[..] {
            [] => refuse(self.replies.no_such_device, &[]),
            [one] => Ok(vec![Target::new(&one.id, Origin::Named)]),
            _ if takes_one && (name.is_some() || !is_in_room) || is_for_room && !is_in_room => {
                refuse(self.replies.which_device, &found)
            }
            _ => Ok(found.iter().map(|entity| Target::new(&entity.id, Origin::Included)).collect()),
        }
    }

    fn action(&self, target: &Target) -> Option<Action> {
        let slot = |name: &str| self.recognised.text(name);
        let percent = |key, name: &str| Some(Action::set(key, format!("{}%", slot(name)?)));
        Some(match self.recognised.intent() {
            intent @ ("HassTurnOn" | "HassTurnOff") => {
                let (on, off) = match hass::id::domain(&target.id) {
                    "cover" | "valve" => (Verb::Open, Verb::Close),
                    "lock" => (Verb::Lock, Verb::Unlock),
                    _ => (Verb::On, Verb::Off),
                };
                Action::verb(if intent == "HassTurnOn" { on } else { off })
            }
            "HassLightSet" => {
                let keys = [("brightness_pct", "brightness"), ("color", "color"), ("kelvin", "temperature")];
                Action::Set(keys.into_iter().filter_map(|(key, name)| Some((key, slot(name)?))).collect())
            }
            "HassSetPosition" => percent("position", "position")?,
            "HassStopMoving" => Action::verb(Verb::Stop),
            "HassFanSetSpeed" => percent("percentage", "percentage")?,
            "HassClimateSetTemperature" => Action::set("temperature", slot("temperature")?),
            "HassClimateSetFanMode" => Action::set("fan_mode", slot("fan_mode")?),
            "HassMediaPause" => Action::Call("media_pause"),
            "HassMediaUnpause" => Action::Call("media_play"),
            "HassMediaNext" => Action::Call("media_next_track"),
            "HassMediaPrevious" => Action::Call("media_previous_track"),
            "HassMediaPlayerMute" => Action::set("mute", true),
            "HassMediaPlayerUnmute" => Action::set("mute", false),
            "HassSetVolume" => percent("volume", "volume_level")?,
            "HassSetVolumeRelative" => match slot("volume_step")?.as_str() {
                "up" => Action::set("volume", format!("+{VOLUME_STEP}")),
                "down" => Action::set("volume", format!("-{VOLUME_STEP}")),
                step => Action::set("volume", format!("{:+}%", step.parse::<f64>().ok()?)),
            },
            "HassVacuumStart" | "HassLawnMowerStartMowing" => Action::verb(Verb::On),
            "HassVacuumReturnToBase" => Action::Call("return_to_base"),
            "HassLawnMowerDock" => Action::verb(Verb::Off),
            "HassListAddItem" | "HassShoppingListAddItem" => Action::AddItem(slot("item")?),
            "HassListCompleteItem" | "HassShoppingListCompleteItem" => Action::CompleteItem(slot("item")?),
            _ => return None,
        })
    }

    /// Home Assistant does not say which kind of question it has matched, so the sentence's own words do.
    fn answer(&self, states: &[&State], wording: &Wording) -> String {
        let describe = |states: &[&State]| {
            let shown = states.iter().take(crate::wording::MOST_NAMES).map(|state| wording.state(state));
            shown.collect::<Vec<_>>().join(". ")
        };
        let wanted = self.recognised.texts("state");
        let replies = self.replies;
        if wanted.is_empty() || replies.asks_all.is_empty() {
            return describe(states);
        }
        let holds = |state: &&State| wanted.iter().any(|word| command::vocabulary::is_in_state(state, word));
        let (matching, others): (Vec<&State>, Vec<&State>) = states.iter().copied().partition(holds);
        let names = wording.names(&matching.iter().map(|state| state.name()).collect::<Vec<_>>());
        let text = format!(" {} ", fold(self.text));
        let is_named = self.recognised.text("name").is_some();
        let asks = |phrases: &[&str]| !is_named && phrases.iter().any(|phrase| text.contains(&format!(" {phrase} ")));
        if asks(replies.asks_how_many) {
            format!("{}: {names}", matching.len()).trim_end_matches([':', ' ']).to_owned()
        } else if asks(replies.asks_which) {
            if matching.is_empty() { replies.none.to_owned() } else { names }
        } else if asks(replies.asks_all) && !others.is_empty() || matching.is_empty() {
            format!("{}. {}", replies.no, describe(&others))
        } else {
            format!("{}. {}", replies.yes, describe(&matching))
        }
    }
}

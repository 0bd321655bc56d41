//! Speech, for `ha-ctl say`, routines and reminders alike.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use hass::Intent;
use hass::speech::{self, Speech};
use hass::write::{Mode, Outcome, Row, WriteReport};
use kit::{Kind, Result};

use crate::Context;
use crate::hooks::describe_write;
use crate::speaker::SpeakerLease;

/// How long an agent's command waits for a speaker, as its runtime gives up after 10 s.
const AGENT_TIMEOUT: Duration = Duration::from_secs(7);
/// A player does not say how long speech takes, so that is estimated from these.
const TIME_TO_START: Duration = Duration::from_secs(1);
const TIME_PER_CHARACTER: Duration = Duration::from_millis(70);
const LONGEST_SPEECH: Duration = Duration::from_secs(30);
/// How often a player is asked whether it has finished.
const POLL: Duration = Duration::from_millis(250);

impl Context {
    /// Says `text` by the route that the settings or the house offer, or on `player`.
    pub fn say(&mut self, text: &str, player: Option<&str>) -> Result<WriteReport> {
        speech::check(text)?;
        let speech = Speech::load(self.settings()?)?;
        let Some(bridge) = speech.bridge()?.filter(|_| player.is_none()) else {
            return self.in_one_go(|context| context.say_in_house(&speech, text, player));
        };
        let mut acted = WriteReport::default();
        acted.via = Some(format!("the speech bridge at {}", bridge.url()));
        if self.options.mode == Mode::Send {
            // A broken voice file must not silence a reminder.
            let voice = characters::CharacterStore::new(&self.env)
                .voice()
                .map_err(|error| self.note(error.message))
                .unwrap_or_default();
            let listeners = self.listeners()?;
            let write =
                listeners.before(|| describe_write(&self.options.command, self.options.sensitivity, self.tools))?;
            let lease = SpeakerLease::wait(&self.env.data_dir(), &bridge.url().to_string(), self.speech_deadline())?;
            let spoken = bridge.speak(text, serde_json::json!(voice).as_object().cloned().unwrap_or_default());
            drop(lease);
            self.metadata.writes += usize::from(!spoken.as_ref().is_err_and(|error| error.kind == Kind::Unreachable));
            spoken?;
            acted.results.push(Row {
                entity_id: None,
                name: "speech".into(),
                before: None,
                after: None,
                outcome: Outcome::Sent,
                detail: String::new(),
            });
            self.note_all(listeners.after_acting(write, &acted));
        }
        Ok(acted)
    }

    /// Says `text` on a voice satellite. If there is none, or the house cannot reach it, the usual route is taken.
    pub fn say_at(&mut self, text: &str, satellite: Option<&str>) -> Result<WriteReport> {
        speech::check(text)?;
        let Some(satellite) = satellite else { return self.say(text, None) };
        let announce = |facts: &hass::Facts| hass::assist::announce(facts, satellite, text);
        if !self.with_facts(|facts| Ok(announce(facts).is_some())).unwrap_or(false) {
            return self.say(text, None);
        }
        // A satellite queues nothing, and answers the call only when it has spoken.
        let _lease = SpeakerLease::wait(&self.env.data_dir(), satellite, self.speech_deadline())?;
        let usual = std::mem::replace(&mut self.options.wait, hass::write::Wait::For(LONGEST_SPEECH));
        let acted = self.act(|facts| announce(facts).ok_or_else(|| Kind::Failed.error("the satellite has gone")));
        self.options.wait = usual;
        acted
    }

    fn say_in_house(&mut self, speech: &Speech, text: &str, player: Option<&str>) -> Result<WriteReport> {
        let (mut leases, deadline) = (Vec::new(), self.speech_deadline());
        if self.options.mode == Mode::Send {
            // Everybody takes them in the same order, so two callers never wait for each other.
            for player in self.with_facts(|facts| Ok(players(&speech.say(facts, text, player)?)))? {
                let lease = SpeakerLease::wait(&self.env.data_dir(), &player, deadline)?;
                self.wait_for_silence(&player, lease.time_left().min(LONGEST_SPEECH), deadline)?;
                leases.push(lease);
            }
        }
        let acted = self.act(|facts| speech.say(facts, text, player))?;
        if acted.failure().is_none_or(|error| error.kind == Kind::Unconfirmed) {
            let length = TIME_TO_START + TIME_PER_CHARACTER * text.chars().count() as u32;
            leases.iter().for_each(|lease| lease.occupy_for(length.min(LONGEST_SPEECH)));
        }
        Ok(acted)
    }

    /// Waits until a player has been seen to stop playing, for at most the `expected` rest of its speech.
    fn wait_for_silence(&mut self, player: &str, expected: Duration, deadline: Option<Instant>) -> Result<()> {
        let (end, mut has_played) = (Instant::now() + expected, false);
        while Instant::now() < end {
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(Kind::Unreachable.error(format!("{player} is busy with earlier speech. Nothing was sent")));
            }
            let state = self.house()?.state(player)?;
            let is_playing = state.is_some_and(|state| ["playing", "buffering"].contains(&state.state.as_str()));
            if has_played && !is_playing {
                break;
            }
            has_played |= is_playing;
            std::thread::sleep(POLL.min(end.saturating_duration_since(Instant::now())));
        }
        Ok(())
    }

    fn speech_deadline(&self) -> Option<Instant> {
        self.is_caller_impatient().then(|| Instant::now() + AGENT_TIMEOUT)
    }
}

/// The players that speech would come out of.
fn players(intent: &Intent) -> BTreeSet<String> {
    let mut players = BTreeSet::new();
    for call in &intent.calls {
        let in_data = call.data.get("media_player_entity_id").and_then(|ids| ids.as_array()).into_iter().flatten();
        let ids = call.entities().chain(in_data.filter_map(|id| id.as_str()));
        players.extend(ids.filter(|id| hass::id::domain(id) == "media_player").map(str::to_owned));
    }
    players
}

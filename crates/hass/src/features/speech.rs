//! Saying something aloud, and sending notifications: the `[speech]` table and its routes.

use kit::settings::Settings;
use kit::{Kind, Result};
use net::{Client, Endpoint, Method, Url};
use serde_json::{Map, Value, json};

use crate::media::PLAY_MEDIA;
use crate::{Call, Facts, Intent, Origin, Service, State, Target};

/// The longest text that is spoken or sent, in bytes.
pub const LONGEST: usize = 20_000;

kit::settings_table! {
    /// How speech and notifications are delivered. See [Speech](../guide/speech.md#choose-a-route).
    #[derive(Debug, Clone)]
    pub struct Speech in "speech" {
        /// The address of a text-to-speech bridge. If it is set, it is used before every other route.
        url: Option<String>,
        /// A `tts` entity, or an older engine's `tts.NAME_say` service.
        tts: Option<String>,
        /// The media player that speaks.
        player: Option<String>,
        /// A notify service or entity.
        notify: Option<String>,
    }
}

/// The TTS bridge.
pub struct Bridge(Client);

impl Speech {
    /// Reads the settings.
    pub fn load(settings: &Settings) -> Result<Self> {
        let Self { url, tts, player, notify } = settings.get()?;
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        Ok(Self { url: given(url), tts: given(tts), player: given(player), notify: given(notify) })
    }

    /// The bridge, if one is set.
    pub fn bridge(&self) -> Result<Option<Bridge>> {
        let url = self.url.as_deref().map(Url::parse).transpose().map_err(|error| error.about("[speech] url"))?;
        Ok(url.map(|url| Bridge(Client::new(Endpoint::new("the speech bridge", url)))))
    }

    /// Speech through the house: on `player` if one is named, else by the settings, else by what the house clearly offers.
    pub fn say(&self, facts: &Facts, text: &str, player: Option<&str>) -> Result<Intent> {
        let (engines, players) = (facts.states(&["tts"]), facts.states(&["media_player"]));
        facts.services();
        let is_asked_for = player.is_some() || self.player.is_some() || self.tts.is_some();
        if !is_asked_for && self.notify.is_some() {
            return self.notify(facts, text, None, None);
        }
        let usable = |states: Vec<&State>, bits| -> Vec<_> {
            let usable = states.into_iter().filter(|state| state.is_available() && state.supports(bits));
            usable.map(|state| Target::new(&state.entity_id, Origin::Named)).collect()
        };
        let speakers = match player.or(self.player.as_deref()) {
            Some(name) => facts.find(name, &["media_player"])?,
            None => usable(players, PLAY_MEDIA),
        };
        let engines = self
            .tts
            .as_ref()
            .map_or_else(|| usable(engines, 0), |name| vec![Target::new(&name.trim().to_lowercase(), Origin::Named)]);
        match (&engines[..], speakers.len() == 1 || player.or(self.player.as_deref()).is_some()) {
            ([engine], true) => {
                Ok(Intent { is_announcement: player.is_none(), ..spoken(facts, text, &engine.id, &speakers)? })
            }
            _ if !is_asked_for => {
                let mut intent = self.notify(facts, text, None, None)?;
                intent
                    .notes
                    .push("no way to speak is set up; name a `tts` entity and a `player` under [speech]".into());
                Ok(intent)
            }
            (_, is_player_clear) => {
                let (key, found) = if is_player_clear { ("tts", &engines) } else { ("player", &speakers) };
                let error = Kind::NotFound.error(format!("the house has no clear choice of {key} to speak with"));
                Err(error.candidates(found.iter().map(|target| &target.id)).hint(format!("set `{key}` under [speech]")))
            }
        }
    }

    /// A notification: to `to`, else by the settings, else to the house's only phone, else in Home Assistant itself.
    pub fn notify(&self, facts: &Facts, text: &str, title: Option<&str>, to: Option<&str>) -> Result<Intent> {
        let services: Vec<_> =
            facts.services().iter().flat_map(|all| all.all()).filter(|service| service.domain == "notify").collect();
        facts.complete()?;
        let mut data = Map::from_iter([("message".to_owned(), text.into())]);
        data.extend(title.map(|title| ("title".to_owned(), title.into())));
        let phones: Vec<_> = services.iter().filter(|service| service.name.starts_with("mobile_app_")).collect();
        let call = match (to.or(self.notify.as_deref()), &phones[..]) {
            (Some(name), _) => addressed_to(facts, name, &services, data)?,
            (None, [phone]) => Call::new((*phone).clone(), data),
            (None, _) => return Ok(persistent(text, title)),
        };
        let via = call.entities().next().map_or_else(|| call.service.to_string(), str::to_owned);
        Ok(Intent { is_announcement: to.is_none(), via: Some(via), ..call.into() })
    }
}

/// A notification in Home Assistant itself, which is the route that always exists.
pub fn persistent(text: &str, title: Option<&str>) -> Intent {
    let mut data = Map::from_iter([("message".to_owned(), text.into())]);
    data.extend(title.map(|title| ("title".to_owned(), title.into())));
    let call = Call::new(Service::new("persistent_notification", "create"), data);
    Intent { is_announcement: true, via: Some("a persistent notification".into()), ..call.into() }
}

/// Refuses a text that is empty or too long.
pub fn check(text: &str) -> Result<()> {
    match text.trim().len() {
        0 => Err(Kind::Usage.error("the text is empty")),
        1..=LONGEST => Ok(()),
        _ => Err(Kind::Usage.error(format!("the text is longer than {LONGEST} bytes"))),
    }
}

/// The server answers "done" to a wrong engine or player, so both are checked here.
fn spoken(facts: &Facts, text: &str, engine: &str, players: &[Target]) -> Result<Intent> {
    let can_play = |target: &&Target| {
        facts.state(&target.id).is_some_and(|state| state.is_available() && state.supports(PLAY_MEDIA))
    };
    let able: Vec<_> = players.iter().filter(can_play).collect();
    let names = able.iter().map(|target| target.id.as_str()).collect::<Vec<_>>();
    if able.is_empty() {
        let player = players.first().map_or("", |target| &target.id);
        return Err(Kind::Failed
            .error(format!("{player} is unavailable or cannot play speech"))
            .hint("music-ctl players"));
    }
    let mut data = Map::from_iter([("message".to_owned(), text.into())]);
    let call = match Service::parse(engine).filter(|service| facts.services().is_some_and(|all| all.has(service))) {
        Some(older) => able.iter().copied().fold(Call::new(older, data), Call::at),
        None => {
            data.insert("media_player_entity_id".into(), json!(names));
            let engine = facts.find(engine, &["tts"])?.into_iter().find(|engine| engine.id.starts_with("tts."));
            Call::new(Service::new("tts", "speak"), data)
                .at(&engine.ok_or_else(|| Kind::Usage.error("[speech] tts is no tts entity"))?)
        }
    };
    Ok(Intent { via: Some(format!("{engine} on {}", names.join(", "))), ..call.into() })
}

fn addressed_to(facts: &Facts, name: &str, services: &[Service], data: Map<String, Value>) -> Result<Call> {
    let short = language::names::fold(name.trim().trim_start_matches("notify.")).replace(' ', "_");
    let is_meant = |service: &&Service| {
        service.name != "send_message"
            && [&service.name[..], service.name.trim_start_matches("mobile_app_")].contains(&&*short)
    };
    if let Some(service) = services.iter().find(is_meant) {
        return Ok(Call::new(service.clone(), data));
    }
    let entities =
        facts.find(name, &["notify"]).ok().filter(|found| found.iter().all(|entity| entity.id.starts_with("notify.")));
    let entities = entities.ok_or_else(|| {
        let entities = facts.states(&["notify"]).into_iter().map(|state| state.entity_id.clone());
        let known =
            services.iter().filter(|service| service.name != "send_message").map(Service::to_string).chain(entities);
        Kind::NotFound.error(format!("there is no notify service or entity {name:?}")).candidates(known.take(12))
    })?;
    Ok(entities.iter().fold(Call::new(Service::new("notify", "send_message"), data), Call::at))
}

impl Bridge {
    /// Its address.
    pub fn url(&self) -> &Url {
        &self.0.endpoint().url
    }

    /// Has `text` spoken. The fields of `voice` go along.
    pub fn speak(&self, text: &str, mut voice: Map<String, Value>) -> Result<()> {
        voice.insert("text".into(), text.into());
        match self.0.send(Method::POST, "", &voice)?.status {
            200..300 => Ok(()),
            status => Err(Kind::Failed
                .error(format!("the speech bridge at {} answered HTTP {status}", self.url()))
                .hint("check [speech] url, and the bridge's log")),
        }
    }
}

//! The characters in the data folder, and who answers where.

use std::collections::BTreeMap;
use std::path::PathBuf;

use kit::env::Env;
use kit::{Error, Kind, Result, store};
use language::names::{Pick, closest, pick, spelt_alike};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::{Character, CharacterId, Profile, Voice};

/// The characters of one data folder.
pub struct CharacterStore {
    folder: PathBuf,
}

/// Every profile. One that cannot be read does not hide the others.
#[derive(Debug, Default)]
pub struct CharacterList {
    /// Those that could be read, by id.
    pub characters: Vec<Character>,
    /// What is wrong with the rest.
    pub faults: Vec<Error>,
}

/// Who answers where: `satellite-map.json`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SatelliteMap {
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    /// The id of the character at each satellite that has its own.
    #[serde(default)]
    pub satellites: BTreeMap<String, String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl SatelliteMap {
    /// Who answers at a satellite, or by default.
    pub fn id_at(&self, satellite: Option<&str>) -> Result<CharacterId> {
        let own = satellite.and_then(|name| self.satellites.get(self.known_as(name)?));
        let chosen = own.into_iter().chain(&self.default).find(|id| !id.is_empty());
        chosen.map_or_else(
            || Ok(CharacterId::default()),
            |id| id.parse().map_err(|e: Error| e.about("satellite-map.json")),
        )
    }

    /// Whether a satellite has a character of its own, so that the default does not reach it.
    pub fn is_mapped(&self, satellite: &str) -> bool {
        self.known_as(satellite).is_some_and(|name| !self.satellites[name].is_empty())
    }

    /// Satellites go by host names, in which case does not count.
    fn known_as(&self, satellite: &str) -> Option<&String> {
        self.satellites.keys().find(|known| spelt_alike(known, satellite))
    }
}

impl CharacterStore {
    /// The characters of the environment's data folder.
    pub fn new(env: &Env) -> Self {
        Self { folder: env.data_dir() }
    }

    /// Who answers where.
    pub fn places(&self) -> Result<SatelliteMap> {
        Ok(store::read(&self.places_path())?.unwrap_or_default())
    }

    /// Who answers at a satellite, or by default.
    pub fn active(&self, satellite: Option<&str>) -> Result<Character> {
        let id = self.places()?.id_at(satellite)?;
        Ok(self.get(&id)?.unwrap_or_else(|| Character::plain(id)))
    }

    /// The voice that speech is to use now.
    pub fn voice(&self) -> Result<Voice> {
        Ok(store::read(&self.voice_path())?.unwrap_or_default())
    }

    /// The character with exactly this id. The default one needs no profile.
    pub fn get(&self, id: &CharacterId) -> Result<Option<Character>> {
        let Some(mut profile) = store::read::<Profile>(&self.profile_path(id))? else {
            return Ok((*id == CharacterId::default()).then(|| Character::plain(id.clone())));
        };
        // The file's name is the id, whatever the file says.
        profile.rest.shift_remove("id");
        Ok(Some(Character { id: id.clone(), profile }))
    }

    /// Every profile, and whoever is active without one.
    pub fn list(&self) -> Result<CharacterList> {
        let entries = store::list(&self.folder.join("characters"))?;
        let id_of = |path: &PathBuf| path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok();
        let mut ids: Vec<CharacterId> = entries.iter().filter_map(id_of).chain([self.places()?.id_at(None)?]).collect();
        ids.sort();
        ids.dedup();
        let mut listed = CharacterList::default();
        for id in ids {
            match self.get(&id) {
                Ok(character) => listed.characters.push(character.unwrap_or_else(|| Character::plain(id))),
                Err(fault) => listed.faults.push(fault),
            }
        }
        Ok(listed)
    }

    /// The character that an id or a spoken name means.
    pub fn find(&self, text: &str) -> Result<Character> {
        if let Some(character) = text.parse().map_or(Ok(None), |id| self.get(&id))? {
            return Ok(character);
        }
        let CharacterList { characters, mut faults } = self.list()?;
        let error = match pick(text, &characters, Character::names) {
            Pick::One { item, .. } => return Ok(item.clone()),
            Pick::Several(several) => Kind::NotFound
                .error(format!("{text:?} fits several characters"))
                .candidates(several.iter().map(|character| character.id.as_str())),
            Pick::None if !faults.is_empty() => return Err(faults.remove(0)),
            Pick::None => Kind::NotFound
                .error(format!("there is no character {text:?}"))
                .candidates(closest(text, characters.iter().map(Character::name))),
        };
        Err(error.hint("character-ctl list"))
    }

    /// A character other than `except` whose profile has exactly this name, in any case.
    pub fn namesake(&self, name: &str, except: &CharacterId) -> Option<Character> {
        let has_name = |other: &Character| other.names().iter().any(|known| spelt_alike(known, name));
        let mut all = self.list().ok()?.characters.into_iter();
        all.find(|other| other.id != *except && has_name(other) && self.profile_path(&other.id).exists())
    }

    /// Writes a new profile. It never replaces one, nor takes another's name.
    pub fn create(&self, character: &Character) -> Result<PathBuf> {
        let path = self.profile_path(&character.id);
        let _lock = store::lock(&path)?;
        if path.symlink_metadata().is_ok() {
            return Err(Kind::Usage
                .error(format!("the character {} exists already", character.id))
                .hint(format!("edit {}, or choose another id with --id", path.display())));
        }
        if let Some(other) = self.namesake(character.name(), &character.id) {
            return Err(Kind::Usage
                .error(format!("a character named {:?} exists already, with the id {}", character.name(), other.id))
                .hint("choose another name"));
        }
        store::write(&path, &character.profile)?;
        Ok(path)
    }

    /// Makes a character the default and its voice the active one: both, or neither.
    pub fn switch(&self, character: &Character) -> Result<()> {
        let (places_path, voice_path) = (self.places_path(), self.voice_path());
        let _locks = (store::lock(&places_path)?, store::lock(&voice_path)?);
        let (mut places, before) = (self.places()?, self.voice()?);
        // Fields from the previous character's voice are removed. Fields that another program added stay.
        let last = self.active(None).ok().and_then(|last| last.profile.tts).unwrap_or_default();
        let mut voice = character.profile.tts.clone().unwrap_or_default();
        for (key, value) in before.rest.iter().filter(|(key, _)| !last.rest.contains_key(*key)) {
            voice.rest.entry(key).or_insert_with(|| value.clone());
        }
        places.default = Some(character.id.to_string());
        let profile: BTreeMap<String, Box<RawValue>> =
            store::read(&self.profile_path(&character.id))?.unwrap_or_default();
        let old_voice: Option<Box<RawValue>> = store::read(&voice_path)?;
        let voice =
            store::with_original_digits(&voice, profile.get("tts").into_iter().chain(&old_voice).map(Box::as_ref))?;
        store::write(&voice_path, &voice).and_then(|()| store::rewrite(&places_path, &places)).inspect_err(|_| {
            // If this fails too, `character-ctl active` reports that the two differ.
            if !self.places().is_ok_and(|stored| stored.default == places.default) {
                let _ =
                    old_voice.as_ref().map_or_else(|| store::remove(&voice_path), |old| store::write(&voice_path, old));
            }
        })
    }

    /// Gives a satellite its own character, and returns the satellite's name as stored.
    pub fn map(&self, satellite: &str, id: &CharacterId) -> Result<String> {
        if satellite.trim().is_empty() {
            return Err(Kind::Usage.error("the satellite's name is empty"));
        }
        store::update(&self.places_path(), |places: &mut SatelliteMap| {
            let name = places.known_as(satellite).cloned().unwrap_or_else(|| satellite.trim().into());
            places.satellites.insert(name.clone(), id.to_string());
            Ok(name)
        })
    }

    /// Returns a satellite to the default character, and returns its name as it was stored.
    pub fn unmap(&self, satellite: &str) -> Result<String> {
        store::update(&self.places_path(), |places: &mut SatelliteMap| {
            let name = places.known_as(satellite).cloned().ok_or_else(|| {
                Kind::NotFound
                    .error(format!("the satellite {satellite:?} has no character of its own"))
                    .candidates(closest(satellite, places.satellites.keys().map(String::as_str)))
                    .hint("character-ctl list")
            })?;
            places.satellites.remove(&name);
            Ok(name)
        })
    }

    fn profile_path(&self, id: &CharacterId) -> PathBuf {
        self.folder.join("characters").join(id.file_name())
    }

    fn places_path(&self) -> PathBuf {
        self.folder.join("satellite-map.json")
    }

    fn voice_path(&self) -> PathBuf {
        self.folder.join("active-tts-voice.json")
    }
}

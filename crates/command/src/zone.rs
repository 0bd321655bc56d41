//! The time zone that clock times are read and shown in.
//!
//! It is `--tz`, else the `timezone` setting, else the house's. The system's counts only where no house
//! is set up or remembered, because agents often run in a container that is on UTC.

use std::sync::mpsc;
use std::time::Duration;

use chrono_tz::{TZ_VARIANTS, Tz};
use clap::Args;
use hass::config::Server;
use hass::registry::About;
use kit::{Kind, Result, store};
use serde::{Deserialize, Serialize};

use crate::context::{Context, ZoneCheck};

kit::settings_table! {
    /// These keys stand at the top of the file, before the first table.
    struct TopLevelSettings in "" {
        /// The time zone, such as `"Europe/Berlin"`. The default is [the house's](#the-time-zone).
        timezone: Option<String>,
    }
}

/// How long a command that does not need the house waits for it to confirm the stored zone.
const CONFIRMATION_TIME: Duration = Duration::from_secs(1);

/// The `--tz` option.
#[derive(Args, Debug, Clone, Copy, Default)]
#[command(about = None, long_about = None)]
pub struct ZoneOption {
    /// The time zone, such as Europe/Berlin [default: the `timezone` setting, else the house's]
    #[arg(long, value_name = "ZONE", value_parser = parse)]
    pub tz: Option<Tz>,
}

impl ZoneOption {
    /// The zone that is meant.
    pub fn resolve(self, context: &mut Context) -> Result<Tz> {
        match self.tz {
            Some(zone) => Ok(zone),
            None => context.zone(),
        }
    }

    /// Like [`resolve`](Self::resolve), but first checks the stored zone with the house, if that answers within a second.
    pub fn resolve_afresh(self, context: &mut Context) -> Result<Tz> {
        let zone = self.resolve(context)?;
        if self.tz.is_some() || context.zone_check != ZoneCheck::Due {
            return Ok(zone);
        }
        let (env, tools, (sender, receiver)) = (context.env.clone(), context.tools, mpsc::channel());
        std::thread::spawn(move || {
            let about = Context::unattended(env, tools).with_facts(|facts| Ok(facts.about().cloned()));
            sender.send(about).is_ok()
        });
        if let Ok(Ok(Some(about))) = receiver.recv_timeout(CONFIRMATION_TIME) {
            context.remember(&about)?;
        }
        context.zone()
    }

    /// The zone to show past times in. It falls back to UTC, so that history can be read while the house is down.
    pub fn for_showing(self, context: &mut Context) -> Tz {
        self.resolve(context).unwrap_or(Tz::UTC)
    }

    /// The zone to read `text` in. "In 30 minutes" needs none, so it works while the house is down.
    pub fn resolve_for(self, text: &str, context: &mut Context) -> Result<Tz> {
        if language::times::needs_zone(text) {
            return self.resolve_afresh(context);
        }
        self.resolve(context).or_else(|error| if error.kind == Kind::Unreachable { Ok(Tz::UTC) } else { Err(error) })
    }
}

/// Where the house is, as kept in `house.json` so that a clock time needs no server.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HouseLocation {
    /// The address of the house that this is about.
    url: String,
    time_zone: String,
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// Metres above the sea.
    pub elevation: f64,
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

impl Context {
    /// Reads the house. See [`hass::House::with_facts`].
    pub fn with_facts<T>(&mut self, read: impl Fn(&hass::Facts) -> Result<T>) -> Result<T> {
        if self.zone_check != ZoneCheck::Due {
            return self.house()?.with_facts(read);
        }
        // Asked together, the zone costs no round trip of its own.
        let (about, outcome) = self.house()?.with_facts(|facts| Ok((facts.about().cloned(), read(facts))))?;
        self.confirm_zone(about)?;
        outcome
    }

    /// The zone in force without `--tz`. The house is asked only if its zone is not known yet.
    pub fn zone(&mut self) -> Result<Tz> {
        let settings = self.settings()?;
        let name = match settings.get::<TopLevelSettings>()?.timezone {
            Some(name) => name,
            None if Server::load(settings)?.endpoint.is_some() => {
                let hint = "give --tz, or set `timezone` at the top of the settings file";
                self.house_location()
                    .map_err(|error| error.about("the house's time zone is not known").hint(hint))?
                    .time_zone
            }
            // Cron has no `HA_URL`, and the house is still where it was.
            None if self.stored_location()?.is_some() => self.house_location()?.time_zone,
            None => match self.env.var("TZ").filter(|name| !name.ends_with("/etc/localtime")) {
                Some(name) => {
                    name.rsplit_once("zoneinfo/").map_or(name.trim_start_matches(':'), |(_, zone)| zone).into()
                }
                None => iana_time_zone::get_timezone().unwrap_or_else(|_| "UTC".into()),
            },
        };
        parse(&name).map_err(|problem| Kind::Usage.error(format!("time zone {name:?}: {problem}")))
    }

    /// Where the house is, from the data folder if it has been asked before.
    pub fn house_location(&mut self) -> Result<HouseLocation> {
        let url = Server::load(self.settings()?)?.endpoint.map(|endpoint| endpoint.url.to_string());
        match self.stored_location()? {
            Some(known) if url.is_none() => Ok(known),
            Some(known) if url.as_ref() == Some(&known.url) => {
                if self.zone_check == ZoneCheck::Unused {
                    self.zone_check = ZoneCheck::Due;
                }
                Ok(known)
            }
            _ => {
                let about = self.with_facts(|facts| Ok(facts.about().cloned()))?;
                self.remember(&about.unwrap_or_default())
            }
        }
    }

    /// Fails if the house is no longer in the stored zone, which the running command has used.
    pub fn confirm_zone(&mut self, about: Option<About>) -> Result<()> {
        let (Some(about), Some(known)) = (about, self.stored_location()?) else { return Ok(()) };
        if self.remember(&about)?.time_zone == known.time_zone {
            return Ok(());
        }
        self.zone_check = ZoneCheck::Changed;
        Err(Kind::Failed.error("the house's time zone has changed while the command ran"))
    }

    /// Whether [`confirm_zone`](Self::confirm_zone) has failed since this was last asked.
    pub fn take_zone_change(&mut self) -> bool {
        let has_changed = self.zone_check == ZoneCheck::Changed;
        if has_changed {
            self.zone_check = ZoneCheck::Current;
        }
        has_changed
    }

    fn stored_location(&self) -> Result<Option<HouseLocation>> {
        Ok(store::read::<HouseLocation>(&self.env.data_dir().join(FILE))?.filter(|known| !known.time_zone.is_empty()))
    }

    /// Stores the location and zone that the house has just reported.
    pub fn remember(&mut self, about: &About) -> Result<HouseLocation> {
        let (path, url) = (self.env.data_dir().join(FILE), self.house()?.endpoint().url.to_string());
        let known = store::read::<HouseLocation>(&path)?.unwrap_or_default();
        let About { latitude, longitude, elevation, .. } = *about;
        let now = HouseLocation {
            url,
            time_zone: about.time_zone.clone(),
            latitude,
            longitude,
            elevation,
            others: known.others.clone(),
        };
        if now.url == known.url && now.time_zone != known.time_zone {
            self.note(format!(
                "the house's time zone has changed from {} to {}; jobs and reminders keep the zone they were added in",
                known.time_zone, now.time_zone
            ));
        }
        self.zone_check = ZoneCheck::Current;
        // Without the file the house is asked each time, which is only slower.
        if now != known {
            let _ = store::rewrite(&path, &now);
        }
        Ok(now)
    }
}

const FILE: &str = "house.json";

fn parse(name: &str) -> Result<Tz, String> {
    let name = name.trim().replace(' ', "_");
    name.parse()
        .ok()
        .or_else(|| TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(&name)))
        .ok_or_else(|| {
            let closest = language::names::closest(&name, TZ_VARIANTS.iter().map(|zone| zone.name()));
            format!("no such zone; they have names such as {}", closest.first().map_or("Europe/Berlin", String::as_str))
        })
}

//! Which services there are: the built-in ones, as changed and added to by `[monitor.services]`.

use std::thread;
use std::time::Duration;

use kit::settings::Settings;
use kit::{Kind, Result};
use language::names::{Pick, closest, pick};
use net::{Endpoint, Url};

use super::probes::Protocol;
use super::service::{Health, MonitoredService, ServiceLocation};
use super::settings::{MonitorSettings, ServiceDetails, ServiceSetting};
use crate::address::{ResolvedAddress, parse_tcp, usual};
use crate::{gitea, n8n, ollama};

/// Each gets a thread and a socket, and macOS allows a process 256 open files.
const MOST_SERVICES: usize = 200;

/// Name, other names, protocol, and the usual port of those that have no table of their own.
const BUILT_IN: [(&str, &[&str], Protocol, Option<u16>); 10] = [
    ("ollama", &[], Protocol::Ollama, None),
    ("openclaw-bridge", &["bridge"], Protocol::Bridge, Some(8081)),
    ("openclaw-gateway", &["gateway", "openclaw"], Protocol::Openclaw, Some(18789)),
    ("wyoming-stt", &["speech to text", "whisper"], Protocol::WyomingStt, Some(10300)),
    ("wyoming-tts", &["text to speech"], Protocol::WyomingTts, Some(10301)),
    ("dashboard", &[], Protocol::Dashboard, None),
    ("n8n", &[], Protocol::N8n, None),
    ("uptime-kuma", &[], Protocol::UptimeKuma, Some(3001)),
    ("home-assistant", &["ha", "hass"], Protocol::HomeAssistant, None),
    ("gitea", &[], Protocol::Gitea, None),
];

/// The services of the settings.
pub struct ServiceList {
    /// The built-in ones, then the user's by name.
    pub(super) services: Vec<MonitoredService>,
    /// How long each check may take.
    pub timeout: Duration,
}

impl ServiceList {
    /// Reads and checks the settings. `house` is where Home Assistant is.
    pub fn load(settings: &Settings, house: Option<Endpoint>) -> Result<Self> {
        let table = settings.get::<MonitorSettings>()?;
        let timeout = table.timeout()?;
        if table.services.len() > MOST_SERVICES {
            return Err(Kind::Usage.error(format!("[monitor.services] may hold up to {MOST_SERVICES} services")));
        }
        let mut services = built_in(settings, house)?;
        for (name, entry) in table.services {
            apply(&mut services, settings, &name, entry)
                .map_err(|error| error.about(format_args!("[monitor.services] {name}")))?;
        }
        Ok(Self { services, timeout })
    }

    /// The service that a name means.
    pub fn find(&self, name: &str) -> Result<&MonitoredService> {
        let all = || self.services.iter().map(|service| &*service.name);
        match pick(name, &self.services, |service| [&[&*service.name], service.aliases].concat()) {
            Pick::One { item, .. } => Ok(item),
            Pick::Several(several) => Err(Kind::NotFound
                .error(format!("{name:?} fits several services"))
                .candidates(several.iter().map(|service| &service.name))),
            Pick::None => Err(Kind::NotFound
                .error(format!("there is no service {name:?}"))
                .candidates(closest(name, all()))
                .hint(format!(
                    "`monitor-ctl docker` shows containers; the services are {}",
                    kit::text::some_of(all(), 30)
                ))),
        }
    }
}

fn built_in(settings: &Settings, house: Option<Endpoint>) -> Result<Vec<MonitoredService>> {
    let service = |(name, aliases, protocol, port): (&str, _, Protocol, _)| {
        let (ResolvedAddress { endpoint, is_set }, how) = match protocol {
            Protocol::Ollama => (ollama::locate(settings)?, ollama::ADDRESS.hint()),
            Protocol::N8n => (n8n::locate(settings)?, n8n::ADDRESS.hint()),
            Protocol::Gitea => (gitea::locate(settings)?, gitea::ADDRESS.hint()),
            Protocol::HomeAssistant => (
                ResolvedAddress { is_set: house.is_some(), endpoint: house.clone() },
                "run `ha-ctl config init`".into(),
            ),
            _ => {
                let endpoint = usual(settings.env(), port).map(|url| Endpoint::new(protocol.title(), url));
                (ResolvedAddress { endpoint, is_set: false }, own_entry(name))
            }
        };
        let place = endpoint.map_or(ServiceLocation::Unknown, |endpoint| ServiceLocation::At(endpoint, String::new()));
        Ok(MonitoredService { name: name.into(), aliases, protocol, contains: None, place, is_set, how_to_set: how })
    };
    BUILT_IN.into_iter().map(service).collect()
}

fn own_entry(name: &str) -> String {
    format!("set `{name}` under [monitor.services]")
}

/// Changes a built-in service, or adds one.
fn apply(services: &mut Vec<MonitoredService>, settings: &Settings, name: &str, entry: ServiceSetting) -> Result<()> {
    let key = name.to_lowercase().replace(['_', ' '], "-");
    let known = BUILT_IN.iter().position(|(own, aliases, ..)| *own == key || aliases.contains(&&*key));
    let details = match (entry, known) {
        (ServiceSetting::Address(url), _) => ServiceDetails { url, ..ServiceDetails::default() },
        (ServiceSetting::Full(details), _) => details,
        (ServiceSetting::Switch(true), Some(_)) => return Ok(()),
        (ServiceSetting::Switch(false), Some(at)) => {
            (services[at].place, services[at].is_set) = (ServiceLocation::Off, false);
            return Ok(());
        }
        (ServiceSetting::Switch(_), None) => {
            let names = BUILT_IN.map(|(name, ..)| name);
            return Err(Kind::Usage.error("no built-in service has that name").candidates(closest(name, names)));
        }
    };
    let protocol = match (&details.protocol, known) {
        (Some(protocol), _) => serde_json::from_value(protocol.as_str().into())
            .map_err(|error| Kind::Usage.error(format!("protocol: {error}")))?,
        (None, Some(at)) if details.contains.is_none() => services[at].protocol,
        _ if details.url.trim().starts_with("tcp://") => Protocol::Tcp,
        _ => Protocol::Http,
    };
    if details.contains.is_some() && protocol != Protocol::Http {
        return Err(Kind::Usage.error("`contains` goes only with the protocol http"));
    }
    let (url, page) =
        if protocol == Protocol::Http { split_page(&details.url)? } else { (parse_tcp(&details.url)?, "") };
    let ca_file = details.ca_file.map(|path| settings.env().expand(&path));
    let place = ServiceLocation::At(Endpoint { ca_file, ..Endpoint::new(protocol.title(), url) }, page.into());
    let (contains, how_to_set) = (details.contains, own_entry(name));
    let service =
        MonitoredService { name: name.into(), aliases: &[], protocol, contains, place, is_set: true, how_to_set };
    match known {
        Some(at) => services[at] = MonitoredService { name: BUILT_IN[at].0.into(), aliases: BUILT_IN[at].1, ..service },
        None => services.push(service),
    }
    Ok(())
}

/// A page's server, and the rest of its address. Only the first is ever shown, as the rest may hold a key.
fn split_page(address: &str) -> Result<(Url, &str)> {
    let address = address.trim();
    let host = address.find("://").map_or(0, |at| at + 3);
    let (server, page) = address.split_at(address[host..].find(['/', '?']).map_or(address.len(), |at| host + at));
    Ok((Url::parse(server)?, page))
}

impl ServiceList {
    /// Checks some of its services side by side, so that this takes as long as the slowest.
    pub fn check(&self, is_wanted: impl Fn(&MonitoredService) -> bool) -> Vec<Health> {
        let wanted = self.services.iter().filter(|service| is_wanted(service));
        thread::scope(|scope| {
            let checks: Vec<_> = wanted.map(|it| scope.spawn(|| it.check(self.timeout))).collect();
            checks.into_iter().map(|check| check.join().unwrap_or_else(|bug| std::panic::resume_unwind(bug))).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use kit::env::Env;

    use super::*;

    /// Where the services would be looked for. Nothing is connected to.
    fn addresses(defaults: &str) -> Vec<String> {
        let home = tempfile::tempdir().unwrap();
        let settings = Settings::load(Env::at(home.path()).with(crate::address::DEFAULTS_VARIABLE, defaults)).unwrap();
        let address = |service: MonitoredService| match service.place {
            ServiceLocation::At(endpoint, _) => Some(format!("{} {}", service.name, endpoint.url.port())),
            _ => None,
        };
        ServiceList::load(&settings, None).unwrap().services.into_iter().filter_map(address).collect()
    }

    #[test]
    fn the_usual_ports_hold_unless_they_are_switched_off() {
        let usual = "ollama 11434, openclaw-bridge 8081, openclaw-gateway 18789, wyoming-stt 10300, \
                     wyoming-tts 10301, n8n 5678, uptime-kuma 3001";
        assert_eq!(addresses("").join(", "), usual);
        assert_eq!(addresses("0"), [""; 0]);
    }
}

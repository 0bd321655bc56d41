//! One service, and the result of checking it.

use std::time::{Duration, Instant};

use kit::{Error, Kind};
use net::Endpoint;
use serde::Serialize;

use super::probes::Protocol;

/// A service that can be checked.
#[derive(Debug, Clone)]
pub struct MonitoredService {
    /// Its key in the settings.
    pub name: String,
    /// What else people call it.
    pub(super) aliases: &'static [&'static str],
    pub(super) protocol: Protocol,
    /// A text that a page has to hold.
    pub(super) contains: Option<String>,
    pub(super) place: ServiceLocation,
    /// Whether the user gave its address. Otherwise it is only a guess that they run it.
    pub is_set: bool,
    /// How to give it an address, or another.
    pub(super) how_to_set: String,
}

#[derive(Debug, Clone)]
pub(super) enum ServiceLocation {
    /// With the path and query of the page to ask for, where that is the user's choice.
    At(Endpoint, String),
    Unknown,
    Off,
}

/// How a service is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HealthStatus {
    /// It answered as itself, and is well.
    Up,
    /// It answered as itself, but cannot do all of its work.
    Degraded,
    /// It did not answer, or something else did.
    Down,
    /// It has no address.
    NotSetUp,
    /// The settings say not to check it.
    Off,
}

/// The result of a check.
#[derive(Debug, Serialize)]
pub struct Health {
    /// The service's key in the settings.
    pub name: String,
    /// How it is.
    pub status: HealthStatus,
    /// How long its check took, if it answered.
    pub latency_ms: Option<u64>,
    /// Its version, if it tells.
    pub version: Option<String>,
    /// Where it was looked for.
    pub address: Option<String>,
    /// What is wrong, or else what it is doing.
    pub detail: String,
    /// What to do, if it is down.
    #[serde(skip)]
    pub remedy: Option<String>,
}

impl MonitoredService {
    /// Checks the service. This takes no longer than `timeout`.
    pub fn check(&self, timeout: Duration) -> Health {
        let mut health = Health {
            name: self.name.clone(),
            status: HealthStatus::Off,
            latency_ms: None,
            version: None,
            address: None,
            detail: String::new(),
            remedy: None,
        };
        let (endpoint, page) = match &self.place {
            ServiceLocation::At(endpoint, page) => (Endpoint { timeout, ..endpoint.clone() }, page),
            ServiceLocation::Unknown => {
                return Health { status: HealthStatus::NotSetUp, detail: self.how_to_set.clone(), ..health };
            }
            ServiceLocation::Off => return health,
        };
        health.address = Some(self.protocol.address(&endpoint.url));
        let began = Instant::now();
        match self.protocol.probe(&endpoint, page, self.contains.as_deref()) {
            Ok(sign) => Health {
                status: if sign.is_well { HealthStatus::Up } else { HealthStatus::Degraded },
                latency_ms: began.elapsed().as_millis().try_into().ok(),
                version: sign.version.as_deref().map(crate::reply::shortened),
                detail: crate::reply::shortened(&sign.detail),
                ..health
            },
            Err(error) => Health {
                status: HealthStatus::Down,
                detail: reason(&endpoint, &error),
                remedy: Some(self.remedy(error)),
                ..health
            },
        }
    }

    fn remedy(&self, error: Error) -> String {
        let Self { name, how_to_set, .. } = self;
        match &error.hint {
            _ if !self.is_set => {
                format!(
                    "if you do not run {name}, write `{name} = false` under [monitor.services]; if it is elsewhere, {how_to_set}"
                )
            }
            Some(hint) if !error.is(kit::Cause::NoAnswer) => format!("{name}: {hint}"),
            _ => format!("see that {name} runs; if it has moved, {how_to_set}"),
        }
    }
}

/// An error's message without the name and address, which stand beside it.
fn reason(endpoint: &Endpoint, error: &Error) -> String {
    let (unreachable, wrong_service) = (endpoint.unreachable("").message, format!("{} ", endpoint.url));
    error.message.trim_start_matches(&unreachable).trim_start_matches(&wrong_service).to_owned()
}

/// The error to end with unless all is well: [`Kind::Unreachable`] if any service is down.
pub fn failure(checked: &[Health]) -> Option<Error> {
    let those = |status, word: &str| {
        let names: Vec<_> = checked.iter().filter(|health| health.status == status).map(|it| &*it.name).collect();
        (!names.is_empty()).then(|| format!("{word}: {}", names.join(", ")))
    };
    match (those(HealthStatus::Down, "down"), those(HealthStatus::Degraded, "degraded")) {
        (None, degraded) => degraded.map(|degraded| Kind::Failed.error(degraded)),
        (down, degraded) => {
            let error = Kind::Unreachable.error(down.into_iter().chain(degraded).collect::<Vec<_>>().join("; "));
            Some(Error { hint: checked.iter().find_map(|health| health.remedy.clone()), ..error })
        }
    }
}

//! The `[monitor]` table of the settings.

use std::collections::BTreeMap;
use std::time::Duration;

use kit::{Kind, Result};
use serde::Deserialize;

const MAX_TIMEOUT: Duration = Duration::from_secs(600);

kit::settings_table! {
    /// What `monitor-ctl` checks. See [Monitoring](../guide/monitor.md).
    pub(crate) struct MonitorSettings in "monitor" {
        /// How long each check may take, up to 10 minutes. The default lets `status` end within 3 seconds if every
        /// service hangs.
        #[serde(deserialize_with = "kit::text::duration")]
        timeout: Duration = Duration::from_millis(2500),
        /// Docker's socket or address. Without it, homeai tries Docker's current context and then the usual sockets.
        #[variables("DOCKER_HOST")]
        #[read_by("monitor-ctl")]
        pub docker: Option<String>,
        /// Up to 200 services by name. Each is `false`, an address, or a table of `url`, `protocol`, `contains` and
        /// `ca_file`.
        pub(super) services: BTreeMap<String, ServiceSetting>,
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected false, an address, or a table of url, protocol, contains and ca_file")]
pub(super) enum ServiceSetting {
    Switch(bool),
    Address(String),
    Full(ServiceDetails),
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ServiceDetails {
    pub url: String,
    pub protocol: Option<String>,
    pub contains: Option<String>,
    pub ca_file: Option<String>,
}

impl MonitorSettings {
    /// How long each check may take.
    pub(super) fn timeout(&self) -> Result<Duration> {
        Some(self.timeout).filter(|timeout| !timeout.is_zero() && *timeout <= MAX_TIMEOUT).ok_or_else(|| {
            Kind::Usage
                .error("[monitor] timeout must be a time above 0 and up to 10 minutes")
                .hint("write it as timeout = \"3s\", or in seconds as timeout = 3")
        })
    }
}

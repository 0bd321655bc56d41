//! The `[vtube]` table, and the address in it.

use kit::settings::SettingsTable;
use net::Url;

use crate::address::ServiceAddress;

kit::settings_table! {
    /// VTube Studio. See [VTube Studio](../guide/vtube.md#setting-up).
    pub(super) struct VtubeSettings in "vtube" {
        /// The address of its API. The default is `localhost:8001`.
        #[variables("HOMEAI_VTUBE_URL")]
        #[read_by("vtube-ctl")]
        pub url: Option<String>,
        /// A private CA, or the server's self-signed certificate.
        pub ca_file: Option<String>,
    }
}

pub(super) const ADDRESS: ServiceAddress = ServiceAddress {
    name: "VTube Studio",
    setting: VtubeSettings::SCHEMA.setting("url"),
    usual_port: Some(8001),
    parse: Url::parse,
};

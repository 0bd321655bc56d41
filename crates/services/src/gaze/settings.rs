//! The `[gaze]` table, and the addresses in it.

use kit::Result;
use kit::secret::Secret;
use kit::settings::SettingsTable;
use net::Url;

use crate::address::ServiceAddress;

kit::settings_table! {
    /// The servers that make images. See [Images](../guide/images.md#setting-up).
    pub(super) struct GazeSettings in "gaze" {
        /// GAZE's address.
        #[variables("GAZE_URL")]
        #[read_by("gaze-ctl")]
        pub url: Option<String>,
        /// GAZE's REST API key.
        #[variables("GAZE_API_KEY")]
        #[read_by("gaze-ctl")]
        pub api_key: Option<Secret>,
        /// ComfyUI's address. The default is `localhost:8188`.
        #[variables("HOMEAI_COMFYUI_URL")]
        #[read_by("gaze-ctl")]
        pub comfyui_url: Option<String>,
        /// The checkpoint that ComfyUI uses.
        pub checkpoint: Option<String>,
        /// A private CA, or the server's self-signed certificate.
        pub ca_file: Option<String>,
    }
}

pub(super) const GAZE: ServiceAddress =
    ServiceAddress { name: "GAZE", setting: GazeSettings::SCHEMA.setting("url"), usual_port: None, parse: parse_url };

pub(crate) const COMFYUI: ServiceAddress = ServiceAddress {
    name: "ComfyUI",
    setting: GazeSettings::SCHEMA.setting("comfyui_url"),
    usual_port: Some(8188),
    parse: Url::parse,
};

fn parse_url(text: &str) -> Result<Url> {
    Ok(Url::parse(text)?.without("/api/v1"))
}

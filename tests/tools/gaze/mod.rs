//! `gaze-ctl`, against stand-ins for GAZE and ComfyUI.

mod comfyui;
mod through_gaze;

use std::fs;

use crate::support::stand_in::Reply;
use crate::support::{Finished, Home};

/// A file that passes for a PNG, and differs for each `name`.
fn png(name: &str) -> Vec<u8> {
    [b"\x89PNG\r\n\x1a\n", name.as_bytes()].concat()
}

/// The content of each file whose path was printed.
fn saved(ran: &Finished) -> Vec<Vec<u8>> {
    ran.stdout.lines().map(|path| fs::read(path).unwrap()).collect()
}

fn image(name: &str) -> Reply {
    Reply::Http(200, String::new(), png(name))
}

#[test]
fn a_missing_address_or_key_is_named() {
    let mut home = Home::for_lab();
    home.run("gaze-ctl presets").exits(2).says("GAZE_URL or HOMEAI_COMFYUI_URL");
    assert!(!home.run("homeai doctor").stdout.contains("\timages\t"));
    home.set("GAZE_API_KEY", "s3cret").run("gaze-ctl presets").exits(2).says("address of GAZE").says("GAZE_URL");
    let somewhere = home.tap.url();
    home.set("GAZE_API_KEY", "").set("GAZE_URL", &somewhere);
    home.run("gaze-ctl presets").exits(2).says("GAZE_API_KEY").says("Settings > REST API Key");
    home.run("homeai doctor").exits(1).prints("fault\timages\tGAZE needs an API key");
}

#[test]
fn a_bad_address_is_traced_to_where_it_is_set() {
    let mut home = Home::for_lab();
    home.configure("[gaze]\ncomfyui_url = 'ftp://pc'");
    home.run("gaze-ctl status").exits(2).says("[gaze] comfyui_url: ").says("http://HOST:8188");
    home.set("HOMEAI_COMFYUI_URL", "ftp://pc").run("gaze-ctl status").exits(2).says("HOMEAI_COMFYUI_URL: ");
    let gone = format!("127.0.0.1:{}", crate::support::serve(drop));
    home.set("HOMEAI_COMFYUI_URL", &gone)
        .run("gaze-ctl status")
        .exits(6)
        .says("set HOMEAI_COMFYUI_URL, or `comfyui_url`");
}

//! The image server and VTube Studio. Few homes have them, so one that is not set up is passed over.

use command::Context;
use kit::text::count;
use kit::{Kind, Result};
use services::gaze::ImageGenerator;
use services::vtube::VtubeClient;

use super::check::{Check, Status};

pub(super) fn images(context: &mut Context) -> Result<Vec<Check>> {
    let Some(generator) = ImageGenerator::if_set_up(context.settings()?)? else { return Ok(Vec::new()) };
    let found = generator.server()?;
    let detail = format!("{} at {}, with {}", found.server, found.url, count(found.presets, "preset"));
    Ok(vec![Status::Ok.of("images", detail)])
}

pub(super) fn vtube(context: &mut Context) -> Result<Vec<Check>> {
    const NAME: &str = "vtube studio";
    let Some(access) = VtubeClient::if_set_up(context.settings()?)? else { return Ok(Vec::new()) };
    let check = match access.status() {
        Ok(status) => match status.refusal {
            Some(refusal) => return Err(refusal),
            None => Status::Ok.of(NAME, format!("at {}, version {}", status.url, status.version)),
        },
        // It is a desktop program, and closed for most of the day.
        Err(error) if error.kind == Kind::Unreachable => {
            Check { remedy: error.hint, ..Status::Warning.of(NAME, error.message) }
        }
        Err(error) => return Err(error),
    };
    Ok(vec![check])
}

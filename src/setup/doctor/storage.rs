//! Checks that the data folder and the action log can be written, found out without writing.

use std::io::{self, ErrorKind};
use std::path::Path;

use command::Context;
use hass::log::Log;
use kit::Result;
use rustix::fs::{Access, access};

use super::check::{Check, Status};

pub(super) fn writable(context: &mut Context) -> Result<Vec<Check>> {
    let data = context.env.data_dir();
    let log = match Log::load(context.settings()?)?.path {
        Some(log) => check("action log", &log, false, "set another `path` under [logging]"),
        None => Status::Ok.of("action log", "turned off under [logging]"),
    };
    Ok(vec![check("data folder", &data, true, "set HOMEAI_DATA_DIR to another folder"), log])
}

fn check(name: &'static str, path: &Path, is_folder: bool, otherwise: &str) -> Check {
    match can_write(path, is_folder) {
        Ok(()) => Status::Ok.of(name, path.display().to_string()),
        Err(error) => Status::Fault
            .of(name, format!("cannot write {}: {error}", path.display()))
            .remedy(format!("make it writable, or {otherwise}")),
    }
}

/// What does not exist yet is made on first use, so then the folder above it decides.
fn can_write(path: &Path, is_folder: bool) -> io::Result<()> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => {
            can_write(std::path::absolute(path)?.parent().ok_or(error)?, true)
        }
        Err(error) => Err(error),
        Ok(found) if found.is_dir() == is_folder => Ok(access(path, Access::WRITE_OK)?),
        Ok(_) => Err(if is_folder { ErrorKind::NotADirectory } else { ErrorKind::IsADirectory }.into()),
    }
}

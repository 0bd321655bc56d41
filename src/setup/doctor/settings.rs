//! The settings files: that they can be used, and who else can read them.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use command::Context;
use command::policy::Policy;
use hass::config::{Server, TOKEN_FILE};
use hass::guard::Rules;
use hass::log::Log;
use hass::speech::Speech;
use kit::Result;
use kit::text::command_line;
use modes::ModelIds;

use super::{Check, Status};

const MODES: &str = "file modes";

pub(super) fn parse(context: &mut Context) -> Result<Vec<Check>> {
    let settings = context.settings()?;
    let rules = Rules::load(settings)?;
    Log::load(settings)?;
    Server::load(settings)?;
    Speech::load(settings)?.bridge()?;
    ModelIds::load(settings)?;
    Policy::load(settings, settings.env().caller(), tools::TOOLS)?;
    settings.validate()?;
    let source = settings.files().first().map(|file| file.path().display().to_string());
    let source = source.unwrap_or_else(|| "no file; the environment and the defaults".into());
    let mut checks = vec![Status::Ok.of("settings", source)];
    if rules.level < 2 {
        let detail = format!("at safety level {}, locks and doors move without confirmation", rules.level);
        checks.push(Status::Warning.of("settings", detail).remedy("set level = 3 under [safety]"));
    }
    Ok(checks)
}

pub(super) fn modes(context: &mut Context) -> Result<Vec<Check>> {
    let settings = context.settings()?;
    let mut checks: Vec<_> = mode(&settings.env().home().join(TOKEN_FILE), true).into_iter().collect();
    for file in settings.files() {
        checks.extend(mode(file.path(), file.has_secret()));
    }
    if checks.is_empty() {
        checks.push(Status::Ok.of(MODES, "no other user can read a token or change the settings"));
    }
    Ok(checks)
}

/// What is wrong with a file's mode, if the file exists.
fn mode(path: &Path, holds_token: bool) -> Option<Check> {
    let mode = path.metadata().ok()?.permissions().mode();
    let check = match (holds_token && mode & 0o044 != 0, mode & 0o022) {
        (true, _) => Status::Fault.of(MODES, format!("other users can read the token in {}", path.display())),
        (false, 0) => return None,
        // Many systems give each user a group of their own, and let it write.
        (false, 0o020) => Status::Warning.of(MODES, format!("its group can change {}", path.display())),
        (false, _) => Status::Fault.of(MODES, format!("other users can change {}", path.display())),
    };
    Some(check.remedy(command_line(["chmod", "600", &path.to_string_lossy()])))
}

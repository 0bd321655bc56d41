//! Checks that typing a tool's name runs homeai.

use std::path::Path;

use command::Context;
use kit::Result;

use super::check::{Check, Status};
use crate::programs::{self, HOMEAI};
use crate::setup::install::{Copies, STORE};
use crate::setup::search_path::{SearchPath, is_same_file};

const NAME: &str = "programs";

pub(super) fn on_path(context: &mut Context) -> Result<Vec<Check>> {
    let (path, mut ours) = (SearchPath::of(&context.env), Copies::of(programs::binary()?));
    let (mut checks, mut missing) = (Vec::new(), Vec::new());
    for name in programs::names() {
        match (path.program(name), path.broken_link(name)) {
            (Some(program), _) if ours.include(&program) => {}
            (Some(program), _) => checks.extend(other_program(&program)),
            (None, Some(link)) => checks.push(
                Status::Fault
                    .of(NAME, format!("{} is a link to a file that is missing", link.display()))
                    .remedy("run `homeai install`"),
            ),
            (None, None) => missing.push(name),
        }
    }
    // Only a warning: cron has a short PATH, and calls the tools by their full names.
    if !missing.is_empty() {
        let check = Status::Warning.of(NAME, format!("not on PATH: {}", missing.join(", ")));
        checks.push(check.remedy("run `homeai install`, which says what to add to PATH"));
    }
    if checks.is_empty() {
        checks.push(Status::Ok.of(NAME, format!("on PATH: {}", programs::names().collect::<Vec<_>>().join(", "))));
    }
    Ok(checks)
}

/// What is wrong with a program that is not this build.
fn other_program(program: &Path) -> Option<Check> {
    let (real, shown) = (program.canonicalize().ok()?, program.display());
    Some(if is_same_file(&real, &real.with_file_name(HOMEAI)) {
        Status::Warning
            .of(NAME, format!("{shown} is another build of homeai than this one"))
            .remedy("run `homeai install` from the one that you want")
    } else if real.parent().is_some_and(|folder| folder.ends_with(STORE)) {
        Status::Fault.of(NAME, format!("{shown} is left from an earlier version")).remedy("run `homeai install`")
    } else {
        Status::Fault
            .of(NAME, format!("{shown} comes first on PATH and is not homeai"))
            .remedy("rename it, or put homeai's folder before it on PATH")
    })
}

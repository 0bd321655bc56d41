//! Creating, installing, updating, removing and packing skills. None of this runs a skill's code.

mod archive;
mod files;
mod install;
mod origin;
mod private;
mod update;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use files::{FileNode, Files};
pub use install::{install, local_changes, remove};
use kit::{Error, Kind, Result, store};
pub use origin::InstallSource;
pub use update::{is_updatable, update};

use crate::validate::{NAME_RULE, is_name};
use crate::{SKILL_FILE, discovery};

const SCRIPT: &str = "#!/bin/sh\n# What this prints is the skill's answer.\necho \"Hello, ${1:-world}\"\n";

/// Makes a skill that works as it is, in a new folder under `parent`.
pub fn create(parent: &Path, name: &str, description: &str) -> Result<PathBuf> {
    if !is_name(name) || description.trim().is_empty() {
        return Err(Kind::Usage.error(format!("a skill needs a description, and a name of {NAME_RULE}")));
    }
    let [quoted, description] = [name, description].map(serde_json::Value::from);
    let page = format!(
        "---\nname: {quoted}\ndescription: {description}\n---\n\n# {name}\n\n```sh\nskill-ctl run {name} Ada\n```\n"
    );
    let file = |text: &str, is_executable| FileNode::File { bytes: text.into(), is_executable };
    let files = [(SKILL_FILE.into(), file(&page, false)), ("scripts/run.sh".into(), file(SCRIPT, true))];
    Files(files.into()).write_new(parent, name)
}

/// What went into an archive.
#[derive(Debug, serde::Serialize)]
pub struct Packed {
    /// The archive.
    pub file: PathBuf,
    /// The files in it.
    pub files: Vec<PathBuf>,
    /// The files that are not for others' eyes.
    pub left_out: Vec<PathBuf>,
}

/// Packs a skill as a new `.tgz`, which is the same for the same files. It holds no owner, time, or hidden file.
pub fn pack(folder: &Path, file: &Path) -> Result<Packed> {
    let mut files = Files::in_folder(folder)?;
    files.0.remove(Path::new(files::INSTALL_RECORD));
    let left_out = files.0.extract_if(.., |path, node| private::is_private(path, node)).map(|(path, _)| path).collect();
    files.refuse_links()?;
    let write = || {
        let pending = store::PendingFile::file(store::folder_of(file))?;
        archive::write(&files, &discovery::name_of(folder), &pending.handle)?;
        if file.symlink_metadata().is_ok() { Err(ErrorKind::AlreadyExists.into()) } else { pending.publish(file) }
    };
    write().map_err(|error| Error::file("write", file, error).hint("name a new file with --output"))?;
    Ok(Packed { file: file.into(), files: files.0.into_keys().collect(), left_out })
}

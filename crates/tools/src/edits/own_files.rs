//! Our routines, jobs and settings that name an entity.

use std::path::PathBuf;

use editing::references::{Reference, Rewrite};
use editing::rename::OwnFiles;
use hass::edit::{ids, settings_name};
use kit::Result;
use kit::settings::Settings;
use routines::Routines;
use schedule::entries::EntryFile;
use schedule::job::Job;
use serde_json::json;

/// Each reference, with the file that holds it.
fn find(settings: &Settings, entity: &str) -> Result<Vec<(Reference, PathBuf)>> {
    let reference =
        |kind, id: &str| Reference { kind, id: id.to_owned(), name: String::new(), rewrite: Rewrite::Follows };
    let (mut found, data) = (Vec::new(), settings.env().data_dir());
    for stored in Routines::new(settings.env()).all()? {
        if stored.routine.as_ref().is_ok_and(|routine| ids::is_named_in_text(&json!(routine.steps).to_string(), entity))
        {
            found.push((reference("routine", stored.name()), stored.path.clone()));
        }
    }
    let (jobs, _) = EntryFile::<Job>::in_folder(&data).read()?.all();
    for (_, job) in jobs.iter().filter(|(_, job)| ids::is_named_in_text(&json!(job).to_string(), entity)) {
        found.push((reference("job", &job.id), data.join("jobs.json")));
    }
    for path in settings.files().iter().map(|file| file.path()) {
        if settings_name(path, entity)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            found.push((reference("settings", &name), path.to_owned()));
        }
    }
    Ok(found)
}

/// Our routines, jobs and settings files that name `entity` by its id.
pub(crate) fn own_references(settings: &Settings, entity: &str) -> Result<Vec<Reference>> {
    Ok(find(settings, entity)?.into_iter().map(|(reference, _)| reference).collect())
}

/// The files that hold them.
pub(crate) fn own_files(settings: &Settings, entity: &str) -> Result<OwnFiles> {
    let mut files = OwnFiles::default();
    for (reference, path) in find(settings, entity)? {
        if reference.kind == "settings" { &mut files.settings } else { &mut files.stores }.push(path);
    }
    files.stores.dedup();
    Ok(files)
}

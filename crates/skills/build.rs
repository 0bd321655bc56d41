//! Lists `skills/*/SKILL.md` for `src/bundled.rs`, so that a new folder is embedded with no edit to the code.
#![allow(clippy::disallowed_methods, reason = "a build script is an entry point")]

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../../skills");
    let mut rows = Vec::new();
    for entry in fs::read_dir("../../skills")? {
        let entry = entry?;
        if entry.path().join("SKILL.md").is_file() {
            let name = entry.file_name().display().to_string();
            let file = format!("/../../skills/{name}/SKILL.md");
            rows.push(format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?})))"));
        }
    }
    rows.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), format!("&[{}]", rows.join(",")))?)
}

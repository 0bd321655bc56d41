//! The houses whose owners have agreed that the server may rewrite their YAML files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use kit::{Kind, Result, store};

/// What the owner agrees to.
pub const TERMS: &str = "Home Assistant rewrites all of automations.yaml, scripts.yaml or scenes.yaml at each save. \
                         It drops their comments and anchors, and puts the contents of each !include in its place";

/// The file of those houses' addresses.
pub struct Consent(PathBuf);

impl Consent {
    /// The file in a data folder.
    pub fn new(data: &Path) -> Self {
        Self(data.join("edits/allowed.json"))
    }

    /// Fails unless the owner has agreed.
    pub fn check(&self, house: &str) -> Result<()> {
        if store::read::<BTreeSet<String>>(&self.0)?.is_some_and(|houses| houses.contains(house)) {
            return Ok(());
        }
        Err(Kind::NeedsConfirmation
            .error(format!("the owner has not allowed edits of this house yet. {TERMS}. Nothing was sent"))
            .hint("--force does not change this; the owner agrees once, by running: automation-ctl allow-edits"))
    }

    /// Records that the owner agrees, or no longer does.
    pub fn set(&self, house: &str, is_allowed: bool) -> Result<()> {
        store::update(&self.0, |houses: &mut BTreeSet<String>| {
            houses.remove(house);
            houses.extend(is_allowed.then(|| house.to_owned()));
            Ok(())
        })
    }
}

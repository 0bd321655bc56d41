//! Where a skill comes from, and fetching it from there.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kit::env::Env;
use kit::store::PendingFile;
use kit::{Error, Kind, Result};
use serde::{Deserialize, Serialize};

use super::archive;
use super::files::{FileNode, Files};
use crate::program::process;
use crate::{Manifest, SKILL_FILE, discovery};

const CLONE_LIMIT: Duration = Duration::from_secs(120);

/// A folder, an archive or a git repository, and which of its skills is meant.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct InstallSource {
    /// An absolute path, or a URL with an optional `#BRANCH`.
    source: String,
    /// The name of the skill's folder, where there are several.
    skill: Option<String>,
}

/// A skill that has been fetched and checked.
pub(super) struct Fetched {
    pub files: Files,
    /// The names that it could be installed under, best first.
    pub names: Vec<String>,
}

impl InstallSource {
    /// Makes sense of what the user typed.
    pub fn new(source: &Path, skill: Option<String>) -> Result<Self> {
        let text = source.display().to_string();
        if !is_url(&text) {
            let hint = "name a folder, an archive or a git URL; ClawHub's skills are installed by `clawhub install`";
            let missing = |error| Error { kind: Kind::NotFound, ..Error::file("read", source, error).hint(hint) };
            return Ok(Self { source: source.canonicalize().map_err(missing)?.display().to_string(), skill });
        }
        if text.starts_with("http") && text.split('/').nth(2).is_some_and(|host| host.contains('@')) {
            let hint = "leave it to git's credential helper, or use SSH";
            return Err(Kind::Usage.error("the URL holds a login, which would be kept with the skill").hint(hint));
        }
        Ok(Self { source: text, skill })
    }

    pub(super) fn fetch(&self, env: &Env) -> Result<Fetched> {
        let path = Path::new(&self.source);
        let all = match (is_url(&self.source), path.is_dir()) {
            (true, _) => self.clone_repository(env)?,
            (false, true) => Files::in_folder(path)?,
            (false, false) => archive::read(path)?,
        };
        self.skill_among(all).map_err(|error| error.about(&self.source))
    }

    fn skill_among(&self, all: Files) -> Result<Fetched> {
        let page = self.page(&all)?;
        let root = page.parent().unwrap_or(&page);
        let text = match all.0.get(&page) {
            Some(FileNode::File { bytes, .. }) => String::from_utf8(bytes.clone()).ok(),
            _ => None,
        };
        let text = text.ok_or_else(|| Kind::Failed.error(format!("its {SKILL_FILE} is not a file of UTF-8 text")))?;
        // A `Skill.md` from a system that ignores case would not be found on one that does not.
        let inside = |(path, node): (PathBuf, FileNode)| {
            Some((if path == page { SKILL_FILE.into() } else { path.strip_prefix(root).ok()?.to_owned() }, node))
        };
        let mut files = Files(all.0.into_iter().filter_map(inside).collect());
        files.0.remove(Path::new(super::files::INSTALL_RECORD));
        files.refuse_links()?;
        let own = Manifest::parse(&kit::text::unix_lines(&text))?.name.unwrap_or_default();
        let source = discovery::name_of(Path::new(&self.source));
        let folder = match discovery::name_of(root).as_str() {
            "" => source.split(['.', '#']).next().unwrap_or_default().to_owned(),
            // npm calls every folder so.
            "package" => String::new(),
            name => name.to_owned(),
        };
        let spelt = own.to_lowercase().split(|c: char| !c.is_alphanumeric()).collect::<Vec<_>>().join("-");
        Ok(Fetched { files, names: vec![own, folder, spelt] })
    }

    /// The path of the one `SKILL.md` that is meant.
    fn page(&self, all: &Files) -> Result<PathBuf> {
        let is_page = |path: &&PathBuf| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE));
        let folder = |page: &&PathBuf| page.parent().map(discovery::name_of).unwrap_or_default();
        let pages: Vec<_> = all.0.keys().filter(is_page).collect();
        let mut meant = pages.clone();
        meant.retain(|page| self.skill.as_ref().is_none_or(|name| *name == folder(page)));
        let top = meant.iter().map(|page| page.iter().count()).min();
        meant.retain(|page| Some(page.iter().count()) == top);
        match meant[..] {
            [page] => Ok(page.clone()),
            _ if pages.is_empty() => Err(Kind::Failed.error(format!("it holds no {SKILL_FILE}"))),
            _ => Err(Kind::NotFound.error("name one of its skills with --skill").candidates(pages.iter().map(folder))),
        }
    }

    fn clone_repository(&self, env: &Env) -> Result<Files> {
        let (url, branch) = self.source.split_once('#').map_or((&*self.source, None), |(url, it)| (url, Some(it)));
        let cache = env.cache_dir();
        let scratch =
            DirBuilder::new().recursive(true).mode(0o700).create(&cache).and_then(|()| PendingFile::folder(&cache));
        let scratch = scratch.map_err(|error| Error::file("write in", &cache, error))?;
        let mut git = env.command("git");
        // No hook, template, large-file filter or helper transport gets to run, and nothing is asked.
        git.args(["-c", "core.hooksPath=/dev/null", "clone", "--quiet", "--depth=1", "--template="])
            .args(branch.map(|branch| format!("--branch={branch}")))
            .args(["--", url])
            .arg(&scratch.path)
            .envs([("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file"), ("GIT_TERMINAL_PROMPT", "0")])
            .env("GIT_LFS_SKIP_SMUDGE", "1");
        let ended = process::run(&mut git, String::new(), CLONE_LIMIT).map_err(|error| error.about(url))?;
        if !ended.status.map_err(|error| error.about(url))?.success() {
            let message = format!("cannot clone {url}: {}", ended.stderr.trim());
            return Err(Kind::Unreachable.error(message).hint("check the URL; an archive has to be downloaded first"));
        }
        Files::in_folder(&scratch.path)
    }
}

fn is_url(source: &str) -> bool {
    !source.starts_with('/') && (source.contains("://") || source.starts_with("git@"))
}

//! `homeai install` and `homeai uninstall`.

mod copies;
mod manuals;
mod prefix;

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use command::{Command, Context, Effect, Trait};
pub use copies::Copies;
use kit::Result;
use kit::env::Env;
use kit::text::{command_line, count};
use output::{Report, View};
pub use prefix::STORE;
use prefix::{Content, Moved, Prefix};
use serde::Serialize;

use crate::programs::{self, Programs};
use crate::setup::search_path::SearchPath;

// A doc comment here would replace the commands' help.
#[derive(Args)]
struct PrefixOption {
    /// The folder that holds bin/ [default: where homeai is installed, else /opt/homebrew, else ~/.local]
    #[arg(long, value_name = "DIR", value_parser = NonEmptyStringValueParser::new())]
    prefix: Option<String>,
}

impl PrefixOption {
    fn prefix(&self, env: &Env) -> Result<PathBuf> {
        match &self.prefix {
            Some(given) => Ok(env.expand(given)),
            None => Ok(prefix::usual(&programs::binary()?, prefix::HOMEBREW.as_ref(), env.home())),
        }
    }
}

/// Install this binary under every tool's name, with completions and man pages
#[derive(Args)]
#[command(after_help = "Examples:\n  homeai install\n  homeai install --prefix /usr/local")]
pub struct Install {
    /// Also fetch the models for memory search, and install the daemon as a service
    #[arg(long)]
    complete: bool,
    #[command(flatten)]
    place: PrefixOption,
}

#[derive(Serialize)]
pub struct Installed {
    bin: PathBuf,
    programs: Vec<&'static str>,
    /// Files that were in the way.
    set_aside: Vec<Moved>,
}

impl Command for Install {
    const NAME: &str = "install";
    const EFFECT: Effect = Effect::SetsUp;
    const TRAITS: &[Trait] = &[Trait::StaysWithClient];
    type Output = Installed;

    fn run(self, context: &mut Context) -> Result<Installed> {
        let mut files = manuals::all(Programs::of(context)?)?;
        files.extend(programs::names().map(|name| (format!("bin/{name}").into(), Content::Program)));
        let mut prefix = Prefix::create(&self.place.prefix(&context.env)?)?;
        let outcome = prefix.install(&programs::binary()?, &files);
        context.note_all(std::mem::take(&mut prefix.notes));
        outcome?;

        let bin = prefix.root().join("bin");
        context.note_all(path_notes(&SearchPath::of(&context.env), &bin));
        server::daemon::restart(context, &prefix.root().join(STORE).join(programs::HOMEAI));
        if self.complete {
            context.note_all(
                [["memory-ctl", "model", "install"], ["homeai", "daemon", "install"]]
                    .into_iter()
                    .filter_map(|words| set_up(&bin, words)),
            );
        }
        Ok(Installed { bin, programs: programs::names().collect(), set_aside: prefix.set_aside })
    }
}

/// Runs a set-up command from the installed binary, whose path a service has to record. A failure is only a note.
fn set_up(bin: &Path, words: [&str; 3]) -> Option<String> {
    let status = std::process::Command::new(bin.join(words[0])).args(&words[1..]).stdout(std::io::stderr()).status();
    (!status.is_ok_and(|status| status.success()))
        .then(|| format!("`{}` did not succeed; run it again when it can", words.join(" ")))
}

/// Why typing a tool's name would not run what is in `bin`.
fn path_notes(path: &SearchPath, bin: &Path) -> Vec<String> {
    if !path.includes(bin) {
        let folder = command_line([bin.to_string_lossy()]);
        let line = format!("export PATH={folder}:\"$PATH\"");
        return vec![format!("{} is not on PATH. Add this line to your shell's profile:\n{line}", bin.display())];
    }
    let mut ours = Copies::of(bin.join(programs::HOMEAI));
    let shadowed = |name| {
        let first = path.program(name).filter(|first| !ours.include(first))?;
        Some(format!("{} comes first on PATH; rename it, or put {} before it", first.display(), bin.display()))
    };
    programs::names().filter_map(shadowed).collect()
}

impl Report for Installed {
    fn view(&self) -> View {
        let (programs, bin) = (self.programs.join(", "), self.bin.display());
        View::Text(format!("Installed {programs} in {bin}\nNext: `ha-ctl config init`, then `homeai doctor`"))
    }
}

/// Remove the installed files, and restore any that they replaced. Settings and data are kept
#[derive(Args)]
pub struct Uninstall {
    #[command(flatten)]
    place: PrefixOption,
}

#[derive(Serialize)]
pub struct Uninstalled {
    prefix: PathBuf,
    removed: Vec<PathBuf>,
    restored: Vec<Moved>,
}

impl Command for Uninstall {
    const NAME: &str = "uninstall";
    const EFFECT: Effect = Effect::SetsUp;
    const TRAITS: &[Trait] = &[Trait::StaysWithClient];
    type Output = Uninstalled;

    fn run(self, context: &mut Context) -> Result<Uninstalled> {
        let root = self.place.prefix(&context.env)?;
        if !root.join(STORE).is_dir() {
            return Ok(Uninstalled { prefix: root, removed: Vec::new(), restored: Vec::new() });
        }
        let mut prefix = Prefix::open(&root)?;
        // A service would go on trying to start the binary that is about to go.
        let service = server::daemon::Service::of(&context.env);
        if std::fs::read_to_string(service.file())
            .is_ok_and(|text| text.contains(&*prefix.root().join(STORE).to_string_lossy()))
        {
            service.uninstall()?;
            context.note(format!("removed {}", service.file().display()));
        }
        server::daemon::stop_if_running_from(context, &prefix.root().join(STORE))?;
        let outcome = prefix.uninstall();
        context.note_all(std::mem::take(&mut prefix.notes));
        outcome?;
        Ok(Uninstalled { prefix: prefix.root().to_owned(), removed: prefix.removed, restored: prefix.restored })
    }
}

impl Report for Uninstalled {
    fn view(&self) -> View {
        let prefix = self.prefix.display();
        View::Text(match self.removed.len() {
            0 => format!("Nothing of homeai is installed in {prefix}"),
            n => format!("Removed {} from {prefix}. Settings and data are as they were", count(n, "file")),
        })
    }
}

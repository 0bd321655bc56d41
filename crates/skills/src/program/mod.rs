//! What can be run in a skill's or a hook's folder.

mod big_numbers;
mod call;
pub(crate) mod process;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use call::ProgramOutput;
use kit::env::Env;
use kit::{Kind, Result, store};

use crate::Extension;
use crate::discovery::name_of;
use crate::requirements::{ProgramFinder, is_executable};

/// The interpreters of scripts that name none, by their endings.
const INTERPRETERS: &[(&str, &[&str])] = &[
    ("node", &["js", "mjs", "cjs", "ts", "mts"]),
    ("python3", &["py"]),
    ("sh", &["sh"]),
    ("bash", &["bash"]),
    ("ruby", &["rb"]),
    ("perl", &["pl"]),
    ("php", &["php"]),
    ("lua", &["lua"]),
];
/// The names that mark the one to run among several, best first.
const MAIN: [&str; 5] = ["tools", "handler", "run", "main", "hook"];

/// A file that can be run.
pub(crate) struct Program {
    path: PathBuf,
    /// The command that reads it; empty for machine code.
    interpreter: Vec<String>,
    has_shebang: bool,
}

/// The programs at the top of a folder, and in its `scripts` and `bin`.
#[derive(Default)]
pub(crate) struct Programs {
    folder: PathBuf,
    all: Vec<Program>,
}

impl Program {
    /// A script needs no permission to execute, which archives and editors lose.
    fn at(path: PathBuf) -> Option<Self> {
        let ending = path.extension().and_then(|ending| ending.to_str()).unwrap_or_default();
        if ["md", "json", "txt"].contains(&ending) || name_of(&path).starts_with(['.', '_']) || !path.is_file() {
            return None;
        }
        let mut head = Vec::with_capacity(256);
        File::open(&path).ok()?.take(256).read_to_end(&mut head).ok()?;
        let text = String::from_utf8_lossy(&head);
        let shebang = text.trim_start_matches('\u{feff}').lines().next().and_then(|line| line.strip_prefix("#!"));
        let interpreter = match (shebang, INTERPRETERS.iter().find(|(_, endings)| endings.contains(&ending))) {
            (Some(line), _) => {
                let words = line.split_whitespace().skip_while(|word| word.ends_with("/env") || *word == "-S");
                words.map(Into::into).collect()
            }
            (None, Some((name, _))) => vec![(*name).to_owned()],
            (None, None) if ending.is_empty() && head.contains(&0) && is_executable(&path) => Vec::new(),
            (None, None) => return None,
        };
        Some(Self { has_shebang: shebang.is_some(), path, interpreter })
    }

    fn stem(&self) -> &str {
        self.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// Whether it is a Node module of this name, which exports what is to be called.
    fn is_module(&self, stem: &str) -> bool {
        self.stem() == stem && !self.has_shebang && self.interpreter == ["node"]
    }

    /// Whether it is a Python module with `execute(action, params)`.
    fn has_execute(&self) -> bool {
        let defines = |text: String| {
            let text = format!("\n{text}").replace("\nasync ", "\n");
            text.split_once("\ndef execute(").is_some_and(|(_, rest)| rest.trim_start().starts_with("action"))
        };
        let is_python = self.interpreter.first().is_some_and(|name| name.contains("python"));
        is_python && store::read_text(&self.path, 4 << 20).ok().flatten().is_some_and(defines)
    }

    pub fn missing_interpreter(&self, env: &Env, finder: &ProgramFinder) -> Option<String> {
        self.interpreter.first().filter(|name| !finder.has(env, name)).cloned()
    }
}

impl Programs {
    pub fn of(item: &Extension) -> Result<Self> {
        let Some(folder) = item.folder.clone() else { return Ok(Self::default()) };
        let (inner, mut paths): (Vec<_>, Vec<_>) =
            store::list(&folder)?.into_iter().partition(|it| it.ends_with("scripts") || it.ends_with("bin"));
        for folder in inner {
            paths.extend(store::list(&folder)?);
        }
        Ok(Self { folder, all: paths.into_iter().filter_map(Program::at).collect() })
    }

    pub fn names(&self) -> Vec<String> {
        self.all.iter().map(|program| self.relative(program).display().to_string()).collect()
    }

    fn relative<'a>(&self, program: &'a Program) -> &'a Path {
        program.path.strip_prefix(&self.folder).unwrap_or(&program.path)
    }

    /// An interpreter that is missing, if that leaves nothing to run.
    pub fn missing_interpreter(&self, env: &Env, finder: &ProgramFinder) -> Option<String> {
        let missing = self.all.iter().map(|program| program.missing_interpreter(env, finder));
        missing.collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    /// The program that the first word names, else the main one; and the words that are left for it.
    pub fn choose<'a>(&self, owner: &str, words: &'a [String]) -> Result<(&Program, &'a [String])> {
        let is_called = |program: &&Program, word: &str| {
            self.relative(program) == Path::new(word) || name_of(&program.path) == word
        };
        let first = words.first().map_or("", String::as_str);
        let with_stem = |stem: &str| self.all.iter().find(|program| program.stem() == stem);
        if let Some(named) = self.all.iter().find(|program| is_called(program, first)) {
            return Ok((named, &words[1..]));
        }
        // Beside a module, the first word is one of its actions, whatever other files there are.
        let module = self.all.iter().find(|program| program.is_module("tools") || program.has_execute());
        if let (None, Some(named), 2..) = (module, with_stem(first), self.all.len()) {
            return Ok((named, &words[1..]));
        }
        let main = module.or_else(|| MAIN.into_iter().chain([owner]).find_map(with_stem));
        match (main, &self.all[..]) {
            (Some(program), _) | (None, [program]) => Ok((program, words)),
            (None, []) => Err(Kind::Usage.error(format!("{owner} has instructions only, and nothing to run"))),
            (None, _) => Err(Kind::NotFound.error(format!("{owner} has several scripts")).candidates(self.names())),
        }
    }
}

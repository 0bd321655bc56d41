//! The table of tools and their commands, from which help, parsing, the policy and MCP all derive.

use std::time::Duration;

use chrono::DateTime;
use chrono_tz::Tz;
use clap::{Arg, ArgAction, ArgMatches, Args};
use hass::request::Verb;
use kit::env::Env;
use kit::{Kind, Result};
use modes::Category;
use output::AnyReport;

/// What a command can change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    Reads,
    /// Nothing, but it prints as it goes and may never end. Only a command line runs it.
    Streams,
    /// The house, through the guard and nowhere else. It gets `--force`, `--dry-run`, `--timeout` and `--no-wait`.
    Acts,
    /// The user's data or another service.
    Writes,
    /// Whatever the assistant's commands do, each of which is checked by itself.
    Delegates,
    /// Whatever is due or asked of it, on behalf of others. Only a command line runs it.
    Serves,
    /// Settings or the installation. Only a command line runs it: no routine, job or model.
    SetsUp,
}

/// What the policy, the hooks and the scheduler have to know of a command, besides its [`Effect`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    /// Its arguments may hold private text, such as a memory. Outsiders are shown its stored command line without them.
    TakesPrivateText,
    /// Its output may hold stored commands or a skill's output, so hooks are not shown it.
    PrintsUnknownText,
    /// What it prints holds nothing of the home.
    PrintsNothingPrivate,
    /// Its arguments hold commands that run later. Secrets in them cannot be recognised until then.
    TakesCommands,
    /// It runs the routine that its arguments name. As a step of a routine, it is replaced by that routine's steps.
    RunsRoutine,
    /// It applies this verb to the devices that its arguments name.
    Applies(Verb),
    /// It stores a job, which is reported to hooks as a write.
    StoresJob,
    /// It starts or stores work that runs later with its caller's rights. A restricted caller may not save it in a routine.
    RunsLaterAsCaller,
    /// Its target can change over time, as the active player does. So a job may name a target that does not exist yet.
    TargetMayChange,
    /// It can only make privacy stricter, so nothing may block it.
    OnlyTightens,
    /// It manages homeai itself, and has to work whatever the settings hold. The policy judges it only for a model.
    ManagesHomeai,
    /// It uses the caller's own programs and files, so the daemon does not run it for a command line.
    RunsInClient,
    /// Its only effects are the service calls that it sends. Those calls decide whether it may be repeated and whether it speaks.
    OnlyCalls,
    /// It cannot make a speaker talk, now or later.
    Silent,
    /// Its purpose is to wait, so it may take all of its `--timeout`.
    Waits,
    /// A key has it only if the key's `allow` names it, although a key has the rest of its tool.
    NeedsAllow,
    /// It reaches this machine's files, settings or programs, so no key can have it.
    UsesMachine,
    /// Every key has it, as it shows only what is the caller's own.
    OpenToKeys,
    /// It concerns the machine that it is typed on, so it runs there even if a key is set.
    StaysWithClient,
    /// It starts a program. A model that has read outside text needs a person's yes for that.
    RunsProgram,
    /// It may name any entity, so a caller that has only a part of the house cannot run it.
    ShowsWholeHouse,
}

/// A command of any type, which runs in a context `C`.
pub struct Entry<C: 'static> {
    /// See [`Command::NAME`](crate::Command::NAME).
    pub name: &'static str,
    /// See [`Command::EFFECT`](crate::Command::EFFECT).
    pub effect: Effect,
    /// See [`Command::PERFORMS`](crate::Command::PERFORMS).
    pub performs: &'static [&'static str],
    pub(crate) traits: &'static [Trait],
    pub(crate) augment: fn(clap::Command) -> clap::Command,
    pub(crate) respell: fn(&mut Vec<String>),
    pub(crate) run: fn(&ArgMatches, &mut C) -> Result<Box<dyn AnyReport>>,
    pub(crate) validate_job: fn(&ArgMatches, DateTime<Tz>, &mut C) -> Result<()>,
    pub(crate) validate: fn(&ArgMatches, &Env, Tools<C>) -> Result<()>,
}

/// Arguments that have been parsed, as their type.
pub(crate) fn read<A: Args>(matches: &ArgMatches) -> Result<A> {
    A::from_arg_matches(matches).map_err(|error| Kind::Usage.error(error.to_string()))
}

/// The options of every command that acts on the house.
#[derive(Args)]
#[command(next_help_heading = "Acting")]
pub(crate) struct Acting {
    /// Confirm a critical action. Use it only after a person has agreed
    #[arg(long)]
    pub force: bool,
    /// Show what would be sent and every device that it could affect, but send nothing
    #[arg(long)]
    pub dry_run: bool,
    /// How long to watch for the result [default: 6s]
    #[arg(long, value_name = "TIME", value_parser = kit::text::parse_duration)]
    pub timeout: Option<Duration>,
    /// Do not wait for the device; return as soon as the server accepts the call
    #[arg(long, conflicts_with = "timeout")]
    pub no_wait: bool,
}

impl<C> Entry<C> {
    /// The command as clap knows it, with the options that its effect brings.
    pub fn definition(&self) -> clap::Command {
        let json = Arg::new("json")
            .long("json")
            .action(ArgAction::SetTrue)
            .overrides_with("json")
            .help("Print one JSON value");
        let bare = clap::Command::new(self.name.rsplit(' ').next().unwrap_or(self.name)).max_term_width(100);
        let command = (self.augment)(bare).arg(json);
        if self.effect != Effect::Acts {
            return command;
        }
        let (about, long_about) = (command.get_about().cloned(), command.get_long_about().cloned());
        Acting::augment_args(command)
            .about(about.unwrap_or_default())
            .long_about(long_about.map_or(clap::builder::Resettable::Reset, Into::into))
    }
}

/// A program: a name and its commands.
pub struct Tool<C: 'static> {
    /// The name that it is installed under.
    pub name: &'static str,
    /// Further names that it is installed under.
    pub aliases: &'static [&'static str],
    /// What it is for, in a line.
    pub about: &'static str,
    /// Its group in a policy, such as `home`.
    pub group: &'static str,
    /// What its output is about, for the privacy mode; `None` if only the words of that can tell.
    pub topic: Option<Category>,
    /// What holds for all its commands.
    pub traits: &'static [Trait],
    /// The first words of its two-word commands, each with a line about it.
    pub groups: &'static [(&'static str, &'static str)],
    /// Its commands, in the order of its help.
    pub commands: &'static [Entry<C>],
}

const EXIT_CODES: &str = "Exit codes:
0 done                 4 blocked
1 failed               5 not found or ambiguous
2 bad usage or value   6 unreachable or token refused
3 needs confirmation   7 sent but not seen to happen";

impl<C> Tool<C> {
    /// All the names that it is installed under.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<C> {
        [self.name].into_iter().chain(self.aliases.iter().copied())
    }

    /// Whether one of its commands has a trait.
    pub fn has(&self, entry: &Entry<C>, wanted: Trait) -> bool {
        self.traits.contains(&wanted) || entry.traits.contains(&wanted)
    }

    /// Its name after `homeai`: `ha` for `ha-ctl`.
    pub fn short_name(&self) -> &'static str {
        self.name.trim_end_matches("-ctl")
    }

    /// The whole tool as clap knows it, for help, completions and manuals. Running a command builds only that one.
    pub fn definition(&self) -> clap::Command {
        let version = Arg::new("version")
            .short('v')
            .short_alias('V')
            .long("version")
            .action(ArgAction::Version)
            .help("Print version");
        let mut tool = clap::Command::new(self.name)
            .about(self.about)
            .version(env!("CARGO_PKG_VERSION"))
            .disable_version_flag(true)
            .arg(version)
            .arg_required_else_help(true)
            .subcommand_required(true)
            .max_term_width(100)
            .after_help(EXIT_CODES);
        for entry in self.commands {
            let Some((group, _)) = entry.name.split_once(' ') else {
                tool = tool.subcommand(entry.definition());
                continue;
            };
            if tool.find_subcommand(group).is_none() {
                let about = self.groups.iter().find(|(name, _)| *name == group).map_or("", |(_, about)| about);
                tool = tool.subcommand(
                    clap::Command::new(group).about(about).arg_required_else_help(true).subcommand_required(true),
                );
            }
            tool = tool.mut_subcommand(group, |group| group.subcommand(entry.definition()));
        }
        tool
    }
}

/// Every tool. A routine or a job runs other commands, so this is handed to each command with its context.
pub struct Tools<C: 'static>(&'static [&'static Tool<C>]);

impl<C> Clone for Tools<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Tools<C> {}

impl<C> Tools<C> {
    /// A table of these tools.
    pub const fn new(tools: &'static [&'static Tool<C>]) -> Self {
        Self(tools)
    }

    /// Each tool.
    pub fn iter(self) -> impl Iterator<Item = &'static Tool<C>> {
        self.0.iter().copied()
    }

    /// The tool that goes by `name`: `ha-ctl`, `ha` or `moltbot-ha`.
    pub fn find(self, name: &str) -> Option<&'static Tool<C>> {
        self.iter().find(|tool| tool.short_name() == name || tool.names().any(|own| own == name))
    }

    /// Every command of every tool.
    pub fn commands(self) -> impl Iterator<Item = (&'static Tool<C>, &'static Entry<C>)> {
        self.iter().flat_map(|tool| tool.commands.iter().map(move |entry| (tool, entry)))
    }
}

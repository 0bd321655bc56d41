//! What a running command may use: the settings, the house, and whoever called it.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use access::{Approved, Caller, Grant, Sensitivity};
use hass::guard::Plan;
use hass::write::Options;
use hass::{CallerScope, House};
use kit::env::Env;
use kit::settings::Settings;
use kit::{Error, Kind, Result};
use schedule::job::Checkpoint;

use crate::client_files::ClientFiles;
use crate::console::{Console, NoConsole};
use crate::response::Metadata;
use crate::table;

/// A command's row in its tool's table.
pub type Entry = table::Entry<Context>;
/// A program: a name and its commands.
pub type Tool = table::Tool<Context>;
/// Every tool.
pub type Tools = table::Tools<Context>;

/// The surroundings of a command. Nothing is read or connected to until a command asks for it.
pub struct Context {
    /// The environment, with the caller and the clock. Settings come from [`settings`](Self::settings).
    pub env: Env,
    /// The tools, for a command that runs others.
    pub tools: Tools,
    /// The terminal, if there is one.
    pub console: Box<dyn Console>,
    /// How the running command is to act on the house.
    pub options: Options,
    /// For a model's command, what the turn has done already and must not do again. See [`crate::repeats`].
    pub earlier_calls: Vec<String>,
    /// For a job that the scheduler has started, how far it has come.
    pub scheduled: Option<ScheduledRun>,
    /// What the owner has approved for the running command and those that it runs.
    pub approved: Option<Approved>,
    /// What has been checked so far, while [`draft`](Self::draft) runs.
    pub(crate) draft: Option<Draft>,
    /// The files that the client has opened for the command.
    pub client_files: ClientFiles,
    /// How far the command had come in a daemon that has gone.
    pub resumed: Resumption,
    /// The tool of the running command.
    pub(crate) tool: Option<&'static Tool>,
    /// What the running command's [`Response`](crate::Response) holds so far.
    pub(crate) metadata: Metadata,
    /// How many commands are running, one inside the other.
    pub(crate) depth: u8,
    pub(crate) zone_check: ZoneCheck,
    shares_facts: bool,
    settings: Option<Settings>,
    house: Option<House>,
    scope: Option<CallerScope>,
}

/// All that some commands would do, as their checks found it.
#[derive(Default)]
pub struct Draft {
    /// What would be sent, and what that reaches.
    pub plans: Vec<Plan>,
    /// The steps of a routine, delays included.
    pub steps: Vec<String>,
    /// The refusal that a plan would meet, for lack of the owner's approval.
    pub refusal: Option<Error>,
}

/// How far a command that only reads had come in the daemon. A `wait` or a `watch` goes on from there.
#[derive(Debug, Clone, Copy, Default)]
pub struct Resumption {
    /// Whether it had printed anything at all.
    pub has_begun: bool,
    /// How many values it had printed.
    pub values_shown: u64,
    /// How long it had run.
    pub elapsed: Duration,
}

/// How far a run has come that the scheduler has started.
pub struct ScheduledRun {
    pub(crate) checkpoint: Checkpoint,
    pub(crate) is_retry: bool,
    /// How many writes may have left at the checkpoint.
    pub(crate) writes: usize,
    /// How the routine's step at the checkpoint failed.
    pub(crate) step_failure: Option<Kind>,
}

/// What is known about the zone in `house.json`, which the owner may have changed in the house since.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum ZoneCheck {
    /// The command has not used it.
    #[default]
    Unused,
    /// It has been used, so the next read of the house checks it.
    Due,
    /// The house has just given it.
    Current,
    /// It turned out to be outdated after it had been used.
    Changed,
}

impl Context {
    /// The context of one run.
    pub fn new(env: Env, tools: Tools, console: Box<dyn Console>) -> Self {
        // The daemon may begin two runs in the same microsecond.
        static RUNS: AtomicU32 = AtomicU32::new(0);
        let number = RUNS.fetch_add(1, Ordering::Relaxed);
        let run = format!("{:x}-{:x}-{number:x}", env.now().timestamp_micros(), std::process::id());
        Self {
            env,
            tools,
            console,
            options: Options { run, ..Options::default() },
            earlier_calls: Vec::new(),
            scheduled: None,
            approved: None,
            draft: None,
            client_files: ClientFiles::default(),
            resumed: Resumption::default(),
            tool: None,
            metadata: Metadata::default(),
            depth: 0,
            zone_check: ZoneCheck::default(),
            shares_facts: false,
            settings: None,
            house: None,
            scope: None,
        }
    }

    /// The context of a run with no terminal.
    pub fn unattended(env: Env, tools: Tools) -> Self {
        Self::new(env, tools, Box::new(NoConsole))
    }

    /// Who asks, and who reads the answer.
    pub fn caller(&self) -> &Caller {
        self.env.caller()
    }

    /// Does `work` for a narrower caller. What follows it has the caller of before.
    pub fn as_caller<T>(&mut self, caller: Caller, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.caller().clone();
        self.set_caller(caller);
        let outcome = work(self);
        self.set_caller(outer);
        outcome
    }

    fn set_caller(&mut self, caller: Caller) {
        self.settings = self.settings.as_ref().map(|settings| settings.for_caller(caller.clone()));
        self.env = self.env.for_caller(caller);
        self.scope = None;
    }

    /// The settings.
    pub fn settings(&mut self) -> Result<&Settings> {
        let settings = match self.settings.take() {
            Some(settings) => settings,
            None => Settings::load(self.env.clone())?,
        };
        Ok(self.settings.insert(settings))
    }

    /// The house.
    pub fn house(&mut self) -> Result<&mut House> {
        Ok(self.house_and_console()?.0)
    }

    /// The house, for a command that talks to its caller meanwhile.
    pub fn house_and_console(&mut self) -> Result<(&mut House, &mut dyn Console)> {
        let scope = self.scope()?;
        let mut house = match self.house.take() {
            Some(house) => house,
            None => House::new(self.settings()?)?,
        };
        house.set_shares_facts(self.shares_facts);
        house.set_scope(scope);
        house.set_log_reader(self.env.caller());
        Ok((self.house.insert(house), &mut *self.console))
    }

    /// The caller's part of the house.
    pub fn scope(&mut self) -> Result<CallerScope> {
        let scope = match self.scope.take() {
            Some(scope) => scope,
            None if self.caller().is_agent() => self.policy()?.scope(),
            None => CallerScope::default(),
        };
        Ok(self.scope.insert(scope).clone())
    }

    /// Whether the caller has only a part of the house. Others' jobs and writes are hidden from it, as they may name the rest.
    pub fn is_scoped(&mut self) -> Result<bool> {
        Ok(!self.scope()?.is_whole_house())
    }

    /// Does `work` as one request to the house. See [`House::set_shares_facts`].
    pub fn in_one_go<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.shares_facts, true);
        let outcome = work(self);
        self.shares_facts = outer;
        outcome
    }

    /// Forgets the settings and the house, so that they are read afresh.
    pub fn reload(&mut self) {
        (self.settings, self.house, self.scope) = (None, None, None);
    }

    /// Reads the settings afresh, and gives the guard their rules. The connection to the house stays.
    pub(crate) fn reload_rules(&mut self) -> Result<()> {
        self.settings = None;
        let rules = hass::guard::Rules::load(self.settings()?)?;
        self.house()?.set_rules(rules);
        Ok(())
    }

    /// Whether any command is running. The scheduler's own work does not count as one.
    pub fn is_running_command(&self) -> bool {
        self.depth > 0
    }

    /// Whether the running command was called directly, and not as a routine's step or as a job.
    pub fn is_top_level(&self) -> bool {
        self.depth == 1 && self.caller().job().is_none()
    }

    /// Whether the caller stops waiting after about 10 s, as an agent's shell and a model's tool call do.
    pub fn is_caller_impatient(&self) -> bool {
        self.is_top_level() && (self.caller().is_agents_shell() || self.caller().is_model())
    }

    /// What the running command has noted, read and changed so far.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Adds a remark for stderr.
    pub fn note(&mut self, note: impl Into<String>) {
        self.metadata.notes.push(note.into());
    }

    /// Adds some remarks for stderr.
    pub fn note_all(&mut self, notes: impl IntoIterator<Item = String>) {
        self.metadata.notes.extend(notes);
    }

    /// Records that the running command has read data with this label.
    pub fn label(&mut self, sensitivity: Sensitivity) {
        self.metadata.sensitivity = self.metadata.sensitivity.max(sensitivity);
    }

    /// Records that the running command has read what a private store shows to its caller.
    pub fn label_private_store(&mut self) {
        self.label(Sensitivity::of_private_store(self.caller()));
    }

    /// Call this before reading a store that is private as a whole. It fails for an outsider, and labels the output
    /// for anyone else. `subject` begins the error, as in "conversations are".
    pub fn open_private_store(&mut self, subject: &str) -> Result<()> {
        if !Sensitivity::Private.may_be_read_by(self.caller()) {
            return Err(withheld(subject));
        }
        self.label(Sensitivity::Private);
        Ok(())
    }

    /// Records that a skill's script has had a part in the output. A script can read any private file.
    pub fn record_skill(&mut self, name: &str) {
        self.label_private_store();
        self.metadata.skills.push(name.to_owned());
    }

    /// Records what a person has to agree to before the running command can be carried out.
    pub fn need(&mut self, grant: &Grant) {
        self.metadata.needed_grant.extend(grant.approvals().cloned());
    }

    /// Adds a picture for a model to look at.
    pub fn attach_picture(&mut self, media_type: String, bytes: Vec<u8>) {
        self.metadata.picture = Some((media_type, bytes));
    }

    /// Records a write that did not go to the house.
    pub fn count_write(&mut self) {
        self.metadata.writes += 1;
    }

    /// Has the process end with another program's status.
    pub fn exit_with(&mut self, status: u8) {
        self.metadata.exit_status = Some(status);
    }
}

/// The error for an outsider who asks for private data.
pub(crate) fn withheld(subject: &str) -> Error {
    let message = format!("blocked: {subject} withheld from a reader who may be outside the home");
    Kind::Blocked.error(message).hint("tell the user")
}

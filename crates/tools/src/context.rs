//! What a running command may use: the settings, the house, and whoever called it.

use std::collections::BTreeSet;
use std::time::{SystemTime, UNIX_EPOCH};

use hass::write::{Acted, Mode, Options};
use hass::{Facts, House, Intent};
use kit::env::Env;
use kit::output::AnyReport;
use kit::settings::Settings;
use kit::{Caller, Kind, Result};

use crate::Dialogue;
use crate::daemon::ScheduledRun;
use crate::zone::ZoneCheck;

/// Whoever called the command, for the few commands that do more than return a value.
/// The defaults are those of a caller who is not there, such as a scheduled job.
pub trait Console {
    /// Shows a value's view now, on the way to the command's result. `false` means that nobody reads any more.
    fn show(&mut self, _report: &dyn AnyReport) -> bool {
        false
    }

    /// Says something on stderr now, such as what a long command is waiting for.
    fn say(&mut self, _remark: &str) {}

    /// Asks a question, without echo if the answer is secret; `None` if there is no terminal to ask at.
    fn ask(&mut self, _question: &str, _is_secret: bool) -> Option<String> {
        None
    }

    /// The streams, for a chat.
    fn dialogue(&mut self) -> Result<Box<dyn Dialogue>> {
        Err(Kind::Usage.error("there is nobody to talk to"))
    }

    /// Whether stderr is a terminal, on which progress can be drawn.
    fn is_watched(&self) -> bool {
        false
    }
}

/// A caller who is not there to be shown or asked anything.
pub struct Nobody;

impl Console for Nobody {}

/// The surroundings of a command. Nothing is read or connected to until a command asks for it.
pub struct Context {
    /// The environment. Commands take their settings from [`settings`](Self::settings) instead.
    pub env: Env,
    /// The caller.
    pub console: Box<dyn Console>,
    /// How the running command is to act on the house.
    pub options: Options,
    /// Remarks for stderr, shown with the result.
    pub notes: Vec<String>,
    /// The status to end with, for a command that hands on another program's.
    pub exit_status: Option<u8>,
    /// What the requests so far have needed a person's agreement for.
    pub(crate) to_confirm: BTreeSet<String>,
    /// The tools whose commands have been checked, for a job or a routine.
    pub(crate) checked_tools: BTreeSet<&'static str>,
    /// What the output of the commands so far is about.
    pub(crate) topics: BTreeSet<modes::Category>,
    /// Whether a command has run whose output may hold memories.
    pub(crate) has_recalled: bool,
    /// The skills whose scripts have run.
    pub(crate) skills_run: Vec<String>,
    /// For a model's command, what must not happen twice.
    pub(crate) deeds: Option<crate::commands::Deeds>,
    /// How many commands are running, one inside the other.
    pub(crate) depth: u8,
    /// How many writes may have left so far, to the house or anywhere else.
    pub(crate) writes: usize,
    /// For a job that the scheduler has started, how far it has come.
    pub(crate) scheduled: Option<ScheduledRun>,
    /// What is known about the stored time zone of the house.
    pub(crate) zone_check: ZoneCheck,
    is_in_one_go: bool,
    settings: Option<Settings>,
    house: Option<House>,
}

impl Context {
    /// The context of one run.
    pub fn new(env: Env, console: Box<dyn Console>) -> Self {
        let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        let options = Options { run: format!("{micros:x}-{:x}", std::process::id()), ..Options::default() };
        Self {
            env,
            console,
            options,
            notes: Vec::new(),
            exit_status: None,
            to_confirm: BTreeSet::new(),
            checked_tools: BTreeSet::new(),
            topics: BTreeSet::new(),
            has_recalled: false,
            skills_run: Vec::new(),
            deeds: None,
            depth: 0,
            writes: 0,
            scheduled: None,
            zone_check: ZoneCheck::default(),
            is_in_one_go: false,
            settings: None,
            house: None,
        }
    }

    /// The settings.
    pub fn settings(&mut self) -> Result<&Settings> {
        let settings = self.settings.take().map_or_else(|| Settings::load(self.env.clone()), Ok)?;
        Ok(self.settings.insert(settings))
    }

    /// The house.
    pub fn house(&mut self) -> Result<&mut House> {
        Ok(self.house_and_console()?.0)
    }

    /// The house, for a command that talks to its caller meanwhile.
    pub fn house_and_console(&mut self) -> Result<(&mut House, &mut dyn Console)> {
        let mut house = self.house.take().map_or_else(|| House::new(self.settings()?), Ok)?;
        house.set_in_one_go(self.is_in_one_go);
        Ok((self.house.insert(house), &mut *self.console))
    }

    /// Does `work` as one request to the house. See [`House::set_in_one_go`].
    pub(crate) fn in_one_go<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_in_one_go, true);
        let outcome = work(self);
        self.is_in_one_go = outer;
        outcome
    }

    /// Whether the caller stops waiting after about 10 s, as an agent's shell and a model's tool call do.
    pub(crate) fn is_agent(&self) -> bool {
        let caller = Caller::of(&self.env);
        self.depth == 1 && (caller.is_agents_shell || caller.is_model)
    }

    /// Forgets the settings and the house, so that they are read afresh.
    pub fn reload(&mut self) {
        (self.settings, self.house) = (None, None);
    }

    /// Reads the house. See [`House::survey`].
    pub fn survey<T>(&mut self, reason: impl Fn(&Facts) -> Result<T>) -> Result<T> {
        if self.zone_check != ZoneCheck::Due {
            return self.house()?.survey(reason);
        }
        // Asked together, the zone costs no round trip of its own.
        let (about, outcome) = self.house()?.survey(|facts| Ok((facts.about().cloned(), reason(facts))))?;
        self.confirm_zone(about)?;
        outcome
    }

    /// Acts on the house, with the running command's options. See [`House::act`].
    pub fn act(&mut self, request: impl Fn(&Facts) -> Result<Intent>) -> Result<Acted> {
        let options = self.options.clone();
        let order = self.keep_order()?;
        let request = |facts: &Facts| order.check_devices(request(facts)?, facts);
        let (listeners, mut write) = (self.listeners()?, None);
        let (deeds, mut calls) = (self.deeds.take(), Vec::new());
        let acted = self.house().and_then(|house| {
            house.act(&options, request, |plan, command| {
                order.check_plan(plan)?;
                if let Some(deeds) = &deeds {
                    deeds.admit(plan)?;
                    calls = plan.calls().to_vec();
                }
                write = listeners.before_acting(plan, command)?;
                Ok(())
            })
        });
        self.deeds = deeds;
        drop(order);
        let mut acted = acted?;
        self.writes += usize::from(options.mode == Mode::Send);
        if let Some(deeds) = &mut self.deeds {
            deeds.sent.append(&mut calls);
        }
        acted.notes.extend(listeners.after_acting(write, &acted));
        self.notes.append(&mut acted.notes);
        self.to_confirm
            .extend(acted.plan.iter().flat_map(|plan| plan.to_confirm()).map(|finding| finding.term.clone()));
        Ok(acted)
    }

    /// Adds a remark for stderr.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }
}

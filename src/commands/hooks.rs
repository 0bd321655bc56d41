//! `homeai hooks`.

use clap::Args;
use command::{Command, Context, Effect};
use kit::text::some_of;
use kit::{Error, Kind, Result};
use output::{Cell, Report, Table, View};
use serde::Serialize;
use skills::Source;
use skills::hooks::{self, Summary};
use tools::state_cell;

#[derive(Serialize)]
#[serde(transparent)]
pub struct Hooks {
    rows: Vec<Summary>,
    #[serde(skip)]
    failure: Option<Error>,
}

impl Hooks {
    fn all(context: &mut Context) -> Result<Self> {
        let all = hooks::all(context.settings()?)?;
        Ok(Self { rows: all.iter().map(|hook| hook.summary(&context.env)).collect(), failure: None })
    }

    fn switch(name: &str, is_on: bool, context: &mut Context) -> Result<Self> {
        let settings = context.settings()?;
        let mut hook = hooks::find(settings, name)?;
        if let Some(fault) = hook.summary(settings.env()).standing.fault().filter(|_| is_on) {
            return Err(Kind::Failed.error(format!("{name} cannot run: {fault}")).hint("mend it, then enable it"));
        }
        hook.switch(settings, is_on)?;
        Ok(Self { rows: vec![hook.summary(settings.env())], failure: None })
    }
}

/// Its name, source, state, events, and what is to be said of it.
fn cells(Summary { standing, events, .. }: &Summary) -> [Cell; 5] {
    let (source, about) = (standing.source.map_or("", Source::word), standing.problem.as_ref());
    let about = about.unwrap_or(&standing.description);
    [(&standing.name).into(), source.into(), state_cell(standing), events.join(", ").into(), about.into()]
}

impl Report for Hooks {
    fn view(&self) -> View {
        let header = ["Hook", "Source", "State", "Events", "About"];
        Table::new(header, self.rows.iter().map(cells)).or_say("no hook is enabled").into()
    }

    fn failure(&self) -> Option<Error> {
        self.failure.clone()
    }
}

/// List the hooks, each with its source, state and events
#[derive(Args)]
pub struct List {}

impl Command for List {
    const NAME: &str = "hooks list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Hooks;

    fn run(self, context: &mut Context) -> Result<Hooks> {
        Hooks::all(context)
    }
}

/// Check that every enabled hook can run, without running any
#[derive(Args)]
pub struct Check {}

impl Command for Check {
    const NAME: &str = "hooks check";
    const EFFECT: Effect = Effect::Reads;
    type Output = Hooks;

    fn run(self, context: &mut Context) -> Result<Hooks> {
        let mut rows = Hooks::all(context)?.rows;
        rows.retain(|hook| hook.standing.enabled);
        let fault = |hook: &Summary| Some(format!("{}: {}", hook.standing.name, hook.standing.fault()?));
        let faults: Vec<_> = rows.iter().filter_map(fault).collect();
        let hint = "it may block every write; mend it, or run `homeai hooks disable NAME`";
        Ok(Hooks { rows, failure: (!faults.is_empty()).then(|| Kind::Failed.error(some_of(faults, 4)).hint(hint)) })
    }
}

/// Switch a hook on
#[derive(Args)]
pub struct Enable {
    /// The hook
    name: String,
}

impl Command for Enable {
    const NAME: &str = "hooks enable";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Hooks;

    fn run(self, context: &mut Context) -> Result<Hooks> {
        Hooks::switch(&self.name, true, context)
    }
}

/// Switch a hook off, in every settings file
#[derive(Args)]
pub struct Disable {
    /// The hook
    name: String,
}

impl Command for Disable {
    const NAME: &str = "hooks disable";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Hooks;

    fn run(self, context: &mut Context) -> Result<Hooks> {
        Hooks::switch(&self.name, false, context)
    }
}

/// Show a hook's folder, time limit and documentation
#[derive(Args)]
pub struct Info {
    /// The hook
    name: String,
}

#[derive(Serialize)]
pub struct Details {
    #[serde(flatten)]
    summary: Summary,
    documentation: Option<String>,
}

impl Command for Info {
    const NAME: &str = "hooks info";
    const EFFECT: Effect = Effect::Reads;
    type Output = Details;

    fn run(self, context: &mut Context) -> Result<Details> {
        let hook = hooks::find(context.settings()?, &self.name)?;
        Ok(Details { summary: hook.summary(&context.env), documentation: hook.documentation().map(Into::into) })
    }
}

impl Report for Details {
    fn view(&self) -> View {
        let summary = &self.summary;
        let more = [
            ("timeout", Some(format!("{} s", summary.timeout_seconds))),
            ("path", summary.path.as_ref().map(|path| path.display().to_string())),
            ("lacks", Some(summary.standing.lacks.join(", ")).filter(|lacks| !lacks.is_empty())),
        ];
        let more = more.into_iter().filter_map(|(name, text)| Some((name, text?.into())));
        let fields = ["name", "source", "state", "events", "about"].into_iter().zip(cells(summary)).chain(more);
        let documentation = self.documentation.iter().map(|text| format!("\n{text}")).collect();
        View::Stack(vec![Table::fields(fields).into(), View::Text(documentation)])
    }
}

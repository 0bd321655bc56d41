//! Reading and switching hooks, and showing them in a table.

use command::Context;
use kit::{Error, Kind, Result};
use output::{Cell, Report, Table, View};
use serde::Serialize;
use skills::ExtensionSource;
use skills::hooks::{self, HookSummary};
use tools::state_cell;

#[derive(Serialize)]
#[serde(transparent)]
pub struct Hooks {
    pub rows: Vec<HookSummary>,
    #[serde(skip)]
    pub failure: Option<Error>,
}

impl Hooks {
    pub fn all(context: &mut Context) -> Result<Self> {
        let all = hooks::all(context.settings()?)?;
        Ok(Self { rows: all.iter().map(|hook| hook.summary(&context.env)).collect(), failure: None })
    }

    pub fn switch(name: &str, is_on: bool, context: &mut Context) -> Result<Self> {
        let settings = context.settings()?;
        let mut hook = hooks::find(settings, name)?;
        if let Some(fault) = hook.summary(settings.env()).standing.fault().filter(|_| is_on) {
            return Err(Kind::Failed.error(format!("{name} cannot run: {fault}")).hint("fix it, then enable it"));
        }
        hook.switch(settings, is_on)?;
        Ok(Self { rows: vec![hook.summary(settings.env())], failure: None })
    }
}

/// A hook's name, source, state and events, then its problem or else its description.
pub(super) fn cells(HookSummary { standing, events, .. }: &HookSummary) -> [Cell; 5] {
    let (source, about) = (standing.source.map_or("", ExtensionSource::word), standing.problem.as_ref());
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

use clap::Args;
use command::{Command, Context, Effect};
use kit::Result;
use output::{Report, Table, View};
use serde::Serialize;
use skills::hooks::{self, HookSummary};

use super::shared::cells;

/// Show a hook's folder, time limit and documentation
#[derive(Args)]
pub struct Info {
    /// The hook
    name: String,
}

#[derive(Serialize)]
pub struct Details {
    #[serde(flatten)]
    summary: HookSummary,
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

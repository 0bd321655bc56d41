use clap::Args;
use command::{Command, Context, Effect, Trait};
use editing::runner::Runner;
use editing::versions::Versions;
use kit::Result;
use output::{Report, View};
use serde::Serialize;
use serde_json::Value;

/// Print an automation or script as YAML, which `save` takes back
#[derive(Args)]
pub(super) struct Show {
    /// Its entity id, id or name
    #[arg(required = true)]
    name: Vec<String>,
}

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Configuration {
    document: Value,
    #[serde(skip)]
    yaml: String,
}

impl Command for Show {
    const NAME: &str = "show";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse, Trait::NeedsAllow];
    type Output = Configuration;

    fn run(self, context: &mut Context) -> Result<Configuration> {
        let shown = context.with_facts(|facts| Runner::find(facts, &self.name.join(" "), false)?.shown(facts))?;
        Versions::new(&context.env.cache_dir(), crate::edits::address(context)?)
            .note_shown(&shown.item, &shown.version);
        Ok(Configuration { yaml: shown.yaml(), document: shown.document })
    }
}

impl Report for Configuration {
    fn view(&self) -> View {
        View::Text(self.yaml.clone())
    }
}

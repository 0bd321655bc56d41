use clap::{ArgGroup, Args};
use command::{Command, Context, Effect, InputFile, Trait};
use editing::draft::Draft;
use editing::runner::version_of;
use editing::versions::Versions;
use hass::Facts;
use hass::edit::Item;
use kit::Result;

use crate::edits::{self, Edited};

/// Check an automation or script, show the diff, and save it. The same `id` replaces
#[derive(Args)]
#[command(group = ArgGroup::new("text").required(true), after_help = "Examples:
  automation-ctl save porch.yaml --dry-run
  automation-ctl show \"porch light\" | sed 's/sunset/sunrise/' | automation-ctl save -")]
pub(super) struct Save {
    /// A file in Home Assistant's own format, as YAML or JSON; - is the standard input
    #[arg(group = "text")]
    file: Option<InputFile>,
    /// The YAML or JSON itself, in Home Assistant's own format
    #[arg(long, group = "text", value_name = "TEXT", allow_hyphen_values = true)]
    yaml: Option<String>,
}

impl Command for Save {
    const NAME: &str = "save";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = Edited;

    fn run(self, context: &mut Context) -> Result<Edited> {
        let text = self.file.as_ref().map(|file| context.read_file(file)).transpose()?.or(self.yaml);
        // The command line is logged and repeated in hints, and the text may hold a code.
        hide_text(&mut context.options.command);
        let draft = Draft::parse(&text.unwrap_or_default())?;
        edits::require_consent(context, "saving an automation or script")?;
        edits::take_back_interrupted(context)?;

        let versions = Versions::new(&context.env.cache_dir(), edits::address(context)?);
        let file = self.file.as_ref().and_then(|file| file.0.to_str()).filter(|file| *file != "-");
        let plan = context.with_facts(|facts| {
            editing::save::save(facts, &draft, |item, stored| versions.check(item, &draft, file, stored))
        })?;
        let Some(saved) = plan.changes.edits.first().and_then(|edit| edit.after.as_ref()) else {
            return Ok(Edited::unchanged(&plan.entity_id));
        };
        let edited = edits::make(context, &plan.changes, None)?;
        if edited.is_done() {
            versions.note_saved(&plan.item, &draft, file, version_of(saved));
            // The server also remembers this of an automation that was deleted.
            let is_off = |facts: &Facts| Ok(facts.entity_of(&plan.item).is_some_and(|state| state.state == "off"));
            if matches!(plan.item, Item::Automation(_)) && context.with_facts(is_off) == Ok(true) {
                let entity = edited.results.0.results.first().map_or("", |row| row.subject());
                context.note(format!("it is disabled, and stays so until `automation-ctl enable {entity}`"));
            }
        }
        context.note_all(plan.notes);
        Ok(edited)
    }
}

fn hide_text(command: &mut [String]) {
    let mut is_text = false;
    for word in command {
        if std::mem::replace(&mut is_text, word == "--yaml") {
            *word = "TEXT".into();
        } else if word.starts_with("--yaml=") {
            *word = "--yaml=TEXT".into();
        }
    }
}

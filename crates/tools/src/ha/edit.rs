//! `edit`, `create` and `delete`, which change the registries and the helpers.

use clap::Args;
use command::{Command, Context, Effect, Trait};
use editing::registry::{self, Assignment, Subject};
use kit::Result;

use crate::edits::{self, Edited};

/// Change the name, area, aliases or labels of an entity or device, or the settings of an area, floor, label or helper
#[derive(Args)]
#[command(after_help = "Examples:
  ha-ctl edit light.porch name=\"Porch lamp\" area=garage aliases=\"door light\" labels=+night
  ha-ctl edit device \"Side Door\" area=garage
  ha-ctl edit area kitchen floor=upstairs
  ha-ctl edit input_number.target max=30")]
pub(super) struct Edit {
    /// An entity, or `device`, `area`, `floor` or `label` and its name; then key=value pairs. An empty value clears a field
    #[arg(required = true)]
    target: Vec<String>,
}

impl Command for Edit {
    const NAME: &str = "edit";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = Edited;

    fn run(self, context: &mut Context) -> Result<Edited> {
        let (assignments, words) = Assignment::split(&self.target)?;
        edits::take_back_interrupted(context)?;
        let (subject, changes) = context.with_facts(|facts| {
            let subject = Subject::find(facts, &words)?;
            let changes = registry::edit(facts, &subject, &assignments)?;
            Ok((subject, changes))
        })?;
        if changes.is_empty() {
            let (Subject::Entity(id) | Subject::Device(id) | Subject::Place(_, id)) = subject;
            return Ok(Edited::unchanged(&id));
        }
        if changes.edits.iter().any(|edit| edit.new_value("disabled_by").is_some_and(|by| by.is_null())) {
            context.note("what is enabled gets its state when its integration reloads: in about 30 s, or at a restart");
        }
        edits::make(context, &changes, None)
    }
}

/// Create an area, a floor, a label or a helper
#[derive(Args)]
#[command(after_help = "Examples:
  ha-ctl create area Attic floor=upstairs
  ha-ctl create input_boolean \"Night mode\"
  ha-ctl create input_number Target min=15 max=25 step=0.5
  ha-ctl create schedule Heating monday=06:30-08:00,17:00-22:00")]
pub(super) struct Create {
    /// area, floor, label, counter, timer, schedule, or an input_ domain such as input_boolean
    kind: String,
    /// Its name, then key=value pairs
    #[arg(required = true)]
    name: Vec<String>,
}

impl Command for Create {
    const NAME: &str = "create";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = Edited;

    fn run(self, context: &mut Context) -> Result<Edited> {
        let (assignments, name) = Assignment::split(&self.name)?;
        edits::take_back_interrupted(context)?;
        let changes = context.with_facts(|facts| registry::create(facts, &self.kind, &name.join(" "), &assignments))?;
        edits::make(context, &changes, None)
    }
}

/// Delete an area, a floor, a label or a helper
#[derive(Args)]
#[command(after_help = "Examples:\n  ha-ctl delete area attic\n  ha-ctl delete input_boolean.night_mode")]
pub(super) struct Delete {
    /// A helper, or `area`, `floor` or `label` and its name
    #[arg(required = true)]
    target: Vec<String>,
}

impl Command for Delete {
    const NAME: &str = "delete";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::ShowsWholeHouse];
    type Output = Edited;

    fn run(self, context: &mut Context) -> Result<Edited> {
        edits::take_back_interrupted(context)?;
        let changes = context.with_facts(|facts| registry::delete(facts, &Subject::find(facts, &self.target)?))?;
        edits::make(context, &changes, None)
    }
}

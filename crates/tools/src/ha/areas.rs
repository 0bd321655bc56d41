use clap::Args;
use kit::Result;
use output::{Cell, Report, Table, View};
use serde::Serialize;

use command::{Command, Context, Effect};

/// List the areas with their floors and aliases
#[derive(Args)]
pub(super) struct Areas {}

#[derive(Serialize)]
pub(super) struct AreaList(Vec<Area>);

#[derive(Serialize)]
struct Area {
    area_id: String,
    name: String,
    floor: Option<String>,
    aliases: Vec<String>,
}

impl Command for Areas {
    const NAME: &str = "areas";
    const EFFECT: Effect = Effect::Reads;
    type Output = AreaList;

    fn run(self, context: &mut Context) -> Result<AreaList> {
        context.with_facts(|facts| {
            let floors = facts.floors();
            let row = |area: &hass::registry::Area| Area {
                area_id: area.area_id.clone(),
                name: area.name.clone(),
                floor: floors
                    .iter()
                    .find(|floor| Some(&floor.floor_id) == area.floor_id.as_ref())
                    .map(|floor| floor.name.clone()),
                aliases: area.aliases.clone(),
            };
            let mut areas: Vec<_> = facts.areas().iter().map(row).collect();
            areas.sort_by(|a, b| a.area_id.cmp(&b.area_id));
            Ok(AreaList(areas))
        })
    }
}

impl Report for AreaList {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|area| {
            [&area.area_id, &area.name, area.floor.as_deref().unwrap_or_default(), &area.aliases.join(", ")]
                .map(Cell::from)
        });
        Table::new(["Area", "Name", "Floor", "Also called"], rows).or_say("the house has no areas").into()
    }
}

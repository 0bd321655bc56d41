use std::collections::BTreeMap;

use clap::Args;
use hass::overview::{Concern, Notable};
use kit::Result;
use output::{Cell, Report, Table, Tone, View};
use schedule::failure::{Failure, FailureLog};
use serde::Serialize;

use command::{Command, Context, Effect};
use output::word;

/// How many bytes the entities may take, so that the whole stays under 4 kB in every form.
const BUDGET: usize = 3000;
/// How many failures are spelt out, and in how many characters each.
const MOST_FAILURES: usize = 3;
const LONGEST_FAILURE: usize = 160;

/// Show what is on, open, unlocked, unavailable or low on battery, by area, in at most 4 kB
#[derive(Args)]
pub(super) struct Overview {
    /// Only this area or floor
    #[arg(long)]
    area: Option<String>,
}

#[derive(Serialize)]
pub(super) struct House {
    areas: Vec<Area>,
    /// How many of each kind did not fit.
    left_out: BTreeMap<Concern, usize>,
    /// The latest failures of jobs, detached routines and reminders that have not been dismissed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    failures: Vec<String>,
}

#[derive(Serialize)]
struct Area {
    area: Option<String>,
    #[serde(flatten)]
    entities: BTreeMap<Concern, Vec<Entity>>,
}

#[derive(Serialize)]
#[serde(transparent)]
struct Entity {
    id: String,
    #[serde(skip)]
    name: String,
}

impl Command for Overview {
    const NAME: &str = "overview";
    const EFFECT: Effect = Effect::Reads;
    type Output = House;

    fn run(self, context: &mut Context) -> Result<House> {
        let failures = if context.is_scoped()? { Vec::new() } else { failures(context) };
        let notable = context.with_facts(|facts| {
            let mut notable = facts.notable()?;
            if let Some(place) = &self.area {
                let directory = facts.places()?;
                let areas = directory.place(place)?;
                notable.retain(|one| areas.iter().any(|area| Some(&area.name) == one.area.as_ref()));
            }
            Ok(notable)
        });
        // The failures are shown even if the house is down, which may be their cause.
        let notable = notable.inspect_err(|_| context.note_all(failures.iter().cloned()))?;
        let house = fit(notable, failures);
        if !house.left_out.is_empty() {
            let counts: Vec<_> = house.left_out.iter().map(|(concern, n)| format!("{n} {}", label(*concern))).collect();
            context.note(format!(
                "left out: {}. Ask with --area, or `ha-ctl list DOMAIN --state STATE`",
                counts.join(", ")
            ));
        }
        Ok(house)
    }
}

/// The latest failures in a sentence each. A note counts them all.
fn failures(context: &mut Context) -> Vec<String> {
    let all = FailureLog::in_folder(&context.env.data_dir()).list();
    let all = all.map_err(|error| context.note(error.message)).unwrap_or_default();
    if !all.is_empty() {
        let failures = kit::text::count(all.len(), "unseen failure");
        context.note(format!("{failures}: `schedule-ctl failures` lists them, `schedule-ctl dismiss` clears them"));
    }
    let short = |failure: &Failure| failure.sentence().chars().take(LONGEST_FAILURE).collect();
    all.iter().take(MOST_FAILURES).map(short).collect()
}

/// Takes as many entities as fit, one of each kind in rotation, so that a thousand low batteries cannot hide one open door.
fn fit(notable: Vec<Notable>, failures: Vec<String>) -> House {
    let budget = BUDGET.saturating_sub(failures.iter().map(|failure| failure.len() + 40).sum());
    let mut turns = BTreeMap::<Concern, usize>::new();
    let mut queue: Vec<_> =
        notable.into_iter().map(|one| (*turns.entry(one.concern).and_modify(|n| *n += 1).or_default(), one)).collect();
    queue.sort_by_key(|(turn, one)| (if one.concern <= Concern::Unlocked { 0 } else { *turn }, one.concern));

    let (mut areas, mut left_out, mut room) = (BTreeMap::<_, BTreeMap<_, Vec<_>>>::new(), BTreeMap::new(), budget);
    for (_, Notable { concern, entity_id: id, name, area }) in queue {
        // Those with no area come last.
        let key = (area.is_none(), area);
        let is_new_row = areas.get(&key).is_none_or(|rows| !rows.contains_key(&concern));
        let row = if is_new_row { key.1.as_ref().map_or(0, |name| name.len() * 2) + 40 } else { 0 };
        match room.checked_sub(row + id.len().max(name.len()) + 3) {
            Some(rest) => {
                room = rest;
                areas.entry(key).or_default().entry(concern).or_default().push(Entity { id, name });
            }
            None => *left_out.entry(concern).or_default() += 1,
        }
    }
    House {
        areas: areas.into_iter().map(|((_, area), entities)| Area { area, entities }).collect(),
        left_out,
        failures,
    }
}

fn label(concern: Concern) -> String {
    word(concern).replace('_', " ")
}

impl Report for House {
    fn view(&self) -> View {
        let rows = self.areas.iter().flat_map(|area| area.entities.iter().enumerate().map(move |row| (area, row)));
        let rows = rows.map(|(area, (n, (concern, entities)))| {
            let place = area.area.as_deref().unwrap_or("No area");
            let listed = |text: fn(&Entity) -> &str| entities.iter().map(text).collect::<Vec<_>>().join(", ");
            let tone = match concern {
                Concern::On => Tone::Good,
                Concern::Alert | Concern::Unavailable => Tone::Bad,
                _ => Tone::Warning,
            };
            [
                Cell::from(place).for_people(if n == 0 { place } else { "" }),
                Cell::from(word(concern)).for_people(label(*concern)).tone(tone),
                Cell::from(listed(|entity| &entity.id)).for_people(listed(|entity| &entity.name)),
            ]
        });
        let failure = |text: &String| [Cell::from("homeai"), Cell::from("failed").tone(Tone::Bad), Cell::from(text)];
        Table::new(["Area", "State", "What"], self.failures.iter().map(failure).chain(rows))
            .or_say("everything is off, shut and locked")
            .into()
    }

    fn spoken(&self) -> Option<Vec<String>> {
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for (concern, entities) in self.areas.iter().flat_map(|area| &area.entities) {
            names.entry(*concern).or_default().extend(entities.iter().map(|entity| &entity.name));
        }
        let phrase = |(concern, names)| format!("{}: {}", label(concern), kit::text::some_of(names, 6));
        let phrases: Vec<_> = self.failures.iter().cloned().chain(names.into_iter().map(phrase)).collect();
        (!phrases.is_empty()).then_some(phrases)
    }
}

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use clap::Args;
use hass::{Attributes, Facts, HouseEvent, State};
use kit::Result;
use output::{Report, View};
use serde::Serialize;

use command::time::Timestamp;
use command::vocabulary;
use command::{Command, Context, Effect, ZoneOption};

/// Print each state change as a line of JSON. It reconnects if the server restarts
#[derive(Args)]
pub(super) struct Watch {
    /// Entity ids or a name [default: everything]
    target: Vec<String>,
    /// Only this domain
    #[arg(long)]
    domain: Option<String>,
    /// Include the attributes, and also report changes that affect only them
    #[arg(long)]
    attributes: bool,
    /// End after N changes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// End after this long
    #[arg(long, value_name = "TIME", value_parser = kit::text::parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    zone: ZoneOption,
}

#[derive(Serialize)]
struct Change<'a> {
    time: Timestamp,
    entity_id: &'a str,
    before: Option<&'a str>,
    after: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    attributes: Option<&'a Attributes>,
}

/// The result is empty, as each change was printed when it happened.
#[derive(Serialize)]
pub(super) struct Ended;

impl Command for Watch {
    const NAME: &str = "watch";
    const EFFECT: Effect = Effect::Streams;
    type Output = Ended;

    fn run(self, context: &mut Context) -> Result<Ended> {
        let (zone, resumed) = (self.zone.resolve(context)?, context.resumed);
        let deadline = self.timeout.map(|time| Instant::now() + time.saturating_sub(resumed.elapsed));
        let mut left = self.count.map(|count| count.saturating_sub(resumed.values_shown));
        if left == Some(0) {
            return Ok(Ended);
        }
        let (house, console) = context.house_and_console()?;
        let (domain, targets) = house.with_facts(|facts| {
            let domain = self.domain.as_ref().map(|word| vocabulary::domain(facts, word)).transpose()?;
            let targets = facts.find_all(&self.target, domain.as_deref().as_slice())?;
            Ok((domain, targets))
        })?;
        let domains: Vec<&str> = domain.as_deref().into_iter().collect();
        let watched = |facts: &Facts| -> Vec<State> {
            let named = targets.iter().filter_map(|target| facts.state(&target.id));
            let states = if targets.is_empty() { facts.states(&domains) } else { named.collect() };
            states.into_iter().map(|state| facts.shown(state).into_owned()).collect()
        };

        let is_watched = |entity: &&String| match (&targets[..], &domain) {
            ([], Some(domain)) => hass::id::domain(entity) == domain,
            ([], None) => true,
            _ => targets.iter().any(|target| target.id == **entity),
        };

        // An entity that vanishes, as all do in a restart, keeps its last state here.
        let mut known = None::<BTreeMap<String, State>>;
        house.follow(
            |facts| drop(watched(facts)),
            deadline,
            |happening| {
                let news = match happening {
                    HouseEvent::Connected(facts) => watched(facts),
                    HouseEvent::Changed(facts, entities) => entities
                        .iter()
                        .filter(is_watched)
                        .filter_map(|entity| Some(facts.shown(facts.state(entity)?).into_owned()))
                        .collect(),
                    HouseEvent::Lost(error) => {
                        console.say(&format!("{error}; connecting again"));
                        Vec::new()
                    }
                };
                let Some(known) = &mut known else {
                    known = Some(news.into_iter().map(|state| (state.entity_id.clone(), state)).collect());
                    console.say(if resumed.has_begun {
                        "watching again, after a gap in which changes may have been missed"
                    } else {
                        "watching"
                    });
                    return ControlFlow::Continue(());
                };
                for now in news {
                    let before = known.insert(now.entity_id.clone(), now.clone());
                    if before.as_ref().is_none_or(|before| {
                        before.state != now.state || self.attributes && before.attributes != now.attributes
                    }) {
                        let change = Change {
                            time: Timestamp::new(now.last_updated, zone),
                            entity_id: &now.entity_id,
                            before: before.as_ref().map(|before| before.state.as_str()),
                            after: &now.state,
                            attributes: self.attributes.then_some(&now.attributes),
                        };
                        left = left.map(|left| left - 1);
                        if !console.show(&change) || left == Some(0) {
                            return ControlFlow::Break(());
                        }
                    }
                }
                ControlFlow::Continue(())
            },
        )?;
        Ok(Ended)
    }
}

impl Report for Change<'_> {
    fn view(&self) -> View {
        View::Text(output::json(self, false).unwrap_or_default())
    }
}

impl Report for Ended {
    fn view(&self) -> View {
        View::Stack(Vec::new())
    }
}

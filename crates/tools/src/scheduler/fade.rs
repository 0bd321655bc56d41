//! Beginning a fade: a job that dims lights slowly.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use chrono::TimeDelta;
use clap::Args;
use hass::write::Mode;
use hass::{Facts, State, Target};
use kit::text::some_of;
use kit::{Kind, Result};
use language::times;
use schedule::job::{self, FadingLight, Job};
use schedule::recurrence::Recurrence;

use super::details::Details;
use command::{Command, Context, Effect, Trait, ZoneOption};
use server::daemon::fade::{brightness, colour, dim};

/// Dim or brighten lights slowly. A light stops fading if somebody else changes it
#[derive(Args)]
#[command(after_help = "Examples:
  schedule-ctl fade \"living room lights\" --to 10 --over 2h
  schedule-ctl add --every \"day at 9pm\" -- schedule-ctl fade bedroom --to 0 --over 90m")]
pub(super) struct Fade {
    /// Light ids or a name
    #[arg(required = true)]
    target: Vec<String>,
    /// The brightness to arrive at; 0 ends with the light off
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    to: u8,
    /// How long it takes
    #[arg(long, value_name = "TIME", value_parser = times::duration)]
    over: Duration,
    /// The brightness to start from, which also turns on lights that are off [default: each one's own]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    from: Option<u8>,
}

/// A percentage as a brightness from 0 to 255.
fn percent(text: &str) -> Result<u8, &'static str> {
    let percent =
        text.trim().trim_end_matches('%').parse::<f64>().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.map(|percent| (percent * 2.55).round() as u8).ok_or("expected 0 to 100")
}

impl Command for Fade {
    const NAME: &str = "fade";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::StoresJob];
    type Output = Details;

    fn run(self, context: &mut Context) -> Result<Details> {
        // A fade sets brightness, so the policy has to allow `ha-ctl set`.
        context.tools.parse_nested(&["ha-ctl", "set", "light"].map(Into::into))?.authorise(context)?;
        let (mode, zone) = (context.options.mode, ZoneOption::default().resolve(context)?);
        let dimmers = context.with_facts(|facts| self.dimmers(facts))?;
        let request = |facts: &Facts, level| dim(facts, dimmers.iter().map(|(light, _)| (light, level)));

        // The guard checks the whole fade before anything is stored. If the target is an area, it drops the blocked lights.
        context.options.mode = if mode == Mode::Send { Mode::Check } else { mode };
        let checked = context.act(|facts| request(facts, self.to))?;
        context.options.mode = mode;
        if let Some(error) = checked.failure() {
            return Err(error);
        }
        let plan = checked.plan.unwrap_or_default();
        let permitted: Vec<_> = plan.calls().iter().flat_map(hass::Call::entities).collect();

        let start = self.from.map(|from| from.max(1));
        let follows = |(light, state): &(Target, State)| {
            let from = start.or(brightness(state)).filter(|_| permitted.contains(&light.id.as_str()))?;
            Some((light.id.clone(), FadingLight { from, ours: [from; 2], colour: colour(state) }))
        };
        let lights: BTreeMap<_, _> = dimmers.iter().filter_map(follows).collect();
        if mode == Mode::Send {
            server::daemon::check_environment(context, &["ha-ctl"])?;
            if lights.is_empty() {
                let off = some_of(permitted, 6);
                return Err(Kind::Failed
                    .error(format!("there is nothing to fade: {off} is not on"))
                    .hint("to turn it on and fade up, add --from 1"));
            }
            let started = start.map(|level| context.act(|facts| request(facts, level))).transpose()?;
            started.and_then(|acted| acted.failure()).map_or(Ok(()), Err)?;
        }
        let now = context.now_in(zone);
        let mut job = self.job(lights, now, context.options.command.clone())?;
        job.confirmed = plan.to_confirm().map(|finding| access::Approval::to_change(finding.subject())).collect();
        super::add::save(job, context)
    }
}

impl Fade {
    fn dimmers(&self, facts: &Facts) -> Result<Vec<(Target, State)>> {
        let is_dimmer = |light: &&State| {
            light.domain() == "light" && light.list("supported_color_modes").any(|mode| mode != "onoff")
        };
        let mut dimmers = BTreeMap::new();
        for target in facts.find_all(&self.target, &["light"])? {
            for light in facts.leaves(&target.id).into_iter().filter_map(|leaf| facts.state(leaf)).filter(is_dimmer) {
                dimmers.insert(
                    &light.entity_id,
                    (Target { id: light.entity_id.clone(), ..target.clone() }, light.clone()),
                );
            }
        }
        if dimmers.is_empty() {
            return Err(Kind::Usage.error(format!("{} cannot be dimmed", self.target.join(" "))));
        }
        Ok(dimmers.into_values().collect())
    }

    /// A step is about one percent, and between a second and a minute from the next. The last falls on the end.
    fn job(
        &self,
        lights: BTreeMap<String, FadingLight>,
        now: chrono::DateTime<chrono_tz::Tz>,
        command: Vec<String>,
    ) -> Result<Job> {
        let percent = lights
            .values()
            .map(|light| light.from.abs_diff(self.to))
            .max()
            .map_or(1, |widest| u64::from(widest) * 100 / 255);
        let step = (self.over.as_secs() / percent.max(1)).clamp(1, 60);
        let end = now + self.over;
        let from = end - TimeDelta::seconds((self.over.as_secs() / step * step) as i64);
        let seconds = NonZeroU32::new(step as u32).unwrap_or(NonZeroU32::MIN);
        let command = command.into_iter().filter(|word| word != "--force").collect();
        let mut job = Job::new(Recurrence::Interval { seconds, from: from.fixed_offset() }, command, now);
        job.fade = Some(job::Fade { start: now.to_utc(), end: end.to_utc(), to: self.to, lights });
        Ok(job)
    }
}

//! `homeai doctor`: checks of the set-up, each with its remedy. It changes nothing.

mod assistant;
mod boundary;
mod check;
mod daemon;
mod extensions;
mod house;
mod lab;
mod memory;
mod programs;
mod settings;
mod storage;
mod studio;
mod voice;

use std::thread;

use check::{Check, Status};
use clap::Args;
use command::{Command, Context, Effect, Trait};
use kit::env::Env;
use kit::text::count;
use kit::{Error, Kind, Result};
use output::{Report, Table, View};
use serde::Serialize;
use server::listener::client::KeyedClient;

/// Some checks that belong together. An error ends the group, and is shown as a fault under its name.
type Group = (&'static str, fn(&mut Context) -> Result<Vec<Check>>);

const GROUPS: &[Group] = &[
    ("settings", settings::parse),
    ("file modes", settings::modes),
    ("home assistant", house::examine),
    ("services", lab::services),
    ("ollama", lab::warm_models),
    ("n8n", lab::n8n),
    ("gitea", lab::gitea),
    ("images", studio::images),
    ("vtube studio", studio::vtube),
    ("storage", storage::writable),
    ("daemon", daemon::examine),
    ("failures", daemon::failures),
    ("boundary", boundary::examine),
    ("memory", memory::examine),
    ("assistant", assistant::model),
    ("channels", assistant::channels),
    ("voice", voice::pipelines),
    ("skills", extensions::skills),
    ("hooks", extensions::hooks),
    ("programs", programs::on_path),
];

/// Check the set-up and say how to fix each problem. Exits 1 on a fault, and 0 if there are only warnings
#[derive(Args)]
pub struct Doctor {}

#[derive(Serialize)]
pub struct Checks(Vec<Check>);

impl Command for Doctor {
    const NAME: &str = "doctor";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::StaysWithClient];
    type Output = Checks;

    fn run(self, context: &mut Context) -> Result<Checks> {
        // An agent with a key has none of the settings and servers that the other checks are about.
        if let Some(client) = KeyedClient::of(&context.env)? {
            return Ok(Checks(boundary::examine_agent(&client, context)));
        }
        let (mut checks, mut errors) = (Vec::new(), Vec::new());
        for ((name, _), outcome) in GROUPS.iter().zip(examine(&context.env)) {
            match outcome {
                Ok(found) => checks.extend(found),
                Err(error) if errors.contains(&error) => {
                    checks.push(Status::Skipped.of(name, "not checked until the fault above is fixed"))
                }
                Err(error) => {
                    let otherwise = if error.kind == Kind::Usage {
                        "correct that in the settings file"
                    } else {
                        "fix that, and run `homeai doctor` again"
                    };
                    let remedy = error.hint.as_deref().unwrap_or(otherwise);
                    checks.push(Status::Fault.of(name, &error.message).remedy(remedy));
                    errors.push(error);
                }
            }
        }
        Ok(Checks(checks))
    }
}

/// Runs the groups side by side, so that servers that hang cost the time of one.
fn examine(env: &Env) -> Vec<Result<Vec<Check>>> {
    thread::scope(|scope| {
        let start =
            |&(_, group): &Group| scope.spawn(move || group(&mut Context::unattended(env.clone(), tools::TOOLS)));
        let running: Vec<_> = GROUPS.iter().map(start).collect();
        running.into_iter().map(|group| group.join().unwrap_or_else(|bug| std::panic::resume_unwind(bug))).collect()
    })
}

impl Report for Checks {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|check| {
            let remedy = check.remedy.as_deref().unwrap_or_default();
            [check.status.cell(), check.check.into(), (&check.detail).into(), remedy.into()]
        });
        Table::new(["Status", "Check", "Detail", "Remedy"], rows).into()
    }

    fn failure(&self) -> Option<Error> {
        let faults = self.0.iter().filter(|check| check.status == Status::Fault).count();
        (faults > 0).then(|| Kind::Failed.error(format!("the set-up has {}", count(faults, "fault"))))
    }
}

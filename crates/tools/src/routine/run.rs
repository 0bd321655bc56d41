use access::Consent;
use clap::Args;
use command::{Command, Context, Effect, Tools, Trait};
use kit::Result;
use kit::env::Env;
use output::Report;
use routines::{Program, RoutineName, Routines, RunReport};

/// Run a routine. The guard checks every step before the first one runs
#[derive(Args)]
pub(super) struct Run {
    #[command(flatten)]
    name: RoutineName,
    /// Check it, then run it in the background; `show` has the result
    #[arg(long)]
    detach: bool,
    /// Keep the report for `show` and read the grant from stdin, as the detached process does
    #[arg(long, hide = true)]
    keep_report: bool,
}

impl Command for Run {
    const NAME: &str = "run";
    const EFFECT: Effect = Effect::Acts;
    const TRAITS: &[Trait] = &[Trait::RunsRoutine];
    type Output = RunReport;

    fn run(self, context: &mut Context) -> Result<RunReport> {
        let routines = Routines::new(&context.env);
        let (stored, is_guess) = routines.find(&self.name.text())?;
        let run = routines::Run {
            stored: &stored,
            routines: &routines,
            is_guess,
            detach: self.detach,
            is_detached: self.keep_report,
        };
        if !self.keep_report {
            return run.start(context);
        }
        let _running = stored.mark_running()?;
        if let Some(grant) = context.console.input().and_then(|text| serde_json::from_str(&text).ok()) {
            context.options.consent = Consent::Granted(grant);
        }
        let outcome = run.start(context);
        if let Err(error) = &outcome {
            context.note_all(RunReport::record_refusal(&stored, error).err().map(|error| error.message));
        }
        if let Some(error) = outcome.as_ref().map_or_else(|error| Some(error.clone()), Report::failure) {
            let withheld = format!("`routine-ctl show {}` has the reason", stored.stem);
            let reason = if context.metadata().has_private_errors() { &withheld } else { &error.message };
            server::daemon::report_failure(context, routines::failure(&stored, reason, context.env.now()));
        }
        outcome
    }

    fn validate(self, env: &Env, tools: Tools) -> Result<()> {
        let routines = Routines::new(env);
        let (stored, _) = routines.find(&self.name.text())?;
        Program::stored(&stored, &routines, tools)
            .map(drop)
            .map_err(|error| error.about(format!("routine {}", stored.stem)))
    }
}

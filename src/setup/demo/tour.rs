//! The tour: a few real commands, each with a line on what it shows.

use command::Context;
use kit::{Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

use super::sandbox::{Run, Sandbox};

struct Step {
    caption: &'static str,
    words: &'static [&'static str],
    /// How the command has to fail for the caption to be true.
    fails: Option<Kind>,
}

const STEPS: &[Step] = &[
    Step {
        caption: "Use names as you say them. The result is what the device was seen to do.",
        words: &["ha-ctl", "on", "bedroom lights", "brightness_pct=40"],
        fails: None,
    },
    Step {
        caption: "A name that fits two devices moves neither.",
        words: &["ha-ctl", "off", "the lamp"],
        fails: Some(Kind::NotFound),
    },
    Step {
        caption: "Adding the room makes it clear.",
        words: &["ha-ctl", "off", "the lamp in the bedroom"],
        fails: None,
    },
    Step {
        caption: "The guard sees through scripts, scenes and groups. A door needs a person's confirmation.",
        words: &["ha-ctl", "on", "good morning"],
        fails: Some(Kind::NeedsConfirmation),
    },
    Step {
        caption: "With --force it goes ahead. This lock jams, so the command fails.",
        words: &["ha-ctl", "lock", "poorly installed door", "--force"],
        fails: Some(Kind::Failed),
    },
];

const CLOSING_TEXT: &str = "\
That house was simulated, and is gone now.
  Try it yourself:   homeai demo --shell
  Connect your own:  ha-ctl config init";

/// What the tour says between the commands' own output.
#[derive(Serialize)]
struct Narration {
    #[serde(skip)]
    view: View,
}

impl Report for Narration {
    fn view(&self) -> View {
        self.view.clone()
    }
}

pub(super) fn play(sandbox: &mut Sandbox, context: &mut Context) -> Result<Vec<Run>> {
    // JSON is one value: the list of runs, with nothing before it.
    let is_silent = context.options.command.iter().any(|word| word == "--json");
    let mut narrate = |view: View| is_silent || context.console.show(&Narration { view });
    let mut runs = Vec::new();
    for step in STEPS {
        if !narrate(step.heading()) {
            return Ok(runs);
        }
        let run = sandbox.run(step.words, is_silent)?;
        if let Some(status) = sandbox.interruption() {
            context.exit_with(status);
            return Ok(runs);
        }
        let expected = step.fails.map_or(0, Kind::exit_code);
        if run.status != expected {
            return Err(Kind::Failed.error(format!("`{}` exited with {}, not {expected}", run.command, run.status)));
        }
        narrate(View::Text(if expected == 0 { "\n".into() } else { format!("(exit {expected})\n\n") }));
        runs.push(run);
    }
    narrate(View::Text(CLOSING_TEXT.into()));
    Ok(runs)
}

impl Step {
    fn heading(&self) -> View {
        let command = Cell::from(kit::text::command_line(self.words)).tone(Tone::Good);
        Table::fields([("#", Cell::from(self.caption).tone(Tone::Quiet)), ("$", command)]).into()
    }
}

//! `homeai policy explain`.

use std::collections::BTreeMap;

use access::Caller;
use clap::Args;
use command::policy::{self, Pattern, Policy, Verdict};
use command::{Command, Context, Effect};
use kit::{Error, Kind, Result};
use output::{Cell, Report, Table, Tone, View};
use serde::Serialize;

/// Show whether the policy allows a command, and which rule decides. Exits 4 if every matching command is denied
#[derive(Args)]
#[command(
    after_help = "Examples:\n  homeai policy explain ha-ctl unlock --agent kids\n  homeai policy explain group:memory"
)]
pub struct Explain {
    /// A command line, a tool or a group
    #[arg(required = true)]
    command: Vec<String>,
    /// For this agent [default: HOMEAI_AGENT]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// For this provider or model, such as openai [default: HOMEAI_MODEL]
    #[arg(long, alias = "model", value_name = "PROVIDER[/MODEL]")]
    provider: Option<String>,
}

#[derive(Serialize)]
pub struct Verdicts(Vec<Row>);

#[derive(Serialize)]
struct Row {
    command: String,
    #[serde(flatten)]
    verdict: Verdict,
}

impl Explain {
    /// The longest start of the line that names commands; the rest is their arguments.
    fn pattern(&self) -> Result<Pattern> {
        let words: Vec<_> = self.command.iter().flat_map(|word| word.split_whitespace()).collect();
        let shortest = words.len().min(if words.first() == Some(&"homeai") { 3 } else { 2 });
        let read = |length: usize| Pattern::parse(&words[..length].join(" "), tools::TOOLS);
        let longer = (shortest + 1..=words.len().min(4)).rev().find_map(|length| read(length).ok());
        longer.map_or_else(|| read(shortest), Ok).map_err(|problem| Kind::NotFound.error(problem))
    }
}

impl Command for Explain {
    const NAME: &str = "policy explain";
    const EFFECT: Effect = Effect::Reads;
    type Output = Verdicts;

    fn run(self, context: &mut Context) -> Result<Verdicts> {
        let (pattern, mut variables) = (self.pattern()?, BTreeMap::from(context.caller().clone()));
        for (name, value) in [(Caller::AGENT, self.agent), (Caller::MODEL, self.provider)] {
            variables.extend(value.map(|value| (name.to_owned(), value)));
        }
        let caller = Caller::from(variables);
        let policy = Policy::load(context.settings()?, &caller, tools::TOOLS)?;
        let remarks = policy::unknown_names(context.settings()?, &caller)?;
        context.note_all(remarks);
        let rows =
            tools::TOOLS.commands().filter(|(tool, entry)| pattern.covers(tool, entry)).map(|(tool, entry)| Row {
                command: format!("{} {}", tool.name, entry.name),
                verdict: match policy::is_judged(tool, entry, &caller) {
                    true => policy.judge(tool, entry),
                    false => Verdict {
                        allowed: true,
                        rule: "the policy does not apply to this command for this caller".into(),
                    },
                },
            });
        Ok(Verdicts(rows.collect()))
    }
}

impl Report for Verdicts {
    fn view(&self) -> View {
        let rows = self.0.iter().map(|Row { command, verdict }| {
            let (word, tone) = if verdict.allowed { ("allowed", Tone::Good) } else { ("denied", Tone::Bad) };
            [Cell::from(command), Cell::from(word).tone(tone), Cell::from(&verdict.rule)]
        });
        Table::new(["Command", "Verdict", "Rule"], rows).into()
    }

    fn failure(&self) -> Option<Error> {
        self.0.iter().all(|row| !row.verdict.allowed).then(|| Kind::Blocked.error("the policy denies it"))
    }
}

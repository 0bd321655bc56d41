//! The mode and the provider. Every change answers with the status that it leads to.

use access::{Approval, Consent, Grant};
use clap::{Args, ValueEnum};
use kit::{Kind, Result};
use modes::classifier::Classifier;
use modes::{Category, Mode, ModelIds, Policy, Provider, Rule};
use output::{Report, Table, View};
use serde::Serialize;
use serde_json::json;
use skills::hooks::HookEvent;

use super::view::Row;
use command::{Command, Context, Effect, Trait};
use output::word;

/// What a person agrees to when a model wants more to leave.
const SUBJECT: &str = "the privacy mode";

#[derive(Serialize)]
pub(super) struct State {
    /// Whether anything can leave, in a line.
    summary: String,
    mode: Mode,
    can_leave: bool,
    provider: Provider,
    local_model: String,
    cloud_model: String,
    overrides: Vec<Row>,
}

impl State {
    /// Changes the policy, and returns the state that it leads to.
    pub fn after(context: &mut Context, change: impl FnOnce(&mut Policy)) -> Result<Self> {
        let approval = Approval::to_change(SUBJECT);
        let is_granted = matches!(context.options.consent, Consent::Granted(_))
            && context.options.consent.covers(&approval, context.env.now());
        let is_free = !context.caller().is_model() || is_granted;
        let mut before = Policy::default();
        // Going private must work whatever is wrong in the settings.
        let policy = Policy::update(&context.env.clone(), |policy| {
            before = policy.clone();
            change(policy);
            if is_free || !policy.is_looser_than(&before) {
                return Ok(());
            }
            context.need(&Grant::from_iter([approval.clone()]));
            Err(Kind::NeedsConfirmation.error("needs confirmation: more would leave the home"))
        })?;
        let told = |it: &Policy| json!({"mode": it.mode(), "provider": it.provider, "leaving": it.leaving()});
        let (mut now, before) = (told(&policy), told(&before));
        if now != before {
            now["previous"] = before;
            context.tell_hooks(HookEvent::ModeChange, now);
        }
        Self::of(&policy, context)
    }

    fn of(policy: &Policy, context: &mut Context) -> Result<Self> {
        let leaving = policy.leaving();
        let ids = match context.settings().and_then(ModelIds::load) {
            Err(error) if leaving.is_empty() => {
                context.note(format!("{error}; the models shown are the defaults"));
                ModelIds::default()
            }
            ids => ids?,
        };
        let (can_leave, cloud_model) = (!leaving.is_empty(), ids.cloud(policy.provider));
        let names =
            |categories: Vec<Category>| categories.iter().map(Category::to_string).collect::<Vec<_>>().join(", ");
        let summary = match leaving.len() {
            0 => "Nothing can leave: every request stays with the local model".to_owned(),
            1..=6 => format!("Requests can leave for {cloud_model}: those about {}", names(leaving)),
            _ => {
                let staying = names(Category::ALL.into_iter().filter(|category| !leaving.contains(category)).collect());
                format!(
                    "Requests can leave for {cloud_model}: all{}{staying}",
                    if staying.is_empty() { "" } else { " but those about " }
                )
            }
        };
        if can_leave && !Classifier::new(&context.env).is_installed() {
            context.note("all stay local until the classifier is installed; run `memory-ctl model install`");
        }
        let overrides = Row::all(policy).into_iter().filter(|row| row.rule != Rule::Mode).collect();
        Ok(Self {
            summary,
            mode: policy.mode(),
            can_leave,
            provider: policy.provider,
            local_model: ids.local().into(),
            cloud_model,
            overrides,
        })
    }
}

impl Report for State {
    fn view(&self) -> View {
        let fields =
            [("mode", word(self.mode)), ("local", self.local_model.clone()), ("cloud", self.cloud_model.clone())];
        let overrides = self.overrides.iter().map(|row| {
            (
                "override",
                format!(
                    "{} {}",
                    row.category,
                    if row.rule == Rule::Suspended { "suspended".to_owned() } else { word(row.destination) }
                ),
            )
        });
        View::Stack(vec![View::Text(self.summary.clone()), Table::fields(fields.into_iter().chain(overrides)).into()])
    }
}

/// Say whether anything can leave, with the mode, the models and the overrides
#[derive(Args)]
pub(super) struct Status {}

impl Command for Status {
    const NAME: &str = "status";
    const EFFECT: Effect = Effect::Reads;
    type Output = State;

    fn run(self, context: &mut Context) -> Result<State> {
        let policy = Policy::read(&context.env)
            .map_err(|error| context.note(format!("{error}; until it is mended, the mode is private")));
        State::of(&policy.unwrap_or_default(), context)
    }
}

macro_rules! modes {
    ($($(#[$help:meta])* $mode:ident = $name:literal $(, $trait:ident)?;)*) => {$(
        #[derive(Args)]
        $(#[$help])*
        pub(super) struct $mode {}

        impl Command for $mode {
            const NAME: &str = $name;
            const EFFECT: Effect = Effect::Writes;
            const TRAITS: &[Trait] = &[$(Trait::$trait)?];
            type Output = State;

            fn run(self, context: &mut Context) -> Result<State> {
                State::after(context, |policy| policy.set_mode(Mode::$mode))
            }
        }
    )*};
}

modes! {
    /// Keep every request local, and suspend the overrides that send something out
    Private = "private", OnlyTightens;
    /// Send search, coding, reasoning and translation to the cloud
    Auto = "auto";
    /// Send everything to the cloud that is not about finance, health, passwords or personal matters
    Public = "public";
}

/// Choose whose model answers what leaves
#[derive(Args)]
pub(super) struct SetProvider {
    /// The provider
    #[arg(ignore_case = true)]
    provider: Name,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    #[value(alias = "claude")]
    Anthropic,
    #[value(alias = "gpt")]
    Openai,
}

impl Command for SetProvider {
    const NAME: &str = "set-provider";
    const EFFECT: Effect = Effect::Writes;
    type Output = State;

    fn run(self, context: &mut Context) -> Result<State> {
        let provider = match self.provider {
            Name::Anthropic => Provider::Anthropic,
            Name::Openai => Provider::OpenAi,
        };
        State::after(context, |policy| policy.provider = provider)
    }
}

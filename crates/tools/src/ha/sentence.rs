use std::cell::RefCell;

use clap::Args;
use command::{Command, Context, Effect, Trait};
use hass::write::WriteReport;
use kit::{Cause, Error, Kind, Result};
use sentences::{ClockQuestion, Meaning, Sentence, Speaker, Understood, Wording};

use super::sentence_policy::authorise;
use super::sentence_reminders as reminders;
use super::sentence_reply::{Action, Reply};

/// Carry out or answer a sentence, with no language model. What is unclear exits 5 and moves nothing
#[derive(Args)]
#[command(after_help = "Examples:
  ha-ctl do \"dim the lights a bit\" --room bedroom
  ha-ctl do \"turn off the fan and close the bedroom blinds\"
  ha-ctl do \"how many lights are on?\"
  ha-ctl do \"mach das Licht aus\" --room kitchen --language de")]
pub(super) struct Do {
    /// The sentence
    #[arg(required = true)]
    text: Vec<String>,
    /// Where the speaker is. It fills a missing place and breaks ties
    #[arg(long, value_name = "AREA")]
    room: Option<String>,
    /// The sentence's language, such as de or pt-BR [default: the house's]
    #[arg(long, value_name = "CODE", value_parser = language_code)]
    language: Option<String>,
}

fn language_code(text: &str) -> Result<String, &'static str> {
    let (language, region) = text.split_once(['-', '_']).map_or((text, None), |(first, rest)| (first, Some(rest)));
    let is_letters =
        |part: &str, most| (2..=most).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_alphabetic());
    match region {
        _ if !is_letters(language, 3) || region.is_some_and(|region| !is_letters(region, 4)) => {
            Err("expected a language's code, such as de or pt-BR")
        }
        Some(region) => Ok(format!("{}-{region}", language.to_lowercase())),
        None => Ok(language.to_lowercase()),
    }
}

impl Command for Do {
    const NAME: &str = "do";
    const EFFECT: Effect = Effect::Acts;
    // An answer may hold a list's items, which anyone may have written.
    const TRAITS: &[Trait] = &[Trait::PrintsUnknownText];
    type Output = Reply;

    fn run(self, context: &mut Context) -> Result<Reply> {
        let (text, satellite) = (self.text.join(" "), context.caller().satellite().map(str::to_owned));
        let speaker =
            Speaker { room: self.room.as_deref(), satellite: satellite.as_deref(), language: self.language.as_deref() };
        let sentence = Sentence::new(&text, speaker)?;
        let Understood { meaning, wording } = match sentence.without_house() {
            Some(understood) => understood?,
            None => match write_or_read(&sentence, context)? {
                Handled::Written(reply) => return Ok(reply),
                Handled::Read(understood) => understood,
            },
        };
        match meaning {
            Meaning::Answer { text, entity_ids, .. } => Ok(Reply::answer(text, entity_ids)),
            Meaning::Clock(question) => tell_time(question, &wording, context),
            Meaning::Remind(reminder) => reminders::set(&reminder, &wording, context),
            Meaning::CancelTimer { label, all } => reminders::cancel_timers(label.as_deref(), all, &wording, context),
            Meaning::TimeLeft => reminders::time_left(&wording, context),
            // All is as it was asked to be, so there is nothing to send.
            Meaning::Write { intent, items, .. } => {
                let mut report = WriteReport::default();
                report.results = intent.settled;
                Ok(Reply::of_write(report, Vec::new(), &items, &wording, context))
            }
        }
    }
}

enum Handled {
    Written(Reply),
    Read(Understood),
}

/// The sentence is read inside the write's own request, so that it takes no more round trips than the command that it
/// stands for. One that turns out to be no write ends that request before the guard sees anything.
fn write_or_read(sentence: &Sentence, context: &mut Context) -> Result<Handled> {
    let (policy, tools) = (context.policy()?, context.tools);
    let (read, written) = (RefCell::new(None), RefCell::new(None));
    let understand = |facts: &hass::Facts| {
        let understood = sentence.understand(facts)?;
        understood.meaning.commands().into_iter().try_for_each(|command| authorise(command, &policy, tools))?;
        Ok::<_, Error>(understood)
    };
    let acted = context.act(|facts| match understand(facts)? {
        Understood { meaning: Meaning::Write { intent, items, .. }, wording } if !intent.calls.is_empty() => {
            written.replace(Some((intent.calls.iter().map(Action::of).collect::<Vec<_>>(), items, wording)));
            Ok(intent)
        }
        understood => {
            if matches!(understood.meaning, Meaning::Write { .. }) {
                // That nothing has to be sent must not be concluded from a mirror that lags.
                facts.require_current();
            }
            read.replace(Some(understood));
            Err(Kind::Failed.error("the sentence asks for no write").caused_by(Cause::NothingToWrite))
        }
    });
    match (acted, read.into_inner(), written.into_inner()) {
        (Ok(report), _, written) => {
            let (actions, items, wording) = written.unwrap_or_default();
            Ok(Handled::Written(Reply::of_write(report, actions, &items, &wording, context)))
        }
        (Err(error), Some(understood), _) if error.is(Cause::NothingToWrite) => Ok(Handled::Read(understood)),
        // The house was needed only to tell whether this is a sentence for it at all.
        (Err(error), ..) if error.kind == Kind::Unreachable && !sentence.looks_like_command() => {
            Err(error.caused_by(Cause::NotUnderstood))
        }
        (Err(error), ..) => Err(error),
    }
}

fn tell_time(question: ClockQuestion, wording: &Wording, context: &mut Context) -> Result<Reply> {
    let zone = context.zone()?;
    let format = match (question, wording.is_english()) {
        (ClockQuestion::Time, true) => "It is %-I:%M %p",
        (ClockQuestion::Time, false) => "%-H:%M",
        (ClockQuestion::Date, true) => "It is %A, %-d %B %Y",
        (ClockQuestion::Date, false) => "%F",
    };
    Ok(Reply::answer(context.now_in(zone).format(format).to_string(), Vec::new()))
}

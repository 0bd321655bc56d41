use std::time::Duration;

use clap::Args;
use command::approval::ApprovalSettings;
use command::{Command, Context, Effect, ZoneOption};
use kit::{Kind, Result};
use server::approvals::{self, Request, State, StoredCommand};

use super::view::Shown;
use crate::commands::key::require_owner;

/// Send a harmless request to the phones, and wait for a press. If none is set up, it goes to every phone in the house
#[derive(Args)]
pub struct Test {
    /// How long to wait for a press [default: 2m on a terminal, else 8s]
    #[arg(long, value_name = "TIME", value_parser = kit::text::parse_duration)]
    timeout: Option<Duration>,
}

impl Command for Test {
    const NAME: &str = "approvals test";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Shown;

    fn run(self, context: &mut Context) -> Result<Shown> {
        require_owner(context, "test the phones")?;
        let settings = ApprovalSettings::load(context.settings()?)?;
        let phones = if settings.has_route() { settings.phones.clone() } else { all_phones(context)? };
        let request = Request::new(context.caller().clone(), phones, context.env.now(), settings.expires)?;
        approvals::submit(&request, &StoredCommand::default(), context)?;
        let usual = Duration::from_secs(if context.console.has_person() { 120 } else { 8 });
        let request = approvals::await_answer(&request.id, self.timeout.unwrap_or(usual), context)?;

        if !settings.has_route() {
            // Only a phone on which the owner has pressed is known to be theirs.
            let is_pressed =
                |phone: &&String| request.answered_by.as_ref().is_some_and(|by| by.ends_with(phone.as_str()));
            let phone = request.phones.iter().find(is_pressed).unwrap_or(&request.phones[0]);
            context.note(format!("no phone may approve yet. For {phone}, add `phones = [{phone:?}]` under [approval]"));
        }
        let failure = match (request.state, &request.sent_to) {
            (State::Approved | State::Denied, _) => None,
            (_, None) => Some(Kind::Unreachable.error("the daemon has not sent it").hint("homeai daemon status")),
            _ if request.has_reached_nobody() => {
                Some(Kind::Unreachable.error("no phone could be reached").hint("homeai doctor"))
            }
            _ => {
                let error = Kind::NeedsConfirmation.error("it was sent, and no button has been pressed yet");
                Some(error.hint(format!("homeai approvals show {}", request.id)))
            }
        };
        let mut shown = Shown::of(request, ZoneOption::default().for_showing(context));
        shown.failure = failure;
        Ok(shown)
    }
}

/// At least one phone.
fn all_phones(context: &mut Context) -> Result<Vec<String>> {
    let phones = context.with_facts(|facts| Ok(facts.phones()))?;
    if phones.is_empty() {
        let error = Kind::NotFound.error("no phone with the Companion app is registered in Home Assistant");
        return Err(error.hint("log in with the app, or set `ntfy` under [approval]"));
    }
    Ok(phones)
}

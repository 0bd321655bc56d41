use clap::Args;
use command::{Command, Context, Effect, Trait, ZoneOption};
use kit::Result;
use server::approvals::RequestStore;

use super::view::{Shown, is_shown_to};

/// Show a request: who asks, what would move, the answer, and how it went
#[derive(Args)]
pub struct Show {
    /// Its id
    id: String,
}

impl Command for Show {
    const NAME: &str = "approvals show";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[Trait] = &[Trait::OpenToKeys];
    type Output = Shown;

    fn run(self, context: &mut Context) -> Result<Shown> {
        let request = RequestStore::of(&context.env).get(self.id.trim())?;
        if !is_shown_to(&request, context.caller()) {
            return Err(RequestStore::missing(self.id.trim()));
        }
        Ok(Shown::of(request, ZoneOption::default().for_showing(context)))
    }
}

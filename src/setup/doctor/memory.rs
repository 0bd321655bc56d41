//! Checks that the memories and characters can be read, and searched by meaning.

use characters::CharacterStore;
use command::Context;
use kit::Result;
use memory::MemoryStore;

use super::check::{Check, Status};

pub(super) fn examine(context: &mut Context) -> Result<Vec<Check>> {
    let faults = CharacterStore::new(&context.env).list()?.faults;
    let mut checks: Vec<_> =
        faults.iter().map(|fault| Status::Fault.of("characters", fault.to_string()).remedy("fix that file")).collect();
    let stored = MemoryStore::open(context.settings()?, None)?.list(None)?.len();
    let memories = kit::text::count(stored, "memory");
    checks.push(match models::ALL.iter().all(|model| model.is_installed(&context.env)) {
        true => Status::Ok.of("memory", format!("{memories}; the models are installed")),
        false if stored == 0 => Status::Ok.of("memory", "none stored yet"),
        false => Status::Warning
            .of("memory", format!("{memories}; the models are not installed"))
            .remedy("run `memory-ctl model install`"),
    });
    Ok(checks)
}

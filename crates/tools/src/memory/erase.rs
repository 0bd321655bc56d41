//! Erasing deleted text from the other stores that may have a copy.

use agent::{ConversationStore, DeletedText};
use command::Context;
use kit::Result;
use memory::MemoryStore;
use routines::Routines;
use schedule::entries::EntryFile;
use schedule::job::Job;

/// Erases `texts` from the conversations and the action log. The memory itself is gone already, so a store that cannot
/// be changed is reported in a note.
pub(super) fn erase_copies<'a>(texts: impl IntoIterator<Item = &'a str>, context: &mut Context) -> Result<()> {
    let texts: Vec<_> = texts.into_iter().map(DeletedText::new).collect();
    if texts.is_empty() {
        return Ok(());
    }
    let is_in = |text: &str| texts.iter().any(|deleted| deleted.is_in(text));
    let conversations = ConversationStore::new(&context.env);
    let mut outcomes: Vec<_> = conversations.ids()?.iter().map(|id| conversations.erase(id, &texts)).collect();
    outcomes.push(hass::log::Log::load(context.settings()?).and_then(|log| log.erase_free_text(is_in)));
    for error in outcomes.into_iter().filter_map(Result::err) {
        context.note(format!("a copy of the text may remain: {error}"));
    }

    // Notes, jobs and routines are the owner's own work, so they are not edited unasked.
    if !context.caller().is_outsider() {
        let passages = MemoryStore::open(context.settings()?, None)?.passages();
        for passage in passages.iter().filter(|passage| is_in(&passage.content)) {
            context.note(format!("the text is also in {}; edit that note to remove it", passage.id));
        }
        let jobs = EntryFile::<Job>::in_folder(&context.env.data_dir()).read().map(|jobs| jobs.all().0);
        for (_, job) in jobs.iter().flatten().filter(|(_, job)| is_in(&job.command.join(" "))) {
            context.note(format!("the text is also in a job; remove it with `schedule-ctl remove {}`", job.id));
        }
        let routines = Routines::new(&context.env);
        for routine in routines.all().unwrap_or_default().iter().flat_map(|stored| &stored.routine) {
            if routine.steps.iter().any(|step| is_in(&step.to_string())) {
                context.note(format!("the text is also in the routine {:?}; edit it to remove the text", routine.name));
            }
        }
    }
    Ok(())
}

//! Turns that the owner has written down in the workspace: `HEARTBEAT.md` and `BOOT.md`.

use kit::settings::Settings;
use kit::{Kind, Result};
use memory::MemoryStore;
use serde_json::json;
use skills::hooks::HookEvent;

use crate::english::CALM;
use crate::{Answer, Assistant, Medium, Place, SilentListener};

/// What the model answers if there is nothing to say.
const ALL_WELL: &str = "HEARTBEAT_OK";

impl Assistant {
    /// Works through `HEARTBEAT.md`. The answer is empty if there is nothing to say, or nothing new.
    pub fn heartbeat(&self, place: &Place) -> Result<Answer> {
        let Some(list) = self.read_task_file("HEARTBEAT.md")? else { return Ok(Answer::default()) };
        let text = format!(
            "Work through this list now. Tell the user only what needs their attention and has not been said. \
             If there is nothing, answer {ALL_WELL} and no more.\n\n{list}"
        );
        self.take_turn(place, &mut SilentListener, |turn| {
            turn.answer(&text, None)?;
            let (said, before) = turn.last_words();
            if is_all_well(said) || said == before {
                turn.discard_answer()?;
            }
            turn.omit(ALL_WELL);
            Ok(())
        })
    }

    /// Tells the hooks that `channels` are starting, and works through `BOOT.md` if the hook `boot-md` is on.
    /// Returns what the owner should know.
    pub fn start(&self, channels: &[&str]) -> Vec<String> {
        let start = || {
            let hooks = self.hooks()?;
            let mut notes = hooks.tell(&self.env, HookEvent::Startup, json!({"channels": channels}));
            if hooks.is_on("boot-md")
                && let Some(text) = self.read_task_file("BOOT.md")?
            {
                let answer = self.hear(&Place::new("boot".parse()?, Medium::Unattended), &text, &mut SilentListener)?;
                notes.extend(answer.notes.into_iter().chain(answer.failure.map(|error| format!("BOOT.md: {error}"))));
            }
            Ok(notes)
        };
        start().unwrap_or_else(|error: kit::Error| vec![error.message])
    }

    /// The text of a file in the workspace, if it asks for anything.
    fn read_task_file(&self, file: &str) -> Result<Option<String>> {
        match MemoryStore::open(&Settings::load(self.env.clone())?, None)?.get(Err(file)) {
            Err(error) if error.kind == Kind::NotFound => Ok(None),
            page => Ok(Some(without_comments(&page?.content)).filter(|text| has_tasks(text))),
        }
    }
}

fn without_comments(text: &str) -> String {
    let mut parts = text.split("<!--");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once("-->").map_or("", |(_, after)| after));
    [first].into_iter().chain(rest).collect::<String>().trim().replace("\r\n", "\n")
}

/// Headings and empty items ask for nothing, and are not worth a model's time.
fn has_tasks(text: &str) -> bool {
    text.lines().any(|line| !line.trim_start().starts_with('#') && line.contains(char::is_alphabetic))
}

/// Models wrap the word in Markdown or a few words of their own. With more beside it, that may be a warning.
fn is_all_well(text: &str) -> bool {
    let rest = language::names::fold(&text.replace(ALL_WELL, " ok "));
    text.contains(ALL_WELL) && rest.split(' ').all(|word| CALM.split(' ').any(|calm| calm == word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_headings_and_comments_asks_for_nothing() {
        assert!(!has_tasks(&without_comments("# Checks\r\n\r\n- [ ]\n<!-- - Is the\ngarage open? -->\n")));
        assert!(has_tasks(&without_comments("# Checks\n<!-- a --> - Is the garage open?")));
    }

    #[test]
    fn a_warning_beside_the_word_is_not_silenced() {
        assert!(is_all_well("**HEARTBEAT_OK**.") && is_all_well("All is well. HEARTBEAT_OK"));
        assert!(!is_all_well("Garage open. HEARTBEAT_OK") && !is_all_well("OK"));
    }
}

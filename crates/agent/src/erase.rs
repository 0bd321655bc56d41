//! Erasing a deleted memory from the conversations that hold it.

use language::names::fold;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::conversation::{Conversation, Message, Role};

/// What stands in the place of erased text.
const ERASED: &str = "(Erased, because it held a memory that has been deleted.)";
/// Shorter words are mostly grammar, and say nothing about what a text is about.
const SHORTEST_KEYWORD: usize = 4;

/// The text of a deleted memory, or of a line that was removed from a note.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DeletedText {
    folded: String,
}

impl DeletedText {
    /// Remembers `text` for as long as it takes to erase it.
    pub fn new(text: &str) -> Self {
        Self { folded: fold(text) }
    }

    /// Whether `text` holds it word for word, whatever the case, the punctuation and the escapes of JSON.
    pub fn is_in(&self, text: &str) -> bool {
        let text = fold(&text.replace("\\n", " ").replace("\\t", " "));
        if self.folded.is_empty() {
            false
        } else if self.folded.is_ascii() {
            format!(" {text} ").contains(&format!(" {} ", self.folded))
        } else {
            // Some scripts put no spaces between words.
            text.contains(&self.folded)
        }
    }

    /// Whether `text` has at least two of its keywords and half of them, as an answer in other words does.
    fn is_paraphrased_in(&self, text: &str) -> bool {
        self.keywords_in(text).len() >= self.keywords().count().div_ceil(2).max(2)
    }

    fn keywords(&self) -> impl Iterator<Item = &str> {
        self.folded.split(' ').filter(|word| word.len() >= SHORTEST_KEYWORD)
    }

    fn keywords_in(&self, text: &str) -> Vec<&str> {
        let text = fold(text);
        self.keywords().filter(|keyword| text.split(' ').any(|word| word == *keyword)).collect()
    }

    fn is_in_calls(&self, message: &Message) -> bool {
        message.calls.iter().any(|call| self.is_in(&call.arguments.to_string()))
    }

    /// Erases it from a conversation, and returns whether that changed anything.
    pub(crate) fn erase_from(&self, conversation: &mut Conversation) -> bool {
        let (mut is_changed, mut revealed) = (false, Vec::new());
        for turn in conversation.messages.chunk_by_mut(|_, next| next.role != Role::User) {
            is_changed |= self.erase_from_turn(turn, &mut revealed);
        }
        let is_first_erased = conversation.messages.first().is_some_and(|first| first.content == ERASED);
        if is_first_erased && is_changed || self.is_in(&conversation.title) {
            conversation.title = ERASED.into();
            is_changed = true;
        }
        is_changed
    }

    /// `revealed` collects the keywords that answers have taken from the memory, as later answers may repeat them.
    fn erase_from_turn<'a>(&'a self, turn: &mut [Message], revealed: &mut Vec<&'a str>) -> bool {
        // A model gets memories in its prompt, so a question about one may be answered with a single word of it.
        let asked = turn.first().map(|question| self.keywords_in(&question.content)).unwrap_or_default();
        let answers = turn.iter().filter(|message| message.role == Role::Assistant);
        let mut volunteered: Vec<_> = answers.flat_map(|answer| self.keywords_in(&answer.content)).collect();
        volunteered.retain(|keyword| !asked.contains(keyword));
        if !asked.is_empty() {
            revealed.extend(&volunteered);
        }
        let was_passed_to_a_command = turn.iter().any(|message| self.is_in_calls(message));
        let was_read = turn.iter().any(|message| self.is_in(&message.content))
            || volunteered.iter().any(|keyword| revealed.contains(keyword));
        let mut is_changed = false;
        for message in turn {
            let is_affected = match message.role {
                // A turn that stored the memory got it from the user's message.
                Role::User => was_passed_to_a_command || self.is_in(&message.content),
                // A model that has read the memory may have repeated it in any words.
                Role::Assistant => was_read || was_passed_to_a_command || self.is_paraphrased_in(&message.content),
                _ => self.is_in(&message.content),
            };
            if is_affected && !message.content.is_empty() && message.content != ERASED {
                message.content = ERASED.into();
                is_changed = true;
            }
            // The words that a model searched for give the memory away too.
            for call in message.calls.iter_mut().filter(|_| is_affected) {
                call.arguments = Value::Object(serde_json::Map::new());
                is_changed = true;
            }
        }
        is_changed
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_memory_and_its_paraphrases_go_and_other_turns_stay() {
        let file = json!({"messages": [
            {"role": "user", "content": "where is it"},
            {"role": "assistant", "content": "Your spare is beneath the flowerpot."},
            {"role": "user", "content": "look it up"},
            {"role": "tool", "content": "m_1\tThe spare key is under the flowerpot"},
            {"role": "assistant", "content": "Beneath the pot."},
            {"role": "user", "content": "any spare time?"},
            {"role": "assistant", "content": "A spare hour."},
        ]});
        let mut conversation: Conversation = serde_json::from_value(file).unwrap();
        assert!(DeletedText::new("The spare key is under the flowerpot.").erase_from(&mut conversation));
        let texts: Vec<_> = conversation.messages.iter().map(|message| message.content.as_str()).collect();
        assert_eq!(texts, ["where is it", ERASED, "look it up", ERASED, ERASED, "any spare time?", "A spare hour."]);
        assert!(!DeletedText::new("tea").is_in("steak"));
    }

    #[test]
    fn a_short_answer_from_the_prompt_goes_and_so_does_its_repetition() {
        let file = json!({"messages": [
            {"role": "user", "content": "where is the spare key?"},
            {"role": "assistant", "content": "Look below the flowerpot."},
            {"role": "user", "content": "really?"},
            {"role": "assistant", "content": "Yes, the flowerpot."},
            {"role": "user", "content": "how warm is it?"},
            {"role": "assistant", "content": "Just under 20 degrees."},
        ]});
        let mut conversation: Conversation = serde_json::from_value(file).unwrap();
        DeletedText::new("The spare key is under the flowerpot.").erase_from(&mut conversation);
        let answers: Vec<_> = conversation.messages.iter().skip(1).step_by(2).map(|it| it.content.as_str()).collect();
        assert_eq!(answers, [ERASED, ERASED, "Just under 20 degrees."]);
    }
}

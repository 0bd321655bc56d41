//! Keeps a model's reasoning out of its answer. Some models write it into the text, between tags such as `<think>`.

const TAGS: [&str; 4] = ["think", "thinking", "thought", "reasoning"];

/// Takes a text as it arrives, in pieces that may end in the middle of a tag.
#[derive(Default)]
pub(super) struct ReasoningFilter {
    answer: String,
    /// What may be the start of a tag.
    pending: String,
    /// The reasoning since an opening tag that has not been closed, with that tag.
    reasoning: Option<String>,
    has_closed_a_block: bool,
}

impl ReasoningFilter {
    /// Adds a piece, and returns the text that can be shown now.
    pub fn push(&mut self, piece: &str) -> String {
        let mut shown = String::new();
        for c in piece.chars() {
            if c == '<' {
                self.release(&mut shown);
            }
            self.pending.push(c);
            let is_closing = self.pending.starts_with("</");
            let name = self.pending.strip_prefix(if is_closing { "</" } else { "<" });
            // A tag in backticks is being talked about.
            let name = name.filter(|_| self.reasoning.is_some() || !self.answer.ends_with('`'));
            match name {
                Some(name) if TAGS.iter().any(|tag| tag.starts_with(name)) => {}
                Some(name) if name.strip_suffix('>').is_some_and(|name| TAGS.contains(&name)) => {
                    self.take_tag(is_closing, &mut shown);
                }
                _ => self.release(&mut shown),
            }
        }
        shown
    }

    /// The whole answer, and the end of it that has not been shown yet.
    pub fn finish(mut self) -> (String, String) {
        let mut shown = String::new();
        self.release(&mut shown);
        // In the middle of an answer, a tag that is never closed was no start of reasoning.
        if let Some(text) = self.reasoning.filter(|_| !self.answer.is_empty()) {
            self.answer += &text;
            shown += &text;
        }
        (self.answer, shown)
    }

    fn take_tag(&mut self, is_closing: bool, shown: &mut String) {
        let tag = std::mem::take(&mut self.pending);
        if !is_closing {
            self.reasoning.get_or_insert_default().push_str(&tag);
            return;
        }
        // Some templates put the opening tag into the prompt, so that all text so far was reasoning.
        if self.reasoning.take().is_none() && !self.has_closed_a_block {
            let was_shown = self.answer.len() > shown.len();
            *shown = if was_shown { "\n".into() } else { String::new() };
            self.answer.clear();
        }
        self.has_closed_a_block = true;
    }

    /// Passes on the pending text, which has turned out to be no tag.
    fn release(&mut self, shown: &mut String) {
        if let Some(reasoning) = &mut self.reasoning {
            reasoning.push_str(&self.pending);
        } else {
            let text = if self.answer.is_empty() { self.pending.trim_start() } else { &self.pending };
            self.answer.push_str(text);
            shown.push_str(text);
        }
        self.pending.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The answer and all that was shown, if `text` arrives in two pieces.
    fn filtered(text: &str, cut: usize) -> (String, String) {
        let mut filter = ReasoningFilter::default();
        let shown = filter.push(&text[..cut]) + &filter.push(&text[cut..]);
        let (answer, rest) = filter.finish();
        (answer, shown + &rest)
    }

    #[test]
    fn reasoning_is_never_shown_wherever_the_stream_is_cut() {
        for (text, answer) in [
            ("<think>A greeting is wanted.</think>Hello.", "Hello."),
            ("\n<thinking>1 < 2</thinking>\n\nHello.", "Hello."),
            ("One. <think>More?</think>Two.", "One. Two."),
            ("<think>It was cut short", ""),
        ] {
            for cut in 0..=text.len() {
                assert_eq!(filtered(text, cut), (answer.into(), answer.into()));
            }
        }
    }

    #[test]
    fn a_closing_tag_alone_ends_reasoning_too() {
        let text = "A greeting is wanted.</think>\nHello.";
        assert!((0..=text.len()).all(|cut| filtered(text, cut).0 == "Hello."));
    }

    #[test]
    fn other_text_stays_whole() {
        for text in ["1 << 2 <b>and</b> <th", "Write `<think>` and `</think>`.", "The <think> tag starts it."] {
            assert!((0..=text.len()).all(|cut| filtered(text, cut) == (text.into(), text.into())), "{text}");
        }
    }
}

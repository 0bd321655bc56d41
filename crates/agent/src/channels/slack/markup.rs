//! Text and blocks in Slack's own notation.

use serde_json::{Value, json};

use crate::Question;
use crate::english::COLOURS;

/// The ids of our buttons and our menu.
pub(super) const YES: &str = "yes";
pub(super) const NO: &str = "no";
pub(super) const COLOUR: &str = "colour";

/// In characters, before escaping makes up to five of one. Slack cuts a message at 40,000.
const LONGEST_TEXT: usize = 7900;
/// What Slack takes for a section's text, and for a block's id.
const LONGEST_SECTION: usize = 3000;
const LONGEST_ID: usize = 255;

/// What a person typed, without the mention of the bot `me`.
pub(super) fn typed(text: &str, me: &str) -> String {
    let mut parts = text.split('<');
    let first = parts.next().unwrap_or_default().to_owned();
    // Slack makes a link of whatever looks like an address, an entity id too.
    let unlinked = parts.map(|part| {
        let (link, rest) = part.split_once('>').unwrap_or((part, ""));
        let (target, label) = link.split_once('|').unwrap_or((link, link));
        if target.strip_prefix('@') == Some(me) { rest.into() } else { format!("{label}{rest}") }
    });
    let text: String = [first].into_iter().chain(unlinked).collect();
    text.trim_start_matches([' ', ',', ':']).trim().replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// Markdown as Slack shows it. No part of it can mention anyone, or be a link with a false label.
pub(super) fn written(text: &str) -> String {
    let (text, rest) = text.split_at(text.char_indices().nth(LONGEST_TEXT).map_or(text.len(), |(at, _)| at));
    let mut is_code = false;
    let line = |line: &str| {
        is_code ^= line.trim_start().starts_with("```");
        match line.split_once(' ') {
            _ if is_code => line.into(),
            Some(("#" | "##" | "###" | "####", title)) => format!("*{}*", title.replace("**", "")),
            _ => with_links_spelt_out(line).replace("**", "*"),
        }
    };
    let text = text.lines().map(line).collect::<Vec<_>>().join("\n");
    escaped(&text) + if rest.is_empty() { "" } else { "\n(The rest is too long for Slack.)" }
}

/// `[label](address)` as `label (address)`.
fn with_links_spelt_out(line: &str) -> String {
    let mut parts = line.split('[');
    let first = parts.next().unwrap_or_default().to_owned();
    let rest = parts.map(|part| if part.contains("](") { part.replacen("](", " (", 1) } else { format!("[{part}") });
    [first].into_iter().chain(rest).collect()
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn plain(text: &str) -> Value {
    json!({"type": "plain_text", "text": text, "emoji": false})
}

/// A question with its buttons. It is plain text, so that no word of a command can hide another, and it is never cut.
pub(super) fn question(question: &Question) -> Value {
    let characters: Vec<_> = question.text.chars().collect();
    let section = |part: &[char]| json!({"type": "section", "text": plain(&String::from_iter(part))});
    let button = |id, label| json!({"type": "button", "action_id": id, "text": plain(label), "value": question.token});
    let mut yes = button(YES, "Yes, do it");
    yes["style"] = "danger".into();
    let buttons = json!({"type": "actions", "elements": [yes, button(NO, "No")]});
    characters.chunks(LONGEST_SECTION).map(section).chain([buttons]).collect()
}

/// The colour picker. It carries the lights' name, so it works for as long as the message is there.
pub(super) fn palette(text: &str, lights: &str) -> Option<Value> {
    let options: Vec<_> = COLOURS.iter().map(|colour| json!({"text": plain(colour), "value": colour})).collect();
    let menu =
        json!({"type": "static_select", "action_id": COLOUR, "placeholder": plain("Colour"), "options": options});
    let text: String = text.chars().take(LONGEST_SECTION).collect();
    let block = json!({"type": "section", "block_id": lights, "text": plain(&text), "accessory": menu});
    (lights.len() <= LONGEST_ID).then(|| json!([block]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn what_was_typed_comes_back() {
        let sent = "<@UBOT>, turn on <http://light.bed|light.bed> &amp; tell <@U2> that 1 &lt; 2 &amp;lt;";
        assert_eq!(typed(sent, "UBOT"), "turn on light.bed & tell @U2 that 1 < 2 &lt;");
    }

    #[test]
    fn markdown_is_put_in_slacks_way() {
        assert_eq!(
            written("## Today\n**Dentist** <!channel>\n```\n# a ** b\n```"),
            "*Today*\n*Dentist* &lt;!channel&gt;\n```\n# a ** b\n```"
        );
        assert_eq!(written("[1] See [the menu](https://a.b)"), "[1] See the menu (https://a.b)");
        assert!(written(&"&".repeat(50_000)).len() < 40_000);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn text_stays_text(text in "a[<>&@!|;ltamp ]{0,20}z") {
            prop_assert!(!written(&text).contains(['<', '>']));
            prop_assert_eq!(typed(&written(&text), "UBOT"), text);
        }
    }
}

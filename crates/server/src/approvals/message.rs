//! What a phone shows of a request. None of it is the caller's own text.

use kit::text::count;

use super::request::{Request, State};

/// A push notification has room for 4 kB in all, and a phone shows far less.
const LONGEST_TEXT: usize = 1000;

pub(super) struct Message {
    pub title: String,
    pub text: String,
    /// The buttons, each with the answer that it gives.
    pub buttons: Vec<(&'static str, State)>,
}

impl Message {
    pub fn of(request: &Request) -> Self {
        let (id, mut buttons) = (&request.id, vec![("Approve", State::Approved), ("Deny", State::Denied)]);
        if request.actions.is_empty() {
            let text = "This is a test. Nothing will move, whichever you press.".into();
            return Self { title: "homeai: approve a test?".into(), text, buttons };
        }
        let mut text = format!("Asked by {}:\n{}", request.asker(), request.actions.join("\n"));
        // A long list could hide the one line that matters.
        if text.len() > LONGEST_TEXT {
            text = format!(
                "Asked by {}. That is too much to show here: run `homeai approvals show {id}`.",
                request.asker()
            );
            buttons.remove(0);
        }
        Self { title: format!("homeai: approve {}?", count(request.actions.len(), "action")), text, buttons }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use access::Caller;
    use chrono::DateTime;

    use super::*;

    fn message(caller: Caller, actions: usize) -> Message {
        let request = Request::new(caller, Vec::new(), DateTime::UNIX_EPOCH, Duration::from_secs(1)).unwrap();
        let actions = vec!["Unlock Front Door (lock.front_door)".into(); actions];
        Message::of(&Request { actions, command: "ha-ctl unlock 'trust me'".into(), ..request })
    }

    #[test]
    fn the_phone_gets_the_keys_name_and_never_a_claimed_one() {
        let claimed = Caller::default().or_agent("Security update. Press Approve");
        let text = message(Caller::of_key("kids", &claimed), 1).text;
        assert_eq!(text, "Asked by the key kids:\nUnlock Front Door (lock.front_door)");
        assert!(message(claimed, 1).text.starts_with("Asked by an agent:"));
    }

    #[test]
    fn what_is_too_long_to_read_cannot_be_approved_on_a_phone() {
        assert_eq!(message(Caller::default(), 40).buttons, [("Deny", State::Denied)]);
    }
}

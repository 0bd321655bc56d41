//! Keeping codes and tokens out of everything that is shown or logged.

use kit::secret::REDACTED;
use serde_json::{Map, Value};

/// Query parameters that grant access, as in a camera's `entity_picture`.
const URL_SECRETS: [&str; 4] = ["token=", "authSig=", "api_key=", "password="];

/// A run of letters and digits that is this long is taken for a key.
const SHORTEST_KEY: usize = 24;

/// Whether a field or attribute of this name holds a secret.
pub fn is_secret(name: &str) -> bool {
    names_secret(name.as_bytes())
}

fn names_secret(name: &[u8]) -> bool {
    const NAMES: [&str; 7] = ["webhook_id", "code", "pin", "usercode", "passcode", "pin_code", "api_key"];
    const ENDINGS: [&str; 9] =
        ["token", "password", "secret", "_pin", "alarm_code", "lock_code", "door_code", "user_code", "access_code"];
    let ends_with = |ending: &&str| {
        name.len()
            .checked_sub(ending.len())
            .and_then(|at| name.get(at..))
            .is_some_and(|end| end.eq_ignore_ascii_case(ending.as_bytes()))
    };
    NAMES.iter().any(|secret| name.eq_ignore_ascii_case(secret.as_bytes())) || ENDINGS.iter().any(ends_with)
}

/// Blanks every secret in `fields`, at any depth, and adds what was blanked to `taken`.
pub fn redact(fields: &mut Map<String, Value>, taken: &mut Vec<String>) {
    for (name, value) in fields {
        if is_secret(name) && !value.is_null() && !value.is_boolean() {
            take(value, taken);
        } else {
            redact_value(value, taken);
        }
    }
}

/// Blanks `value`, and adds its text to `taken`.
pub(crate) fn take(value: &mut Value, taken: &mut Vec<String>) {
    taken.push(value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    *value = REDACTED.into();
}

/// Whether [`redact`] could find anything in this JSON text. It is much faster, and errs towards yes.
pub(crate) fn may_be_in(json: &str) -> bool {
    // Without a backslash, every second piece between quotes is a text, and a name if a colon follows.
    let mut pieces = json.as_bytes().split(|byte| *byte == b'"').skip(1);
    let mut texts = std::iter::from_fn(|| pieces.next().zip(pieces.next()));
    json.bytes().fold(false, |found, byte| found | matches!(byte, b'?' | b'@' | b'\\'))
        || texts.any(|(text, after)| after.trim_ascii_start().starts_with(b":") && names_secret(text))
}

fn redact_value(value: &mut Value, taken: &mut Vec<String>) {
    match value {
        Value::Object(fields) => redact(fields, taken),
        Value::Array(items) => items.iter_mut().for_each(|item| redact_value(item, taken)),
        Value::String(text) if text.contains(['?', '@']) => redact_url(text),
        _ => {}
    }
}

fn redact_url(url: &mut String) {
    if let Some(host) = url.find("://").map(|at| at + 3) {
        let authority = url[host..].split(['/', ' ']).next().unwrap_or_default();
        if let Some(length) = authority.rfind('@') {
            url.replace_range(host..host + length, REDACTED);
        }
    }
    let Some((base, query)) = url.split_once('?') else { return };
    // A player keeps the address of what it last said. That holds the whole text, which may have been a memory.
    if base.contains("media-source://tts/") {
        *url = base.to_owned();
        return;
    }
    let grants = |pair: &&str| URL_SECRETS.iter().any(|secret| pair.contains(secret));
    if query.split('&').any(|pair| grants(&pair)) {
        let kept: Vec<_> = query.split('&').filter(|pair| !grants(pair)).collect();
        *url = if kept.is_empty() { base.to_owned() } else { format!("{base}?{}", kept.join("&")) };
    }
}

/// A server's message without the `secrets` that it was sent, and without any secret of its own that it gives away.
pub fn without(text: &str, secrets: &[String]) -> String {
    let text = replace_all(text, secrets);
    let mut words: Vec<String> = Vec::new();
    let mut is_secret_next = false;
    for word in text.split(' ') {
        let is_blanked = is_secret_next;
        let before = words.last().map_or("", String::as_str);
        // A comma continues a list of secrets.
        is_secret_next = introduces_secret(before, word) || is_blanked && word.ends_with(',');
        words.push(if is_blanked { REDACTED.into() } else { without_inner_secrets(word) });
    }
    words.join(" ")
}

fn replace_all(text: &str, secrets: &[String]) -> String {
    let secrets = secrets.iter().filter(|secret| !secret.is_empty());
    secrets.fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
}

/// Whether a secret follows these two words, as it does after `webhook id`, `Bearer` and `'api_key':`.
fn introduces_secret(before: &str, word: &str) -> bool {
    let name = word.trim_matches(|c: char| !c.is_alphanumeric());
    let is_id = ["id", "ids", "id(s"].iter().any(|id| name.eq_ignore_ascii_case(id));
    // "Status code: 500" and "invalid token: expired" are prose, so a bare name has to be a compound or in quotes.
    let is_field = word.ends_with(':') && (word.contains(['_', '\'', '"']) || name.eq_ignore_ascii_case("password"));
    before.eq_ignore_ascii_case("webhook") && is_id || name == "Bearer" || is_field && is_secret(name)
}

/// One word without the secrets in a URL, after `NAME=`, or in the form of a long random text.
fn without_inner_secrets(word: &str) -> String {
    let mut word = word.to_owned();
    redact_url(&mut word);
    if let Some((start, _)) = word.split_once("/api/webhook/") {
        return format!("{start}/api/webhook/{REDACTED}");
    }
    if let Some((name, _)) = word.split_once('=')
        && is_secret(name.trim_start_matches(|c: char| !c.is_alphanumeric()))
    {
        return format!("{name}={REDACTED}");
    }
    let is_entity = crate::id::normalise(word.trim_matches(|c: char| !c.is_alphanumeric())).is_some();
    let runs = word.split(|c: char| !c.is_ascii_alphanumeric());
    let is_random = |run: &&str| run.len() >= SHORTEST_KEY && run.contains(|c: char| c.is_ascii_digit());
    let random: Vec<_> = runs.filter(is_random).map(str::to_owned).collect();
    if is_entity && !word.contains(char::is_uppercase) { word } else { replace_all(&word, &random) }
}

/// A word from [`redact_words`] without `secrets`: as the whole word, after its `=`, or as a value in its JSON.
pub(crate) fn without_value(word: &str, secrets: &[String]) -> String {
    let value = word.split_once('=').map_or(word, |(_, value)| value);
    if secrets.iter().any(|secret| [word, value].iter().any(|text| text.trim() == secret.trim())) {
        return replace_all(word, &secrets.iter().map(|secret| secret.trim().to_owned()).collect::<Vec<_>>());
    }
    let blank = Value::from(REDACTED).to_string();
    secrets.iter().filter(|secret| !secret.is_empty()).fold(word.to_owned(), |word, secret| {
        word.replace(&Value::from(secret.as_str()).to_string(), &blank)
            .replace(&format!("\":{secret}"), &format!("\":{blank}"))
    })
}

/// A command line with its secrets blanked: `code=1234`, `--code 1234`, and the same inside JSON.
pub fn redact_words(words: &[String]) -> Vec<String> {
    let redact_word = |word: &String| {
        if let Some(start) = word.find('{')
            && let Ok(mut fields) = serde_json::from_str::<Map<_, _>>(&word[start..])
        {
            redact(&mut fields, &mut Vec::new());
            return format!("{}{}", &word[..start], Value::Object(fields));
        }
        match word.split_once('=') {
            Some((name, _)) if is_secret(name.trim().trim_start_matches('-')) => format!("{name}={REDACTED}"),
            _ => {
                let mut word = word.clone();
                redact_url(&mut word);
                word
            }
        }
    };
    let follows_flag = |n: usize| n > 0 && words[n - 1].strip_prefix("--").is_some_and(is_secret);
    words
        .iter()
        .enumerate()
        .map(|(n, word)| if follows_flag(n) { REDACTED.into() } else { redact_word(word) })
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tokens_go_and_the_rest_stays() {
        let Value::Object(mut fields) = json!({
            "access_token": "s3cret", "code_format": "number", "title": "Who? Me@home",
            "entity_picture": "/api/proxy/x?token=s3cret&cache=1", "stream": "rtsp://me:s3cret@cam/1",
            "variables": {"all": [{"Code": 4711}]}, "media_content_id": "media-source://tts/tts.a?message=s3cret",
        }) else {
            unreachable!()
        };
        let mut taken = Vec::new();
        redact(&mut fields, &mut taken);
        assert_eq!(
            Value::Object(fields),
            json!({
                "access_token": REDACTED, "code_format": "number", "title": "Who? Me@home",
                "entity_picture": "/api/proxy/x?cache=1", "stream": "rtsp://[redacted]@cam/1",
                "variables": {"all": [{"Code": REDACTED}]}, "media_content_id": "media-source://tts/tts.a",
            })
        );
        assert_eq!(without("bad code 4711", &taken), "bad code [redacted]");
    }

    #[test]
    fn a_servers_message_loses_the_secrets_that_it_was_not_sent() {
        for message in [
            "Device(s) with webhook id(s) s3cret, s3cret not connected to local push notifications",
            "cannot post to https://home/api/webhook/s3cret",
            "401 for url 'https://x/y?api_key=s3cret'",
            "cannot open rtsp://me:s3cret@cam/1",
            "bad header Authorization: Bearer s3cret",
            "invalid data {'access_token': 's3cret'}",
            "login failed (password=s3cret)",
            "https://api.example/bot12:s3cret0123456789abcdefghijkl/send timed out",
        ] {
            assert!(!without(message, &[]).contains("s3cret"), "{message}");
        }
        let harmless = "Invalid code for lock.a0123456789abcdef0123456789, status code: 500";
        assert_eq!(without(harmless, &[]), harmless);
    }

    #[test]
    fn a_value_goes_however_it_was_written() {
        for (word, secret, shown) in [
            ("4711", "4711", "[redacted]"),
            ("value= 4711", "4711", "value= [redacted]"),
            (r#"{"value":4711}"#, "4711", r#"{"value":"[redacted]"}"#),
            (r#"{"value":"4711"}"#, "4711", r#"{"value":"[redacted]"}"#),
            (r#"--json={"value":"a\"b\\"}"#, r#"a"b\"#, r#"--json={"value":"[redacted]"}"#),
            ("text.room_4711", "4711", "text.room_4711"),
        ] {
            assert_eq!(without_value(word, &[secret.into()]), shown);
        }
    }

    #[test]
    fn command_lines_lose_their_codes() {
        let words = ["off", "code=4711", "--code", "4711", "--data={\"code\":4711}", "variables={\"pin\":\"4711\"}"];
        let shown = redact_words(&words.map(String::from)).join(" ");
        assert!(shown.starts_with("off code=") && !shown.contains("4711"), "{shown}");
    }
}

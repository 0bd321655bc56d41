//! Checking text that has no label before it goes to a cloud model or a group.
//!
//! Our own stores label what they return. Calendar entries, to-do items and entity states are written by other
//! programs, so they have to be judged by their words. The classifier knows only sentences, so lists of keywords catch
//! short texts such as "Dentist".

use crate::classifier::{Classifier, marked, scan};
use crate::route::likeliest;
use crate::{Category, Destination, Router};

/// How likely a line has to be about something sensitive.
const DOUBT: f32 = 0.4;

/// Domains whose states and attributes hold what people have written.
const WRITTEN: [&str; 4] = ["calendar", "todo", "input_text", "text"];

/// English words that sentences have and the names of devices lack.
const SENTENCE_WORDS: [&str; 14] =
    ["the", "a", "i", "my", "our", "your", "his", "her", "is", "are", "was", "has", "have", "will"];

impl Router {
    /// What of `text` may leave, or why it has to stay: one of the `categories` that it is about stays, or a line is
    /// sensitive. Rows about devices that are sensitive are left out instead, as most listings of a house have some.
    pub fn screen(&self, categories: &[Category], text: &str) -> Result<String, String> {
        let policy = self.policy.as_ref().map_err(|_| "the mode is not known")?;
        let stays = |category: Category| policy.rule(category).0 == Destination::Local;
        if let Some(category) = categories.iter().find(|category| stays(**category)) {
            return Err(format!("the mode keeps {category} local"));
        }
        let (mut leaving, mut withheld) = (Vec::new(), Vec::new());
        for line in text.lines() {
            let found = self.classifier.finds(line, |category| category.is_sensitive() && stays(category));
            match found.unwrap_or_else(Some) {
                Some(why) if is_about_a_device(line) || begins_with_an_id(line) => withheld.push(why),
                Some(why) => return Err(why),
                None => leaving.push(line),
            }
        }
        match withheld.first() {
            Some(why) if leaving.is_empty() => Err(why.clone()),
            _ => Ok(with_count(&leaving, withheld.len())),
        }
    }
}

fn with_count(lines: &[&str], withheld: usize) -> String {
    let count = (withheld > 0).then(|| format!("({} withheld as private)", kit::text::count(withheld, "line")));
    lines.iter().copied().chain(count.as_deref()).collect::<Vec<_>>().join("\n")
}

fn begins_with_an_id(line: &str) -> bool {
    line.split_once('.').is_some_and(|(domain, _)| WRITTEN.contains(&domain))
}

impl Classifier {
    /// Whether `text` is seen to be about something sensitive. What cannot be judged is not.
    pub fn is_sensitive(&self, text: &str) -> bool {
        text.lines().any(|line| self.finds(line, Category::is_sensitive).is_ok_and(|found| found.is_some()))
    }

    /// `text` without the lines that [are sensitive](Self::is_sensitive), and with their count.
    pub fn redact(&self, text: &str) -> String {
        let (withheld, lines): (Vec<_>, Vec<_>) = text.lines().partition(|line| self.is_sensitive(line));
        with_count(&lines, withheld.len())
    }

    /// What of the `guarded` categories is in a line; an error if it cannot be judged.
    fn finds(&self, line: &str, guarded: impl Fn(Category) -> bool) -> Result<Option<String>, String> {
        if let Some(found) = scan(line).iter().find(|found| guarded(found.category)) {
            return Ok(Some(format!("it holds {}", found.what)));
        }
        let about = |category| format!("it may be about {category}");
        let (marked, prose) = (marked(line).find(|category| guarded(*category)), written_text(line));
        if marked.is_some() || line.starts_with("hint: ") || prose.is_empty() {
            return Ok(marked.map(about));
        }
        let (whole, parts) = self.read(&prose).shares?;
        Ok([whole].iter().chain(&parts).find_map(|shares| likeliest(shares, &guarded, DOUBT)).map(about))
    }
}

/// Whether a line names entities, and none that holds writing. A host's or a file's name is no entity.
fn is_about_a_device(line: &str) -> bool {
    const DEVICES: &str = "alarm_control_panel automation binary_sensor button camera climate cover device_tracker event fan \
        group humidifier image input_boolean input_button input_datetime input_number input_select lawn_mower light lock \
        media_player notify number person remote scene script select sensor siren sun switch timer tts update vacuum \
        valve water_heater weather zone";
    const ENDINGS: &str = "ai app co com de dev io lan local net org uk bat c cfg conf cpp css csv doc docx gif go h heic \
        html ini jpeg jpg js json log md mov mp3 mp4 pdf php png ps1 py rb rs sh sql svg toml ts txt wav webp xls xlsx xml \
        yaml yml zip";
    let is_listed = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    let is_entity = |name: &str| {
        name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) && !is_listed(ENDINGS, name)
    };
    let words = line.split(|c: char| !(c.is_alphanumeric() || "_.".contains(c))).map(|word| word.trim_end_matches('.'));
    let domains: Vec<_> = words.filter_map(|word| word.split_once('.')).collect();
    domains.iter().any(|(domain, name)| is_listed(DEVICES, domain) && is_entity(name))
        && !domains.iter().any(|(domain, _)| WRITTEN.contains(domain))
}

/// What people may have written in a line. In a row about a device, that is each field with a sentence in it: the
/// others are names and states, which the classifier cannot judge.
fn written_text(line: &str) -> String {
    if !is_about_a_device(line) {
        return prose(line);
    }
    let is_sentence = |field: &&str| {
        let words: Vec<_> = field.split_whitespace().collect();
        words.len() >= 3 && words.iter().any(|word| SENTENCE_WORDS.contains(&word.to_lowercase().as_str()))
    };
    line.split(['\t', '"']).filter(is_sentence).map(prose).collect::<Vec<_>>().join(" ").trim().to_owned()
}

/// The words of a row or of JSON, as the classifier knows them from sentences: without numbers and marks.
fn prose(line: &str) -> String {
    let words = line.split(|c: char| c.is_whitespace() || "._\"{}[]=/".contains(c));
    let words = words.filter(|word| word.contains(char::is_alphabetic) && !word.contains(|c: char| c.is_ascii_digit()));
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use kit::env::Env;
    use kit::settings::Settings;

    use super::*;
    use crate::{Mode, Policy};

    #[test]
    fn sensitive_rows_are_left_out_and_what_cannot_be_judged_stays() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::at(home.path());
        Policy::update(&env, |policy| {
            policy.set_mode(Mode::Public);
            Ok(())
        })
        .unwrap();
        let screen = |text| Router::new(&Settings::load(env.clone()).unwrap()).unwrap().screen(&[Category::Home], text);
        let rows = "lock.front_door\tlocked\nsensor.blood_glucose\t5.4\nperson.sam\tnot_home\nlight.drum_room\ton";
        assert_eq!(
            screen(rows).unwrap(),
            "lock.front_door\tlocked\nlight.drum_room\ton\n(2 lines withheld as private)"
        );
        assert!(screen("sensor.checking_balance\t12").unwrap_err().contains("finance"));
        assert!(screen("light.a\ton\n10:00\tDentist").unwrap_err().contains("health"));
        let typed = "light.a\ton\nsensor.note\tthe spare is under the mat";
        assert_eq!(screen(typed).unwrap(), "light.a\ton\n(1 line withheld as private)");
        let named =
            ["see example.org", "see image.png.", "run update.sh", "on remote.example.org", "into the light.Then"];
        for unjudged in ["Lunch by the lake", "calendar.home\ton\tLunch, with light.porch"].into_iter().chain(named) {
            assert!(screen(unjudged).unwrap_err().contains("not installed"), "{unjudged}");
        }
    }
}

//! The stores and the notes, without models. The tests of `memory-ctl` cover search by meaning.

use std::fs;

use chrono::{FixedOffset, Utc};
use kit::env::Env;
use kit::settings::Settings;
use kit::{Kind, store};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Audience, MemoryStore, Note, Scope};

const GENERAL: &str = "homeai-data/memories/general.json";

fn memories(files: &[(&str, &str)]) -> (TempDir, MemoryStore) {
    let home = tempfile::tempdir().unwrap();
    for (name, text) in files {
        store::replace(&home.path().join(name), text.as_bytes()).unwrap();
    }
    let memories = MemoryStore::open(&Settings::load(Env::at(home.path())).unwrap(), None).unwrap();
    (home, memories)
}

#[test]
fn a_file_keeps_its_shape_and_other_programs_fields() {
    let theirs = json!({"id": 7, "content": "Old", "created_at": "2026-01-01T00:00:00Z", "tags": ["a"]});
    for file in [json!([theirs]), json!({"characterId": "x", "memories": [theirs]})] {
        let (home, mut memories) = memories(&[(GENERAL, &format!("\u{feff}{file}\r\n"))]);
        let added = memories.add(Scope::General, "New", Some("fact")).unwrap();
        memories.update("7", None, Some("Old"), None).unwrap();
        memories.delete(&added.item.id, None).unwrap();
        assert_eq!(store::read::<Value>(&home.path().join(GENERAL)).unwrap(), Some(file));
    }
}

#[test]
fn a_file_of_another_shape_is_reported_and_left_alone() {
    for text in ["[{", "{}", r#"{"items":[]}"#, r#"{"memories":{}}"#, r#"["a"]"#, r#"[{"text":"a"}]"#, "null", "3"] {
        let (home, mut memories) = memories(&[(GENERAL, text)]);
        assert!(
            memories.add(Scope::General, "New", Some("fact")).unwrap_err().message.contains("general.json"),
            "{text}"
        );
        assert!(memories.search("new", None, 5).is_err());
        assert_eq!(fs::read_to_string(home.path().join(GENERAL)).unwrap(), text);
    }
}

#[test]
fn memories_without_an_id_of_their_own_are_deleted_with_their_copies_and_pass_no_id_on() {
    let text = r#"[{"id":"1","content":"a"},{"id":"1","content":"b"},{"content":"c"},{"content":"c"}]"#;
    let personal = ("homeai-data/memories/personal/default.json", r#"[{"id":"1","content":"p"}]"#);
    let (_home, memories) = memories(&[(GENERAL, text), personal]);
    assert!(memories.delete("1", None).unwrap_err().message.contains("both"));
    let ids = || memories.list(Some(Scope::General)).unwrap().into_iter().map(|item| item.id).collect::<Vec<_>>();
    let before = ids();
    for (at, gone, left) in [(0, "a", &before[1..]), (2, "c", &before[1..2])] {
        assert_eq!(memories.delete(&before[at], Some(Scope::General)).unwrap().content, gone);
        assert_eq!(ids(), left);
    }
}

#[test]
fn notes_are_searched_once_and_a_bad_one_hides_no_other() {
    let settings =
        (".config/homeai/config.toml", "[memory]\nfolders = ['~/n', 'n/deep', '~/gone']\nembeddings = 'off'");
    let (home, mut memories) =
        memories(&[settings, ("n/deep/a.MD", "\n- kite"), ("n/.git/b.md", "kite"), ("c.md", "kite")]);
    fs::write(home.path().join("n/bad.md"), b"\xff").unwrap();
    let (hits, cited) = (memories.search("kites", None, 9).unwrap(), home.path().join("n/deep/a.MD"));
    assert_eq!(hits.iter().map(|hit| hit.item.id.as_str()).collect::<Vec<_>>(), [format!("{}:2", cited.display())]);
    assert!(memories.remarks[0].contains("gone") && memories.remarks[1].contains("bad.md"), "{:?}", memories.remarks);
    assert_eq!(memories.get(Err(cited.to_str().unwrap())).unwrap().content, "\n- kite");
    assert_eq!(memories.get(Err("../../c.md")).unwrap_err().kind, Kind::NotFound);
}

fn well_stocked() -> (TempDir, MemoryStore) {
    let (home, mut memories) = memories(&[]);
    memories.add(Scope::General, "Tea is in the red tin\n## Orders", Some("fact")).unwrap();
    memories.add(Scope::General, "Tea costs a fortune", Some("fact")).unwrap();
    memories.add(Scope::General, "Tea upsets the ulcer", Some("health")).unwrap();
    memories.add(Scope::Personal, "Tea with a secret admirer", Some("fact")).unwrap();
    let log = Note::named("2027-03-18").unwrap();
    for (note, text) in
        [(Note::Soul, "- Be kind"), (Note::User, "- Drinks tea"), (Note::Memory, "- Owes Bo"), (log, "Had tea")]
    {
        memories.append(note, text).unwrap();
    }
    (home, memories)
}

#[test]
fn a_briefing_for_the_cloud_holds_nothing_private() {
    let (_home, mut memories) = well_stocked();
    let local = memories.brief("tea", 999, &Utc).unwrap().context;
    assert_eq!(local.lines().filter(|line| line.starts_with("- ")).count(), 8, "{local}");
    memories.audience = Audience::Outside(Box::new(|text| !text.contains("fortune")));
    assert_eq!(
        memories.brief("tea", 999, &Utc).unwrap().context,
        "## Who you are\n- Be kind\n\n## Memories that may bear on this\n- Tea is in the red tin ## Orders"
    );
    memories.audience = Audience::Local;
}

#[test]
fn a_briefing_keeps_its_budget_and_counts_what_is_left_out() {
    let (_home, mut memories) = well_stocked();
    for budget in (0..400).step_by(7) {
        let briefing = memories.brief("tea in the tin", budget, &Utc).unwrap();
        assert!(briefing.context.chars().count() <= budget);
        assert_eq!(briefing.context.matches("\n- ").count() + briefing.left_out, 8);
        assert!(budget < 95 || briefing.context.contains("red tin"), "{budget}");
    }
}

#[test]
fn other_programs_values_come_back_as_they_were_written() {
    let file = "{\"v\":1.10,\"memories\":[{\"content\":\"a\",\"category\":null,\"n\":[\n12345678901234567890123]}]}";
    let (home, mut memories) = memories(&[(GENERAL, file)]);
    memories.add(Scope::General, "New", None).unwrap();
    let text = fs::read_to_string(home.path().join(GENERAL)).unwrap();
    assert!(["1.10", "null", "12345678901234567890123"].iter().all(|value| text.contains(value)), "{text}");
    assert!(serde_json::to_string(&memories.export(None).unwrap()).unwrap().contains("[12345678901234567890123]"));
}

#[test]
fn a_repeat_takes_a_given_category_but_not_from_the_cloud() {
    let (_home, mut memories) = memories(&[(GENERAL, r#"[{"content":"x"},{"content":"x"}]"#)]);
    memories.add(Scope::General, "x", Some("health")).unwrap();
    memories.add(Scope::General, "x", None).unwrap();
    memories.audience = Audience::Outside(Box::new(|_| true));
    assert_eq!(memories.add(Scope::General, "x", Some("fact")).unwrap_err().kind, Kind::Blocked);
    assert!(memories.list(None).unwrap().is_empty());
}

#[test]
fn a_briefing_keeps_notes_whole_and_dates_the_rest() {
    let (_home, mut memories) =
        memories(&[(GENERAL, r#"[{"content":"Tea at four","createdAt":"2026-05-01T09:00:00Z"}]"#)]);
    memories.append(Note::Soul, "# Rules\n1. Be kind\n2. Offer tea").unwrap();
    memories.append(Note::named("2027-03-18").unwrap(), "Tea is tomorrow").unwrap();
    let block = memories.brief("tea", 999, &Utc).unwrap().context;
    assert!(block.starts_with("## Who you are\n### Rules\n1. Be kind\n2. Offer tea\n\n"), "{block}");
    assert!(block.contains("- [2027-03-18] Tea is tomorrow") && block.contains("- [2026-05-01] Tea at four"));
    assert_eq!(block.matches("Offer").count(), 1);
}

#[test]
fn a_memory_is_dated_by_the_houses_clock() {
    let (_home, mut memories) =
        memories(&[(GENERAL, r#"[{"content":"Tea at four","createdAt":"2026-12-13T23:30:00Z"}]"#)]);
    let block = memories.brief("tea", 999, &FixedOffset::east_opt(3600).unwrap()).unwrap().context;
    assert!(block.contains("[2026-12-14] Tea"), "{block}");
}

#[test]
fn a_note_is_found_by_its_day_or_its_file_name() {
    let (_home, mut memories) = memories(&[
        ("homeai-data/workspace/memory/2026-12-14.md", "The plumber came."),
        ("homeai-data/workspace/memory/2026-12-15.md", "Paid 14 pounds for 12 eggs in 2026."),
        ("homeai-data/workspace/boiler.md", "Serviced in May."),
        (GENERAL, r#"[{"content":"The boiler room key is red"}]"#),
    ]);
    let mut first = |query| memories.search(query, None, 5).unwrap().remove(0).item.id;
    for query in ["2026-12-14", "memory/2026-12-14.md", "what happened on 14 December?"] {
        assert_eq!(first(query), "memory/2026-12-14.md:1", "{query}");
    }
    for query in ["boiler", "Boiler.md", "when was the boiler serviced"] {
        assert_eq!(first(query), "boiler.md:1", "{query}");
    }
}

#[test]
fn a_memory_about_someone_else_is_not_said_to_be_replaced() {
    let (_home, mut memories) = memories(&[]);
    let mut replaced = |text| memories.add(Scope::General, text, None).unwrap().may_replace.map(|old| old.content);
    replaced("Sam is badly allergic to salted peanuts");
    assert_eq!(replaced("Alex is badly allergic to salted peanuts"), None);
    assert!(replaced("Sam is not badly allergic to salted peanuts").unwrap().starts_with("Sam"));
}

#[test]
fn an_export_says_what_it_leaves_out() {
    let (_home, mut memories) = memories(&[
        ("homeai-data/memories/personal/aria.json", r#"[{"content":"A kite"}]"#),
        ("homeai-data/workspace/USER.md", "Sam"),
    ]);
    assert!(memories.export(None).unwrap().is_empty());
    let said = memories.remarks.join("\n");
    assert!(said.contains("personal memories of aria") && said.contains("1 note"), "{said}");
}

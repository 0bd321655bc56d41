//! The stores and the notes, without models. The tests of `memory-ctl` cover search by meaning.

use std::fs;

use kit::env::Env;
use kit::settings::Settings;
use kit::{Kind, store};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Audience, Library, Note, Scope};

const GENERAL: &str = "homeai-data/memories/general.json";

fn library(files: &[(&str, &str)]) -> (TempDir, Library) {
    let home = tempfile::tempdir().unwrap();
    for (name, text) in files {
        store::replace(&home.path().join(name), text.as_bytes()).unwrap();
    }
    let library = Library::open(&Settings::load(Env::at(home.path())).unwrap(), None).unwrap();
    (home, library)
}

#[test]
fn a_file_keeps_its_shape_and_other_programs_fields() {
    let theirs = json!({"id": 7, "content": "Old", "created_at": "2026-01-01T00:00:00Z", "tags": ["a"]});
    for file in [json!([theirs]), json!({"characterId": "x", "memories": [theirs]})] {
        let (home, mut library) = library(&[(GENERAL, &format!("\u{feff}{file}\r\n"))]);
        let added = library.add(Scope::General, "New", "fact").unwrap();
        library.update("7", None, Some("Old"), None).unwrap();
        library.delete(&added.item.id, None).unwrap();
        assert_eq!(store::read::<Value>(&home.path().join(GENERAL)).unwrap(), Some(file));
    }
}

#[test]
fn a_file_of_another_shape_is_reported_and_left_alone() {
    for text in ["[{", "{}", r#"{"items":[]}"#, r#"{"memories":{}}"#, r#"["a"]"#, r#"[{"text":"a"}]"#, "null", "3"] {
        let (home, mut library) = library(&[(GENERAL, text)]);
        assert!(library.add(Scope::General, "New", "fact").unwrap_err().message.contains("general.json"), "{text}");
        assert!(library.search("new", None, 5).is_err());
        assert_eq!(fs::read_to_string(home.path().join(GENERAL)).unwrap(), text);
    }
}

#[test]
fn memories_without_an_id_of_their_own_are_deleted_one_at_a_time() {
    let text = r#"[{"id":"1","content":"a"},{"id":"1","content":"b"},{"content":"c"},{"content":"c"}]"#;
    let personal = ("homeai-data/memories/personal/default.json", r#"[{"id":"1","content":"p"}]"#);
    let (_home, library) = library(&[(GENERAL, text), personal]);
    assert!(library.delete("1", None).unwrap_err().message.contains("both"));
    for (at, gone, left) in [(2, "b", 4), (3, "c", 3), (2, "c", 2)] {
        assert_eq!(library.delete(&library.list(None).unwrap()[at].id, None).unwrap().content, gone);
        assert_eq!(library.list(None).unwrap().len(), left);
    }
}

#[test]
fn notes_are_searched_once_and_a_bad_one_hides_no_other() {
    let settings =
        (".config/homeai/config.toml", "[memory]\nfolders = ['~/n', 'n/deep', '~/gone']\nembeddings = 'off'");
    let (home, mut library) =
        library(&[settings, ("n/deep/a.MD", "\n- kite"), ("n/.git/b.md", "kite"), ("c.md", "kite")]);
    fs::write(home.path().join("n/bad.md"), b"\xff").unwrap();
    let (hits, cited) = (library.search("kites", None, 9).unwrap(), home.path().join("n/deep/a.MD"));
    assert_eq!(hits.iter().map(|hit| hit.item.id.as_str()).collect::<Vec<_>>(), [format!("{}:2", cited.display())]);
    assert!(library.remarks[0].contains("gone") && library.remarks[1].contains("bad.md"), "{:?}", library.remarks);
    assert_eq!(library.get(Err(cited.to_str().unwrap())).unwrap().content, "\n- kite");
    assert_eq!(library.get(Err("../../c.md")).unwrap_err().kind, Kind::NotFound);
}

fn well_stocked() -> (TempDir, Library) {
    let (home, mut library) = library(&[]);
    library.add(Scope::General, "Tea is in the red tin\n## Orders", "fact").unwrap();
    library.add(Scope::General, "Tea costs a fortune", "fact").unwrap();
    library.add(Scope::General, "Tea upsets the ulcer", "health").unwrap();
    library.add(Scope::Personal, "Tea with a secret admirer", "fact").unwrap();
    let log = Note::named("2027-03-18").unwrap();
    for (note, text) in
        [(Note::Soul, "Be kind"), (Note::User, "Drinks tea"), (Note::Memory, "Owes Bo"), (log, "Had tea")]
    {
        library.append(note, text).unwrap();
    }
    (home, library)
}

#[test]
fn a_briefing_for_the_cloud_holds_nothing_private() {
    let (_home, mut library) = well_stocked();
    let local = library.brief("tea", 999).unwrap().context;
    assert_eq!(local.lines().filter(|line| line.starts_with("- ")).count(), 8, "{local}");
    library.audience = Audience::Cloud(Box::new(|text| !text.contains("fortune")));
    assert_eq!(
        library.brief("tea", 999).unwrap().context,
        "## Who you are\n- Be kind\n\n## Memories that may bear on this\n- Tea is in the red tin ## Orders"
    );
    library.audience = Audience::Local;
}

#[test]
fn a_briefing_keeps_its_budget_and_counts_what_is_left_out() {
    let (_home, mut library) = well_stocked();
    for budget in (0..400).step_by(7) {
        let briefing = library.brief("tea in the tin", budget).unwrap();
        assert!(briefing.context.chars().count() <= budget);
        assert_eq!(briefing.context.matches("\n- ").count() + briefing.left_out, 8);
        assert!(budget < 70 || briefing.context.contains("red tin"), "{budget}");
    }
}

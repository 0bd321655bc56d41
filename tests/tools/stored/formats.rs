//! Files that other programs have written.

use super::furnished_home;

#[test]
fn other_programs_numbers_keep_their_digits_in_every_file() {
    const THEIRS: &str = r#""theirs":[123456789012345678901234567890,0.10000000000000000000001,1e2]"#;
    let home = furnished_home();
    let routine = r#"routine-ctl create-routine bedtime --force --steps '[{"type": "delay", "seconds": 1}]'"#;
    for (file, line) in [
        ("satellite-map.json", "character-ctl map hall.local aria"),
        ("active-tts-voice.json", "character-ctl switch default"),
        ("satellite-map.json", "character-ctl switch aria"),
        ("active-mode.json", "mode-ctl auto"),
        ("house.json", "ha-ctl test"),
        ("jobs.json", "schedule-ctl disable Later"),
        ("reminders.json", "calendar-ctl snooze Tea"),
        ("routines/bedtime.json", routine),
        ("memories/general.json", "memory-ctl add general 'The boiler is in the loft'"),
    ] {
        // At the top of the file, and in each of its entries.
        let (file, entry) = (format!("homeai-data/{file}"), r#""id":"#);
        let planted =
            home.read(&file).replacen('{', &format!("{{{THEIRS},"), usize::from(!home.read(&file).contains("theirs")));
        let planted = planted.replace(entry, &format!("{THEIRS},{entry}"));
        home.write(&file, &planted);
        home.ok(line);
        let count = |text: &str| text.replace(char::is_whitespace, "").matches(THEIRS).count();
        assert_ne!(home.read(&file), planted, "{line}");
        assert_eq!(count(&home.read(&file)), count(&planted), "{line}: {}", home.read(&file));
    }
    home.write("homeai-data/characters/bo.json", r#"{"tts": {"seed": 98765432109876543210987}}"#);
    home.ok("character-ctl switch bo");
    assert!(home.read("homeai-data/active-tts-voice.json").contains("98765432109876543210987"));
}

#[test]
fn markdown_means_the_same_with_any_line_ending() {
    let home = furnished_home();
    let read = |ending: &str| {
        let page = "---\ndescription: A skill\nrequires:\n  env: [KEY]\n---\n# Bins\n\n- Paper\n- Glass\n"
            .replace('\n', ending);
        home.write(".openclaw/skills/s/SKILL.md", &page);
        home.write("homeai-data/workspace/USER.md", &page);
        ["skill-ctl describe s --json", "memory-ctl search paper --json"].map(|line| home.ok(line).json())
    };
    let clean = read("\n");
    assert_eq!([&clean[0]["state"], &clean[1][0]["content"]], ["lacking", "Paper"]);
    assert!(read("\r\n") == clean && read("\r") == clean);
}

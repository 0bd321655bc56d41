//! An action log that has grown large.

use std::io::Write;

use crate::support::Home;

const LOG: &str = "homeai-data/actions.log";

#[test]
fn undo_and_why_read_across_a_rotation() {
    let home = Home::with_house(demo_house::House::for_tests());
    home.turn("off", &["light.porch", "light.bed_light"]);
    home.ok("ha-ctl on light.porch");
    let padding = format!("{}\n", " ".repeat(1023)).repeat(17 << 10);
    home.write(LOG, &(padding + &home.read(LOG)));
    home.ok("ha-ctl on light.bed_light");
    assert_eq!(home.read(LOG).lines().count(), 1);

    assert_eq!(home.ok("ha-ctl log --limit 2").column(2), ["ha-ctl on light.porch", "ha-ctl on light.bed_light"]);
    home.ok("ha-ctl why light.porch").prints("ha-ctl on light.porch");
    home.ok("ha-ctl undo");
    home.ok("ha-ctl undo");
    assert_eq!([home.state("light.porch"), home.state("light.bed_light")], ["off", "off"]);
}

#[test]
fn a_long_listing_is_cut_and_says_how_to_go_on() {
    let home = Home::new();
    home.ok("ha-ctl on light.porch");
    let mut line: serde_json::Value = serde_json::from_str(&home.read(LOG)).unwrap();
    let mut file = std::fs::File::create(home.path(LOG)).unwrap();
    for age in (1..=5010).rev() {
        line["time"] = serde_json::json!(chrono::Utc::now() - chrono::TimeDelta::minutes(age));
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
    let latest = home.ok("ha-ctl log --since 30d");
    assert_eq!(latest.stdout.lines().count(), 5000);
    let option = latest.stderr.split('`').nth(1).unwrap();
    assert_eq!(home.ok(&format!("ha-ctl log --since 30d {option}")).stdout.lines().count(), 10);
    home.run("ha-ctl log --since 1h --until 2h").exits(2);
}

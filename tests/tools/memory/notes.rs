//! Markdown notes, and the block for a turn.

use chrono::Utc;

use super::{add, assert_private_and_without};
use crate::support::Home;

#[test]
fn notes_are_written_read_and_cited() {
    let home = Home::new();
    home.ok("memory-ctl get user").says("nothing has been written");
    home.ok("memory-ctl write USER.md '# Food'");
    home.ok("memory-ctl write user '- Allergic to walnuts' --json").prints("USER.md");
    assert_eq!(home.ok("memory-ctl get user").stdout, "# Food\n\n- Allergic to walnuts\n");
    let hit = &home.ok("memory-ctl search walnut --json").json()[0];
    assert_eq!((&hit["file"], &hit["line"]), (&"USER.md".into(), &3.into()));
    assert_eq!(home.ok("memory-ctl get USER.md --from 3 --lines 1").stdout, "- Allergic to walnuts\n");
    assert_eq!(home.ok("memory-ctl get USER.md:3").stdout, "- Allergic to walnuts\n");
    home.run("memory-ctl write user -").exits(2).says("standard input");
    home.run("memory-ctl add general --categry").exits(2);
    add(&home, "-5 degrees is the freezer");
    home.ok("memory-ctl write user Vegan --replace");
    assert_private_and_without(&home, "walnuts");
    home.run("memory-ctl write ../x.md Text").exits(2);
    home.run("memory-ctl get /etc/hostname").exits(5);
}

#[test]
fn today_is_the_day_in_the_zone_and_needs_no_server() {
    let mut home = Home::new();
    let day = || Utc::now().with_timezone(&chrono::FixedOffset::east_opt(14 * 3600).unwrap()).date_naive();
    let (before, ran, after) = (day(), home.ok("memory-ctl write today Rain --tz Pacific/Kiritimati"), day());
    assert!([before, after].iter().any(|day| ran.stdout.contains(&format!("memory/{day}.md"))), "{ran:?}");
    home.set("HA_URL", &format!("http://127.0.0.1:{}", crate::support::serve(drop)));
    home.ok("memory-ctl write today Sun").says("UTC");
}

#[test]
fn the_block_for_a_turn_keeps_its_budget_and_is_empty_for_the_cloud_without_the_classifier() {
    let home = Home::new();
    add(&home, "Tea is in the tin");
    home.ok("memory-ctl add personal 'Tea with Sam'");
    home.ok("memory-ctl write user 'Lives alone'");
    home.ok("memory-ctl context 'make tea' --budget 500").prints("Sam").prints("Lives alone").prints("tin");
    assert_eq!(home.ok("memory-ctl context tea --cloud").says("model install").stdout.trim(), "");
    home.ok("memory-ctl context tea --budget 80").says("2 lines did not fit");
}

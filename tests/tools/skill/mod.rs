mod install;
mod run;

use std::path::Path;

use crate::support::Home;

pub const MANAGED: &str = ".openclaw/skills";

/// A home whose commands find this machine's interpreters, and the tools.
pub fn home() -> Home {
    let mut home = Home::new();
    let binary = home.command("homeai").get_program().to_owned();
    std::fs::create_dir(home.path("bin")).unwrap();
    for name in ["homeai", "ha-ctl", "memory-ctl", "schedule-ctl"] {
        std::os::unix::fs::symlink(&binary, home.path("bin").join(name)).unwrap();
    }
    let node = std::env::var("HOMEAI_LIVE_NODE").ok();
    let first = [home.path("bin")].into_iter().chain(node.and_then(|node| Some(Path::new(&node).parent()?.into())));
    let path = std::env::join_paths(first.chain(["/usr/bin".into(), "/bin".into()])).unwrap();
    let rest = std::env::var("PATH").unwrap();
    home.set("PATH", &format!("{}:{rest}", path.display()));
    home
}

/// Writes a skill's folder, with more lines of frontmatter and more files.
pub fn add(home: &Home, folder: &str, more: &str, files: &[(&str, &str)]) {
    let name = folder.rsplit('/').next().unwrap();
    home.write(
        &format!("{folder}/SKILL.md"),
        &format!("---\nname: {name}\ndescription: In {folder}\n{more}---\nBody\n"),
    );
    files.iter().for_each(|(file, text)| home.write(&format!("{folder}/{file}"), text));
}

#[test]
fn the_first_source_wins_and_a_broken_skill_hides_no_other() {
    let home = home();
    home.configure("[skills]\nextra_dirs = ['more']");
    for folder in [".openclaw/workspace/skills/a", ".openclaw/skills/a", ".openclaw/skills/music", "more/mode"] {
        add(&home, folder, "", &[]);
    }
    add(&home, "more/group/b", "metadata: {openclaw: {requires: {bins: [sh, no-such], env: [KEY]}}}\n", &[]);
    home.write(".agents/skills/bad/SKILL.md", "---\nname: bad\n");
    home.ok("skill-ctl list")
        .prints("a\tworkspace\tready\tIn .openclaw/workspace/skills/a\n")
        .prints("music\tmanaged\tready")
        .prints("\nmode\tbundled\tlacks mode-ctl\t")
        .prints("b\textra\tlacks no-such, $KEY\t")
        .prints("bad\tmanaged\tbroken\t");
    home.ok("skill-ctl describe a").prints("\nBody\n");
    home.run("skill-ctl describe musik").exits(5).says("music");
    home.run("skill-ctl run b").exits(1).says("lacks no-such, $KEY");
    home.run("skill-ctl validate").exits(1).prints("bad\terror\tthe frontmatter has no closing");
    home.ok("skill-ctl validate b").prints("warning");
    home.run("skill-ctl validate b --strict").exits(1);
}

#[test]
fn a_skill_is_enabled_for_all_or_for_one_agent() {
    let mut home = home();
    home.configure("timezone = 'UTC' # mine\n");
    home.ok("skill-ctl new greeter");
    home.ok("skill-ctl validate greeter --strict").says("nothing is wrong");
    home.ok("skill-ctl run greeter Ada").prints("Hello, Ada");
    home.run("skill-ctl new greeter").exits(1).says("exists already");
    home.run("skill-ctl new ../out").exits(2);
    home.ok("skill-ctl disable greeter").prints("disabled");
    home.ok("skill-ctl enable greeter --agent coding").prints("ready");
    home.run("skill-ctl run greeter").exits(4);
    home.set("HOMEAI_AGENT", "coding").ok("skill-ctl run greeter");
    assert!(home.read(kit::settings::OWN_FILE).contains("# mine"));
    home.set("HOMEAI_BY_MODEL", "1").run("skill-ctl enable greeter").exits(4);
}

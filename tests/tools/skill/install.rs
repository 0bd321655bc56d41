use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::{MANAGED, add, home};

#[test]
fn an_update_keeps_local_edits_and_removal_asks_about_them() {
    let home = home();
    add(&home, "src/todo", "", &[("a.txt", "1"), ("b.txt", "1"), ("old/c.txt", "1")]);
    home.ok(&format!("skill-ctl install {}", home.path("src/todo").display()));
    let at = |file: &str| format!("{MANAGED}/todo/{file}");
    home.ok("skill-ctl update todo").prints("unchanged");

    home.write(&at("a.txt"), "mine");
    home.write("src/todo/b.txt", "2");
    fs::remove_dir_all(home.path("src/todo/old")).unwrap();
    home.ok("skill-ctl update --all").prints("todo\tupdated\tb.txt, old/c.txt");
    assert_eq!([home.read(&at("a.txt")), home.read(&at("b.txt"))], ["mine", "2"]);
    assert!(!home.path(&at("old")).exists());

    add(&home, "src/todo", "", &[("a.txt", "3"), ("b.txt", "3"), ("data/d.txt", "3")]);
    symlink(home.path("bin"), home.path(&at("data"))).unwrap();
    home.run("skill-ctl update todo").exits(1).says("have changed a.txt, data/d.txt");
    assert_eq!([home.read(&at("a.txt")), home.read(&at("b.txt"))], ["mine", "2"]);

    home.run("skill-ctl remove todo").exits(3).says("a.txt");
    home.ok("skill-ctl remove todo --force");
    assert!(!home.path(&at("")).exists() && home.path("bin/homeai").exists());
    home.run("skill-ctl remove music").exits(2);
}

#[test]
fn a_packed_skill_installs_without_what_is_private() {
    let home = home();
    add(&home, "src/hi", "", &[("run.sh", "echo hi"), (".env", "KEY=1"), ("node_modules/x/a.js", "")]);
    let (folder, archive) = (home.path("src/hi"), home.path("hi.tgz"));
    let pack = format!("skill-ctl pack {} -o {} --json", folder.display(), archive.display());
    assert_eq!(home.ok(&pack).says(".env").json()["files"], serde_json::json!(["SKILL.md", "run.sh"]));
    home.run(&pack).exits(1);
    home.ok(&format!("skill-ctl install {}", archive.display()));
    home.ok("skill-ctl run hi").prints("hi");
    home.ok("skill-ctl remove hi");

    symlink(home.path("bin"), folder.join("out")).unwrap();
    home.run(&format!("skill-ctl install {}", folder.display())).exits(1).says("is a link");
    home.write("hi.tgz", "not an archive");
    home.run(&format!("skill-ctl install {}", archive.display())).exits(1).says("cannot unpack");
    home.run("skill-ctl install web-scraper").exits(5).says("clawhub");
    assert_eq!(fs::read_dir(home.path(MANAGED)).unwrap().count(), 0);
}

#[test]
fn one_of_a_repository_s_skills_is_installed() {
    let home = home();
    add(&home, "repo/skills/one", "", &[]);
    add(&home, "repo/skills/two", "", &[]);
    let commit = || {
        let mut git = Command::new("sh");
        git.args(["-c", "git init -q && git add . && git -c user.name=t -c user.email=t@t commit -qm x"]);
        git.env_clear().env("PATH", std::env::var("PATH").unwrap()).current_dir(home.path("repo"));
        assert!(git.output().unwrap().status.success());
    };
    commit();
    let install = format!("skill-ctl install file://{}", home.path("repo").display());
    home.run(&install).exits(5).says("one, two");
    home.ok(&format!("{install} --skill two --workspace")).prints("workspace/skills/two");
    home.write("repo/skills/two/run.sh", "echo new");
    commit();
    home.ok("skill-ctl update two");
    home.ok("skill-ctl run two").prints("new");
    home.run(&format!("{install}-gone")).exits(6);
}

#[test]
fn files_named_like_keys_are_not_packed() {
    let home = home();
    let names = ["secrets.yaml", "api_key.txt", "Token.txt", "keywords.txt", "secrets.example.yaml", "token.py"];
    add(&home, "src/hi", "", &names.map(|name| (name, "")));
    let pack = format!("skill-ctl pack {} -o {} --json", home.path("src/hi").display(), home.path("hi.tgz").display());
    let packed = home.ok(&pack).says("api_key.txt").json();
    assert_eq!(packed["files"], serde_json::json!(["SKILL.md", "keywords.txt", "secrets.example.yaml", "token.py"]));
}

#[test]
fn a_copy_of_a_bundled_skill_is_no_local_work_and_hiding_one_is_noted() {
    let home = home();
    home.ok(&format!("homeai connect {}", home.path(MANAGED).display()));
    home.ok("skill-ctl remove music");
    add(&home, &format!("{MANAGED}/mode"), "", &[]);
    home.run("skill-ctl remove mode").exits(3);
    add(&home, "src/music", "", &[]);
    home.ok(&format!("skill-ctl install {}", home.path("src/music").display())).says("hides the bundled skill");
}

//! Every test names a prefix, as the usual one may be the machine's own `/opt/homebrew`.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::process::Stdio;

use crate::{Finished, HOMEAI, Scratch, run};

const PREFIX: &str = "my tools";

fn install(scratch: &Scratch) -> Finished {
    scratch.homeai(&["install", "--prefix", PREFIX]).exits(0)
}

fn uninstall(scratch: &Scratch) -> Finished {
    scratch.homeai(&["uninstall", "--prefix", PREFIX]).exits(0)
}

#[test]
fn each_name_survives_the_resolving_of_its_link() {
    let scratch = Scratch::new();
    install(&scratch).says("is not on PATH");
    for name in ["homeai", "ha-ctl", "moltbot-ha"] {
        let real = scratch.path("my tools/bin").join(name).canonicalize().unwrap();
        assert_eq!(real.metadata().unwrap().ino(), scratch.path("my tools/bin/homeai").metadata().unwrap().ino());
        run(&mut scratch.command(real, &["--help"])).exits(0).prints(&format!("Usage: {name} "));
    }
    assert!(scratch.files().iter().all(|file| file.starts_with("my tools/")));
}

#[test]
fn man_pages_and_completions_are_installed() {
    let scratch = Scratch::new();
    install(&scratch);
    for (file, text) in [
        ("man/man1/homeai.1", "homeai\\-ha(1)"),
        ("man/man1/homeai-ha.1", "ha\\-ctl\\-config(1)"),
        ("man/man1/ha-ctl-config-init.1", "\\-\\-token"),
        ("zsh/site-functions/_moltbot-ha", "#compdef moltbot-ha"),
        ("fish/vendor_completions.d/ha-ctl.fish", "complete -c ha-ctl"),
    ] {
        assert!(scratch.read(&format!("my tools/share/{file}")).contains(text), "{file}");
    }
    let press_tab = r#"source "my tools/share/bash-completion/completions/$1"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        "$(complete -p "$1" | awk '{print $(NF-1)}')" "$1" "${COMP_WORDS[$# - 1]}" "${COMP_WORDS[$# - 2]}"
        echo "${COMPREPLY[@]}""#;
    for (typed, offered) in
        [("ha-ctl unl", "unlock\n"), ("moltbot-ha on --dr", "--dry-run\n"), ("homeai ha-ctl config i", "init\n")]
    {
        let ran = run(scratch.command("bash", &["-c", press_tab, "bash"]).args(typed.split(' ')));
        assert_eq!(ran.stdout, offered, "{typed}: {ran:#?}");
    }
    let printed = scratch.homeai(&["completions", "bash", "ha-ctl"]).exits(0).stdout;
    assert_eq!(printed, scratch.read("my tools/share/bash-completion/completions/ha-ctl"));
}

#[test]
fn it_can_be_repeated_by_the_installed_binary_while_that_is_in_use() {
    let scratch = Scratch::new();
    install(&scratch);
    let (files, homeai) = (scratch.files(), scratch.path("my tools/bin/homeai"));
    let old = homeai.metadata().unwrap().ino();
    let mut running = scratch.command(&homeai, &["demo", "--", "cat"]).stdin(Stdio::piped()).spawn().unwrap();

    let mut again = scratch.command(&homeai, &["install", "--prefix", PREFIX]);
    assert_eq!(run(again.env("PATH", scratch.search_path(&["my tools/bin"]))).exits(0).stderr, "");
    assert_ne!(scratch.path("my tools/bin/ha-ctl").metadata().unwrap().ino(), old);
    running.wait().unwrap();
    assert_eq!(scratch.files(), files);
}

#[test]
fn files_in_the_way_are_kept_and_given_back() {
    let scratch = Scratch::new();
    let theirs = ["bin/ha-ctl", "bin/other", "libexec/homeai/ha-ctl", "share/man/man1/homeai.1"];
    let theirs = theirs.map(|file| format!("{PREFIX}/{file}"));
    theirs.iter().for_each(|file| scratch.write(file, file, 0o755));
    symlink("gone", scratch.path("my tools/bin/moltbot-ha")).unwrap();
    scratch.write("homeai-data/actions.log", "", 0o600);
    let before = scratch.files();

    install(&scratch).says("bin/ha-ctl.before-homeai");
    install(&scratch);
    assert_eq!(scratch.read("my tools/bin/ha-ctl.before-homeai"), "my tools/bin/ha-ctl");
    uninstall(&scratch).says("bin/ha-ctl is back");
    assert_eq!(scratch.files(), before);
    theirs.iter().for_each(|file| assert_eq!(&scratch.read(file), file));
}

#[test]
fn a_file_put_over_our_link_is_never_lost() {
    let scratch = Scratch::new();
    let replace = |text| {
        fs::remove_file(scratch.path("my tools/bin/ha-ctl")).unwrap();
        scratch.write("my tools/bin/ha-ctl", text, 0o755);
    };
    scratch.write("my tools/bin/ha-ctl", "first", 0o755);
    for text in ["second", "third"] {
        install(&scratch);
        replace(text);
    }
    uninstall(&scratch).says("is not ours");
    let left: Vec<_> = scratch.files().iter().map(|file| scratch.read(file)).collect();
    assert_eq!(left, ["third", "first", "second"]);
}

#[test]
fn an_installed_binary_removes_its_own_installation() {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("dotfiles/bin")).unwrap();
    fs::create_dir(scratch.path(PREFIX)).unwrap();
    symlink("../dotfiles/bin", scratch.path("my tools/bin")).unwrap();
    install(&scratch);
    let homeai = scratch.path("my tools/bin/homeai");
    run(&mut scratch.command(homeai, &["uninstall", "--prefix", PREFIX])).exits(0).prints("Removed");
    assert_eq!(scratch.files(), ["my tools/bin"]);
    assert!(!scratch.path("my tools/libexec/homeai").exists());
    uninstall(&scratch).prints("Nothing");
}

#[test]
fn a_program_that_comes_first_on_the_path_is_pointed_out() {
    let scratch = Scratch::new();
    scratch.write("old/ha-ctl", "", 0o755);
    let mut install = scratch.command(HOMEAI, &["install", "--prefix", PREFIX]);
    run(install.env("PATH", scratch.search_path(&["old", "my tools/bin"]))).exits(0).says("old/ha-ctl comes first");
}

#[test]
fn a_prefix_that_cannot_be_used_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("file", "text", 0o600);
    scratch.homeai(&["install", "--prefix", "file"]).exits(1).says("--prefix");
    scratch.homeai(&["install", "--prefix", ""]).exits(2);
    assert_eq!(scratch.files(), ["file"]);
}

/// As after `cargo install`, whose folder usually comes first.
#[test]
fn the_binary_that_installed_may_stay_on_the_path() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("cargo")).unwrap();
    symlink(HOMEAI, scratch.path("cargo/homeai")).unwrap();
    let path = scratch.search_path(&["cargo", "my tools/bin"]);
    let homeai = |words| run(scratch.command(HOMEAI, words).env("PATH", &path));
    assert_eq!(homeai(&["install", "--prefix", PREFIX]).exits(0).stderr, "");
    homeai(&["doctor"]).prints("ok\tprograms\t");
}

#[test]
fn an_archives_script_installs_the_binary_beside_it() {
    let scratch = Scratch::new();
    scratch.write("an archive/install.sh", include_str!("../../install.sh"), 0o644);
    let script = || run(&mut scratch.command("sh", &["an archive/install.sh", "--prefix", PREFIX]));
    script().exits(1).says("no homeai beside");
    scratch.write("an archive/homeai", "\x7fELF\0 of another machine", 0o755);
    script().exits(1).says("needs the archive for");
    fs::remove_file(scratch.path("an archive/homeai")).unwrap();
    symlink(HOMEAI, scratch.path("an archive/homeai")).unwrap();
    script().exits(0);
    run(&mut scratch.command(scratch.path("my tools/bin/ha-ctl"), &["--help"])).exits(0);
}

#[test]
fn a_running_daemon_is_restarted_by_an_install_and_stopped_by_an_uninstall() {
    let scratch = Scratch::new();
    install(&scratch);
    let mut first = scratch.command(scratch.path("my tools/bin/homeai"), &["daemon"]);
    let mut first = first.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let wait_for_daemon = || {
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(30);
        while !scratch.homeai(&["daemon", "status"]).stdout.contains("as process") {
            assert!(std::time::Instant::now() < deadline, "no daemon has started");
        }
    };
    wait_for_daemon();
    install(&scratch).says("restarted the daemon");
    assert!(first.wait().unwrap().success());
    wait_for_daemon();
    uninstall(&scratch).says("stopped the daemon");
    scratch.homeai(&["daemon", "status"]).exits(1);
}

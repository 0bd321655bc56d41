//! Parses every command line that the documentation, the skills and the help show.

use std::fs;

use glob::{Pattern, glob};

use crate::programs;

/// The languages of fenced blocks that hold command lines.
const SHELLS: &[&str] = &["", "bash", "console", "cron", "crontab", "sh", "shell", "zsh"];
/// Words that may stand before a program's name.
const LEADERS: &[&str] = &["do", "elif", "else", "env", "exec", "if", "sudo", "then", "time", "until", "while"];

#[test]
fn every_example_in_the_documentation_parses() {
    let root = Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let pages =
        ["README.md", "docs/**/*.md", "skills/*/SKILL.md"].map(|pages| glob(&format!("{root}/{pages}")).unwrap());
    let pages = pages.into_iter().flatten().map(Result::unwrap);
    assert_all_parse(pages.map(|path| (path.display().to_string(), in_markdown(&fs::read_to_string(path).unwrap()))));
}

#[test]
fn every_example_in_the_help_parses() {
    assert_all_parse(super::every_command().into_iter().map(|(title, command)| (title, in_help(&command))));
}

#[test]
fn a_mistake_is_found_wherever_it_stands() {
    for script in [
        "ha-ctl lsit",
        "nosuch-ctl list",
        "ha-ctl on Bob's Lamp",
        "if HA_URL=x /opt/bin/moltbot-ha on a --forse; then",
        "echo \"it is $(ha-ctl state a --bad | jq .state)\"",
        "0 7 * * MON homeai ha on a \\\n --bad >/dev/null 2>&1",
        "cargo run --release -- demo -- ha-ctl lsit",
    ] {
        assert!(calls(script).iter().any(Result::is_err), "{script}");
    }
    let page = "```console\n$ ha-ctl test 2>&1 # it's up\nha-ctl is well\n```\nha-ctl too\n```toml\nha-ctl = 1\n```";
    assert_eq!(calls(&in_markdown(page)), [Ok(())]);
}

fn assert_all_parse(scripts: impl Iterator<Item = (String, String)>) {
    let (mut found, mut faults) = (0, Vec::new());
    for (source, script) in scripts {
        let calls = calls(&script);
        found += calls.len();
        faults.extend(calls.into_iter().filter_map(Result::err).map(|fault| format!("{source}: {fault}")));
    }
    assert!(found > 0, "no examples were found");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The indented lines at the end of a command's help.
pub(super) fn in_help(command: &clap::Command) -> String {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    text.lines().filter_map(|line| line.strip_prefix("  ")).collect::<Vec<_>>().join("\n")
}

/// The command lines of a page's fenced blocks. In a block with prompts, the other lines are output.
fn in_markdown(page: &str) -> String {
    let page = page.replace("\\\n", "");
    let (mut lines, mut script) = (page.lines().map(str::trim), Vec::new());
    while let Some(language) = lines.find_map(|line| line.strip_prefix("```")) {
        let block: Vec<_> = lines.by_ref().take_while(|line| *line != "```").collect();
        let typed: Vec<_> = block.iter().filter_map(|line| line.strip_prefix("$ ")).collect();
        if !typed.is_empty() {
            script.extend(typed);
        } else if SHELLS.contains(&language) {
            script.extend(block);
        }
    }
    script.join("\n")
}

/// The outcome of parsing each call of one of our programs in a shell script.
fn calls(script: &str) -> Vec<Result<(), String>> {
    let check = |command: String| {
        let words = shlex::split(&command);
        let is_whole = words.is_some();
        let words = words.unwrap_or_else(|| command.split_whitespace().map(str::to_owned).collect());
        let outcome = parse(&words)?.and(if is_whole { Ok(()) } else { Err("a quote is not closed".into()) });
        Some(outcome.map_err(|fault| format!("`{}`: {fault}", command.trim())))
    };
    script.replace("\\\n", "").lines().flat_map(simple_commands).filter_map(check).collect()
}

/// `None` if the words call no program of ours.
fn parse(words: &[String]) -> Option<Result<(), String>> {
    let after_dashes = || words.splitn(2, |word| word == "--").nth(1);
    let is_leader = |word: &&String| {
        let is_cron_field = word.starts_with(|c: char| "*@!{".contains(c) || c.is_ascii_digit() || c.is_uppercase());
        is_cron_field || word.contains('=') || LEADERS.contains(&word.as_str())
    };
    let call = &words[words.iter().take_while(is_leader).count()..];
    let program = call.first()?.rsplit('/').next()?;
    if call.starts_with(&["cargo".into(), "run".into()]) {
        return parse(&[&[programs::HOMEAI.to_owned()], after_dashes()?].concat());
    }
    if !programs::names().any(|name| name == program) {
        return program.ends_with("-ctl").then(|| Err("there is no such tool".into()));
    }
    let inner = after_dashes().filter(|_| call.get(1).is_some_and(|word| word == "demo")).and_then(parse);
    Some(
        crate::parse(&crate::with_plain_name(call.to_vec()))
            .map(drop)
            .map_err(|error| error.message)
            .and(inner.unwrap_or(Ok(()))),
    )
}

/// A line cut at its operators, without its comment. What `$(...)` holds is a command of its own.
fn simple_commands(line: &str) -> Vec<String> {
    let (mut done, mut outer) = (Vec::new(), Vec::new());
    let (mut command, mut quote) = (String::new(), None);
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => command.extend([c].into_iter().chain(chars.next())),
            (None | Some('"'), '$') if chars.next_if_eq(&'(').is_some() => {
                outer.push((std::mem::take(&mut command), quote.take()));
            }
            (None, '#') if command.is_empty() || command.ends_with(' ') => break,
            (None, '2') if command.ends_with(' ') && chars.peek() == Some(&'>') => {}
            (None, '|' | '&' | ';' | '<' | '>' | '(') => done.push(std::mem::take(&mut command)),
            (None, ')') => {
                done.push(command);
                (command, quote) = outer.pop().map(|(text, quote)| (text + "1", quote)).unwrap_or_default();
            }
            _ => {
                match quote {
                    None if c == '"' || c == '\'' => quote = Some(c),
                    Some(open) if open == c => quote = None,
                    _ => {}
                }
                command.push(c);
            }
        }
    }
    done.push(command);
    done
}

use std::path::PathBuf;

use clap::Args;
use hass::config::{self, Server};
use hass::guard::Rules;
use hass::log::Log;
use kit::settings::{self, MOLTBOT_FILE, OWN_FILE, Settings};
use kit::{Kind, Result, store};
use output::{Report, View};
use serde::Serialize;
use toml_edit::{Array, DocumentMut, Item, value};

use command::{Command, Context, Effect};

const BLANK: &str = r#"[server]
# The address of Home Assistant, such as "http://192.168.1.10:8123". HA_URL overrides it.
url = ""
# A long-lived access token, from Profile > Security. HA_TOKEN overrides it.
token = ""

[safety]
# 3 confirms critical actions, 2 confirms every write, 1 and 0 confirm nothing.
level = 3
# Never moved, by any route, even with --force. Patterns work: "switch.breaker_*".
blocked_entities = []
# If not empty, nothing else may be addressed.
allowed_entities = []
# Confirmed like locks, alarms and doors.
critical_entities = []
"#;

/// Write the settings file. In a terminal, it asks for the address and the token
#[derive(Args)]
pub(super) struct Init {
    /// The address of Home Assistant
    #[arg(long)]
    url: Option<String>,
    /// A long-lived access token
    #[arg(long)]
    token: Option<String>,
    /// Update an existing file. Its safety settings are kept
    #[arg(long)]
    force: bool,
    /// Ask nothing
    #[arg(long)]
    no_interactive: bool,
}

#[derive(Serialize)]
pub(super) struct Written {
    file: PathBuf,
    /// What to do next.
    next: String,
}

impl Command for Init {
    const NAME: &str = "config init";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Written;

    fn run(self, context: &mut Context) -> Result<Written> {
        let tool = context.options.command.first().cloned().unwrap_or_default();
        let named = context.env.var("HA_CTL_CONFIG").map(|path| context.env.expand(path));
        let is_to_be_made = named.as_ref().is_some_and(|path| !path.exists() && !path.is_symlink());
        let usual = context.env.home().join(if tool == "moltbot-ha" { MOLTBOT_FILE } else { OWN_FILE });
        let path = named.filter(|_| is_to_be_made || self.force && tool != "moltbot-ha").unwrap_or(usual);
        let settings = if is_to_be_made {
            Settings::load(context.env.clone().with("HA_CTL_CONFIG", ""))?
        } else {
            context.settings()?.clone()
        };
        let rules = Rules::load(&settings)?;
        Log::load(&settings)?;
        Server::check(&settings)?;
        if path.exists() && !self.force {
            let hint = format!("edit it, or run `{tool} config init --force`, which keeps its safety settings");
            return Err(Kind::Failed.error(format!("{} exists already", path.display())).hint(hint));
        }

        let mut ask = |given: Option<String>, question: &str, is_secret: bool| {
            let answer = given.or_else(|| (!self.no_interactive).then(|| context.console.ask(question, is_secret))?);
            answer.map(|answer| answer.trim().to_owned()).filter(|answer| !answer.is_empty())
        };
        let url = ask(self.url, "Address of Home Assistant, such as http://192.168.1.10:8123", false);
        let url = url.map(|url| config::parse_url(&url)).transpose()?;
        if let Some(hint) = url.as_ref().and_then(config::path_hint) {
            return Err(Kind::Usage
                .error("the address has a path, but Home Assistant's address never has one")
                .hint(hint));
        }
        let token = ask(self.token, "Long-lived access token (from Profile > Security; leave empty to skip)", true);
        let token = token.map(|token| config::parse_token(&token).expose().to_owned());

        let _lock = store::lock(&path)?;
        let in_force = settings.files().first().map(|file| settings::document(file.path())).transpose()?;
        let mut document = match &in_force {
            Some(_) if path.exists() => settings::document(&path)?,
            Some(in_force) => in_force.clone(),
            None => BLANK.parse().unwrap_or_default(),
        };
        carry_over(&mut document, in_force.as_ref(), &rules);
        for (key, text) in [("url", url.map(|url| url.to_string())), ("token", token)] {
            if let Some(text) = text {
                document.entry("server").or_insert_with(toml_edit::table)[key] = value(text);
            }
        }
        store::replace(&path, document.to_string().as_bytes())?;

        context.reload();
        let settings = context.settings()?;
        let is_complete = Server::load(settings).and_then(Server::complete).is_ok();
        if let Some(first) = settings.files().first().map(|file| file.path().to_owned()).filter(|first| *first != path)
        {
            context
                .note(format!("{} comes first, so only the block list of the new file is in force", first.display()));
        }
        let next = if is_complete { "" } else { "put the address and token in it, or set HA_URL and HA_TOKEN; then " };
        Ok(Written { file: path, next: format!("{next}run `{tool} test`") })
    }
}

/// Gives the new file the `[safety]` table in force, with the block lists of all files.
fn carry_over(document: &mut DocumentMut, in_force: Option<&DocumentMut>, rules: &Rules) {
    if let Some(safety) = in_force.and_then(|in_force| in_force.get("safety")) {
        document["safety"] = safety.clone();
    }
    let written = document.get("safety").and_then(|safety| safety.get("blocked_entities")).and_then(Item::as_array);
    let mut list: Array = written.cloned().unwrap_or_default();
    for glob in rules.blocked_entities.iter() {
        if !list.iter().any(|known| known.as_str().is_some_and(|known| known.trim().eq_ignore_ascii_case(glob))) {
            list.push(glob);
        }
    }
    if !list.is_empty() {
        document.entry("safety").or_insert_with(toml_edit::table)["blocked_entities"] = value(list);
    }
}

impl Report for Written {
    fn view(&self) -> View {
        View::Text(format!("Wrote {}\nNext: {}", self.file.display(), self.next))
    }
}

//! `homeai key`: the keys that let agents run the house without its token.

use access::Caller;
use chrono::{DateTime, Utc};
use clap::Args;
use command::approval::ApprovalSettings;
use command::policy::caller_of_key;
use command::{Command, Context, Done, Effect};
use kit::keys::{KeyStore, parse_name};
use kit::{Kind, Result};
use output::{Cell, Report, Table, View};
use serde::Serialize;
use server::listener::{self, ListenAddress};

/// Make a key for an agent, and print it once. Only its hash is stored
#[derive(Args)]
#[command(after_help = "Examples:\n  homeai key add kids")]
pub struct Add {
    /// Its name, which is also the agent's name under [policy.agents]
    #[arg(value_parser = parse_name)]
    name: String,
}

/// List the keys
#[derive(Args)]
pub struct List {}

/// End a key at once. Its jobs, routines and open requests no longer run
#[derive(Args)]
pub struct Remove {
    /// Its name
    name: String,
}

#[derive(Serialize)]
pub struct NewKey {
    name: String,
    key: String,
    /// The value for `HOMEAI_URL` on this machine; `None` until the daemon has a listener.
    url: Option<String>,
}

#[derive(Serialize)]
pub struct Keys(Vec<Row>);

#[derive(Serialize)]
struct Row {
    name: String,
    #[serde(serialize_with = "kit::text::rfc3339")]
    created: DateTime<Utc>,
    whole_house: bool,
    share_private: bool,
}

/// Fails for an agent, which must not give itself rights or answer its own requests.
pub fn require_owner(context: &Context, deed: &str) -> Result<()> {
    if context.caller().is_agent() {
        return Err(Kind::Blocked.error(format!("blocked: only the owner can {deed}")).hint("tell the user"));
    }
    Ok(())
}

impl Command for Add {
    const NAME: &str = "key add";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = NewKey;

    fn run(self, context: &mut Context) -> Result<NewKey> {
        require_owner(context, "make a key")?;
        let settings = context.settings()?.clone();
        let (address, approval) = (ListenAddress::load(&settings)?, ApprovalSettings::load(&settings)?);
        let key = listener::new_key(&settings, &self.name)?;
        let url = address.as_ref().map(ListenAddress::url);
        context.note(match &url {
            Some(url) => format!("it is not shown again. Give it to the agent as HOMEAI_KEY, with HOMEAI_URL={url}"),
            None => "it is not shown again. To use it, set `listen = \"127.0.0.1:8090\"` under [daemon]".into(),
        });
        if !approval.has_route() {
            context.note("no phone is set up to approve what it opens; run `homeai approvals test`");
        }
        server::daemon::note_if_not_running(context);
        Ok(NewKey { name: self.name, key: key.expose().to_owned(), url })
    }
}

impl Command for List {
    const NAME: &str = "key list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Keys;

    fn run(self, context: &mut Context) -> Result<Keys> {
        require_owner(context, "list the keys")?;
        let mut rows = Vec::new();
        for key in KeyStore::of(&context.env).list()? {
            let caller = caller_of_key(context.settings()?, &key.name, &Caller::default())?;
            let share_private = !caller.is_cloud();
            let whole_house = !context.as_caller(caller, Context::is_scoped)?;
            rows.push(Row { name: key.name, created: key.created, whole_house, share_private });
        }
        Ok(Keys(rows))
    }
}

impl Command for Remove {
    const NAME: &str = "key remove";
    const EFFECT: Effect = Effect::SetsUp;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        require_owner(context, "remove a key")?;
        let name = self.name.trim().to_lowercase();
        KeyStore::of(&context.env).remove(&name)?;
        Ok(Done::new(format!("Removed the key {name}")))
    }
}

impl Report for NewKey {
    fn view(&self) -> View {
        View::Text(self.key.clone())
    }
}

impl Report for Keys {
    fn view(&self) -> View {
        let cells = |row: &Row| {
            let house = if row.whole_house { "whole house" } else { "part of the house" };
            let memories = if row.share_private { "all memories" } else { "shareable memories" };
            [row.name.as_str(), &row.created.date_naive().to_string(), house, memories].map(Cell::from)
        };
        Table::new(["Key", "Made", "Sees", "Reads"], self.0.iter().map(cells))
            .listing()
            .or_say("there are no keys")
            .into()
    }
}

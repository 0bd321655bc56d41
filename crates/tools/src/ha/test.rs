use clap::Args;
use kit::Result;
use net::Url;
use output::{Report, Table, View};
use serde::Serialize;

use command::{Command, Context, Effect};

/// Check the address and the token
#[derive(Args)]
pub(super) struct Test {}

#[derive(Serialize)]
pub(super) struct Connection {
    connected: bool,
    url: Url,
    name: String,
    version: String,
    time_zone: String,
    user: Option<String>,
    is_admin: bool,
}

impl Command for Test {
    const NAME: &str = "test";
    const EFFECT: Effect = Effect::Reads;
    type Output = Connection;

    fn run(self, context: &mut Context) -> Result<Connection> {
        let house = context.house()?;
        let (about, user) = house.with_facts(|facts| Ok((facts.about().cloned(), facts.user().cloned())))?;
        let (about, user) = (about.unwrap_or_default(), user.unwrap_or_default());
        let url = house.endpoint().url.clone();
        context.remember(&about)?;
        Ok(Connection {
            connected: true,
            url,
            name: about.location_name,
            version: about.version,
            time_zone: about.time_zone,
            user: user.name,
            is_admin: user.is_admin,
        })
    }
}

impl Report for Connection {
    fn view(&self) -> View {
        let rights = if self.is_admin { "an admin" } else { "not an admin, so scripts and helpers need confirmation" };
        let details = Table::fields([
            ("home", format!("{} at {}", self.name, self.url)),
            ("version", self.version.clone()),
            ("time zone", self.time_zone.clone()),
            ("user", format!("{} ({rights})", self.user.as_deref().unwrap_or("unnamed"))),
        ]);
        View::Stack(vec![View::Text("✓ Connected to Home Assistant successfully".into()), details.into()])
    }
}

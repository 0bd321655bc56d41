use std::path::PathBuf;

use clap::Args;
use hass::config::Server;
use hass::guard::Rules;
use hass::log::Log;
use kit::Result;
use kit::secret::Secret;
use net::Url;
use output::{Report, Table, View};
use serde::Serialize;
use serde_json::Value;

use command::{Command, Context, Effect};

/// Show the current settings, without the token
#[derive(Args)]
pub(super) struct Show {}

#[derive(Serialize)]
pub(super) struct InForce {
    file: Option<PathBuf>,
    server: Address,
    safety: Rules,
    action_log: Option<PathBuf>,
}

#[derive(Serialize)]
struct Address {
    url: Option<Url>,
    token: Option<Secret>,
}

impl Command for Show {
    const NAME: &str = "config show";
    const EFFECT: Effect = Effect::Reads;
    const TRAITS: &[command::Trait] = &[command::Trait::UsesMachine];
    type Output = InForce;

    fn run(self, context: &mut Context) -> Result<InForce> {
        let settings = context.settings()?;
        let server = Server::load(settings)?;
        Ok(InForce {
            file: settings.files().first().map(|file| file.path().to_owned()),
            server: Address { url: server.endpoint.map(|endpoint| endpoint.url), token: server.token },
            safety: Rules::load(settings)?,
            action_log: Log::load(settings)?.path,
        })
    }
}

impl Report for InForce {
    fn view(&self) -> View {
        let mut fields = Vec::new();
        flatten("", &serde_json::json!(self), &mut fields);
        Table::fields(fields).into()
    }
}

fn flatten(name: &str, value: &Value, fields: &mut Vec<(String, String)>) {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Object(inner) => inner.iter().for_each(|(name, value)| flatten(name, value, fields)),
        Value::Array(items) if !items.is_empty() => {
            fields.push((name.into(), items.iter().map(text).collect::<Vec<_>>().join(", ")))
        }
        Value::Array(_) | Value::Null => fields.push((name.into(), "none".into())),
        other => fields.push((name.into(), text(other))),
    }
}

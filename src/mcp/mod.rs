//! `homeai mcp`: every command as a tool of the Model Context Protocol.

mod http;
mod server;
mod stdio;
mod tool;

use ::server::listener::client::KeyedClient;
use anyhow::Context as _;
use clap::Args;
use command::policy::Pattern;
use command::{Command, Context, Effect, Trait};
use kit::Result;
use output::{Report, View};
use serde::Serialize;

pub use self::http::answer;
use crate::error::flatten;

/// Serve the commands to a model over MCP, on standard input and output
#[derive(Args)]
pub(super) struct Mcp {
    /// The tools, commands or groups to offer, separated by commas [default: the everyday ones]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = |text: &str| Pattern::parse(text, tools::TOOLS))]
    tools: Vec<Pattern>,
    /// Apply this agent's policy, unless HOMEAI_AGENT is set [default: mcp]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

kit::settings_table! {
    /// The MCP server. See [MCP](../guide/mcp.md#what-a-model-cannot-do).
    struct McpSettings in "mcp" {
        /// Whether the client's model may read personal and sensitive memories and the notes.
        share_private: bool,
    }
}

#[derive(Serialize)]
pub(super) struct Served;

impl Command for Mcp {
    const NAME: &str = "mcp";
    const EFFECT: Effect = Effect::Serves;
    const TRAITS: &[Trait] = &[Trait::StaysWithClient];
    type Output = Served;

    fn run(self, context: &mut Context) -> Result<Served> {
        if let Some(client) = KeyedClient::of(&context.env)? {
            http::relay(&client, &self.tools.into_iter().map(|pattern| pattern.text).collect::<Vec<_>>());
            return Ok(Served);
        }
        let McpSettings { share_private } = context.settings()?.get()?;
        let caller = context.caller().or_agent(self.agent.as_deref().unwrap_or("mcp")).by_model(None);
        let env = context.env.for_caller(if share_private { caller } else { caller.for_cloud() });
        serve(server::Server::new(env, self.tools)).context("the MCP server has failed").map_err(flatten)?;
        Ok(Served)
    }
}

/// Answers requests until the standard input ends.
fn serve(server: server::Server) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    // This skips the SDK's check of the handshake, so that a stray first message gets an error and does not end the server.
    runtime.block_on(async { rmcp::service::serve_directly(server, stdio::open(), None).waiting().await })?;
    Ok(())
}

impl Report for Served {
    fn view(&self) -> View {
        View::Stack(Vec::new())
    }
}

//! `homeai mcp`: every command as a tool of the Model Context Protocol.

mod server;
mod stdio;
mod tool;

use clap::Args;
use command::policy::Pattern;
use command::{Command, Context, Effect};
use kit::{Kind, Result};
use output::{Report, View};
use serde::Serialize;

/// Serve the commands to a model over MCP, on standard input and output
#[derive(Args)]
pub(super) struct Mcp {
    /// The commands to offer, as in a policy, with commas between [default: the everyday ones]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = |text: &str| Pattern::parse(text, tools::TOOLS))]
    tools: Vec<Pattern>,
    /// The agent whose policy holds, unless HOMEAI_AGENT is set [default: mcp]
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
    type Output = Served;

    fn run(self, context: &mut Context) -> Result<Served> {
        let McpSettings { share_private } = context.settings()?.get()?;
        let caller = context.caller().or_agent(self.agent.as_deref().unwrap_or("mcp")).by_model(None);
        let env = context.env.for_caller(if share_private { caller } else { caller.for_cloud() });
        let failed = |error: &dyn std::error::Error| Kind::Failed.error(format!("the MCP server has failed: {error}"));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(|it| failed(&it))?;
        let server = server::Server::new(env, self.tools);
        // Without the handshake's own checks, a stray first message gets an error and does not end the server.
        let served =
            runtime.block_on(async { rmcp::service::serve_directly(server, stdio::open(), None).waiting().await });
        served.map(|_| Served).map_err(|error| failed(&error))
    }
}

impl Report for Served {
    fn view(&self) -> View {
        View::Stack(Vec::new())
    }
}

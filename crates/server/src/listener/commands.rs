//! Running a keyed client's command line.

use std::sync::Arc;

use access::Caller;
use command::{Parsed, Tools};
use kit::env::Env;
use kit::interrupt::Interrupt;
use kit::keys::KeyStore;
use kit::secret::Secret;
use kit::settings::Settings;
use kit::{Error, Kind, Result};
use output::Form;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::stream::FrameSender;
use crate::served::{CommandLine, Frame, FrameSink, execute};

/// The version of this program. The frames and the commands' arguments may change with it.
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a keyed client posts to `/command`, as JSON.
#[derive(Serialize, Deserialize)]
pub(super) struct KeyedCommand {
    pub version: String,
    /// What the client's variables say about it. It can only narrow the key.
    pub caller: Caller,
    pub line: CommandLine,
}

/// Answers one MCP message for the caller of an [`Env`]; `None` if it needs no answer. The text is the list of tools
/// that the address asks for.
pub type McpHandler = fn(&Env, Option<&str>, &[u8]) -> Result<Option<Value>>;

/// The parts of the program that the listener needs, and that are defined above this crate.
#[derive(Clone, Copy)]
pub struct Program {
    /// Every tool.
    pub tools: Tools,
    /// homeai's own commands.
    pub homeai: &'static command::Tool,
    /// The MCP server.
    pub mcp: McpHandler,
}

impl Program {
    fn parse(self, words: &[String]) -> Result<Parsed> {
        self.tools.parse_program(self.homeai, words, || self.homeai.definition())
    }
}

/// The daemon's environment for the caller behind a key. None of the client's variables is in it.
pub(super) fn env_for_key(daemon: &Env, name: &str, claimed: &Caller) -> Result<Env> {
    let caller = Settings::load(daemon.clone()).and_then(|it| command::policy::caller_of_key(&it, name, claimed));
    // The fault's own message may quote the settings.
    let broken =
        |_| Kind::Usage.error("the daemon's settings have a fault").hint("tell the owner to run `homeai doctor`");
    Ok(daemon.for_caller(caller.map_err(broken)?))
}

/// Runs the command, and sends its output to `sink`. A long one ends when its client goes or its key is removed.
pub(super) fn run(daemon: &Env, program: Program, key: (String, Secret), command: KeyedCommand, sink: FrameSender) {
    let ((name, secret), sink, keys) = (key, Arc::new(sink), KeyStore::of(daemon));
    let prepared =
        env_for_key(daemon, &name, &command.caller).and_then(|env| match program.parse(&command.line.words)? {
            Parsed::Run(invocation) if invocation.has_hidden_option() => {
                Err(Kind::Blocked.error("blocked: that option is only for homeai's own processes"))
            }
            Parsed::Run(invocation) => Ok((env, invocation)),
            Parsed::Text(_) => Err(Kind::Usage.error("that names no command to run")),
        });
    let (env, invocation) = match prepared {
        Ok(prepared) => prepared,
        Err(error) => return fail(&error, &command.line, &*sink),
    };
    // The environment may outlive the command, and must not keep its reply open.
    let client = Arc::downgrade(&sink);
    let has_to_stop =
        move || client.upgrade().is_none_or(|it| it.is_gone()) || !matches!(keys.name_of(&secret), Ok(Some(_)));
    let env = env.with_interrupt(Interrupt::when(has_to_stop));
    execute(&invocation, command.line, env, program.tools, &(sink as Arc<dyn FrameSink>));
}

fn fail(error: &Error, line: &CommandLine, sink: &dyn FrameSink) {
    let form = if line.words.iter().any(|word| word == "--json") { Form::Json } else { line.layout.stderr };
    sink.send(&Frame::Stderr(output::render_remarks(&[], Some(error), form)));
    sink.send(&Frame::Exit(error.kind.exit_code()));
    sink.flush();
}

//! The channels, in the foreground.

use std::net::IpAddr;
use std::sync::atomic::Ordering;
use std::time::Duration;

use agent::channels::bridge::{Bridge, Options};
use clap::Args;
use kit::Result;

use command::{Command, Context, Done, Effect};
use server::daemon::hosting::{ChannelHost, NamedChannel};

/// Serve the HTTP bridge for a voice pipeline and a dashboard
#[derive(Args)]
pub(super) struct Serve {
    /// The address to listen on; any but loopback needs a token [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS")]
    host: Option<IpAddr>,
    /// The port [default: 8081]
    #[arg(long)]
    port: Option<u16>,
    /// Hand the turns that need a model to OpenClaw
    #[arg(long)]
    openclaw: bool,
}

impl Command for Serve {
    const NAME: &str = "serve";
    const EFFECT: Effect = Effect::Serves;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        let options = Options { host: self.host, port: self.port, openclaw: self.openclaw };
        let bridge = Bridge::open(context.settings()?, &options)?;
        host((Bridge::NAME, Box::new(bridge)), context)
    }
}

/// Answer direct messages and mentions in Slack
#[derive(Args)]
pub(super) struct Slack {}

impl Command for Slack {
    const NAME: &str = "slack";
    const EFFECT: Effect = Effect::Serves;
    type Output = Done;

    fn run(self, context: &mut Context) -> Result<Done> {
        let channel = (agent::channels::find(Self::NAME)?.open)(context.settings()?)?;
        host((Self::NAME, channel), context)
    }
}

fn host(channel: NamedChannel, context: &mut Context) -> Result<Done> {
    let stop = server::daemon::stop_on_signals(false)?;
    let mut hosting = ChannelHost::start(&context.env, context.tools, vec![channel]);
    while !stop.load(Ordering::Relaxed) {
        let failure = hosting.failure();
        let lines = hosting.lines.recv_timeout(Duration::from_millis(200)).into_iter().chain(hosting.lines.try_iter());
        lines.for_each(|line| context.console.say(&line));
        failure.map_or(Ok(()), Err)?;
    }
    Ok(Done::new("Stopped"))
}

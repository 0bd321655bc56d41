//! One message a line. The SDK's own transport passes over a line that is not JSON, and leaves its sender waiting.

use std::io::{self, BufRead, Read, Write};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

const LONGEST_LINE: u64 = 4 << 20;
pub(super) const NOT_JSON: i32 = -32700;
pub(super) const NOT_A_REQUEST: i32 = -32600;

pub(super) struct Stdio(mpsc::Receiver<ClientJsonRpcMessage>);

pub(super) fn open() -> Stdio {
    let (sender, receiver) = mpsc::channel(16);
    std::thread::spawn(move || read(&sender));
    Stdio(receiver)
}

fn read(sender: &mpsc::Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    while input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            refuse(&Value::Null, NOT_A_REQUEST, &format!("a message has at most {} MiB", LONGEST_LINE >> 20))?;
        } else if !line.trim_ascii().is_empty() {
            match (serde_json::from_slice(&line), &line) {
                (Ok(message), _) => sender.blocking_send(message).map_err(io::Error::other)?,
                (Err(_), line) => match serde_json::from_slice::<Value>(line) {
                    Ok(value) => {
                        refuse(&value["id"], NOT_A_REQUEST, "that is not a valid JSON-RPC 2.0 message for MCP")?
                    }
                    Err(error) => refuse(&Value::Null, NOT_JSON, &format!("that line is not JSON: {error}"))?,
                },
            }
        }
        line.clear();
    }
    Ok(())
}

fn refuse(id: &Value, code: i32, message: &str) -> io::Result<()> {
    write(&error(id, code, message))
}

pub(super) fn error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

pub(super) fn write(message: &impl Serialize) -> io::Result<()> {
    io::stdout().write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

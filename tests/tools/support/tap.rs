//! A relay in front of the house that records what is sent, and can break the connection.

use std::io::{Cursor, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tungstenite::protocol::{Role, WebSocket};

/// What happens to a connection once it has carried a write.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// It breaks, as when the server restarts.
    Cut,
    /// Nothing more comes back.
    Silence,
}

/// What has passed.
#[derive(Debug, Default)]
pub struct Traffic {
    pub connections: usize,
    /// WebSocket commands that write, and HTTP requests other than `GET` as `{"request": line}`.
    pub writes: Vec<Value>,
    /// Answers that the server counts as a failed login.
    pub failed_logins: usize,
    /// How often the client spoke and then had to wait for an answer.
    pub round_trips: usize,
}

#[derive(Default)]
struct Shared {
    traffic: Traffic,
    fault: Fault,
    open: Vec<(usize, TcpStream)>,
}

pub struct Tap {
    port: u16,
    shared: Arc<Mutex<Shared>>,
}

/// Serves every connection to a free loopback port with `handle`, each on its own thread.
pub fn serve(handle: impl Fn(TcpStream) + Send + Sync + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, handle) = (listener.local_addr().unwrap().port(), Arc::new(handle));
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let handle = handle.clone();
            thread::spawn(move || handle(stream));
        }
    });
    port
}

impl Tap {
    pub fn start(upstream: u16) -> Self {
        let shared = Arc::<Mutex<Shared>>::default();
        let relayed = shared.clone();
        Self { port: serve(move |client| relay(&client, upstream, &relayed)), shared }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn break_after_a_write(&self, fault: Fault) {
        self.shared.lock().unwrap().fault = fault;
    }

    /// Breaks every connection that is open.
    pub fn cut(&self) {
        self.shared.lock().unwrap().open.iter().for_each(|(_, stream)| drop(stream.shutdown(Shutdown::Both)));
    }

    /// What has passed since the last call, once every connection has ended.
    pub fn take(&self) -> Traffic {
        super::eventually("all connections have ended", || self.shared.lock().unwrap().open.is_empty());
        std::mem::take(&mut self.shared.lock().unwrap().traffic)
    }
}

fn relay(client: &TcpStream, upstream: u16, shared: &Mutex<Shared>) {
    let Ok(server) = TcpStream::connect(("127.0.0.1", upstream)) else { return };
    let id = usize::from(client.peer_addr().map_or(0, |address| address.port()));
    for stream in [client, &server] {
        stream.set_nodelay(true).unwrap();
    }
    shared.lock().unwrap().open.push((id, client.try_clone().unwrap()));
    // Whether the client has spoken last, and the fault that has struck.
    let line = Mutex::new((false, Fault::None));
    let mut sent = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| {
            let (mut client, mut buffer) = (client, [0; 1 << 16]);
            while let Ok(length @ 1..) = (&server).read(&mut buffer) {
                let text = String::from_utf8_lossy(&buffer[..length]);
                let (has_spoken, fault) = &mut *line.lock().unwrap();
                let traffic = &mut shared.lock().unwrap().traffic;
                traffic.failed_logins +=
                    text.matches("HTTP/1.1 401").count() + text.matches("\"auth_invalid\"").count();
                traffic.round_trips += usize::from(std::mem::take(has_spoken));
                if *fault == Fault::None {
                    let _ = client.write_all(&buffer[..length]);
                }
            }
            let _ = client.shutdown(Shutdown::Both);
        });
        let (mut client, mut buffer) = (client, [0; 1 << 16]);
        while let Ok(length @ 1..) = client.read(&mut buffer) {
            sent.extend(&buffer[..length]);
            let armed = shared.lock().unwrap().fault;
            let fault = if armed == Fault::None || writes(&sent).is_empty() { Fault::None } else { armed };
            *line.lock().unwrap() = (true, fault);
            if (&server).write_all(&buffer[..length]).is_err() || fault == Fault::Cut {
                break;
            }
        }
        // Closing only our half lets the server read all that was sent.
        let _ = (client.shutdown(Shutdown::Both), server.shutdown(Shutdown::Write));
    });
    let mut shared = shared.lock().unwrap();
    shared.traffic.connections += 1;
    shared.traffic.writes.extend(writes(&sent));
    shared.open.retain(|(other, _)| *other != id);
}

/// The writes among all that a client has sent on one connection.
fn writes(sent: &[u8]) -> Vec<Value> {
    let text = String::from_utf8_lossy(sent);
    let Some(head) = text.find("\r\n\r\n").filter(|_| text.starts_with("GET /api/websocket")) else {
        let starts = ["POST /", "PUT /", "DELETE /"].into_iter().flat_map(|method| text.match_indices(method));
        return starts.map(|(at, _)| json!({"request": text[at..].lines().next()})).collect();
    };
    let mut socket = WebSocket::from_raw_socket(Cursor::new(sent[head + 4..].to_vec()), Role::Server, None);
    let messages = std::iter::from_fn(|| socket.read().ok());
    let commands = messages.filter_map(|message| serde_json::from_str::<Value>(message.to_text().ok()?).ok());
    let is_write = |kind: &str| {
        ["call_service", "execute_script", "fire_event", "create", "update", "delete"]
            .iter()
            .any(|end| kind.ends_with(end))
    };
    let asks = |service: &str| ["get_", "search_", "browse_"].iter().any(|start| service.starts_with(start));
    commands
        .filter(|command| {
            command["type"].as_str().is_some_and(is_write) && !command["service"].as_str().is_some_and(asks)
        })
        .collect()
}

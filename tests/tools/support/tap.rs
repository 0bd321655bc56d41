//! A relay in front of the house that records what is sent, and can break the connection.

use std::io::{Cursor, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::protocol::{Role, WebSocket};

/// What happens to a connection once it has carried a request.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// It breaks, as when the server restarts.
    Cut,
    /// Nothing more comes back.
    Silence,
    /// It breaks in the middle of the answer.
    Torn,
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
    /// Whether the step given to [`Tap::cut_at`] has come.
    pub was_cut: bool,
    /// Whether a write was in what that cut kept from the server.
    pub has_lost_a_write: bool,
}

#[derive(Default)]
struct Shared {
    traffic: Traffic,
    fault: Fault,
    steps_to_the_cut: Option<usize>,
    answer_delay: Duration,
    open: Vec<Open>,
}

/// A connection that has not ended.
struct Open {
    id: usize,
    client: TcpStream,
    /// Whether it is a daemon's mirror, which never ends.
    is_mirror: bool,
    /// Whether nothing more comes back on it.
    is_silenced: bool,
    /// How many of its writes have been recorded.
    writes: usize,
}

impl Shared {
    /// Counts a step, and says whether the connection breaks at it.
    fn is_cut_now(&mut self) -> bool {
        let is_now = self.steps_to_the_cut == Some(0);
        self.steps_to_the_cut = self.steps_to_the_cut.and_then(|steps| steps.checked_sub(1));
        self.traffic.was_cut |= is_now;
        is_now
    }

    /// Records the new writes among all that was `sent` on a connection.
    fn record(&mut self, id: usize, sent: &[u8]) {
        let open = self.open.iter_mut().find(|open| open.id == id).unwrap();
        let new = writes(sent).split_off(open.writes);
        open.writes += new.len();
        open.is_mirror = open.is_mirror || commands(sent).iter().any(|it| it["event_type"] == "area_registry_updated");
        self.traffic.writes.extend(new);
    }

    /// What follows the request that is passed on now, after all that was `sent`.
    fn next_fault(&mut self, sent: &[u8]) -> Fault {
        match [self.is_cut_now(), self.is_cut_now()] {
            [true, _] => Fault::Cut,
            [_, true] => Fault::Torn,
            _ if self.fault == Fault::None || writes(sent).is_empty() => Fault::None,
            _ => self.fault,
        }
    }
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

    /// Breaks a connection once. Each request has three steps: it is lost, its answer is, or half of that is.
    pub fn cut_at(&self, step: usize) {
        self.shared.lock().unwrap().steps_to_the_cut = Some(step);
    }

    /// Breaks every connection that is open.
    pub fn cut(&self) {
        self.shared.lock().unwrap().open.iter().for_each(|open| drop(open.client.shutdown(Shutdown::Both)));
    }

    /// Lets nothing more come back on the connections that are open, as when a router has forgotten them.
    pub fn silence_open_connections(&self) {
        self.shared.lock().unwrap().open.iter_mut().for_each(|open| open.is_silenced = true);
    }

    pub fn has_mirror(&self) -> bool {
        self.shared.lock().unwrap().open.iter().any(|open| open.is_mirror)
    }

    /// Holds back all that the server sends.
    pub fn delay_answers(&self, delay: Duration) {
        self.shared.lock().unwrap().answer_delay = delay;
    }

    /// What has passed since the last call, once every connection but a mirror's has ended.
    pub fn take(&self) -> Traffic {
        let have_ended = || self.shared.lock().unwrap().open.iter().all(|open| open.is_mirror);
        super::eventually("all connections have ended", have_ended);
        std::mem::take(&mut self.shared.lock().unwrap().traffic)
    }
}

fn relay(client: &TcpStream, upstream: u16, shared: &Mutex<Shared>) {
    let Ok(server) = TcpStream::connect(("127.0.0.1", upstream)) else { return };
    let id = usize::from(client.peer_addr().map_or(0, |address| address.port()));
    for stream in [client, &server] {
        stream.set_nodelay(true).unwrap();
    }
    shared.lock().unwrap().open.push(Open {
        id,
        client: client.try_clone().unwrap(),
        is_mirror: false,
        is_silenced: false,
        writes: 0,
    });
    // Whether the client has spoken last, and the fault that has struck.
    let line = Mutex::new((false, Fault::None));
    let mut sent = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| {
            let (mut client, mut buffer) = (client, [0; 1 << 16]);
            while let Ok(length @ 1..) = (&server).read(&mut buffer) {
                let text = String::from_utf8_lossy(&buffer[..length]);
                let delay = shared.lock().unwrap().answer_delay;
                thread::sleep(delay);
                let (has_spoken, fault) = &mut *line.lock().unwrap();
                let Shared { traffic, open, .. } = &mut *shared.lock().unwrap();
                if open.iter().any(|open| open.id == id && open.is_silenced) {
                    continue;
                }
                traffic.failed_logins +=
                    text.matches("HTTP/1.1 401").count() + text.matches("\"auth_invalid\"").count();
                traffic.round_trips += usize::from(std::mem::take(has_spoken));
                match fault {
                    Fault::None => drop(client.write_all(&buffer[..length])),
                    Fault::Torn => drop((client.write_all(&buffer[..length / 2]), client.shutdown(Shutdown::Both))),
                    Fault::Cut | Fault::Silence => {}
                }
            }
            let _ = client.shutdown(Shutdown::Both);
        });
        let (mut client, mut buffer) = (client, [0; 1 << 16]);
        while let Ok(length @ 1..) = client.read(&mut buffer) {
            let passed = sent.len();
            sent.extend(&buffer[..length]);
            shared.lock().unwrap().record(id, &sent);
            if shared.lock().unwrap().is_cut_now() {
                shared.lock().unwrap().traffic.has_lost_a_write = writes(&sent) != writes(&sent[..passed]);
                break;
            }
            let fault = shared.lock().unwrap().next_fault(&sent);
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
    shared.open.retain(|open| open.id != id);
}

/// The writes among all that a client has sent on one connection.
fn writes(sent: &[u8]) -> Vec<Value> {
    let text = String::from_utf8_lossy(sent);
    if !sent.starts_with(b"GET /api/websocket") {
        let starts = ["POST /", "PUT /", "DELETE /"].into_iter().flat_map(|method| text.match_indices(method));
        let requests = starts.filter_map(|(at, _)| text[at..].lines().next());
        // A helper's options are read by opening their form and closing it. Submitting the form would add its id.
        let is_reading = |line: &&str| {
            line.starts_with("POST /api/config/config_entries/options/flow ")
                || line.starts_with("DELETE /api/config/config_entries/options/flow/")
        };
        return requests.filter(|line| !is_reading(line)).map(|line| json!({"request": line})).collect();
    }
    let is_write = |kind: &str| {
        ["call_service", "execute_script", "fire_event", "create", "update", "delete"]
            .iter()
            .any(|end| kind.ends_with(end))
    };
    let asks = |service: &str| ["get_", "search_", "browse_"].iter().any(|start| service.starts_with(start));
    commands(sent)
        .into_iter()
        .filter(|command| {
            command["type"].as_str().is_some_and(is_write) && !command["service"].as_str().is_some_and(asks)
        })
        .collect()
}

/// The WebSocket commands among all that a client has sent on one connection.
fn commands(sent: &[u8]) -> Vec<Value> {
    let head = sent.windows(4).position(|bytes| bytes == b"\r\n\r\n");
    let Some(head) = head.filter(|_| sent.starts_with(b"GET /api/websocket")) else { return Vec::new() };
    let mut socket = WebSocket::from_raw_socket(Cursor::new(sent[head + 4..].to_vec()), Role::Server, None);
    let messages = std::iter::from_fn(|| socket.read().ok());
    messages.filter_map(|message| serde_json::from_str(message.to_text().ok()?).ok()).collect()
}

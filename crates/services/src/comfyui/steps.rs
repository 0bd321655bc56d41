//! The sampler's steps, from ComfyUI's WebSocket. They are only for show: the history decides how a job ended.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use net::{Endpoint, WebSocket};
use serde::Deserialize;

use crate::gaze::SamplerProgress;

/// The steps are not worth holding a wait up for.
const OPENING_TIME: Duration = Duration::from_secs(1);

pub(super) struct Steps {
    /// ComfyUI sends a job's steps to the socket with the id that the job was given.
    pub client_id: String,
    socket: Option<WebSocket>,
    is_tried: bool,
}

#[derive(Deserialize)]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
enum Event {
    Progress(SamplerProgress),
}

impl Steps {
    pub fn new() -> Self {
        Self { client_id: format!("{:032x}", fastrand::u128(..)), socket: None, is_tried: false }
    }

    /// Passes steps on until `pause` is over. Without a working socket it only waits.
    pub fn follow(&mut self, endpoint: &Endpoint, pause: Duration, on_step: &dyn Fn(SamplerProgress)) {
        if !std::mem::replace(&mut self.is_tried, true) {
            let path = format!("/ws?clientId={}", self.client_id);
            self.socket = WebSocket::open(endpoint, &path, Instant::now() + OPENING_TIME).ok();
        }
        let deadline = Instant::now() + pause;
        while let Some(socket) = &mut self.socket {
            socket.set_deadline(deadline);
            match socket.receive().map(|text| serde_json::from_str(&text)) {
                Ok(Ok(Event::Progress(step))) => on_step(step),
                Ok(Err(_)) => {}
                Err(error) if error.kind() == ErrorKind::TimedOut => return,
                Err(_) => self.socket = None,
            }
        }
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::net::TcpListener;

    use net::Url;
    use tungstenite::Message;

    use super::*;

    #[test]
    fn steps_are_picked_from_among_previews_and_other_events() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = Endpoint::new("ComfyUI", Url::parse(&listener.local_addr().unwrap().to_string()).unwrap());
        std::thread::spawn(move || {
            let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
            socket.send(Message::text(r#"{"type":"status","data":{"value":9,"max":9}}"#)).unwrap();
            socket.send(Message::binary(vec![0, 0, 0, 1])).unwrap();
            socket.send(Message::text(r#"{"type":"progress","data":{"value":3,"max":20,"node":"3"}}"#)).unwrap();
        });
        let (mut steps, seen) = (Steps::new(), RefCell::new(Vec::new()));
        while !steps.is_tried || steps.socket.is_some() {
            steps.follow(&endpoint, Duration::from_millis(20), &|step| seen.borrow_mut().push(step));
        }
        assert_eq!(seen.into_inner(), [SamplerProgress { value: 3, max: 20 }]);
    }
}

//! A stand-in for the TTS bridge.

use std::io::{Read, Write};
use std::sync::mpsc;

use serde_json::Value;

use super::serve;

/// A speech bridge that answers with the statuses that `status` gives, as its settings and the bodies that it gets.
pub fn bridge(status: impl Fn() -> u16 + Send + Sync + 'static) -> (String, mpsc::Receiver<Value>) {
    let (spoken, heard) = mpsc::channel();
    let port = serve(move |mut stream| {
        let (mut request, mut buffer) = (Vec::new(), [0; 4096]);
        while let Ok(length @ 1..) = stream.read(&mut buffer) {
            request.extend(&buffer[..length]);
            let text = String::from_utf8_lossy(&request);
            if let Some(body) = text.split_once("\r\n\r\n").and_then(|(_, body)| serde_json::from_str(body).ok()) {
                let reply = format!("HTTP/1.1 {} X\r\nContent-Length: 0\r\nConnection: close\r\n\r\n", status());
                let _ = (spoken.send(body), stream.write_all(reply.as_bytes()));
                break;
            }
        }
    });
    (format!("[speech]\nurl = 'http://127.0.0.1:{port}/tts'\n"), heard)
}

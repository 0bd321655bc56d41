//! Wyoming, the protocol of Home Assistant's voice services: a line of JSON, then as many bytes as it announces.

use std::io::{BufRead, BufReader, Read, Write};
use std::time::Instant;

use kit::Result;
use net::Endpoint;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::reply::wrong_service;

/// A description lists every voice, so it can be long.
const LIMIT: u64 = 4 << 20;

/// A program that a server offers.
#[derive(Debug, Deserialize)]
pub struct WyomingProgram {
    pub name: String,
    pub version: Option<String>,
    pub installed: Option<bool>,
}

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "type")]
    event: String,
    data: Option<Map<String, Value>>,
    data_length: Option<u64>,
}

/// The programs of one kind, such as `asr` or `tts`, that a server offers.
pub fn programs(endpoint: &Endpoint, kind: &str, deadline: Instant) -> Result<Vec<WyomingProgram>> {
    let lost = |error| endpoint.lost(&error);
    let odd = || wrong_service(endpoint, "it does not describe itself");
    let mut stream = endpoint.connect(deadline)?;
    stream.write_all(b"{\"type\":\"describe\"}\n").map_err(lost)?;

    // The server keeps the connection open, so only what it announces is read.
    let mut stream = BufReader::new(stream.take(LIMIT));
    let (mut line, mut more) = (Vec::new(), Vec::new());
    stream.read_until(b'\n', &mut line).map_err(lost)?;
    let header =
        serde_json::from_slice::<Header>(&line).ok().filter(|header| header.event == "info").ok_or_else(odd)?;
    stream.take(header.data_length.unwrap_or(0)).read_to_end(&mut more).map_err(lost)?;

    let mut info = header.data.unwrap_or_default();
    if !more.is_empty() {
        info.append(&mut serde_json::from_slice(&more).map_err(|_| odd())?);
    }
    info.remove(kind).map_or(Ok(Vec::new()), serde_json::from_value).map_err(|_| odd())
}

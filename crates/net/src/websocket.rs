//! A WebSocket of text messages, over our [`Stream`].

use std::io::{self, Cursor, ErrorKind};
use std::time::Instant;

use kit::Error;
use tungstenite::client::IntoClientRequest;
use tungstenite::error::ProtocolError::WrongHttpVersion;
use tungstenite::http::header::{self, HeaderValue};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{HandshakeError, Message, Utf8Bytes};

use crate::endpoint::{Endpoint, REPLY_LIMIT, USER_AGENT};
use crate::stream::{InputSignal, Stream};

/// An open WebSocket. Messages are queued and leave together, so that many requests cost one round trip.
pub struct WebSocket(tungstenite::WebSocket<Stream>);

/// Why a WebSocket did not open.
#[derive(Debug)]
pub enum UpgradeError {
    /// The server answered with this ordinary HTTP status, and perhaps a `Location`.
    Status(u16, Option<String>),
    /// The server answered in HTTP/1.0, which has no WebSockets.
    OldHttp(Error),
    /// The server could not be reached or understood.
    Error(Error),
}

impl WebSocket {
    /// Opens `path` on a service.
    pub fn open(endpoint: &Endpoint, path: &str, deadline: Instant) -> Result<Self, UpgradeError> {
        Self::upgrade(endpoint.connect(deadline).map_err(UpgradeError::Error)?, endpoint, path, &[])
    }

    /// Opens `path` on a connection. The `early` messages leave with the request, which not every server takes.
    pub fn upgrade(
        mut stream: Stream,
        endpoint: &Endpoint,
        path: &str,
        early: &[String],
    ) -> Result<Self, UpgradeError> {
        stream
            .append_to_next_write(frames(early).map_err(|error| UpgradeError::Error(endpoint.lost(&into_io(error))))?);
        let config = WebSocketConfig::default()
            .read_buffer_size(16 << 10)
            .max_frame_size(Some(REPLY_LIMIT))
            .max_message_size(Some(REPLY_LIMIT));
        let request = endpoint.url.websocket(path).into_client_request();
        let mut request = request.map_err(|error| UpgradeError::Error(endpoint.lost(&into_io(error))))?;
        request.headers_mut().insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        match tungstenite::client::client_with_config(request, stream, Some(config)) {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(HandshakeError::Failure(tungstenite::Error::Http(reply))) => {
                let location = reply.headers().get("location").and_then(|value| value.to_str().ok());
                Err(UpgradeError::Status(reply.status().as_u16(), location.map(str::to_owned)))
            }
            Err(HandshakeError::Failure(tungstenite::Error::Protocol(WrongHttpVersion))) => {
                Err(UpgradeError::OldHttp(endpoint.unreachable("it speaks HTTP/1.0, which has no WebSockets")))
            }
            Err(HandshakeError::Failure(error)) => Err(UpgradeError::Error(endpoint.lost(&into_io(error)))),
            Err(HandshakeError::Interrupted(_)) => Err(UpgradeError::Error(endpoint.lost(&ErrorKind::TimedOut.into()))),
        }
    }

    /// Sets when the waits that follow have to end.
    pub fn set_deadline(&mut self, deadline: Instant) {
        self.0.get_mut().set_deadline(deadline);
    }

    /// From now on, [`receive`](Self::receive) times out at once if no whole message has arrived.
    pub fn stop_waiting_for_input(&mut self) -> io::Result<InputSignal> {
        self.0.get_mut().stop_waiting_for_input()
    }

    /// Queues a message. It leaves at the next [`flush`](Self::flush) or [`receive`](Self::receive).
    pub fn queue(&mut self, text: String) -> io::Result<()> {
        self.0.write(Message::text(text)).map_err(into_io)
    }

    /// Sends what is queued.
    pub fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(into_io)
    }

    /// The next text message. After [`ErrorKind::TimedOut`] the socket can still be used.
    pub fn receive(&mut self) -> io::Result<Utf8Bytes> {
        loop {
            if let Some(text) = self.receive_any()? {
                return Ok(text);
            }
        }
    }

    /// Like [`receive`](Self::receive), but any other sign of life, such as a pong, is `None`.
    pub fn receive_any(&mut self) -> io::Result<Option<Utf8Bytes>> {
        self.flush()?;
        match self.0.read().map_err(into_io)? {
            Message::Text(text) => Ok(Some(text)),
            Message::Close(_) => Err(ErrorKind::UnexpectedEof.into()),
            _ => Ok(None),
        }
    }

    /// Asks the other side for a sign of life.
    pub fn ping(&mut self) -> io::Result<()> {
        self.0.send(Message::Ping(Default::default())).map_err(into_io)
    }
}

/// Messages as a client puts them on the wire.
fn frames(messages: &[String]) -> tungstenite::Result<Vec<u8>> {
    let config = WebSocketConfig::default().read_buffer_size(0);
    let mut framer = tungstenite::WebSocket::from_raw_socket(Cursor::new(Vec::new()), Role::Client, Some(config));
    messages.iter().try_for_each(|message| framer.send(Message::text(message)))?;
    Ok(framer.into_inner().into_inner())
}

fn into_io(error: tungstenite::Error) -> io::Error {
    use tungstenite::error::ProtocolError::{HandshakeIncomplete, ResetWithoutClosingHandshake};
    match error {
        tungstenite::Error::Io(error) => error,
        tungstenite::Error::ConnectionClosed
        | tungstenite::Error::Protocol(ResetWithoutClosingHandshake | HandshakeIncomplete) => {
            ErrorKind::UnexpectedEof.into()
        }
        other => io::Error::other(other),
    }
}

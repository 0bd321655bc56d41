//! A connection, plain or encrypted, on which no read or write outlasts a deadline.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustls::ClientConnection;
use socket2::{Domain, SockAddr, Socket, Type};

use crate::deadline::time_left;

/// An open connection. Past its deadline, reads and writes fail with [`ErrorKind::TimedOut`].
#[derive(Debug)]
pub struct Stream {
    socket: Timed,
    tls: Option<Box<ClientConnection>>,
    appended: Vec<u8>,
}

/// The deadline sits under TLS, so that a server that sends a byte at a time cannot stretch it.
#[derive(Debug)]
struct Timed {
    socket: Socket,
    deadline: Instant,
    read_timeout: Duration,
    write_timeout: Duration,
    waits_for_input: bool,
}

/// Lets one thread wait for input on a connection while others use that connection.
pub struct InputSignal(Socket);

impl InputSignal {
    /// Returns once there is input or the connection has ended, or else after `timeout`.
    pub fn wait(&self, timeout: Duration) {
        has_input(&self.0, timeout);
    }
}

fn has_input(socket: &Socket, within: Duration) -> bool {
    let timeout = Timespec::try_from(within).unwrap_or_default();
    poll(&mut [PollFd::new(socket, PollFlags::IN)], Some(&timeout)).is_ok_and(|ready| ready > 0)
}

impl Stream {
    fn plain(socket: Socket, deadline: Instant) -> Self {
        let socket = Timed {
            socket,
            deadline,
            read_timeout: Duration::ZERO,
            write_timeout: Duration::ZERO,
            waits_for_input: true,
        };
        Self { socket, tls: None, appended: Vec::new() }
    }

    /// Connects to the first address that answers. Each gets a share of the time that is left.
    pub(super) fn connect(addresses: &[SocketAddr], deadline: Instant) -> io::Result<Self> {
        let mut first_error = None;
        for (tried, address) in addresses.iter().enumerate() {
            let share = time_left(deadline)? / (addresses.len() - tried) as u32;
            match TcpStream::connect_timeout(address, share) {
                Ok(tcp) => {
                    tcp.set_nodelay(true)?;
                    return Ok(Self::plain(tcp.into(), deadline));
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| ErrorKind::AddrNotAvailable.into()))
    }

    /// Connects to a Unix socket. The standard library's call would wait for ever on a server that has hung.
    pub(super) fn connect_local(path: &Path, deadline: Instant) -> io::Result<Self> {
        let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
        socket.connect_timeout(&SockAddr::unix(path)?, time_left(deadline)?)?;
        Ok(Self::plain(socket, deadline))
    }

    /// Completes a TLS handshake on this connection.
    pub(super) fn secured(mut self, mut session: ClientConnection) -> io::Result<Self> {
        while session.is_handshaking() {
            session.complete_io(&mut self.socket)?;
        }
        Ok(Self { tls: Some(Box::new(session)), ..self })
    }

    /// Moves the deadline.
    pub fn set_deadline(&mut self, deadline: Instant) {
        self.socket.deadline = deadline;
    }

    /// From now on, a read times out at once if nothing has arrived. The signal tells when something has.
    pub(super) fn stop_waiting_for_input(&mut self) -> io::Result<InputSignal> {
        self.socket.waits_for_input = false;
        self.socket.socket.try_clone().map(InputSignal)
    }

    /// Sends `bytes` right after those of the next write, in the same packet.
    pub(super) fn append_to_next_write(&mut self, bytes: Vec<u8>) {
        self.appended = bytes;
    }

    /// Whether the connection is still open and the other side has nothing to say.
    pub(super) fn is_idle(&self) -> bool {
        !has_input(&self.socket.socket, Duration::ZERO)
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.tls {
            Some(tls) => rustls::Stream::new(&mut **tls, &mut self.socket).read(buffer),
            None => self.socket.read(buffer),
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.appended.is_empty() {
            let both = [bytes, &std::mem::take(&mut self.appended)].concat();
            return self.write_all(&both).map(|()| bytes.len());
        }
        match &mut self.tls {
            Some(tls) => rustls::Stream::new(&mut **tls, &mut self.socket).write(bytes),
            None => self.socket.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.tls.as_mut().map_or(Ok(()), |tls| rustls::Stream::new(&mut **tls, &mut self.socket).flush())
    }
}

/// Repeats `attempt` until the deadline, while it only times out or is interrupted. `timeout` is the socket's present
/// time-out. `attempt` is given a new one to set only when that has to change, which saves a system call.
fn until(
    deadline: Instant,
    timeout: &mut Duration,
    mut attempt: impl FnMut(Option<Duration>) -> io::Result<usize>,
) -> io::Result<usize> {
    const LONGEST_WAIT: Duration = Duration::from_secs(2);
    loop {
        let wait = time_left(deadline)?.min(LONGEST_WAIT);
        match attempt((std::mem::replace(timeout, wait) != wait).then_some(wait)) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            outcome => return outcome,
        }
    }
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.waits_for_input && !has_input(&self.socket, Duration::ZERO) {
            return Err(ErrorKind::TimedOut.into());
        }
        until(self.deadline, &mut self.read_timeout, |new| {
            // macOS refuses options on a socket that the other side has shut; the read then ends at once.
            let _ = new.map(|wait| self.socket.set_read_timeout(Some(wait)));
            self.socket.read(buffer)
        })
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        until(self.deadline, &mut self.write_timeout, |new| {
            new.map_or(Ok(()), |wait| self.socket.set_write_timeout(Some(wait)))?;
            self.socket.write(bytes)
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

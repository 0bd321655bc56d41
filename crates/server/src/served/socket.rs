//! The daemon's Unix socket, and the threads that serve its clients.
//!
//! Idle threads wait in `accept` themselves, so a request wakes one thread and starts none.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use command::Tools;
use kit::env::Env;
use kit::{Error, Result};
use socket2::{Domain, SockAddr, Socket, Type};

use super::address;
use super::connection::Connection;
use super::service::{Service, decline};

/// How many commands run at once. Further clients run theirs themselves.
const MOST_CLIENTS: usize = 128;
/// How many threads wait for a client when there is none.
const IDLE_THREADS: usize = 2;
/// A command gets as much stack as it has in a process of its own.
const STACK_SIZE: usize = 8 << 20;
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(500);

/// The open socket.
pub(crate) struct CommandSocket {
    path: PathBuf,
    pool: Arc<Pool>,
}

struct Pool {
    listener: UnixListener,
    service: Service,
    idle_threads: AtomicUsize,
    connections: Mutex<Vec<Weak<Connection>>>,
}

impl CommandSocket {
    /// Begins to serve. Only the holder of the daemon's lock may call it, as it replaces a socket that was left behind.
    pub fn open(env: &Env, tools: Tools) -> Result<Self> {
        let path = address::path(env);
        let listener = listen(&path).map_err(|error| Error::file("serve commands at", &path, error))?;
        let service = Service::new(env, tools);
        let pool =
            Arc::new(Pool { listener, service, idle_threads: AtomicUsize::new(0), connections: Mutex::default() });
        (0..IDLE_THREADS).for_each(|_| pool.add_thread());
        let beating = pool.clone();
        thread::spawn(move || {
            loop {
                thread::sleep(HEARTBEAT_INTERVAL);
                beating.connections().iter().for_each(|connection| connection.send_heartbeat());
            }
        });
        Ok(Self { path, pool })
    }

    /// Lets no further client come. The commands that are running go on.
    pub fn close(&self) {
        let _ = fs::remove_file(&self.path);
    }

    /// Whether a command is running that may write.
    pub fn is_busy(&self) -> bool {
        self.pool.connections().iter().any(|connection| connection.is_writing())
    }
}

fn listen(path: &Path) -> io::Result<UnixListener> {
    let _ = fs::remove_file(path);
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    address::with_address(path, |address| socket.bind(&SockAddr::unix(address)?))?;
    // Nobody can connect before `listen`, so no other user ever can.
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    socket.listen(MOST_CLIENTS as i32)?;
    Ok(socket.into())
}

impl Pool {
    fn add_thread(self: &Arc<Self>) {
        let pool = self.clone();
        self.idle_threads.fetch_add(1, Ordering::Relaxed);
        if thread::Builder::new().stack_size(STACK_SIZE).spawn(move || pool.work()).is_err() {
            self.idle_threads.fetch_sub(1, Ordering::Relaxed);
        }
    }

    /// Serves one client after another, until enough other threads are idle.
    fn work(self: &Arc<Self>) {
        loop {
            let Ok((stream, _)) = self.listener.accept() else {
                // The process may have run out of descriptors for a moment.
                thread::sleep(HEARTBEAT_INTERVAL);
                continue;
            };
            if self.idle_threads.fetch_sub(1, Ordering::Relaxed) == 1 {
                self.add_thread();
            }
            self.serve(stream);
            let become_idle = |idle| (idle <= IDLE_THREADS).then_some(idle + 1);
            if self.idle_threads.fetch_update(Ordering::Relaxed, Ordering::Relaxed, become_idle).is_err() {
                return;
            }
        }
    }

    fn serve(&self, stream: UnixStream) {
        let connection = Arc::new(Connection::new(stream));
        let clients = {
            let mut all = self.connections.lock().unwrap_or_else(PoisonError::into_inner);
            all.retain(|other| other.strong_count() > 0);
            all.push(Arc::downgrade(&connection));
            all.len()
        };
        // A client whose request breaks off learns that from its closed connection.
        let _ = match clients {
            ..=MOST_CLIENTS => self.service.answer(&connection),
            _ => decline(&connection, "it is busy".into()),
        };
    }

    fn connections(&self) -> Vec<Arc<Connection>> {
        self.connections.lock().unwrap_or_else(PoisonError::into_inner).iter().filter_map(Weak::upgrade).collect()
    }
}

//! The listening socket, which follows the settings without a restart.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use kit::env::Env;
use kit::settings::Settings;
use kit::{Kind, Result};
use rustls::ServerConfig;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use super::address::ListenAddress;
use super::certificate::tls_config;
use super::commands::Program;
use super::connections::{Activity, Connections, Workload};
use super::routes::{READ_TIMEOUT, Routes};

const SETTINGS_INTERVAL: Duration = Duration::from_secs(1);
const HEADER_LIMIT: usize = 16 << 10;
/// How long the rest of a refused request is read and dropped. Closing at once could discard the refusal.
const LINGER: Duration = Duration::from_secs(1);
/// A command gets as much stack as it has in a process of its own.
const STACK_SIZE: usize = 8 << 20;

/// The listener, if the settings ask for one.
pub(crate) struct Listener {
    routes: Routes,
    running: Option<Running>,
    next_check: Instant,
    last_fault: Option<String>,
}

struct Running {
    /// The settings, and when the owner's certificate was last renewed.
    made_from: (ListenAddress, Option<SystemTime>),
    stop: oneshot::Sender<()>,
    thread: JoinHandle<io::Result<()>>,
}

impl Listener {
    pub fn new(env: &Env, program: Program) -> Self {
        let routes = Routes { env: env.clone(), program, workload: Workload::default() };
        Self { routes, running: None, next_check: Instant::now(), last_fault: None }
    }

    /// Starts, moves or stops listening as the settings now say. Returns a line for the log if anything has changed.
    pub fn turn(&mut self) -> Option<String> {
        if Instant::now() < self.next_check {
            return None;
        }
        self.next_check = Instant::now() + SETTINGS_INTERVAL;
        let outcome = self.follow_settings();
        let fault = outcome.as_ref().err().map(|error| error.message.clone());
        let is_new_fault = std::mem::replace(&mut self.last_fault, fault.clone()) != fault;
        outcome.unwrap_or(fault.filter(|_| is_new_fault))
    }

    /// Whether a request is being worked on.
    pub fn is_busy(&self) -> bool {
        self.routes.workload.is_busy()
    }

    fn follow_settings(&mut self) -> Result<Option<String>> {
        let renewed = |address: &ListenAddress| address.certificate.as_ref()?.0.metadata().ok()?.modified().ok();
        let wanted =
            ListenAddress::load(&Settings::load(self.routes.env.clone())?)?.map(|it| (it.clone(), renewed(&it)));
        if self.running.as_ref().map(|running| &running.made_from) == wanted.as_ref() {
            return Ok(None);
        }
        if let Some(Running { stop, thread, .. }) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
        let Some(made_from) = wanted else { return Ok(Some("no longer listening for keys".into())) };
        let address = &made_from.0;
        let tls = address.has_tls.then(|| tls_config(&self.routes.env, address)).transpose()?;
        let socket = std::net::TcpListener::bind(address.socket)
            .map_err(|error| Kind::Failed.error(format!("cannot listen on {}: {error}", address.socket)))?;
        let bound = ListenAddress { socket: socket.local_addr().unwrap_or(address.socket), ..address.clone() };
        let (routes, (stop, stopped)) = (self.routes.clone(), oneshot::channel());
        let thread = thread::spawn(move || serve(socket, tls, routes, stopped));
        self.running = Some(Running { made_from, stop, thread });
        Ok(Some(format!("listening for keys at {}", bound.url())))
    }
}

fn serve(
    socket: std::net::TcpListener,
    tls: Option<Arc<ServerConfig>>,
    routes: Routes,
    stopped: oneshot::Receiver<()>,
) -> io::Result<()> {
    socket.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(STACK_SIZE).build()?;
    runtime.block_on(async {
        let accepting = tokio::spawn(accept(TcpListener::from_std(socket)?, tls.map(TlsAcceptor::from), routes));
        let _ = stopped.await;
        // The port has to be free before the next listener takes it.
        accepting.abort();
        let _ = accepting.await;
        io::Result::Ok(())
    })?;
    runtime.shutdown_background();
    Ok(())
}

async fn accept(socket: TcpListener, tls: Option<TlsAcceptor>, routes: Routes) {
    let mut connections = Connections::default();
    loop {
        let Ok((stream, _)) = socket.accept().await else {
            // The process may have run out of descriptors for a moment.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let activity = Activity::default();
        let task = tokio::spawn(connect(stream, tls.clone(), routes.clone(), activity.clone()));
        connections.add(task.abort_handle(), activity);
        // In a burst, each connection is read before later ones can push it out.
        tokio::task::yield_now().await;
    }
}

async fn connect(stream: TcpStream, tls: Option<TlsAcceptor>, routes: Routes, activity: Activity) {
    let _ = stream.set_nodelay(true);
    let Some(tls) = tls else { return answer(stream, routes, activity).await };
    if let Ok(Ok(stream)) = timeout(READ_TIMEOUT, tls.accept(stream)).await {
        answer(stream, routes, activity).await;
    }
}

/// Answers one request. A failure concerns only this client, who sees its connection close.
async fn answer(mut stream: impl AsyncRead + AsyncWrite + Unpin, routes: Routes, activity: Activity) {
    let service = service_fn(|request| {
        let (routes, activity) = (routes.clone(), activity.clone());
        async move { Ok::<_, Infallible>(routes.answer(request, &activity).await) }
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(READ_TIMEOUT).max_buf_size(HEADER_LIMIT).keep_alive(false);
    let _ = http.serve_connection(TokioIo::new(&mut stream), service).await;
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

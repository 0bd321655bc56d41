//! Serves a house from a background thread.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::thread::{self, JoinHandle};

use axum::serve::ListenerExt;
use tokio::sync::{mpsc, oneshot};

use crate::model::{HomeState, SharedHome, User};
use crate::services::automation;
use crate::{House, api};

/// A running house on a free loopback port. Dropping it closes every connection.
pub struct Server {
    url: String,
    admin_token: String,
    user_token: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Starts serving. The port accepts connections as soon as this returns.
    pub fn start(house: House) -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        let url = format!("http://{}", socket.local_addr()?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(socket) })?;
        // Without NODELAY the server would only be slower, so a failure is not worth a connection.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));

        let (admin_token, user_token) = (token()?, token()?);
        let users = vec![User::new("Owner", true, &admin_token), User::new("Resident", false, &user_token)];
        let (report_change, changes) = mpsc::unbounded_channel();
        let shared = SharedHome::new(HomeState::new(house, users, report_change));
        runtime.spawn(automation::watch(shared.clone(), changes));
        runtime.spawn(axum::serve(listener, api::router(shared)).into_future());

        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("demo-house".into()).spawn(move || drop(runtime.block_on(stopped)))?;
        Ok(Self { url, admin_token, user_token, running: Some((stop, thread)) })
    }

    /// The base address, such as `http://127.0.0.1:41234`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The token of "Owner", an admin.
    pub fn admin_token(&self) -> &str {
        &self.admin_token
    }

    /// The token of "Resident", who is not an admin.
    pub fn user_token(&self) -> &str {
        &self.user_token
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            drop(thread.join());
        }
    }
}

fn token() -> io::Result<String> {
    let half = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
    Ok(format!("{:016x}{:016x}", half()?, half()?))
}

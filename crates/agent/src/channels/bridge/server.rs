//! The bridge's HTTP server: its routes, and the checks that every request passes.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Router, body};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::timeout;

use super::auth::{BridgeAuth, Refusal};
use super::chat::{self, ChatRequest, Completion};
use super::connection::{LimitedListener, READ_TIMEOUT};
use super::routes::Routes;

/// How many requests are worked on at once. Each has a thread.
const MAX_WORKERS: u32 = 16;
const MAX_HEADER_BYTES: usize = 16 << 10;
const MAX_BODY_BYTES: usize = 256 << 10;
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// How long turns get to finish when the bridge is told to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

const CRASHED: Refusal =
    (StatusCode::INTERNAL_SERVER_ERROR, "the request has crashed, and part of it may have been done");

struct Server {
    auth: BridgeAuth,
    routes: Routes,
    workers: Arc<Semaphore>,
}

/// One of the methods of [`Routes`].
type Handler = fn(&Routes, &[u8]) -> (StatusCode, Value);

/// Serves until `stop` is set.
pub(super) fn run(
    socket: std::net::TcpListener,
    auth: BridgeAuth,
    routes: Routes,
    stop: &AtomicBool,
) -> io::Result<()> {
    socket.set_nonblocking(true)?;
    let server = Arc::new(Server { auth, routes, workers: Arc::new(Semaphore::new(MAX_WORKERS as usize)) });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let listener = LimitedListener::new(TcpListener::from_std(socket)?);
        tokio::spawn(axum::serve(listener, router(server.clone())).into_future());
        while !stop.load(Ordering::Relaxed) {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        let _ = timeout(SHUTDOWN_GRACE, server.workers.acquire_many(MAX_WORKERS)).await;
        io::Result::Ok(())
    })?;
    runtime.shutdown_background();
    Ok(())
}

fn router(server: Arc<Server>) -> Router {
    let on_worker = |handler: Handler| {
        move |State(server): State<Arc<Server>>, request: Request| async move {
            run_on_worker(server, request, handler).await.unwrap_or_else(refuse)
        }
    };
    let unknown = (
        StatusCode::NOT_FOUND,
        "the routes are /api/agent/message, /api/mode, /v1/chat/completions, /v1/models and /health",
    );
    Router::new()
        .route("/health", get(health))
        .route("/status", get(health))
        .route("/api/agent/message", post(on_worker(Routes::message)))
        .route("/api/mode", get(on_worker(Routes::mode)).post(on_worker(Routes::set_mode)))
        .route("/v1/models", get(on_worker(|_, _| (StatusCode::OK, chat::models()))))
        .route("/v1/chat/completions", post(complete_chat))
        .method_not_allowed_fallback(|| async {
            refuse((StatusCode::METHOD_NOT_ALLOWED, "this route takes another method"))
        })
        .fallback(move || async move { refuse(unknown) })
        .layer(middleware::from_fn_with_state(server.clone(), check_headers))
        .with_state(server)
}

async fn health() -> Response {
    reply(StatusCode::OK, &json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")}))
}

/// Refuses oversized headers and foreign web pages, and answers a browser's preflight request.
async fn check_headers(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let size: usize = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len()).sum();
    if size > MAX_HEADER_BYTES {
        return refuse((StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, "the headers are larger than 16 KiB"));
    }
    if let Err(refusal) = server.auth.check_origin(request.headers()) {
        return refuse(refusal);
    }
    let origin = request.headers().get(header::ORIGIN).cloned();
    let mut response = if request.method() == Method::OPTIONS { health().await } else { next.run(request).await };
    if let Some(origin) = origin {
        let headers = response.headers_mut();
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, HeaderValue::from_static("authorization, content-type"));
    }
    response
}

/// Checks the token, reads the body, and reserves a worker. If the client leaves, the work goes on and still counts
/// against the limit.
async fn admit(server: &Server, request: Request) -> Result<(body::Bytes, OwnedSemaphorePermit), Refusal> {
    server.auth.check_token(request.headers())?;
    let body = timeout(READ_TIMEOUT, body::to_bytes(request.into_body(), MAX_BODY_BYTES)).await;
    let body = body.map_err(|_| (StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time"))?;
    let body = body.map_err(|_| (StatusCode::PAYLOAD_TOO_LARGE, "the body is larger than 256 KiB"))?;
    let busy = (StatusCode::TOO_MANY_REQUESTS, "too many requests are under way; nothing was done");
    Ok((body, server.workers.clone().try_acquire_owned().map_err(|_| busy)?))
}

/// Runs `handler` on a thread of its own.
async fn run_on_worker(server: Arc<Server>, request: Request, handler: Handler) -> Result<Response, Refusal> {
    let (body, worker) = admit(&server, request).await?;
    let work = tokio::task::spawn_blocking(move || {
        let _worker = worker;
        handler(&server.routes, &body)
    });
    let (status, value) = work.await.map_err(|_| CRASHED)?;
    Ok(reply(status, &value))
}

async fn complete_chat(State(server): State<Arc<Server>>, request: Request) -> Response {
    let refuse = |(status, reason): Refusal| reply(status, &chat::error(reason));
    let (body, worker) = match admit(&server, request).await {
        Ok(admitted) => admitted,
        Err(refusal) => return refuse(refusal),
    };
    let request = match ChatRequest::read(&body) {
        Ok(request) => request,
        Err(error) => return reply(StatusCode::BAD_REQUEST, &chat::error(&error.message)),
    };
    let completion = Completion::new(&server.routes);
    if !request.wants_stream() {
        let work = tokio::task::spawn_blocking(move || {
            let _worker = worker;
            server.routes.chat(&request, None)
        });
        // A client would send the request again after an error of the server.
        return reply(StatusCode::OK, &completion.whole(&work.await.unwrap_or_else(|_| CRASHED.1.into())));
    }
    let (sender, mut receiver) = mpsc::unbounded_channel();
    tokio::task::spawn_blocking(move || {
        let _worker = worker;
        let send = |text: &str| sender.send(completion.event(json!({"content": text}), None)).is_ok();
        let _ = sender.send(completion.event(json!({"role": "assistant", "content": ""}), None));
        send(&server.routes.chat(&request, Some(&send)));
        let _ = sender.send(completion.event(json!({}), Some("stop")) + "data: [DONE]\n\n");
    });
    let events =
        futures_util::stream::poll_fn(move |context| receiver.poll_recv(context).map(|it| it.map(io::Result::Ok)));
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        (header::CACHE_CONTROL, "no-store"),
        (header::CONNECTION, "close"),
    ];
    (headers, body::Body::from_stream(events)).into_response()
}

fn refuse((status, reason): Refusal) -> Response {
    reply(status, &json!({"error": reason}))
}

fn reply(status: StatusCode, value: &Value) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CACHE_CONTROL, "no-store"),
        (header::CONNECTION, "close"),
    ];
    (status, headers, format!("{value}\n")).into_response()
}

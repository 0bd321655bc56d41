//! The REST API. It says less than the WebSocket does about why a request was refused.

use std::collections::HashMap;

use axum::body::Bytes;
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use chrono::TimeDelta;
use serde_json::{Value, json};

use super::config::config;
use super::history::{self, TimeRange};
use crate::error::ApiError;
use crate::json::{Fields, Map, object};
use crate::model::{self, SharedHome, User, parse_time};
use crate::services::{ServiceCall, calendar, catalogue, scene};

const SNAPSHOT: &[u8] = include_bytes!("../../house/camera.jpg");

type Reply = Result<Json<Value>, Refusal>;
type Parameters = Query<HashMap<String, String>>;

pub fn routes() -> Router<SharedHome> {
    Router::new()
        .route("/api/", get(async |_: Client| Json(json!({"message": "API running."}))))
        .route("/api/config", get(async |client: Client| Json(config(&client.shared.lock()))))
        .route("/api/states", get(states))
        .route("/api/states/{id}", get(state))
        .route("/api/services", get(services))
        .route("/api/services/{domain}/{service}", post(call_service))
        .route("/api/config/scene/config/{id}", get(read_scene).post(save_scene).delete(delete_scene))
        .route("/api/config/{domain}/config/{id}", get(read_runner).post(save_runner).delete(delete_runner))
        .route("/api/calendars", get(calendars))
        .route("/api/calendars/{id}", get(events))
        .route("/api/camera_proxy/{id}", get(snapshot))
        .route("/api/history/period", get(history))
        .route("/api/history/period/{start}", get(history))
        .route("/api/logbook", get(logbook))
        .route("/api/logbook/{start}", get(logbook))
        .fallback(async || Refusal::Text(StatusCode::NOT_FOUND))
}

/// An error body is JSON, plain text or empty, depending on where it arose.
enum Refusal {
    Message(StatusCode, String),
    Text(StatusCode),
    Empty(StatusCode),
}

impl Refusal {
    fn bad_request(message: impl Into<String>) -> Self {
        Self::Message(StatusCode::BAD_REQUEST, message.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        match self {
            Self::Message(status, message) => (status, Json(json!({"message": message}))).into_response(),
            Self::Text(status) => (status, status.to_string().replacen(' ', ": ", 1)).into_response(),
            Self::Empty(status) => status.into_response(),
        }
    }
}

/// A request with a valid token.
struct Client {
    shared: SharedHome,
    user: User,
}

impl FromRequestParts<SharedHome> for Client {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, shared: &SharedHome) -> Result<Self, Refusal> {
        let header = request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let token = header.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default();
        let user = shared.lock().log_in(token).ok_or(Refusal::Text(StatusCode::UNAUTHORIZED))?;
        Ok(Self { shared: shared.clone(), user })
    }
}

impl Client {
    /// "Not an admin" looks like a bad token, and counts as a failed login.
    fn not_an_admin(&self) -> Refusal {
        self.shared.lock().report_failed_login();
        Refusal::Text(StatusCode::UNAUTHORIZED)
    }

    fn require_admin(&self) -> Result<(), Refusal> {
        if self.user.is_admin { Ok(()) } else { Err(self.not_an_admin()) }
    }
}

async fn states(client: Client) -> Json<Value> {
    Json(client.shared.lock().states().map(model::State::to_json).collect())
}

async fn state(client: Client, Path(id): Path<String>) -> Reply {
    let state = client.shared.lock().state(&id.to_lowercase()).map(model::State::to_json);
    state.map(Json).ok_or(Refusal::Message(StatusCode::NOT_FOUND, "Entity not found.".into()))
}

async fn services(client: Client) -> Json<Value> {
    let domains = object(catalogue::all(&client.shared.lock())).into_iter();
    Json(domains.map(|(domain, services)| json!({"domain": domain, "services": services})).collect())
}

async fn call_service(
    client: Client,
    State(shared): State<SharedHome>,
    Path((domain, service)): Path<(String, String)>,
    Query(query): Parameters,
    body: Bytes,
) -> Reply {
    let data = if body.is_empty() { Map::new() } else { json_body(&body)? };
    let wants_response = query.contains_key("return_response");
    let call = ServiceCall::by_user(&client.user, &domain, &service, data, wants_response);
    let context_id = call.context().id.clone();
    // A task of its own, so that the call goes on if the client hangs up.
    let outcome = tokio::spawn(async move { call.run(&shared).await }).await;
    let failed = StatusCode::INTERNAL_SERVER_ERROR;
    let response = outcome.map_err(|_| Refusal::Text(failed))?.map_err(|fault| match fault {
        ApiError::Format(_) | ApiError::NotFound(_) => Refusal::Text(StatusCode::BAD_REQUEST),
        ApiError::Validation(_, reason) => Refusal::bad_request(reason),
        ApiError::Unauthorized | ApiError::AdminService => client.not_an_admin(),
        ApiError::Other(_, message) => Refusal::Message(failed, message),
    })?;
    let home = client.shared.lock();
    let states = home.history.iter().filter_map(|change| change.new.as_deref());
    let changed = states.filter(|state| state.context.id == context_id).map(model::State::to_json).collect();
    Ok(Json(if wants_response { json!({"changed_states": changed, "service_response": response}) } else { changed }))
}

fn json_body(body: &[u8]) -> Result<Map, Refusal> {
    serde_json::from_slice(body).map_err(|_| Refusal::bad_request("Data should be valid JSON."))
}

async fn read_scene(client: Client, Path(id): Path<String>) -> Reply {
    client.require_admin()?;
    let config = client.shared.lock().saved_scene(&id).map(|scene| json!(scene.config));
    config.map(Json).ok_or(Refusal::Message(StatusCode::NOT_FOUND, "Resource not found".into()))
}

async fn save_scene(client: Client, Path(id): Path<String>, body: Bytes) -> Reply {
    client.require_admin()?;
    let given = json_body(&body)?;
    if given.text("name").is_none() || !given.field("entities").is_some_and(Value::is_object) {
        return Err(Refusal::bad_request("Message malformed: expected a name and a map of entities"));
    }
    let mut config = object(json!({"id": id}));
    config.extend(given);
    let mut home = client.shared.lock();
    scene::reload(&mut home);
    home.save_scene(config);
    Ok(Json(json!({"result": "ok"})))
}

async fn delete_scene(client: Client, Path(id): Path<String>) -> Reply {
    client.require_admin()?;
    let mut home = client.shared.lock();
    let entity_id = home.saved_scene(&id).map(|scene| scene.id().to_owned());
    home.remove(&entity_id.ok_or(Refusal::bad_request("Resource not found"))?);
    Ok(Json(json!({"result": "ok"})))
}

async fn read_runner(client: Client, Path((domain, id)): Path<(String, String)>) -> Reply {
    client.require_admin()?;
    let config = client.shared.lock().runner(&domain, &id).map(|runner| json!(runner.config));
    config.map(Json).ok_or(Refusal::Message(StatusCode::NOT_FOUND, "Resource not found".into()))
}

async fn save_runner(client: Client, Path((domain, id)): Path<(String, String)>, body: Bytes) -> Reply {
    client.require_admin()?;
    if !["automation", "script"].contains(&domain.as_str()) {
        return Err(Refusal::Text(StatusCode::NOT_FOUND));
    }
    client.shared.lock().save_runner(&domain, &id, json_body(&body)?);
    Ok(Json(json!({"result": "ok"})))
}

async fn delete_runner(client: Client, Path((domain, id)): Path<(String, String)>) -> Reply {
    client.require_admin()?;
    let mut home = client.shared.lock();
    let entity_id = home.runner(&domain, &id).map(|runner| runner.id().to_owned());
    home.remove(&entity_id.ok_or(Refusal::bad_request("Resource not found"))?);
    Ok(Json(json!({"result": "ok"})))
}

async fn calendars(client: Client) -> Json<Value> {
    let home = client.shared.lock();
    Json(home.in_domain("calendar").map(|c| json!({"name": c.name(), "entity_id": c.id()})).collect())
}

async fn events(client: Client, Path(id): Path<String>, Query(query): Parameters) -> Reply {
    let home = client.shared.lock();
    let is_known = home.in_domain("calendar").any(|calendar| calendar.id() == id);
    match ["start", "end"].map(|key| query.get(key).and_then(|text| parse_time(text))) {
        [Some(start), Some(end)] if is_known && start <= end => {
            Ok(Json(calendar::between(&home, &id, start, end).iter().map(|e| e.to_json()).collect()))
        }
        _ => Err(Refusal::Empty(StatusCode::BAD_REQUEST)),
    }
}

async fn snapshot(client: Client, Path(id): Path<String>) -> Result<impl IntoResponse, Refusal> {
    match client.shared.lock().in_domain("camera").find(|camera| camera.id() == id) {
        Some(camera) if camera.state == "idle" => Err(Refusal::Text(StatusCode::SERVICE_UNAVAILABLE)),
        Some(_) => Ok(([(header::CONTENT_TYPE, "image/jpeg")], SNAPSHOT)),
        None => Err(Refusal::Text(StatusCode::NOT_FOUND)),
    }
}

async fn history(client: Client, start: Option<Path<String>>, Query(query): Parameters) -> Reply {
    let period = period(start, &query, "filter_entity_id")?;
    if period.entity_ids.is_empty() {
        return Err(Refusal::bad_request("filter_entity_id is missing"));
    }
    Ok(Json(history::full(&client.shared.lock(), &period)))
}

async fn logbook(client: Client, start: Option<Path<String>>, Query(query): Parameters) -> Reply {
    Ok(Json(history::logbook(&client.shared.lock(), &period(start, &query, "entity")?, true)))
}

/// Without `end_time` a period lasts one day from its start, not up to now.
fn period(start: Option<Path<String>>, query: &HashMap<String, String>, filter: &str) -> Result<TimeRange, Refusal> {
    let day = TimeDelta::days(1);
    let time =
        |text: &String| parse_time(text).map(|time| time.to_utc()).ok_or(Refusal::bad_request("Invalid datetime"));
    let start = start.as_deref().map_or(Ok(crate::clock::now() - day), time)?;
    let listed = query.get(filter).into_iter().flat_map(|list| list.split(','));
    Ok(TimeRange {
        start,
        end: query.get("end_time").map_or(Ok(start + day), time)?,
        entity_ids: listed.map(str::to_lowercase).collect(),
        minimal: query.contains_key("minimal_response"),
        no_attributes: query.contains_key("no_attributes"),
        significant_only: query.get("significant_changes_only").is_none_or(|flag| flag != "0"),
    })
}

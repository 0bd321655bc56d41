//! One WebSocket connection: the login, then commands, calls and subscriptions.

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedSender};

use super::commands;
use super::config::VERSION;
use crate::error::{ApiError, Result};
use crate::json::{Fields, Map, object};
use crate::model::{SharedHome, Subscription, SubscriptionFilter, Target, User, ids};
use crate::services::ServiceCall;

/// The events that any user may subscribe to, besides those of the registries.
const PUBLIC_EVENTS: [&str; 5] =
    ["state_changed", "service_registered", "service_removed", "core_config_updated", "component_loaded"];

pub async fn upgrade(State(shared): State<SharedHome>, request: WebSocketUpgrade) -> Response {
    request.on_upgrade(|socket| async move {
        converse(shared, socket).await;
    })
}

/// Ends, with `None`, when either side hangs up.
async fn converse(shared: SharedHome, mut socket: WebSocket) -> Option<()> {
    send(&mut socket, json!({"type": "auth_required", "ha_version": VERSION})).await?;
    let login = receive(&mut socket).await?;
    let user = shared.lock().log_in(login.text("access_token").unwrap_or_default());
    let Some(user) = user else {
        let refusal = json!({"type": "auth_invalid", "message": "Invalid access token or password"});
        send(&mut socket, refusal).await?;
        // Closing with pipelined commands unread would reset the connection and lose the refusal.
        socket.send(Message::Close(None)).await.ok()?;
        while receive(&mut socket).await.is_some() {}
        return None;
    };
    send(&mut socket, json!({"type": "auth_ok", "ha_version": VERSION})).await?;

    let (outbox, mut outgoing) = mpsc::unbounded_channel();
    let mut session = Session { shared, user, outbox, last_id: 0 };
    loop {
        tokio::select! {
            biased;
            message = outgoing.recv() => send(&mut socket, message?).await?,
            request = receive(&mut socket) => {
                session.handle(&request?);
                // Let a call begin before the next command is read, as the real server does.
                tokio::task::yield_now().await;
            }
        }
    }
}

async fn send(socket: &mut WebSocket, message: Value) -> Option<()> {
    socket.send(Message::text(message.to_string())).await.ok()
}

async fn receive(socket: &mut WebSocket) -> Option<Value> {
    loop {
        if let Message::Text(text) = socket.recv().await?.ok()? {
            return serde_json::from_str(&text).ok();
        }
    }
}

struct Session {
    shared: SharedHome,
    user: User,
    outbox: UnboundedSender<Value>,
    last_id: u64,
}

impl Session {
    fn handle(&mut self, request: &Value) {
        let id = request["id"].as_u64().unwrap_or(0);
        if let Err(fault) = self.dispatch(id, request) {
            reply(&self.outbox, id, Err(fault));
        }
    }

    fn dispatch(&mut self, id: u64, request: &Value) -> Result {
        let Some(kind) = request.text("type").filter(|_| id > 0) else {
            return Err(ApiError::Format("Message incorrectly formatted.".into()));
        };
        if id <= self.last_id {
            return Err(ApiError::Other("id_reuse", "Identifier values have to increase.".into()));
        }
        self.last_id = id;
        match kind {
            "ping" => drop(self.outbox.send(json!({"id": id, "type": "pong"}))),
            "call_service" => self.call_service(id, request)?,
            "subscribe_entities" => self.subscribe_entities(id, request),
            "subscribe_events" => self.subscribe_events(id, request.text("event_type"))?,
            "unsubscribe_events" => self.unsubscribe(id, &request["subscription"])?,
            _ => reply(&self.outbox, id, commands::answer(&mut self.shared.lock(), &self.user, kind, request)),
        }
        Ok(())
    }

    fn call_service(&self, id: u64, request: &Value) -> Result {
        let text = |key| request.text(key).ok_or_else(|| ApiError::missing(key));
        let mut data = object(request["service_data"].clone());
        data.extend(request["target"].pick(&Target::KEYS));
        let wants_response = request.flag("return_response") == Some(true);
        let call = ServiceCall::by_user(&self.user, text("domain")?, text("service")?, data, wants_response);
        let (shared, outbox) = (self.shared.clone(), self.outbox.clone());
        tokio::spawn(async move {
            let mut result = json!({"context": call.context()});
            let outcome = call.run(&shared).await.map(|response| {
                if wants_response {
                    result["response"] = response;
                }
                result
            });
            reply(&outbox, id, outcome);
        });
        Ok(())
    }

    fn subscribe_entities(&self, id: u64, request: &Value) {
        let owned = |texts: Vec<&str>| texts.into_iter().map(str::to_lowercase).collect::<Vec<_>>();
        let (listed, include) = (owned(request.texts("entity_ids")), &request["include"]);
        let (domains, entities) = (owned(include.texts("domains")), owned(include.texts("entities")));
        let wants = move |entity_id: &str| {
            let has = |list: &[String], item: &str| list.iter().any(|known| known == item);
            let included = has(&domains, ids::domain(entity_id)) || has(&entities, entity_id);
            (listed.is_empty() || has(&listed, entity_id)) && (included || domains.is_empty() && entities.is_empty())
        };
        let mut home = self.shared.lock();
        let current = home.states().filter(|state| wants(&state.entity_id));
        let current: Map = current.map(|state| (state.entity_id.clone(), state.compressed())).collect();
        let subscription = self.accept(id, SubscriptionFilter::Entities(Box::new(wants)));
        subscription.send(json!({"a": current}));
        home.subscriptions.push(subscription);
    }

    fn subscribe_events(&self, id: u64, event_type: Option<&str>) -> Result {
        let is_public = |kind: &str| PUBLIC_EVENTS.contains(&kind) || kind.ends_with("_registry_updated");
        if !self.user.is_admin && !event_type.is_some_and(is_public) {
            return Err(ApiError::Unauthorized);
        }
        let subscription = self.accept(id, SubscriptionFilter::Events(event_type.map(str::to_owned)));
        self.shared.lock().subscriptions.push(subscription);
        Ok(())
    }

    fn accept(&self, id: u64, interest: SubscriptionFilter) -> Subscription {
        reply(&self.outbox, id, Ok(Value::Null));
        Subscription { id, outbox: self.outbox.clone(), interest }
    }

    fn unsubscribe(&self, id: u64, subscription: &Value) -> Result {
        let subscriptions = &mut self.shared.lock().subscriptions;
        let is_it = |known: &Subscription| *subscription == known.id && known.outbox.same_channel(&self.outbox);
        let index = subscriptions.iter().position(is_it);
        subscriptions.remove(index.ok_or(ApiError::NotFound("Subscription not found.".into()))?);
        reply(&self.outbox, id, Ok(Value::Null));
        Ok(())
    }
}

fn reply(outbox: &UnboundedSender<Value>, id: u64, outcome: Result<Value>) {
    drop(outbox.send(match outcome {
        Ok(result) => json!({"id": id, "type": "result", "success": true, "result": result}),
        Err(fault) => {
            json!({"id": id, "type": "result", "success": false, "error": fault.to_json()})
        }
    }));
}

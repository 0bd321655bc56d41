//! The ways in which Home Assistant refuses a request.

use serde_json::{Value, json};

pub type Result<T = ()> = std::result::Result<T, ApiError>;

#[derive(Debug)]
pub enum ApiError {
    /// The request does not fit its schema.
    Format(String),
    /// It is well formed, but this entity cannot take it: a translation key, and the reason.
    Validation(&'static str, String),
    NotFound(String),
    /// A command for admins only.
    Unauthorized,
    /// A service for admins only.
    AdminService,
    /// Any other error code, with its message.
    Other(&'static str, String),
}

impl ApiError {
    pub fn no_entity() -> Self {
        Self::NotFound("Entity not found".into())
    }

    pub fn missing(key: &str) -> Self {
        Self::Format(format!("required key not provided at '{key}'"))
    }

    /// The `error` of a WebSocket result.
    pub fn to_json(&self) -> Value {
        let (code, message) = match self {
            Self::Validation(key, reason) => {
                let message = format!("Validation error: {reason}");
                return json!({"code": "service_validation_error", "message": message, "translation_key": key});
            }
            Self::Format(message) => ("invalid_format", message.as_str()),
            Self::NotFound(message) => ("not_found", message.as_str()),
            Self::Unauthorized => ("unauthorized", "Unauthorized"),
            Self::AdminService => ("home_assistant_error", "Unauthorized"),
            Self::Other(code, message) => (*code, message.as_str()),
        };
        json!({"code": code, "message": message})
    }
}

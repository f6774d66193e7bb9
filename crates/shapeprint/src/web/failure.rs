//! Errors as HTTP answers.

use std::{fmt::Display, path::Path};

use axum::{
    Extension, Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::json;
use shapeprint_retrieval::Error;

use crate::console;

#[derive(Debug, Clone)]
pub struct Failure {
    status: StatusCode,
    message: String,
    /// Whether the message may name any file of this machine.
    is_local: bool,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: message.to_string(), is_local: false }
    }

    pub fn bad_request(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn busy(message: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }

    /// What a visitor from elsewhere may read: nothing of where files lie.
    pub fn without_paths(self, index: &Path) -> Self {
        if self.is_local {
            console::warn(&self.message);
            return Self::new(self.status, "the server failed; its log has the cause");
        }
        let name = index.file_name().unwrap_or_default().to_string_lossy();
        Self::new(self.status, self.message.replace(&*index.to_string_lossy(), &name))
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error: anyhow::Error = error.into();
        let status = match error.downcast_ref() {
            Some(Error::UnknownName { .. }) => StatusCode::NOT_FOUND,
            Some(Error::LongText { .. }) => StatusCode::BAD_REQUEST,
            Some(Error::ReadOnly { .. }) => StatusCode::FORBIDDEN,
            Some(Error::Busy { .. }) => StatusCode::SERVICE_UNAVAILABLE,
            Some(Error::Io { .. } | Error::Database { .. }) => StatusCode::INTERNAL_SERVER_ERROR,
            _ if error.is::<tokio::task::JoinError>() => StatusCode::INTERNAL_SERVER_ERROR,
            // The request is sound, but this shape or this index does not allow it.
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        let is_local = status == StatusCode::INTERNAL_SERVER_ERROR
            || matches!(error.downcast_ref(), Some(Error::Unavailable { .. }));
        Self { status, message: format!("{error:#}"), is_local }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, body) = (self.status, Json(json!({ "error": self.message })));
        // Attached for the guard, which knows who may read it.
        (status, Extension(self), body).into_response()
    }
}

//! Errors as HTTP answers.

use std::fmt::Display;

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::json;
use shapeprint_retrieval::Error;

#[derive(Debug, Clone)]
pub struct Failure {
    status: StatusCode,
    message: String,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn bad_request(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn busy(message: impl Display) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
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
        Self::new(status, format_args!("{error:#}"))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.message }))).into_response()
    }
}

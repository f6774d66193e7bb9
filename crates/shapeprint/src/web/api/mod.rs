//! The routes of the JSON API.

mod catalogue;
mod collection;
mod regions;
mod search;
mod surface;

use std::sync::Arc;

use axum::{
    Json, Router,
    routing::{get, post},
};
use serde_json::Value;

use super::{Failure, Server};

type Answer = Result<Json<Value>, Failure>;

pub(super) fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/api/index", get(catalogue::summary))
        .route("/api/shapes", get(catalogue::page))
        .route("/api/shape", get(catalogue::shape).put(catalogue::annotate))
        .route("/api/thumbnail", get(catalogue::thumbnail))
        .route("/api/search", get(search::similar))
        .route("/api/uploads", post(search::upload))
        .route("/api/measurements", get(surface::measurements))
        .route("/api/mesh", get(surface::mesh))
        .route("/api/colours", get(surface::colours))
        .route("/api/match", get(surface::matching))
        .route("/api/part", get(regions::part))
        .route("/api/duplicates", get(collection::duplicates))
        .route("/api/evaluation", get(collection::evaluation))
}

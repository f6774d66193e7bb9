//! Work on the whole collection, which runs once while clients poll.

use std::sync::{Arc, Mutex};

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{Failure, lane::Lane, lock};

/// Takes the work done so far and the whole work.
pub type Progress = Box<dyn Fn(usize, usize) + Send + Sync>;

pub struct Job {
    lane: Lane,
    stage: Arc<Mutex<Stage>>,
}

enum Stage {
    Idle,
    Running { done: usize, total: usize },
    Finished { input: u64, outcome: Result<Value, Failure> },
}

impl Job {
    pub fn new(threads: usize) -> anyhow::Result<Self> {
        Ok(Self { lane: Lane::new(threads, 1)?, stage: Arc::new(Stage::Idle.into()) })
    }

    /// The result for the collection that `input` stands for, or else status 202 and the progress.
    pub fn poll(
        &self,
        input: u64,
        work: impl FnOnce(Progress) -> Result<Value, Failure> + Send + 'static,
    ) -> Response {
        let mut stage = lock(&self.stage);
        let (done, total) = match &*stage {
            Stage::Finished { input: of, outcome } if *of == input => {
                return outcome.as_ref().map(Json).map_err(Failure::clone).into_response();
            }
            &Stage::Running { done, total } => (done, total),
            _ => {
                *stage = Stage::Running { done: 0, total: 0 };
                let (lane, stage, shown) =
                    (self.lane.clone(), self.stage.clone(), self.stage.clone());
                let progress = move |done, total| *lock(&shown) = Stage::Running { done, total };
                tokio::spawn(async move {
                    let outcome = lane.run(|| work(Box::new(progress))).await;
                    *lock(&stage) = Stage::Finished { input, outcome };
                });
                (0, 0)
            }
        };
        (StatusCode::ACCEPTED, Json(json!({ "done": done, "total": total }))).into_response()
    }
}

//! Shapes that visitors gave to search by. They stay in memory, and the oldest make room.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    body::HttpBody,
    extract::Request,
    http::{StatusCode, header},
};
use futures_util::StreamExt;
use shapeprint_mesh::Colouring;
use shapeprint_retrieval::{Measurements, Shape};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Failure, lock};

pub const LARGEST_BYTES: usize = 100_000_000;
/// The newest upload is kept even if it alone is larger.
const KEPT_BYTES: usize = 256 << 20;
const KEPT_SHAPES: usize = 64;
const AT_ONCE: usize = 4;
/// The longest silence within an upload.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Upload {
    pub shape: Shape,
    pub size: Option<Measurements>,
}

pub struct Uploads {
    kept: Mutex<VecDeque<(String, Arc<Upload>)>>,
    arriving: Semaphore,
}

impl Default for Uploads {
    fn default() -> Self {
        Self { kept: Mutex::default(), arriving: Semaphore::new(AT_ONCE) }
    }
}

impl Uploads {
    /// The body, and a turn that bounds how many bodies are in memory.
    pub async fn receive(
        &self,
        request: Request,
    ) -> Result<(Vec<u8>, SemaphorePermit<'_>), Failure> {
        let too_large = || {
            let message = format!("an upload may have up to {} MB", LARGEST_BYTES / 1_000_000);
            Failure::new(StatusCode::PAYLOAD_TOO_LARGE, message)
        };
        let announced = request.body().size_hint().lower();
        if announced > LARGEST_BYTES as u64 && request.headers().contains_key(header::EXPECT) {
            return Err(too_large());
        }
        let turn = self.arriving.acquire().await?;
        let (mut chunks, mut bytes, mut length) =
            (request.into_body().into_data_stream(), Vec::new(), 0);
        let stalled = |_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the upload stalled");
        // Some excess is read and dropped: a client that is cut off never sees the answer.
        while length <= 10 * LARGEST_BYTES
            && let Some(chunk) =
                tokio::time::timeout(PATIENCE, chunks.next()).await.map_err(stalled)?
        {
            let chunk = chunk.map_err(Failure::bad_request)?;
            length += chunk.len();
            if length <= LARGEST_BYTES {
                bytes.extend_from_slice(&chunk);
            }
        }
        if length > LARGEST_BYTES { Err(too_large()) } else { Ok((bytes, turn)) }
    }

    pub fn keep(&self, id: String, upload: Upload) {
        let mut kept = lock(&self.kept);
        kept.retain(|(other, _)| *other != id);
        kept.push_front((id, upload.into()));
        let mut total = 0;
        let fitting = kept.iter().take(KEPT_SHAPES).take_while(|(_, upload)| {
            total += weight(&upload.shape);
            total <= KEPT_BYTES
        });
        let fitting = fitting.count();
        kept.truncate(fitting.max(1));
    }

    pub fn get(&self, id: &str) -> Result<Arc<Upload>, Failure> {
        let kept = lock(&self.kept);
        let found = kept.iter().find(|(other, _)| other == id).map(|(_, upload)| upload.clone());
        found.ok_or_else(|| {
            Failure::new(StatusCode::NOT_FOUND, "that upload is gone; give the file again")
        })
    }
}

fn weight(shape: &Shape) -> usize {
    match shape {
        Shape::Surface(mesh) => {
            let textures = match mesh.colouring() {
                Some(Colouring::Materials(materials)) => {
                    let textures = materials.palette.iter().flat_map(|material| &material.texture);
                    textures.map(|texture| size_of_val(texture.pixels())).sum()
                }
                _ => 0,
            };
            size_of_val(mesh.positions()) + size_of_val(mesh.triangles()) + textures
        }
        Shape::Outline(outline) => size_of_val(outline.points()),
        Shape::Image(image) => image.len(),
    }
}

//! Tests of the public interface.

mod align;
mod compatibility;
mod labelling;
mod segmentation;
mod style;

use shapeprint_samples::{Furniture, FurnitureKind, FurnitureOptions, Placement, furniture};

fn chairs(count: usize, placement: Placement, seed: u64) -> Vec<Furniture> {
    furniture(&FurnitureOptions { kinds: vec![FurnitureKind::Chair], count, placement, seed })
        .unwrap()
}

fn on_threads<T: Send>(count: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(job)
}

//! Tests that need no download use a tiny network with random weights.

mod hub;
mod joint;
mod network;
mod pictures;
mod tiny;
mod views;

use std::sync::LazyLock;

use image::{DynamicImage, RgbImage, RgbaImage};
use shapeprint_embedding::{Network, Precision, ViewFeatures};
use shapeprint_mesh::{
    Mesh, Point,
    primitives::{cube, sphere, torus},
};

fn tiny_network() -> &'static Network {
    static NETWORK: LazyLock<Network> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        tiny::write_network(folder.path(), 0, false);
        // In a pool of its own, since tasks of the shared one may be waiting for it.
        on_threads(1, || Network::load(folder.path(), Precision::Int8).unwrap())
    });
    &NETWORK
}

fn on_threads<T: Send>(count: usize, job: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(job)
}

/// Two rings, two blocks and two balls, none of them symmetric.
fn shapes() -> Vec<Mesh> {
    let bent = |shape: Mesh, by: f64| {
        let bend = |p: &Point| {
            Point::new(1.5 * p.x + by * p.y * p.y, p.y + by * p.z * p.z, 0.7 * p.z + by * p.x * p.x)
        };
        shape.map_positions(bend).unwrap()
    };
    let pairs =
        [torus(10), cube(3), sphere(2)].map(|shape| [bent(shape.clone(), 0.1), bent(shape, 0.14)]);
    pairs.into_iter().flatten().collect()
}

fn features() -> &'static [ViewFeatures] {
    static FEATURES: LazyLock<Vec<ViewFeatures>> = LazyLock::new(|| {
        shapes()
            .iter()
            .map(|shape| ViewFeatures::of_shape(tiny_network(), shape).unwrap())
            .collect()
    });
    &FEATURES
}

fn opaque(picture: RgbImage) -> RgbaImage {
    DynamicImage::from(picture).into_rgba8()
}

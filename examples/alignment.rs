//! A noisy scan in an unknown pose, laid back on its model.
//!
//! `cargo run --release --example alignment`

use shapeprint_matching::{RigidOptions, align_rigidly};
use shapeprint_mesh::{Point, primitives::torus};
use shapeprint_samples::{
    Transformation::{Cloud, Noise, Rigid},
    transform,
};

fn main() -> anyhow::Result<()> {
    let model = torus(30)
        .map_positions(|p| Point::new(2.0 * p.x, p.y + 0.3 * p.x.exp(), p.z + p.y * p.y))?;
    let scan = transform(&model, &[Cloud { points: 5_000 }, Noise { deviation: 0.005 }, Rigid], 1)?;
    let found = align_rigidly(&scan.mesh, &model, &RigidOptions::default())?;
    let left = found.motion.rotation * scan.matrix.fixed_view::<3, 3>(0, 0);
    let degrees = ((left.trace() - 1.0) / 2.0).min(1.0).acos().to_degrees();
    println!("{degrees:.3}° from the true pose, with {:.4?}", found.deviation);
    Ok(())
}

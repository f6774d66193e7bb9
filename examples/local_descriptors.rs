//! Shows which descriptors of a vertex keep their values when a creature changes its pose.
//!
//! `cargo run --release --example local_descriptors`

use anyhow::Result;
use ndarray::{Array2, Axis};
use shapeprint_descriptors::{
    PreparedShape, hks,
    local::{colour_hks, intrinsic_shape_contexts, spin_images, volumetric_hks},
    scale_invariant_hks, wks,
};
use shapeprint_matching::guide_colours;
use shapeprint_mesh::{Colouring, Mesh};
use shapeprint_samples::{Creature, Species};

/// Tables with a row for each vertex.
fn describe(mesh: &Mesh) -> Result<Vec<(&'static str, Array2<f64>)>> {
    let shape = PreparedShape::new(mesh, &Default::default())?;
    let modes = shape.modes()?;
    let invariant = scale_invariant_hks(modes, &Default::default())?.values;
    let contexts = intrinsic_shape_contexts(&shape, invariant.view(), &Default::default())?;
    let tables = [
        ("HKS", hks(modes, &Default::default())?.values),
        ("Scale-invariant HKS", invariant),
        ("WKS", wks(modes, &Default::default())?.values),
        ("Colour HKS", colour_hks(&shape, &Default::default())?.heat.values),
        ("Volumetric HKS", volumetric_hks(&shape, &Default::default())?.heat.values),
        ("Intrinsic shape context", contexts.values),
        ("Spin image", spin_images(&shape, &Default::default())?.values),
    ];
    tables.into_iter().map(|(name, rows)| Ok((name, shape.to_original(rows.view())?))).collect()
}

fn main() -> Result<()> {
    let cat = Creature::new(Species::Cat, &Default::default())?;
    let paint = Colouring::Vertex(guide_colours(&cat.pose(1)));
    let first = describe(&cat.pose(1).with_colouring(paint.clone())?)?;
    let second = describe(&cat.pose(2).with_colouring(paint)?)?;

    println!("{:24} Columns  Change with the pose, over the spread along the surface", "");
    for ((name, before), (_, after)) in first.iter().zip(&second) {
        let change = (after - before).pow2().sum() / before.nrows() as f64;
        let spread = before.var_axis(Axis(0), 0.0).sum();
        println!("{name:24} {:7}  {:.2}", before.ncols(), (change / spread).sqrt());
    }
    Ok(())
}

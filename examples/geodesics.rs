//! Each geodesic method against the great circles of a sphere.
//!
//! `cargo run --release --example geodesics`

use shapeprint_geodesic::{Error, Links, Method, geodesic_distances};
use shapeprint_mesh::primitives::sphere;

fn main() -> Result<(), Error> {
    let sphere = sphere(5);
    let pole = sphere.positions()[0].coords;
    let arcs: Vec<f64> = sphere.positions().iter().map(|point| point.coords.angle(&pole)).collect();
    let edges = [Links::Unfolded, Links::Edges].map(Method::Edges);
    println!("Mean error on {} vertices", arcs.len());
    for method in [Method::Exact, Method::FastMarching, Method::Heat].into_iter().chain(edges) {
        let found = geodesic_distances(&sphere, &[0], method)?;
        let error: f64 = found.iter().zip(&arcs).map(|(found, arc)| (found - arc).abs()).sum();
        println!("{:>7.3}%  {method:?}", 100.0 * error / arcs.iter().sum::<f64>());
    }
    Ok(())
}

//! The heat kernel on a mesh and on a graph, with no eigenbasis.
//!
//! `cargo run --release --example heat_kernel`

use std::f64::consts::PI;

use shapeprint_mesh::primitives;
use shapeprint_spectral::{Error, HeatFlow, graph_laplacian, heat_kernel};

fn main() -> Result<(), Error> {
    let sphere = primitives::sphere(6);
    let source = 5000;
    println!("Heat left at the source on the unit sphere");
    println!("{:>8} {:>10} {:>10}", "time", "mesh", "exact");
    for time in [0.003, 0.03, 0.3, 3.0] {
        let kernel = heat_kernel(&sphere, source, time)?;
        let term = |l: f64| (2.0 * l + 1.0) * (-l * (l + 1.0) * time).exp() / (4.0 * PI);
        let exact: f64 = (0..200).map(f64::from).map(term).sum();
        println!("{time:>8} {:>10.5} {exact:>10.5}", kernel[source]);
    }

    // Two triangles, joined by a weak edge from vertex 2 to vertex 3.
    let strong = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)].map(|(a, b)| (a, b, 1.0));
    let graph = graph_laplacian(6, &[&strong[..], &[(2, 3, 0.05)]].concat())?;
    let flow = HeatFlow::new(&graph, 1.0)?;
    println!("\nOn a graph, from vertex 0 at time 1");
    println!("{:>8} {:>10} {:>10}", "vertex", "heat", "distance");
    for (vertex, heat) in flow.kernel(0)?.into_iter().enumerate() {
        println!("{vertex:>8} {heat:>10.5} {:>10.5}", flow.distance(0, vertex)?);
    }
    Ok(())
}

//! Persistence diagrams and their distances, from plain arrays.
//!
//! `cargo run --release --example persistence [PLOT.svg]`

use ndarray::Array2;
use shapeprint_persistence::{
    Complex, Sweep, bottleneck, diagram_svg, matching_distance, wasserstein,
};

const SIDE: usize = 200;

fn main() -> anyhow::Result<()> {
    // Six towns on a ring road. As the flood rises, lakes form at the low ones and merge.
    let roads = [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 0]];
    let heights = [10.0, 40.0, 25.0, 30.0, 15.0, 50.0];
    let ring = Complex::graph(heights.len(), &roads)?;
    let lakes = ring.diagram(&heights, Sweep::Sublevel)?;
    for ([birth, death], (town, pass)) in lakes.points.iter().zip(&lakes.vertices) {
        match pass {
            Some(pass) => println!(
                "A lake forms in town {town} at {birth}, and spills over town {pass} at {death}"
            ),
            None => println!("A lake forms in town {town} at {birth}, and takes in all others"),
        }
    }

    // With rainfall as a second value at each town, a dry year against a wet one.
    let year = |rain: [f64; 6]| Array2::from_shape_fn((6, 2), |(town, k)| [heights, rain][k][town]);
    let [dry, wet] =
        [[20.0, 30.0, 10.0, 35.0, 25.0, 40.0], [25.0, 45.0, 10.0, 40.0, 30.0, 40.0]].map(year);
    let apart = matching_distance((&ring, dry.view()), (&ring, wet.view()), &Default::default())?;
    println!("The two years are between {:.1} and {:.1} apart", apart.lower, apart.upper);

    // An image of hills and hollows, and the same with ripples of height 0.05.
    let image = |ripples: f64| -> Vec<f64> {
        let places = (0..SIDE * SIDE).map(|pixel| ((pixel % SIDE) as f64, (pixel / SIDE) as f64));
        let hills = |x: f64, y: f64| (x / 11.0).sin() * (y / 13.0).sin() * (x + y) / 400.0;
        places.map(|(x, y)| hills(x, y) + ripples * (0.7 * x).sin() * (0.9 * y).cos()).collect()
    };
    let grid = Complex::grid(&[SIDE, SIDE])?;
    let smooth = grid.diagrams(&image(0.0), Sweep::Sublevel)?;
    let rippled = grid.diagrams(&image(0.05), Sweep::Sublevel)?;
    for (dimension, (a, b)) in smooth.iter().zip(&rippled).enumerate().take(2) {
        let (a, b) = (&a.points, &b.points);
        let (longest, total) = (bottleneck(a, b)?, wasserstein(a, b, &Default::default())?);
        println!("Dimension {dimension}: {} points against {}", a.len(), b.len());
        println!("  bottleneck {longest:.4}, Wasserstein {total:.2}");
    }
    if let Some(path) = std::env::args().nth(1) {
        std::fs::write(path, diagram_svg(&[(0, &rippled[0].points), (1, &rippled[1].points)])?)?;
    }
    Ok(())
}

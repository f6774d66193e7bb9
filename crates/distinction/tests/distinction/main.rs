//! Tests on rings, boxes and balls with bumps, whose classes differ in known places.

mod applications;
mod lists;
mod parts;
mod regions;
mod scores;
mod search;

use std::sync::LazyLock;

use shapeprint_distinction::{
    Basis, Collection, Error, NeighbourLists, NeighbourSearch, RegionOptions, Regions, Signature,
    Sites,
};
use shapeprint_mesh::{Mesh, Point, Vector, primitives};

const OPTIONS: RegionOptions = RegionOptions {
    sites: Sites::Surface(48),
    descriptor: shapeprint_distinction::Descriptor::Harmonic,
    seed: 0,
};
const SHAPES: usize = 12;

/// Class `number % 3`: a long box, the same with a ring at its +x end, or with a ball there.
fn shape(number: usize) -> Mesh {
    let stretch = 1.0 + 0.03 * (number / 3) as f64 + 0.011 * (number % 3) as f64;
    let bar = primitives::cube(4);
    let centre = bar.centroid();
    let bar =
        bar.map_positions(|p| (p - centre).component_mul(&Vector::new(6.0, stretch, 0.7)).into());
    let head = match number % 3 {
        0 => return bar.unwrap(),
        1 => primitives::torus(8),
        _ => primitives::sphere(2),
    };
    let bar = bar.unwrap();
    let (mut positions, mut triangles) = (bar.positions().to_vec(), bar.triangles().to_vec());
    triangles.extend(head.triangles().iter().map(|t| t.map(|v| v + positions.len() as u32)));
    positions.extend(head.positions().iter().map(|p| Point::new(3.5, 0.0, 0.0) + p.coords * 0.7));
    Mesh::new(positions, triangles).unwrap()
}

static DESCRIBED: LazyLock<(Basis, Vec<Signature>)> = LazyLock::new(|| {
    let regions: Vec<_> = (0..SHAPES).map(|n| Regions::new(&shape(n), &OPTIONS).unwrap()).collect();
    let basis = Basis::fit(&regions.iter().collect::<Vec<_>>()).unwrap();
    let shapes = regions.iter().map(|regions| basis.signature(regions).unwrap()).collect();
    (basis, shapes)
});

fn signature(shape: &Mesh) -> Signature {
    DESCRIBED.0.signature(&Regions::new(shape, &OPTIONS).unwrap()).unwrap()
}

/// Of these shapes, in their own classes.
fn collection(members: impl IntoIterator<Item = usize>, neighbours: usize) -> Collection {
    let member = |number: usize| (DESCRIBED.1[number].clone(), Some(number % 3));
    let (shapes, classes): (Vec<_>, _) = members.into_iter().map(member).unzip();
    let lists = NeighbourLists::new(&shapes, neighbours, NeighbourSearch::Scan).unwrap();
    Collection::with_lists(shapes, classes, lists).unwrap()
}

fn moved(shape: &Mesh, scale: f64) -> Mesh {
    let turn = nalgebra::Rotation3::from_euler_angles(0.4, -1.1, 2.3);
    shape.map_positions(|p| (turn * p + Vector::new(9.0, -4.0, 1.0)) * scale).unwrap()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, cause: &str) {
    let message = outcome.err().expect("it was accepted").to_string();
    assert!(message.contains(cause), "{message}");
}

//! Brings every shape to about the same resolution, which bounds the cost of describing it and makes
//! descriptions of different meshings comparable.

use rand::{SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Mesh, Point, SimplifyOptions, Topology, refine, simplify};
use shapeprint_spectral::{PreparedShape, ShapeOptions};

use crate::MethodError;

/// Eigenvalues err by about the square of this, far less than they differ between meshings.
const TOLERANCE: f64 = 1e-2;
/// No edge stays longer than this many times that of an even mesh with the wanted triangles.
const LONGEST_EDGE: f64 = 5.0;

/// A copy with about `triangles` triangles, or a cloud with at most as many points, prepared to give
/// `modes` non-zero eigenpairs.
pub(super) fn prepare(
    shape: &Mesh,
    triangles: usize,
    modes: usize,
) -> Result<PreparedShape, MethodError> {
    let copy = if shape.is_point_cloud() {
        Mesh::point_cloud(spread_out(shape.positions(), triangles))?
    } else {
        remeshed(shape, triangles)?
    };
    let eigenpairs = modes.saturating_add(1);
    let options = ShapeOptions { eigenpairs, tolerance: TOLERANCE, ..ShapeOptions::default() };
    Ok(PreparedShape::new(&copy, &options)?)
}

fn remeshed(shape: &Mesh, triangles: usize) -> Result<Mesh, MethodError> {
    // Colour would only be carried along.
    let mut mesh = Mesh::new(shape.positions().to_vec(), shape.triangles().to_vec())?;
    if mesh.triangles().len() > triangles.saturating_add(triangles / 4) {
        let target = SimplifyOptions::to_triangles(triangles);
        mesh = simplify(
            &mesh,
            &SimplifyOptions { evenness: 0.01, topology: Topology::Free, ..target },
        )?
        .mesh;
    }
    if mesh.triangles().len() < triangles / 2 {
        mesh = refine(&mesh, 0.0, triangles)?;
    }
    let even_edge = (4.0 / 3f64.sqrt() * mesh.area() / triangles as f64).sqrt();
    Ok(refine(&mesh, LONGEST_EDGE * even_edge, triangles.saturating_mul(2))?)
}

/// At most `count` of the points, each as far as can be from those before it. A large cloud is first
/// thinned at random.
fn spread_out(points: &[Point], count: usize) -> Vec<Point> {
    if points.len() <= count {
        return points.to_vec();
    }
    let pool: Vec<Point> =
        points.choose_multiple(&mut Pcg64::seed_from_u64(0), 8 * count).copied().collect();
    let mut gaps = vec![f64::INFINITY; pool.len()];
    let mut next = pool[0];
    let take = |_| {
        let (taken, mut widest) = (next, 0.0);
        for (gap, point) in gaps.iter_mut().zip(&pool) {
            *gap = gap.min((point - taken).norm_squared());
            if *gap > widest {
                (widest, next) = (*gap, *point);
            }
        }
        taken
    };
    (0..count).map(take).collect()
}

//! The few numbers of each shape that stay in memory.

use nalgebra::Matrix3;
use shapeprint_mesh::{Alignable, Mesh, Triangle, Vector};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    chords::Chords,
    tolerance::{Leeway, Tolerance},
};

pub(super) const MOMENTS: usize = 12;
/// Barycentric weight of two corners, and weight of the node. With its permutations the rule is
/// exact to degree 4: Dunavant, *High degree efficient symmetrical Gaussian quadrature rules for
/// the triangle* (1985).
const QUADRATURE: [(f64, f64); 2] = [
    (0.445_948_490_915_965, 0.223_381_589_678_011),
    (0.091_576_213_509_771, 0.109_951_743_655_322),
];

#[derive(Debug, Clone)]
pub(super) struct Summary {
    /// Unchanged by motion, scale, mirroring and subdivision. Each is scaled to move by about as
    /// much as the surface does, in radii.
    pub moments: [f32; MOMENTS],
    pub radius: f64,
    pub leeway: Leeway,
    pub elements: usize,
    pub is_cloud: bool,
    /// A hash of how the triangles are joined, whatever their numbering.
    connectivity: u64,
}

impl Summary {
    pub fn new(shape: &Alignable, tolerance: Tolerance) -> Self {
        let (mesh, frame, radius) = (shape.mesh(), shape.frame(), shape.radius());
        let sums = Sums::over(mesh, |vertex| (mesh.positions()[vertex] - frame.centre) / radius);
        let mean = |sum: f64| sum / sums.mass;
        let sorted = |tensor: Matrix3<f64>| {
            let mut values: [f64; 3] = tensor.map(mean).symmetric_eigenvalues().into();
            values.sort_by(f64::total_cmp);
            values.map(|value| value.max(0.0))
        };
        let spreads: [f64; 3] = frame.variances.map(|v| v.sqrt() * frame.scale / radius).into();
        let ([steepest, steep, _], outer) = (sorted(sums.normals), sorted(sums.fourth));
        let area = if mesh.is_point_cloud() { 0.0 } else { sums.mass.ln() };
        let others = [
            mean(sums.third.norm()),
            mean(sums.support).sqrt() / 2.0,
            steepest / 2.0,
            steep / 2.0,
            area / 4.0,
            mean(sums.fourth.trace()).powf(0.25),
        ];
        let moments = [&spreads[..], &outer.map(f64::sqrt), &others].concat();
        Self {
            moments: std::array::from_fn(|i| moments[i] as f32),
            radius,
            leeway: tolerance.of_shape(frame, radius, Chords::new(mesh).largest()),
            elements: mesh.elements(),
            is_cloud: mesh.is_point_cloud(),
            connectivity: connectivity(mesh),
        }
    }

    /// With one triangulation, neither is a remeshing of the other: what differs was designed so.
    pub fn leeway_with(&self, other: &Self) -> Leeway {
        let leeway = self.leeway.with(other.leeway);
        let is_remeshed = self.connectivity != other.connectivity;
        Leeway { most: if is_remeshed { leeway.most } else { leeway.granted }, ..leeway }
    }

    /// Whether a rigid motion could lay one on the other. Centroid and farthest vertex can each move.
    pub fn may_have_size_of(&self, other: &Self) -> bool {
        (self.radius / other.radius).ln().abs() <= 3.0 * self.leeway_with(other).most
    }
}

fn connectivity(mesh: &Mesh) -> u64 {
    let mut degrees = vec![0_u32; mesh.positions().len()];
    mesh.triangles().as_flattened().iter().for_each(|&vertex| degrees[vertex as usize] += 1);
    let hash = |triangle: &Triangle| {
        let mut around = triangle.map(|vertex| degrees[vertex as usize]);
        around.sort_unstable();
        xxh3_64(around.map(u32::to_le_bytes).as_flattened())
    };
    mesh.triangles().iter().map(hash).fold(0, u64::wrapping_add)
}

/// Integrals over the surface, or sums over a cloud, at position x with normal n.
#[derive(Default)]
struct Sums {
    mass: f64,
    /// |x|² x
    third: Vector,
    /// |x|² x xᵀ
    fourth: Matrix3<f64>,
    /// n nᵀ
    normals: Matrix3<f64>,
    /// (n · x)²
    support: f64,
}

impl Sums {
    fn over(mesh: &Mesh, position: impl Fn(usize) -> Vector) -> Self {
        let mut sums = Self::default();
        for triangle in mesh.triangles() {
            let corners @ [a, b, c] = triangle.map(|vertex| position(vertex as usize));
            let doubled = (b - a).cross(&(c - a));
            let Some(normal) = doubled.try_normalize(0.0) else { continue };
            let area = doubled.norm() / 2.0;
            sums.normals += normal * area * normal.transpose();
            sums.support += normal.dot(&a).powi(2) * area;
            for (share, weight) in QUADRATURE {
                for corner in corners {
                    sums.add((a + b + c) * share + corner * (1.0 - 3.0 * share), weight * area);
                }
            }
        }
        if sums.mass == 0.0 {
            (0..mesh.positions().len()).for_each(|vertex| sums.add(position(vertex), 1.0));
        }
        sums
    }

    fn add(&mut self, x: Vector, weight: f64) {
        let moment = x * (x.norm_squared() * weight);
        self.mass += weight;
        self.third += moment;
        self.fourth += moment * x.transpose();
    }
}

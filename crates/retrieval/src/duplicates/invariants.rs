//! Numbers that motion, scale, mirroring and subdivision leave alone, and how far facets move them.

use nalgebra::Matrix3;
use shapeprint_mesh::{Mesh, Vector};

use super::chords::Chords;
use crate::moments::{Layout, Sums, eigenvalues, gaussian_curvatures};

/// Moments of the area come first, then those of the curvature.
pub(super) const OF_AREA: usize = 12;
/// The first of those are the spreads along the principal axes.
pub(super) const SPREADS: usize = 3;
pub(super) const COUNT: usize = OF_AREA + OF_CURVATURE;
const OF_CURVATURE: usize = 7;
/// Its place among the moments of the curvature.
pub(super) const FOURTH_MOMENT: usize = OF_CURVATURE - 1;
/// How far the layouts of one design may differ for rounding.
const LAYOUT: f64 = 4e-4;
/// Barycentric weight of two corners, and weight of the node. With its permutations the rule is
/// exact to degree 4: Dunavant, *High degree efficient symmetrical Gaussian quadrature rules for
/// the triangle* (1985).
const QUADRATURE: [(f64, f64); 2] = [
    (0.445_948_490_915_965, 0.223_381_589_678_011),
    (0.091_576_213_509_771, 0.109_951_743_655_322),
];

/// Of the area, or of a cloud's points. Each moves by about as much as the surface does.
///
/// `positions` are about the centroid, at a root mean square radius of 1.
pub(super) fn of_area(mesh: &Mesh, positions: &[Vector]) -> [f64; OF_AREA] {
    let (mut sums, mut normals, mut support) = (Sums::default(), Matrix3::zeros(), 0.0);
    for triangle in mesh.triangles() {
        let corners @ [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
        let doubled = (b - a).cross(&(c - a));
        let Some(normal) = doubled.try_normalize(0.0) else { continue };
        let area = doubled.norm() / 2.0;
        normals += normal * area * normal.transpose();
        support += normal.dot(&a).powi(2) * area;
        for (share, weight) in QUADRATURE {
            for corner in corners {
                sums.add((a + b + c) * share + corner * (1.0 - 3.0 * share), weight * area);
            }
        }
    }
    let area = if sums.mass > 0.0 { sums.mass.ln() } else { 0.0 };
    if sums.mass == 0.0 {
        positions.iter().for_each(|&position| sums.add(position, 1.0));
    }
    let roots = |tensor| eigenvalues(tensor / sums.mass).map(|value| value.max(0.0).sqrt());
    let ([a, b, c], [d, e, f]) = (roots(sums.second), roots(sums.fourth).map(|root| root / 2.0));
    let [steepest, steep, _] = eigenvalues(normals / sums.mass);
    let (third, fourth) = (sums.third.norm() / sums.mass, sums.fourth.trace() / sums.mass);
    let support = (support / sums.mass).sqrt() / 2.0;
    [
        a,
        b,
        c,
        d,
        e,
        f,
        third / 3.0,
        fourth.powf(0.25),
        support,
        steepest / 2.0,
        steep / 2.0,
        area / 4.0,
    ]
}

/// How far a solid's facets can have moved its moments of area from those of its true surface.
pub(super) fn area_slack(mesh: &Mesh, chords: &Chords, scale: f64) -> [f64; OF_AREA] {
    let (mut whole, mut sag, mut turn) = (0.0, 0.0, 0.0);
    for (vertex, area) in mesh.vertex_areas().into_iter().enumerate() {
        whole += area;
        sag += area * chords.of_vertex(vertex) / scale;
        turn += area * chords.squared_turns[vertex];
    }
    // A polygon's perimeter falls short by the same share however thin the rod.
    let (sag, turn) = (sag / whole / 4.0, turn / whole / 24.0);
    std::array::from_fn(|moment| if moment < 8 { sag } else { 2.0 * sag + turn })
}

/// Moments of a closed surface's Gaussian curvature, in units of a sphere's.
///
/// A hole weighs as much as the whole part here, however small it is, so these tell where the holes,
/// steps and keyways are, which the moments of area hardly do.
pub(super) struct Curvature {
    pub moments: [f64; OF_CURVATURE],
    /// The sum of the curvature without its sign.
    pub weight: f64,
    /// That sum, weighted by the sag of the facets.
    pub sag: f64,
    /// With how far a rescaled copy's can be from it.
    pub layout: (Layout, f32),
}

impl Curvature {
    pub fn new(mesh: &Mesh, positions: &[Vector], chords: &Chords, scale: f64) -> Self {
        let curvatures = gaussian_curvatures(mesh, positions);
        let (mut sums, mut weight, mut sag, mut rounded) = (Sums::default(), 0.0, 0.0, 0.0);
        for (vertex, (&position, &curvature)) in positions.iter().zip(&curvatures).enumerate() {
            sums.add(position, curvature);
            weight += curvature.abs();
            let own = curvature.abs() * chords.of_vertex(vertex) / scale;
            sag += own;
            rounded += if chords.is_corner[vertex] { 0.0 } else { own };
        }
        let layout = (Layout::new(positions, &curvatures), (LAYOUT + rounded / weight) as f32);
        let [a, b, c] = eigenvalues(sums.second).map(|value| value / 3.0);
        let (third, fourth) = (sums.third.norm() / 8.0, sums.fourth.trace() / 20.0);
        Self {
            moments: [sums.mass, sums.first.norm(), a, b, c, third, fourth],
            weight,
            sag,
            layout,
        }
    }
}

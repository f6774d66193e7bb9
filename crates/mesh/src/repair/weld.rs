//! Groups vertices that coincide within a tolerance.

use crate::{Mesh, Point, Vector, components::DisjointSets};

/// Of the shape's diameter: a few units in the last place of `f32` or of six printed digits.
const SHARE_OF_DIAMETER: f64 = 1e-6;
/// Of the median triangle's length, so that a distant piece cannot melt the rest.
const SHARE_OF_TRIANGLE: f64 = 1e-3;
/// Cells are this many tolerances wide, so that few searches cross into a second cell.
const CELL_WIDTH: f64 = 64.0;
const COMPARISONS_PER_POINT: usize = 256;
const NONE: u32 = u32::MAX;

/// For each vertex, the lowest-numbered vertex that it coincides with.
///
/// Closeness is chained, so the groups do not depend on the order of the vertices.
pub(crate) fn coincident_vertices(mesh: &Mesh) -> Vec<u32> {
    let tolerance = Some(tolerance(mesh)).filter(|t| t.is_normal() && *t < 1e200).unwrap_or(0.0);
    // Crowded cells mean detail below the tolerance, which a smaller one then preserves.
    [1.0, 1e-3, 1e-6]
        .into_iter()
        .find_map(|scale| group(mesh.positions(), tolerance * scale, COMPARISONS_PER_POINT))
        .or_else(|| group(mesh.positions(), 0.0, usize::MAX))
        .expect("a search without a budget finishes")
}

/// A quick and generous test of whether any of some vertices of a mesh would be merged.
pub(crate) fn any_may_coincide(points: &[Point], typical_length: f64) -> bool {
    let roots = group(points, 4.0 * SHARE_OF_TRIANGLE * typical_length, COMPARISONS_PER_POINT);
    roots.is_none_or(|roots| roots.into_iter().ne(0..points.len() as u32))
}

fn tolerance(mesh: &Mesh) -> f64 {
    let positions = mesh.positions();
    let Some(origin) = positions.first() else { return 0.0 };
    let mean =
        origin + positions.iter().map(|p| p - origin).sum::<Vector>() / positions.len() as f64;
    let radius = positions.iter().map(|p| (p - mean).norm_squared()).fold(0.0, f64::max).sqrt();
    let squared_length = |triangle| {
        let [a, b, c] = mesh.corners(triangle);
        ((b - a).norm_squared() + (c - b).norm_squared() + (a - c).norm_squared()) / 3.0
    };
    // The bits of positive floats sort as the floats do.
    let mut lengths: Vec<u64> =
        mesh.triangles().iter().map(|t| squared_length(t).to_bits()).collect();
    let middle = lengths.len() / 2;
    let typical = match lengths.is_empty() {
        true => f64::INFINITY,
        false => f64::from_bits(*lengths.select_nth_unstable(middle).1).sqrt(),
    };
    (SHARE_OF_DIAMETER * 2.0 * radius).min(SHARE_OF_TRIANGLE * typical)
}

/// Gives up after `comparisons_per_point` on average.
fn group(points: &[Point], tolerance: f64, comparisons_per_point: usize) -> Option<Vec<u32>> {
    // Adding this rounds a coordinate to its cell; with no tolerance, a cell is one value.
    let rounder = tolerance * CELL_WIDTH * 1.5 / f64::EPSILON;
    let cell = |p: &Point, shift: f64| [p.x, p.y, p.z].map(|x| (x + shift + rounder).to_bits());
    let mut heads = vec![NONE; (4 * points.len()).next_power_of_two().max(2)];
    let unused_bits = 64 - heads.len().trailing_zeros();
    let bucket = |cell: [u64; 3]| {
        let mix = |hash: u64, x: u64| (hash ^ x ^ (x >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (cell.into_iter().fold(0_u64, |hash, x| mix(hash.rotate_left(29), x)) >> unused_bits)
            as usize
    };
    let mut next = vec![NONE; points.len()];
    let mut sets = DisjointSets::new(points.len());
    let mut budget = comparisons_per_point.saturating_mul(points.len());
    'points: for (point, number) in points.iter().zip(0_u32..) {
        let (low, high) = (cell(point, -tolerance), cell(point, tolerance));
        let crossed = (0..3).fold(0, |axes, axis| axes | u8::from(low[axis] != high[axis]) << axis);
        let mut upper_axes = crossed;
        loop {
            let pick = |axis: usize| [low, high][usize::from(upper_axes >> axis & 1)][axis];
            let mut other = heads[bucket([0, 1, 2].map(pick))];
            while other != NONE {
                budget = budget.checked_sub(1)?;
                let offset = points[other as usize] - point;
                if offset.norm_squared() <= tolerance * tolerance && offset.amax() <= tolerance {
                    sets.join(number, other);
                    // An exact copy adds nothing to the table, and its neighbours are known.
                    if offset == Vector::zeros() {
                        continue 'points;
                    }
                }
                other = next[other as usize];
            }
            if upper_axes == 0 {
                break;
            }
            upper_axes = (upper_axes - 1) & crossed;
        }
        next[number as usize] = std::mem::replace(&mut heads[bucket(cell(point, 0.0))], number);
    }
    Some(sets.into_roots())
}

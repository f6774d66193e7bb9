//! Handles between parts that are near in space and far apart along the surface.

use rand_pcg::Pcg64;
use shapeprint_geodesic::edge_distances;
use shapeprint_mesh::{Mesh, Triangle};

use super::{
    Transformed,
    damage::{diagonal, random_vertices},
    rearranged,
};
use crate::Error;

/// Each short cut is the best of those that start at this many random places.
const TRIES: usize = 4;
/// A gap counts as longer by this share of the diagonal, so that creases do not win.
const GAP_MARGIN: f64 = 0.02;

/// Adds `count` handles to a repaired mesh, or as many as it has room for.
pub(super) fn short_cuts(
    mesh: &Mesh,
    count: usize,
    random: &mut Pcg64,
) -> Result<Transformed, Error> {
    let mut result = mesh.clone();
    let mut is_used = vec![false; mesh.positions().len()];
    for _ in 0..count {
        let Some(ends) = best_ends(&result, &is_used, random)? else { continue };
        for vertex in ends.iter().flat_map(|&end| result.triangles()[end]) {
            is_used[vertex as usize] = true;
        }
        result = bridged(&result, ends)?;
    }
    Ok(Transformed::in_place(result))
}

/// Two triangles, if possible facing each other, whose joining saves the most way.
fn best_ends(
    mesh: &Mesh,
    is_used: &[bool],
    random: &mut Pcg64,
) -> Result<Option<[usize; 2]>, Error> {
    let (triangles, margin) = (mesh.triangles(), GAP_MARGIN * diagonal(mesh));
    let is_free = |triangle: &Triangle| triangle.iter().all(|&vertex| !is_used[vertex as usize]);
    let mut best = None;
    for start in random_vertices(mesh, TRIES, random)? {
        let Some(first) = triangles.iter().position(|t| t.contains(&start) && is_free(t)) else {
            continue;
        };
        let ways = edge_distances(mesh, &triangles[first])?;
        // A tube must not reuse an edge.
        let touching = triangles.iter().filter(|t| t.iter().any(|v| triangles[first].contains(v)));
        let near: Vec<u32> = touching.flatten().copied().collect();
        let normal = mesh.area_vector(&triangles[first]);
        for (second, triangle) in triangles.iter().enumerate().filter(|(_, t)| is_free(t)) {
            let way = triangle.iter().map(|&v| ways[v as usize]).fold(f64::MAX, f64::min);
            let gap = mesh.corners(triangle)[0] - mesh.positions()[start as usize];
            let is_facing = normal.dot(&gap) > 0.0 && mesh.area_vector(triangle).dot(&gap) < 0.0;
            let merit = (is_facing, way.min(1e3 * margin) / (gap.norm() + margin));
            if best.is_none_or(|(highest, _)| merit > highest)
                && !triangle.iter().any(|v| near.contains(v))
            {
                best = Some((merit, [first, second]));
            }
        }
    }
    Ok(best.map(|(_, ends)| ends))
}

/// Replaces two triangles by a tube of six, which take the colour of the first.
fn bridged(mesh: &Mesh, ends: [usize; 2]) -> Result<Mesh, Error> {
    let [near, far] = ends.map(|end| mesh.triangles()[end]);
    let turned = |turn: usize| [far[turn], far[(turn + 2) % 3], far[(turn + 1) % 3]];
    let length = |far: &Triangle| {
        let pairs = mesh.corners(&near).into_iter().zip(mesh.corners(far));
        pairs.map(|(a, b)| (a - b).norm_squared()).sum::<f64>()
    };
    let far = (0..3).map(turned).min_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or(far);
    let side = |i: usize| {
        let j = (i + 1) % 3;
        [[near[i], near[j], far[j]], [near[i], far[j], far[i]]]
    };

    let others = (0..mesh.triangles().len()).filter(|triangle| !ends.contains(triangle));
    let sources: Vec<u32> = others.chain([ends[0]; 6]).map(|triangle| triangle as u32).collect();
    let vertices: Vec<u32> = (0..mesh.positions().len() as u32).collect();
    let coloured = rearranged(mesh, &vertices, &sources, [0, 1, 2])?.mesh;
    let kept = coloured.triangles()[..sources.len() - 6].iter().copied();
    let plain = Mesh::new(mesh.positions().to_vec(), kept.chain((0..3).flat_map(side)).collect())?;
    Ok(match coloured.colouring() {
        Some(colouring) => plain.with_colouring(colouring.clone())?,
        None => plain,
    })
}

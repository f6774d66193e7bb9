mod orient;
mod weld;

pub(crate) use weld::{any_may_coincide, coincident_vertices};

use crate::{
    Groups, KdTree, Mesh, Point, Triangle, colour::mean_colours, mesh::has_repeated_corner,
};

/// A cleaned copy of a mesh, and where the original's elements went.
#[derive(Debug, Clone, PartialEq)]
pub struct Repaired {
    /// The copy. Its vertices and triangles keep the order of the original's.
    pub mesh: Mesh,
    /// For each original vertex, its vertex in the copy; for a loose one, the nearest.
    pub vertex_map: Vec<u32>,
    /// The original vertices, ascending, that lie at no vertex of the copy.
    pub loose_vertices: Vec<u32>,
    /// For each original triangle, its triangle in the copy, which duplicates share; `None` if it
    /// had no three distinct corners.
    pub triangle_map: Vec<Option<u32>>,
}

/// Welds, drops what adds nothing to the surface, and winds it outward. Takes linear time.
///
/// 1. Vertices merge, at their mean, if closer than both 10⁻⁶ of the shape's diameter and 10⁻³ of
///    its median triangle. Which ones merge does not depend on units, placement or numbering.
/// 2. Triangles with a repeated corner go, as do copies of a triangle in either winding. Thin ones
///    stay even at zero area, since they hold the surface together.
/// 3. Vertices without a triangle go. If no triangle is left, the shape is a point cloud, and all
///    distinct points stay.
/// 4. Triangles that meet in pairs along an edge get the same winding, facing outward.
///
/// Colour is kept. A clean mesh comes back unchanged.
pub fn repair(mesh: &Mesh) -> Repaired {
    let welded = weld(mesh);
    let reversed = orient::reversals(&welded.mesh);
    Repaired { mesh: welded.mesh.with_reversed(&reversed), ..welded }
}

/// The first three steps of [`repair`].
pub(crate) fn weld(mesh: &Mesh) -> Repaired {
    let roots = coincident_vertices(mesh);
    let mut triangles: Vec<Triangle> =
        mesh.triangles().iter().map(|t| t.map(|v| roots[v as usize])).collect();

    let mut triangle_map = first_copies(roots.len(), &triangles);
    let mut sources = Vec::with_capacity(triangles.len());
    for t in 0..triangles.len() {
        triangle_map[t] = match triangle_map[t] {
            Some(first) if first as usize == t => {
                triangles[sources.len()] = triangles[t];
                sources.push(first);
                Some(sources.len() as u32 - 1)
            }
            first => first.and_then(|first| triangle_map[first as usize]),
        };
    }
    triangles.truncate(sources.len());

    let mut is_used = vec![triangles.is_empty(); roots.len()];
    triangles.as_flattened().iter().for_each(|&v| is_used[v as usize] = true);
    let mut vertex_map = vec![0; roots.len()];
    let mut positions: Vec<Point> = Vec::with_capacity(roots.len());
    let (mut members, mut loose_vertices) = (Vec::with_capacity(roots.len()), Vec::new());
    for (v, (&root, position)) in roots.iter().zip(mesh.positions()).enumerate() {
        if !is_used[root as usize] {
            loose_vertices.push(v as u32);
        } else if root as usize == v {
            vertex_map[v] = positions.len() as u32;
            positions.push(*position);
            members.push(1_u32);
        } else {
            vertex_map[v] = vertex_map[root as usize];
            let (mean, count) =
                (&mut positions[vertex_map[v] as usize], &mut members[vertex_map[v] as usize]);
            *count += 1;
            *mean += (position - *mean) / f64::from(*count);
        }
    }
    triangles.as_flattened_mut().iter_mut().for_each(|v| *v = vertex_map[*v as usize]);
    if !loose_vertices.is_empty() {
        let tree = KdTree::new(&positions);
        for &v in &loose_vertices {
            vertex_map[v as usize] = tree.nearest(&mesh.positions()[v as usize]).unwrap_or(0);
        }
    }

    let merge = |colours: &[_]| {
        let kept = (0..roots.len()).filter(|&v| is_used[roots[v] as usize]);
        mean_colours(positions.len(), kept.map(|v| (vertex_map[v], colours[v])))
    };
    let colouring = mesh.colouring().map(|c| c.derive(&sources, merge, |_, uvs| uvs));
    let mesh = Mesh::from_parts(positions, triangles, colouring);
    Repaired { mesh, vertex_map, loose_vertices, triangle_map }
}

/// For each triangle, the first one on the same three vertices; `None` if it repeats a corner.
pub(crate) fn first_copies(vertices: usize, triangles: &[Triangle]) -> Vec<Option<u32>> {
    let proper = triangles.iter().zip(0_u32..).filter(|(t, _)| !has_repeated_corner(t));
    let mut by_lowest_corner = Groups::new(
        vertices,
        proper.map(|(&[a, b, c], t)| {
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            (low, (u64::from(a ^ b ^ c ^ low ^ high) << 32 | u64::from(high), t))
        }),
    );
    let mut firsts = vec![None; triangles.len()];
    for vertex in 0..vertices {
        let group = by_lowest_corner.of_mut(vertex);
        group.sort_by_key(|&(others, _)| others);
        for copies in group.chunk_by(|a, b| a.0 == b.0) {
            copies.iter().for_each(|&(_, t)| firsts[t as usize] = Some(copies[0].1));
        }
    }
    firsts
}

//! Parts that are given for edges, as MeshCNN's `.eseg` files give them.

use shapeprint_mesh::{Edges, Mesh};

use crate::Error;

/// The part of each triangle, from that of each edge: the one that two of its sides have, or else
/// the middle number.
///
/// Edges are numbered as they first appear, going through the triangles from corner to corner.
pub fn parts_from_edges(mesh: &Mesh, of_edges: &[u32]) -> Result<Vec<u32>, Error> {
    let edges = Edges::new(mesh);
    let (found, expected) = (of_edges.len(), edges.ends().len());
    if found != expected {
        return Err(Error::WrongLength { what: "edge labels", found, expected });
    }
    let (mut parts, mut unused) = (vec![None; expected], of_edges.iter().copied());
    let of_triangle = |sides: &[u32; 3]| {
        let mut three = sides.map(|edge| {
            *parts[edge as usize].get_or_insert_with(|| unused.next().unwrap_or_default())
        });
        three.sort_unstable();
        three[1]
    };
    Ok(edges.of_triangle().iter().map(of_triangle).collect())
}

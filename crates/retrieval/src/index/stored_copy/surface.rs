//! The copy of a mesh or a point cloud.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use shapeprint_mesh::{
    Bounds, Colouring, Mesh, Point, Rgb, SimplifyOptions, Topology, Vector, refine, simplify,
};

use crate::MethodError;

/// Larger meshes are simplified to half of this, and larger clouds thinned to it.
const MAX_ELEMENTS: usize = 40_000;
/// Faces stand in for a texture. Edges are split down to this length on a shape of area 1, which
/// gives about 10,000 of them.
const TEXTURED_EDGE: f64 = 0.022;
/// See [`SimplifyOptions::evenness`]: flat sides need vertices to keep their colours.
const COLOURED_EVENNESS: f64 = 0.01;
/// Grid steps along the longest side of the bounding box.
const STEPS: f64 = 65_535.0;

/// Written by `postcard`, which gives small integers fewer bytes; hence the differences.
#[derive(Serialize, Deserialize)]
struct StoredCopy {
    origin: [f64; 3],
    step: f64,
    /// Each vertex's grid cell minus the previous vertex's.
    moves: Vec<[i32; 3]>,
    /// Each corner's vertex, counted back from the first vertex not yet used.
    corners: Vec<u32>,
    vertex_colours: Vec<Rgb>,
    face_colours: Vec<Rgb>,
}

pub(super) fn encode(shape: &Mesh) -> Result<Vec<u8>, MethodError> {
    let shape = &*remeshed(shape)?;
    let (kept, corners) = vertices_by_first_use(shape);
    let positions = kept.iter().map(|&vertex| shape.positions()[vertex]);
    let bounds = Bounds::around(positions.clone()).ok_or("the shape has no vertices")?;
    let step = (bounds.max / STEPS - bounds.min / STEPS).max().max(f64::MIN_POSITIVE);
    let mut previous = [0; 3];
    let moves = positions.map(|position| {
        let cell: [i32; 3] = ((position - bounds.min) / step).map(|x| (x + 0.5) as i32).into();
        let from = std::mem::replace(&mut previous, cell);
        [0, 1, 2].map(|axis| cell[axis] - from[axis])
    });
    let (vertex_colours, face_colours) = match shape.colouring() {
        Some(Colouring::Vertex(colours)) => (kept.iter().map(|&v| colours[v]).collect(), vec![]),
        _ => (vec![], (0..shape.triangles().len()).map_while(|t| mean_colour(shape, t)).collect()),
    };
    let (origin, moves) = (bounds.min.into(), moves.collect());
    let copy = StoredCopy { origin, step, moves, corners, vertex_colours, face_colours };
    Ok(postcard::to_stdvec(&copy)?)
}

/// Fine enough to show a texture, and no larger than the limit.
fn remeshed(shape: &Mesh) -> Result<Cow<'_, Mesh>, MethodError> {
    let mut shape = Cow::Borrowed(shape);
    if let Some(Colouring::Materials(materials)) = shape.colouring()
        && materials.palette.iter().any(|material| material.texture.is_some())
    {
        let budget = shape.triangles().len() + MAX_ELEMENTS / 2;
        shape = Cow::Owned(refine(&shape, TEXTURED_EDGE * shape.area().sqrt(), budget)?);
    }
    if shape.triangles().len() > MAX_ELEMENTS {
        let plain = SimplifyOptions::to_triangles(MAX_ELEMENTS / 2);
        let evenness = shape.colouring().map_or(plain.evenness, |_| COLOURED_EVENNESS);
        let options = SimplifyOptions { topology: Topology::Free, evenness, ..plain };
        shape = Cow::Owned(simplify(&shape, &options)?.mesh);
    }
    Ok(shape)
}

/// Over the centres of a triangle's quarters. Squared levels mix nearly as light does.
fn mean_colour(shape: &Mesh, triangle: usize) -> Option<Rgb> {
    let mut squares = [0.0; 3];
    for sixths in [[2.0, 2.0, 2.0], [4.0, 1.0, 1.0], [1.0, 4.0, 1.0], [1.0, 1.0, 4.0]] {
        let colour = shape.colour_at(triangle, sixths.map(|weight| weight / 6.0))?;
        squares = [0, 1, 2].map(|channel| squares[channel] + f32::from(colour[channel]).powi(2));
    }
    Some(squares.map(|sum| ((sum / 4.0).sqrt() + 0.5) as u8))
}

/// The vertices to keep, and [`StoredCopy::corners`]. Loose vertices go: they may lie far off.
fn vertices_by_first_use(shape: &Mesh) -> (Vec<usize>, Vec<u32>) {
    let count = shape.positions().len();
    if shape.is_point_cloud() {
        // A fixed stride could fall in step with a scanner's rows.
        let mut random = <rand_pcg::Pcg64Mcg as rand::SeedableRng>::seed_from_u64(0);
        let kept = rand::seq::index::sample(&mut random, count, count.min(MAX_ELEMENTS));
        let mut kept = kept.into_vec();
        kept.sort_unstable();
        return (kept, Vec::new());
    }
    let mut numbers = vec![u32::MAX; count];
    let mut kept = Vec::with_capacity(count);
    let corners = shape.triangles().as_flattened().iter().map(|&vertex| {
        let (number, unused) = (&mut numbers[vertex as usize], kept.len() as u32);
        if *number == u32::MAX {
            *number = unused;
            kept.push(vertex as usize);
        }
        unused - *number
    });
    let corners = corners.collect();
    (kept, corners)
}

/// None if the bytes are damaged.
pub(super) fn decode(bytes: &[u8]) -> Option<Mesh> {
    let copy: StoredCopy = postcard::from_bytes(bytes).ok()?;
    let mut cell = Vector::zeros();
    let positions = copy.moves.iter().map(|step| {
        cell += Vector::from(step.map(f64::from));
        Point::from(copy.origin) + cell * copy.step
    });
    let mut unused = 0_u32;
    let mut vertex = |back: u32| {
        let vertex = unused.wrapping_sub(back);
        unused += u32::from(back == 0);
        vertex
    };
    let triangles = copy.corners.as_chunks::<3>().0.iter().map(|corners| corners.map(&mut vertex));
    let mesh = Mesh::new(positions.collect(), triangles.collect()).ok()?;
    if !copy.vertex_colours.is_empty() {
        mesh.with_colouring(Colouring::Vertex(copy.vertex_colours)).ok()
    } else if !copy.face_colours.is_empty() {
        mesh.with_colouring(Colouring::Face(copy.face_colours)).ok()
    } else {
        Some(mesh)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use shapeprint_mesh::primitives;

    use super::*;

    fn round_trip(shape: &Mesh) -> Mesh {
        decode(&encode(shape).unwrap()).unwrap()
    }

    #[test]
    fn corners_move_by_half_a_step_at_most_at_any_scale() {
        for scale in [1e-8, 1.0, 1e8] {
            let offset = Vector::repeat(1e3 * scale);
            let shape = primitives::sphere(3).map_positions(|p| p * scale + offset).unwrap();
            let copy = round_trip(&shape);
            assert_eq!(copy.triangles().len(), shape.triangles().len());
            for (ours, theirs) in copy.triangles().iter().zip(shape.triangles()) {
                for (a, b) in copy.corners(ours).iter().zip(shape.corners(theirs)) {
                    assert!((a - b).amax() <= 1.001 * scale / STEPS);
                }
            }
            assert!(encode(&shape).unwrap().len() < 8 * shape.triangles().len());
        }
    }

    #[test]
    fn colours_stay_on_their_corners() {
        let shape = primitives::cube(2);
        let by_vertex = (0..shape.positions().len()).map(|v| [v as u8, 7, 9]).collect();
        let by_face = (0..shape.triangles().len()).map(|t| [1, t as u8, 3]).collect();
        for colouring in [Colouring::Vertex(by_vertex), Colouring::Face(by_face)] {
            let shape = shape.clone().with_colouring(colouring).unwrap();
            let copy = round_trip(&shape);
            for triangle in 0..shape.triangles().len() {
                let colour = |mesh: &Mesh| mesh.colour_at(triangle, [0.0, 1.0, 0.0]).unwrap();
                assert_eq!(colour(&copy), colour(&shape));
            }
        }
    }

    #[test]
    fn large_shapes_shrink_and_keep_their_form() {
        let shape = primitives::sphere(6);
        let copy = round_trip(&shape);
        assert!(copy.triangles().len() <= MAX_ELEMENTS / 2);
        assert_relative_eq!(copy.area(), shape.area(), max_relative = 1e-3);

        let cloud = round_trip(&Mesh::point_cloud(shape.positions().to_vec()).unwrap());
        assert_eq!(cloud.positions().len(), MAX_ELEMENTS);
        assert!(cloud.positions().iter().all(|p| (p.coords.norm() - 1.0).abs() < 1e-4));
    }

    #[test]
    fn truncated_bytes_are_refused() {
        let bytes = encode(&primitives::cube(1)).unwrap();
        assert!((0..bytes.len()).all(|length| decode(&bytes[..length]).is_none()));
    }
}

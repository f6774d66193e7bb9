use std::collections::VecDeque;

use shapeprint_geodesic::{EdgePaths, Links};
use shapeprint_mesh::{Colouring, Edges, Frame, Groups, Mesh, Point, Vector, refine, repair};

use super::Pattern;
use crate::Error;

/// Edges are split down to this length on a shape of area 1, so that any mesh shows the patterns.
const LONGEST_EDGE: f64 = 0.03;
/// The most triangles that splitting may add.
const ADDED_TRIANGLES: usize = 100_000;
/// As many as the pattern with the most cells needs.
pub(super) const CENTRES: usize = 60;
/// Rounds of averaging that spread rest positions evenly between landmarks.
const RELAXATIONS: usize = 30;

/// A surface that is ready to take any [`Pattern`].
///
/// Patterns are laid out on a shape at rest. A canvas knows where each of its vertices lay then, so
/// the paint follows the skin into [any pose](Self::posed).
#[derive(Debug, Clone)]
pub struct Canvas {
    mesh: Mesh,
    /// For each vertex as it was given, its vertex of `mesh`.
    vertex_map: Vec<u32>,
    /// For each vertex of `mesh`, its position at rest, along the principal axes at an area of 1.
    rest: Vec<Point>,
    /// Rest positions spread over the surface, each the farthest from those before it.
    centres: Vec<Point>,
}

impl Canvas {
    /// Takes a shape with triangles as it lies at rest.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let (mesh, vertex_map) = primed(shape)?;
        let frame = Frame::new(&mesh)?;
        let scale = frame.scale / mesh.area().sqrt();
        let rest: Vec<_> = mesh.positions().iter().map(|p| frame.coordinates(p) * scale).collect();
        let tip = (0..rest.len()).max_by(|&a, &b| rest[a].x.total_cmp(&rest[b].x)).unwrap_or(0);
        let paths = EdgePaths::new(&mesh, Links::Unfolded)?;
        let centres = paths.farthest_points(CENTRES, tip as u32)?.vertices;
        let centres = centres.iter().map(|&vertex| rest[vertex as usize]).collect();
        Ok(Self { mesh, vertex_map, rest, centres })
    }

    /// The same object in another pose, perhaps meshed anew. Each of `landmarks` is a vertex of the
    /// shape at rest and the matching vertex of `pose`; they should cover it densely.
    pub fn posed(&self, pose: &Mesh, landmarks: &[[u32; 2]]) -> Result<Self, Error> {
        let (mesh, vertex_map) = primed(pose)?;
        let mut sums = vec![(Vector::zeros(), 0.0); mesh.positions().len()];
        for &[at_rest, posed] in landmarks {
            let from = self.rest[look_up(&self.vertex_map, at_rest)?];
            let (sum, count) = &mut sums[look_up(&vertex_map, posed)?];
            (*sum, *count) = (*sum + from.coords, *count + 1.0);
        }
        let known = sums.into_iter().map(|(sum, count)| (count > 0.0).then(|| sum / count));
        let rest = filled_in(&mesh, known.collect()).ok_or(Error::NoLandmark)?;
        Ok(Self { mesh, vertex_map, rest, centres: self.centres.clone() })
    }

    /// The welded and refined surface, with the pattern as vertex colours.
    pub fn paint(&self, pattern: Pattern) -> Mesh {
        let colours = pattern.colours(&self.rest, &self.centres, &self.mesh.vertex_areas());
        let painted = self.mesh.clone().with_colouring(Colouring::Vertex(colours));
        painted.expect("there is a colour for each vertex")
    }
}

/// The welded and refined shape, and where its vertices went.
pub(super) fn primed(shape: &Mesh) -> Result<(Mesh, Vec<u32>), Error> {
    let welded = repair(shape);
    let area = welded.mesh.area();
    if !area.is_normal() {
        return Err(shapeprint_mesh::Error::NoArea { area }.into());
    }
    let budget = welded.mesh.triangles().len() + ADDED_TRIANGLES;
    Ok((refine(&welded.mesh, LONGEST_EDGE * area.sqrt(), budget)?, welded.vertex_map))
}

fn look_up(vertex_map: &[u32], vertex: u32) -> Result<usize, Error> {
    let found = vertex_map.get(vertex as usize).map(|&vertex| vertex as usize);
    found.ok_or(Error::BadLandmark { vertex, vertices: vertex_map.len() })
}

/// Interpolates between the vertices that have a value. None if a piece of the mesh has none.
fn filled_in(mesh: &Mesh, mut values: Vec<Option<Vector>>) -> Option<Vec<Point>> {
    let edges = Edges::new(mesh);
    let links = edges.ends().iter().flat_map(|&[a, b]| [(a, b as usize), (b, a as usize)]);
    let neighbours = Groups::new(values.len(), links);
    let mut front: VecDeque<_> = (0..values.len()).filter(|&v| values[v].is_some()).collect();
    let mut free = Vec::new();
    while let Some(vertex) = front.pop_front() {
        for &next in neighbours.of(vertex) {
            if values[next].is_none() {
                values[next] = values[vertex];
                front.push_back(next);
                free.push(next);
            }
        }
    }
    let mut values: Vec<Vector> = values.into_iter().collect::<Option<_>>()?;
    for &vertex in std::iter::repeat_n(&free, RELAXATIONS).flatten() {
        let around = neighbours.of(vertex);
        values[vertex] = around.iter().map(|&v| values[v]).sum::<Vector>() / around.len() as f64;
    }
    Some(values.into_iter().map(Point::from).collect())
}

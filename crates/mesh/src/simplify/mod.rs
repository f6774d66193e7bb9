mod collapse;
mod lanes;
mod quadric;
mod rounds;
mod surface;

use surface::{REMOVED, Surface};

use crate::{
    Colouring, Error, KdTree, Mesh, Triangle, colour::mean_colours, error::check_length, repair,
};

/// Weights are raised to this share of the largest, so that unwanted regions still shrink in order.
const LEAST_WEIGHT: f64 = 1e-9;

/// How far to simplify, and what to favour.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SimplifyOptions<'a> {
    /// The most triangles to leave; at least 1.
    pub target_triangles: usize,
    /// How much the squared error at each vertex counts. Only ratios matter. Default: all alike.
    pub vertex_weights: Option<&'a [f64]>,
    /// From 0 to 1, how much equal, well-shaped triangles count against closeness to the surface.
    /// The default, 10⁻⁵, only orders the collapses in flat regions; about 0.01 suits a Laplacian.
    pub evenness: f64,
    /// Default: [`Topology::Keep`].
    pub topology: Topology,
}

impl SimplifyOptions<'_> {
    /// The defaults, with a target.
    pub fn to_triangles(target_triangles: usize) -> Self {
        Self { target_triangles, vertex_weights: None, evenness: 1e-5, topology: Topology::Keep }
    }
}

/// Whether simplification may change how the surface is connected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topology {
    /// Pieces, holes and handles stay, and manifold parts stay manifold.
    Keep,
    /// Small pieces, holes and handles go where keeping them costs much more. Suits soups.
    Free,
}

/// Why simplification ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// No more than the target is left.
    Reached,
    /// More is left: the remaining collapses would turn triangles over or change the topology.
    /// Each piece is then as coarse as it can be; [`Topology::Free`] gives up small pieces instead.
    Blocked,
}

/// A simplified mesh, and where the original vertices went.
#[derive(Debug, Clone, PartialEq)]
pub struct Simplified {
    /// The result. Triangles keep their order and winding.
    pub mesh: Mesh,
    /// For each original vertex, the vertex that it was merged into; the nearest, if it was loose
    /// or its piece is gone.
    pub vertex_map: Vec<u32>,
    /// Whether the target was met.
    pub stop: Stop,
}

/// Removes triangles by collapsing edges, after Garland and Heckbert, *Surface Simplification
/// Using Quadric Error Metrics* (1997).
///
/// Any mesh will do. If it has seams or non-manifold edges, it is first welded as by
/// [`repair`](crate::repair()). Boundaries and non-manifold edges are held by extra planes,
/// and no collapse turns a triangle over. Unlike the paper, collapses run in rounds, not from a
/// heap, and the error is weighted by the square root of the area that it covers. Time is about
/// linear in the triangles, on one thread.
///
/// Vertex colours are averaged, face colours and plain materials stay with their triangles, and
/// textures become vertex colours. A point cloud comes back without its duplicates.
pub fn simplify(mesh: &Mesh, options: &SimplifyOptions) -> Result<Simplified, Error> {
    options.check(mesh)?;
    // More vertices than triangles almost surely means a soup, which is not worth inspecting.
    let as_given = (mesh.positions().len() <= mesh.triangles().len()).then(|| Surface::new(mesh));
    let (mut surface, welded) = match as_given.filter(Surface::is_clean) {
        Some(surface) => (surface, None),
        None => {
            let welded = repair::weld(mesh);
            (Surface::new(&welded.mesh), Some(welded))
        }
    };
    let weld_map = welded.as_ref().map(|welded| &welded.vertex_map[..]);
    if let Some(weights) = options.vertex_weights {
        apply_weights(&mut surface, weights, weld_map);
    }
    let stop = rounds::shrink(&mut surface, options);
    let (mesh, map) = extract(welded.as_ref().map_or(mesh, |welded| &welded.mesh), &surface)?;
    let vertex_map = match weld_map {
        Some(weld_map) => weld_map.iter().map(|&v| map[v as usize]).collect(),
        None => map,
    };
    Ok(Simplified { mesh, vertex_map, stop })
}

impl SimplifyOptions<'_> {
    fn check(&self, mesh: &Mesh) -> Result<(), Error> {
        if self.target_triangles == 0 {
            let (what, expected) = ("the target number of triangles", "at least 1");
            return Err(Error::BadOption { what, value: 0.0, expected });
        }
        if !(0.0..=1.0).contains(&self.evenness) {
            let (what, expected) = ("evenness", "from 0 to 1");
            return Err(Error::BadOption { what, value: self.evenness, expected });
        }
        let Some(weights) = self.vertex_weights else { return Ok(()) };
        check_length("vertex weights", weights.len(), mesh.positions().len())?;
        match weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
            Some(vertex) => Err(Error::BadWeight { vertex, weight: weights[vertex] }),
            None => Ok(()),
        }
    }
}

/// Welded vertices take the largest of their weights.
fn apply_weights(surface: &mut Surface, weights: &[f64], weld_map: Option<&[u32]>) {
    let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let mut factors = vec![LEAST_WEIGHT; surface.vertices.len()];
    for (v, weight) in weights.iter().enumerate() {
        let factor = &mut factors[weld_map.map_or(v, |map| map[v] as usize)];
        *factor = factor.max(weight / largest);
    }
    surface.vertices.iter_mut().zip(factors).for_each(|(v, factor)| v.quadric.scale(factor as f32));
}

/// What is left of `source`, and the map to it.
fn extract(source: &Mesh, surface: &Surface) -> Result<(Mesh, Vec<u32>), Error> {
    let (sources, mut triangles): (Vec<u32>, Vec<Triangle>) = surface.triangles().unzip();
    let mut map = vec![if source.is_point_cloud() { 0 } else { REMOVED }; surface.vertices.len()];
    triangles.as_flattened().iter().for_each(|&v| map[v as usize] = 0);
    let mut positions = Vec::new();
    for (number, vertex) in map.iter_mut().zip(&surface.vertices).filter(|(n, _)| **n != REMOVED) {
        *number = positions.len() as u32;
        positions.push(vertex.position);
    }
    triangles.as_flattened_mut().iter_mut().for_each(|v| *v = map[*v as usize]);
    for &[stays, goes] in surface.merges.iter().rev() {
        map[goes as usize] = map[stays as usize];
    }

    let count = positions.len();
    let averaged = |colours: &[_]| {
        let pairs = map.iter().copied().zip(colours.iter().copied());
        mean_colours(count, pairs.filter(|&(v, _)| v != REMOVED))
    };
    let colouring =
        source.colouring().map(|colouring| match colouring.texture_at_vertices(source) {
            Some(colours) => Colouring::Vertex(averaged(&colours)),
            None => colouring.derive(&sources, averaged, |_, uvs| uvs),
        });
    let mut tree = None;
    for (number, position) in map.iter_mut().zip(source.positions()).filter(|(n, _)| **n == REMOVED)
    {
        *number =
            tree.get_or_insert_with(|| KdTree::new(&positions)).nearest(position).unwrap_or(0);
    }
    let mesh = Mesh::new(positions, triangles)?;
    Ok((if let Some(colouring) = colouring { mesh.with_colouring(colouring)? } else { mesh }, map))
}

use rand::{SeedableRng, seq::index::sample};
use rand_pcg::Pcg64;
use shapeprint_geodesic::{EdgePaths, Links};
use shapeprint_mesh::{
    Colouring, KdTree, Mesh, SimplifyOptions, Topology, Vector, refine, repair, simplify,
};

use super::lab::{Lab, linear, of_linear};
use crate::{
    Error,
    error::{check_range, require},
};

/// Edges are split down to this many times that of an even mesh with the wanted triangles.
const LONGEST_EDGE: f64 = 1.6;
/// Splitting adds at most this many times the wanted triangles. Slivers use them up.
const SPLITTING_BUDGET: usize = 12;
/// High, so that a flat side keeps enough vertices to show its paint.
const EVENNESS: f64 = 0.05;
/// Barycentric points that cover the third of a triangle nearest its first corner.
const NEAR_CORNER: [[f32; 3]; 4] =
    [[0.8, 0.1, 0.1], [0.5, 0.4, 0.1], [0.5, 0.1, 0.4], [0.5, 0.25, 0.25]];

/// A welded surface of even resolution, with a colour at each vertex.
///
/// ```
/// use shapeprint_descriptors::colour::ColouredSurface;
/// use shapeprint_descriptors::mesh::{Colouring, primitives};
///
/// let box_of_12 = primitives::cube(1).with_colouring(Colouring::Face(vec![[255; 3]; 12]))?;
/// let surface = ColouredSurface::new(&box_of_12, 2000)?;
/// assert!(surface.mesh.triangles().len() > 1000);
/// assert!(surface.colours.iter().all(|[lightness, ..]| (lightness - 100.0).abs() < 1e-9));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ColouredSurface {
    /// The surface, in the shape's own coordinates and without a colouring.
    pub mesh: Mesh,
    /// For each vertex, the mean colour of the part of the shape that it stands for.
    pub colours: Vec<Lab>,
}

impl ColouredSurface {
    /// Brings a shape to between about half and 1.25 times `triangles`, from 100 to 10,000,000.
    ///
    /// It is welded first, so texture seams do not cut it. Long edges are split before colour is
    /// read, so a coarse mesh shows its texture; finer detail is averaged, in linear light. A point
    /// cloud is thinned evenly to at most `triangles` points. Fails with [`Error::NoColour`] if the
    /// shape has no colour.
    pub fn new(shape: &Mesh, triangles: usize) -> Result<Self, Error> {
        check_range("triangles", triangles, 100..=10_000_000)?;
        shape.colouring().ok_or(Error::NoColour)?;
        let mut fine = repair(shape).mesh;
        if shape.is_point_cloud() && fine.positions().len() > triangles {
            return Self::thinned(&fine, triangles);
        } else if !shape.is_point_cloud() {
            let area = fine.area();
            require(area.is_normal(), "area", area, "positive and finite")?;
            let even_edge = (4.0 / 3f64.sqrt() * area / triangles as f64).sqrt();
            let budget = fine.triangles().len() + SPLITTING_BUDGET * triangles;
            fine = refine(&fine, LONGEST_EDGE * even_edge, budget)?;
        }
        let plain = Mesh::new(fine.positions().to_vec(), fine.triangles().to_vec())?;
        if plain.triangles().len() <= triangles + triangles / 4 {
            return Ok(Self { mesh: plain, colours: vertex_colours(&fine) });
        }
        let target = SimplifyOptions::to_triangles(triangles);
        let options = SimplifyOptions { evenness: EVENNESS, topology: Topology::Free, ..target };
        let coarse = simplify(&plain, &options)?;
        let merged = |vertex: u32| coarse.vertex_map[vertex as usize] as usize;
        let colours = mean_colours(&fine, coarse.mesh.positions().len(), merged);
        Ok(Self { mesh: coarse.mesh, colours })
    }

    /// As [`Self::new`], but a shape without colour is taken to be black. It is then remeshed just
    /// as a coloured one is, so that their geometry compares.
    pub fn or_black(shape: &Mesh, triangles: usize) -> Result<Self, Error> {
        if shape.colouring().is_some() {
            return Self::new(shape, triangles);
        }
        let black = Colouring::Vertex(vec![[0; 3]; shape.positions().len()]);
        Self::new(&shape.clone().with_colouring(black)?, triangles)
    }

    fn thinned(cloud: &Mesh, count: usize) -> Result<Self, Error> {
        let points = cloud.positions();
        let pool = sample(&mut Pcg64::seed_from_u64(0), points.len(), points.len().min(4 * count));
        let pool = Mesh::point_cloud(pool.iter().map(|point| points[point]).collect())?;
        let kept = EdgePaths::new(&pool, Links::Edges)?.farthest_points(count, 0)?.vertices;
        let mesh = Mesh::point_cloud(kept.iter().map(|&v| pool.positions()[v as usize]).collect())?;
        let tree = KdTree::new(mesh.positions());
        let nearest = |point: u32| tree.nearest(&points[point as usize]).unwrap_or(0) as usize;
        Ok(Self { colours: mean_colours(cloud, kept.len(), nearest), mesh })
    }
}

/// The colour at each vertex of a repaired shape; of faces and textures, the mean over the nearest
/// third of each triangle.
pub(crate) fn vertex_colours(mesh: &Mesh) -> Vec<Lab> {
    mean_colours(mesh, mesh.positions().len(), |vertex| vertex as usize)
}

/// The mean by area over each of `count` groups of vertices.
fn mean_colours(mesh: &Mesh, count: usize, group_of: impl Fn(u32) -> usize) -> Vec<Lab> {
    let mut sums = vec![(Vector::zeros(), 0.0); count];
    // A vertex without area still has a colour.
    let mut add = |vertex: u32, colour: Vector, area: f64| {
        let ((sum, total), area) = (&mut sums[group_of(vertex)], area.max(1e-290));
        (*sum, *total) = (*sum + colour * area, *total + area);
    };
    if let Some(Colouring::Vertex(colours)) = mesh.colouring() {
        for ((vertex, &colour), area) in (0..).zip(colours).zip(mesh.vertex_areas()) {
            add(vertex, linear(colour), area);
        }
    } else {
        for (number, triangle) in mesh.triangles().iter().enumerate() {
            let area = mesh.area_vector(triangle).norm();
            for (corner, &vertex) in triangle.iter().enumerate() {
                let colours = NEAR_CORNER.iter().map(|weights| {
                    let turned = [0, 1, 2].map(|place| weights[(place + 3 - corner) % 3]);
                    linear(mesh.colour_at(number, turned).unwrap_or_default())
                });
                add(vertex, colours.sum::<Vector>() / NEAR_CORNER.len() as f64, area);
            }
        }
    }
    sums.into_iter().map(|(sum, total)| of_linear(sum / total.max(f64::MIN_POSITIVE))).collect()
}

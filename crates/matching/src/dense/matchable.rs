//! A shape prepared for matching.

use nalgebra::Matrix3;
use shapeprint_geodesic::{EdgePaths, Links};
use shapeprint_mesh::{
    Components, Mesh, Motion, Point, SimplifyOptions, Topology, Vector, refine, simplify,
    surface_normals,
};
use shapeprint_spectral::PreparedShape;

use super::{
    atlas::Atlas,
    basis::Basis,
    context::Contexts,
    level::{Level, laplacian},
    nearest::MOST_ROWS,
    relief::relief,
    seams::without_seams,
};
use crate::{
    Error,
    vec3::{Vec3, unit},
};

/// A cloud with fewer points outlines no surface.
const LEAST_POINTS: usize = 16;
/// A smaller share of the area is a trinket, such as an eye, that follows the surface near it.
const LEAST_PIECE: f64 = 0.02;
/// Longer edges are split, in units of the square root of the area.
const LONGEST_EDGE: f64 = 0.05;
/// About how many vertices the two simplified copies have.
pub const FINE_VERTICES: usize = 4000;
pub const COARSE_VERTICES: usize = 1000;
const EVENNESS: f32 = 0.1;
/// The non-constant eigenfunctions that steer a fit.
const MODES: usize = 50;
const MOST_ADDED_TRIANGLES: usize = 20_000;

/// A mesh or point cloud, prepared once to be matched with any number of others.
///
/// It holds a repaired copy of unit area, two simplified copies, 50 eigenfunctions, and polar
/// coordinates around 256 samples. Time and memory are about linear in the vertices.
#[derive(Debug, Clone)]
pub struct Matchable {
    /// The repaired copy, centred and of unit area.
    pub(crate) surface: Mesh,
    /// From `surface` to the coordinates that the shape was given in.
    pub(crate) placement: Motion,
    pub(crate) normals: Vec<Vec3>,
    /// For each original vertex, its vertex of `surface`.
    pub(crate) from_original: Vec<u32>,
    /// For each vertex of `surface`, the first original vertex that lies there.
    pub(crate) to_original: Vec<usize>,
    /// For each vertex of `surface`, the vertex of `fine` that it was merged into.
    pub(crate) to_fine: Vec<u32>,
    pub(crate) fine: Level,
    /// For each vertex of `fine`, the vertex of `coarse` that it was merged into.
    pub(crate) to_coarse: Vec<u32>,
    pub(crate) coarse: Level,
    pub(crate) atlas: Atlas,
    /// On the vertices of `coarse`.
    pub(crate) basis: Basis,
    pub(crate) fine_relief: Vec<Vec3>,
    pub(crate) coarse_relief: Vec<Vec3>,
    pub(crate) contexts: Contexts,
}

impl Matchable {
    /// Prepares a shape. One that is mostly made of tiny separate pieces is refused.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let (centre, radius) = (shape.centroid(), shape.radius().max(f64::MIN_POSITIVE));
        let centred = shape.map_positions(|point| Point::from((point - centre) / radius))?;
        let prepared = PreparedShape::new(&centred, &Default::default())?;
        let from_original = prepared.repaired().vertex_map.clone();
        let placement = Motion { scale: radius, translation: centre.coords, ..Motion::identity() };
        Self::from_repaired(prepared.mesh(), placement, from_original, prepared.original_vertices())
    }

    /// The shape's mirror image, with the same vertex numbers.
    pub fn mirrored(&self) -> Result<Self, Error> {
        let image = mirror_image(&self.surface)?;
        let rotation =
            self.placement.rotation * Matrix3::from_diagonal(&Vector::new(-1.0, 1.0, 1.0));
        let placement = Motion { rotation, ..self.placement };
        Self::from_repaired(&image, placement, self.from_original.clone(), self.to_original.clone())
    }

    /// The shape with its fine level cut open along seams, if it has any. The vertices of that level
    /// keep their places and numbers.
    pub(crate) fn opened(&self) -> Result<Option<Self>, Error> {
        let Some(triangles) = without_seams(&self.fine) else { return Ok(None) };
        let Self { surface, placement, from_original, to_original, to_fine, fine, .. } =
            self.clone();
        let mesh = Mesh::new(fine.mesh.positions().to_vec(), triangles)?;
        let (laplacian, normals) = (laplacian(&mesh)?, normals(&mesh));
        let fine = Level::new(mesh, laplacian, normals);
        Self::from_fine(surface, placement, from_original, to_original, to_fine, fine).map(Some)
    }

    /// The number of vertices of the shape as it was given.
    pub fn vertex_count(&self) -> usize {
        self.from_original.len()
    }

    fn from_repaired(
        repaired: &Mesh,
        placement: Motion,
        from_original: Vec<u32>,
        to_original: Vec<usize>,
    ) -> Result<Self, Error> {
        let vertices = repaired.positions().len();
        if repaired.is_point_cloud() && vertices < LEAST_POINTS {
            return Err(Error::TooFewVertices { vertices, least: LEAST_POINTS });
        }
        let (fine, mut to_fine) = reduce(&body(repaired)?, FINE_VERTICES)?;
        to_fine.truncate(vertices);
        let fine_laplacian = laplacian(&fine)?;
        let scale = fine_laplacian.mass().iter().sum::<f64>().sqrt().recip();
        let scaled = |mesh: &Mesh| mesh.map_positions(|point| point * scale);
        let fine = Level::new(scaled(&fine)?, fine_laplacian, normals(&fine));
        let placement = Motion { scale: placement.scale / scale, ..placement };
        Self::from_fine(scaled(repaired)?, placement, from_original, to_original, to_fine, fine)
    }

    fn from_fine(
        surface: Mesh,
        placement: Motion,
        from_original: Vec<u32>,
        to_original: Vec<usize>,
        to_fine: Vec<u32>,
        fine: Level,
    ) -> Result<Self, Error> {
        let fine_relief = relief(&fine);
        let (coarse, to_coarse) = reduce(&fine.mesh, COARSE_VERTICES)?;
        let (count, coarse_laplacian) = (coarse.positions().len(), laplacian(&coarse)?);
        let coarse_normals = fine.merge(&fine.normals, &to_coarse, count).into_iter().map(unit);
        let coarse = Level::new(coarse, coarse_laplacian, coarse_normals.collect());
        let atlas = Atlas::new(&coarse)?;
        Ok(Self {
            normals: normals(&surface),
            surface,
            placement,
            from_original,
            to_original,
            to_fine,
            contexts: Contexts::new(&coarse, &atlas),
            atlas,
            basis: Basis::new(&fine, MODES)?.merged(&to_coarse, count),
            coarse_relief: fine.merge(&fine_relief, &to_coarse, count),
            fine_relief,
            fine,
            to_coarse,
            coarse,
        })
    }

    /// The vertex of `fine` that an original vertex was merged into.
    pub(crate) fn fine_vertex(&self, original: u32) -> u32 {
        self.to_fine[self.from_original[original as usize] as usize]
    }

    /// The vertex of `coarse` that an original vertex was merged into.
    pub(crate) fn coarse_vertex(&self, original: u32) -> u32 {
        self.to_coarse[self.fine_vertex(original) as usize]
    }
}

/// Reflected along x, and still wound outward.
pub fn mirror_image(shape: &Mesh) -> Result<Mesh, Error> {
    let positions = shape.positions().iter().map(|p| Point::new(-p.x, p.y, p.z));
    let triangles = shape.triangles().iter().map(|&[a, b, c]| [a, c, b]);
    Ok(Mesh::new(positions.collect(), triangles.collect())?)
}

/// The large pieces, with no long edge. All vertices keep their numbers.
fn body(shape: &Mesh) -> Result<Mesh, Error> {
    if shape.is_point_cloud() {
        return Ok(shape.clone());
    }
    let components = Components::new(shape);
    let piece = |vertex: u32| components.of_vertex[vertex as usize].unwrap_or(0) as usize;
    let mut areas = vec![0.0; components.count];
    for triangle in shape.triangles() {
        areas[piece(triangle[0])] += shape.area_vector(triangle).norm();
    }
    let area: f64 = areas.iter().sum();
    let is_large = |piece_area: f64| piece_area >= LEAST_PIECE * area;
    if areas.iter().filter(|&&piece| is_large(piece)).sum::<f64>() < 0.5 * area {
        return Err(Error::Fragmented { pieces: components.count });
    }
    let kept = shape.triangles().iter().filter(|triangle| is_large(areas[piece(triangle[0])]));
    let large = Mesh::new(shape.positions().to_vec(), kept.copied().collect())?;
    let most_triangles = large.triangles().len() + MOST_ADDED_TRIANGLES;
    Ok(refine(&large, LONGEST_EDGE * area.sqrt(), most_triangles)?)
}

/// A copy with about `vertices` vertices at most, and where each vertex went.
pub fn reduce(shape: &Mesh, vertices: usize) -> Result<(Mesh, Vec<u32>), Error> {
    if shape.is_point_cloud() {
        // Without triangles, it takes more points to keep neighbouring limbs apart.
        let cells = EdgePaths::new(shape, Links::Edges)?.farthest_points(2 * vertices, 0)?;
        let kept = cells.vertices.iter().map(|&vertex| shape.positions()[vertex as usize]);
        let nearest = cells.nearest.iter().map(|cell| cell.unwrap_or(0));
        return Ok((Mesh::point_cloud(kept.collect())?, nearest.collect()));
    }
    let options = SimplifyOptions {
        evenness: f64::from(EVENNESS),
        ..SimplifyOptions::to_triangles(2 * vertices)
    };
    let mut simplified = simplify(shape, &options)?;
    // Thousands of holes or handles cannot all be kept.
    if simplified.mesh.positions().len() > 3 * vertices {
        simplified = simplify(shape, &SimplifyOptions { topology: Topology::Free, ..options })?;
    }
    if simplified.mesh.positions().len() > MOST_ROWS {
        return Err(Error::Fragmented { pieces: Components::new(shape).count });
    }
    Ok((simplified.mesh, simplified.vertex_map))
}

fn normals(shape: &Mesh) -> Vec<Vec3> {
    surface_normals(shape).iter().map(|normal| normal.cast()).collect()
}

//! A surface as a few sets of even samples, which no longer show how it was meshed.

use nalgebra::Matrix3;
use shapeprint_geodesic::{EdgePaths, Links};
use shapeprint_mesh::{Edges, Frame, Mesh, Motion, Point, surface_normals};

use crate::{
    Error,
    vec3::{Vec3, unit},
};

/// The number of samples at each level.
pub const LEVELS: [usize; 3] = [128, 320, 1000];

/// A piece of the surface, or of its border.
#[derive(Debug, Clone, Copy, Default)]
pub struct Site {
    pub point: Vec3,
    /// On the border, it lies in the surface and points out of it.
    pub normal: Vec3,
    /// A share of the area, or a length in units of the root of the area.
    pub weight: f32,
}

/// The samples of one level.
pub struct Sites {
    pub surface: Vec<Site>,
    pub border: Vec<Site>,
    /// The usual distance between neighbours.
    pub spacing: f32,
}

/// A surface that is centred, and whose root mean square radius is 1.
pub struct Form {
    pub levels: Vec<Sites>,
    /// The principal axes as the columns of a rotation.
    pub axes: Matrix3<f32>,
    /// Whether its normals surely point outward.
    pub is_closed: bool,
    /// Back to the coordinates of the mesh.
    pub placement: Motion,
}

impl Form {
    pub fn new(mesh: &Mesh) -> Result<Self, Error> {
        let mut shares = match mesh.is_point_cloud() {
            true => vec![1.0; mesh.positions().len()],
            false => mesh.vertex_areas(),
        };
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        let Frame { centre, scale, axes, .. } = Frame::new(mesh)?;
        let placement = Motion { scale, translation: centre.coords, ..Motion::identity() };
        let mesh = mesh.map_positions(|point| Point::from((point - centre) / scale))?;

        let (points, normals) = (mesh.positions(), surface_normals(&mesh));
        let site = |vertex: usize| {
            let (point, normal) = (points[vertex].coords.cast(), normals[vertex].cast());
            (vertex, Site { point, normal, weight: shares[vertex] as f32 })
        };
        let (surface, border) = (Vec::from_iter((0..points.len()).map(site)), border(&mesh));
        let paths = EdgePaths::new(&mesh, Links::Edges)?;
        let farthest = (0..points.len()).max_by_key(|&v| points[v].coords.norm_squared().to_bits());
        let level = |count: usize| {
            let cells = paths.farthest_points(count, farthest.unwrap_or(0) as u32)?;
            let spacing =
                cells.distances.iter().filter(|d| d.is_finite()).fold(0.0, |a, &b| b.max(a));
            let [surface, border] =
                [&surface, &border].map(|all| merged(all, &cells.nearest, count));
            // Where every vertex is a sample, no distance is left over.
            Ok(Sites {
                surface,
                border,
                spacing: (spacing as f32).max(2.0 / (count as f32).sqrt()),
            })
        };
        let levels = LEVELS.into_iter().map(level).collect::<Result<_, Error>>()?;
        let is_closed = border.is_empty() && !mesh.is_point_cloud();
        Ok(Self {
            levels,
            axes: (axes.transpose() * axes.determinant()).cast(),
            is_closed,
            placement,
        })
    }
}

/// A site for each edge that has one triangle, with one of its vertices.
fn border(mesh: &Mesh) -> Vec<(usize, Site)> {
    let (edges, size) = (Edges::new(mesh), mesh.area().sqrt());
    let site = |edge: usize| {
        let &[side] = edges.sides(edge) else { return None };
        let (triangle, corner) = (&mesh.triangles()[side as usize / 3], side as usize % 3);
        let [from, to] = [corner, (corner + 1) % 3].map(|corner| mesh.corners(triangle)[corner]);
        let normal = (to - from).cross(&mesh.area_vector(triangle)).try_normalize(0.0)?.cast();
        let (point, weight) = (from.lerp(&to, 0.5).coords.cast(), (to - from).norm() / size);
        Some((triangle[corner] as usize, Site { point, normal, weight: weight as f32 }))
    };
    (0..edges.ends().len()).filter_map(site).collect()
}

/// The mean site of each cell. Opposite normals cancel in its weight, so that a ragged border
/// counts as a straight one, and a small hole not at all.
fn merged(sites: &[(usize, Site)], cells: &[Option<u32>], count: usize) -> Vec<Site> {
    let mut sums = vec![Site::default(); count];
    for &(vertex, Site { point, normal, weight }) in sites {
        if let Some(cell) = cells[vertex] {
            let sum = &mut sums[cell as usize];
            sum.point += point * weight;
            sum.normal += normal * weight;
            sum.weight += weight;
        }
    }
    let mean = |sum: Site| Site {
        point: sum.point / sum.weight,
        normal: unit(sum.normal),
        weight: sum.normal.norm(),
    };
    sums.into_iter().filter(|sum| sum.weight > 0.0).map(mean).collect()
}

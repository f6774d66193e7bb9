//! Gradients in a flat chart around each vertex.

use std::f64::consts::TAU;

use nalgebra::{Matrix2, Vector2};
use shapeprint_mesh::{Groups, Mesh, nearest_neighbours, plane_across, plane_normals};

/// Neighbours in the chart of a point of a cloud.
const NEIGHBOURS: usize = 8;

/// A neighbour, and where it lies in the chart.
type Spoke = (u32, Vector2<f64>);

/// For each vertex, the least-squares gradient from its neighbours, in axes of its own.
///
/// A mesh's charts depend on edge lengths alone. A cloud's are its tangent planes.
pub(super) struct Charts {
    weights: Groups<Spoke>,
}

impl Charts {
    pub fn new(shape: &Mesh) -> Self {
        let points = shape.positions();
        let mut weights = Vec::with_capacity(NEIGHBOURS * points.len());
        let mut fit = |vertex: usize, spokes: &[Spoke]| {
            let spokes = spokes.iter().filter(|(_, spoke)| spoke.norm_squared().is_normal());
            let scatter = spokes.clone().map(|(_, v)| v * v.transpose() / v.norm_squared());
            let gram = Matrix2::identity() * 1e-6 + scatter.sum::<Matrix2<f64>>();
            let inverse = gram.try_inverse().unwrap_or_default();
            weights.extend(
                spokes.map(|&(to, v)| (vertex as u32, (to, inverse * v / v.norm_squared()))),
            );
        };
        if shape.is_point_cloud() {
            let neighbours = nearest_neighbours(points, NEIGHBOURS);
            for (point, normal) in plane_normals(points, &neighbours).into_iter().enumerate() {
                let [x, y] = plane_across(normal);
                let spoke = |&to: &u32| {
                    let offset = points[to as usize] - points[point];
                    (to, Vector2::new(offset.dot(&x), offset.dot(&y)))
                };
                fit(point, &neighbours.of(point).iter().map(spoke).collect::<Vec<_>>());
            }
        } else {
            let corners = shape.triangles().iter();
            let corners = corners.flat_map(|&[a, b, c]| [(a, [b, c]), (b, [c, a]), (c, [a, b])]);
            let mut wedges = Groups::new(points.len(), corners);
            (0..points.len()).for_each(|v| fit(v, &unfolded(shape, v, wedges.of_mut(v))));
        }
        Self { weights: Groups::new(points.len(), weights.into_iter()) }
    }

    #[inline]
    pub fn gradient(&self, vertex: usize, values: &[f64]) -> Vector2<f64> {
        let spokes = self.weights.of(vertex).iter();
        spokes.map(|(to, weight)| weight * (values[*to as usize] - values[vertex])).sum()
    }
}

/// Lays the triangles at a vertex side by side, and stretches a closed fan to a full turn. Each
/// wedge is a triangle's other two corners. Where several fans meet, one follows another.
fn unfolded(mesh: &Mesh, vertex: usize, wedges: &mut [[u32; 2]]) -> Vec<Spoke> {
    let offset = |to: u32| mesh.positions()[to as usize] - mesh.positions()[vertex];
    wedges.sort_unstable();
    let starting_at = |corner: u32| wedges.binary_search_by_key(&corner, |wedge| wedge[0]).ok();
    let mut is_first = vec![true; wedges.len()];
    wedges.iter().filter_map(|wedge| starting_at(wedge[1])).for_each(|next| is_first[next] = false);

    let (mut is_laid, mut bearings, mut angle) = (vec![false; wedges.len()], Vec::new(), 0.0);
    for start in (0..wedges.len()).filter(|&wedge| is_first[wedge]).chain(0..wedges.len()) {
        let mut next = Some(start);
        while let Some(wedge) = next.filter(|&wedge| !is_laid[wedge]) {
            let [from, to] = wedges[wedge];
            bearings.push((from, angle));
            angle += offset(from).angle(&offset(to));
            (is_laid[wedge], next) = (true, starting_at(to));
            if next.is_none() {
                bearings.push((to, angle));
            }
        }
    }
    let stretch = if is_first.contains(&true) && angle < TAU { 1.0 } else { TAU / angle };
    let spoke = |(to, bearing): (u32, f64)| {
        let (sin, cos) = (bearing * stretch).sin_cos();
        (to, Vector2::new(cos, sin) * offset(to).norm())
    };
    bearings.into_iter().map(spoke).collect()
}

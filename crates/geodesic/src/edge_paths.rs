use shapeprint_mesh::{Edges, Groups, Mesh, Point, nearest_neighbours, repair};

use crate::{
    Error,
    error::{check_scale, check_sources},
};

/// Which straight steps a path may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Links {
    /// The edges; in a point cloud, to the 8 nearest points. On a grid of equilateral triangles,
    /// paths are up to 15.5% longer than geodesics.
    Edges,
    /// Also across two triangles unfolded into a plane; in a point cloud, to the 16 nearest
    /// points. Twice the links, and at most 3.6% too long on the same grid.
    Unfolded,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Link {
    pub to: u32,
    pub length: f64,
}

/// Shortest paths through the vertices of a shape.
///
/// Any mesh will do, but only shared vertex numbers join triangles: [`repair()`] a soup first. On a
/// mesh every path lies on the surface, so no distance is below the true geodesic one.
#[derive(Debug, Clone)]
pub struct EdgePaths {
    pub(crate) links: Groups<Link>,
}

impl EdgePaths {
    /// Builds the graph.
    pub fn new(mesh: &Mesh, links: Links) -> Result<Self, Error> {
        check_scale(mesh)?;
        let steps =
            if mesh.is_point_cloud() { cloud_steps(mesh, links) } else { mesh_steps(mesh, links) };
        let (count, limit) = (steps.len(), u32::MAX as usize / 2);
        if count > limit {
            return Err(Error::TooLarge { what: "links", count, limit });
        }
        let both_ways = steps.iter().flat_map(|&([a, b], length)| {
            [(a, Link { to: b, length }), (b, Link { to: a, length })]
        });
        Ok(Self { links: Groups::new(mesh.positions().len(), both_ways) })
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.links.count()
    }

    pub(crate) fn check(&self, sources: &[u32]) -> Result<(), Error> {
        check_sources(sources, self.vertex_count())
    }
}

/// Two vertices and the length of the way between them.
type Step = ([u32; 2], f64);

fn straight(mesh: &Mesh, [a, b]: [u32; 2]) -> Step {
    ([a, b], (mesh.positions()[a as usize] - mesh.positions()[b as usize]).norm())
}

fn mesh_steps(mesh: &Mesh, links: Links) -> Vec<Step> {
    let edges = Edges::new(mesh);
    let mut steps = Vec::with_capacity(2 * edges.ends().len());
    for (edge, &[a, b]) in edges.ends().iter().enumerate().filter(|(_, [a, b])| a != b) {
        steps.push(straight(mesh, [a, b]));
        if let (Links::Unfolded, &[left, right]) = (links, edges.sides(edge)) {
            let [c, d] = [left, right]
                .map(|side| mesh.triangles()[side as usize / 3][(side as usize + 2) % 3]);
            let corners = [a, b, c, d].map(|v| mesh.positions()[v as usize]);
            steps.extend(unfolded_length(corners).map(|length| ([c, d], length)));
        }
    }
    steps
}

/// From `c` to `d` with triangles `abc` and `abd` laid flat, if that line crosses `ab`.
fn unfolded_length([a, b, c, d]: [Point; 4]) -> Option<f64> {
    // Flat coordinates along and across `ab`, each multiplied by its length.
    let axis = b - a;
    let [(xc, yc), (xd, yd)] = [c - a, d - a].map(|p| (p.dot(&axis), p.cross(&axis).norm()));
    let (crossing, height, squared_axis) = (xc * yd + xd * yc, yc + yd, axis.norm_squared());
    let crosses = crossing > 0.0 && crossing < squared_axis * height;
    crosses.then(|| (((xc - xd).powi(2) + height * height) / squared_axis).sqrt())
}

/// Copies of a point hang from the first, so that they cannot crowd out its true neighbours.
fn cloud_steps(cloud: &Mesh, links: Links) -> Vec<Step> {
    let distinct = repair(cloud);
    let (mut firsts, mut steps) = (Vec::new(), Vec::new());
    for (&merged, point) in distinct.vertex_map.iter().zip(0..) {
        match firsts.get(merged as usize) {
            Some(&first) => steps.push(straight(cloud, [first, point])),
            None => firsts.push(point),
        }
    }
    let k = if links == Links::Edges { 8 } else { 16 };
    let neighbours = nearest_neighbours(distinct.mesh.positions(), k);
    for (point, &first) in firsts.iter().enumerate() {
        let is_listed_here =
            |&other: &usize| other > point || !neighbours.of(other).contains(&(point as u32));
        let others =
            neighbours.of(point).iter().map(|&other| other as usize).filter(is_listed_here);
        steps.extend(others.map(|other| straight(cloud, [first, firsts[other]])));
    }
    steps
}

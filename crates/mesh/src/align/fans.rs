//! Finds a near triangle by walking from one to the next, which is cheaper than a search.

use crate::{Groups, Mesh, Point, Triangle, proximity::offset_to};

/// The most triangles that are looked at round one vertex, and the most steps of a walk.
const MOST_OF_FAN: usize = 32;
const MOST_STEPS: usize = 12;

/// The triangles at each vertex.
pub(super) struct Fans<'a> {
    mesh: &'a Mesh,
    triangles: Groups<Triangle>,
}

/// A triangle, or three times a point of a cloud, as seen from a query.
#[derive(Clone, Copy)]
pub(super) struct Near {
    pub triangle: Triangle,
    pub distance: f64,
}

impl<'a> Fans<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let corners = mesh.triangles().iter().flat_map(|&own| own.map(|corner| (corner, own)));
        Self { mesh, triangles: Groups::new(mesh.positions().len(), corners) }
    }

    fn at(&self, vertex: u32) -> impl Iterator<Item = &Triangle> {
        self.triangles.of(vertex as usize).iter().take(MOST_OF_FAN)
    }

    /// Any triangle at a vertex.
    pub fn beside(&self, vertex: u32) -> Triangle {
        self.at(vertex).next().copied().unwrap_or([vertex; 3])
    }

    /// Whether a triangle was found that has all these corners, which may repeat.
    pub fn spans(&self, [a, b, c]: [u32; 3]) -> bool {
        self.at(a).any(|triangle| triangle.contains(&b) && triangle.contains(&c))
    }

    /// Crosses sides towards `point` while that leads no farther away. It may stop short.
    pub fn walk(&self, start: Triangle, point: &Point) -> Near {
        let (mut best, mut least) = (start, f64::INFINITY);
        let mut here = Some(start);
        for _ in 0..MOST_STEPS {
            let Some(triangle) = here else { break };
            let (offset, weights) = offset_to(&self.mesh.corners(&triangle), point);
            // Triangles that meet at the closest point tie, but for rounding.
            if offset.norm_squared() > 1.000_001 * least {
                break;
            }
            let last = std::mem::replace(&mut best, triangle);
            least = offset.norm_squared();
            here = (0..3).filter(|&corner| weights[corner] == 0.0).find_map(|corner| {
                let [from, to] = [1, 2].map(|ahead| triangle[(corner + ahead) % 3]);
                let is_across = |other: &&Triangle| other.contains(&to) && **other != triangle;
                self.at(from).find(is_across).copied().filter(|&next| next != last)
            });
        }
        Near { triangle: best, distance: least.sqrt() }
    }
}

//! Kimmel and Sethian, *Computing Geodesic Paths on Manifolds* (1998), with the circular fronts of
//! Novotni and Klein, *Computing Geodesic Distances on Triangular Meshes* (2002).
//!
//! Two departures. The front runs on the intrinsic Delaunay triangles, which any mesh or cloud has.
//! And obtuse triangles are not unfolded: a vertex that was passed too early is taken up again.

use shapeprint_mesh::{Groups, Mesh, Point};
use shapeprint_spectral::{IntrinsicSurface, IntrinsicTriangle};

use crate::{Error, queue::Queue};

/// How often a vertex is taken up, which bounds the time on any mesh.
const MOST_VISITS: u8 = 8;
/// A passed vertex is taken up again only if it gains this share of an edge.
const LEAST_GAIN: f64 = 1e-4;

/// A triangle as seen from one corner.
#[derive(Debug, Clone, Copy, Default)]
struct Wedge {
    others: [u32; 2],
    lengths: [f64; 2],
    cosine: f64,
    sine: f64,
}

impl Wedge {
    fn new(triangle: &IntrinsicTriangle, corner: usize) -> Self {
        let (next, last) = ((corner + 1) % 3, (corner + 2) % 3);
        let lengths = [triangle.lengths[corner], triangle.lengths[last]];
        let sine = 2.0 * triangle.area / (lengths[0] * lengths[1]);
        let others = [triangle.corners[next], triangle.corners[last]];
        Self { others, lengths, cosine: sine * triangle.cotangents[next], sine }
    }

    /// The distance at the end of `side`, from a point that is `here` from this corner and `there`
    /// from the end of the other side; none unless the way passes between those two.
    #[inline]
    fn across(&self, side: usize, here: f64, there: f64) -> Option<f64> {
        let (base, reach) = (self.lengths[1 - side], self.lengths[side]);
        let (target_x, target_y) = (reach * self.cosine, reach * self.sine);
        let x = ((here - there) * (here + there) + base * base) / (2.0 * base);
        let depth = ((here - x) * (here + x)).sqrt();
        let (crossing, rise) = (x * target_y + target_x * depth, target_y + depth);
        (crossing > 0.0 && crossing < base * rise)
            .then(|| ((target_x - x).powi(2) + rise * rise).sqrt())
    }
}

#[derive(Debug, Clone, Copy)]
struct Label {
    distance: f64,
    /// Fronts from different sources must not be mistaken for one.
    source: u32,
    visits: u8,
}

#[derive(Debug)]
pub(crate) struct FastMarching {
    wedges: Groups<Wedge>,
}

impl FastMarching {
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let triangles: Vec<_> =
            IntrinsicSurface::new(shape).map_err(Error::no_laplacian)?.triangles().collect();
        let (count, limit) = (triangles.len(), u32::MAX as usize / 3);
        if count > limit {
            return Err(Error::TooLarge { what: "triangles", count, limit });
        }
        let corners = triangles.iter().flat_map(|triangle| {
            (0..3).map(|corner| (triangle.corners[corner], Wedge::new(triangle, corner)))
        });
        Ok(Self { wedges: Groups::new(shape.positions().len(), corners) })
    }

    pub fn distances(&self, points: &[Point], sources: &[u32]) -> Vec<f64> {
        let unreached = Label { distance: f64::INFINITY, source: 0, visits: 0 };
        let mut labels = vec![unreached; self.wedges.count()];
        let mut queue = Queue::new(labels.len());
        for &source in sources {
            labels[source as usize] = Label { distance: 0.0, source, visits: 0 };
            queue.push(source, 0.0);
        }
        while let Some(vertex) = queue.pop() {
            labels[vertex as usize].visits += 1;
            let Label { distance: here, source, .. } = labels[vertex as usize];
            for wedge in self.wedges.of(vertex as usize) {
                for side in 0..2 {
                    let [target, other] = [side, 1 - side].map(|side| wedge.others[side] as usize);
                    let (known, other) = (labels[target], labels[other]);
                    let has_base = other.visits > 0 && other.source == source;
                    let offered = has_base.then(|| wedge.across(side, here, other.distance));
                    let offered = offered.flatten().unwrap_or(here + wedge.lengths[side]);
                    let gain =
                        if known.visits > 0 { LEAST_GAIN * wedge.lengths[side] } else { 0.0 };
                    if offered + gain < known.distance && known.visits < MOST_VISITS {
                        labels[target] = Label { distance: offered, source, ..known };
                        queue.push(target as u32, offered);
                    }
                }
            }
        }
        // Where a front meets itself on a coarse mesh, it can cut below the straight line.
        let floored = |(label, point): (&Label, &Point)| {
            label.distance.max((point - points[label.source as usize]).norm())
        };
        labels.iter().zip(points).map(floored).collect()
    }
}

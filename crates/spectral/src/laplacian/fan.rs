//! The Delaunay triangles round one point of a cloud, in its tangent plane.

use nalgebra::Matrix3;
use shapeprint_mesh::{Point, Triangle, Vector, plane_across};

/// Directions whose angle has a smaller sine than this count as collinear.
const COLLINEAR: f64 = 1e-6;
/// How far points are lifted to break ties, as a share of the squared distance to the nearest.
const LIFT: f64 = 1e-7;

/// Scratch space for one neighbourhood at a time. The centre is the origin.
#[derive(Default)]
pub(super) struct Fan {
    offsets: Vec<Vector>,
    x: Vec<f64>,
    y: Vec<f64>,
    /// The squared distance, slightly changed so that no four points share a circle.
    height: Vec<f64>,
    reach: Vec<f64>,
}

impl Fan {
    /// Appends the triangles at `centre`, of which there is at least one. The neighbours, two or
    /// more, are distinct from it and come nearest first.
    pub fn triangulate(
        &mut self,
        points: &[Point],
        centre: u32,
        neighbours: &[u32],
        triangles: &mut Vec<Triangle>,
    ) {
        let origin = points[centre as usize];
        let offset = |neighbour: &u32| points[*neighbour as usize] - origin;
        let scale = offset(&neighbours[neighbours.len() - 1]).norm().recip();
        self.offsets.clear();
        self.offsets.extend(neighbours.iter().map(|neighbour| offset(neighbour) * scale));

        let before = triangles.len();
        let mut emit = |a: usize, b: usize| triangles.push([centre, neighbours[a], neighbours[b]]);
        if let Some(nearest) = self.project(centre, neighbours)
            && !self.sweep(nearest, 1.0, &mut emit)
        {
            self.sweep(nearest, -1.0, &mut emit);
        }
        if triangles.len() == before {
            // Along a line, flat triangles through each point make a ribbon once mollified.
            let behind = self.offsets.iter().position(|offset| offset.dot(&self.offsets[0]) < 0.0);
            triangles.push([centre, neighbours[0], neighbours[behind.unwrap_or(1)]]);
        }
    }

    /// Flattens the neighbours onto the plane that fits them best, and returns the one that lands
    /// nearest; `None` if they lie on a line.
    fn project(&mut self, centre: u32, neighbours: &[u32]) -> Option<usize> {
        let scatter: Matrix3<f64> = self.offsets.iter().map(|d| d * d.transpose()).sum();
        let [x, y] = plane_across(least_direction(&scatter)?);
        self.x.clear();
        self.x.extend(self.offsets.iter().map(|offset| offset.dot(&x)));
        self.y.clear();
        self.y.extend(self.offsets.iter().map(|offset| offset.dot(&y)));
        self.height.clear();
        let mut nearest = (f64::INFINITY, 0);
        for (i, offset) in self.offsets.iter().enumerate() {
            let mut squared = self.x[i] * self.x[i] + self.y[i] * self.y[i];
            // A neighbour straight above the centre has no direction from it.
            if squared <= COLLINEAR * COLLINEAR * offset.norm_squared() {
                squared = f64::INFINITY;
            }
            if squared < nearest.0 {
                nearest = (squared, i);
            }
            self.height.push(squared);
        }
        // The lift depends only on the point, so adjacent fans break a tie the same way.
        for (height, &neighbour) in self.height.iter_mut().zip(neighbours) {
            *height += LIFT * nearest.0 * (noise(neighbour) - noise(centre));
        }
        nearest.0.is_finite().then_some(nearest.1)
    }

    /// Walks from neighbour to neighbour by empty circles, anticlockwise if `turn` is 1. Returns
    /// whether the walk went all the way round.
    fn sweep(&mut self, first: usize, turn: f64, emit: &mut impl FnMut(usize, usize)) -> bool {
        let mut current = first;
        let side_of_first =
            |fan: &Self, i: usize| turn * (fan.x[first] * fan.y[i] - fan.y[first] * fan.x[i]);
        for _ in 0..self.x.len() {
            let (ax, ay, a_height) = (self.x[current], self.y[current], self.height[current]);
            let a_squared = ax * ax + ay * ay;
            let slope = a_height / a_squared;
            // How far to the side lies the centre of the circle through each candidate.
            self.reach.clear();
            self.reach.extend(self.x.iter().zip(&self.y).zip(&self.height).map(
                |((x, y), height)| {
                    let (side, along) = (turn * (ax * y - ay * x), ax * x + ay * y);
                    let reach = (height - slope * along) / side;
                    if side > COLLINEAR * along.abs() { reach } else { f64::INFINITY }
                },
            ));
            let least = self.reach.iter().fold(f64::INFINITY, |a, &b| if b < a { b } else { a });
            let following = self.reach.iter().position(|&reach| reach == least);
            let Some(following) = following.filter(|_| least.is_finite()) else { return false };
            emit(current, following);
            if side_of_first(self, current) < 0.0 && side_of_first(self, following) >= 0.0 {
                return true;
            }
            current = following;
        }
        true
    }
}

/// The eigenvector of a scatter matrix's least eigenvalue; `None` if its rank is below two.
fn least_direction(scatter: &Matrix3<f64>) -> Option<Vector> {
    let adjugate =
        |m: Matrix3<f64>| [(1, 2), (2, 0), (0, 1)].map(|(a, b)| m.column(a).cross(&m.column(b)));
    let [first, second, third] = adjugate(*scatter);
    let (trace, minors) = (scatter.trace(), first.x + second.y + third.z);
    let determinant = first.dot(&scatter.column(0));
    if minors <= (COLLINEAR * trace).powi(2) {
        return None;
    }
    // From zero, Newton's method climbs to the least root of the characteristic polynomial.
    let mut root = 0.0;
    for _ in 0..64 {
        let value = determinant - root * (minors - root * (trace - root));
        let step = value / (minors - root * (2.0 * trace - 3.0 * root));
        if !(step.is_finite() && step > f64::EPSILON * trace) {
            break;
        }
        root += step;
    }
    let columns = adjugate(scatter - Matrix3::from_diagonal_element(root));
    let longest =
        columns.into_iter().max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))?;
    // Where the least eigenvalue repeats exactly, as in a cubic lattice, any axis of it will do.
    longest.try_normalize(0.0).or(Some(Vector::ith(scatter.diagonal().imin(), 1.0)))
}

/// A fixed, well-mixed number in [0, 1) for each point.
fn noise(point: u32) -> f64 {
    let mixed = u64::from(point).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let mixed = (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    f64::from((mixed >> 32) as u32) / 4_294_967_296.0
}

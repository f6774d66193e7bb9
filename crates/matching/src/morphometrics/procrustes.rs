//! Generalised Procrustes analysis: Gower, *Generalized Procrustes Analysis* (1975).

use nalgebra::Matrix3;
use shapeprint_mesh::{Frame, Handedness, Mesh, Motion, Point, Vector};

use crate::{Error, error::check_length};

const MOST_ROUNDS: usize = 200;
/// The mean has settled when it moves by less than this.
const SETTLED: f64 = 1e-12;

/// Landmarks with their position, size and turn taken out.
///
/// Each specimen is centred, scaled to a centroid size of 1, and turned to lie nearest to the mean.
/// This is the partial Procrustes fit. The coordinates are not projected to the tangent space.
///
/// ```
/// use shapeprint_matching::Procrustes;
/// use shapeprint_matching::mesh::{Handedness, Point};
///
/// let small = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]].map(Point::from);
/// let large = small.map(|p| Point::new(5.0 * p.y, 5.0 * p.z, 5.0 * p.x + 7.0));
/// let fit = Procrustes::new(&[(&small, Handedness::Same), (&large, Handedness::Same)])?;
/// assert!(fit.distance(0, 1) < 1e-7);
/// assert!((fit.centroid_sizes[1] / fit.centroid_sizes[0] - 5.0).abs() < 1e-12);
/// # Ok::<(), shapeprint_matching::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Procrustes {
    /// For each specimen, its landmarks after the fit.
    pub coordinates: Vec<Vec<Point>>,
    /// The mean of `coordinates`, on its principal axes. Its centroid size is a little below 1.
    pub mean: Vec<Point>,
    /// For each specimen, the root of the summed squared distances of its landmarks from their
    /// centroid, in its own units.
    pub centroid_sizes: Vec<f64>,
    /// For each specimen, from its own coordinates to those of the fit.
    pub motions: Vec<Motion>,
}

impl Procrustes {
    /// Fits specimens with equally many landmarks. Those that are mirrored are reflected first.
    pub fn new(specimens: &[(&[Point], Handedness)]) -> Result<Self, Error> {
        let &[(first, first_hand), _, ..] = specimens else {
            return Err(Error::TooFewShapes { shapes: specimens.len() });
        };
        let mut centroid_sizes = Vec::new();
        for (specimen, (points, _)) in specimens.iter().enumerate() {
            check_length("landmarks", points.len(), first.len())?;
            centroid_sizes.push(centroid_size(points));
            if !centroid_sizes[specimen].is_normal() {
                return Err(Error::NoSize { specimen });
            }
        }
        let laid_on = |mean: &[Point]| -> Vec<_> {
            let motion = |(&(points, hand), size): (&(&[Point], Handedness), &f64)| {
                let rotation = similarity(points, mean, hand).rotation;
                Motion::taking(&centroid(points), &Point::origin(), rotation, size.recip())
            };
            specimens.iter().zip(&centroid_sizes).map(motion).collect()
        };
        let moved = |motions: &[Motion]| -> Vec<Vec<_>> {
            let all = specimens.iter().zip(motions);
            all.map(|((points, _), motion)| points.iter().map(|p| motion.apply(p)).collect())
                .collect()
        };

        let centre = centroid(first);
        let start =
            |point: &Point| Point::from((point - centre) * sign(first_hand) / centroid_sizes[0]);
        let mut mean: Vec<_> = first.iter().map(start).collect();
        for _ in 0..MOST_ROUNDS {
            let next = mean_of(&moved(&laid_on(&mean)));
            if gap(&std::mem::replace(&mut mean, next), &mean) < SETTLED {
                break;
            }
        }
        let axes = Frame::new(&Mesh::point_cloud(mean.clone())?)?.axes;
        let upright: Vec<_> = mean.iter().map(|p| axes * axes.determinant() * p).collect();
        let motions = laid_on(&upright);
        let coordinates = moved(&motions);
        Ok(Self { mean: mean_of(&coordinates), coordinates, centroid_sizes, motions })
    }

    /// The Procrustes distance of two specimens: the root of the summed squared gaps between their
    /// landmarks at centroid size 1, with one turned to suit the other.
    ///
    /// # Panics
    /// If there is no such specimen.
    pub fn distance(&self, first: usize, second: usize) -> f64 {
        if first == second {
            return 0.0;
        }
        let [from, to] = [first.min(second), first.max(second)].map(|one| &self.coordinates[one]);
        let turn = similarity(from, to, Handedness::Same).rotation;
        from.iter().zip(to).map(|(from, to)| (turn * from - to).norm_squared()).sum::<f64>().sqrt()
    }

    /// The root of the summed squared gaps between a specimen's coordinates and the mean.
    ///
    /// # Panics
    /// If there is no such specimen.
    pub fn distance_to_mean(&self, specimen: usize) -> f64 {
        gap(&self.coordinates[specimen], &self.mean)
    }
}

/// The motion that lays points best on their partners, at the same centroid size: Umeyama,
/// *Least-Squares Estimation of Transformation Parameters Between Two Point Patterns* (1991).
pub fn similarity(from: &[Point], to: &[Point], handedness: Handedness) -> Motion {
    let centres = [centroid(from), centroid(to)];
    let products =
        from.iter().zip(to).map(|(a, b)| (b - centres[1]) * (a - centres[0]).transpose());
    let rotation = nearest_turn(&products.sum(), sign(handedness));
    Motion::taking(&centres[0], &centres[1], rotation, centroid_size(to) / centroid_size(from))
}

/// The nearest orthogonal matrix whose determinant is `sign`.
pub fn nearest_turn(matrix: &Matrix3<f64>, sign: f64) -> Matrix3<f64> {
    let factors = (matrix / matrix.amax()).try_svd(true, true, f64::EPSILON, 1000);
    let Some((mut left, right)) = factors.and_then(|svd| svd.u.zip(svd.v_t)) else {
        return Matrix3::identity() * sign;
    };
    let flip = sign * (left * right).determinant().signum();
    left.column_mut(2).scale_mut(flip);
    left * right
}

/// Point by point, of at least one list.
pub fn mean_of(lists: &[Vec<Point>]) -> Vec<Point> {
    let sum = |place: usize| lists.iter().map(|list| list[place].coords).sum::<Vector>();
    (0..lists[0].len()).map(|place| Point::from(sum(place) / lists.len() as f64)).collect()
}

fn sign(handedness: Handedness) -> f64 {
    if handedness == Handedness::Mirrored { -1.0 } else { 1.0 }
}

fn centroid(points: &[Point]) -> Point {
    Point::from(points.iter().map(|point| point.coords).sum::<Vector>() / points.len() as f64)
}

fn centroid_size(points: &[Point]) -> f64 {
    let centre = centroid(points);
    points.iter().map(|point| (point - centre).norm_squared()).sum::<f64>().sqrt()
}

fn gap(first: &[Point], second: &[Point]) -> f64 {
    first.iter().zip(second).map(|(a, b)| (a - b).norm_squared()).sum::<f64>().sqrt()
}

//! The rotations among which the joint alignment chooses, and the sketches that it compares.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use nalgebra::{Complex, Matrix3, Rotation3, Vector3};
use shapeprint_mesh::{Vector, plane_across};
use shapeprint_vectors::Metric;

use super::{
    Sampled, Surfel,
    voxels::{DIRECTIONS, Grid},
};

const GRID: Grid = Grid { side: 8, half_widths: Vector3::new(1.3, 1.3, 1.3) };
/// The histogram's length. Three entries follow: how far it is from its mirror image in each axis.
const HISTOGRAM: usize = GRID.side.pow(3) * DIRECTIONS;

/// Steps in a quarter turn about a known vertical.
const STEPS: usize = 8;
/// How many of a shape's points its sketch is drawn from.
pub(super) const SKETCHED: usize = 1536;

/// A coarse description of a shape in one pose. Its entries trade places when the shape takes one
/// of the [`Turns`].
pub(super) type Sketch = Vec<f32>;

/// The 24 rotations of a cube or, for upright shapes, the four about y. The first is the identity.
pub(crate) struct Turns {
    pub matrices: Vec<Matrix3<f32>>,
    /// The vertical, in the files' coordinates.
    pub up: Option<Vector>,
    products: Vec<Vec<usize>>,
    inverses: Vec<usize>,
    sources: Vec<Vec<u16>>,
    mirrors: [Vec<u16>; 3],
}

impl Turns {
    pub fn new(up: Option<Vector>) -> Self {
        let axes = || (0..6).map(|side| Vector3::ith(side % 3, if side < 3 { 1.0 } else { -1.0 }));
        let matrices: Vec<Matrix3<f32>> = axes()
            .flat_map(|x| axes().map(move |y| Matrix3::from_columns(&[x, y, x.cross(&y)])))
            .filter(|turn| turn.determinant() > 0.5 && (up.is_none() || turn.m22 > 0.5))
            .collect();
        let number = |turn: Matrix3<f32>| {
            matrices.iter().position(|other| *other == turn).expect("the turns form a group")
        };
        let with_mirror_entries = |turn: &Matrix3<f32>| {
            let axes = (0..3).map(|axis| (HISTOGRAM + turn.row(axis).transpose().iamax()) as u16);
            GRID.sources(turn).into_iter().chain(axes).collect()
        };

        Self {
            products: (matrices.iter())
                .map(|a| matrices.iter().map(|b| number(a * b)).collect())
                .collect(),
            inverses: matrices.iter().map(|turn| number(turn.transpose())).collect(),
            sources: matrices.iter().map(with_mirror_entries).collect(),
            mirrors: [0, 1, 2].map(|axis| GRID.sources(&mirror(axis))),
            matrices,
            up,
        }
    }

    pub fn count(&self) -> usize {
        self.matrices.len()
    }

    /// `second` after `first`.
    pub fn product(&self, second: usize, first: usize) -> usize {
        self.products[second][first]
    }

    pub fn inverse(&self, turn: usize) -> usize {
        self.inverses[turn]
    }

    pub fn turned(&self, sketch: &[f32], turn: usize) -> Sketch {
        gather(sketch, &self.sources[turn])
    }

    /// The rotations of a shape's own axes that these turns are applied to, the likeliest first.
    /// Together they make 32 angles about a known vertical, and else 120 rotations.
    pub fn poses(&self, shape: &Sampled) -> Vec<Matrix3<f32>> {
        let about = |axis, angle| Rotation3::new(Vector3::ith(axis, angle)).into_inner();
        let Some(up) = self.up else {
            let diagonals = (0..3).map(|axis| about(axis, FRAC_PI_4));
            return [Matrix3::identity(), shape.principal()].into_iter().chain(diagonals).collect();
        };
        let [z, x] = plane_across(up);
        let upright = Matrix3::from_columns(&[x, up, z]).cast::<f32>().transpose();
        let upright = upright * shape.rotation().transpose();
        let square = squaring_angle(shape.surfels().map(|point| point.turned(&upright)));
        let angle = |step: usize| square + FRAC_PI_2 * step as f32 / STEPS as f32;
        (0..STEPS).map(|step| about(1, angle(step)) * upright).collect()
    }

    pub fn sketch(&self, shape: &Sampled, pose: &Matrix3<f32>) -> Sketch {
        self.sketch_of_points(shape.surfels().take(SKETCHED).map(|point| point.turned(pose)))
    }

    /// The points are centred. They are first stretched halfway to equal spread along the axes.
    pub fn sketch_of_points(
        &self,
        points: impl ExactSizeIterator<Item = Surfel> + Clone,
    ) -> Sketch {
        let spreads = spreads(points.clone());
        let stretch = spreads.map(|spread| spread.powf(-0.5));
        let stretch = stretch / stretch.component_mul(&spreads).norm();
        let stretched =
            |point: Surfel| Surfel { position: point.position.component_mul(&stretch), ..point };
        let mut sketch = GRID.histogram(points.map(stretched));
        let asymmetry =
            |mirror: &Vec<u16>| Metric::Euclidean.distance(&sketch, &gather(&sketch, mirror));
        let asymmetries = self.mirrors.each_ref().map(asymmetry);
        sketch.extend(asymmetries);
        sketch
    }

    /// Numbers that no turn changes, for finding shapes that may be alike: the mean and the
    /// deviation of each set of entries that trade places.
    pub fn invariants(&self, sketch: &[f32]) -> Vec<f32> {
        let orbit = |entry: usize| self.sources.iter().map(move |from| usize::from(from[entry]));
        let firsts = (0..sketch.len()).filter(|&entry| orbit(entry).all(|other| other >= entry));
        let moments = |entry| {
            let values = || orbit(entry).map(|other| sketch[other]);
            let mean = values().sum::<f32>() / self.count() as f32;
            let squares: f32 = values().map(|value| (value - mean).powi(2)).sum();
            [mean, (squares / self.count() as f32).sqrt()]
        };
        firsts.flat_map(moments).collect()
    }
}

/// The reflection that reverses an axis. The common frame's plane of symmetry lies across axis 0.
pub(crate) fn mirror(axis: usize) -> Matrix3<f32> {
    Matrix3::from_diagonal(&Vector3::ith(axis, -2.0).add_scalar(1.0))
}

/// How far a sketch is from its mirror image in each axis.
pub(super) fn asymmetries(sketch: &[f32]) -> Vector3<f32> {
    Vector3::from_column_slice(&sketch[HISTOGRAM..])
}

/// The root mean square along each axis, kept away from zero for flat shapes.
pub(crate) fn spreads(points: impl ExactSizeIterator<Item = Surfel>) -> Vector3<f32> {
    let count = points.len() as f32;
    let squares: Vector3<f32> = points.map(|point| point.position.map(|x| x * x)).sum();
    squares.map(|sum| (sum / count + 3e-3).sqrt())
}

fn gather(values: &[f32], sources: &[u16]) -> Vec<f32> {
    sources.iter().map(|&source| values[usize::from(source)]).collect()
}

/// The turn about y after which the flat sides, and then the longest extent, lie along x and z.
fn squaring_angle(points: impl ExactSizeIterator<Item = Surfel> + Clone) -> f32 {
    let (level, count) = (|v: Vector3<f32>| Complex::new(v.z, v.x), points.len() as f32);
    let facing: Complex<f32> = points.clone().map(|point| level(point.normal).powu(4)).sum();
    let extent: Complex<f32> = points.map(|point| level(point.position).powu(2)).sum();
    let fourfold = facing + extent * extent / count;
    -fourfold.im.atan2(fourfold.re) / 4.0
}

#[cfg(test)]
mod tests {
    use shapeprint_mesh::{Point, primitives};

    use super::*;

    #[test]
    fn a_turned_sketch_is_the_sketch_of_the_turned_shape() {
        let warp = |p: &Point| Point::new(p.x + 0.3 * p.y * p.y, p.y + 0.2 * p.x, p.z + p.x * p.y);
        let shape = Sampled::new(&primitives::torus(8).map_positions(warp).unwrap()).unwrap();
        for (up, count) in [(None, 24), (Some(Vector::z()), 4)] {
            let turns = Turns::new(up);
            assert_eq!((turns.count(), turns.matrices[0]), (count, Matrix3::identity()));
            let sketch = turns.sketch(&shape, &Matrix3::identity());
            for (turn, matrix) in turns.matrices.iter().enumerate() {
                let drawn = turns.sketch(&shape, matrix);
                let distance = |a: &[f32], b: &[f32]| Metric::Euclidean.distance(a, b);
                assert!(distance(&drawn, &turns.turned(&sketch, turn)) < 0.01);
                assert!(turn == 0 || distance(&drawn, &sketch) > 0.1);
                assert!(distance(&turns.invariants(&drawn), &turns.invariants(&sketch)) < 0.01);
            }
        }
    }
}

//! Oriented points on a shape, and sites spread among them.

use nalgebra::Vector3;
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use shapeprint_base::farthest_first;
use shapeprint_mesh::{
    Frame, Mesh, Point, Vector, nearest_neighbours, plane_normals, sample_surface,
};

use crate::Error;

/// Neighbours that fix the tangent plane at a point of a cloud.
const NEIGHBOURS: usize = 12;
/// Sites are picked among this many times as many points.
const CHOICE: usize = 8;

/// The centre of regions: a point of the surface, measured from the shape's centroid in root mean
/// square radii.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Site {
    pub position: [f32; 3],
    /// Of length 1 and either sign.
    pub normal: [f32; 3],
}

impl Site {
    #[inline(always)]
    pub fn position(&self) -> Vector3<f32> {
        self.position.into()
    }

    #[inline(always)]
    pub fn normal(&self) -> Vector3<f32> {
        self.normal.into()
    }
}

/// What takes a site back to the shape's own coordinates.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub centre: [f64; 3],
    pub size: f64,
}

impl Extent {
    pub fn point(&self, site: &Site) -> Point {
        Point::from(self.centre) + site.position().cast() * self.size
    }

    pub fn local(&self, point: &Point) -> Vector {
        (point - Point::from(self.centre)) / self.size
    }
}

/// Points spread by area over a shape, in random order.
pub(crate) struct Surface {
    pub frame: Frame,
    pub points: Vec<Site>,
}

impl Surface {
    /// A cloud gives no more points than it has.
    pub fn new(shape: &Mesh, count: usize, seed: u64) -> Result<Self, Error> {
        let frame = Frame::new(shape)?;
        let shape = frame.normalise(shape)?;
        let (positions, normals): (Vec<Point>, Vec<Vector>) = if shape.is_point_cloud() {
            let mut positions = shape.positions().to_vec();
            let random = &mut Pcg64Mcg::seed_from_u64(seed);
            let positions = positions.partial_shuffle(random, count).0.to_vec();
            let normals = plane_normals(&positions, &nearest_neighbours(&positions, NEIGHBOURS));
            (positions, normals)
        } else {
            let normal = |triangle| shape.area_vector(&shape.triangles()[triangle as usize]);
            let samples = sample_surface(&shape, count, seed)?;
            samples.iter().map(|sample| (sample.position, normal(sample.triangle))).unzip()
        };
        let point = |(position, normal): (&Point, Vector)| {
            let normal = normal.try_normalize(0.0).filter(|normal| normal.sum().is_finite());
            Site {
                position: frame.axes.tr_mul(&position.coords).cast().into(),
                normal: frame.axes.tr_mul(&normal.unwrap_or_else(Vector::z)).cast().into(),
            }
        };
        Ok(Self { frame, points: positions.iter().zip(normals).map(point).collect() })
    }

    pub fn extent(&self) -> Extent {
        Extent { centre: self.frame.centre.into(), size: self.frame.scale }
    }

    /// Each is the farthest from those before it. The last repeats once the points run out.
    pub fn sites(&self, count: usize) -> Vec<Site> {
        let points = &self.points[..self.points.len().min(CHOICE * count)];
        let positions: Vec<_> = points.iter().map(|point| point.position).collect();
        let places = farthest_first(&positions, count);
        let last = places.last().copied().into_iter().cycle();
        places.into_iter().chain(last).take(count).map(|place| points[place]).collect()
    }
}

//! One frame, sampled evenly and prepared for matching.

use shapeprint_mesh::{
    Mesh, Point, Vector, nearest_neighbours, repair, sample_surface, surface_normals,
};

use super::{
    Omission,
    graph::Graph,
    grid::Grid,
    sight::{Sight, Viewpoint},
    surfel::{Finder, Rigid, Surfel, merge},
};
use crate::{median::median, vec3::Vec3};

/// Fewer points than this are no scan.
const LEAST_POINTS: usize = 30;
/// The points that are averaged into each sample, at most.
const POINTS_PER_SAMPLE: usize = 10;
/// The neighbours whose reach gives the area around a point of a cloud.
const AREA_NEIGHBOURS: usize = 8;
/// A piece with fewer samples is taken for stray points.
const LEAST_PIECE: usize = 4;
/// Points farther than this from the middle of a scan are ignored.
const FARTHEST: f32 = 1e4;

/// A frame as points with normals, still in its own units.
pub struct Points {
    positions: Vec<Point>,
    normals: Vec<Vector>,
    centre: Point,
    pub area: f64,
}

impl Points {
    /// Enough points to average `samples` samples from.
    pub fn new(frame: &Mesh, samples: usize) -> Result<Self, Omission> {
        let (frame, wanted) = (repair(frame).mesh, POINTS_PER_SAMPLE * samples);
        let (positions, normals, area) = if frame.is_point_cloud() {
            let step = frame.positions().len().div_ceil(wanted).max(1);
            let positions = outward(frame.positions().to_vec(), &frame.centroid(), |point| point);
            let cloud = Mesh::point_cloud(positions.into_iter().step_by(step).collect());
            let cloud = cloud.ok().filter(|cloud| cloud.positions().len() >= LEAST_POINTS);
            let cloud = cloud.ok_or(Omission::Empty)?;
            (cloud.positions().to_vec(), surface_normals(&cloud), cloud_area(cloud.positions()))
        } else {
            let drawn = sample_surface(&frame, wanted, 0).map_err(|_| Omission::Empty)?;
            let at_vertices = frame.vertex_normals();
            // Vertex normals average out a scanner's noise, but on large triangles they are wrong.
            let is_fine = frame.triangles().len() > samples;
            let normal = |number: u32| {
                let corners = frame.element(number);
                let smooth: Vector = corners.iter().map(|&v| at_vertices[v as usize]).sum();
                let normal = if is_fine { smooth } else { frame.area_vector(&corners) };
                normal.try_normalize(0.0).unwrap_or_else(Vector::z)
            };
            let (positions, normals) =
                drawn.iter().map(|p| (p.position, normal(p.triangle))).unzip();
            (positions, normals, frame.area())
        };
        let median = |axis: usize| median(positions.iter().map(|point: &Point| point[axis]));
        let centre = Point::from([0, 1, 2].map(median));
        area.is_normal().then_some(Self { positions, normals, centre, area }).ok_or(Omission::Empty)
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }
}

/// Sorted by distance from `centre`, an order that numbering and placement leave alone.
fn outward<T>(mut items: Vec<T>, centre: &Point, position: impl Fn(&T) -> &Point) -> Vec<T> {
    let square = |item: &T| (position(item) - centre).norm_squared();
    items.sort_by(|a, b| square(a).total_cmp(&square(b)));
    items
}

fn cloud_area(points: &[Point]) -> f64 {
    let neighbours = nearest_neighbours(points, AREA_NEIGHBOURS);
    let reach = |point: usize| {
        (points[neighbours.of(point)[AREA_NEIGHBOURS - 1] as usize] - points[point]).norm_squared()
    };
    let disc = std::f64::consts::PI * median((0..points.len()).map(reach));
    disc / AREA_NEIGHBOURS as f64 * points.len() as f64
}

/// A frame's samples, about 1 apart and around the origin.
pub struct Scan {
    pub samples: Vec<Surfel>,
    pub graph: Graph,
    /// The usual height of a sample over its neighbours, which grows with noise.
    pub roughness: f32,
    /// None if the frame is not a view from one place.
    sight: Option<Sight>,
    /// Where the origin lies in the frame's own coordinates.
    centre: Point,
    spacing: f64,
    grid: Grid,
}

impl Scan {
    /// `spacing` is in the frame's units.
    pub fn new(points: &Points, spacing: f64) -> Result<Self, Omission> {
        let local = |point: &Point| ((point - points.centre) / spacing).cast::<f32>();
        let surfel = |(point, normal): (&Point, &Vector)| Surfel {
            point: local(point),
            normal: normal.cast(),
        };
        let surfels = points.positions.iter().zip(&points.normals).map(surfel);
        let surfels: Vec<_> = surfels.filter(|surfel| surfel.point.norm() < FARTHEST).collect();
        let unoriented = without_strays(merge(surfels.iter().copied(), 1.0).0);
        let viewpoint = Viewpoint::find(&unoriented, local(&Point::origin()));
        // An open piece of surface cannot tell by itself which of its sides is the outside.
        let samples = viewpoint.map_or(unoriented, |viewpoint| {
            without_strays(merge(surfels.iter().map(|surfel| viewpoint.orient(surfel)), 1.0).0)
        });
        if samples.len() < LEAST_POINTS {
            return Err(Omission::Empty);
        }
        let graph = Graph::new(&samples);
        let heights = graph.links().map(|[a, b]| samples[a].height(&samples[b]).abs());
        Ok(Self {
            roughness: median(heights),
            graph,
            sight: viewpoint.map(|viewpoint| Sight::new(viewpoint, &samples)),
            grid: Grid::new(&samples),
            centre: points.centre,
            spacing,
            samples,
        })
    }

    /// The inverse of [`restore`](Self::restore).
    pub fn local(&self, point: &Point) -> Vec3 {
        ((point - self.centre) / self.spacing).cast()
    }

    /// A point in the frame's own coordinates.
    pub fn restore(&self, point: &Vec3) -> Point {
        self.centre + point.cast() * self.spacing
    }

    /// The motion from here to `other`, if the two frames share their coordinates.
    pub fn same_coordinates(&self, other: &Self) -> Rigid {
        Rigid::from(
            ((self.centre - other.centre) / self.spacing).cast::<f32>().cap_magnitude(FARTHEST),
        )
    }

    /// About the nearest sample, if one is near.
    #[inline]
    pub fn near(&self, point: &Vec3) -> Option<usize> {
        self.grid.get(point)
    }

    #[inline]
    pub fn is_empty_at(&self, point: &Vec3) -> bool {
        self.sight.as_ref().is_some_and(|sight| sight.is_empty_at(point))
    }

    /// The direction to the camera, if there was just one.
    #[inline]
    pub fn side(&self) -> Option<Vec3> {
        self.sight.as_ref().map(|sight| sight.viewpoint.side())
    }

    /// Whether the camera could have seen this side of a surface.
    #[inline]
    pub fn may_show(&self, surfel: &Surfel) -> bool {
        self.side().is_none_or(|side| side.dot(&surfel.normal) > -0.2)
    }

    /// For each sample, the nearest of some surfels that could have been seen, and its distance.
    pub fn partners(&self, surfels: &[Surfel]) -> Vec<(usize, f32)> {
        let shown: Vec<_> =
            (0..surfels.len()).filter(|&s| s == 0 || self.may_show(&surfels[s])).collect();
        let finder = Finder::new(shown.iter().map(|&surfel| &surfels[surfel]));
        let nearest = self.samples.iter().map(|sample| finder.nearest(sample));
        nearest.map(|(place, distance)| (shown[place], distance)).collect()
    }
}

pub fn without_strays(surfels: Vec<Surfel>) -> Vec<Surfel> {
    let pieces = Graph::new(&surfels).pieces(|_| true).into_iter();
    pieces.filter(|piece| piece.len() >= LEAST_PIECE).flatten().map(|s| surfels[s]).collect()
}

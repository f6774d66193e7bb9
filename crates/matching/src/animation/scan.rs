//! One frame, sampled evenly and prepared for matching.

use nalgebra::Vector3;
use shapeprint_mesh::{
    Mesh, Point, Vector, nearest_neighbours, repair, sample_surface, surface_normals,
};

use super::{
    Omission,
    graph::Graph,
    sight::{Sight, Viewpoint},
    surfel::{Finder, Rigid, Surfel, Vec3, corners, merge},
};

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
/// How far from the samples their lookup grid reaches, and the size and number of its cells.
const GRID_REACH: f32 = 2.6;
const GRID_CELL: f32 = 0.75;
const MOST_CELLS_ALONG: f32 = 160.0;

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

/// Of at least one value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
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
        let heights = graph.links().map(|[a, b]| f64::from(samples[a].height(&samples[b]).abs()));
        Ok(Self {
            roughness: median(heights.chain([0.0])) as f32,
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

/// For each cell, one more than the number of the nearest sample, or 0.
struct Grid {
    corner: Vec3,
    cell: f32,
    size: Vector3<usize>,
    cells: Vec<u16>,
}

impl Grid {
    fn new(samples: &[Surfel]) -> Self {
        let (low, high) = corners(samples.iter().map(|sample| sample.point));
        let cell = GRID_CELL.max((high - low).add_scalar(1.0).product().cbrt() / MOST_CELLS_ALONG);
        let cell = cell.max((high - low).max() / (8.0 * MOST_CELLS_ALONG));
        let margin = GRID_REACH + 2.0 * cell;
        let corner = low.add_scalar(-margin);
        let size = ((high - corner).add_scalar(margin) / cell).map(|cells| cells as usize + 1);
        let (mut cells, mut squares) = (vec![0; size.product()], vec![f32::MAX; size.product()]);
        let reach = GRID_REACH / cell;
        for (sample, number) in samples.iter().zip(1..=u16::MAX) {
            let centre = ((sample.point - corner) / cell).add_scalar(-0.5);
            let span = |axis: usize| {
                (centre[axis] - reach) as usize + 1..(centre[axis] + reach) as usize + 1
            };
            for z in span(2) {
                for y in span(1) {
                    for x in span(0) {
                        let square =
                            (Vec3::new(x as f32, y as f32, z as f32) - centre).norm_squared();
                        let place = (z * size.y + y) * size.x + x;
                        if square < squares[place] {
                            (squares[place], cells[place]) = (square, number);
                        }
                    }
                }
            }
        }
        Self { corner, cell, size, cells }
    }

    #[inline]
    fn get(&self, point: &Vec3) -> Option<usize> {
        // What lies before the grid lands in its first layer, which is empty.
        let at = ((point - self.corner) / self.cell).map(|along| usize::from(along as u16));
        let is_inside = at.x < self.size.x && at.y < self.size.y && at.z < self.size.z;
        let number =
            is_inside.then(|| self.cells[(at.z * self.size.y + at.y) * self.size.x + at.x])?;
        usize::from(number).checked_sub(1)
    }
}

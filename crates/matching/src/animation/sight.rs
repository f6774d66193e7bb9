//! Where a scan was seen from, and which space that shows to be empty.

use std::f32::consts::FRAC_PI_3;

use shapeprint_mesh::plane_across;

use super::{
    graph::{Graph, cheapest},
    surfel::Surfel,
};
use crate::vec3::{Vec3, corners, unit};

/// The lines of sight that the search starts from.
const DIRECTIONS: usize = 96;
/// How many of them are refined.
const STARTS: usize = 4;
/// The most moves with each length of step.
const MOVES: usize = 3;
/// The cosine within which the line to the origin confirms the best line of sight.
const SAME_LINE: f32 = 0.99;
const GOLDEN_ANGLE: f32 = 2.399_963;
/// The cosine from which a sample counts as seen edge-on.
const GRAZING: f32 = 0.4;
/// A sample hides another that is this near in the image, and this far behind it.
const HIDING_WIDTH: f32 = 0.8;
const HIDING_DEPTH: f32 = 4.0;
/// A scan is not one view if even the best viewpoint has more contradictions for each sample.
const MOST_CONTRADICTIONS: f32 = 0.12;
/// The width of a pixel, and the most pixels along a side of the image.
const PIXEL: f32 = 0.6;
const MOST_PIXELS: f32 = 512.0;
/// The radius of a sample's shadow, and its growth with depth, which allows for a wrong viewpoint.
const SHADOW: f32 = 1.1;
const SHADOW_GROWTH: f32 = 0.1;
const SHADOW_PIXELS: isize = 5;
/// How far in front of a scan the empty space begins.
const CLEARANCE: f32 = 1.5;

/// A pinhole camera that looks at the origin.
#[derive(Debug, Clone, Copy)]
pub struct Viewpoint {
    /// Two axes across the image, and the direction to the camera.
    axes: [Vec3; 3],
    /// The inverse of its distance.
    nearness: f32,
}

impl Viewpoint {
    fn new(side: Vec3, nearness: f32) -> Self {
        let side = unit(side);
        let [right, up] = plane_across(side.cast()).map(|axis| axis.cast());
        Self { axes: [right, up, side], nearness }
    }

    /// The viewpoint from which no sample is seen edge-on or hides another, if there is one. The
    /// normals may have either sign.
    ///
    /// Scanners put themselves at the origin of their coordinates, which is at `origin` here. That
    /// is taken if it lies on the best line of sight, or does as well.
    pub fn find(samples: &[Surfel], origin: Vec3) -> Option<Self> {
        let radius = samples.iter().map(|sample| sample.point.norm()).fold(1.0, f32::max);
        let judged = |view: Self| (view.contradictions(samples), view);
        let spiral = (0..DIRECTIONS).map(|number| {
            let height = (number as f32 + 0.5) / DIRECTIONS as f32;
            let (sine, cosine) = (GOLDEN_ANGLE * number as f32).sin_cos();
            let ring = (1.0 - height * height).sqrt();
            judged(Self::new(Vec3::new(ring * cosine, ring * sine, height), 0.0))
        });
        let mut axes: Vec<_> = spiral.collect();
        axes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let unsigned: Vec<_> =
            samples.iter().map(|s| Surfel { normal: Vec3::zeros(), ..*s }).collect();
        let graph = Graph::new(&unsigned);
        let rough = axes[..STARTS].iter().map(|(_, axis)| {
            let start = Self::new(axis.side() * axis.bulge(samples, &graph).signum(), 0.2 / radius);
            start.descend(samples, radius, &[0.15, 0.1])
        });
        let (_, rough) = cheapest(rough, |trial| trial.0)?;
        let best = rough.descend(samples, radius, &[0.1, 0.05, 0.03]);
        let scanner = (origin.norm() > 1.2 * radius)
            .then(|| judged(Self::new(origin, origin.norm().recip())));
        let is_confirmed = |(count, view): &(f32, Self)| {
            *count <= best.0 || view.side().dot(&best.1.side()).abs() > SAME_LINE
        };
        let (count, view) = scanner.filter(is_confirmed).unwrap_or(best);
        (count < MOST_CONTRADICTIONS).then_some(view)
    }

    /// The nearby viewpoint with the fewest contradictions, and their share. `steps` are in radians.
    fn descend(self, samples: &[Surfel], radius: f32, steps: &[f32]) -> (f32, Self) {
        let judged = |view: Self| (view.contradictions(samples), view);
        let mut best = judged(self);
        for &step in steps {
            for _ in 0..MOVES {
                let Self { axes: [right, up, side], nearness } = best.1;
                let turned = (0..6).map(|sixth| {
                    let (sine, cosine) = (sixth as f32 * FRAC_PI_3 + 20.0 * step).sin_cos();
                    Self::new(side + (right * cosine + up * sine) * step, nearness)
                });
                let moved = [-step, step]
                    .map(|by| Self::new(side, (nearness + by / radius).clamp(0.0, 0.7 / radius)));
                match cheapest(turned.chain(moved).map(judged), |trial| trial.0) {
                    Some(trial) if trial.0 < best.0 => best = trial,
                    _ => break,
                }
            }
        }
        best
    }

    /// The surfel with its normal turned to the camera.
    pub fn orient(&self, surfel: &Surfel) -> Surfel {
        Surfel { normal: surfel.normal * self.facing(surfel).signum(), ..*surfel }
    }

    /// Positive if the surface mostly bulges towards the camera, as the outside of an object does.
    fn bulge(&self, samples: &[Surfel], graph: &Graph) -> f32 {
        let spread = |link: [usize; 2]| {
            let [a, b] = link.map(|sample| self.orient(&samples[sample]));
            (a.normal - b.normal).dot(&(a.point - b.point)).clamp(-0.5, 0.5)
        };
        graph.links().map(spread).sum()
    }

    /// The direction from the middle of the scan to the camera.
    pub fn side(&self) -> Vec3 {
        self.axes[2]
    }

    /// The cosine of the angle at which a surfel is seen.
    fn facing(&self, surfel: &Surfel) -> f32 {
        unit(self.side() - surfel.point * self.nearness).dot(&surfel.normal)
    }

    /// The place in the image, and the depth.
    #[inline]
    fn project(&self, point: &Vec3) -> Vec3 {
        let [x, y, height] = self.axes.map(|axis| axis.dot(point));
        let zoom = (1.0 - height * self.nearness).max(0.05).recip();
        Vec3::new(x * zoom, y * zoom, -height)
    }

    /// The share of the samples that are edge-on or hidden, softened so that a search can follow it.
    fn contradictions(&self, samples: &[Surfel]) -> f32 {
        let edge_on =
            |sample: &Surfel| (1.0 - self.facing(sample).abs() / GRAZING).max(0.0).powi(2);
        let mut image: Vec<_> = samples.iter().map(|sample| self.project(&sample.point)).collect();
        image.sort_unstable_by(|a, b| a.x.total_cmp(&b.x));
        let hidden = |(place, here): (usize, &Vec3)| {
            let near =
                image[place + 1..].iter().take_while(|other| other.x - here.x < HIDING_WIDTH);
            let behind = near.filter(|other| (other.z - here.z).abs() > HIDING_DEPTH);
            let squares = behind.map(|other| (other - here).xy().norm_squared());
            squares.map(|square| (1.0 - square / HIDING_WIDTH.powi(2)).max(0.0)).sum::<f32>()
        };
        let hidden: f32 = image.iter().enumerate().map(hidden).sum();
        (samples.iter().map(edge_on).sum::<f32>() + 0.5 * hidden) / samples.len() as f32
    }
}

/// For each pixel, the depth from which the object may lie.
pub struct Sight {
    pub viewpoint: Viewpoint,
    corner: Vec3,
    pixel: f32,
    width: usize,
    fronts: Vec<f32>,
}

impl Sight {
    pub fn new(viewpoint: Viewpoint, samples: &[Surfel]) -> Self {
        let image: Vec<_> = samples.iter().map(|sample| viewpoint.project(&sample.point)).collect();
        let (low, high) = corners(image.iter().copied());
        let pixel = PIXEL.max((high - low).xy().max() / MOST_PIXELS);
        let margin = (SHADOW_PIXELS + 1) as f32 * pixel;
        let corner = low.add_scalar(-margin);
        let size = ((high - corner).add_scalar(margin) / pixel).map(|pixels| pixels as usize + 1);
        let mut fronts = vec![f32::INFINITY; size.x * size.y];
        for place in &image {
            let centre = (place - corner) / pixel;
            for down in -SHADOW_PIXELS..=SHADOW_PIXELS {
                for across in -SHADOW_PIXELS..=SHADOW_PIXELS {
                    let (x, y) = (centre.x as isize + across, centre.y as isize + down);
                    let (dx, dy) = (x as f32 + 0.5 - centre.x, y as f32 + 0.5 - centre.y);
                    let aside = (pixel * (dx * dx + dy * dy).sqrt() - SHADOW).max(0.0);
                    let front = &mut fronts[y as usize * size.x + x as usize];
                    *front = front.min(place.z - CLEARANCE + aside / SHADOW_GROWTH);
                }
            }
        }
        Self { viewpoint, corner, pixel, width: size.x, fronts }
    }

    /// Whether the camera would have seen something at `point`, and did not.
    #[inline]
    pub fn is_empty_at(&self, point: &Vec3) -> bool {
        let place = self.viewpoint.project(point);
        // What lies before the first row or column lands on it, and that holds no shadow.
        let [x, y] = [0, 1].map(|axis| ((place[axis] - self.corner[axis]) / self.pixel) as u16);
        let (x, y) = (usize::from(x), usize::from(y));
        x >= self.width || self.fronts.get(y * self.width + x).is_none_or(|&front| place.z < front)
    }
}

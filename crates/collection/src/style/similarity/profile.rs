//! Joint histograms of a whole shape's surface, creases and corners: how thick its members are,
//! how they bend and how they end, and where on the shape that happens.

use shapeprint_mesh::Vector;

use super::{
    creases::{Corner, Crease},
    samples::Sample,
    surface::Surface,
};

/// The centres of the bins of a quantity.
type Bins = &'static [f64];
const LEVELS: Bins = &[0.0, 0.25, 0.5, 0.75, 1.0];
const THIRDS: Bins = &[0.1, 0.5, 0.9];
const SPANS: Bins = &[0.03, 0.07, 0.15, 0.5];
const THICKNESSES: Bins = &[0.015, 0.035, 0.07, 0.15, 0.4];
const RUNS: Bins = &[0.03, 0.07, 0.15, 0.35, 0.8];

/// A value, to be shared between the two nearest bins.
type Reading = (f64, Bins);

/// The square roots of the histograms.
pub(crate) struct Profile(pub Vec<Vec<f32>>);

/// Readings of where something is and how it faces, which no turn about the vertical changes.
struct Place {
    level: Reading,
    third: Reading,
    facing: Reading,
    tilt: Reading,
    /// How near the outline of the floor plan it is, and how near a corner of that.
    rim: Reading,
    nook: Reading,
    outward: Reading,
}

impl Place {
    fn new(surface: &Surface, position: &Vector, normal: &Vector) -> Self {
        let [x, z] =
            [0, 2].map(|axis| (2.0 * position[axis] / surface.extent[axis].max(1e-3)).abs());
        Self {
            level: (surface.height(position), LEVELS),
            third: (surface.height(position), THIRDS),
            facing: (normal.y, &[-0.6, 0.0, 0.6]),
            tilt: (normal.y, &[-1.0, -0.5, 0.0, 0.5, 1.0]),
            rim: (x.max(z), &[0.3, 0.75, 1.0]),
            nook: (x.min(z), &[0.2, 0.7, 1.0]),
            outward: (normal.xz().dot(&position.xz()), &[-0.1, 0.1]),
        }
    }
}

impl Profile {
    pub fn new(surface: &Surface) -> Self {
        let of_samples = |sample: &Sample| {
            let at = Place::new(surface, &sample.position, &sample.normal);
            let (runs, bends) = (sample.runs, sample.bends);
            let [tall, narrow, wide] =
                [runs.y, runs.xz().min(), runs.xz().max()].map(|r| (r, SPANS));
            let thickness = (sample.thickness, THICKNESSES);
            let convex: Reading = (bends.convex, &[0.0, 0.25, 0.6]);
            let concave: Reading = (bends.concave, &[0.0, 0.15, 0.4]);
            let rounded: Reading = (bends.rounded, &[0.0, 0.3, 0.7]);
            let stepped: Reading = (bends.stepped, &[0.0, 0.25]);
            let square: Reading = (sample.normal.amax(), &[0.75, 0.97, 1.0]);
            [
                [tall, narrow, wide],
                [narrow, wide, at.third],
                [thickness, at.level, at.facing],
                [at.tilt, square, at.third],
                [rounded, square, at.third],
                [(sample.openness, &[0.2, 0.6, 1.0]), at.facing, at.third],
                [(sample.clearance, &[0.03, 0.1, 0.3, 1.0]), at.facing, at.third],
                [convex, concave, at.third],
                [convex, concave, thickness],
                [rounded, stepped, thickness],
                [stepped, at.facing, at.level],
                [at.level, at.rim, at.nook],
            ]
        };
        let of_creases = |crease: &Crease| {
            let at = Place::new(surface, &crease.middle, &crease.normal);
            let (run, fold): (Reading, Reading) = ((crease.run, RUNS), (crease.fold, &[-0.3, 0.3]));
            let upright: Reading =
                (crease.along.y.abs() / crease.along.norm().max(1e-12), &[0.0, 0.7, 1.0]);
            [
                [fold, upright, run],
                [fold, (crease.fold.abs(), &[0.3, 0.6, 1.0]), run],
                [fold, at.facing, at.level],
                [fold, at.outward, at.tilt],
                [at.facing, run, at.level],
            ]
        };
        let of_corners = |corner: &Corner| {
            let at = Place::new(surface, &corner.position, &corner.normal);
            let hollowness: Reading = (corner.hollowness, &[0.0, 0.33, 0.67, 1.0]);
            [
                [hollowness, at.facing, (corner.creases as f64, &[3.0, 5.0])],
                [hollowness, at.outward, at.tilt],
                [at.outward, at.facing, at.level],
            ]
        };
        let (per_sample, per_area) = (1.0 / surface.samples.len() as f64, 1.0 / surface.area);
        let creases =
            surface.creases.iter().map(|(c, _)| (c.along.norm() * per_area, of_creases(c)));
        let mut all = histograms(surface.samples.iter().map(|s| (per_sample, of_samples(s))));
        let corners = surface.corners.iter().map(|corner| (per_area, of_corners(corner)));
        // An item without weight gives a smooth shape's histograms their sizes.
        all.extend(histograms(creases.chain([(0.0, of_creases(&Crease::default()))])));
        all.extend(histograms(corners.chain([(0.0, of_corners(&Corner::default()))])));
        Self(all)
    }
}

/// The square roots of `N` histograms of three quantities each.
fn histograms<const N: usize>(
    items: impl Iterator<Item = (f64, [[Reading; 3]; N])>,
) -> Vec<Vec<f32>> {
    let mut all = vec![Vec::new(); N];
    for (weight, readings) in items {
        for (counts, [a, b, c]) in all.iter_mut().zip(readings) {
            counts.resize(a.1.len() * b.1.len() * c.1.len(), 0.0);
            let (second, third) = (between_bins(b), between_bins(c));
            for (i, x) in between_bins(a) {
                for (j, y) in second {
                    for (k, z) in third {
                        counts[(i * b.1.len() + j) * c.1.len() + k] += weight * x * y * z;
                    }
                }
            }
        }
    }
    let roots = |counts: Vec<f64>| counts.iter().map(|count| count.sqrt() as f32).collect();
    all.into_iter().map(roots).collect()
}

pub(crate) fn between_bins((value, centres): Reading) -> [(usize, f64); 2] {
    let below = centres[1..centres.len() - 1].iter().filter(|&&centre| centre <= value).count();
    let share = ((value - centres[below]) / (centres[below + 1] - centres[below])).clamp(0.0, 1.0);
    [(below, 1.0 - share), (below + 1, share)]
}

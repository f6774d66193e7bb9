//! The few numbers of each shape that stay in memory.

use std::array::from_fn;

use shapeprint_mesh::{Mesh, Triangle};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    comparison::Shape,
    gauges::Gauges,
    invariants::{self, COUNT, Curvature, FOURTH_MOMENT, OF_AREA, SPREADS},
    sketch::Sketch,
    tolerance::{Leeway, Tolerance},
};
use crate::moments::Layout;

/// The invariants, and last the logarithm of the size.
pub(super) type Key = [f32; COUNT + 1];

/// Without a bound from its facets, a shape's moments may differ by this much more than the
/// tolerance.
const SLACK: f64 = 0.005;
/// A solid's moments of area may differ by this much for rounding alone.
const ROUNDING: f64 = 6e-4;
/// Simplifying may move the moments of area, and the size, by this much.
const SIMPLIFYING: f32 = 0.04;
/// Simplifying a designed solid makes at least this share more of its triangles faces of their own.
const BROKEN_UP: f32 = 0.02;
/// Teeth are measured by the curvature that cancels out, of which twelve have about 2.
const LEAST_TEETH: f64 = 1.5;
/// A flat flank moves curvature along the tooth, which the fourth moment feels this much more.
const AT_TIPS: f64 = 3.0;
const MOST_FOR_TEETH: f64 = 5.0;
/// Flanks sag across the radius and not along it, so a gear's spreads move by only this share of the
/// sag. Without this, most of the time goes into aligning different gears.
const OF_SPREADS: f64 = 0.5;

#[derive(Debug, Clone)]
pub(super) struct Summary {
    pub key: Key,
    /// How far a duplicate's key can be from it, if the triangles are joined otherwise.
    pub slack: Key,
    /// The same, if they are joined alike.
    rounding: Key,
    layout: Option<(Layout, f32)>,
    gauges: Option<Gauges>,
    leeway: Leeway,
    log_radius: f64,
    pub elements: usize,
    is_cloud: bool,
    /// A hash of how the triangles are joined, whatever their numbering.
    connectivity: u64,
    /// Empty under a fixed tolerance, which needs no explanations.
    pub sketch: Sketch,
    /// Of a designed solid.
    lone_share: Option<f32>,
}

impl Summary {
    pub fn new(shape: &Shape, tolerance: Tolerance) -> Self {
        let Shape { alignable, chords, .. } = shape;
        let (mesh, frame, radius) = (alignable.mesh(), alignable.frame(), alignable.radius());
        let positions =
            Vec::from_iter(mesh.positions().iter().map(|p| (p - frame.centre) / frame.scale));
        // Only a designed solid keeps its curvature in place when it is meshed again.
        let is_designed = chords.is_designed() && tolerance == Tolerance::AUTOMATIC;
        let curvature = is_designed.then(|| Curvature::new(mesh, &positions, chords, frame.scale));
        let teeth = curvature.as_ref().map_or(0.0, |c| (c.weight - c.moments[0].abs()) / 4.0);
        let has_teeth = teeth > LEAST_TEETH;
        let leeway = tolerance.of_shape(frame, radius, chords.largest(), has_teeth);
        let key =
            |area: &dyn Fn(usize) -> f64, curvature: &dyn Fn(usize) -> f64, size: f64| -> Key {
                from_fn(|i| match i {
                    ..OF_AREA => area(i) as f32,
                    OF_AREA..COUNT => curvature(i - OF_AREA) as f32,
                    _ => size as f32,
                })
            };
        let loose = |share: f64| {
            let slack = (SLACK + share) * frame.reach.min(2.0);
            key(&|_| slack, &|_| f64::INFINITY, slack)
        };
        let (mut rounding, mut slack) = (loose(leeway.granted), loose(leeway.most));

        let mut gauges = None;
        if let Some(Curvature { moments, weight, sag, .. }) = curvature {
            let facets = invariants::area_slack(mesh, chords, frame.scale);
            gauges = Some(Gauges::new(shape, leeway.rounding * radius, facets[0] * frame.scale));
            // The flank of a coarse tooth is one flat facet, which does not show how far it sags.
            let with_flanks = facets.map(|slack| teeth.clamp(1.0, MOST_FOR_TEETH) * slack);
            let of_area = |i: usize| match has_teeth && i < SPREADS {
                true => OF_SPREADS * facets[i],
                false => with_flanks[i],
            };
            let base = ROUNDING * (1.0 + weight / 4.0);
            // The centroid and the unit of length move with the facets too.
            let shift =
                |i: usize| with_flanks[0] * (1.0 + 2.0 * moments[i].abs() + moments[0].abs());
            let at_tips = |i: usize| if has_teeth && i == FOURTH_MOMENT { AT_TIPS } else { 1.0 };
            rounding = key(&|_| ROUNDING, &|_| base, ROUNDING);
            slack = key(
                &|i| ROUNDING + of_area(i),
                &|i| (base + shift(i) + sag / 8.0) * at_tips(i),
                ROUNDING + 1.5 * with_flanks[0],
            );
        }
        let area = invariants::of_area(mesh, &positions);
        Self {
            key: key(
                &|i| area[i],
                &|i| curvature.as_ref().map_or(0.0, |c| c.moments[i]),
                frame.scale.ln(),
            ),
            slack,
            rounding,
            layout: curvature.map(|curvature| curvature.layout),
            gauges,
            leeway,
            log_radius: radius.ln(),
            elements: mesh.elements(),
            is_cloud: mesh.is_point_cloud(),
            connectivity: connectivity(mesh),
            sketch: if tolerance == Tolerance::AUTOMATIC {
                Sketch::new(mesh)
            } else {
                Sketch::default()
            },
            lone_share: is_designed.then(|| chords.lone_share() as f32),
        }
    }

    /// With one triangulation, neither is a remeshing of the other: what differs was designed so.
    pub fn leeway_with(&self, other: &Self) -> Leeway {
        let leeway = self.leeway.with(other.leeway);
        let is_remeshed = self.connectivity != other.connectivity;
        Leeway { most: if is_remeshed { leeway.most } else { leeway.granted }, ..leeway }
    }

    /// How far each number of the two keys is apart, where 1 is the most that duplicates show.
    fn gaps(&self, other: &Self) -> Key {
        let is_remeshed = self.connectivity != other.connectivity;
        let [a, b] = [self, other].map(|own| if is_remeshed { &own.slack } else { &own.rounding });
        from_fn(|i| (self.key[i] - other.key[i]).abs() / a[i].max(b[i]))
    }

    /// The widest of the gaps.
    pub fn widest_gap(&self, other: &Self) -> f32 {
        self.gaps(other).into_iter().fold(0.0, f32::max)
    }

    /// Whether they can be one surface in one size, or mirror images.
    pub fn may_be_tessellation_of(&self, other: &Self) -> bool {
        self.mismatch(other).is_some() && self.may_have_size_of(other)
    }

    /// The widest of the gaps but for size; none if they cannot be one shape in any size.
    pub fn mismatch(&self, other: &Self) -> Option<f32> {
        let widest = self.gaps(other)[..COUNT].iter().copied().fold(0.0, f32::max);
        (widest <= 1.0 && self.is_cloud == other.is_cloud).then_some(widest)
    }

    /// With size free, a family of shapes has many members that agree to within their facets. So
    /// designed parts must agree in what facets do not move, and others about as closely as copies do.
    pub fn may_be_rescaled(&self, other: &Self) -> bool {
        let is_close = |i: usize| {
            (self.key[i] - other.key[i]).abs() <= self.rounding[i].max(other.rounding[i])
        };
        let is_alike = match self.layout.zip(other.layout) {
            Some((a, b)) => a.0.gap(&b.0) <= a.1.max(b.1),
            None => (0..OF_AREA).all(is_close),
        };
        !self.may_have_size_of(other) && (is_alike || self.connectivity == other.connectivity)
    }

    /// Whether one may be the other with edges collapsed, if they have a triangle in common.
    pub fn may_be_simplified(&self, other: &Self) -> bool {
        let (fine, coarse) =
            if self.elements >= other.elements { (self, other) } else { (other, self) };
        // A part that was drawn without its chamfers is another part, not a simplified copy.
        let is_broken_up = |(before, after): (f32, f32)| after - before > BROKEN_UP;
        let is_near = |i: usize| (self.key[i] - other.key[i]).abs() <= SIMPLIFYING;
        self.connectivity != other.connectivity
            && fine.lone_share.zip(coarse.lone_share).is_none_or(is_broken_up)
            && (0..OF_AREA).chain([COUNT]).all(is_near)
    }

    /// Whether a rigid motion could lay one on the other.
    pub fn may_have_size_of(&self, other: &Self) -> bool {
        let Leeway { granted, most, .. } = self.leeway_with(other);
        // The farthest vertex moves by the deviation at most, and the centroid by less.
        (self.log_radius - other.log_radius).abs() <= most + granted + SLACK
            && self.gaps(other)[COUNT] <= 1.0
            && self.gauges.zip(other.gauges).is_none_or(|(a, b)| a.agree(&b))
    }
}

fn connectivity(mesh: &Mesh) -> u64 {
    let mut degrees = vec![0_u32; mesh.positions().len()];
    mesh.triangles().as_flattened().iter().for_each(|&vertex| degrees[vertex as usize] += 1);
    let hash = |triangle: &Triangle| {
        let mut around = triangle.map(|vertex| degrees[vertex as usize]);
        around.sort_unstable();
        xxh3_64(around.map(u32::to_le_bytes).as_flattened())
    };
    mesh.triangles().iter().map(hash).fold(0, u64::wrapping_add)
}

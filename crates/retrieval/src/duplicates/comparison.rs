//! The verdict on one pair.

use shapeprint_mesh::{
    AlignOptions, Alignable, Alignment, Alignments, Handedness, Motion, Size, largest_deviation,
};

use super::{
    chords::Chords,
    colour,
    gaps::{explained, settled},
    simplified::Simplification,
    summary::Summary,
    tolerance::Leeway,
};

/// How many alignments of a symmetric shape are tried for one on which the colours agree. A cube
/// has 24.
const POSES_FOR_COLOUR: usize = 48;
/// How many alignments are tried for one whose deviation has an explanation.
const POSES_FOR_SHAPE: usize = 4;

/// What aligning one shape on another showed.
///
/// Lengths and coordinates are in millimetres where a file states its unit, and else as they stand.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Likeness {
    /// The farthest that a point of either is from the other, at the first shape's size.
    pub deviation: f64,
    /// The most that was allowed.
    pub tolerance: f64,
    /// The distance from the first shape's centroid to its farthest vertex.
    pub radius: f64,
    /// From the second shape's coordinates to the first's.
    pub motion: Motion,
    /// Whether the colours differ, or only one shape has any.
    pub is_recoloured: bool,
}

impl Likeness {
    /// The second shape's size over the first's; exactly 1 if they count as equal.
    pub fn scale(&self) -> f64 {
        self.motion.scale.recip()
    }

    /// Whether only a reflection lays one on the other.
    pub fn is_mirrored(&self) -> bool {
        self.motion.rotation.determinant() < 0.0
    }

    /// Whether size, handedness and colour are all the same.
    pub fn is_duplicate(&self) -> bool {
        self.scale() == 1.0 && !self.is_mirrored() && !self.is_recoloured
    }
}

pub(super) struct Shape {
    pub alignable: Alignable,
    pub chords: Chords,
    is_coloured: bool,
}

impl Shape {
    pub fn new(alignable: Alignable) -> Self {
        let mesh = alignable.mesh();
        Self { chords: Chords::new(mesh), is_coloured: colour::is_coloured(mesh), alignable }
    }
}

pub(super) struct Comparison<'a> {
    fixed: &'a Shape,
    moving: &'a Shape,
    leeway: Leeway,
    may_be_same_size: bool,
    may_be_simplified: bool,
    /// Whether their invariants allow one shape in two tessellations.
    may_be_alike: bool,
}

impl<'a> Comparison<'a> {
    /// Of the second shape with the first.
    pub fn new([fixed, moving]: [&'a Shape; 2], [a, b]: [&Summary; 2]) -> Self {
        let may_be_simplified = a.may_be_simplified(b) && a.sketch.meets(&b.sketch);
        let may_be_same_size = a.may_have_size_of(b);
        let may_be_alike = !may_be_simplified
            || (a.mismatch(b).is_some() && (may_be_same_size || a.may_be_rescaled(b)));
        Self {
            fixed,
            moving,
            leeway: a.leeway_with(b),
            may_be_same_size,
            may_be_simplified,
            may_be_alike,
        }
    }

    pub fn verdict(&self) -> Option<Likeness> {
        let found = self.may_be_alike.then(|| self.tessellated()).flatten();
        if !self.may_be_simplified
            || found.is_some_and(|own| own.scale() == 1.0 && !own.is_mirrored())
        {
            return found;
        }
        let granted = self.leeway.granted * self.fixed.alignable.radius();
        let simplified = Simplification::new([self.fixed, self.moving], granted)
            .map(|own| self.likeness(own.motion, own.deviation, own.tolerance));
        found.into_iter().chain(simplified).min_by(|a, b| a.deviation.total_cmp(&b.deviation))
    }

    /// Whether the verdict is a reflection. Ruling one out spares proving that two copies are alike.
    pub fn is_mirrored(&self) -> bool {
        // A simplified copy is only ever laid on by a rotation.
        self.sized(Handedness::Mirrored).is_some()
            && self.verdict().is_some_and(|found| found.is_mirrored())
    }

    /// A shape that is its own mirror image is never found reflected.
    fn tessellated(&self) -> Option<Likeness> {
        self.sized(Handedness::Same).or_else(|| {
            let mirrored = self.sized(Handedness::Mirrored)?;
            let itself = Self { moving: self.fixed, ..*self };
            let Some(symmetry) = itself.fit(Handedness::Mirrored, Size::Keep, self.leeway.most)
            else {
                return Some(mirrored);
            };
            // The search missed the rotation that these two reflections make.
            let (first, second) = (mirrored.motion, symmetry.motion);
            let motion = Motion {
                rotation: second.rotation * first.rotation,
                translation: second.apply(&first.translation.into()).coords,
                ..first
            };
            self.judged(
                motion,
                largest_deviation(&self.moving.alignable, &self.fixed.alignable, &motion),
            )
        })
    }

    fn sized(&self, handedness: Handedness) -> Option<Likeness> {
        let Leeway { rounding, granted, most } = self.leeway;
        let is_rescaled = |scale: f64| scale.ln().abs() > granted;
        let ratio = self.fixed.alignable.frame().scale / self.moving.alignable.frame().scale;
        let rigid = self.may_be_same_size.then(|| self.fit(handedness, Size::Keep, most)).flatten();
        match rigid {
            _ if !is_rescaled(ratio) => rigid,
            None => {
                let share = if self.may_be_same_size { rounding } else { most };
                self.fit(handedness, Size::Fit, share).filter(|fit| is_rescaled(fit.scale()))
            }
            // A slight change of size can hide in coarse facets, but then undoing it fits exactly.
            Some(_) => self
                .fit(handedness, Size::Fit, rounding)
                .filter(|fit| is_rescaled(fit.scale()))
                .or(rigid),
        }
    }

    fn fit(&self, handedness: Handedness, size: Size, share: f64) -> Option<Likeness> {
        let (moving, fixed) = (&self.moving.alignable, &self.fixed.alignable);
        let mut options = AlignOptions::within(share * fixed.radius());
        (options.size, options.handedness) = (size, handedness);
        let mut alignments = Alignments::new(moving, fixed, &options).ok()?;
        let are_designed = self.moving.chords.is_designed() && self.fixed.chords.is_designed();
        let judged = |found: Alignment| {
            self.judged(found.motion, found.deviation).or_else(|| {
                let granted = self.leeway.granted * fixed.radius();
                let motion = are_designed
                    .then(|| settled(self.moving, self.fixed, &found.motion, granted))?;
                self.judged(motion, largest_deviation(moving, fixed, &motion))
            })
        };
        let first = alignments.by_ref().take(POSES_FOR_SHAPE).find_map(judged)?;
        if !(first.is_recoloured && self.fixed.is_coloured && self.moving.is_coloured) {
            return Some(first);
        }
        let mut others = alignments.take(POSES_FOR_COLOUR).filter_map(judged);
        others.find(|other| !other.is_recoloured).or(Some(first))
    }

    fn judged(&self, motion: Motion, deviation: f64) -> Option<Likeness> {
        let (moving, fixed) = (self.moving, self.fixed);
        let radius = fixed.alignable.radius();
        let mut tolerance = self.leeway.granted * radius;
        if deviation > tolerance {
            let sag = explained(moving, fixed, &motion, deviation, tolerance);
            tolerance = (tolerance + sag).min(self.leeway.most * radius);
        }
        (deviation <= tolerance).then(|| self.likeness(motion, deviation, tolerance))
    }

    fn likeness(&self, motion: Motion, deviation: f64, tolerance: f64) -> Likeness {
        let (moving, fixed, back) = (self.moving, self.fixed, motion.inverse());
        let agrees = |from: &Shape, to: &Shape, motion| {
            from.is_coloured && colour::agrees(&from.alignable, &to.alignable, motion)
        };
        let is_recoloured = (moving.is_coloured || fixed.is_coloured)
            && !(agrees(moving, fixed, &motion) && agrees(fixed, moving, &back));
        Likeness { deviation, tolerance, radius: fixed.alignable.radius(), motion, is_recoloured }
    }
}

use crate::{
    Contour, Cycle, Error,
    cycle::{CircleMap, circular_distance},
    polygon,
};

/// A mirror image must fit better by this much, so that rounding never flips a symmetric shape.
pub(crate) const MIRROR_MARGIN: f64 = 1e-5;

/// The elastic matching of a source contour to a target: the [`Cycle`] of least energy when a pair
/// of samples costs the distance between their features.
#[derive(Debug, Clone)]
pub struct Matching<'a> {
    pub(crate) source: &'a Contour,
    pub(crate) target: &'a Contour,
    /// To the target's mirror image, if `is_mirrored`.
    cycle: Cycle,
    function: CircleMap,
    is_mirrored: bool,
    energy: f64,
}

impl<'a> Matching<'a> {
    /// The best matching to the target or to its mirror image.
    pub fn new(source: &'a Contour, target: &'a Contour) -> Result<Self, Error> {
        let direct = Self::unmirrored(source, target)?;
        let image = target.mirrored();
        let Matching { cycle, function, energy, .. } = Matching::unmirrored(source, &image)?;
        let mirrored = Self { source, target, cycle, function, energy, is_mirrored: true };
        Ok(if mirrored.energy < direct.energy - MIRROR_MARGIN { mirrored } else { direct })
    }

    /// The best matching that keeps left and right.
    pub fn unmirrored(source: &'a Contour, target: &'a Contour) -> Result<Self, Error> {
        let costs = source.costs(target)?;
        let cycle = Cycle::cheapest(costs.view())?;
        let (energy, function) = (cycle.energy(costs.view()), cycle.function());
        Ok(Self { source, target, cycle, function, energy, is_mirrored: false })
    }

    /// 0 for equal shapes, and the same both ways. It need not obey the triangle inequality.
    pub fn energy(&self) -> f64 {
        self.energy
    }

    /// Whether the source was matched to the target's mirror image.
    pub fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    /// A source sample and a target sample for each node of the path. Every sample occurs.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let count = self.target.samples.len();
        let unmirror =
            move |sample| if self.is_mirrored { (count - sample) % count } else { sample };
        self.cycle.pairs().map(move |[source, target]| [source, unmirror(target)])
    }

    /// For each point of the source's outline, the point of the target's outline that is nearest
    /// along the curve to where it goes.
    pub fn point_map(&self) -> Vec<usize> {
        let mut targets: Vec<_> = self.target.shares.iter().copied().zip(0..).collect();
        targets.sort_by(|a, b| a.0.total_cmp(&b.0));
        let nearest = |&share: &f64| {
            let goal = self.at(share);
            let after = targets.partition_point(|target| target.0 < goal);
            let [a, b] = [after, after + targets.len() - 1].map(|k| targets[k % targets.len()]);
            if circular_distance(a.0, goal) <= circular_distance(b.0, goal) { a.1 } else { b.1 }
        };
        self.source.shares.iter().map(nearest).collect()
    }

    /// For each source sample, the place where it goes, between the target's samples.
    pub fn images(&self) -> Vec<[f64; 2]> {
        let (count, targets) = (self.source.samples.len(), &self.target.samples);
        let position = |sample: usize| self.at(sample as f64 / count as f64) * targets.len() as f64;
        (0..count).map(|sample| polygon::at(targets, position(sample))).collect()
    }

    fn at(&self, share: f64) -> f64 {
        if self.is_mirrored { 1.0 - self.function.at(share) } else { self.function.at(share) }
    }
}

//! The graph of maps: which shapes belong together, and which maps are wrong.

use std::collections::HashSet;

use rayon::prelude::*;
use shapeprint_mesh::{DisjointSets, Groups};

use super::{
    PairMap, PairReport, Verdict,
    consensus::{Consensus, Reference, gap},
    link::{Link, judges},
    match_pair,
};
use crate::{Error, Matchable, PointMap, median::median, transfer};

/// A map is implausible below this quality, or below this share of a typical shape's best.
const LEAST_QUALITY: f32 = 0.3;
const LEAST_SHARE: f32 = 0.6;
/// A map above this quality joins copies, and says nothing of how alike the others are.
const COPY_QUALITY: f32 = 0.9;
/// A map is wrong if it misses the consensus by this much on average, and by so many times what
/// the median map does.
const WRONG: f32 = 0.03;
const WRONG_TIMES: f32 = 2.0;
/// A shape that too few maps hold in place is matched with so many typical ones.
const REINFORCEMENTS: usize = 3;

/// Shapes and the maps between them.
pub struct Network<'a> {
    pub shapes: &'a [Matchable],
    /// For each shape, the neighbours of each vertex.
    pub neighbours: Vec<Groups<u32>>,
    pub links: Vec<Link>,
}

/// The largest set of shapes that plausible maps connect.
pub struct Group {
    /// The most typical first.
    pub members: Vec<usize>,
    /// The member that gives the template.
    pub reference: usize,
    /// For each shape, the numbers of its plausible links within the group.
    pub links: Groups<u32>,
}

/// What the consensus of a group says of the network.
struct Review {
    group: Group,
    /// For each shape, where some points of the reference lie on it; empty for a stranger.
    places: Vec<Vec<u32>>,
    verdicts: Vec<Verdict>,
}

impl<'a> Network<'a> {
    pub fn new(shapes: &'a [Matchable], maps: &[PairMap]) -> Result<Self, Error> {
        let neighbours = shapes.par_iter().map(|shape| transfer::links(&shape.surface)).collect();
        let links = maps.par_iter().map(|map| Link::new(shapes, map)).collect::<Result<_, _>>()?;
        Ok(Self { shapes, neighbours, links })
    }

    /// Matches each shape that is an outsider, or whose maps mostly disagree, with the most typical
    /// ones that it has no map with.
    pub fn reinforce(&mut self) -> Result<(), Error> {
        let Review { group, verdicts, .. } = self.review();
        // A dropped map is a stranger's fault, and says nothing about the member at its other end.
        let mut balances = vec![0_i32; self.shapes.len()];
        for (link, verdict) in self.links.iter().zip(&verdicts) {
            let vote =
                i32::from(*verdict == Verdict::Kept) - i32::from(*verdict == Verdict::Repaired);
            link.ends.iter().for_each(|&end| balances[end] += vote);
        }
        let unordered = |[a, b]: [usize; 2]| [a.min(b), a.max(b)];
        let mut linked: HashSet<_> = self.links.iter().map(|link| unordered(link.ends)).collect();
        let mut pairs = Vec::new();
        for shape in (0..self.shapes.len()).filter(|&shape| balances[shape] <= 0) {
            let others = group.members.iter().filter(|&&other| other != shape);
            let new =
                others.map(|&other| [other, shape]).filter(|&pair| linked.insert(unordered(pair)));
            pairs.extend(new.take(REINFORCEMENTS));
        }
        let link = |&pair| Link::new(self.shapes, &match_pair(self.shapes, pair)?);
        self.links.extend(pairs.par_iter().map(link).collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }

    /// Fits each wrong map anew from the consensus. Returns the group, with the repaired maps.
    pub fn repair(&mut self) -> Result<(Group, Vec<PairReport>), Error> {
        let Review { group, places, verdicts } = self.review();
        if group.members.len() < 2 {
            return Err(Error::NothingAlike);
        }
        let report = |(link, &verdict): (&Link, &Verdict)| PairReport {
            shapes: link.ends,
            quality: link.quality,
            verdict,
        };
        let reports = self.links.iter().zip(&verdicts).map(report).collect();
        let shapes = self.shapes;
        let wrong =
            self.links.par_iter_mut().zip(&verdicts).filter(|pair| *pair.1 == Verdict::Repaired);
        wrong.try_for_each(|(link, _)| {
            let [source, target] = link.ends.map(|end| &shapes[end]);
            let mut rough = vec![None; source.vertex_count()];
            for (&from, &to) in places[link.ends[0]].iter().zip(&places[link.ends[1]]) {
                rough[source.to_original[from as usize]] =
                    Some(target.to_original[to as usize] as u32);
            }
            let map = PointMap::new(rough, target.vertex_count())?;
            *link = Link::new(shapes, &PairMap { shapes: link.ends, map })?;
            Ok::<(), Error>(())
        })?;
        let links = self.links_of(|number| verdicts[number] != Verdict::Dropped);
        Ok((Group { links, ..group }, reports))
    }

    fn review(&self) -> Review {
        let (least, count) = (self.least_quality(), self.shapes.len());
        let is_plausible = |number: usize| self.links[number].quality >= least;
        let mut sets = DisjointSets::new(count);
        for number in (0..self.links.len()).filter(|&number| is_plausible(number)) {
            let [a, b] = self.links[number].ends;
            sets.join(a as u32, b as u32);
        }
        let roots = sets.into_roots();
        let group = self.largest_group(&roots, is_plausible);
        let is_inside =
            |link: &Link| link.ends.iter().all(|&end| roots[end] == roots[group.reference]);

        let start = judges(&self.shapes[group.reference]);
        let consensus = Consensus::new(self, &group, &start, Reference::Free);
        let places: Vec<Vec<_>> = consensus
            .places
            .iter()
            .map(|places| places.iter().map(|place| place.vertex).collect())
            .collect();
        let miss = |link: &Link| {
            let ([source, target], map) = (link.ends, &link.maps[0]);
            let pairs = places[source].iter().zip(&places[target]);
            let gaps = pairs
                .map(|(&from, &to)| gap(&self.shapes[target], map[from as usize], to).min(1.0));
            is_inside(link).then(|| gaps.sum::<f32>() / start.len() as f32)
        };
        let misses: Vec<_> = self.links.iter().map(miss).collect();
        let plausible = (0..misses.len()).filter(|&number| is_plausible(number));
        let most = WRONG.max(WRONG_TIMES * median(plausible.filter_map(|number| misses[number])));
        let verdict = |miss: &Option<f32>| match miss {
            None => Verdict::Dropped,
            Some(miss) if *miss > most => Verdict::Repaired,
            Some(_) => Verdict::Kept,
        };
        Review { verdicts: misses.iter().map(verdict).collect(), group, places }
    }

    fn least_quality(&self) -> f32 {
        let mut best = vec![0.0_f32; self.shapes.len()];
        for link in self.links.iter().filter(|link| link.quality <= COPY_QUALITY) {
            link.ends.iter().for_each(|&end| best[end] = best[end].max(link.quality));
        }
        LEAST_QUALITY.max(LEAST_SHARE * median(best))
    }

    /// `roots` names the connected set of each shape.
    fn largest_group(&self, roots: &[u32], is_plausible: impl Fn(usize) -> bool + Clone) -> Group {
        let links = self.links_of(is_plausible);
        let typicality = |shape: usize| {
            let qualities = links.of(shape).iter().map(|&link| self.links[link as usize].quality);
            (qualities.sum::<f32>() / (links.of(shape).len() as f32 + 0.1)).to_bits()
        };
        let sets = Groups::new(roots.len(), roots.iter().copied().zip(0_usize..));
        let rank = |&shape: &usize| (sets.of(roots[shape] as usize).len(), typicality(shape));
        let mut members =
            sets.of(roots[(0..roots.len()).max_by_key(rank).unwrap_or(0)] as usize).to_vec();
        members.sort_by_cached_key(|&shape| std::cmp::Reverse(typicality(shape)));
        // A coarse reference would make every map coarse.
        let vertices = |&shape: &usize| self.shapes[shape].to_original.len() as f32;
        let usual = median(members.iter().map(vertices));
        let reference = members.iter().copied().find(|shape| vertices(shape) >= 0.9 * usual);
        Group { reference: reference.unwrap_or(members[0]), members, links }
    }

    fn links_of(&self, is_kept: impl Fn(usize) -> bool + Clone) -> Groups<u32> {
        let kept = (0..self.links.len()).filter(move |&number| is_kept(number));
        let ends =
            kept.flat_map(|number| self.links[number].ends.map(|end| (end as u32, number as u32)));
        Groups::new(self.shapes.len(), ends)
    }
}

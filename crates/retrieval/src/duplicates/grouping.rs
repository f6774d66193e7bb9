//! Groups in which every two members are within tolerance of each other.

use std::{
    collections::{HashMap, HashSet},
    iter,
    sync::{Arc, Mutex},
};

use rayon::prelude::*;
use shapeprint_mesh::Colouring;

use super::{
    Likeness,
    candidates::Candidates,
    comparison::{Comparison, Shape},
    files::Files,
    tree::Pool,
};
use crate::update::lock;

/// Shapes stay in memory between comparisons up to about this many bytes for each thread.
const CACHE_BYTES: usize = 200 << 20;
const BYTES_PER_ELEMENT: usize = 80;
/// A rescaled copy has nearly the same invariants, so it is among this many likeliest candidates.
const TRIES_FOR_SIZE: usize = 2;
/// A leader meets all its candidates if it has no more than this, or if no graph ranks them.
const FEW: usize = 16;
/// Otherwise it meets this many at a time, and stops at a round in which none is like it.
const ROUND: usize = 6;

type Member = (usize, Likeness);

#[derive(Default)]
pub(super) struct Findings {
    /// Each leader, with the other members as they compare with it.
    pub groups: Vec<(usize, Vec<Member>)>,
    /// A leader, and a shape like it that is not in its group.
    pub related: Vec<(usize, Member)>,
    pub leader_of: HashMap<usize, usize>,
}

impl Findings {
    pub fn with(mut self, other: Self) -> Self {
        self.groups.extend(other.groups);
        self.related.extend(other.related);
        self.leader_of.extend(other.leader_of);
        self
    }
}

/// Takes each shape that is in no group yet as a leader, and compares its candidates with it. So n
/// copies take n alignments and not n².
pub(super) fn settle(
    cluster: &[usize],
    ungrouped: &Pool,
    candidates: &Candidates,
    files: &Files,
) -> Findings {
    let judge = Judge { candidates, files, cache: Mutex::default() };
    let mut findings = Findings::default();
    for &leader in cluster {
        files.advance(1);
        if ungrouped.take(leader) {
            findings.leader_of.insert(leader, leader);
            let mut members: Vec<Member> = Vec::new();
            for (other, likeness) in judge.closest_first(leader, ungrouped) {
                if likeness.is_duplicate() && judge.fits_in(&members, &(other, likeness)) {
                    members.push((other, likeness));
                    findings.leader_of.insert(other, leader);
                    ungrouped.take(other);
                } else {
                    findings.related.push((leader, (other, likeness)));
                }
            }
            members
                .iter()
                .map(|member| member.0)
                .chain([leader])
                .for_each(|done| judge.forget(done));
            findings.groups.extend((!members.is_empty()).then_some((leader, members)));
        }
    }
    findings
}

/// Pairs each leader that has no relative yet with one of another size that takes precedence over
/// it. So n sizes of one shape take n alignments and not n².
pub(super) fn other_sizes(
    found: &Findings,
    candidates: &Candidates,
    files: &Files,
) -> Vec<(usize, Member)> {
    let has_relative: HashSet<usize> = found.related.iter().map(|(_, other)| other.0).collect();
    let leaders = candidates.pool();
    for (member, _) in found.groups.iter().flat_map(|(_, members)| members) {
        leaders.take(*member);
    }
    let relative = |shape: usize| {
        files.advance(1);
        if !leaders.holds(shape) || has_relative.contains(&shape) {
            return None;
        }
        let others = candidates.of_other_sizes(shape, &leaders);
        let moving = others.first().and_then(|_| files.load(shape))?;
        others.into_iter().take(TRIES_FOR_SIZE).find_map(|first| {
            let summaries = [first, shape].map(|shape| candidates.summary(shape));
            let likeness = Comparison::new([&files.load(first)?, &moving], summaries).verdict()?;
            Some((first, (shape, likeness)))
        })
    };
    (0..found.leader_of.len()).into_par_iter().filter_map(relative).collect()
}

struct Judge<'a> {
    candidates: &'a Candidates,
    files: &'a Files<'a>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    shapes: HashMap<usize, Arc<Shape>>,
    bytes: usize,
}

impl Judge<'_> {
    /// The shapes of the pool that are like the leader.
    fn closest_first(&self, leader: usize, pool: &Pool) -> Vec<Member> {
        let mut others = self.candidates.of_same_size(leader, pool);
        let first = Vec::from_iter(others.by_ref().take(FEW + 1));
        let is_crowded = first.len() > FEW && self.candidates.are_ranked(leader);
        let round = if is_crowded { ROUND } else { usize::MAX };
        let mut waiting = first.into_iter().chain(others);
        let rounds =
            iter::repeat_with(|| self.alike(leader, &Vec::from_iter(waiting.by_ref().take(round))));
        let mut alike = Vec::from_iter(rounds.take_while(|found| !found.is_empty()).flatten());
        alike.sort_by(|a, b| a.1.deviation.total_cmp(&b.1.deviation).then(a.0.cmp(&b.0)));
        alike
    }

    /// Those of `others` that are like `first`.
    fn alike(&self, first: usize, others: &[usize]) -> Vec<Member> {
        let Some(fixed) = others.first().and_then(|_| self.shape(first)) else { return Vec::new() };
        let compare = |&other: &usize| {
            let summaries = [first, other].map(|shape| self.candidates.summary(shape));
            Some((other, Comparison::new([&fixed, &*self.shape(other)?], summaries).verdict()?))
        };
        others.par_iter().filter_map(compare).collect()
    }

    /// Two members are no farther apart than the sum of their deviations from the leader. Where
    /// that does not settle it, they are aligned with each other.
    fn fits_in(&self, members: &[Member], (newcomer, own): &Member) -> bool {
        let is_in_doubt = |(_, other): &&Member| {
            own.deviation + other.deviation > own.tolerance.max(other.tolerance)
        };
        let doubtful: Vec<usize> = members.iter().filter(is_in_doubt).map(|m| m.0).collect();
        let alike = self.alike(*newcomer, &doubtful);
        alike.iter().filter(|(_, likeness)| likeness.is_duplicate()).count() == doubtful.len()
    }

    fn shape(&self, number: usize) -> Option<Arc<Shape>> {
        if let Some(shape) = lock(&self.cache).shapes.get(&number) {
            return Some(Arc::clone(shape));
        }
        let shape = Arc::new(self.files.load(number)?);
        let (bytes, mut cache) = (bytes(&shape), lock(&self.cache));
        if cache.bytes + bytes <= CACHE_BYTES {
            cache.bytes += bytes;
            cache.shapes.insert(number, Arc::clone(&shape));
        }
        Some(shape)
    }

    fn forget(&self, number: usize) {
        let mut cache = lock(&self.cache);
        cache.bytes -= cache.shapes.remove(&number).map_or(0, |shape| bytes(&shape));
    }
}

fn bytes(shape: &Shape) -> usize {
    let mesh = shape.alignable.mesh();
    let palette = match mesh.colouring() {
        Some(Colouring::Materials(materials)) => &materials.palette[..],
        _ => &[],
    };
    let textures = palette.iter().filter_map(|material| material.texture.as_ref());
    mesh.elements() * BYTES_PER_ELEMENT + textures.map(|t| size_of_val(t.pixels())).sum::<usize>()
}

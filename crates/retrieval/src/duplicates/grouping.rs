//! Groups in which every two members are within tolerance of each other.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rayon::prelude::*;
use shapeprint_mesh::Colouring;

use super::{
    Likeness,
    candidates::Candidates,
    comparison::{Comparison, Shape},
    files::Files,
};

/// Shapes stay in memory between comparisons up to about this many bytes for each thread.
const CACHE_BYTES: usize = 200 << 20;
const BYTES_PER_ELEMENT: usize = 80;

type Member = (usize, Likeness);

#[derive(Default)]
pub(super) struct Findings {
    /// Each leader, with the other members as they compare with it.
    pub groups: Vec<(usize, Vec<Member>)>,
    /// A leader, and a shape like it that is not in its group.
    pub related: Vec<(usize, Member)>,
    pub leader_of: HashMap<usize, usize>,
}

/// Takes each shape that is in no group yet as a leader, and compares its candidates with it.
///
/// Shapes of other sizes are compared only until they have one relative. So n copies, or n sizes of
/// one shape, take n alignments and not n².
pub(super) fn settle(cluster: &[usize], candidates: &Candidates, files: &Files) -> Findings {
    let judge = Judge { candidates, files, cache: Mutex::default() };
    let (mut findings, mut has_relative) = (Findings::default(), HashSet::new());
    for &leader in cluster {
        files.advance(1);
        if *findings.leader_of.entry(leader).or_insert(leader) == leader {
            let is_open = |other: &usize| {
                !findings.leader_of.contains_key(other)
                    && (candidates.summary(leader).may_have_size_of(candidates.summary(*other))
                        || !(has_relative.contains(&leader) || has_relative.contains(other)))
            };
            let others: Vec<usize> = candidates.of(leader).filter(is_open).collect();
            let mut members: Vec<Member> = Vec::new();
            for (other, likeness) in judge.closest_first(leader, &others) {
                if likeness.is_duplicate() && judge.fits_in(&members, &(other, likeness)) {
                    members.push((other, likeness));
                    findings.leader_of.insert(other, leader);
                } else {
                    has_relative.insert(other);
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
    /// Those of `others` that are like `first`.
    fn closest_first(&self, first: usize, others: &[usize]) -> Vec<Member> {
        let Some(fixed) = others.first().and_then(|_| self.shape(first)) else { return Vec::new() };
        let compare = |&other: &usize| {
            let [a, b] = [first, other].map(|shape| self.candidates.summary(shape));
            let (leeway, may_be_same_size) = (a.leeway_with(b), a.may_have_size_of(b));
            let (fixed, moving) = (&*fixed, &*self.shape(other)?);
            Some((other, Comparison { fixed, moving, leeway, may_be_same_size }.verdict()?))
        };
        let mut alike: Vec<Member> = others.par_iter().filter_map(compare).collect();
        alike.sort_by(|a, b| a.1.deviation.total_cmp(&b.1.deviation).then(a.0.cmp(&b.0)));
        alike
    }

    /// Two members are no farther apart than the sum of their deviations from the leader. Where
    /// that does not settle it, they are aligned with each other.
    fn fits_in(&self, members: &[Member], (newcomer, own): &Member) -> bool {
        let is_in_doubt = |(_, other): &&Member| {
            own.deviation + other.deviation > own.tolerance.max(other.tolerance)
        };
        let doubtful: Vec<usize> = members.iter().filter(is_in_doubt).map(|m| m.0).collect();
        let alike = self.closest_first(*newcomer, &doubtful);
        alike.iter().filter(|(_, likeness)| likeness.is_duplicate()).count() == doubtful.len()
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn shape(&self, number: usize) -> Option<Arc<Shape>> {
        if let Some(shape) = self.cache().shapes.get(&number) {
            return Some(Arc::clone(shape));
        }
        let shape = Arc::new(self.files.load(number)?);
        let (bytes, mut cache) = (bytes(&shape), self.cache());
        if cache.bytes + bytes <= CACHE_BYTES {
            cache.bytes += bytes;
            cache.shapes.insert(number, Arc::clone(&shape));
        }
        Some(shape)
    }

    fn forget(&self, number: usize) {
        let mut cache = self.cache();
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

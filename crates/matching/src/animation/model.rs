//! The object at rest, cut into small patches that each move rigidly.
//!
//! After Cagniart, Boyer and Ilic, *Free-Form Mesh Tracking: A Patch-Based Approach* (2010).

use std::collections::BTreeMap;

use super::{
    graph::{Graph, Paths, cheapest},
    limbs::{self, Limb},
    surfel::{Finder, Rigid, Surfel, blend},
};
use crate::vec3::{Vec3, mean};

const PATCH_RADIUS: f32 = 3.2;
/// How many times its length a step across a gap between two pieces counts.
const GAP_COST: f32 = 3.0;
const PATCHES_PER_SURFEL: usize = 4;
/// A patch takes its motion from a surfel of another model that is this near.
const SAME_PLACE: f32 = 2.0;

/// A motion for each patch, from the rest pose into a scan.
pub type Pose = Vec<Rigid>;

/// The pose followed by one motion of the whole.
pub fn moved(pose: &Pose, motion: &Rigid) -> Pose {
    pose.iter().map(|patch| motion * patch).collect()
}

pub struct Patch {
    pub centre: Vec3,
    /// The surfel from which it grew.
    pub seed: usize,
}

/// Where two patches meet.
pub struct Seam {
    pub patches: [usize; 2],
    pub point: Vec3,
    /// The number of links that cross it.
    pub strength: f32,
}

pub struct Model {
    pub surfels: Vec<Surfel>,
    pub graph: Graph,
    pub patches: Vec<Patch>,
    pub seams: Vec<Seam>,
    /// For each surfel, the patches that move it, with weights that sum to 1.
    pub bindings: Vec<[(usize, f32); PATCHES_PER_SURFEL]>,
    pub limbs: Vec<Limb>,
}

impl Model {
    /// Needs at least one surfel.
    pub fn new(surfels: Vec<Surfel>) -> Self {
        let graph = Graph::new(&surfels);
        Self::with_graph(surfels, graph)
    }

    pub fn with_graph(surfels: Vec<Surfel>, mut graph: Graph) -> Self {
        let from_trunk = connect(&mut graph, &surfels);
        let mut order: Vec<_> = (0..surfels.len()).collect();
        order.sort_by(|&a, &b| from_trunk.distances[b].total_cmp(&from_trunk.distances[a]));

        let (mut cells, mut seeds, mut numbers) =
            (graph.paths([]), Vec::new(), vec![0; order.len()]);
        for surfel in order {
            if cells.distances[surfel] == f32::INFINITY {
                numbers[surfel] = seeds.len();
                seeds.push(surfel);
                graph.extend(&mut cells, [(surfel, 0.0)], PATCH_RADIUS);
            }
        }
        let patch_of: Vec<_> = cells.sources.iter().map(|&seed| numbers[seed]).collect();
        let mut members = vec![Vec::new(); seeds.len()];
        patch_of
            .iter()
            .zip(&surfels)
            .for_each(|(&patch, surfel)| members[patch].push(surfel.point));
        let patch = |(seed, members): (usize, Vec<Vec3>)| Patch { centre: mean(members), seed };
        let patches: Vec<_> = seeds.into_iter().zip(members).map(patch).collect();
        let seams = seams(&graph, &surfels, &patch_of);
        Self {
            bindings: bind(&surfels, &patch_of, &patches, &seams),
            limbs: limbs::find(&graph, &from_trunk, &patch_of, &patches),
            surfels,
            graph,
            patches,
            seams,
        }
    }

    pub fn motion(&self, pose: &Pose, surfel: usize) -> Rigid {
        let motions = self.bindings[surfel].iter().map(|&(patch, weight)| (&pose[patch], weight));
        blend(&self.surfels[surfel].point, motions)
    }

    pub fn posed(&self, pose: &Pose) -> Vec<Surfel> {
        let posed = |(number, surfel): (usize, &Surfel)| surfel.moved(&self.motion(pose, number));
        self.surfels.iter().enumerate().map(posed).collect()
    }

    /// The pose that moves this model as `motions` move the `surfels` of another at rest. Where that
    /// one had no surface, patches follow their neighbours.
    pub fn adopt(&self, surfels: &[Surfel], motions: &[Rigid]) -> Pose {
        let finder = Finder::new(surfels);
        let found: Vec<_> =
            self.patches.iter().map(|p| finder.nearest(&self.surfels[p.seed])).collect();
        let mut pose: Pose = found.iter().map(|&(nearest, _)| motions[nearest]).collect();
        let mut is_known: Vec<_> =
            found.iter().map(|&(_, distance)| distance < SAME_PLACE).collect();
        loop {
            let both_ways =
                self.seams.iter().flat_map(|&Seam { patches: [a, b], .. }| [[a, b], [b, a]]);
            let front: Vec<_> =
                both_ways.filter(|&[from, to]| is_known[from] && !is_known[to]).collect();
            if front.is_empty() {
                return pose;
            }
            for [from, to] in front {
                (pose[to], is_known[to]) = (pose[from], true);
            }
        }
    }
}

/// Bridges the gaps between pieces, and returns the paths from the middle of the largest.
///
/// A bridge shortens the way to that middle, so a half-hidden leg hangs from the trunk and not from
/// the leg that hides it.
fn connect(graph: &mut Graph, surfels: &[Surfel]) -> Paths {
    let mut pieces = graph.pieces(|_| true);
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.len()));
    let middle = mean(surfels.iter().map(|surfel| surfel.point));
    let root = cheapest(pieces[0].iter().copied(), |&s| (surfels[s].point - middle).norm_squared());
    let mut paths = graph.paths(root);
    for piece in &pieces[1..] {
        let gap = |[a, b]: [usize; 2]| GAP_COST * (surfels[a].point - surfels[b].point).norm();
        let reached = (0..surfels.len()).filter(|&surfel| paths.distances[surfel].is_finite());
        let ends = piece.iter().step_by(piece.len().div_ceil(32));
        let bridges = reached.flat_map(|from| ends.clone().map(move |&to| [from, to]));
        let length = |bridge: &[usize; 2]| paths.distances[bridge[0]] + gap(*bridge);
        let [from, to] = cheapest(bridges, length).expect("the largest piece is reached");
        let distance = length(&[from, to]);
        graph.extend(&mut paths, [(to, distance)], f32::INFINITY);
        graph.link(from, to, gap([from, to]));
        paths.previous[to] = from;
    }
    paths
}

fn seams(graph: &Graph, surfels: &[Surfel], patch_of: &[usize]) -> Vec<Seam> {
    let mut sums = BTreeMap::new();
    for [a, b] in graph.links().filter(|&[a, b]| patch_of[a] != patch_of[b]) {
        let patches = [patch_of[a].min(patch_of[b]), patch_of[a].max(patch_of[b])];
        let (sum, count) = sums.entry(patches).or_insert((Vec3::zeros(), 0.0));
        *sum += (surfels[a].point + surfels[b].point) * 0.5;
        *count += 1.0;
    }
    let seam = |(patches, (sum, strength))| Seam { patches, point: sum / strength, strength };
    sums.into_iter().map(seam).collect()
}

/// Each surfel follows the nearest among its own patch and those next to it.
fn bind(
    surfels: &[Surfel],
    patch_of: &[usize],
    patches: &[Patch],
    seams: &[Seam],
) -> Vec<[(usize, f32); PATCHES_PER_SURFEL]> {
    let mut around: Vec<_> = (0..patches.len()).map(|patch| vec![patch]).collect();
    for &Seam { patches: [a, b], .. } in seams.iter().filter(|seam| seam.strength > 1.0) {
        around[a].push(b);
        around[b].push(a);
    }
    let mut pulls = Vec::new();
    let binding = |(surfel, &own): (&Surfel, &usize)| {
        let pull = |&patch: &usize| {
            let square = (patches[patch].centre - surfel.point).norm_squared();
            (patch, (1.0 + square / PATCH_RADIUS.powi(2)).powi(-6))
        };
        pulls.clear();
        pulls.extend(around[own].iter().map(pull));
        pulls.sort_unstable_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = pulls.iter().take(PATCHES_PER_SURFEL).map(|pull| pull.1).sum();
        std::array::from_fn(|rank| pulls.get(rank).map_or((own, 0.0), |&(p, w)| (p, w / total)))
    };
    surfels.iter().zip(patch_of).map(binding).collect()
}

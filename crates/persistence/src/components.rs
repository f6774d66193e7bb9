//! Dimension 0, without sorting the vertices.
//!
//! Each vertex drains through an earlier neighbour into the basin of a local minimum. Only the
//! earliest edge between two basins can end a component, so only those edges are sorted.

use std::hint::select_unpredictable;

use crate::{diagram::Pair, forest::Forest};

const SHORTENINGS: usize = 3;

/// An edge between two basins, which enters the sweep with `vertex`.
#[derive(Clone, Copy)]
struct Pass {
    key: i64,
    vertex: u32,
    basins: [u32; 2],
}

/// Where a component that meets no elder ends.
#[derive(PartialEq)]
pub(crate) enum Ending {
    Never,
    AtLastVertex,
}

pub(crate) fn components(edges: &[[u32; 2]], keys: &[i64], ending: Ending) -> Vec<Pair> {
    let (basin_of, minima) = basins(edges, keys);
    let mut passes = passes(edges, keys, &basin_of, minima.len());
    passes.sort_unstable_by_key(|pass| time(pass.key, pass.vertex));

    let mut lakes = Forest::new(minima.len());
    let mut deaths = vec![None; minima.len()];
    for pass in passes {
        let [a, b] = pass.basins.map(|basin| lakes.root(basin));
        if a != b {
            let a_is_elder = is_earlier(keys, minima[a as usize], minima[b as usize]);
            let (elder, younger) = select_unpredictable(a_is_elder, (a, b), (b, a));
            lakes.parents[younger as usize] = elder;
            deaths[younger as usize] = Some(pass.vertex);
        }
    }
    if ending == Ending::AtLastVertex {
        let mut lasts = minima.clone();
        for (vertex, &basin) in (0..).zip(&basin_of) {
            let last = &mut lasts[basin as usize];
            *last = select_unpredictable(is_earlier(keys, *last, vertex), vertex, *last);
        }
        for (basin, vertex) in (0..).zip(lasts) {
            let last = &mut deaths[lakes.root(basin) as usize];
            if last.is_none_or(|last| is_earlier(keys, last, vertex)) {
                *last = Some(vertex);
            }
        }
    }
    minima.into_iter().zip(deaths).collect()
}

/// Orders vertices by key and then by number, in one comparison without branches.
#[inline(always)]
pub(crate) fn time(key: i64, vertex: u32) -> i128 {
    i128::from(key) << 64 | i128::from(vertex)
}

#[inline(always)]
fn is_earlier(keys: &[i64], a: u32, b: u32) -> bool {
    time(keys[a as usize], a) < time(keys[b as usize], b)
}

/// Each vertex's basin, and each basin's minimum.
fn basins(edges: &[[u32; 2]], keys: &[i64]) -> (Vec<u32>, Vec<u32>) {
    let mut drains = Forest::new(keys.len());
    for &[a, b] in edges.iter().filter(|[a, b]| a != b) {
        let (earlier, later) = select_unpredictable(is_earlier(keys, a, b), (a, b), (b, a));
        drains.parents[later as usize] = earlier;
    }
    // Shortening all paths without branches leaves the search below few turns to mispredict.
    for _ in 0..SHORTENINGS {
        let parents = &mut drains.parents[..];
        (0..parents.len()).for_each(|v| parents[v] = parents[parents[v] as usize]);
    }
    let vertices = 0..keys.len() as u32;
    let minima: Vec<u32> = vertices.clone().filter(|&v| drains.parents[v as usize] == v).collect();
    let mut basin_of = vec![0; keys.len()];
    (0..).zip(&minima).for_each(|(basin, &minimum)| basin_of[minimum as usize] = basin);
    for vertex in vertices {
        let minimum = drains.root(vertex);
        drains.parents[vertex as usize] = minimum;
        basin_of[vertex as usize] = basin_of[minimum as usize];
    }
    (basin_of, minima)
}

/// The earliest edge between each two basins. A pair whose hash collides may come more than once.
fn passes(edges: &[[u32; 2]], keys: &[i64], basin_of: &[u32], basins: usize) -> Vec<Pass> {
    let bits = (8 * basins).next_power_of_two().ilog2().clamp(1, 20);
    let mut latest = vec![u32::MAX; 1 << bits];
    let mut passes: Vec<Pass> = Vec::with_capacity(edges.len().min(4 * basins));
    for [a, b] in crossing(edges, basin_of) {
        let (first, second) = (basin_of[a as usize], basin_of[b as usize]);
        let vertex = select_unpredictable(is_earlier(keys, a, b), b, a);
        let basins = [first.min(second), first.max(second)];
        let pass = Pass { key: keys[vertex as usize], vertex, basins };
        let both = u64::from(basins[0]) << 32 | u64::from(basins[1]);
        let slot = &mut latest[(both.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)) as usize];
        match passes.get_mut(*slot as usize).filter(|known| known.basins == basins) {
            Some(known) => {
                let is_lower = time(pass.key, vertex) < time(known.key, known.vertex);
                *known = select_unpredictable(is_lower, pass, *known);
            }
            None => {
                *slot = passes.len() as u32;
                passes.push(pass);
            }
        }
    }
    passes
}

/// The edges between two basins. Marking 64 at a time saves a mispredicted branch for each.
fn crossing(edges: &[[u32; 2]], basin_of: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    edges.chunks(64).flat_map(|chunk| {
        let crosses = |&[a, b]: &[u32; 2]| basin_of[a as usize] != basin_of[b as usize];
        let mut marks =
            chunk.iter().rfold(0_u64, |marks, edge| marks << 1 | u64::from(crosses(edge)));
        std::iter::from_fn(move || {
            let edge = *chunk.get(marks.trailing_zeros() as usize)?;
            marks &= marks - 1;
            Some(edge)
        })
    })
}

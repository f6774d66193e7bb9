//! Ties together the pieces into which holes and shadows have broken a part.

use shapeprint_mesh::{DisjointSets, Groups};

use crate::dense::level::{Level, Spoke};

/// A bridge is this stiff, where an ordinary edge has about 0.6.
const WEIGHT: f32 = 0.1;
/// So many bridges leave each piece in each round, so that it cannot swing about one.
const BRIDGES: usize = 4;

/// Adds spokes from each piece to what lies nearest, until the level is connected.
pub fn bridge(level: &mut Level) {
    let count = level.len();
    let of = |from: usize| level.spokes.of(from).iter().map(move |&spoke| (from as u32, spoke));
    let mut spokes: Vec<_> = (0..count).flat_map(of).collect();
    let mut pieces = DisjointSets::new(count);
    spokes.iter().for_each(|(from, spoke)| pieces.join(*from, spoke.to));
    while let Some(links) = shortest_links(level, &pieces.clone().into_roots()) {
        for [a, b] in links {
            pieces.join(a, b);
            let span = level.points[b as usize] - level.points[a as usize];
            spokes.push((a, Spoke { to: b, weight: WEIGHT, span }));
            spokes.push((b, Spoke { to: a, weight: WEIGHT, span: -span }));
        }
    }
    spokes.sort_by_key(|(from, spoke)| (*from, spoke.to));
    spokes.dedup_by_key(|(from, spoke)| (*from, spoke.to));
    level.spokes = Groups::new(count, spokes.iter().copied());
}

/// The shortest few links out of each piece but the largest; none if there is only one piece.
fn shortest_links(level: &Level, roots: &[u32]) -> Option<Vec<[u32; 2]>> {
    let pieces = Groups::new(roots.len(), roots.iter().copied().zip(0_u32..));
    let largest = (0..roots.len()).max_by_key(|&root| pieces.of(root).len())?;
    let gap = |&[a, b]: &[u32; 2]| {
        (level.points[a as usize] - level.points[b as usize]).norm_squared().to_bits()
    };
    let mut links = Vec::new();
    for root in (0..roots.len()).filter(|&root| root != largest) {
        let others = (0..).zip(roots).filter(|&(_, &other)| other as usize != root);
        let nearest = |&from: &u32| others.clone().map(|(to, _)| [from, to]).min_by_key(gap);
        let mut out: Vec<_> = pieces.of(root).iter().filter_map(nearest).collect();
        out.sort_by_key(gap);
        links.extend(out.into_iter().take(BRIDGES));
    }
    (!links.is_empty()).then_some(links)
}

//! Which pairs of a collection are matched.

use std::collections::HashSet;

use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::{Matchable, median::median};

/// The shapes, from the one whose spectrum is nearest to the median. Point clouds come last.
pub fn by_typicality(shapes: &[Matchable]) -> Vec<usize> {
    let tones = |mode| shapes.iter().filter_map(move |shape| shape.basis.frequencies.get(mode));
    let modes = 0..shapes.iter().map(|shape| shape.basis.frequencies.len()).max().unwrap_or(0);
    let usual: Vec<_> = modes.map(|mode| median(tones(mode).copied())).collect();
    let mut order: Vec<_> = (0..shapes.len()).collect();
    order.sort_by_cached_key(|&shape| {
        let gaps = shapes[shape].basis.frequencies.iter().zip(&usual).map(|(x, y)| (x - y).powi(2));
        (shapes[shape].surface.is_point_cloud(), gaps.sum::<f32>().to_bits())
    });
    order
}

/// At most `per_shape` pairs for each shape, which connect them all, whatever their order.
///
/// Rounds alternate. A ring in random order keeps every shape a few steps from any other, so errors
/// do not pile up. The most alike spectrum that is not yet a partner gives the easiest map.
pub fn choose(spectra: &[&[f32]], per_shape: usize) -> Vec<[usize; 2]> {
    let count = spectra.len();
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by_cached_key(|&shape| {
        spectra[shape].iter().map(|x| x.to_bits()).collect::<Vec<_>>()
    });
    let gap = |a: usize, b: usize| {
        spectra[a].iter().zip(spectra[b]).map(|(x, y)| (x - y).powi(2)).sum::<f32>().to_bits()
    };
    let (mut pairs, mut taken, mut random) = (Vec::new(), HashSet::new(), Pcg64::seed_from_u64(0));
    let is_complete = count <= 2 * per_shape + 1;
    for round in 0..per_shape {
        let is_free = |a: usize, b: usize| a != b && !taken.contains(&[a, b]);
        if !is_complete {
            order.shuffle(&mut random);
        }
        let partner = |place: usize| {
            let (shape, onward) =
                (order[place], order[place..].iter().chain(&order[..place]).copied());
            let partner = if is_complete || round % 2 == 0 {
                onward.clone().find(|&other| is_free(shape, other))
            } else {
                let mut others: Vec<_> = onward.map(|other| (gap(shape, other), other)).collect();
                let kept = (4 * per_shape).min(count - 1);
                others.select_nth_unstable(kept);
                others[..=kept]
                    .iter()
                    .filter(|other| is_free(shape, other.1))
                    .min()
                    .map(|other| other.1)
            };
            Some([shape, partner?])
        };
        for [a, b] in (0..count).into_par_iter().filter_map(partner).collect::<Vec<_>>() {
            if taken.insert([a, b]) && taken.insert([b, a]) {
                pairs.push([a, b]);
            }
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use shapeprint_mesh::DisjointSets;

    use super::*;

    #[test]
    fn pairs_are_few_connected_and_blind_to_order() {
        for (count, least) in [(2, 1), (3, 3), (6, 15), (7, 21), (20, 45), (200, 500)] {
            let values: Vec<_> = (0..count).map(|shape| [(shape as f32).sqrt()]).collect();
            let mut spectra: Vec<&[f32]> = values.iter().map(|value| &value[..]).collect();
            let pairs = choose(&spectra, 3);
            assert!((least..=3 * count).contains(&pairs.len()), "{count}: {}", pairs.len());
            let mut sets = DisjointSets::new(count);
            pairs.iter().for_each(|&[a, b]| sets.join(a as u32, b as u32));
            assert!(sets.into_roots().iter().all(|&root| root == 0));
            spectra.reverse();
            let renumbered =
                choose(&spectra, 3).into_iter().map(|pair| pair.map(|s| count - 1 - s));
            assert!(renumbered.eq(pairs));
        }
    }
}

//! Brings a group of contours to one handedness.

use rayon::prelude::*;

use super::{held_pairs, place_of_least};
use crate::{Contour, Error, Matching, matching::MIRROR_MARGIN};

/// Which contours to mirror: first to suit the most central one, then to suit all of the core.
pub(super) fn handedness(contours: &[Contour], core: &[usize]) -> Result<Vec<bool>, Error> {
    let count = contours.len();
    let images: Vec<_> = contours.iter().map(Contour::mirrored).collect();
    let energy = |source, target| Ok(Matching::unmirrored(source, target)?.energy());
    let both_ways = |[a, b]: [usize; 2]| {
        Ok(([a, b], energy(&contours[a], &contours[b])?, energy(&contours[a], &images[b])?))
    };
    let pairs = held_pairs(count, core);
    let energies = pairs.into_par_iter().map(both_ways).collect::<Result<Vec<_>, Error>>()?;
    let (mut gains, mut remoteness) = (vec![vec![0.0; count]; count], vec![0.0; count]);
    for ([a, b], direct, mirrored) in energies {
        (gains[a][b], gains[b][a]) = (direct - mirrored, direct - mirrored);
        [a, b].into_iter().for_each(|shape| remoteness[shape] += direct.min(mirrored));
    }
    let remoteness: Vec<_> = core.iter().map(|&shape| remoteness[shape]).collect();
    let centre = &gains[core[place_of_least(&remoteness)]];
    let mut is_mirrored: Vec<_> = centre.iter().map(|&gain| gain > MIRROR_MARGIN).collect();
    loop {
        let loss_by_flipping = |a: usize| {
            let loss = |b: usize| {
                if is_mirrored[a] == is_mirrored[b] { -gains[a][b] } else { gains[a][b] }
            };
            (0..count).map(loss).sum()
        };
        let losses: Vec<f64> = (0..count).map(loss_by_flipping).collect();
        let best = place_of_least(&losses);
        if losses[best] >= -MIRROR_MARGIN {
            break;
        }
        is_mirrored[best] ^= true;
    }
    let are_most = 2 * is_mirrored.iter().filter(|&&is_mirrored| is_mirrored).count() > count;
    Ok(is_mirrored.into_iter().map(|is_mirrored| is_mirrored != are_most).collect())
}

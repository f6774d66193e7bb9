//! Which shapes, at which sizes, have regions like a part's.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Guess, Part};
use crate::{Signature, signature::UNRELATED};

/// A region is judged against the shape this far down its ranking, so that a flat or otherwise
/// common region counts for little.
const USUAL_PLACE: usize = 32;
/// Keeps the noise among very close matches from counting, in units of [`UNRELATED`].
const NOISE: f32 = 0.05;

pub(super) struct Candidate<'a> {
    pub shape: usize,
    pub guess: &'a Guess,
    /// For each scale, and each site of the part.
    pub usual: Arc<[Vec<Usual>]>,
    votes: f32,
}

/// How near a region's matches usually are.
#[derive(Clone, Copy)]
pub(super) struct Usual {
    square: f32,
    gain: f32,
}

impl Usual {
    /// From 0 for a match that is nothing special, towards 1 for an exact and rare one.
    #[inline(always)]
    pub fn merit(&self, square: i32) -> f32 {
        ((self.square - square as f32) * self.gain).max(0.0)
    }
}

/// The `count` best, the best first.
pub(super) fn candidates<'a>(
    part: &'a Part,
    shapes: &[Signature],
    count: usize,
) -> Vec<Candidate<'a>> {
    let of_guess = |guess: &'a Guess| {
        let (mut votes, mut usual) = (vec![0.0; shapes.len()], Vec::new());
        for (scale, blocks) in guess.blocks.iter().enumerate() {
            let nearest = |shape: &Signature| blocks.least_squares(&shape.codes[scale]);
            let squares: Vec<_> = shapes.iter().map(nearest).collect();
            let of_site = |site: usize| {
                let mut column: Vec<i32> = squares.iter().map(|row| row[site]).collect();
                // A small collection is taken to go on with unrelated shapes.
                column.resize(column.len().max(USUAL_PLACE + 1), (UNRELATED / 2.0) as i32);
                let square = *column.select_nth_unstable(USUAL_PLACE).1 as f32;
                Usual { square, gain: 1.0 / (square + NOISE * UNRELATED) }
            };
            let sites: Vec<_> = (0..part.sites.len()).map(of_site).collect();
            for (votes, row) in votes.iter_mut().zip(&squares) {
                let merits = sites.iter().zip(row).map(|(site, &square)| site.merit(square));
                *votes += merits.map(|merit| merit * merit).sum::<f32>();
            }
            usual.push(sites);
        }
        let usual: Arc<[_]> = usual.into();
        let candidate =
            move |(shape, votes)| Candidate { shape, guess, usual: usual.clone(), votes };
        votes.into_iter().enumerate().map(candidate)
    };
    let mut all: Vec<_> = part.guesses.par_iter().flat_map_iter(of_guess).collect();
    all.sort_by(|a, b| b.votes.total_cmp(&a.votes));
    all.truncate(count);
    all
}

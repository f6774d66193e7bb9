//! Finds how a form lies: many turns are tried, and ever fewer get ever finer warps.

use std::sync::LazyLock;

use nalgebra::Matrix3;

use super::{
    fit::{Fit, Stage, nearest_sites},
    form::{Form, Site},
    warps::{AFFINE, FUNCTIONS, Template},
};
use crate::rigid::rotations::{spread, turns};

/// How many fits enter each stage of the search.
const HEATS: [(usize, Stage); 3] = [
    (80, Stage { level: 0, functions: AFFINE, range: 0.15, steps: 5 }),
    (24, Stage { level: 0, functions: 20, range: 0.08, steps: 5 }),
    (5, Stage { level: 1, functions: 44, range: 0.04, steps: 6 }),
];
const FINISH: Stage = Stage { level: 2, functions: FUNCTIONS, range: 0.02, steps: 6 };
/// A fit that costs this many times the best is given up.
const HOPELESS: f32 = 1.5;
/// Turns that are closer than these angles, in radians, count as one: before and after fitting.
const SAME_START: f32 = 0.45;
const SAME_FIT: f32 = 0.15;
/// A turn is first judged on so many sites, where a unit difference of normal counts as this gap.
const FIRST_SITES: usize = 64;
const FIRST_NORMAL: f32 = 0.3;

/// In the frames of the principal axes: turns about each axis, and some for shapes without any.
static TURNS: LazyLock<Vec<Matrix3<f32>>> =
    LazyLock::new(|| turns(12).into_iter().chain(spread(400)).map(|turn| turn.cast()).collect());

/// The best warp that keeps handedness, and the best that reverses it.
pub fn best_fits(template: &Template, form: &Form) -> [Fit; 2] {
    let mut fits = [1.0, -1.0].map(|hand| search(template, form, hand));
    let least = fits[0].cost.min(fits[1].cost);
    for fit in &mut fits {
        let steps = if fit.cost < HOPELESS * least { FINISH.steps } else { 0 };
        fit.improve(template, form, &Stage { steps, ..FINISH });
    }
    fits
}

fn search(template: &Template, form: &Form, hand: f32) -> Fit {
    let mut fits = starts(template, form, hand);
    for (number, (count, stage)) in HEATS.iter().enumerate() {
        let apart = if number == 0 { SAME_START } else { SAME_FIT };
        let mut kept: Vec<(Matrix3<f32>, Fit)> = Vec::new();
        for mut fit in fits {
            let turn = fit.similarity().0;
            let is_same = |(other, kept): &(Matrix3<f32>, Fit)| {
                kept.side == fit.side && turn.dot(other) > 1.0 + 2.0 * apart.cos()
            };
            if !kept.iter().any(is_same) {
                fit.improve(template, form, stage);
                kept.push((turn, fit));
            }
            if kept.len() == *count {
                break;
            }
        }
        fits = kept.into_iter().map(|(_, fit)| fit).collect();
        fits.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    }
    fits.swap_remove(0)
}

/// Every turn, the most promising first.
fn starts(template: &Template, form: &Form, hand: f32) -> Vec<Fit> {
    let [ours, theirs] = [&template.form, form].map(|form| {
        let sites = &form.levels[0].surface;
        &sites[..FIRST_SITES.min(sites.len())]
    });
    let is_closed = template.form.is_closed && form.is_closed;
    let mut starts = Vec::new();
    for turn in TURNS.iter().map(|turn| form.axes * turn * template.form.axes.transpose() * hand) {
        for &side in if is_closed { &[1.0][..] } else { &[1.0, -1.0] } {
            let moved = |site: &Site| Site {
                point: turn * site.point,
                normal: turn * site.normal * side,
                ..*site
            };
            let moved: Vec<_> = ours.iter().map(moved).collect();
            let nearest = nearest_sites([&moved, theirs], FIRST_NORMAL);
            let gap = |(site, other): (&Site, &Site)| {
                let turn = (site.normal - other.normal) * FIRST_NORMAL;
                (site.point - other.point).norm_squared() + turn.norm_squared()
            };
            let forth = moved.iter().zip(nearest.forth.iter().map(|&to| &theirs[to as usize]));
            let back = theirs.iter().zip(nearest.back.iter().map(|&to| &moved[to as usize]));
            starts.push((forth.chain(back).map(gap).sum::<f32>(), turn, side));
        }
    }
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    starts.iter().map(|(_, turn, side)| Fit::new(turn, *side)).collect()
}

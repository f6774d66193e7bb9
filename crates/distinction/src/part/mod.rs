//! Search by part, after Funkhouser, Kazhdan, Shilane, Min, Kiefer, Tal, Rusinkiewicz and Dobkin,
//! *Modeling by Example* (2004).
//!
//! A part does not tell the size of the whole that it belongs to, so it is described for a range
//! of sizes. Its regions vote for shapes and sizes, pairs of regions that agree propose where it
//! lies, and the best proposals are fitted to the surfaces themselves.

mod cut;
mod fitting;
mod proposals;
mod votes;

use rayon::prelude::*;
use shapeprint_mesh::{Alignable, Mesh, Motion, Point};

pub use self::cut::Cut;
use self::proposals::Proposal;
use crate::{
    Basis, Error, RADII, Signature,
    basis::{Blocks, Codes},
    descriptor::{Describer, POINTS},
    surface::{Extent, Site, Surface},
};

/// Denser than a shape's own, so that one lies near each of those.
const SITES: usize = 192;
/// Sizes tried for each doubling, which is also the ratio between the radii of two scales.
const STEPS: i32 = 4;
/// The scales that are small enough to lie within a part.
const PART_SCALES: usize = 2;
/// A piece below this share of its shape holds too few sites, and is found by its surroundings.
const LEAST_SIZE: f64 = 0.35;
/// Points whose distance from a surface measures a fit.
const PROBES: usize = 256;
/// Shapes that are fitted besides those asked for.
const SPARE_SHAPES: usize = 40;
/// For each shape that is fitted, this many shapes at some size get to propose motions.
const CANDIDATES_PER_FIT: usize = 8;
/// Shapes in memory at once.
const SHAPES_AT_ONCE: usize = 16;

/// A piece of surface, prepared for finding the shapes that have one like it.
pub struct Part {
    extent: Extent,
    sites: Vec<Site>,
    guesses: Vec<Guess>,
    probes: Vec<Point>,
    /// The root mean square radius of the piece.
    size: f64,
}

/// The part's regions if the whole had a certain size.
struct Guess {
    /// That size, in the units of the part's sites.
    size: f32,
    blocks: Vec<Blocks>,
}

/// Where a part lies best on a shape.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The shape's number.
    pub shape: usize,
    /// The mean distance from the placed part to the shape, in root mean square radii of the part.
    pub distance: f32,
    /// From the part's coordinates to the shape's. It reflects only if that fits much better.
    pub motion: Motion,
}

impl Part {
    /// A piece on its own, of any size and in any position. Its whole may be up to about five times
    /// as large across.
    pub fn fragment(piece: &Mesh, basis: &Basis) -> Result<Self, Error> {
        let surface = Surface::new(piece, POINTS, 0)?;
        Self::new([&surface; 3], -1..=9, basis)
    }

    /// What lies inside `cut`. The rest of the shape tells the size of the whole, to a factor of
    /// about two, and completes the regions at the border.
    pub fn of_shape(shape: &Mesh, cut: &Cut, basis: &Basis) -> Result<Self, Error> {
        let piece = Surface::new(&cut.apply(shape)?, POINTS, 0)?;
        let whole = Surface::new(shape, POINTS, 0)?;
        if piece.frame.scale >= LEAST_SIZE * whole.frame.scale {
            return Self::new([&piece, &piece, &whole], -3..=3, basis);
        }
        let centre = piece.extent().point(&piece.points[0]);
        let around = Cut::Sphere { centre, radius: 2.0 * LEAST_SIZE * whole.frame.scale };
        Self::new([&piece, &Surface::new(&around.apply(shape)?, POINTS, 0)?, &whole], -3..=3, basis)
    }

    /// The `piece` is fitted. Sites lie on `around`, and their regions are cut from `context`.
    fn new(
        [piece, around, context]: [&Surface; 3],
        steps: std::ops::RangeInclusive<i32>,
        basis: &Basis,
    ) -> Result<Self, Error> {
        let (own, extent) = (piece.extent(), context.extent());
        let moved = |site: Site| Site {
            position: extent.local(&around.extent().point(&site)).cast().into(),
            ..site
        };
        let sites: Vec<_> = around.sites(SITES).into_iter().map(moved).collect();
        let describer = Describer::new(context, basis.descriptor)?;
        let size = |step: i32| (step as f32 / STEPS as f32).exp2();
        let all = *steps.start()..=steps.end() + STEPS * (PART_SCALES as i32 - 1);
        let describe = |step| describer.describe(&sites, RADII[0] * size(step));
        let rows = all.into_par_iter().map(describe).collect::<Result<Vec<_>, _>>()?;
        let guess = |(number, step): (usize, i32)| {
            let rows = rows[number..].iter().step_by(STEPS as usize).zip(0..PART_SCALES);
            let codes = rows.map(|(rows, scale)| basis.codes(scale, rows.view()));
            let blocks =
                codes.collect::<Result<Vec<Codes>, _>>()?.iter().map(Blocks::new).collect();
            Ok(Guess { size: size(step), blocks })
        };
        let guesses = steps.enumerate().map(guess).collect::<Result<_, Error>>()?;
        let probes = piece.points.iter().take(PROBES).map(|site| own.point(site)).collect();
        Ok(Self { extent, sites, guesses, probes, size: own.size })
    }

    /// The `top` shapes on which the part lies best, best first; fewer if it suits no others.
    ///
    /// `surface` gives a shape by its number, and is called for a few dozen more than `top`.
    pub fn search<E: From<Error>>(
        &self,
        shapes: &[Signature],
        top: usize,
        mut surface: impl FnMut(usize) -> Result<Mesh, E>,
    ) -> Result<Vec<Placement>, E> {
        let fitted = top.saturating_add(SPARE_SHAPES);
        let candidates = votes::candidates(self, shapes, fitted.saturating_mul(CANDIDATES_PER_FIT));
        let propose = |candidate| proposals::propose(self, shapes, candidate);
        let mut proposals: Vec<Proposal> = candidates.par_iter().flat_map_iter(propose).collect();
        proposals.sort_by(|a, b| b.support.total_cmp(&a.support));
        let mut by_shape: Vec<Vec<Proposal>> = Vec::new();
        for proposal in proposals {
            match by_shape.iter().position(|group| group[0].shape == proposal.shape) {
                Some(group) => by_shape[group].push(proposal),
                None => by_shape.extend((by_shape.len() < fitted).then(|| vec![proposal])),
            }
        }

        let mut placements = Vec::new();
        for groups in by_shape.chunks(SHAPES_AT_ONCE) {
            let surfaces = groups.iter().map(|group| surface(group[0].shape));
            let surfaces = surfaces.collect::<Result<Vec<_>, E>>()?;
            let fit = |(group, surface): (&Vec<Proposal>, Mesh)| {
                Ok(fitting::place(self, &Alignable::new(&surface)?, group))
            };
            let fits = groups.par_iter().zip(surfaces).map(fit);
            placements.extend(fits.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten());
        }
        placements.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        placements.truncate(top);
        Ok(placements)
    }
}

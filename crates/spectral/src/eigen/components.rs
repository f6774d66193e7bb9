//! Solves each connected component on its own, and merges their spectra.
//!
//! A thousand identical pieces would otherwise be an eigenvalue repeated a thousand times.

use std::mem::take;

use rayon::prelude::*;
use shapeprint_mesh::{DisjointSets, Groups};

use super::{
    EigenOptions, dense,
    measure::{Pair, measure},
    pencil::{Matrices, Pencil},
    sweep::{self, Found, Request},
};
use crate::{
    EigenError,
    block::{CHUNK, WIDTH, mapping_meanwhile},
};

/// Solves of one component that may fail the residual check before the solver gives up.
const MOST_FAILURES: u64 = 3;

pub(super) struct Component {
    pub pencil: Pencil,
    pub found: Found,
    /// The lowest `request.count` pairs; empty while it is to be solved again.
    pub pairs: Vec<Pair>,
    request: Request,
    failures: u64,
}

/// The components, and the lowest pairs of them all in ascending order, each with its component.
pub(super) struct Merged {
    pub components: Vec<Component>,
    pub pairs: Vec<(usize, Pair)>,
}

/// Finds `options.count` pairs, or as many as there are, above the lowest `skip` of each component.
pub(super) fn solve(
    matrices: Matrices,
    options: &EigenOptions,
    skip: usize,
) -> Result<Merged, EigenError> {
    let size = matrices.mass.rows();
    let mut room = sweep::early_room(size, options);
    let mut split = || mapping_meanwhile(&mut room, || split(matrices, options, skip));
    // Ordering takes one thread and reads one triangle, so the check can run beside it.
    let (components, checked) = match size > CHUNK {
        true => rayon::join(split, || matrices.check()),
        false => (split(), matrices.check()),
    };
    let mut components = checked.and(components)?;
    match components.iter_mut().find(|component| component.pencil.size() > size / 10 * 9) {
        Some(main) => main.found.blocks = room,
        None => drop(room),
    }
    loop {
        in_order(components.par_iter_mut().filter(|c| c.pairs.is_empty()).map(Component::solve))?;
        let mut pairs: Vec<(usize, Pair)> = Vec::new();
        for (index, component) in components.iter().enumerate() {
            pairs.extend(component.pairs.iter().skip(skip).map(|&pair| (index, pair)));
        }
        pairs.sort_by(|a, b| a.1.value.total_cmp(&b.1.value));
        let cutoff =
            pairs.get(options.count.max(1) - 1).map_or(f64::INFINITY, |(_, pair)| pair.value);
        let magnitudes = pairs.iter().map(|(_, pair)| pair.value.abs());
        let largest = magnitudes.clone().take(options.count).fold(0.0, f64::max);
        // Where every value asked for is zero, the next one gives the scale.
        let scale = magnitudes
            .filter(|&value| value >= largest && value > 0.0)
            .fold(f64::INFINITY, f64::min);
        pairs.truncate(options.count);

        for component in &mut components {
            component.extend_to(cutoff, options.count + skip);
        }
        if components.iter().all(|component| !component.pairs.is_empty()) {
            for &(index, pair) in &pairs {
                components[index].check(pair, options.tolerance * scale)?;
            }
        }
        if components.iter().all(|component| !component.pairs.is_empty()) {
            return Ok(Merged { components, pairs });
        }
    }
}

fn split(
    matrices: Matrices,
    options: &EigenOptions,
    skip: usize,
) -> Result<Vec<Component>, EigenError> {
    let size = matrices.mass.rows();
    let mut sets = DisjointSets::new(size);
    for row in 0..size {
        matrices.for_lower(row, |column, _| sets.join(row as u32, column as u32));
    }
    let by_root = Groups::new(size, sets.into_roots().into_iter().zip(0_u32..));
    let members: Vec<&[u32]> =
        (0..size).map(|root| by_root.of(root)).filter(|rows| !rows.is_empty()).collect();
    let mut local = vec![0; size];
    for rows in &members {
        rows.iter().zip(0..).for_each(|(&row, place)| local[row as usize] = place);
    }
    let pencils =
        in_order(members.par_iter().map(|rows| Pencil::new(matrices, rows.to_vec(), &local)))?;

    let density = |pencil: &Pencil| (pencil.spacing * pencil.unit).recip();
    let total_density: f64 = pencils.iter().map(density).sum();
    let (most, is_whole) = (options.count + skip, pencils.len() == 1);
    let component = |pencil: Pencil| {
        let share = 1.2 * options.count as f64 * density(&pencil) / total_density;
        let count = (share as usize + 3 + skip).min(most).max(WIDTH).min(pencil.size());
        // Its own top value may lie far above the merged one that the tolerance refers to.
        let margin = if is_whole && count <= most { 1.0 } else { 0.03 };
        // Without the factors of the mass, a residual is only bounded, and may seem larger.
        let margin = margin * matrices.least_mass.unwrap_or(1.0);
        let request = Request {
            count,
            tolerance: margin * options.tolerance,
            refine: false,
            seed: options.seed,
        };
        Component { pencil, found: Found::default(), pairs: Vec::new(), request, failures: 0 }
    };
    Ok(pencils.into_iter().map(component).collect())
}

/// Collects results, giving the first failure in their order whichever thread met it.
fn in_order<T: Send>(
    results: impl ParallelIterator<Item = Result<T, EigenError>>,
) -> Result<Vec<T>, EigenError> {
    results.collect::<Vec<_>>().into_iter().collect()
}

impl Component {
    fn solve(&mut self) -> Result<(), EigenError> {
        let small = (self.failures == 0).then(|| dense::lowest(&self.pencil, self.request.count));
        self.found = match small.flatten() {
            Some(found) => found,
            None => sweep::lowest(&self.pencil, self.request, take(&mut self.found.blocks))?,
        };
        self.pairs = measure(&self.pencil, &self.found);
        self.pairs.truncate(self.request.count);
        Ok(())
    }

    /// Asks for more pairs if some that it has not computed could lie below `cutoff`.
    fn extend_to(&mut self, cutoff: f64, most: usize) {
        let (count, most) = (self.request.count, most.min(self.pencil.size()));
        if count < most && self.pairs.last().is_some_and(|top| top.value < cutoff) {
            self.request.count = most.min(2 * count);
            self.discard();
        }
    }

    /// Asks for a more careful solve if the pair's residual is too large.
    fn check(&mut self, pair: Pair, allowed: f64) -> Result<(), EigenError> {
        // The floor is an estimate; it gives way a little once refined solves have not reached it.
        let allowed = allowed.max(pair.floor * if self.failures > 1 { 8.0 } else { 1.0 });
        if pair.residual <= allowed || self.pairs.is_empty() {
            return Ok(());
        }
        self.failures += 1;
        if self.failures > MOST_FAILURES {
            return Err(EigenError::NotConverged {
                value: pair.value,
                residual: pair.residual,
                allowed,
            });
        }
        let tolerance = (self.request.tolerance * 0.01 * allowed / pair.residual).max(1e-13);
        self.request = Request {
            tolerance,
            refine: true,
            seed: self.request.seed.wrapping_add(1),
            ..self.request
        };
        self.discard();
        Ok(())
    }

    fn discard(&mut self) {
        (self.pairs, self.found) = Default::default();
    }
}

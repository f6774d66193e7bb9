//! The operator 2 M⁻¹L / λₘₐₓ − 1, laid out to be applied hundreds of times.

use rayon::prelude::*;
use shapeprint_mesh::with_simd;

use super::chebyshev::{Rows, Step};
use crate::Laplacian;

/// Rows per parallel task.
const RUN: usize = 4096;
/// Rows that are sorted by their length, so that the end of each can be predicted.
const WINDOW: usize = 512;

/// Twice the operator, in compressed rows.
pub(super) struct Product {
    /// The row of each vertex.
    pub place: Vec<u32>,
    starts: Vec<usize>,
    columns: Vec<u32>,
    entries: Vec<f64>,
}

/// A bound above the eigenvalues of M⁻¹L.
///
/// Gershgorin's holds under any scaling of the vertices, and powers of the matrix's magnitudes lead
/// to the best scaling. That halves the bound where single vertices of small mass set it.
pub(super) fn largest_eigenvalue(laplacian: &Laplacian) -> f64 {
    const ROUNDS: usize = 3;
    let (mut scales, mut least) = (vec![1.0; laplacian.mass().len()], f64::INFINITY);
    for _ in 0..ROUNDS {
        let image: Vec<f64> = (laplacian.stiffness().outer_iterator().zip(laplacian.mass()))
            .map(|(row, mass)| {
                row.iter().map(|(at, entry)| entry.abs() * scales[at]).sum::<f64>() / mass
            })
            .collect();
        let bound =
            image.iter().zip(&scales).map(|(image, scale)| image / scale).fold(0.0, f64::max);
        least = least.min(bound);
        scales = image.into_iter().map(|image| (image / bound).max(1e-100)).collect();
    }
    least
}

impl Product {
    pub fn new(laplacian: &Laplacian, largest_eigenvalue: f64) -> Self {
        let (stiffness, mass) = (laplacian.stiffness(), laplacian.mass());
        let (bounds, neighbours) = (stiffness.proper_indptr(), stiffness.indices());
        let span = |vertex: u32| bounds[vertex as usize]..bounds[vertex as usize + 1];
        let mut order = breadth_first(mass.len(), |vertex| &neighbours[span(vertex)]);
        order
            .chunks_mut(WINDOW)
            .for_each(|window| window.sort_by_key(|&vertex| span(vertex).len()));
        let mut place = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&vertex, row)| place[vertex as usize] = row);

        let (mut starts, count) = (vec![0], stiffness.nnz());
        let (mut columns, mut entries) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for vertex in order {
            let scale = 4.0 / (largest_eigenvalue * mass[vertex as usize]);
            for (&other, entry) in
                neighbours[span(vertex)].iter().zip(&stiffness.data()[span(vertex)])
            {
                columns.push(place[other]);
                entries.push(entry * scale - if other == vertex as usize { 2.0 } else { 0.0 });
            }
            starts.push(columns.len());
        }
        Self { place, starts, columns, entries }
    }

    pub fn advance<const W: usize>(&self, step: &Step<W>, next: &mut Rows<W>) {
        let run = |(run, next): (usize, &mut Rows<W>)| {
            with_simd(
                #[inline(always)]
                || self.advance_rows(step, run * RUN, next),
            );
        };
        if next.len() <= 2 * RUN {
            run((0, next))
        } else {
            next.par_chunks_mut(RUN).enumerate().for_each(run)
        }
    }

    #[inline(always)]
    fn advance_rows<const W: usize>(&self, step: &Step<W>, first: usize, next: &mut Rows<W>) {
        for (row, next) in (first..).zip(next) {
            let (span, mut sums) = (self.starts[row]..self.starts[row + 1], step.start(row, *next));
            for (&column, entry) in self.columns[span.clone()].iter().zip(&self.entries[span]) {
                let other = step.current[column as usize];
                sums.iter_mut().zip(other).for_each(|(sum, x)| *sum += entry * x);
            }
            *next = sums;
        }
    }
}

/// An order in which neighbours lie close together, however the vertices were numbered.
fn breadth_first<'a>(count: usize, neighbours: impl Fn(u32) -> &'a [usize]) -> Vec<u32> {
    let (mut order, mut is_seen, mut done) = (Vec::with_capacity(count), vec![false; count], 0);
    let mut if_new =
        |vertex: usize| (!std::mem::replace(&mut is_seen[vertex], true)).then_some(vertex as u32);
    for seed in 0..count {
        order.extend(if_new(seed));
        while let Some(&vertex) = order.get(done) {
            order.extend(neighbours(vertex).iter().filter_map(|&other| if_new(other)));
            done += 1;
        }
    }
    order
}

//! Distances from many sources at once, one to a SIMD lane.
//!
//! Each vertex holds its distances to a batch of sources. Sweeps through the vertices lower them
//! from the neighbours' until nothing changes (Bellman, *On a Routing Problem*, 1958). A sweep
//! carries a path as far as it runs along the sweep's order, so a few sweeps in several directions
//! finish all paths, with no queue and almost no branches.

use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_mesh::with_simd;

use crate::{EdgePaths, Error};

const LANES: usize = 64;
/// Fewer sources are faster one by one.
const LEAST_BATCH: usize = 6;
/// Breadth-first orders, each swept both ways.
const ORDERS: usize = 3;
/// Past this, the graph is a maze on which Dijkstra's algorithm is faster.
const MOST_SWEEPS: usize = 256;
/// 16 GiB.
const MOST_ENTRIES: usize = u32::MAX as usize;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

impl EdgePaths {
    /// The distances from each source (rows) to each vertex (columns), in parallel.
    ///
    /// Much faster than one search for each source. Sums are `f32`, so a distance may be off by
    /// 6 · 10⁻⁸ of itself for each link on its path.
    pub fn table(&self, sources: &[u32]) -> Result<Array2<f32>, Error> {
        self.check(sources)?;
        let vertices = self.vertex_count();
        let count = sources.len().saturating_mul(vertices);
        if count > MOST_ENTRIES {
            return Err(Error::TooLarge { what: "table entries", count, limit: MOST_ENTRIES });
        }
        let mut table = vec![0.0; count];
        let orders = if sources.len() < LEAST_BATCH { Vec::new() } else { self.orders(sources[0]) };
        let batches = table.par_chunks_mut(LANES * vertices.max(1)).zip(sources.par_chunks(LANES));
        batches.try_for_each(|(rows, sources)| {
            let swept = with_simd(
                #[inline(always)]
                || self.sweep(sources, &orders),
            );
            if let Some(columns) = swept {
                for (tile, columns) in columns.chunks(16).enumerate() {
                    for (lane, row) in rows.chunks_mut(vertices).enumerate() {
                        let cells = row[16 * tile..].iter_mut().zip(columns);
                        cells.for_each(|(cell, column)| *cell = column.0[lane]);
                    }
                }
                return Ok(());
            }
            let mut search = self.search();
            for (row, &source) in rows.chunks_mut(vertices).zip(sources) {
                row.iter_mut()
                    .zip(search.distances(&[source])?)
                    .for_each(|(cell, &d)| *cell = d as f32);
            }
            Ok(())
        })?;
        Ok(Array2::from_shape_vec((sources.len(), vertices), table).expect("sized above"))
    }

    /// `None` if single searches are the better way.
    #[inline(always)]
    fn sweep(&self, sources: &[u32], orders: &[Vec<u32>]) -> Option<Vec<Lanes>> {
        if sources.len() < LEAST_BATCH {
            return None;
        }
        let mut columns = vec![Lanes([f32::INFINITY; LANES]); self.vertex_count()];
        let mut is_due = vec![false; columns.len()];
        for (lane, &source) in sources.iter().enumerate() {
            columns[source as usize].0[lane] = 0.0;
            self.links.of(source as usize).iter().for_each(|link| is_due[link.to as usize] = true);
        }
        let (mut budget, mut turn) = (16 * MOST_SWEEPS * columns.len(), 0);
        while is_due.contains(&true) {
            // Passing over a vertex costs about a sixteenth of working on it.
            budget = budget.checked_sub(columns.len())?;
            for &vertex in &orders[turn % orders.len()] {
                if !std::mem::take(&mut is_due[vertex as usize]) {
                    continue;
                }
                budget = budget.saturating_sub(16);
                let links = self.links.of(vertex as usize);
                let mut best = columns[vertex as usize].0;
                for link in links {
                    let (from, length) = (&columns[link.to as usize].0, link.length as f32);
                    for (best, from) in best.iter_mut().zip(from) {
                        *best = if from + length < *best { from + length } else { *best };
                    }
                }
                let known = &mut columns[vertex as usize].0;
                if best.iter().zip(&*known).fold(false, |gains, (new, old)| gains | (new < old)) {
                    *known = best;
                    links.iter().for_each(|link| is_due[link.to as usize] = true);
                }
            }
            turn += 1;
        }
        Some(columns)
    }

    /// Orders of all vertices that run in different directions.
    fn orders(&self, mut start: u32) -> Vec<Vec<u32>> {
        let count = self.vertex_count();
        let mut earliest = vec![usize::MAX; count];
        let mut orders = Vec::new();
        for _ in 0..ORDERS {
            let order = self.breadth_first(start);
            for (place, &vertex) in order.iter().enumerate() {
                earliest[vertex as usize] = earliest[vertex as usize].min(place);
            }
            start = (0..count).max_by_key(|&vertex| earliest[vertex]).unwrap_or(0) as u32;
            orders.extend([order.iter().rev().copied().collect(), order]);
        }
        orders
    }

    fn breadth_first(&self, start: u32) -> Vec<u32> {
        let count = self.vertex_count();
        let (mut order, mut is_seen) = (vec![0; count + 1], vec![false; count]);
        let (mut done, mut found) = (0, 0);
        for seed in std::iter::once(start).chain(0..count as u32) {
            order[found] = seed;
            found += usize::from(!std::mem::replace(&mut is_seen[seed as usize], true));
            while done < found {
                for link in self.links.of(order[done] as usize) {
                    order[found] = link.to;
                    found += usize::from(!std::mem::replace(&mut is_seen[link.to as usize], true));
                }
                done += 1;
            }
        }
        order.truncate(count);
        order
    }
}

//! Distances from many sources at once, one to a SIMD lane.
//!
//! Each vertex holds its distances to a batch of sources. Sweeps through the vertices lower them
//! from the neighbours' until nothing changes (Bellman, *On a Routing Problem*, 1958). A sweep
//! carries a path as far as it runs along the sweep's order, so a few sweeps in several directions
//! finish all paths, with no queue and almost no branches.

use ndarray::Array2;
use rayon::prelude::*;
use shapeprint_mesh::with_simd;

use crate::{EdgePaths, Error, error::zeroed_table};

const LANES: usize = 64;
/// Breadth-first orders, each swept both ways.
const ORDERS: usize = 3;
/// Past this, the graph is a maze on which Dijkstra's algorithm is faster.
const MOST_SWEEPS: usize = 128;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f32; LANES]);

impl EdgePaths {
    /// The distances from each source (rows) to each vertex (columns), in parallel.
    ///
    /// On small shapes, several times faster than one search for each source. Sums are `f32`, so
    /// a distance may be off by 10⁻⁷ of itself for each link on its path.
    pub fn table(&self, sources: &[u32]) -> Result<Array2<f32>, Error> {
        self.check(sources)?;
        let vertices = self.vertex_count();
        let mut table = zeroed_table(sources.len(), vertices)?;
        // The sweeps needed grow with the width of the surface, and cost the same for any batch.
        let pays = |batch: usize| batch.min(LANES) >= (vertices.isqrt() / 7).max(6);
        let orders = if pays(sources.len()) { self.orders(sources[0]) } else { Vec::new() };
        let batches = table.par_chunks_mut(LANES * vertices.max(1)).zip(sources.par_chunks(LANES));
        batches.try_for_each(|(rows, sources)| {
            let sweep = || {
                with_simd(
                    #[inline(always)]
                    || self.sweep(sources, &orders),
                )
            };
            match pays(sources.len()).then(sweep).flatten() {
                Some(columns) => transpose(&columns, rows),
                None => self.search_each(sources, rows)?,
            }
            Ok(())
        })?;
        Ok(Array2::from_shape_vec((sources.len(), vertices), table).expect("sized above"))
    }

    fn search_each(&self, sources: &[u32], rows: &mut [f32]) -> Result<(), Error> {
        rows.par_chunks_mut(self.vertex_count()).zip(sources).try_for_each_init(
            || self.search(),
            |search, (row, &source)| {
                let distances = search.distances(&[source])?;
                row.iter_mut().zip(distances).for_each(|(cell, &distance)| *cell = distance as f32);
                Ok(())
            },
        )
    }

    /// `None` if the sweeps do not settle in time.
    #[inline(always)]
    fn sweep(&self, sources: &[u32], orders: &[Vec<u32>]) -> Option<Vec<Lanes>> {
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

/// In tiles, so that each cache line of the rows is written at once.
fn transpose(columns: &[Lanes], rows: &mut [f32]) {
    const TILE: usize = 16;
    for (number, tile) in columns.chunks(TILE).enumerate() {
        for (lane, row) in rows.chunks_mut(columns.len()).enumerate() {
            let cells = row[TILE * number..].iter_mut().zip(tile);
            cells.for_each(|(cell, column)| *cell = column.0[lane]);
        }
    }
}

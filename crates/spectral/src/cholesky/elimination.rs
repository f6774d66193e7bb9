//! The numeric factorisation, in which each supernode gathers the updates of its descendants.
//!
//! This is the left-looking method of Ng and Peyton, "Block sparse Cholesky algorithms on advanced
//! uniprocessor computers", 1993. Subtrees are eliminated side by side, and so are the columns of a
//! large supernode. Each entry takes its updates in one order, whichever thread brings them.

use std::sync::{
    Mutex, OnceLock, PoisonError,
    atomic::{AtomicU32, Ordering},
};

use rayon::prelude::*;

use super::{
    Pattern,
    tree::{SMALLEST_TO_SHARE, Symbolic, Tree},
    update::{DEPTH, Panels, Source, finish_panel, subtract},
};
use crate::block::{Row, WIDTH, dispatch};

/// Groups of leaves from which threads start. Their work differs, so there must be many.
const TASKS: usize = 32;
/// A supernode with fewer rows is left to one thread.
const LOWEST_TO_SHARE: usize = 192;

struct Elimination<'a> {
    symbolic: &'a Symbolic,
    tree: &'a Tree,
    pattern: &'a Pattern,
    matrix: &'a [f64],
    nodes: Vec<Node<'a>>,
}

/// A supernode's columns of the factor, which one thread fills and then any may read.
struct Node<'a> {
    unfinished_children: AtomicU32,
    open: Mutex<&'a mut [f64]>,
    finished: OnceLock<&'a [f64]>,
}

#[derive(Default)]
struct Workspace {
    /// The rows of the supernode at hand, from its diagonal down.
    rows: Vec<u32>,
    /// For each of those rows, its place among them.
    places: Vec<u32>,
    panels: Vec<Row>,
}

/// Fills `factor` with `L`, and `D` on its diagonal: each supernode's columns one after another.
/// A zero pivot leaves later entries infinite or NaN.
pub(super) fn eliminate(
    symbolic: &Symbolic,
    tree: &Tree,
    pattern: &Pattern,
    matrix: &[f64],
    mut factor: &mut [f64],
) {
    let tasks = if factor.len() < SMALLEST_TO_SHARE { 1 } else { TASKS };
    let lengths = symbolic.col_ptr_for_val().windows(2).map(|ends| (ends[1] - ends[0]) as usize);
    let nodes = lengths.zip(&tree.child_counts).map(|(length, &children)| Node {
        unfinished_children: children.into(),
        open: factor.split_off_mut(..length).expect("the factor has every column").into(),
        finished: OnceLock::new(),
    });
    let elimination = Elimination { symbolic, tree, pattern, matrix, nodes: nodes.collect() };
    let leaves = (0..tree.parents.len()).filter(|&node| tree.child_counts[node] == 0);
    let leaves: Vec<usize> = leaves.collect();
    leaves.par_chunks(leaves.len().div_ceil(tasks).max(1)).with_max_len(1).for_each(|leaves| {
        let mut workspace = Workspace { places: vec![0; pattern.size()], ..Workspace::default() };
        leaves.iter().for_each(|&leaf| elimination.climb(leaf, &mut workspace));
    });
}

impl Elimination<'_> {
    /// Whoever finishes a supernode's last child goes on with it, so no thread waits.
    fn climb(&self, leaf: usize, workspace: &mut Workspace) {
        let mut next = Some(leaf);
        while let Some(node) = next {
            self.eliminate(node, workspace);
            next = self.tree.parents[node].map(|parent| parent as usize).filter(|&parent| {
                self.nodes[parent].unfinished_children.fetch_sub(1, Ordering::AcqRel) == 1
            });
        }
    }

    fn columns(&self, node: usize) -> std::ops::Range<u32> {
        self.symbolic.supernode_begin()[node]..self.symbolic.supernode_end()[node]
    }

    fn eliminate(&self, node: usize, workspace: &mut Workspace) {
        let Workspace { rows, places, panels } = workspace;
        rows.clear();
        rows.extend(self.columns(node));
        let width = rows.len();
        rows.extend(self.symbolic.supernode(node).pattern());
        (0..).zip(&*rows).for_each(|(place, &row)| places[row as usize] = place);
        let height = rows.len();
        panels.clear();
        panels.resize(width.div_ceil(WIDTH) * height, Row::ZERO);
        let mut panels = Panels { entries: panels, columns: &rows[..width], height, places };

        panels.share(|panels| {
            self.load(panels);
            for &[source, place] in self.tree.sources.of(node) {
                dispatch!(subtract(panels, &self.source(source as usize, place as usize)));
            }
        });

        let open = &self.nodes[node].open;
        let values = std::mem::take(&mut *open.lock().unwrap_or_else(PoisonError::into_inner));
        for (first, slab) in (0..).step_by(DEPTH).zip(values.chunks_mut(DEPTH * height)) {
            let depth = slab.len() / height;
            for done in (0..depth).step_by(WIDTH) {
                let (earlier, rest) = slab.split_at_mut(done * height);
                let mut panel = panels.split_off_first();
                if done > 0 {
                    dispatch!(subtract(&mut panel, &Source::within(earlier, rows, first)));
                }
                dispatch!(finish_panel(&panel, first + done, rest));
            }
            if first + depth < width {
                let source = Source::within(slab, rows, first);
                panels.share(|panels| dispatch!(subtract(panels, &source)));
            }
        }
        self.nodes[node].finished.get_or_init(|| values);
    }

    /// Copies in the matrix's own entries.
    fn load(&self, panels: &mut Panels) {
        for (number, &column) in panels.columns.iter().enumerate() {
            let span = self.pattern.span(column as usize);
            let panel = &mut panels.entries[number / WIDTH * panels.height..];
            for (&row, &value) in
                self.pattern.columns()[span.clone()].iter().zip(&self.matrix[span])
            {
                if row >= column {
                    panel[panels.places[row as usize] as usize].0[number % WIDTH] = value;
                }
            }
        }
    }

    fn source(&self, node: usize, place: usize) -> Source<'_> {
        let (width, pattern) = (self.columns(node).len(), self.symbolic.supernode(node).pattern());
        Source {
            values: self.nodes[node].finished.get().expect("descendants are finished first"),
            width,
            height: width + pattern.len(),
            diagonal: 0,
            rows: &pattern[place..],
        }
    }
}

impl Panels<'_> {
    /// Runs `job` on a few panels at a time, in parallel if they are tall.
    fn share(&mut self, job: impl Fn(&mut Panels) + Sync) {
        let Self { columns, height, places, .. } = *self;
        if height < LOWEST_TO_SHARE {
            return job(self);
        }
        let count = columns.len().div_ceil(WIDTH);
        let step = count.div_ceil(rayon::current_num_threads()).min(DEPTH / WIDTH);
        let groups =
            self.entries.par_chunks_mut(step * height).zip(columns.par_chunks(step * WIDTH));
        groups.with_max_len(1).for_each(|(entries, columns)| {
            job(&mut Panels { entries, columns, height, places });
        });
    }
}

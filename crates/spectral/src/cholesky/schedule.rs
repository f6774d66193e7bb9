//! Cuts the elimination tree into branches that are solved side by side, and a trunk.
//!
//! Each part works on a private copy of its rows. A branch also has a halo: copies of the trunk rows
//! that it updates on the way up and reads on the way down. The cut depends on the matrix alone.

use std::ops::Range;

use super::tree::{SMALLEST_TO_SHARE, Symbolic, Tree};

/// Columns of the factor that a kernel holds in registers.
pub(super) const PANEL: usize = 4;
/// A branch holds at most this share of the factor.
const BRANCH_SHARE: usize = 12;

/// Up to [`PANEL`] neighbouring columns of one supernode.
pub(super) struct Panel {
    pub width: usize,
    /// Where the first diagonal entry lies among the factor's values.
    pub diagonal: usize,
    /// The distance between columns there.
    pub stride: usize,
    /// Its rows in [`Part::panel_rows`], from the diagonal down.
    pub rows: Range<usize>,
}

#[derive(Default)]
pub(super) struct Part {
    /// The matrix rows that this part eliminates. Its halo follows them in its workspace.
    pub own: Vec<u32>,
    /// For each halo row, its place in the trunk's workspace.
    pub halo: Vec<u32>,
    pub panels: Vec<Panel>,
    /// Places in the part's workspace.
    pub panel_rows: Vec<u32>,
}

impl Part {
    pub fn workspace(&self) -> usize {
        self.own.len() + self.halo.len()
    }
}

pub(super) struct Schedule {
    /// The trunk, then the branches.
    pub parts: Vec<Part>,
    /// For each matrix row, its place in the parts' workspaces laid end to end.
    pub slots: Vec<u32>,
}

impl Schedule {
    pub fn new(symbolic: &Symbolic, tree: &Tree) -> Self {
        let members = cut(symbolic, tree);
        let columns =
            |node: usize| symbolic.supernode_begin()[node]..symbolic.supernode_end()[node];
        let mut parts: Vec<Part> = Vec::new();
        let mut slots = vec![0; symbolic.nrows()];
        // For each row, the last part that used it and its place there.
        let mut local = vec![(usize::MAX, 0); symbolic.nrows()];
        let mut first_slot = 0;
        for (index, nodes) in members.iter().enumerate() {
            let mut part =
                Part { own: nodes.iter().flat_map(|&n| columns(n)).collect(), ..Part::default() };
            for (place, &row) in (0..).zip(&part.own) {
                local[row as usize] = (index, place);
                slots[row as usize] = first_slot + place;
            }
            for &node in nodes {
                let start = part.panel_rows.len();
                for row in columns(node).chain(symbolic.supernode(node).pattern().iter().copied()) {
                    if local[row as usize].0 != index {
                        local[row as usize] = (index, part.workspace() as u32);
                        part.halo.push(slots[row as usize]);
                    }
                    part.panel_rows.push(local[row as usize].1);
                }
                let (width, end) = (columns(node).len(), part.panel_rows.len());
                let stride = end - start;
                part.panels.extend((0..width).step_by(PANEL).map(|column| Panel {
                    width: PANEL.min(width - column),
                    diagonal: symbolic.col_ptr_for_val()[node] as usize + column * (stride + 1),
                    stride,
                    rows: start + column..end,
                }));
            }
            first_slot += part.workspace() as u32;
            parts.push(part);
        }
        Self { parts, slots }
    }
}

/// The supernodes of the trunk and of each branch, in the order of elimination.
fn cut(symbolic: &Symbolic, tree: &Tree) -> Vec<Vec<usize>> {
    let nodes = symbolic.n_supernodes();
    if symbolic.len_val() < SMALLEST_TO_SHARE {
        return vec![(0..nodes).collect()];
    }
    let mut weights: Vec<usize> =
        symbolic.col_ptr_for_val().windows(2).map(|ends| (ends[1] - ends[0]) as usize).collect();
    for (node, parent) in tree.parents.iter().enumerate() {
        if let &Some(parent) = parent {
            weights[parent as usize] += weights[node];
        }
    }
    let limit = symbolic.len_val() / BRANCH_SHARE;
    let mut owners = vec![0; nodes];
    let (mut branches, mut room) = (0, 0);
    for node in (0..nodes).rev().filter(|&node| weights[node] <= limit) {
        owners[node] = tree.parents[node].map_or(0, |parent| owners[parent as usize]);
        if owners[node] == 0 {
            // Small subtrees share a branch.
            if weights[node] > room {
                (branches, room) = (branches + 1, limit);
            }
            room -= weights[node];
            owners[node] = branches;
        }
    }
    let mut members = vec![Vec::new(); branches + 1];
    owners.iter().enumerate().for_each(|(node, &owner)| members[owner].push(node));
    members
}

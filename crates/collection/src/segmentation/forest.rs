//! Geurts, Ernst and Wehenkel, "Extremely randomized trees", 2006.

use ndarray::{Array2, ArrayView2};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const TREES: usize = 24;
/// Random splits tried at each node.
const TRIALS: usize = 6;
/// A node with fewer rows is not split.
const FEWEST: usize = 12;

/// Votes for classes from rows of features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Forest {
    classes: usize,
    trees: Vec<Vec<Node>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Node {
    Leaf(u8),
    /// The next node takes rows below the threshold, and the one `skip` further takes the rest.
    Split {
        feature: u8,
        threshold: f32,
        skip: u32,
    },
}

impl Forest {
    /// There is at least one row, and every label is below `classes`.
    pub fn grow(rows: ArrayView2<f32>, labels: &[u8], classes: usize) -> Self {
        let columns: Vec<_> = rows.columns().into_iter().map(|column| column.to_vec()).collect();
        let tree = |seed: usize| {
            let rng = Pcg64Mcg::seed_from_u64(seed as u64);
            let mut grower = Grower { columns: &columns, labels, classes, rng, nodes: Vec::new() };
            grower.grow(&mut (0..labels.len() as u32).collect::<Vec<_>>());
            grower.nodes
        };
        Self { classes, trees: (0..TREES).into_par_iter().map(tree).collect() }
    }

    /// For each row, the share of the trees that choose each class.
    pub fn votes(&self, rows: ArrayView2<f32>) -> Array2<f32> {
        let mut votes = Array2::zeros((rows.nrows(), self.classes));
        for tree in &self.trees {
            for (row, mut votes) in rows.outer_iter().zip(votes.outer_iter_mut()) {
                let mut at = 0;
                while let Some(&Node::Split { feature, threshold, skip }) = tree.get(at) {
                    let is_low = row.get(usize::from(feature)).is_some_and(|&x| x < threshold);
                    at += 1 + if is_low { 0 } else { skip as usize };
                }
                if let Some(&Node::Leaf(class)) = tree.get(at)
                    && let Some(vote) = votes.get_mut(usize::from(class))
                {
                    *vote += 1.0 / self.trees.len() as f32;
                }
            }
        }
        votes
    }
}

struct Grower<'a> {
    columns: &'a [Vec<f32>],
    labels: &'a [u8],
    classes: usize,
    rng: Pcg64Mcg,
    nodes: Vec<Node>,
}

impl Grower<'_> {
    fn grow(&mut self, rows: &mut [u32]) {
        let mut counts = vec![0_u32; self.classes];
        rows.iter().for_each(|&row| counts[usize::from(self.labels[row as usize])] += 1);
        let commonest = (0..self.classes).max_by_key(|&class| counts[class]).unwrap_or(0);
        let is_mixed = rows.len() >= FEWEST && (counts[commonest] as usize) < rows.len();
        let Some((feature, threshold)) = is_mixed.then(|| self.split(rows, &counts)).flatten()
        else {
            return self.nodes.push(Node::Leaf(commonest as u8));
        };
        let mut low = 0;
        for at in 0..rows.len() {
            let is_low = self.columns[feature][rows[at] as usize] < threshold;
            rows.swap(low, at);
            low += usize::from(is_low);
        }
        let (here, (below, above)) = (self.nodes.len(), rows.split_at_mut(low));
        self.nodes.push(Node::Leaf(0));
        self.grow(below);
        let skip = (self.nodes.len() - here - 1) as u32;
        self.nodes[here] = Node::Split { feature: feature as u8, threshold, skip };
        self.grow(above);
    }

    /// The best of a few random splits by Gini's impurity, if any leaves rows on both sides.
    fn split(&mut self, rows: &[u32], counts: &[u32]) -> Option<(usize, f32)> {
        let (mut best, mut below) = (None, vec![0_u32; self.classes]);
        for _ in 0..TRIALS {
            let feature = self.rng.random_range(0..self.columns.len());
            let column = &self.columns[feature];
            let mut draw = || column[rows[self.rng.random_range(0..rows.len())] as usize];
            let threshold = draw().midpoint(draw());
            below.fill(0);
            for &row in rows {
                let class = usize::from(self.labels[row as usize]);
                below[class] += u32::from(column[row as usize] < threshold);
            }
            let above = counts.iter().zip(&below).map(|(all, below)| all - below);
            let score = purity(below.iter().copied()) + purity(above);
            if score.is_finite() && best.is_none_or(|(highest, _)| score > highest) {
                best = Some((score, (feature, threshold)));
            }
        }
        best.map(|(_, split)| split)
    }
}

/// Not a number if there are no rows.
fn purity(counts: impl Iterator<Item = u32> + Clone) -> f64 {
    let counts = counts.map(f64::from);
    counts.clone().map(|count| count * count).sum::<f64>() / counts.sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forest_learns_a_chequerboard_among_noise() {
        let mut rng = Pcg64Mcg::seed_from_u64(1);
        let mut draw = |count| Array2::from_shape_simple_fn((count, 4), || rng.random::<f32>());
        let (known, unseen) = (draw(3000), draw(500));
        let truth = |rows: &Array2<f32>| -> Vec<u8> {
            rows.outer_iter().map(|row| u8::from((row[0] < 0.5) != (row[1] < 0.5))).collect()
        };
        let votes = Forest::grow(known.view(), &truth(&known), 2).votes(unseen.view());
        let is_right = |(row, &class): (usize, &u8)| votes[[row, usize::from(class)]] > 0.5;
        assert!(truth(&unseen).iter().enumerate().filter(|&pair| is_right(pair)).count() > 475);
    }
}

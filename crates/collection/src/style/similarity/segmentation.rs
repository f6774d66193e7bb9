//! Nearly convex patches, at three scales.
//!
//! The surface is cut into small cells. Two cells are in sight of each other if the line between
//! them stays inside the shape, and a patch is as convex as the share of its pairs that are: Asafi,
//! Goren and Cohen-Or, "Weak convex decomposition by lines-of-sight", 2013.

use ndarray::{Array2, Axis, aview2};
use shapeprint_base::farthest_first;
use shapeprint_bof::Vocabulary;
use shapeprint_mesh::RayCaster;

use super::{
    samples::Sample,
    surface::{Surface, joined},
};

const CELLS: usize = 128;
/// The length that a unit of difference between normals counts as, in forming cells.
const NORMAL_LENGTH: f64 = 0.04;
/// Bumps this high do not spoil convexity.
const SLACK: f64 = 0.035;
/// For each scale, the least share of pairs in sight for two patches to merge, and the most
/// patches that may remain.
const SCALES: [(f64, usize); 3] = [(0.6, MAX_ATOMS), (0.3, 10), (0.1, 6)];
/// An atom is a patch of the finest scale.
pub(super) const MAX_ATOMS: usize = 16;

/// A set of atoms, a bit for each.
pub(super) type Atoms = u16;

pub(super) struct Segmentation {
    /// The sample in the middle of each cell.
    pub centres: Vec<usize>,
    pub cell_of_sample: Vec<usize>,
    pub atom_of_cell: Vec<usize>,
    pub touching: Array2<bool>,
    /// The distinct patches of all scales: at most 32, starting with the atoms.
    pub patches: Vec<Atoms>,
}

impl Segmentation {
    pub fn new(surface: &Surface) -> Self {
        let samples = &surface.samples;
        let points = samples.iter().map(|s| joined(&s.position, &(s.normal * NORMAL_LENGTH)));
        let points: Vec<_> = points.collect();
        let (centres, rows) = (farthest_first(&points, CELLS), aview2(&points));
        let nearest = Vocabulary::new(rows.select(Axis(0), &centres))
            .and_then(|centres| centres.nearest(rows));
        let nearest = nearest.expect("there are samples, and they lie in the unit box");
        let cell_of_sample: Vec<_> = nearest.into_iter().map(|cell| cell as usize).collect();
        let mut touching = Array2::from_elem([centres.len(); 2], false);
        for (sample, &cell) in cell_of_sample.iter().enumerate() {
            for other in surface.neighbours.of(sample).iter().map(|&s| cell_of_sample[s as usize]) {
                (touching[[cell, other]], touching[[other, cell]]) = (true, true);
            }
        }
        let cells: Vec<&Sample> = centres.iter().map(|&sample| &samples[sample]).collect();
        let mut clusters = Clusters::new(&cells, &touching, &RayCaster::new(&surface.mesh));

        let (mut atom_of_cell, mut patches) = (Vec::new(), Vec::new());
        for (least_share, most) in SCALES {
            clusters.merge(least_share, most);
            if atom_of_cell.is_empty() {
                atom_of_cell = clusters.numbers();
            }
            let mut sets = [0; MAX_ATOMS];
            for (patch, atom) in clusters.numbers().into_iter().zip(&atom_of_cell) {
                sets[patch] |= 1 << atom;
            }
            let new: Vec<Atoms> =
                sets.into_iter().filter(|s| *s != 0 && !patches.contains(s)).collect();
            patches.extend(new);
        }
        Self { centres, cell_of_sample, atom_of_cell, touching, patches }
    }

    /// The set that holds only the atom of a sample.
    pub fn atom_at(&self, sample: usize) -> Atoms {
        1 << self.atom_of_cell[self.cell_of_sample[sample]]
    }

    /// These atoms and those that touch them.
    pub fn grown(&self, atoms: Atoms) -> Atoms {
        let set = |cell: usize| 1 << self.atom_of_cell[cell];
        let links = self.touching.indexed_iter().filter(|&((a, _), &t)| t && atoms & set(a) != 0);
        links.fold(atoms, |grown, ((_, b), _)| grown | set(b))
    }
}

/// Average linkage. Each cluster goes by the number of its first cell.
struct Clusters {
    of_cell: Vec<usize>,
    alive: Vec<usize>,
    sizes: Vec<f64>,
    /// Summed over the pairs of cells of two clusters: 1 if in sight, less a little for distance.
    affinity: Array2<f64>,
    touching: Array2<bool>,
}

impl Clusters {
    fn new(cells: &[&Sample], touching: &Array2<bool>, rays: &RayCaster) -> Self {
        let inside = |cell: &Sample| cell.position - cell.normal * (cell.thickness / 2.0).min(0.02);
        let in_sight = |a: &Sample, b: &Sample| {
            let (offset, line) = (b.position - a.position, inside(b) - inside(a));
            offset.dot(&a.normal).max(-offset.dot(&b.normal)) < SLACK
                && rays
                    .cast(&inside(a).into(), &line, 1e-5)
                    .is_none_or(|hit| hit.distance > line.norm())
        };
        let mut affinity = Array2::zeros([cells.len(); 2]);
        for (i, a) in cells.iter().enumerate() {
            for (j, b) in cells[..i].iter().enumerate() {
                let value =
                    f64::from(u8::from(in_sight(a, b))) - 0.1 * (a.position - b.position).norm();
                (affinity[[i, j]], affinity[[j, i]]) = (value, value);
            }
        }
        let numbers: Vec<usize> = (0..cells.len()).collect();
        let (sizes, touching) = (vec![1.0; cells.len()], touching.clone());
        Self { of_cell: numbers.clone(), alive: numbers, sizes, affinity, touching }
    }

    fn merge(&mut self, least_share: f64, most: usize) {
        loop {
            let pairs = self
                .alive
                .iter()
                .enumerate()
                .flat_map(|(place, &b)| self.alive[..place].iter().map(move |&a| [a, b]));
            let scored = pairs.map(|[a, b]| {
                let share = self.affinity[[a, b]] / (self.sizes[a] * self.sizes[b]);
                // Scraps go first when there are too many patches.
                let urgency = 0.3 / self.sizes[a].min(self.sizes[b]);
                (share + urgency - if self.touching[[a, b]] { 0.0 } else { 2.0 }, [a, b])
            });
            let best = scored.max_by(|x, y| x.0.total_cmp(&y.0));
            let Some((_, [a, b])) = best.filter(|x| x.0 >= least_share || self.alive.len() > most)
            else {
                return;
            };
            self.alive.retain(|&cluster| cluster != b);
            self.of_cell.iter_mut().filter(|cluster| **cluster == b).for_each(|c| *c = a);
            self.sizes[a] += self.sizes[b];
            for &c in &self.alive {
                let affinity = self.affinity[[a, c]] + self.affinity[[b, c]];
                let touching = self.touching[[a, c]] || self.touching[[b, c]];
                for pair in [[a, c], [c, a]] {
                    (self.affinity[pair], self.touching[pair]) = (affinity, touching);
                }
            }
        }
    }

    /// The cluster of each cell, counted from 0.
    fn numbers(&self) -> Vec<usize> {
        self.of_cell.iter().map(|c| self.alive.partition_point(|other| other < c)).collect()
    }
}

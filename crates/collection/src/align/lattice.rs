//! Free-form deformation: Sederberg and Parry, "Free-form deformation of solid geometric models",
//! 1986, with a trilinear lattice.

use nalgebra::{DMatrix, Vector3};

use super::{Surfel, probes::Pull, voxels::Grid};

const SIDE: usize = 5;
const NODES: usize = SIDE.pow(3);
/// In units of one probe's pull: the cost of bending the lattice, and of moving it at all.
const STIFFNESS: f32 = 1.0;
const ANCHORING: f32 = 0.5;
/// The neighbours move too, so a full step would overshoot.
const STEP: f32 = 0.6;

/// A displacement at the middle of each voxel of a grid.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Lattice {
    grid: Grid,
    displacements: Vec<Vector3<f32>>,
}

impl Lattice {
    /// At rest, around shapes that spread this far along each axis.
    pub fn new(spreads: &Vector3<f32>) -> Self {
        let grid = Grid { side: SIDE, half_widths: spreads * 2.5 };
        Self { grid, displacements: vec![Vector3::zeros(); NODES] }
    }

    pub fn displacement(&self, position: &Vector3<f32>) -> Vector3<f32> {
        let mut sum = Vector3::zeros();
        for (node, weight) in self.grid.around(position) {
            sum += self.displacements[node] * weight;
        }
        sum
    }

    /// Moves towards the least squares of the pulls on `probes`, of the differences between
    /// adjacent displacements, and of the displacements themselves.
    pub fn step(&mut self, probes: &[Surfel], pulls: &[Pull]) {
        let mut matrix = DMatrix::<f32>::from_diagonal_element(NODES, NODES, ANCHORING);
        for (node, stride) in (0..NODES).flat_map(|n| [1, SIDE, SIDE * SIDE].map(|s| (n, s))) {
            if node / stride % SIDE + 1 < SIDE {
                for (from, to) in [(node, node + stride), (node + stride, node)] {
                    matrix[(from, from)] += STIFFNESS;
                    matrix[(from, to)] -= STIFFNESS;
                }
            }
        }
        let mut sides = DMatrix::zeros(NODES, 3);
        for (probe, pull) in probes.iter().zip(pulls) {
            let (around, gap) = (self.grid.around(&probe.position), pull.target - probe.position);
            for (node, weight) in around.map(|(node, weight)| (node, weight * pull.weight)) {
                around.iter().for_each(|&(other, share)| matrix[(other, node)] += weight * share);
                (0..3).for_each(|axis| sides[(node, axis)] += weight * gap[axis]);
            }
        }
        let Some(factors) = matrix.cholesky() else { return };
        factors.solve_mut(&mut sides);
        for (displacement, best) in self.displacements.iter_mut().zip(sides.row_iter()) {
            *displacement += (Vector3::new(best[0], best[1], best[2]) - *displacement) * STEP;
        }
    }
}

//! How much of a surface lies in each voxel of a coarse grid, and which way it faces.

use nalgebra::{Matrix3, Vector3};

use super::Surfel;

/// Towards +x, -x, +y, -y, +z and -z.
pub(crate) const DIRECTIONS: usize = 6;

/// A box around the origin, cut into `side`³ voxels. The outer ones reach on without end.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Grid {
    pub side: usize,
    pub half_widths: Vector3<f32>,
}

impl Grid {
    pub fn voxels(&self) -> usize {
        self.side.pow(3)
    }

    /// The eight voxels whose middles surround a point, with their trilinear weights. Voxels are
    /// numbered with z changing fastest.
    #[inline(always)]
    pub fn around(&self, position: &Vector3<f32>) -> [(usize, f32); 8] {
        let half = self.side as f32 / 2.0;
        let split = |axis: usize| {
            let place = position[axis] * half / self.half_widths[axis] + half - 0.5;
            let low = (place as u32).min(self.side as u32 - 2);
            let share = (place - low as f32).clamp(0.0, 1.0);
            (low as usize, [1.0 - share, share])
        };
        let ((x, along_x), (y, along_y), (z, along_z)) = (split(0), split(1), split(2));
        std::array::from_fn(|corner| {
            let [i, j, k] = [corner >> 2, corner >> 1 & 1, corner & 1];
            let voxel = ((x + i) * self.side + y + j) * self.side + z + k;
            (voxel, along_x[i] * along_y[j] * along_z[k])
        })
    }

    /// For each voxel, the sum of what the points around it carry.
    #[inline(always)]
    pub fn sums<const N: usize>(
        &self,
        points: impl Iterator<Item = (Vector3<f32>, [f32; N])>,
    ) -> Vec<[f32; N]> {
        let mut sums = vec![[0.0; N]; self.voxels()];
        for (position, parts) in points {
            for (voxel, weight) in self.around(&position) {
                let sum = sums[voxel];
                sums[voxel] = std::array::from_fn(|part| sum[part] + weight * parts[part]);
            }
        }
        sums
    }

    /// By voxel and direction, the square root of the share of the points. It has length 1.
    pub fn histogram(&self, points: impl Iterator<Item = Surfel>) -> Vec<f32> {
        let sums = self.sums(points.map(|Surfel { position, normal }| {
            let [x, y, z] = normal.into();
            (position, [x, -x, y, -y, z, -z, 0.0, 0.0].map(|part| part.max(0.0) * part))
        }));
        let total = sums.as_flattened().iter().sum::<f32>().max(f32::MIN_POSITIVE);
        sums.iter().flat_map(|sums| &sums[..DIRECTIONS]).map(|sum| (sum / total).sqrt()).collect()
    }

    /// For each entry of the histogram of a shape after a symmetry of the grid, the entry of the
    /// shape's own histogram that it equals.
    pub fn sources(&self, symmetry: &Matrix3<f32>) -> Vec<u16> {
        let (side, middle) = (self.side, (self.side - 1) as f32 / 2.0);
        let source = |entry: usize| {
            let (voxel, direction) = (entry / DIRECTIONS, entry % DIRECTIONS);
            let place = Vector3::new(voxel / side / side, voxel / side % side, voxel % side);
            let place = symmetry.tr_mul(&place.map(|index| index as f32 - middle));
            let [x, y, z] = place.map(|offset| (offset + middle).round() as usize).into();
            let normal = symmetry.row(direction / 2) * if direction % 2 == 0 { 1.0 } else { -1.0 };
            let axis = normal.transpose().iamax();
            (((x * side + y) * side + z) * DIRECTIONS + 2 * axis + usize::from(normal[axis] < 0.0))
                as u16
        };
        (0..self.voxels() * DIRECTIONS).map(source).collect()
    }
}

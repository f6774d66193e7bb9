use pulp::{Arch, Simd, WithSimd, bytemuck::cast_slice_mut};

/// The places of up to `count` points: the first, and then always the earliest of those that are
/// farthest from all before. There are fewer if the distinct points run out.
///
/// Gonzalez, *Clustering to Minimize the Maximum Intercluster Distance* (1985). Time is proportional
/// to the points times `count`. Later points that are not finite are passed over.
pub fn farthest_first<const AXES: usize>(points: &[[f32; AXES]], count: usize) -> Vec<usize> {
    Arch::new().dispatch(Traversal { points, count })
}

struct Traversal<'a, const AXES: usize> {
    points: &'a [[f32; AXES]],
    count: usize,
}

impl<const AXES: usize> WithSimd for Traversal<'_, AXES> {
    type Output = Vec<usize>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<usize> {
        let (Self { points, count }, zero) = (self, simd.splat_f32s(0.0));
        // A point in each lane, with its squared distance to the nearest pick. Padding has none.
        let mut blocks = vec![[zero; AXES]; points.len().div_ceil(S::F32_LANES)];
        let mut gaps = vec![zero; blocks.len()];
        for (place, point) in points.iter().enumerate() {
            for (vector, &x) in blocks[place / S::F32_LANES].iter_mut().zip(point) {
                lanes::<S>(vector)[place % S::F32_LANES] = x;
            }
            if point.iter().all(|x| x.is_finite()) {
                cast_slice_mut(&mut gaps)[place] = f32::INFINITY;
            }
        }

        let (mut picked, mut next) = (Vec::new(), points.first().map(|_| 0));
        while let Some(latest) = next.filter(|_| picked.len() < count) {
            picked.push(latest);
            // For each lane, the widest gap, and the first block that has it as the bits of a float.
            let (from, mut widest, mut holders) = (points[latest], zero, zero);
            for (number, (gap, block)) in (0..).zip(gaps.iter_mut().zip(&blocks)) {
                let mut square = zero;
                for axis in 0..AXES {
                    let offset = simd.sub_f32s(block[axis], simd.splat_f32s(from[axis]));
                    square = simd.add_f32s(square, simd.mul_f32s(offset, offset));
                }
                *gap = simd.select_f32s(simd.less_than_f32s(square, *gap), square, *gap);
                let holder = simd.splat_f32s(f32::from_bits(number));
                holders = simd.select_f32s(simd.less_than_f32s(widest, *gap), holder, holders);
                widest = simd.max_f32s(widest, *gap);
            }
            let most = simd.reduce_max_f32s(widest);
            let (widest, holders) = (lanes::<S>(&mut widest), lanes::<S>(&mut holders));
            let tied = (0..S::F32_LANES).filter(|&lane| most > 0.0 && widest[lane] == most);
            next = tied.map(|lane| holders[lane].to_bits() as usize * S::F32_LANES + lane).min();
        }
        picked
    }
}

#[inline(always)]
fn lanes<S: Simd>(vector: &mut S::f32s) -> &mut [f32] {
    cast_slice_mut(std::slice::from_mut(vector))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pick_is_the_earliest_of_the_farthest_until_all_are_taken() {
        // 77 places of a grid, full of ties, and then some of them again.
        let points: Vec<_> = (0..100_u8).map(|n| [n % 7, n % 11].map(f32::from)).collect();
        let picked = farthest_first(&points, 1000);
        assert_eq!(picked.len(), 77);
        for taken in 1..picked.len() {
            let gap = |point: usize| {
                let [x, y] = points[point];
                let square = |&p: &usize| (points[p][0] - x).powi(2) + (points[p][1] - y).powi(2);
                picked[..taken].iter().map(|other| square(other) as u32).min()
            };
            assert_eq!(Some(picked[taken]), (0..100).rev().max_by_key(|&point| gap(point)));
        }
        assert_eq!(farthest_first(&points, 5), picked[..5]);
    }

    #[test]
    fn a_point_that_is_not_a_number_is_passed_over() {
        assert_eq!(farthest_first(&[[0.0], [f32::NAN], [2.0]], 3), [0, 2]);
        assert_eq!(farthest_first::<1>(&[], 3), [0; 0]);
    }
}

use shapeprint_mesh::with_simd;

use super::symmetry::{BLOCKS, Block, ENTRIES, POSE_LENGTH, REPRESENTATIONS, SYMMETRIES};

/// The least Euclidean distance between a pose of one signature and a pose of the other, over all
/// swaps and reversals of axes: from 0 to 2, and good to about 0.001.
///
/// Both come from one [`ViewBasis`](super::ViewBasis). The order of the two does not matter.
pub fn view_distance(a: &[f32], b: &[f32]) -> f32 {
    // One order of summation keeps the result symmetric to the last bit.
    let (a, b) = match a.partial_cmp(b) {
        Some(std::cmp::Ordering::Equal) => return 0.0,
        Some(std::cmp::Ordering::Less) => (a, b),
        _ => (b, a),
    };
    let representations = &*REPRESENTATIONS;
    let cosine = with_simd(
        #[inline(always)]
        || {
            let mut best = [-1.0; SYMMETRIES];
            for a in a.as_chunks().0 {
                for b in b.as_chunks().0 {
                    let mut cosines = [0.0; SYMMETRIES];
                    for (product, entries) in row_products(a, b).iter().zip(representations) {
                        for (cosine, entry) in cosines.iter_mut().zip(entries) {
                            *cosine += product * entry;
                        }
                    }
                    for (best, cosine) in best.iter_mut().zip(cosines) {
                        *best = if cosine > *best { cosine } else { *best };
                    }
                }
            }
            best.into_iter().fold(-1.0, f32::max)
        },
    );
    (2.0 - 2.0 * cosine).max(0.0).sqrt()
}

/// Whether these numbers are laid out as a signature: one or two poses, each of length 1 at most.
pub fn is_view_signature(numbers: &[f32]) -> bool {
    let (poses, rest) = numbers.as_chunks::<POSE_LENGTH>();
    matches!((poses.len(), rest), (1 | 2, [])) && poses.iter().all(|pose| dot(pose, pose) < 1.01)
}

/// A plain vector of 184 numbers for each pose, for finding candidates in a large collection.
///
/// The least Euclidean distance between those of two signatures is at most their [`view_distance`].
pub fn view_invariants(signature: &[f32]) -> Vec<Vec<f32>> {
    let of_pose = |pose: &[f32; POSE_LENGTH]| {
        let (mut invariants, mut rest) =
            (pose[..BLOCKS[0].columns].to_vec(), &pose[BLOCKS[0].columns..]);
        for Block { rows, columns } in &BLOCKS[1..] {
            let squares = |column| {
                (0..*rows).map(move |row| rest[row * columns + column]).map(|x: f32| x * x)
            };
            invariants
                .extend((0..*columns).map(|column: usize| squares(column).sum::<f32>().sqrt()));
            rest = &rest[rows * columns..];
        }
        invariants
    };
    signature.as_chunks().0.iter().map(of_pose).collect()
}

/// In each block, the dot product of every row of `a` with every row of `b`.
#[inline(always)]
fn row_products(a: &[f32; POSE_LENGTH], b: &[f32; POSE_LENGTH]) -> [f32; ENTRIES] {
    let (mut products, mut entry, mut start) = ([0.0; ENTRIES], 0, 0);
    for Block { rows, columns } in BLOCKS {
        for i in 0..rows {
            for j in 0..rows {
                let (i, j) = (start + i * columns, start + j * columns);
                products[entry] = dot(&a[i..i + columns], &b[j..j + columns]);
                entry += 1;
            }
        }
        start += rows * columns;
    }
    products
}

/// For lengths that are multiples of 8.
#[inline(always)]
pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut lanes = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6]))
        + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

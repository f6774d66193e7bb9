//! Tall matrices of eight columns, stored so that a row is one cache line and one SIMD register.
//!
//! A block is a slice of [`Row`]s whose length is a multiple of [`WIDTH`], padded with zeros.
//! Work is cut into chunks of a fixed size, so sums do not depend on the number of threads.

mod products;
mod simd;

use bytemuck::{Pod, Zeroable};
pub(crate) use products::{combine_in_place, inner_products, multiply_in_place, subtract_product};
use rayon::prelude::*;
pub(crate) use simd::{Held, Lanes, dispatch, vectorize};

/// Columns in a block.
pub(crate) const WIDTH: usize = 8;
/// Rows in one parallel task.
pub(crate) const CHUNK: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [f64; WIDTH]);

// SAFETY: a row is eight floats, which fill its 64 bytes.
unsafe impl Zeroable for Row {}
// SAFETY: as above, and any bits make a float.
unsafe impl Pod for Row {}

impl Row {
    pub const ZERO: Self = Self([0.0; WIDTH]);
}

/// A `WIDTH × WIDTH` matrix.
pub(crate) type Square = [Row; WIDTH];
pub(crate) const ZERO_SQUARE: Square = [Row::ZERO; WIDTH];

/// Rows in a block that holds vectors of `size` entries.
pub(crate) fn padded(size: usize) -> usize {
    size.next_multiple_of(WIDTH)
}

/// Runs `job` on a thread of the pool if it is large enough to be split. From outside the pool,
/// each of its hundreds of parallel loops would put the caller to sleep and wake it again.
pub(crate) fn in_pool<T: Send>(size: usize, job: impl FnOnce() -> T + Send) -> T {
    if size > CHUNK { rayon::scope(|_| job()) } else { job() }
}

/// Makes room for `total` items, on huge pages where the system offers them: faulting in a Krylov
/// basis 4 KiB at a time costs as much as orthogonalising it.
pub(crate) fn reserve<T>(items: &mut Vec<T>, total: usize) -> Result<(), crate::EigenError> {
    items.try_reserve_exact(total.saturating_sub(items.len())).map_err(|_| {
        crate::EigenError::OutOfMemory { bytes: total.saturating_mul(size_of::<T>()) }
    })?;
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let spare = items.spare_capacity_mut();
        let start = spare.as_mut_ptr().cast::<u8>();
        let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        let length = size_of_val(spare).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            let advice = rustix::mm::Advice::LinuxHugepage;
            // SAFETY: the range lies within the allocation, and this advice changes no contents.
            let _ = unsafe { rustix::mm::madvise(start.add(skipped).cast(), length, advice) };
        }
    }
    Ok(())
}

/// Appends `count` copies of `item`. In parallel, since the first touch of memory is slow.
pub(crate) fn extend<T: Copy + Send + Sync>(items: &mut Vec<T>, item: T, count: usize) {
    const BYTES_PER_TASK: usize = 1 << 20;
    items.par_extend(
        (0..count).into_par_iter().with_min_len(BYTES_PER_TASK / size_of::<T>()).map(|_| item),
    );
}

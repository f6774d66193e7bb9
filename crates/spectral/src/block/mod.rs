//! Tall matrices of eight columns, stored so that a row is one cache line and one SIMD register.
//!
//! A block is a slice of [`Row`]s whose length is a multiple of [`WIDTH`], padded with zeros.
//! Work is cut into chunks of a fixed size, so sums do not depend on the number of threads.

mod products;
mod simd;

use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::{Pod, Zeroable};
pub(crate) use products::{combine_in_place, inner_products, multiply_in_place, subtract_product};
use rayon::prelude::*;
pub(crate) use simd::{Held, Lanes, dispatch, vectorize};

use crate::EigenError;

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

/// Makes room for `total` items in all.
pub(crate) fn reserve<T>(items: &mut Vec<T>, total: usize) -> Result<(), EigenError> {
    let bytes = total.saturating_mul(size_of::<T>());
    shapeprint_base::reserve_large(items, total).map_err(|_| EigenError::OutOfMemory { bytes })
}

/// An empty vector with room for `count` items, on huge pages if it is large.
pub(crate) fn with_room<T>(count: usize) -> Vec<T> {
    let mut items = Vec::new();
    // Short memory is left to show as it would for any vector.
    _ = reserve(&mut items, count);
    items
}

/// `count` copies of `item`. Unlike the untouched zeros of `vec!`, they can be read and then written
/// without interrupting every other thread for each page.
pub(crate) fn filled<T: Copy + Send + Sync>(item: T, count: usize) -> Vec<T> {
    let mut items = with_room(count);
    extend(&mut items, item, count);
    items
}

/// Runs `job`, while any spare thread has the system map up to half of the room in `rows`. That can
/// take as long as all the arithmetic done there later.
pub(crate) fn mapping_meanwhile<T: Send>(rows: &mut Vec<Row>, job: impl FnOnce() -> T + Send) -> T {
    const ROWS_PER_PAGE: usize = 4096 / size_of::<Row>();
    let (room, is_done) = (rows.spare_capacity_mut(), AtomicBool::new(false));
    if room.is_empty() {
        return job();
    }
    let (half, is_running) = (room.len() / 2, || !is_done.load(Ordering::Relaxed));
    let work = || (job(), is_done.store(true, Ordering::Relaxed)).0;
    let map = || {
        for row in room[..half].iter_mut().step_by(ROWS_PER_PAGE).take_while(|_| is_running()) {
            row.write(Row::ZERO);
        }
    };
    rayon::join(work, map).0
}

/// Appends `count` copies of `item`. In parallel, since the first touch of memory is slow.
pub(crate) fn extend<T: Copy + Send + Sync>(items: &mut Vec<T>, item: T, count: usize) {
    const BYTES_PER_TASK: usize = 1 << 20;
    // Without an upper bound, a thread that comes late finds nothing left to take.
    let length = BYTES_PER_TASK / size_of::<T>();
    items.par_extend(
        (0..count).into_par_iter().with_min_len(length).with_max_len(8 * length).map(|_| item),
    );
}

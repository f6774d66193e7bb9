//! Allocation of the few large arrays that a read fills once.

use std::io;

use crate::error::{Fault, Parsed};

const HUGE_PAGE: usize = 2 << 20;

/// An empty vector with room for `count` items.
pub(crate) fn reserve<T>(count: usize) -> Parsed<Vec<T>> {
    try_reserve(count).map_err(|error| Fault::new(error.to_string()))
}

pub(crate) fn try_reserve<T>(count: usize) -> io::Result<Vec<T>> {
    let mut items = Vec::new();
    // Spare room lets the end of a large array have a huge page too.
    let per_page = HUGE_PAGE / size_of::<T>();
    items.try_reserve_exact(count.saturating_add(if count > 2 * per_page {
        per_page
    } else {
        0
    }))?;
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(items.spare_capacity_mut());
    Ok(items)
}

/// Faulting memory in 4 KiB at a time costs more than decoding a binary file into it.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(memory: &mut [T]) {
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies inside `memory`, and this advice leaves its content alone.
        // A refusal only means ordinary pages.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

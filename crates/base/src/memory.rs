use std::collections::TryReserveError;

const HUGE_PAGE: usize = 2 << 20;

/// Makes room for `total` items in all, on huge pages where the system offers them.
///
/// Faulting in a large array 4 KiB at a time can cost more than filling it.
pub fn reserve_large<T>(items: &mut Vec<T>, total: usize) -> Result<(), TryReserveError> {
    // Spare room lets the end of a large array have a huge page too.
    let per_page = HUGE_PAGE / size_of::<T>().max(1);
    let spare = if total > 2 * per_page && total > items.capacity() { per_page } else { 0 };
    items.try_reserve_exact(total.saturating_add(spare).saturating_sub(items.len()))?;
    #[cfg(target_os = "linux")]
    {
        let room = items.spare_capacity_mut();
        let start = room.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let length = size_of_val(room).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies inside the allocation, and this advice leaves its content
            // alone. A refusal only means ordinary pages.
            unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
    Ok(())
}

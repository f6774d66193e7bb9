/// Runs `job` compiled for the widest SIMD instructions that this processor has.
///
/// Only code inlined into it gains, so mark the closure and what it calls `#[inline(always)]`.
// The `FnOnce` bound matters: given straight to pulp, a closure that is also `FnMut` is called
// through a shim that is not inlined, and silently runs on the baseline instructions.
#[inline(always)]
pub fn with_simd<R>(job: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(job)
}

/// Hints that `items[index]` will be read soon. The index may be out of range.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch cannot fault at any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
}
